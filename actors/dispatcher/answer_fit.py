"""Fits a member's answer to one request: its fields, its types, its schema, its length."""

from collections.abc import Sequence

from msgspec.structs import replace

from tabwright.actors.dispatcher.confidence import confirmed_evidence
from tabwright.actors.dispatcher.record_fit import FittedRecord
from tabwright.actors.dispatcher.schemas import schema_of
from tabwright.core.errors import CommandError
from tabwright.extraction.values.nesting import dotted
from tabwright.messages.base import INSIDE
from tabwright.messages.doubt import Doubt
from tabwright.messages.job import Job, Wanted
from tabwright.messages.work import Answer

_OF_LISTS = ("rows_left_out", "unread_rows", "total_differs", "gated", "cut_off")
"""The doubts by which a list in a record may lack items."""


def fit_to_request(job: Job, answer: Answer) -> Answer:
    """Its records come out nested."""
    if not answer.records:
        return answer
    wanted = job.wanted or tuple(map(Wanted, job.names))
    schema = schema_of(job.schema) if job.schema else None
    by_record: dict[int | None, list[Doubt]] = {}
    for doubt in answer.doubts:
        by_record.setdefault(doubt.record, []).append(doubt)
    general = by_record.get(None, [])
    fitted, refusals, reasons = [], [], list(general)
    for at, found in enumerate(answer.records):
        each = FittedRecord(found, at, by_record.get(at, []), confirmed_evidence(job, answer, at))
        each.drop_unsure(job.min_confidence)
        each.fill_lists(answer.shape, {doubt.field for doubt in general})
        each.keep_wanted(wanted)
        if fault := each.refusal(schema, wanted):
            refusals.append(fault)
            reasons += each.doubts
        else:
            fitted.append(each)
    if not fitted:
        messages = (dotted(d.message) for d in reasons if _is_wanted(d.field, wanted))
        cause = f"The page gave no record that fits the request: {refusals[0]}."
        raise CommandError(
            "site_changed",
            " ".join([cause, *dict.fromkeys(messages)]),
            "Check `schema` against the page, or teach it again with `examples`.",
            answer.debug,
        )
    kept, remarks = fitted[: job.max_results], answer.remarks
    doubts = [replace(doubt, record=at) for at, each in enumerate(kept) for doubt in each.doubts]
    doubts = [doubt for doubt in (*general, *doubts) if _is_wanted(doubt.field, wanted)]
    lacks_items = any(doubt.field and doubt.code in _OF_LISTS for doubt in doubts)
    if refusals:
        message = f"{len(refusals)} records were left out: {refusals[0]}."
        doubts.append(Doubt("rows_left_out", message))
    if len(kept) < len(fitted):
        remarks += (f"Cut off at max_results: there are at least {len(fitted)} records.",)
    return replace(
        answer,
        records=[each.record for each in kept],
        evidence=[each.evidence for each in kept] if answer.evidence else [],
        doubts=tuple(dict.fromkeys(doubts)),
        remarks=remarks,
        complete=answer.complete and len(kept) == len(answer.records) and not lacks_items,
    )


def _is_wanted(path: str | None, wanted: Sequence[Wanted]) -> bool:
    for step in path.split(INSIDE) if path else ():
        field = next((field for field in wanted if field.name == step), None)
        if wanted and not field and not (step.isdecimal() and INSIDE in (path or "")):
            return False
        wanted = field.fields if field else wanted
    return True
