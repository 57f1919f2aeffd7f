"""A message in transit, and the slot for its reply."""

from dataclasses import dataclass
from typing import Any

import trio

from tabwright.core.errors import CommandError
from tabwright.messages.base import Message


class ReplySlot:
    """Where the answer to one `ask` goes. Only the first answer counts."""

    __slots__ = ("_error", "_ready", "_value")

    def __init__(self) -> None:
        self._ready = trio.Event()
        self._value: object = None
        self._error: CommandError | None = None

    def give(self, value: object = None, error: CommandError | None = None) -> None:
        if not self._ready.is_set():
            self._value, self._error = value, error
            self._ready.set()

    async def take(self) -> Any:
        await self._ready.wait()
        if self._error is not None:
            raise self._error
        return self._value


@dataclass(frozen=True, slots=True, eq=False)
class Envelope:
    seq: int
    message: Message[Any]
    call: str | None
    reply: ReplySlot | None
    scope: trio.CancelScope
    """The handler runs inside this, so that it ends when the asker stops waiting."""
