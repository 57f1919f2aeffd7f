"""Prepares examples for `js/learn/induce.js`, and completes the rules that it returns."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from tabwright.extraction.read.kinds import on_page
from tabwright.extraction.read.options import key_of, typed
from tabwright.extraction.sheet import Sheet
from tabwright.extraction.values.comparison import same
from tabwright.extraction.values.nesting import flat_wanted, has_objects, is_money, wanted_by
from tabwright.extraction.values.numbers import decimal_marks
from tabwright.extraction.values.shapes import learn_shape
from tabwright.extraction.values.types import PLAIN_KINDS, convert, items_of, plain_kind
from tabwright.messages.base import INSIDE, Record, Value
from tabwright.messages.job import Job, Wanted
from tabwright.messages.recipe import Field, Json, Kind, LinkedData, Records, Rule, Template

INNER_EXAMPLES = 8


class Induced(Value, frozen=True):
    missing: list[tuple[str, str]]
    rules: list[list[Rule]] | None = None
    records: Records | None = None
    neighbours: list[tuple[str, ...]] = []
    # The page reports the above. The rest is added to it.
    fields: tuple[Field, ...] = ()
    """All of the job's, in the kinds that the page has settled."""
    inner: "dict[str, Induced]" = {}
    """For each list of objects that the examples show."""

    @property
    def is_complete(self) -> bool:
        inner = all(each.is_complete for each in self.inner.values())
        return self.rules is not None and all(self.rules) and inner


def fields_of(job: Job) -> list[Field]:
    """The fields that were asked for or shown, typed by the schema or else by the examples."""
    wanted = {field.name: field for field in flat_wanted(job.wanted)}
    paths = dict.fromkeys([*wanted, *(name for record in job.all_examples for name in record)])
    fields = []
    for name in sorted(paths, key=lambda path: job.names.index(path.partition(INSIDE)[0])):
        if any(other.startswith(name + INSIDE) for other in paths):
            continue  # an object that was asked for by its name alone
        given = [record[name] for record in job.all_examples if record.get(name) is not None]
        items = [item for value in given for item in items_of(value)]
        asked = wanted.get(name) or Wanted(name)
        is_list = any(isinstance(value, list) for value in given) or bool(asked.is_list)
        if asked.fields or has_objects(items):
            inner = Job(session="", wanted=asked.fields, examples=tuple(items))
            fields.append(Field(name, "object", True, items=Template(tuple(fields_of(inner)))))
        else:
            fields.append(Field(name, asked.kind or _kind(items), is_list))
    return fields


def inner_job(job: Job, spec: Field) -> Job:
    """To learn a list of objects as if it were the page's own list."""
    assert spec.items
    items = [item for record in job.examples for item in record.get(spec.name) or ()]
    chosen = items[:INNER_EXAMPLES]
    for item in items[INNER_EXAMPLES:]:
        if any(v is not None and all(c.get(k) is None for c in chosen) for k, v in item.items()):
            chosen.append(item)
    return Job(session="", wanted=wanted_by(spec.items.fields), examples=tuple(chosen), many=True)


def _kind(items: list[Any]) -> Kind:
    if not items or any(isinstance(item, str) for item in items):
        return "string"
    if all(map(is_money, items)):
        return "money"
    return "boolean" if all(isinstance(item, bool) for item in items) else "number"


def is_shown(field: Field, examples: Sequence[Record]) -> bool:
    return any(items_of(record.get(field.name)) for record in examples)


def field_input(field: Field, examples: Sequence[Record]) -> dict[str, Any]:
    return {
        "name": field.name,
        "is_list": field.is_list,
        "kind": "number" if field.kind == "integer" else plain_kind(field.kind),
        "values": [
            [convert(item, "string") for item in items_of(on_page(field, record[field.name]))]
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
        shape = learn_shape(values if spec.kind not in PLAIN_KINDS else ())
        fields.append(replace(spec, shape=shape, taught=taught))
    return replace(template, fields=tuple(fields))
