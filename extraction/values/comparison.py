"""When two values are the same, and whether records show an example or a word."""

import re
import unicodedata
from contextlib import suppress
from typing import Any
from urllib.parse import unquote, urljoin

from tabwright.extraction.values.types import convert
from tabwright.messages.base import Record

_INVISIBLE = re.compile(r"[\s\u00ad\u200b-\u200f\u2060-\u2063\ufeff]+")
_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")


def fold(text: str) -> str:
    """The form in which texts are compared. `fold` in js/dom/text.js does the same."""
    return _INVISIBLE.sub("", unicodedata.normalize("NFKD", text)).translate(_QUOTES)


def same(example: Any, value: Any, base: str) -> bool:
    """Whether a value is the one that an example shows, on the page at `base`."""
    if example in (None, "", []) or value in (None, "", []):
        return example in (None, "", []) and value in (None, "", [])
    if isinstance(example, list) or isinstance(value, list):
        return (
            isinstance(example, list)
            and isinstance(value, list)
            and len(example) == len(value)
            and all(same(one, other, base) for one, other in zip(example, value, strict=True))
        )
    if not isinstance(example, str):
        return bool(example == convert(value, "boolean" if isinstance(example, bool) else "number"))
    if not isinstance(value, str):
        return same(value, example, base)
    if fold(example).casefold() == fold(value).casefold():
        return True
    with suppress(ValueError):
        return value.startswith("http") and _link(urljoin(base, example)) == _link(value)
    return False


def shows(records: list[Record], examples: tuple[Record, ...], base: str) -> bool:
    """Whether every example is among the records."""
    return all(
        any(
            all(same(v, record.get(name), base) for name, v in example.items())
            for record in records
        )
        for example in examples
    )


def mentions(record: Record, words: str) -> bool:
    text = fold(" ".join(str(value) for value in record.values() if value is not None)).casefold()
    return all(fold(word).casefold() in text for word in words.split())


def _link(url: str) -> str:
    return unquote(url).rstrip("/")


def share_mentioning(records: list[Record], query: str) -> float:
    words = query.split()
    return sum(any(mentions(r, word) for word in words) for r in records) / max(len(records), 1)
