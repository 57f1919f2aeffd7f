"""Text files as editors and spreadsheets save them."""

import codecs
import json
import math
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def parse_json(text: str) -> Any:
    """Python's own reader takes NaN and 1e999, and drops the first value of a repeated key."""
    return json.loads(text, parse_constant=_finite, parse_float=_finite, object_pairs_hook=_object)


def _finite(word: str) -> float:
    if not math.isfinite(number := float(word)):
        raise ValueError(f"{word} is not a number")
    return number


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    made: dict[str, Any] = {}
    for key, value in pairs:
        if made.setdefault(key, value) != value:
            raise ValueError(f"the key {key!r} has two values")
    return made


def lines_of(path: Path, encoding: str | None = None) -> Iterator[str]:
    """UTF-8, UTF-16 and UTF-32 show themselves. Any other encoding would be a guess.

    Raises `UnicodeError`, naming the line.
    """
    with path.open("rb") as raw:
        start = raw.read(4)
    if encoding is None or start.startswith(_MARKS):
        encoding = json.detect_encoding(start)
    is_sound = cache(partial(_decodes, path, encoding))  # scraped text has U+FFFD of its own
    with path.open(encoding=encoding, errors="replace") as file:
        for number, line in enumerate(file, 1):
            if "\0" in line or ("\ufffd" in line and not is_sound()):
                name = encoding.upper().removesuffix("-SIG")
                raise UnicodeError(f"line {number} is not {name} text")
            yield line.lstrip("\ufeff")  # files that were joined have one in the middle


def _decodes(path: Path, encoding: str) -> bool:
    with suppress(UnicodeError), path.open(encoding=encoding) as file:
        while file.read(2**20):
            pass
        return True
    return False
