"""A model's provider on loopback, which gives the replies that it is told.

Each reply has reasoning in the API's own form. As the real ones do, the provider answers 400 to a
conversation that has lost or changed any of it.
"""

import json
from typing import NamedTuple

from catalogue import as_json
from loopback import Response, Site

_PATHS = {
    "anthropic": "/v1/messages",
    "openai-chat": "/v1/chat/completions",
    "openai-responses": "/v1/responses",
}


class Stopped(NamedTuple):
    reply: tuple
    why: str
    """ "cut" or "refused"."""


class Provider(Site):
    """A reply is a (tool, arguments) pair, a text, a Stopped, a Response, or a function for one."""

    def __init__(self, api):
        super().__init__()
        self.api, self.replies, self.asked, self.encrypts = api, [], [], True
        self._given = {}
        self[_PATHS[api]] = self._answer
        base = f"http://127.0.0.1:{self.port}" + ("" if api == "anthropic" else "/v1")
        prefix = api.removesuffix("-chat")
        self.settings = {"model": f"{prefix}:scripted", "model_base_url": base}

    def _conversation(self):
        return self.asked[-1]["input" if self.api == "openai-responses" else "messages"]

    def said(self):
        """The last message that the model has been sent, as text."""
        return json.dumps(self._conversation()[-1], ensure_ascii=False)

    def heard(self):
        return json.dumps(self._conversation(), ensure_ascii=False)

    def _answer(self, request):
        self.asked.append(json.loads(request.body))
        if problem := self._problem():
            return as_json({"error": {"type": "invalid_request_error", "message": problem}}, 400)
        reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        reply = reply() if callable(reply) else reply
        if isinstance(reply, Response):
            return reply
        reply, why = reply if isinstance(reply, Stopped) else (reply, "")
        call = f"call_{len(self.asked):03}"
        make = {"anthropic": _anthropic, "openai-chat": _chat}.get(self.api, self._responses)
        body, self._given[call] = make(reply, call, why)
        return as_json(body)

    def _problem(self):
        heard, items = self.heard(), self._conversation()
        for call, turn in self._given.items():
            runs = (items[at : at + len(turn)] for at in range(len(items)))
            if call in heard and turn not in runs:
                return f"The turn of {call} is not as it was given."
        if self.api == "openai-responses":
            if any(tool.get("strict", True) for tool in self.asked[-1]["tools"]):
                return "Invalid schema: 'additionalProperties' must be false."
            if any(i.get("type") == "reasoning" and "encrypted_content" not in i for i in items):
                return "Items are not persisted when `store` is set to false."
        return None

    def _responses(self, reply, call, why):
        thought = {"type": "reasoning", "id": f"rs_{call}", "summary": []}
        thought |= {"encrypted_content": "gAAA"} if self.encrypts else {}
        if isinstance(reply, str):
            text = {"type": "output_text", "text": reply, "annotations": []}
            item = {"type": "message", "role": "assistant", "content": [text]}
        else:
            item = {"type": "function_call", "call_id": call, **_function(reply)}
        output = [thought, item | {"id": f"fc_{call}"}]
        body = {"id": "resp", "object": "response", "status": "completed", "output": output}
        if why == "cut":
            body |= {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}
        elif why:
            output.append({"type": "message", "content": [{"type": "refusal", "refusal": "No."}]})
        return body, output if self.encrypts else [item]


def _function(reply):
    name, arguments = reply
    return {
        "name": name,
        "arguments": arguments if isinstance(arguments, str) else json.dumps(arguments),
    }


def _chat(reply, call, why):
    """With DeepSeek's reasoning, and Gemini's signature."""
    message = {"role": "assistant", "content": reply, "reasoning_content": f"On {call}."}
    if not isinstance(reply, str):
        signed = {"extra_content": {"google": {"thought_signature": "CiQB"}}}
        use = {"id": call, "type": "function", "function": _function(reply), **signed}
        message |= {"content": None, "tool_calls": [use]}
    stop = {"cut": "length", "refused": "content_filter"}.get(why, "stop")
    choice = {"index": 0, "message": message | {"refusal": None}, "finish_reason": stop}
    return {"id": "chat", "object": "chat.completion", "choices": [choice]}, [message]


def _anthropic(reply, call, why):
    block = {"type": "text", "text": reply}
    if not isinstance(reply, str):
        block = {"type": "tool_use", "id": call, "name": reply[0], "input": reply[1]}
    thinking = {"type": "thinking", "thinking": f"On {call}.", "signature": "EqQB"}
    hidden = {"type": "redacted_thinking", "data": "EmwK"}
    message = {"role": "assistant", "content": [thinking, hidden, block]}
    stop = {"cut": "max_tokens", "refused": "refusal"}.get(why, "end_turn")
    return {"id": "msg", "type": "message", "stop_reason": stop, **message}, [message]
