"""Makes the Result for an answer."""

from collections import defaultdict
from collections.abc import Iterator

from tabwright.actors.dispatcher.confidence import explanation
from tabwright.extraction.values.nesting import dotted
from tabwright.messages.doubt import Doubt, PlainDoubt
from tabwright.messages.job import Job
from tabwright.messages.request import Result, ServedBy, strictly
from tabwright.messages.work import Answer

RECORDS_NAMED = 20
"""A doubt about more records than this is given once, with their count."""


def result_of(job: Job, member: str, answer: Answer, served_by: ServedBy, seq: int) -> Result:
    doubts = list(_plain(answer))
    result = Result(
        status="success",
        data={"results": answer.records},
        note=" ".join([*(doubt["message"] for doubt in doubts), *answer.remarks]) or None,
        member=member,
        served_by=served_by,
        seq=seq,
        complete=answer.complete,
        total=answer.total,
        doubts=doubts,
        evidence=explanation(answer) if job.explain else None,
    )
    return strictly(result) if job.strict else result


def _plain(answer: Answer) -> Iterator[PlainDoubt]:
    alike: dict[Doubt, list[int]] = defaultdict(list)
    for doubt in answer.doubts:
        field = doubt.field and dotted(doubt.field)
        message = (
            doubt.message.replace(doubt.field, field, 1) if doubt.field and field else doubt.message
        )
        records = alike[Doubt(doubt.code, message, field)]
        records += [] if doubt.record is None else [doubt.record]
    for doubt, records in alike.items():
        plain = PlainDoubt(code=doubt.code, message=doubt.message)
        if doubt.field is not None:
            plain["field"] = doubt.field
        if len(records) > RECORDS_NAMED:
            count = f"In {len(records)} of {len(answer.records)} records"
            yield plain | {"message": f"{count}, {doubt.message}"}
        elif records:
            for at in records:
                where = f"In record {at}, " if len(answer.records) > 1 else ""
                yield plain | {"message": where + doubt.message, "record": at}
        else:
            yield plain
