"""Asks by Anthropic's Messages API."""

from typing import Any

from tabwright.actors.model.replies import AS_IT_CAME, Json, as_dict

REPLY_TOKENS = 8192

_FINISH_REASONS = {
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "refusal": "content_filter",
}


async def ask(client: Any, name: str, messages: list[Json], tools: list[Json]) -> Json:
    system, *rest = messages
    turns: list[Json] = []
    for message in rest:
        role = "assistant" if message["role"] == "assistant" else "user"
        if not turns or turns[-1]["role"] != role:
            turns.append({"role": role, "content": []})
        turns[-1]["content"] += _blocks(message)
    sent = client.messages.create(
        model=name,
        max_tokens=REPLY_TOKENS,
        system=system["content"],
        messages=turns,
        tools=[
            {"name": f["name"], "description": f["description"], "input_schema": f["parameters"]}
            for f in (tool["function"] for tool in tools)
        ],
    )
    reply = as_dict(await sent)
    blocks = reply.get("content") or []
    return {
        "content": "".join(block["text"] for block in blocks if block["type"] == "text"),
        "tool_calls": [
            {"id": block["id"], "function": {"name": block["name"], "arguments": block["input"]}}
            for block in blocks
            if block["type"] == "tool_use"
        ],
        "finish_reason": _FINISH_REASONS.get(reply.get("stop_reason", "")),
        # The API may give an empty text, and refuses to be given one.
        AS_IT_CAME: [block for block in blocks if block.get("text") != ""],
    }


def _blocks(message: Json) -> list[Json]:
    content = message["content"]
    if blocks := message.get(AS_IT_CAME):
        return list(blocks)
    if message["role"] == "tool":
        return [{"type": "tool_result", "tool_use_id": message["tool_call_id"], "content": content}]
    if isinstance(content, list):
        pictures = (part["image_url"]["url"].partition(",")[2] for part in content)
        source = {"type": "base64", "media_type": "image/png"}
        return [{"type": "image", "source": source | {"data": data}} for data in pictures]
    return [{"type": "text", "text": content}]
