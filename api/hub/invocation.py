"""Runs what a caller on the hub has asked of a clip."""

import base64
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

import anyio
import msgspec

from tabwright.access.restrictions import run_restricted
from tabwright.actors.system.root import System
from tabwright.core.errors import CommandError
from tabwright.core.settings import Settings
from tabwright.hub.clips import BROWSER, Clip
from tabwright.messages.tab_commands import Reply

INPUT_BYTES = 8 * 2**20

_PICTURE_KEYS = {"screenshot": "path", "debug": "screenshot_path"}


async def invoke(
    system: System, settings: Settings, clips: Mapping[str, Clip], request: dict[str, Any]
) -> bytes:
    alias, method, params = request["clip_name"], request["command"], _params(request["input"])
    if alias != BROWSER:
        if alias not in clips or method not in clips[alias].commands:
            message = f"There is no command {method[:100]!r} in a clip {alias[:100]!r}."
            raise CommandError("not_found", message, "List the hub's clips again.")
        method, params = clips[alias].commands[method].method_and_params(params)
    reply = await run_restricted(system.command, method, params, settings)
    if method in _PICTURE_KEYS:
        reply |= await _picture(reply[_PICTURE_KEYS[method]])
    return msgspec.json.encode(reply)


def as_hub_error(error: CommandError) -> dict[str, str]:
    """The hint goes in the message, since the hub's errors have no field for it."""
    return {"code": error.code, "message": f"{error.message} Hint: {error.hint}"}


def _params(given: bytes) -> dict[str, Any]:
    if len(given) > INPUT_BYTES:
        raise CommandError("too_large", "The input is larger than 8 MiB.", "Send less.")
    try:
        params: dict[str, Any] | None = msgspec.json.decode(
            given.strip() or b"{}", type=dict[str, Any] | None
        )
    except (ValueError, RecursionError) as error:
        message = f"The input is not a JSON object: {error}."
        raise CommandError("invalid_json", message, 'Send such as {"tab": "3ef9"}.') from None
    return params or {}


async def _picture(path: str) -> Reply:
    """The picture's content, since a path on this machine is of no use to the caller."""
    try:
        content = await anyio.Path(path).read_bytes()
    except OSError as error:
        raise CommandError("storage", f"The picture is gone: {error}.", "Try again.") from None
    kind = PurePath(path).suffix[1:].lower().replace("jpg", "jpeg")
    return {"image": base64.b64encode(content).decode(), "mimeType": f"image/{kind}"}
