"""Example records, whether a caller or a model gives them."""

from collections.abc import Sequence
from typing import Any

from tabwright.core.errors import invalid
from tabwright.extraction.values.comparison import fold
from tabwright.extraction.values.nesting import dotted, flattened, has_objects, joined
from tabwright.extraction.values.types import DATED, convert
from tabwright.messages.base import INSIDE, Record
from tabwright.messages.job import Wanted


def as_examples(records: Sequence[Record], wanted: tuple[Wanted, ...]) -> list[Record]:
    """The records, flat, with blanks as nulls and their values in the types that are asked for."""
    return flattened([_typed(record, wanted, "") for record in records])


def _typed(record: Record, wanted: Sequence[Wanted], path: str) -> Record:
    example = {name: _unless_blank(value) for name, value in record.items()}
    if all(value is None for value in example.values()) or not all(map(str.strip, example)):
        raise invalid(
            "An example has no values, or a value with no name.",
            'An example is a record as the page shows it: {"title": "Blue kettle"}.',
        )
    for field in wanted:
        if (value := example.get(field.name)) is None:
            continue
        here, items = joined(path, field.name), value if isinstance(value, list) else [value]
        typed = [convert(item, field.kind) if field.kind else item for item in items]
        if None in typed or (field.is_list is False and isinstance(value, list)):
            plainly = "it in ISO 8601" if field.kind in DATED else "a number plainly, as in 1234.5"
            raise invalid(
                f"The example {dotted(here)} = {str(value)[:80]!r} does not fit `schema`.",
                f"Make the two agree. Write {plainly}.",
            )
        typed = [_typed(item, field.fields, here) for item in typed] if field.fields else typed
        example[field.name] = typed if field.is_list or isinstance(value, list) else typed[0]
    return example


def _unless_blank(value: Any) -> Any:
    if isinstance(value, list):
        return [kept for item in value if (kept := _unless_blank(item)) is not None] or None
    if isinstance(value, dict):
        record = {name: _unless_blank(inner) for name, inner in value.items()}
        return record if any(inner is not None for inner in record.values()) else None
    if isinstance(value, str):
        return value.strip() if fold(value) else None
    return value


def without_fields(examples: Sequence[Record], paths: frozenset[str]) -> tuple[Record, ...]:
    """A path may lead into a list of objects. What is left empty goes too."""

    def kept(name: str, value: Any) -> Any:
        inner = frozenset(
            p.removeprefix(name + INSIDE) for p in paths if p.startswith(name + INSIDE)
        )
        return list(without_fields(value, inner)) if has_objects(value) else value

    records = ({n: kept(n, v) for n, v in each.items() if n not in paths} for each in examples)
    return tuple(filter(None, ({n: v for n, v in each.items() if v != []} for each in records)))
