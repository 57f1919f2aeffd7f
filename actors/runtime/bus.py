"""Carries messages between actors, and events to whoever listens.

Here and in `actor.serve`, trio is used directly: anyio's wrappers would cost a third more time.
"""

import contextvars
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import anyio
import trio

from tabwright.actors.runtime.call_path import CallPath
from tabwright.actors.runtime.envelope import Envelope, ReplySlot
from tabwright.actors.runtime.journal import Journal
from tabwright.actors.runtime.mailbox import Mailbox
from tabwright.actors.runtime.ring import Ring
from tabwright.actors.runtime.seq import Seq
from tabwright.core.errors import CommandError, timed_out
from tabwright.messages.base import Event, Message, ReplyT

MAILBOX_SIZE = 256
EVENTS_KEPT = 2000

current_call: contextvars.ContextVar[str | None] = contextvars.ContextVar("call", default=None)
"""The id of the call being served. Messages carry it from actor to actor."""


def stopped(address: str) -> CommandError:
    return CommandError("stopped", f"The {address} actor has stopped.", "Try again.")


class Bus:
    def __init__(self) -> None:
        self.seq = Seq()
        self.journal = Journal()
        self._mailboxes: dict[str, Mailbox] = {}
        self._events: Ring[Event] = Ring(EVENTS_KEPT)
        self._published = trio.Event()
        self._finished = False
        self._call_paths: dict[str | None, CallPath] = {}
        self._callers: dict[str | None, contextvars.Context] = {}
        self._began: dict[str | None, float] = {}

    def open(self, address: str, size: int = MAILBOX_SIZE) -> Mailbox:
        self._mailboxes[address] = Mailbox(size)
        return self._mailboxes[address]

    def close(self, address: str) -> None:
        """Take the address away, and fail the asks that still wait in its mailbox."""
        for envelope in self._mailboxes.pop(address).close():
            if envelope.reply:
                envelope.reply.give(error=stopped(address))

    def waiting(self, address: str) -> int:
        return self._mailboxes[address].waiting

    @contextmanager
    def serving(self, call: str) -> Iterator[None]:
        """The messages that are sent during the block belong to this call."""
        token = current_call.set(call)
        self._callers[call] = contextvars.copy_context()
        self._began[call] = time.time()
        try:
            yield
        finally:
            self._callers.pop(call, None)
            self._began.pop(call, None)
            current_call.reset(token)

    def call_began(self) -> float:
        """In seconds since 1970."""
        return self._began.get(current_call.get()) or time.time()

    def adopt_callers_variables(self) -> None:
        """Give this task the context variables of the task that made the current call."""
        for variable, value in self._callers.get(current_call.get(), contextvars.Context()).items():
            variable.set(value)

    @contextmanager
    def recording_path(self) -> Iterator[CallPath]:
        """Record which actors the current call's messages reach during the block."""
        call_path = CallPath()
        if call := current_call.get():
            self._call_paths[call] = call_path
        try:
            yield call_path
        finally:
            self._call_paths.pop(call, None)

    def _count_message(self, address: str) -> AbstractContextManager[None]:
        call_path = self._call_paths.get(current_call.get())
        return call_path.reach(address) if call_path else nullcontext()

    async def tell(self, address: str, message: Message[Any]) -> None:
        """Deliver a message, waiting only while the mailbox is full."""
        self._count_message(address)
        await self._post(address, message, None, trio.CancelScope())

    async def ask(self, address: str, message: Message[ReplyT], timeout: float) -> ReplyT:
        """Deliver a message and return its answer, or raise `CommandError`."""
        reply = ReplySlot()
        with self._count_message(address), trio.move_on_after(timeout):
            # The handler sees the deadline, so that it can give up early with a better error.
            scope = trio.CancelScope(deadline=trio.current_effective_deadline())
            try:
                await self._post(address, message, reply, scope)
                answer: ReplyT = await reply.take()
                return answer
            finally:
                scope.cancel()
        raise timed_out(f"waiting for the {address.partition('/')[0]}")

    async def _post(
        self, address: str, message: Message[Any], reply: ReplySlot | None, scope: trio.CancelScope
    ) -> None:
        envelope = Envelope(self.seq.next(), message, current_call.get(), reply, scope)
        try:
            await self._mailboxes[address].put(envelope)
        except (KeyError, anyio.BrokenResourceError, anyio.ClosedResourceError):
            raise stopped(address) from None

    def publish(self, actor: str, kind: str, detail: dict[str, Any]) -> None:
        """Never waits: a listener that falls behind loses the oldest events."""
        event = Event(self.seq.next(), kind, actor, current_call.get(), detail)
        self._events.add(event.seq, event)
        self.journal.see(event)
        self._published.set()
        self._published = trio.Event()

    def finish(self) -> None:
        """Tell the listeners that no more events will come."""
        self._finished = True
        self._published.set()

    def recent_events(self, cursor: int) -> list[Event]:
        """The events newer than `cursor`. A `dropped` event stands in for lost ones."""
        events = self._events.since(cursor)
        if cursor < (lost := self._events.dropped_through):
            return [Event(lost, "dropped", "bus", None, {"total": self._events.dropped}), *events]
        return events

    async def events_after(self, cursor: int) -> list[Event]:
        """Like `recent_events`, but waits for one. Empty only when the bus has finished."""
        while not (events := self.recent_events(cursor)) and not self._finished:
            await self._published.wait()
        return events
