"""Fits a member's answer to one request: its fields, its types, its schema, its length."""

from typing import Any

from msgspec.structs import replace

from tabwright.actors.dispatcher.confidence import without_unsure_values
from tabwright.actors.dispatcher.schemas import Schema, schema_of
from tabwright.core.errors import CommandError
from tabwright.extraction.values.types import convert
from tabwright.messages.base import Record
from tabwright.messages.doubt import Doubt
from tabwright.messages.job import Job, Wanted
from tabwright.messages.work import Answer


def fit_to_request(job: Job, answer: Answer) -> Answer:
    if not answer.records:
        return answer
    answer = without_unsure_values(job, answer)
    wanted = job.wanted or tuple(map(Wanted, job.names))
    unwanted = set(answer.records[0]) - {field.name for field in wanted} if wanted else set()
    doubts = [doubt for doubt in answer.doubts if doubt.field not in unwanted]
    schema = schema_of(job.schema) if job.schema else None
    records: list[Record] = []
    refusals, places = [], {}
    for at, found in enumerate(answer.records):
        record = {field.name: _typed(found, at, field, doubts) for field in wanted} or found
        if fault := _check_schema(schema, wanted, record, at, doubts):
            refusals.append(fault)
        else:
            places[at] = len(records)
            records.append(record)
    if not records:
        cause = f"The page gave no record that fits the request: {refusals[0]}."
        raise CommandError(
            "site_changed",
            " ".join([cause, *dict.fromkeys(doubt.message for doubt in doubts)]),
            "Check `schema` against the page, or teach it again with `examples`.",
            answer.debug,
        )
    kept, remarks = records[: job.max_results], answer.remarks
    doubts = [
        doubt if doubt.record is None else replace(doubt, record=places[doubt.record])
        for doubt in doubts
        if doubt.record is None or places.get(doubt.record, len(kept)) < len(kept)
    ]
    if refusals:
        message = f"{len(refusals)} records were left out: {refusals[0]}."
        doubts.append(Doubt("rows_left_out", message))
    if len(kept) < len(records):
        remarks += (f"Cut off at max_results: there are at least {len(records)} records.",)
    return replace(
        answer,
        records=kept,
        evidence=[answer.evidence[at] for at in places if answer.evidence][: len(kept)],
        doubts=tuple(dict.fromkeys(doubts)),
        remarks=remarks,
        complete=answer.complete and len(kept) == len(answer.records),
    )


def _check_schema(
    schema: Schema | None, wanted: tuple[Wanted, ...], record: Record, at: int, doubts: list[Doubt]
) -> str | None:
    """Makes null each value that breaks the schema. Returns why the record is refused, if it is."""
    fault = None
    for error in schema.faults(record) if schema else ():
        if error.absolute_path:
            record[name := str(error.absolute_path[0])] = None
            message = f"`{name}` is null: its value broke the schema's `{error.validator}`."
            doubts.append(Doubt("schema", message, name, at))
        elif error.validator != "required":
            fault = error.message
    if absent := [f"`{f.name}`" for f in wanted if f.required and record[f.name] is None]:
        return f"{', '.join(absent)} is required, and has no value"
    if not fault and all(value is None for value in record.values()):
        return "none of the fields that were asked for has a value"
    return fault


def _typed(record: Record, at: int, field: Wanted, doubts: list[Doubt]) -> Any:
    value = record.get(field.name)
    if value is None or field.kind is None:
        return value
    items = [convert(item, field.kind) for item in (value if isinstance(value, list) else [value])]
    if None in items:
        message = f"`{field.name}` is null: its value is not plainly a {field.kind}."
        doubts.append(Doubt("wrong_type", message, field.name, at))
        return None
    return items if isinstance(value, list) else items[0]
