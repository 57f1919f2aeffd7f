"""Asks by OpenAI's Responses API, with nothing stored at the provider."""

from typing import Any

from tabwright.actors.model.replies import AS_IT_CAME, Json, as_dict


async def ask(client: Any, name: str, messages: list[Json], tools: list[Json]) -> Json:
    reply = as_dict(
        await client.responses.create(
            model=name,
            input=[item for message in messages for item in _items(message)],
            # A strict schema may have no free-form object, and a record is one.
            tools=[{"type": "function", **tool["function"], "strict": False} for tool in tools],
            store=False,
        )
    )
    if error := reply.get("error"):
        raise RuntimeError(error.get("message"))
    output = reply.get("output") or []
    parts = [part for item in output if item["type"] == "message" for part in item["content"]]
    is_filtered = (reply.get("incomplete_details") or {}).get("reason") == "content_filter"
    stop = "content_filter" if is_filtered else "length"
    return {
        "content": "".join(part.get("text", "") for part in parts),
        "refusal": "".join(part.get("refusal", "") for part in parts),
        "tool_calls": [
            {"id": item["call_id"], "function": item}
            for item in output
            if item["type"] == "function_call"
        ],
        "finish_reason": stop if reply.get("status") == "incomplete" else None,
        AS_IT_CAME: _replayable(output),
    }


def _replayable(output: list[Json]) -> list[Json]:
    """Reasoning that is only an id refers to nothing, as nothing is stored.

    The items after it are refused without it, unless they lose their ids too.
    """
    kept = [
        item
        for item in output
        if item["type"] != "reasoning" or item.get("encrypted_content") or item.get("content")
    ]
    if len(kept) == len(output):
        return output
    return [{key: value for key, value in item.items() if key != "id"} for item in kept]


def _items(message: Json) -> list[Json]:
    content = message["content"]
    if items := message.get(AS_IT_CAME):
        return list(items)
    if message["role"] == "tool":
        call = message["tool_call_id"]
        return [{"type": "function_call_output", "call_id": call, "output": content}]
    if isinstance(content, list):
        content = [
            {"type": "input_image", "image_url": part["image_url"]["url"], "detail": "auto"}
            for part in content
        ]
    return [{"role": message["role"], "content": content}]
