"""Fits one record to a request, at every depth: its fields, their types, and the schema."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from tabwright.actors.dispatcher.schemas import Schema
from tabwright.extraction.values.nesting import is_object, joined, nested, with_null
from tabwright.extraction.values.types import convert
from tabwright.messages.base import INSIDE, Record
from tabwright.messages.doubt import Doubt, DoubtCode
from tabwright.messages.evidence import Evidence
from tabwright.messages.job import Wanted


class FittedRecord:
    def __init__(
        self, found: Record, at: int, doubts: list[Doubt], evidence: dict[str, Evidence]
    ) -> None:
        """`doubts` are those about this record, which is number `at` of the answer."""
        self.record, self.doubts, self.evidence = nested(found), doubts, evidence
        self._at = at

    def drop_unsure(self, least: float) -> None:
        for path, each in self.evidence.items():
            if (each.confidence or 0) < least and self._has_plain(path):
                self._make_null(path, "unsure", "what was found is less sure than `min_confidence`")

    def _has_plain(self, path: str) -> bool:
        """A list of objects is as sure as its values, which are judged one by one."""
        value: Any = self.record
        for step in path.split(INSIDE):
            value = value and value[int(step) if isinstance(value, list) else step]
        return value is not None and not (isinstance(value, list) and is_object(value[0]))

    def _make_null(self, path: str, code: DoubtCode, why: str) -> None:
        self.record = with_null(self.record, path.split(INSIDE))
        self._doubt(path, code, f"`{path}` is null: {why}.")

    def _doubt(self, path: str, code: DoubtCode, message: str) -> None:
        self.doubts.append(Doubt(code, message, path, self._at))

    def fill_lists(self, shape: Sequence[Wanted], unread: set[str | None]) -> None:
        """A list that is null for no reason is empty. `unread` is about all the records."""
        doubted = {doubt.field for doubt in self.doubts}

        def fill(record: Record, fields: Sequence[Wanted], path: str, general: str) -> None:
            for field in fields:
                here, every = joined(path, field.name), joined(general, field.name)
                value = record.get(field.name)
                if value is None and field.is_list and here not in doubted and every not in unread:
                    record[field.name] = []
                elif value and field.fields:
                    for at, item in enumerate(value) if field.is_list else [("", value)]:
                        fill(item, field.fields, joined(here, at), every)

        fill(self.record, shape, "", "")

    def keep_wanted(self, wanted: Sequence[Wanted]) -> None:
        self.record = self._typed_record(self.record, wanted, "") or self.record

    def _typed_record(self, record: Record, wanted: Sequence[Wanted], path: str) -> Record:
        return {f.name: self._typed(record.get(f.name), f, joined(path, f.name)) for f in wanted}

    def _typed(self, value: Any, field: Wanted, path: str) -> Any:
        if value is None or field.kind is None:
            return value
        is_list = isinstance(value, list)
        items = [convert(item, field.kind) for item in (value if is_list else [value])]
        if None in items:
            message = f"`{path}` is null: its value is not plainly a {field.kind}."
            self._doubt(path, "wrong_type", message)
            return None
        if field.kind == "money" and not all(item["currency"] for item in items):
            if not any(doubt.field == path for doubt in self.doubts):
                self._doubt(path, "unknown_currency", f"`{path}` has no currency that is plain.")
        elif field.fields:
            items = [
                self._typed_record(item, field.fields, joined(path, at if is_list else ""))
                for at, item in enumerate(items)
            ]
        return items if is_list else items[0]

    def refusal(self, schema: Schema | None, wanted: Sequence[Wanted]) -> str | None:
        """Makes null each value that breaks the schema. Says why the record is refused, if so."""
        fault = None
        for error in schema.faults(self.record) if schema else ():
            steps = list(error.absolute_path)
            while steps and isinstance(steps[-1], int):
                steps.pop()
            if error.validator == "required":
                continue
            if steps:
                why = f"its value broke the schema's `{error.validator}`"
                self._make_null(joined(*steps), "schema", why)
            else:
                fault = error.message
        if absent := self._absent(self.record, wanted, ""):
            return absent
        if not fault and all(value is None for value in self.record.values()):
            return "none of the fields that were asked for has a value"
        return fault

    def _absent(self, record: Record, wanted: Sequence[Wanted], path: str) -> str | None:
        """What a record lacks that is required. An inner one that lacks anything is taken out."""
        asked = {field.name: field.fields for field in wanted}
        for name, value in record.items():
            here, fields = joined(path, name), asked.get(name, ())
            if isinstance(value, list) and fields:
                for at in reversed(range(len(value))):
                    if lack := self._absent(value[at], fields, joined(here, at)):
                        self._take_out(value, at, here, lack)
            elif is_object(value) and (fields or self.evidence):
                lack = self._absent(value, fields, here)
                if lack and any(inner is not None for inner in value.values()):
                    self._doubt(here, "schema", f"`{here}` is null: {lack}.")
                if lack or all(inner is None for inner in value.values()):
                    record[name] = None
        absent = [f"`{f.name}`" for f in wanted if f.required and record[f.name] is None]
        return f"{', '.join(absent)} is required, and has no value" if absent else None

    def _take_out(self, items: list[Record], at: int, path: str, why: str) -> None:
        def moved(field: str) -> str | None:
            if not field.startswith(path + INSIDE):
                return field
            index, _, rest = field.removeprefix(path + INSIDE).partition(INSIDE)
            return None if int(index) == at else joined(path, int(index) - (int(index) > at), rest)

        del items[at]
        self.evidence = {new: own for old, own in self.evidence.items() if (new := moved(old))}
        self.doubts = [
            replace(doubt, field=new or None, message=doubt.message.replace(old, new))
            for doubt in self.doubts
            if (new := moved(old := doubt.field or "")) is not None
        ]
        self._doubt(path, "rows_left_out", f"A record of `{path}` was left out: {why}.")
