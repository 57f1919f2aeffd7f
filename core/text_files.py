"""Reads text files in the encodings that editors and spreadsheets save, and JSON strictly."""

import io
import json
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

_WITH_BOM = ("utf-8-sig", "utf-16", "utf-32")


def parse_json(text: str) -> Any:
    """Unlike `json.loads`, rejects NaN, 1e999, and a key that is repeated with another value."""
    return json.loads(text, parse_constant=_finite, parse_float=_finite, object_pairs_hook=_object)


def _finite(word: str) -> float:
    if not math.isfinite(number := float(word)):
        raise ValueError(f"{word} is not a number")
    return number


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result: dict[str, Any] = {}
    for key, value in pairs:
        if result.setdefault(key, value) != value:
            raise ValueError(f"the key {key!r} has two values")
    return result


def lines_of(path: Path, encoding: str | None = None) -> Iterator[str]:
    """The lines of UTF-8, UTF-16 or UTF-32, or of `encoding` if the file has no byte order mark.

    Raises `UnicodeError`, naming the line.
    """
    with path.open("rb") as raw:
        unicode = json.detect_encoding(raw.peek(4))
        encoding = unicode if unicode in _WITH_BOM else encoding or unicode
        number, file = 1, io.TextIOWrapper(raw, encoding)
        try:
            for line in file:
                if "\0" in line:
                    break
                yield line.lstrip("\ufeff")  # concatenated files have a BOM in the middle
                number += 1
            else:
                return
        except UnicodeDecodeError as error:  # raised for a whole block, so count lines within it
            sound = error.object[: error.start].decode(error.encoding, "ignore")
            number += len(re.findall(r"\r\n?|\n", sound))
    raise UnicodeError(f"line {number} is not {encoding.upper().removesuffix('-SIG')} text")
