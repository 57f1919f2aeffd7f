"""Reads site adapters: a header, then one bare function."""

import json
import re
from pathlib import Path
from typing import Any

from tabwright.messages.handwritten import Adapter, Argument

_BLOCK = re.compile(r"/\*\s*@meta\s*")
_LINE = re.compile(r"^[ \t]*//[ \t]*@(\w+):?[ \t]+(.*)$", re.MULTILINE)
_PREAMBLE = re.compile(r"(?:\s++|//[^\n]*+|/\*.*?\*/)*+", re.DOTALL)


def folders(home: Path) -> list[Path]:
    """The folders that may hold adapters, in order of precedence."""
    theirs = Path.home() / ".bb-browser"
    return [home / "sites", theirs / "sites", home / "bb-sites", theirs / "bb-sites"]


def parse_adapter(text: str, name: str, path: str = "", helper: str = "") -> Adapter:
    """Raises ValueError, saying what is wrong."""
    if block := _BLOCK.search(text):
        # Let the JSON parser find the header's end: a search for `*/` would stop at a URL pattern.
        try:
            meta, end = json.JSONDecoder(strict=False).raw_decode(text, block.end())
        except (ValueError, RecursionError) as error:
            raise ValueError(f"its @meta header is not JSON: {error}") from None
        if not isinstance(meta, dict) or not (rest := text[end:].lstrip()).startswith("*/"):
            raise ValueError("its @meta header must be one JSON object, followed by */")
        body = rest[2:]
    else:
        meta, body = dict(_LINE.findall(text[: _preamble_end(text)])), text
        if not meta:
            raise ValueError("it has no /* @meta */ header")
        meta["args"] = dict.fromkeys(re.findall(r"[\w-]+", meta.get("args", "")), "")
    function = body[_preamble_end(body) :].rstrip().rstrip(";")
    if not re.match(r"async\b|function\b|\(", function):
        raise ValueError("its header is not followed by `async function(args)`")
    if not isinstance(args := meta.get("args") or {}, dict):
        raise ValueError("`args` in its header must be an object")
    return Adapter(
        name=_text(meta.get("name")) or name,
        path=path,
        function=function,
        helper=helper,
        description=_text(meta.get("description")),
        domain=_text(meta.get("domain")),
        args={key: _argument(entry) for key, entry in args.items()},
        read_only=meta.get("readOnly") in (True, "true"),
        example=_text(meta.get("example")),
    )


def _preamble_end(text: str) -> int:
    found = _PREAMBLE.match(text)
    return found.end() if found else 0


def _text(value: Any) -> str:
    text = "" if value is None else value if isinstance(value, str) else json.dumps(value)
    return text.strip().encode(errors="replace").decode()


def _argument(entry: Any) -> Argument:
    if not isinstance(entry, dict):
        return Argument(_text(entry))
    default = None if entry.get("default") is None else _text(entry["default"])
    return Argument(_text(entry.get("description")), entry.get("required") is True, default)
