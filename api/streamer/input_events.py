"""The viewer's input, as CDP commands. A message is one byte of opcode, and then JSON."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from tabwright.messages.base import Value

PING = b"\x08"

Fraction = Annotated[float, Meta(ge=0, le=1)]
Small = Annotated[int, Meta(ge=0, le=255)]
Distance = Annotated[float, Meta(ge=-100_000, le=100_000)]
Name = Annotated[str, Meta(max_length=50)]

_META = 4
# Sent as editing commands: on macOS the menu bar handles these shortcuts, and on other systems a
# Mac user's Command key does nothing.
_COMMANDS = {"a": "selectAll", "c": "copy", "x": "cut", "z": "undo"}
_MOUSE = {"move": "mouseMoved", "down": "mousePressed", "up": "mouseReleased"}


class _Mouse(Value, frozen=True):
    type: Literal["move", "down", "up"]
    x: Fraction
    y: Fraction
    button: Literal["none", "left", "middle", "right"] = "none"
    buttons: Small = 0
    count: Small = 0
    modifiers: Small = 0


class _Wheel(Value, frozen=True):
    x: Fraction
    y: Fraction
    dx: Distance = 0
    dy: Distance = 0
    modifiers: Small = 0


class _KeyEvent(Value, frozen=True):
    type: Literal["down", "up"]
    key: Name
    code: Name = ""
    number: Small = 0
    text: Annotated[str, Meta(max_length=1)] = ""
    modifiers: Small = 0


class _Text(Value, frozen=True):
    text: str


class _Composing(Value, frozen=True):
    text: str


_KINDS: dict[bytes, type[Value]] = {
    b"\x01": _Mouse,
    b"\x02": _Wheel,
    b"\x03": _KeyEvent,
    b"\x04": _Text,
    b"\x05": _Composing,
}


def command_of(message: bytes, size: tuple[float, float]) -> tuple[str, dict[str, Any]] | None:
    """None for a message that is malformed, or of a kind that only a newer viewer sends."""
    try:
        given = msgspec.json.decode(message[1:], type=_KINDS[message[:1]])
    except (KeyError, ValueError, RecursionError):
        return None
    if isinstance(given, _Mouse | _Wheel):
        where = {"x": given.x * size[0], "y": given.y * size[1], "modifiers": given.modifiers}
        return "Input.dispatchMouseEvent", where | _pointer(given)
    if isinstance(given, _KeyEvent):
        return "Input.dispatchKeyEvent", _key(given)
    if isinstance(given, _Composing):
        end = len(given.text.encode("utf-16-le")) // 2
        return "Input.imeSetComposition", {
            "text": given.text,
            "selectionStart": end,
            "selectionEnd": end,
        }
    assert isinstance(given, _Text)
    return "Input.insertText", {"text": given.text}


def _pointer(given: _Mouse | _Wheel) -> dict[str, Any]:
    if isinstance(given, _Wheel):
        return {"type": "mouseWheel", "deltaX": given.dx, "deltaY": given.dy}
    return {
        "type": _MOUSE[given.type],
        "button": given.button,
        "buttons": given.buttons,
        "clickCount": given.count,
    }


def _key(given: _KeyEvent) -> dict[str, Any]:
    event = {
        "key": given.key,
        "code": given.code,
        "windowsVirtualKeyCode": given.number,
        "modifiers": given.modifiers,
    }
    if given.type == "up":
        return event | {"type": "keyUp"}
    is_command = given.modifiers == _META and given.key in _COMMANDS
    return event | {
        "type": "keyDown" if given.text else "rawKeyDown",
        "text": given.text,
        "commands": [_COMMANDS[given.key]] if is_command else [],
    }
