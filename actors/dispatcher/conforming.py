"""Fits a member's answer to one request: its fields, its types, its schema, its length."""

from typing import Any

from msgspec.structs import replace

from tabwright.actors.dispatcher.schemas import schema_of
from tabwright.actors.reading.values import convert
from tabwright.messages.base import Record
from tabwright.messages.errors import CommandError
from tabwright.messages.work import Answer, Job, Wanted


def conform(job: Job, answer: Answer) -> Answer:
    if not answer.records:
        return answer
    wanted = job.wanted or tuple(map(Wanted, job.names))
    others = set(answer.records[0]) - {field.name for field in wanted} if wanted else set()
    notes = dict.fromkeys(
        n for n in answer.notes if not any(n.startswith(f"`{o}`") for o in others)
    )
    schema = schema_of(job.schema) if job.schema else None
    records, refusals = [], []
    for found in answer.records:
        record = {field.name: _typed(found, field, notes) for field in wanted} or found
        fault = None
        for error in schema.faults(record) if schema else ():
            if error.absolute_path:
                record[name := str(error.absolute_path[0])] = None
                notes[
                    f"`{name}` is null where its value broke the schema's `{error.validator}`."
                ] = None
            elif error.validator != "required":
                fault = error.message
        if absent := [f"`{f.name}`" for f in wanted if f.required and record[f.name] is None]:
            fault = f"{', '.join(absent)} is required, and has no value"
        if fault or all(value is None for value in record.values()):
            refusals.append(fault or "none of the fields that were asked for has a value")
        else:
            records.append(record)
    if not records:
        raise CommandError(
            "site_changed",
            " ".join([f"The page gave no record that fits the request: {refusals[0]}.", *notes]),
            "Check `schema` against the page, or teach it again with `examples`.",
            answer.debug,
        )
    if refusals:
        notes[f"{len(refusals)} records were left out: {refusals[0]}."] = None
    if job.max_results and len(records) > job.max_results:
        notes[f"Cut off at max_results: there are at least {len(records)} records."] = None
    return replace(answer, records=records[: job.max_results], notes=tuple(notes))


def _typed(record: Record, field: Wanted, notes: dict[str, None]) -> Any:
    value = record.get(field.name)
    if value is None or field.kind is None:
        return value
    items = [convert(item, field.kind) for item in (value if isinstance(value, list) else [value])]
    if None in items:
        notes[f"`{field.name}` is null where its value is not plainly a {field.kind}."] = None
        return None
    return items if isinstance(value, list) else items[0]
