"""Prepares examples for `js/learn/induce.js`, and completes the rules that it returns."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from tabwright.core.errors import CommandError
from tabwright.extraction.read.options import key_of, typed
from tabwright.extraction.sheet import Sheet
from tabwright.extraction.values.comparison import same
from tabwright.extraction.values.numbers import decimal_marks
from tabwright.extraction.values.shapes import learn_shape
from tabwright.extraction.values.types import convert, items_of
from tabwright.messages.base import Record, Value
from tabwright.messages.job import Job, Wanted
from tabwright.messages.recipe import Field, Json, Kind, LinkedData, Records, Rule, Template


class Induced(Value, frozen=True):
    missing: list[tuple[str, str]]
    rules: list[list[Rule]] | None = None
    records: Records | None = None
    neighbours: list[tuple[str, ...]] = []

    @property
    def is_complete(self) -> bool:
        return bool(self.rules and all(self.rules))


def fields_of(job: Job) -> list[Field]:
    """The fields that were asked for or shown, typed by the schema or else by the examples."""
    wanted = {field.name: field for field in job.wanted}
    fields = []
    for name in job.names:
        given = [record[name] for record in job.all_examples if record.get(name) is not None]
        items = [item for value in given for item in items_of(value)]
        if any(isinstance(item, dict | list) for item in items):
            raise CommandError(
                "unsupported",
                f"The example for `{name}` is nested. Fields hold text, numbers or lists of them.",
                "Give each inner value a field of its own.",
            )
        asked = wanted.get(name)
        kind = (asked and asked.kind) or _kind(items)
        is_list = any(isinstance(value, list) for value in given) or bool(asked and asked.is_list)
        fields.append(Field(name, kind, is_list))
    return fields


def wanted_by(template: Template) -> tuple[Wanted, ...]:
    return tuple(Wanted(spec.name, spec.kind, spec.is_list) for spec in template.fields)


def _kind(items: list[Any]) -> Kind:
    if not items or any(isinstance(item, str) for item in items):
        return "string"
    return "boolean" if all(isinstance(item, bool) for item in items) else "number"


def is_shown(field: Field, examples: Sequence[Record]) -> bool:
    return any(items_of(record.get(field.name)) for record in examples)


def field_input(field: Field, examples: Sequence[Record]) -> dict[str, Any]:
    return {
        "name": field.name,
        "is_list": field.is_list,
        "kind": "number" if field.kind == "integer" else field.kind,
        "values": [
            [convert(item, "string") for item in items_of(record[field.name])]
            if field.name in record
            else None
            for record in examples
        ],
    }


def settle_numbers(template: Template, sheet: Sheet, examples: Sequence[Record]) -> Template:
    """Set each number rule's decimal mark and unit, and drop the rules that fit no setting."""
    fields = []
    for index, spec in enumerate(template.fields):
        expected = [n for record in examples for n in items_of(record.get(spec.name))]
        rules = []
        for number, rule in enumerate(spec.rules):
            written = {text for row in sheet.rows for text in row[index][number]}
            if (
                settled := _with_number_format(spec, rule, written, expected)
                if rule.number
                else rule
            ):
                rules.append(settled)
        fields.append(replace(spec, rules=tuple(rules)))
    return replace(template, fields=tuple(fields))


def _with_number_format(
    spec: Field, rule: Rule, written: set[str], expected: list[Any]
) -> Rule | None:
    assert rule.number
    for unit in (False, True):
        fitting = {}
        for decimal in ".,":
            trial = replace(rule, number=replace(rule.number, decimal=decimal, unit=unit))
            values = [typed(spec, trial, text) for text in written]
            if all(any(same(example, value, "") for value in values) for example in expected):
                fitting[decimal] = trial
        if len(fitting) == 1:
            return fitting.popitem()[1]
        if fitting:
            return replace(
                rule, number=replace(rule.number, decimal=_decimal_mark(rule, written), unit=unit)
            )
    return None


def _decimal_mark(rule: Rule, written: set[str]) -> str:
    """The decimal mark that the page's other numbers imply, for examples that fit both marks."""
    for text in sorted(written):
        if len(marks := decimal_marks(text)) == 1:
            return marks[0]
    for_machines = isinstance(rule.find, Json | LinkedData) or rule.attribute == "content"
    return "." if for_machines else ""


def with_shapes(template: Template, records: list[Record]) -> Template:
    fields = []
    for spec in template.fields:
        values = [record[spec.name] for record in records]
        taught = key_of(values[0])[:2000] if template.records is None and spec.rules else ""
        fields.append(replace(spec, shape=learn_shape(values), taught=taught))
    return replace(template, fields=tuple(fields))
