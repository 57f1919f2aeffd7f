"""How many calls run at once, and how many may wait."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio

from tabwright.core.errors import CommandError


class Busy(CommandError):
    """The call was not begun, so it may be sent again."""


class Admission:
    def __init__(self, at_once: int, queue: int, wait_seconds: float) -> None:
        self._slots, self._most = anyio.Semaphore(at_once), at_once + queue
        self._wait_seconds, self._is_closed = wait_seconds, False
        self._waits: set[anyio.CancelScope] = set()
        self.running = 0

    @property
    def waiting(self) -> int:
        return len(self._waits)

    @property
    def is_closed(self) -> bool:
        return self._is_closed

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        has_slot = False
        if not self._is_closed and self.running + self.waiting < self._most:
            with anyio.move_on_after(self._wait_seconds) as wait:
                self._waits.add(wait)
                try:
                    await self._slots.acquire()
                    has_slot = True
                finally:
                    self._waits.discard(wait)
        if not has_slot:
            if self._is_closed:
                raise Busy("stopped", "The service is stopping.", "Try again shortly.")
            raise Busy("rate_limited", "The service's queue is full.", "Try again shortly.")
        self.running += 1
        try:
            yield
        finally:
            self.running -= 1
            self._slots.release()

    async def close(self) -> None:
        """Refuse the calls that wait, and all new ones. Returns when the rest have ended."""
        self._is_closed = True
        for wait in self._waits:
            wait.cancel()
        while self.running or self.waiting:  # noqa: ASYNC110
            await anyio.sleep(0.05)
