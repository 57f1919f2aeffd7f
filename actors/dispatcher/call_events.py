"""Tells listeners and the journal that a call has started and, however it ends, has finished."""

from collections.abc import Iterator
from contextlib import contextmanager

import anyio

from tabwright.actors.runtime import Actor, current_call
from tabwright.actors.runtime.stopwatch import Stopwatch
from tabwright.core.errors import CommandError, timed_out
from tabwright.core.masking import mask_text, mask_urls
from tabwright.messages.request import Result, failed

TEXT_KEPT = 1000
"""The bus keeps its events, and a caller's or a script's text can be of any length."""
DOUBTS_KEPT = 10

_UNKNOWN = dict.fromkeys(
    ("status", "reason", "member", "served_by", "error", "records", "complete", "doubts")
)


class CallEvents:
    def __init__(self, actor: Actor, is_published: bool) -> None:
        self._actor, self._is_published = actor, is_published
        self._entry: dict[str, object] | None = None
        self._details: dict[str, object] = {"doubts": None}
        self.url: str | None = None
        self.member: str | None = None
        self.query: str | None = None
        self.outcome: dict[str, object] = {"status": "cancelled"}

    def start(self) -> None:
        """With what is known of the request by now. Only the first time counts."""
        if self._entry is None:
            bus, texts = self._actor.bus, {"member": self.member, "query": self.query}
            asked = {
                "url": self.url and mask_urls(self.url),
                **{key: mask_urls(text)[:TEXT_KEPT] for key, text in texts.items() if text},
            }
            self._entry = bus.journal.begin(bus.seq.next(), current_call.get(), asked)
            if self._is_published:
                self._actor.publish("call_started", **asked)

    def finish(self, **measured: object) -> None:
        self.start()
        assert self._entry is not None
        outcome = _UNKNOWN | self.outcome | measured
        self._actor.bus.journal.end(current_call.get(), self._entry, outcome | self._details)
        if self._is_published:
            self._actor.publish("call_finished", **outcome)

    def end(self, result: Result) -> None:
        doubts = [mask_text(d["message"])[:TEXT_KEPT] for d in result.doubts[:DOUBTS_KEPT]]
        self._details = {"doubts": doubts or None, "debug": result.debug}
        self.outcome = {
            "status": result.status,
            "reason": result.reason,
            "member": result.member,
            "served_by": result.served_by,
            "error": result.error and mask_text(result.error)[:TEXT_KEPT],
            "complete": result.complete,
            "doubts": sorted({doubt["code"] for doubt in result.doubts}),
            "records": len(result.records) if result.data else None,
        }

    def fail(self, error: CommandError) -> None:
        self.end(failed(error, 0, exploring=False, member=self.member))


@contextmanager
def published_call(actor: Actor, is_published: bool = True) -> Iterator[CallEvents]:
    """A call that is not published is only in the journal."""
    events, watch = CallEvents(actor, is_published), Stopwatch()
    deadline = anyio.current_effective_deadline()
    with actor.bus.recording_path() as call_path, call_path.reach(actor.context.address):
        try:
            yield events
        except CommandError as error:
            events.fail(error)
            raise
        except Exception as crash:
            events.fail(CommandError("crashed", f"The dispatcher crashed: {crash!r}", ""))
            raise
        except anyio.get_cancelled_exc_class():
            if anyio.current_time() >= deadline:
                events.fail(timed_out("in the dispatcher"))
            raise
        finally:
            events.finish(ms=watch.ms, path=call_path.path())
