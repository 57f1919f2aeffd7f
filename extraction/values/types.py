"""Values in the types that a request asks for."""

import json
import math
from datetime import datetime
from decimal import Decimal
from importlib.resources import files
from typing import Any

from tabwright.extraction.sheet import Locale
from tabwright.extraction.values import iso
from tabwright.extraction.values.nesting import is_money
from tabwright.extraction.values.numbers import number_in, number_text, plain_number
from tabwright.messages.recipe import Kind

_WORDS = json.loads(files(__package__).joinpath("truth_words.json").read_bytes())
_TRUTHS = {word: truth == "yes" for truth, words in _WORDS.items() for word in words.split()}


PLAIN_KINDS: dict[Kind, Kind] = {
    "date": "string",
    "date-time": "string",
    "duration": "string",
    "markdown": "string",
    "money": "number",
}
"""The kinds whose meaning takes more than their text to tell, and what each is on a page."""
DATED: tuple[Kind, ...] = ("date", "date-time", "duration")


def plain_kind(kind: Kind) -> Kind:
    return PLAIN_KINDS.get(kind, kind)


def items_of(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def convert(value: Any, kind: Kind) -> Any:
    """A scalar as another type, or None if that would take a guess."""
    if kind in PLAIN_KINDS:
        return _without_page(value, kind)
    if is_money(value):
        return None if kind == "string" else convert(value["amount"], kind)
    if kind == "object":
        return value if isinstance(value, dict) else None
    if isinstance(value, bool):
        return {"boolean": value, "string": str(value).lower()}.get(kind)
    if isinstance(value, str):
        if kind == "boolean":
            return _TRUTHS.get(value.strip().lower().replace("\ufe0f", ""))
        if kind == "string":
            return value
        return None if (number := number_in(value)) is None else plain_number(number, kind)
    if not isinstance(value, int | float) or kind == "boolean":
        return None
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return number_text(value) if kind == "string" else plain_number(Decimal(str(value)), kind)


def _without_page(value: Any, kind: Kind) -> Any:
    """For an example, or what a member's own code gives."""
    if kind == "money":
        from tabwright.extraction.values import money

        parts = value if isinstance(value, dict) else {"amount": value}
        amount, mark = convert(parts.get("amount"), "number"), parts.get("currency")
        marks = [str(mark)] if mark else money.marks_in(str(parts.get("amount")))
        currency = money.currency_of(marks, (), Locale())
        return None if amount is None else {"amount": amount, "currency": currency}
    if kind == "markdown" or not isinstance(value, str):
        return value if isinstance(value, str) else None
    if iso.kind_of(value) == kind:
        return iso.moment_text(value) if kind == "date-time" else value
    from tabwright.extraction.values import dates, durations

    if kind == "duration":
        return durations.read(value, "", Locale()).text or None
    reading = dates.read(value, kind, "", Locale(), datetime.now().replace(second=0, microsecond=0))
    return None if reading.doubt else reading.text
