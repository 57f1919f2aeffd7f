"""Asks by chat completions, which is the form that the conversation already has."""

from typing import Any

from tabwright.actors.model.replies import Json, as_dict


async def ask(client: Any, name: str, messages: list[Json], tools: list[Json]) -> Json:
    reply = await client.chat.completions.create(model=name, messages=messages, tools=tools)
    choice = (as_dict(reply).get("choices") or [{}])[0]
    return (choice.get("message") or {}) | {"finish_reason": choice.get("finish_reason")}
