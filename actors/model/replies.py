"""Reads the assistant's message, in the form of chat completions, as a `Turn`."""

import json
from typing import Any

import msgspec

from tabwright.core.errors import CommandError
from tabwright.core.masking import mask_text
from tabwright.messages.model import ToolCall, Turn

Json = dict[str, Any]

AS_IT_CAME = "native_items"
"""The key under which a message keeps the form that another API gave it, to be sent back."""


class _Function(msgspec.Struct):
    name: str
    arguments: str | dict[str, Any] = ""


class _RawToolCall(msgspec.Struct):
    function: _Function
    id: str | None = None


class _RawReply(msgspec.Struct):
    content: Any = None
    tool_calls: list[_RawToolCall] | None = None
    refusal: Any = None
    finish_reason: Any = None


def as_dict(reply: Any) -> Json:
    """What a dict or an SDK's object holds, under the names that it has on the wire."""
    if hasattr(reply, "model_dump"):
        reply = reply.model_dump(by_alias=True, exclude_unset=True, warnings=False)
    return reply if isinstance(reply, dict) else {}


def turn_of(reply: object, number: int) -> Turn:
    """Raises for a reply that is cut or refused: even a call in it that parses may be partial."""
    try:
        raw = msgspec.convert(reply, _RawReply, from_attributes=True)
        calls = tuple(
            ToolCall(
                call.id or f"call_{number}_{n}",
                _text(call.function.name),
                _text(call.function.arguments),
            )
            for n, call in enumerate(raw.tool_calls or ())
        )
    except (msgspec.MsgspecError, TypeError, ValueError):
        raw, calls, reply = _RawReply(), (), {}
    if raw.refusal or raw.finish_reason == "content_filter":
        why = mask_text(_text(str(raw.refusal or "its provider's filter stopped the reply")))
        raise CommandError("unsupported", f"The model refused: {why[:300]}", "Give `examples`.")
    if raw.finish_reason == "length":
        raise CommandError(
            "budget",
            "The model's reply was cut at its limit of tokens.",
            "Give `examples`, or ask for fewer fields.",
        )
    return Turn(calls, _to_send_back(as_dict(reply), raw.content, calls))


def _to_send_back(given: Json, content: object, calls: tuple[ToolCall, ...]) -> Json:
    """With the provider's own keys, which hold its reasoning and its signatures."""
    content = _text(content) if isinstance(content, str) else given.get("content")
    message: Json = _extras(given) | {"role": "assistant"}
    message["content"] = content or (None if calls else "…")
    originals = map(as_dict, given.get("tool_calls") or [{}] * len(calls))
    for call, original in zip(calls, originals, strict=True):
        function = {"name": call.name, "arguments": call.arguments}
        plain = {"id": call.id, "type": "function", "function": function}
        message.setdefault("tool_calls", []).append(_extras(original) | plain)
    return message


def _extras(given: Json) -> Json:
    return {
        key: value
        for key, value in given.items()
        if key not in ("finish_reason", "tool_calls") and value not in (None, [])
    }


def _text(arguments: str | dict[str, Any]) -> str:
    """As text, without lone surrogates, which later steps could not encode."""
    text = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
    return text.encode(errors="replace").decode()
