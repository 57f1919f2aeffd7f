"""Text files as editors and spreadsheets save them."""

import io
import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

_MARKED = ("utf-8-sig", "utf-16", "utf-32")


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
    """The lines of UTF-8, UTF-16 or UTF-32, or of `encoding` if the file has no byte order mark.

    Raises `UnicodeError`, naming the line.
    """
    with path.open("rb") as raw:
        unicode = json.detect_encoding(raw.peek(4))
        encoding = unicode if unicode in _MARKED else encoding or unicode
        number, file = 1, io.TextIOWrapper(raw, encoding)
        try:
            for line in file:
                if "\0" in line:
                    break
                yield line.lstrip("\ufeff")  # files that were joined have a mark in the middle
                number += 1
            else:
                return
        except UnicodeDecodeError as error:  # of the block after the last line that was read
            number += error.object.count(b"\n", 0, error.start)
    raise UnicodeError(f"line {number} is not {encoding.upper().removesuffix('-SIG')} text")
