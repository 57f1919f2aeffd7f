"""Holds values to the least confidence that the user accepts, and explains them on request."""

from msgspec.structs import replace

from tabwright.extraction.values.comparison import shows
from tabwright.messages.doubt import Doubt
from tabwright.messages.evidence import Evidence, PlainEvidence
from tabwright.messages.job import Job
from tabwright.messages.work import Answer

_UNRATED = Evidence(None, "the member's own code, or a model")


def without_unsure_values(job: Job, answer: Answer) -> Answer:
    if not answer.evidence:
        return answer
    records, doubts, evidence = list(answer.records), list(answer.doubts), list(answer.evidence)
    for at, record in enumerate(answer.records):
        for example in job.examples if job.examples_url == job.url else ():
            if shows([record], (example,), answer.url):
                evidence[at] = {
                    name: replace(each, confidence=1) if name in example else each
                    for name, each in evidence[at].items()
                }
        for name, each in evidence[at].items():
            if (each.confidence or 0) < job.min_confidence and record.get(name) is not None:
                records[at] = records[at] | {name: None}
                message = f"`{name}` is null: what was found is less sure than `min_confidence`."
                doubts.append(Doubt("unsure", message, name, at))
    return replace(answer, records=records, doubts=tuple(doubts), evidence=evidence)


def explanation(answer: Answer) -> list[dict[str, PlainEvidence]]:
    """For every field of every record. A null has the confidence 0, and its reason as source."""
    reasons = {(doubt.field, doubt.record): doubt.message for doubt in answer.doubts}

    def of(at: int, name: str) -> PlainEvidence:
        if answer.records[at][name] is None:
            reason = reasons.get((name, at)) or reasons.get((name, None))
            return {"confidence": 0, "source": reason or "nothing was found"}
        found = answer.evidence[at].get(name, _UNRATED) if answer.evidence else _UNRATED
        return {"confidence": found.confidence, "source": found.source}

    return [{name: of(at, name) for name in record} for at, record in enumerate(answer.records)]
