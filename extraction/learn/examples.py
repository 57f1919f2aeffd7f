"""Example records, whether a caller or a model gives them."""

from typing import Any

from tabwright.core.errors import invalid
from tabwright.extraction.values.comparison import fold
from tabwright.extraction.values.types import convert
from tabwright.messages.base import Record
from tabwright.messages.job import Wanted


def as_example(record: Record, wanted: tuple[Wanted, ...]) -> Record:
    """The record with blanks as nulls, and its values in the types that the schema asks for."""
    example = {name: _unless_blank(value) for name, value in record.items()}
    if all(value is None for value in example.values()) or not all(map(str.strip, example)):
        raise invalid(
            "An example has no values, or a value with no name.",
            'An example is a record as the page shows it: {"title": "Blue kettle"}.',
        )
    for field in wanted:
        if (value := example.get(field.name)) is None:
            continue
        items = value if isinstance(value, list) else [value]
        typed = [convert(item, field.kind) if field.kind else item for item in items]
        if None in typed or (field.is_list is False and isinstance(value, list)):
            raise invalid(
                f"The example {field.name} = {str(value)[:80]!r} does not fit `schema`.",
                "Make the two agree. Write a number plainly, as in 1234.5.",
            )
        example[field.name] = typed if field.is_list or isinstance(value, list) else typed[0]
    return example


def _unless_blank(value: Any) -> Any:
    if isinstance(value, list):
        return [kept for item in value if (kept := _unless_blank(item)) is not None] or None
    if isinstance(value, str):
        return value.strip() if fold(value) else None
    return value
