"""Parses numbers as pages write them.

The grammar is `number_grammar.json`, which `js/values/numbers.js` uses to find numbers in a page.
"""

import json
import re
from decimal import Decimal
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

from tabwright.messages.recipe import Kind

if TYPE_CHECKING:
    import regex

_GRAMMAR = json.loads(files(__package__).joinpath("number_grammar.json").read_bytes())
_BY_DECIMAL_MARK = {mark: re.compile(form) for mark, form in _GRAMMAR["by_decimal_mark"].items()}


@cache
def _sole_number() -> "regex.Pattern[str]":
    import regex  # `re` has no Unicode classes

    written = "(?:{sign})?(?:{digits})(?:{scale})?".format_map(_GRAMMAR)
    # No other dash is allowed before the number, since it may be meant as a minus sign.
    return regex.compile(rf"[^\d\-\u2212]*?({written}(?: [kKMB])?)(?!\w)\D*")


def decimal_marks(written: str) -> list[str]:
    """The decimal marks with which a number is well formed: both for 1.234, none for 1.2.3."""
    digits = _digits(written)
    return [mark for mark, form in _BY_DECIMAL_MARK.items() if form.match(digits)]


def _digits(written: str) -> str:
    return re.sub(r"[^\d.,]", "", written.replace("\u066b", ".")).rstrip(".,")


def parse_number(written: str, decimal: str = "", unit: bool = False) -> Decimal | None:
    """`decimal` settles cases such as 1.234. With `unit`, a final k or M does not multiply."""
    from price_parser.parser import parse_number as parse_price

    written, digits, marks = written.strip(), _digits(written), decimal_marks(written)
    if not marks or len(digits) > 100:
        return None  # a date or a version
    scale = 1 if unit else _GRAMMAR["scales"].get(re.split(r"[\d ]", written)[-1].lower(), 1)
    if len(marks) == 1:
        decimal = marks[0]
    elif not decimal and (digits.startswith("0") or scale > 1):
        decimal = "," if "," in digits else "."
    number: Decimal | None = parse_price(digits, decimal or None)
    if number is None:
        return None
    number = number if scale == 1 else number * scale
    return number.copy_negate() if written[0] in "-\u2212\u2013" else number


def number_in(text: str) -> Decimal | None:
    """The only number in a text, if its value is the same with either decimal mark."""
    # In brackets, it is a loss in accounts and a plain count elsewhere.
    if text.strip().startswith("(") or not (found := _sole_number().fullmatch(text)):
        return None
    number = parse_number(found[1], ".")
    return number if number == parse_number(found[1], ",") else None


def plain_number(number: Decimal, kind: Kind) -> int | float | None:
    """Whole numbers stay integers, so that long ones keep every digit."""
    if number == number.to_integral_value():
        return int(number)
    return None if kind == "integer" else float(number)


def number_text(number: int | float) -> str:
    """Digits only, with no exponent."""
    text = format(Decimal(str(number)), "f")
    return text.removesuffix(".0")
