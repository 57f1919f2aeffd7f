"""Values: numbers as pages write them, types as schemas want them, and when two are the same."""

import math
import re
import unicodedata
from contextlib import suppress
from decimal import Decimal
from typing import Any
from urllib.parse import unquote, urljoin

from tabwright.messages.base import Record
from tabwright.messages.recipe import Kind

_INVISIBLE = re.compile(r"[\s\u00ad\u200b-\u200f\u2060-\u2063\ufeff]+")
_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")
_SCALES = {"k": 10**3, "K": 10**3, "M": 10**6, "B": 10**9, "万": 10**4, "亿": 10**8}
_GROUPED = r"\d{1,3}(?:%(group)s\d{2,3})*%(group)s\d{3}"
_WELL_FORMED = {
    mark: re.compile(rf"(?:\d*|{_GROUPED % {'group': re.escape(group)}})(?:{re.escape(mark)}\d+)?")
    for mark, group in ((".", ","), (",", "."))
}
_ONE_NUMBER = re.compile(
    r"[^\d\-\u2212]*?([-\u2212]?[^\w\s.]?\.?\d[\d.,'\u2019 ]*[kKMB万亿]?)(?!\w)\D*"
)


def fold(text: str) -> str:
    """The form in which texts are compared. `fold` in js/reading/text.js does the same."""
    return _INVISIBLE.sub("", unicodedata.normalize("NFKD", text)).translate(_QUOTES)


def parse_number(written: str, decimal: str = "", unit: bool = False) -> Decimal | None:
    """What a number is worth. `decimal` settles cases such as 1.234, which could be either."""
    from price_parser.parser import parse_number as parse_price

    written = written.strip().replace("\u066b", ".")
    digits = re.sub(r"[^\d.,]", "", written).rstrip(".,")
    marks = [mark for mark, form in _WELL_FORMED.items() if form.fullmatch(digits)]
    if not marks or len(digits) > 100:
        return None  # a date or a version
    scale = 1 if unit else _SCALES.get(written[-1], 1)
    if len(marks) == 1:
        decimal = marks[0]
    elif not decimal and (digits.startswith("0") or scale > 1):
        decimal = "," if "," in digits else "."
    number: Decimal | None = parse_price(digits, decimal or None)
    if number is None:
        return None
    number = number if scale == 1 else number * scale
    return number.copy_negate() if written[0] in "-\u2212" else number


def plain_number(number: Decimal, kind: Kind) -> int | float | None:
    """Whole numbers stay integers, so that long ones keep every digit."""
    if number == number.to_integral_value():
        return int(number)
    return None if kind == "integer" else float(number)


def number_text(number: int | float) -> str:
    """Digits only, with no exponent."""
    text = format(Decimal(str(number)), "f")
    return text.removesuffix(".0")


def items_of(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def convert(value: Any, kind: Kind) -> Any:
    """A scalar as another type, or None if that would take a guess."""
    if isinstance(value, bool):
        return {"boolean": value, "string": str(value).lower()}.get(kind)
    if isinstance(value, str):
        if kind == "boolean":
            return {"true": True, "false": False}.get(value.lower())
        if kind == "string":
            return value
        found = _ONE_NUMBER.fullmatch(value)
        number = None
        if found and (number := parse_number(found[1], ".")) != parse_number(found[1], ","):
            return None
        return None if number is None else plain_number(number, kind)
    if not isinstance(value, int | float) or kind == "boolean":
        return None
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return number_text(value) if kind == "string" else plain_number(Decimal(str(value)), kind)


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
