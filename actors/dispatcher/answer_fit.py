"""Fits a member's answer to one request: its fields, its types, its schema, its length."""

from typing import Any

from msgspec.structs import replace

from tabwright.actors.dispatcher.schemas import schema_of
from tabwright.core.errors import CommandError
from tabwright.extraction.values.types import convert
from tabwright.messages.base import Record
from tabwright.messages.doubt import Doubt
from tabwright.messages.job import Job, Wanted
from tabwright.messages.work import Answer


def fit_to_request(job: Job, answer: Answer) -> Answer:
    if not answer.records:
        return answer
    wanted = job.wanted or tuple(map(Wanted, job.names))
    unwanted = set(answer.records[0]) - {field.name for field in wanted} if wanted else set()
    doubts = [doubt for doubt in answer.doubts if doubt.field not in unwanted]
    schema = schema_of(job.schema) if job.schema else None
    records, refusals = [], []
    for found in answer.records:
        record = {field.name: _typed(found, field, doubts) for field in wanted} or found
        fault = None
        for error in schema.faults(record) if schema else ():
            if error.absolute_path:
                record[name := str(error.absolute_path[0])] = None
                message = (
                    f"`{name}` is null where its value broke the schema's `{error.validator}`."
                )
                doubts.append(Doubt("schema", message, name))
            elif error.validator != "required":
                fault = error.message
        if absent := [f"`{f.name}`" for f in wanted if f.required and record[f.name] is None]:
            fault = f"{', '.join(absent)} is required, and has no value"
        if fault or all(value is None for value in record.values()):
            refusals.append(fault or "none of the fields that were asked for has a value")
        else:
            records.append(record)
    doubts = list(dict.fromkeys(doubts))
    if not records:
        cause = f"The page gave no record that fits the request: {refusals[0]}."
        raise CommandError(
            "site_changed",
            " ".join([cause, *(doubt.message for doubt in doubts)]),
            "Check `schema` against the page, or teach it again with `examples`.",
            answer.debug,
        )
    if refusals:
        message = f"{len(refusals)} records were left out: {refusals[0]}."
        doubts.append(Doubt("rows_left_out", message))
    if job.max_results and len(records) > job.max_results:
        message = f"Cut off at max_results: there are at least {len(records)} records."
        doubts.append(Doubt("max_results", message))
    return replace(answer, records=records[: job.max_results], doubts=tuple(doubts))


def _typed(record: Record, field: Wanted, doubts: list[Doubt]) -> Any:
    value = record.get(field.name)
    if value is None or field.kind is None:
        return value
    items = [convert(item, field.kind) for item in (value if isinstance(value, list) else [value])]
    if None in items:
        message = f"`{field.name}` is null where its value is not plainly a {field.kind}."
        doubts.append(Doubt("wrong_type", message, field.name))
        return None
    return items if isinstance(value, list) else items[0]
