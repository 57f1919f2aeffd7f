"""A reply as a tool's result: as text, as data, and with its picture."""

import base64
import json
import struct
from typing import Any

import anyio
from mcp import types

from tabwright.messages.tab_commands import Reply

_PICTURE_KEYS = {"screenshot": "path", "debug": "screenshot_path"}
# A model's API refuses a larger picture, and with it every later turn of the conversation.
_PICTURE_SIDE = 8000
_PICTURE_BYTES = 3_750_000


async def as_result(method: str, reply: Reply) -> types.CallToolResult:
    text = json.dumps(reply, ensure_ascii=False, separators=(",", ":"))
    content: list[types.ContentBlock] = [types.TextContent(type="text", text=text)]
    if method in _PICTURE_KEYS and (path := reply.get(_PICTURE_KEYS[method])):
        content.append(await _picture(path))
    failed = reply["status"] != "success" if "served_by" in reply else set(reply) == {"error"}
    # Some clients show only the structured content if there is any, and would lose the picture.
    structured = None if content[1:] else _exact(reply)
    return types.CallToolResult(content=content, structured_content=structured, is_error=failed)


def _exact(value: Any) -> Any:
    """A JavaScript client would silently round a long integer, so it is sent as text."""
    if isinstance(value, dict):
        return {key: _exact(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_exact, value))
    return str(value) if isinstance(value, int) and abs(value) > 2**53 else value


def with_long_integers(schema: Any) -> Any:
    """A record's schema, which allows for the text that `_exact` may make of a number."""
    if not isinstance(schema, dict):
        return schema
    if schema.get("type") in (["integer", "null"], ["number", "null"]):
        return schema | {"type": [*schema["type"], "string"]}
    return {key: with_long_integers(inner) for key, inner in schema.items()}


async def _picture(path: str) -> types.ContentBlock:
    try:
        png = await anyio.Path(path).read_bytes()
        sides = struct.unpack_from(">II", png, 16)
    except (OSError, struct.error) as error:
        return types.TextContent(type="text", text=f"The picture cannot be read: {error}")
    if len(png) > _PICTURE_BYTES or max(sides) > _PICTURE_SIDE:
        text = "The picture is saved, but too large to show. Scroll, and take it part by part."
        return types.TextContent(type="text", text=text)
    data = base64.b64encode(png).decode()
    return types.ImageContent(type="image", data=data, mime_type="image/png")
