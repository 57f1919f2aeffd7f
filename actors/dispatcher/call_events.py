"""Tells listeners that a call has started and, however it ends, that it has finished."""

from collections.abc import Iterator
from contextlib import contextmanager

import anyio

from tabwright.actors.runtime import Actor
from tabwright.actors.runtime.stopwatch import Stopwatch
from tabwright.core.errors import CommandError, timed_out
from tabwright.core.masking import mask_text, mask_urls
from tabwright.messages.request import Result, failed

TEXT_KEPT = 1000
"""The bus keeps its events, and a caller's or a script's text can be of any length."""

_UNKNOWN = dict.fromkeys(
    ("status", "reason", "member", "served_by", "error", "records", "complete", "doubts")
)


class CallEvents:
    def __init__(self, actor: Actor) -> None:
        self._actor, self._started = actor, False
        self.url: str | None = None
        self.member: str | None = None
        self.query: str | None = None
        self.outcome: dict[str, object] = {"status": "cancelled"}

    def start(self) -> None:
        """With what is known of the request by now. Only the first time counts."""
        if not self._started:
            self._started = True
            asked = {"member": self.member, "query": self.query}
            self._actor.publish(
                "call_started",
                url=self.url and mask_urls(self.url),
                **{key: mask_urls(text)[:TEXT_KEPT] for key, text in asked.items() if text},
            )

    def end(self, result: Result) -> None:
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
def published_call(actor: Actor) -> Iterator[CallEvents]:
    events, watch, deadline = CallEvents(actor), Stopwatch(), anyio.current_effective_deadline()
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
            events.start()
            actor.publish(
                "call_finished", **(_UNKNOWN | events.outcome), ms=watch.ms, path=call_path.path()
            )
