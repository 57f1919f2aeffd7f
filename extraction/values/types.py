"""Values in the types that a request asks for."""

import json
import math
from decimal import Decimal
from importlib.resources import files
from typing import Any

from tabwright.extraction.values.numbers import number_in, number_text, plain_number
from tabwright.messages.recipe import Kind

_WORDS = json.loads(files(__package__).joinpath("truth_words.json").read_bytes())
_TRUTHS = {word: truth == "yes" for truth, words in _WORDS.items() for word in words.split()}


def items_of(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def convert(value: Any, kind: Kind) -> Any:
    """A scalar as another type, or None if that would take a guess."""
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
