"""How sure each value of an answer is, and why."""

from msgspec.structs import replace

from tabwright.extraction.values.comparison import shows
from tabwright.extraction.values.nesting import dotted, joined, leaves
from tabwright.messages.base import INSIDE
from tabwright.messages.evidence import Evidence, PlainEvidence
from tabwright.messages.job import Job
from tabwright.messages.work import Answer


def confirmed_evidence(job: Job, answer: Answer, at: int) -> dict[str, Evidence]:
    """A record's, in which what the caller's own example gives is certain."""
    evidence = answer.evidence[at] if answer.evidence else {}
    for example in job.examples if evidence and job.examples_url == job.url else ():
        if shows([answer.records[at]], (example,), answer.url):
            given = {*example, *(path for path, _ in leaves(example))}
            evidence = {
                p: replace(e, confidence=1) if p in given else e for p, e in evidence.items()
            }
    return evidence


def explanation(answer: Answer) -> list[dict[str, PlainEvidence]]:
    """For every value of every record, by its path. A null has the confidence 0, and its reason."""
    reasons = {(doubt.field, doubt.record): dotted(doubt.message) for doubt in answer.doubts}

    def of(at: int, path: str, value: object) -> PlainEvidence:
        if value is None:
            every = joined(*(step for step in path.split(INSIDE) if not step.isdecimal()))
            reason = reasons.get((path, at)) or reasons.get((every or path, None))
            return {"confidence": 0, "source": reason or "nothing was found"}
        if not answer.evidence:
            return {"confidence": None, "source": "the member's own code, or a model"}
        if found := answer.evidence[at].get(path):
            return {"confidence": found.confidence, "source": found.source}
        inner = [
            e.confidence or 0 for p, e in answer.evidence[at].items() if p.startswith(path + INSIDE)
        ]
        source = "the least sure of its fields" if inner else "the page shows no items"
        return {"confidence": min(inner, default=None), "source": source}

    return [
        {
            dotted(path): of(at, path, value)
            for path, value in [*record.items(), *(leaves(record) if answer.evidence else ())]
        }
        for at, record in enumerate(answer.records)
    ]
