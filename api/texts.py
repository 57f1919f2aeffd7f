"""Text files as editors and spreadsheets save them."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NoReturn


def parse_json(text: str) -> Any:
    """Python's own reader takes NaN and Infinity, which would reach the engine as null."""

    def refuse(word: str) -> NoReturn:
        raise ValueError(f"{word} is not a number")

    return json.loads(text, parse_constant=refuse)


def lines_of(path: Path, encoding: str | None = None) -> Iterator[str]:
    """UTF-8, UTF-16 and UTF-32 show themselves. Any other encoding would be a guess.

    Raises `UnicodeError`, naming the line.
    """
    if encoding is None:
        with path.open("rb") as start:
            encoding = json.detect_encoding(start.read(4))
    with path.open(encoding=encoding, errors="replace") as file:
        for number, line in enumerate(file, 1):
            if "\ufffd" in line or "\0" in line:
                name = encoding.upper().removesuffix("-SIG")
                raise UnicodeError(f"line {number} is not {name} text")
            yield line.lstrip("\ufeff")  # files that were joined have one in the middle
