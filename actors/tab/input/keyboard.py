"""Real key events, as a US keyboard gives them."""

import re
import string
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from tabwright import cdp
from tabwright.actors.tab.page.refusals import refusal


@dataclass(frozen=True)
class Key:
    key: str
    code: str = ""
    number: int = 0
    """The Windows virtual key code, which pages read as `keyCode`."""
    text: str = ""
    shifted: bool = False


_MODIFIERS = {"Alt": 1, "Control": 2, "Meta": 4, "Shift": 8}
_MODIFIER_CODES = {"Alt": 18, "Control": 17, "Meta": 91, "Shift": 16}
_NAMED = {
    **dict(Backspace=8, Tab=9, Escape=27, PageUp=33, PageDown=34, End=35, Home=36),  # noqa: C408
    **dict(ArrowLeft=37, ArrowUp=38, ArrowRight=39, ArrowDown=40, Insert=45, Delete=46),  # noqa: C408
    **{f"F{n}": 111 + n for n in range(1, 13)},
}
_PUNCTUATION = (
    ("Semicolon", 186, ";:"), ("Equal", 187, "=+"), ("Comma", 188, ",<"), ("Minus", 189, "-_"),
    ("Period", 190, ".>"), ("Slash", 191, "/?"), ("Backquote", 192, "`~"),
    ("BracketLeft", 219, "[{"), ("Backslash", 220, "\\|"), ("BracketRight", 221, "]}"),
    ("Quote", 222, "'\""),
)  # fmt: skip
_PRINTING = (
    *((f"Key{c}", ord(c), c.lower() + c) for c in string.ascii_uppercase),
    *((f"Digit{n}", 48 + n, f"{n}{above}") for n, above in enumerate(")!@#$%^&*(")),
    *_PUNCTUATION,
)
_BY_CHARACTER = {
    " ": Key(" ", "Space", 32, " "),
    "\n": Key("Enter", "Enter", 13, "\r"),
    **{c: Key(c, code, n, c, bool(up)) for code, n, pair in _PRINTING for up, c in enumerate(pair)},
}
_BY_NAME = {
    "enter": _BY_CHARACTER["\n"],
    "space": _BY_CHARACTER[" "],
    **{name.lower(): Key(name, name, number) for name, number in _NAMED.items()},
    **{name.lower(): Key(name, f"{name}Left", n) for name, n in _MODIFIER_CODES.items()},
}
_ALIASES = {
    **dict(ctrl="control", cmd="meta", command="meta", option="alt", esc="escape"),  # noqa: C408
    **{way: f"arrow{way}" for way in ("up", "down", "left", "right")},
    "return": "enter",
    "controlormeta": "meta" if sys.platform == "darwin" else "control",
}
# On macOS the menu bar handles these, and synthetic keys never reach it.
_MAC_COMMANDS = {"a": "selectAll", "c": "copy", "v": "paste", "x": "cut", "z": "undo"}


def parse_chord(chord: str) -> list[Key]:
    """The keys of `Control+Shift+a`, modifiers first."""
    keys = []
    for name in re.split(r"(?<=[^+])\+", chord):
        key = _BY_NAME.get(_ALIASES.get(name.lower(), name.lower())) or _BY_CHARACTER.get(name)
        if key is None and len(name) != 1:
            raise refusal(
                "invalid_params",
                f"{name!r} is no key. Use names such as Enter, ArrowDown or Control+a.",
            )
        keys.append(key or Key(name, text=name))
    if any(key.key not in _MODIFIERS for key in keys[:-1]):
        raise refusal(
            "invalid_params", f"In {chord!r}, only the last key may be other than a modifier."
        )
    return keys


def modifier_keys(names: list[str] | str) -> list[Key]:
    """Of `["Control", "Shift"]`, or of `Control+Shift`."""
    parts = re.findall(r"[^+,\s]+", names if isinstance(names, str) else " ".join(names))
    keys = [parse_chord(part)[0] for part in parts]
    if other := [key.key for key in keys if key.key not in _MODIFIERS]:
        raise refusal("invalid_params", f"{other[0]!r} is none of {', '.join(_MODIFIERS)}.")
    return keys


@contextmanager
def held_down(channel: cdp.Channel, keys: list[Key]) -> Iterator[int]:
    """Gives the `modifiers` of the mouse's events. Some pages listen to the keys instead."""
    bits = sum({_MODIFIERS[key.key] for key in keys})

    def post(kind: str, modifiers: int) -> None:
        for key in keys:
            names = {"key": key.key, "code": key.code, "windowsVirtualKeyCode": key.number}
            channel.post("Input.dispatchKeyEvent", type=kind, modifiers=modifiers, **names)

    post("rawKeyDown", bits)
    try:
        yield bits
    finally:
        post("keyUp", 0)


async def press(channel: cdp.Channel, keys: list[Key]) -> None:
    *held, last = keys
    bits = sum({_MODIFIERS[key.key] for key in held})
    if bits & _MODIFIERS["Shift"]:
        last = next((k for k in _BY_CHARACTER.values() if k.code == last.code and k.shifted), last)
    shortcut = bits & ~_MODIFIERS["Shift"]
    bits |= _MODIFIERS["Shift"] if last.shifted and not shortcut else 0

    def event(kind: str, key: Key) -> dict[str, object]:
        return {
            "type": kind,
            "key": key.key,
            "code": key.code,
            "windowsVirtualKeyCode": key.number,
            "modifiers": bits,
        }

    method, text = "Input.dispatchKeyEvent", "" if shortcut else last.text
    commands = [_MAC_COMMANDS[last.key]] if bits == 4 and last.key in _MAC_COMMANDS else []
    for key in held:
        channel.post(method, **event("rawKeyDown", key))
    channel.post(
        method, **event("keyDown" if text else "rawKeyDown", last), text=text, commands=commands
    )
    for key in (last, *reversed(held))[:-1]:
        channel.post(method, **event("keyUp", key))
    await channel.send(method, **event("keyUp", (last, *reversed(held))[-1]))


async def press_key(channel: cdp.Channel, chord: str) -> None:
    await press(channel, parse_chord(chord))


async def type_text(channel: cdp.Channel, text: str) -> None:
    """Text that has no key goes in as an input method would commit it."""
    for piece in re.findall(r"[ -~\n]|[^ -~\n]+", text):
        if key := _BY_CHARACTER.get(piece):
            await press(channel, [key])
        else:
            await channel.send("Input.insertText", text=piece)
