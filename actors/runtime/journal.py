"""The calls for data that an engine has answered, kept in memory for `activity`."""

import heapq
import time
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from tabwright.core.timestamps import timestamp
from tabwright.messages.activity import Activity, Batch
from tabwright.messages.base import Event

Entry = dict[str, Any]

KEPT = {"successes": 2000, "failures": 5000}
"""Apart, so that a batch's successes do not push its failures out."""
BATCHES_KEPT = 200
STEPS_KEPT = 30


class Journal:
    def __init__(self) -> None:
        self._began = time.time()
        self._ended = {part: deque[Entry](maxlen=size) for part, size in KEPT.items()}
        self._counts = Counter[str]()
        self._running: dict[int, Entry] = {}
        self._by_call: dict[str | None, Entry] = {}
        self._batch_of: dict[str | None, Entry] = {}
        self._batches: dict[str, Entry] = {}

    @contextmanager
    def within(self, call: str | None, batch: Batch | None) -> Iterator[None]:
        """The calls that this command makes during the block belong to the batch."""
        if batch:
            self._batch_of[call] = self._batch(batch)
        try:
            yield
        finally:
            self._batch_of.pop(call, None)

    def summarise(self, batch: Batch, summary: Entry) -> None:
        self._batch(batch)["summary"] = summary

    def _batch(self, batch: Batch) -> Entry:
        about = {"id": batch.id, "kind": batch.kind, "name": batch.name[:300], "summary": None}
        known = self._batches.pop(batch.id, None) or about | {
            "at": time.time(),
            **dict.fromkeys(KEPT, 0),
        }
        self._batches[batch.id] = known
        known["last"] = time.time()
        if len(self._batches) > BATCHES_KEPT:
            del self._batches[next(iter(self._batches))]
        return known

    def begin(self, seq: int, call: str | None, asked: Entry) -> Entry:
        batch = self._batch_of.get(call)
        entry = {"seq": seq, "at": time.time(), "batch": batch and batch["id"], **asked}
        entry |= {"status": "running", "steps": []}
        self._running[seq] = self._by_call[call] = entry
        return entry

    def see(self, event: Event) -> None:
        if (entry := self._by_call.get(event.call)) and not event.kind.startswith("call_"):
            steps = entry["steps"]
            if steps and steps[-1]["kind"] == event.kind == "paging":
                steps.pop()
            if len(steps) < STEPS_KEPT:
                steps.append({**event.detail, "kind": event.kind})

    def end(self, call: str | None, entry: Entry, outcome: Entry) -> None:
        del self._running[entry["seq"]]
        self._by_call.pop(call, None)
        entry |= {key: value for key, value in outcome.items() if value is not None}
        part = "successes" if entry["status"] == "success" else "failures"
        self._ended[part].append(entry)
        self._counts[part] += 1
        if batch := self._batches.get(entry["batch"]):
            batch[part] += 1
            batch["last"] = time.time()

    def page(self, asked: Activity) -> Entry:
        reply: Entry = {
            "since": timestamp(self._began),
            **{part: self._counts[part] for part in KEPT},
            "forgotten": {part: self._counts[part] - len(own) for part, own in self._ended.items()},
        }
        if not asked.limit:
            return reply
        every = [*self._running.values(), *(e for own in self._ended.values() for e in own)]
        fitting = [entry for entry in every if _fits(entry, asked)]
        older = [entry for entry in fitting if entry["seq"] < (asked.before or float("inf"))]
        shown = heapq.nlargest(asked.limit, older, key=lambda entry: entry["seq"])
        return reply | {
            "calls": [e | {"at": timestamp(e["at"]), "steps": list(e["steps"])} for e in shown],
            "matching": len(fitting),
            "older": len(older) - len(shown),
            "member_ids": sorted({entry["member"] for entry in every if entry.get("member")}),
            "batches": [
                batch | {"at": timestamp(batch["at"]), "last": timestamp(batch["last"])}
                for batch in reversed(self._batches.values())
            ],
        }


def _fits(entry: Entry, asked: Activity) -> bool:
    outcomes = {
        None: True,
        "success": entry["status"] == "success",
        "doubts": bool(entry.get("doubts")),
        "failure": entry["status"] not in ("success", "running"),
    }
    return (
        outcomes[asked.outcome]
        and asked.member in (None, entry.get("member"))
        and asked.batch in (None, entry["batch"])
    )
