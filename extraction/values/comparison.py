"""When two values are the same, and whether records show an example or a word."""

import re
import unicodedata
from contextlib import suppress
from typing import Any
from urllib.parse import unquote, urljoin

from tabwright.extraction.values import iso
from tabwright.extraction.values.nesting import has_objects, is_money
from tabwright.extraction.values.types import convert
from tabwright.messages.base import Record

_INVISIBLE = re.compile(r"[\s\u00ad\u200b-\u200f\u2060-\u2063\ufeff]+")
_MARKDOWN = re.compile(r"[*`\\]|\]\(|<http|^(#+|-|>|\d+\.|\|) ", re.MULTILINE)
_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")


def fold(text: str) -> str:
    """The form in which texts are compared. `fold` in js/dom/text.js does the same."""
    return _INVISIBLE.sub("", unicodedata.normalize("NFKD", text)).translate(_QUOTES)


def is_markdown(text: object) -> bool:
    return isinstance(text, str) and bool(_MARKDOWN.search(text))


def text_of(markdown: str) -> str:
    """What a page shows for it."""
    from markdown_it import MarkdownIt

    tokens = MarkdownIt("js-default").parse(markdown)
    lines = (
        "".join(
            " " if part.type.endswith("break") else part.content * (part.type != "image")
            for part in token.children or [token]
        )
        for token in tokens
    )
    return " ".join(" ".join(lines).split())


def same(example: Any, value: Any, base: str) -> bool:
    """Whether a value is the one that an example shows, on the page at `base`."""
    if example in (None, "", []) or value in (None, "", []):
        return example in (None, "", []) and value in (None, "", [])
    if has_objects(example):  # it may give only the list's first records
        return (
            has_objects(value)
            and len(example) <= len(value)
            and all(shows([own], (one,), base) for one, own in zip(example, value, strict=False))
        )
    if is_money(example):
        currency = value["currency"] if is_money(value) else None
        return same(example["amount"], value, base) and example["currency"] in (None, currency)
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
        return not isinstance(value, dict) and same(value, example, base)
    if fold(example).casefold() == fold(value).casefold() or iso.are_equal(example, value):
        return True
    if is_markdown(value) and fold(text_of(value)) in map(fold, (example, text_of(example))):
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
