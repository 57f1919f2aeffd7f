"""What the stages of one call use to reach other actors and to take turns with other calls."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

import anyio

from tabwright.actors.runtime import Context, current_call
from tabwright.actors.runtime.locks import exclusively
from tabwright.core.deadline import time_left
from tabwright.messages.base import Message, ReplyT
from tabwright.messages.fleet import CatchUp
from tabwright.messages.library import Match
from tabwright.messages.work import WriteAttempt

EXAMINED_SECONDS = 600
EXAMINED_KEPT = 5000


class ExaminedWeaknesses:
    """The weaknesses of members' versions that were looked into lately, and needed no repair."""

    def __init__(self) -> None:
        self._times: dict[tuple[str, int, str], float] = {}

    def add(self, match: Match, weakness: str) -> None:
        self._times[match.member.id, match.member.version, weakness] = anyio.current_time()
        if len(self._times) > EXAMINED_KEPT:
            del self._times[next(iter(self._times))]

    def has(self, match: Match, weakness: str) -> bool:
        time = self._times.get((match.member.id, match.member.version, weakness))
        return time is not None and anyio.current_time() - time < EXAMINED_SECONDS


@dataclass(frozen=True)
class CallContext:
    """`locks` and `examined` are the dispatcher's, and all of its calls share them."""

    actor: Context
    locks: WeakValueDictionary[str, anyio.Lock]
    examined: ExaminedWeaknesses
    deadline: anyio.CancelScope = field(default_factory=anyio.CancelScope)
    deadline_with_model: float | None = None
    """None if the caller set the deadline, which then holds with a model too."""
    attempt: WriteAttempt = field(default_factory=WriteAttempt)

    @property
    def has_model(self) -> bool:
        return self.actor.supervisor.is_running("model")

    def allow_time_for_model(self) -> None:
        if self.has_model and self.deadline_with_model:
            self.deadline.deadline = self.deadline_with_model

    async def ask(self, address: str, message: Message[ReplyT]) -> ReplyT:
        return await self.actor.bus.ask(address, message, time_left())

    async def ask_explorer(self, message: Message[ReplyT]) -> ReplyT:
        address = f"explorer/{current_call.get()}.{self.actor.bus.seq.next()}"
        self.actor.supervisor.spawn(address)
        try:
            return await self.ask(address, message)
        finally:
            self.actor.supervisor.cancel(address)

    @asynccontextmanager
    async def lock(self, name: str) -> AsyncIterator[None]:
        """Exclude every other call that takes this lock, in any process of the home or fleet."""
        bus = self.actor.bus
        # This process's calls queue here first, so that only one of them polls the database.
        local = self.locks.setdefault(name, anyio.Lock())
        async with local, exclusively(bus, name), AsyncExitStack() as stack:
            if self.actor.in_fleet:
                await stack.enter_async_context(exclusively(bus, name, "fleet"))
                await self.ask("fleet", CatchUp())
            yield
