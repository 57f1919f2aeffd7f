"""Escapes control characters, so that a page's text cannot send commands to a terminal."""

import re

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def escape_controls(text: str) -> str:
    """Control characters as JSON would escape them, so that JSON stays valid and equal."""
    return _CONTROLS.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
