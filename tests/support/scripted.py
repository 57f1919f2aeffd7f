"""A model's provider on loopback, which speaks either API and gives the replies that it is told."""

import json

from catalogue import as_json
from loopback import Response, Site


class Provider(Site):
    """A reply is a (tool, arguments) pair, plain text, a Response, or a function that gives one."""

    def __init__(self, name):
        super().__init__()
        self.name, self.replies, self.asked = name, [], []
        self["/v1/messages"] = self["/v1/chat/completions"] = self._answer
        base = f"http://127.0.0.1:{self.port}" + ("/v1" if name == "openai" else "")
        self.settings = {"model": f"{name}:scripted", "model_base_url": base}

    def said(self):
        """The last message that the model has been sent, as text."""
        return json.dumps(self.asked[-1]["messages"][-1], ensure_ascii=False)

    def heard(self):
        return json.dumps(self.asked[-1]["messages"], ensure_ascii=False)

    def _answer(self, request):
        self.asked.append(json.loads(request.body))
        reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        reply = reply() if callable(reply) else reply
        if isinstance(reply, Response):
            return reply
        call = f"call_{len(self.asked)}"
        return as_json((_openai if self.name == "openai" else _anthropic)(reply, call))


def _openai(reply, call):
    message = {"role": "assistant", "content": reply}
    if not isinstance(reply, str):
        arguments = reply[1] if isinstance(reply[1], str) else json.dumps(reply[1])
        function = {"name": reply[0], "arguments": arguments}
        message |= {
            "content": None,
            "tool_calls": [{"id": call, "type": "function", "function": function}],
        }
    choice = {"index": 0, "message": message, "finish_reason": "stop"}
    return {
        "id": call,
        "object": "chat.completion",
        "created": 0,
        "model": "scripted",
        "choices": [choice],
    }


def _anthropic(reply, call):
    block = {"type": "text", "text": reply}
    if not isinstance(reply, str):
        block = {"type": "tool_use", "id": call, "name": reply[0], "input": reply[1]}
    usage = {"input_tokens": 1, "output_tokens": 1}
    return {
        "id": call,
        "type": "message",
        "role": "assistant",
        "model": "scripted",
        "content": [block],
        "usage": usage,
    }
