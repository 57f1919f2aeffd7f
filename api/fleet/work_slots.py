"""Limits how many assignments run at once: one for each tab, or a single one that runs alone."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

import anyio


class WorkSlots:
    def __init__(self, tabs: int) -> None:
        self._tabs, self._entry_lock = tabs, anyio.Lock(fast_acquire=True)
        self._changed = anyio.Event()
        self.taken = 0
        """How many assignments the worker has taken, including those that wait for a slot."""
        self.busy = 0

    def take(self) -> None:
        self.taken += 1

    def give_back(self) -> None:
        self.taken -= 1
        self._notify()

    async def wait_for_room(self) -> None:
        await self._until(lambda: self.taken < self._tabs and not self._entry_lock.locked())

    async def wait_until_empty(self) -> None:
        await self._until(lambda: not self.taken)

    @asynccontextmanager
    async def working(self, alone: bool) -> AsyncIterator[None]:
        try:
            async with self._entry_lock:
                await self._until(lambda: self.busy < (1 if alone else self._tabs))
                if alone:
                    async with self._counted():
                        yield
                    return
            self._notify()
            async with self._counted():
                yield
        finally:
            self._notify()

    @asynccontextmanager
    async def _counted(self) -> AsyncIterator[None]:
        self.busy += 1
        try:
            yield
        finally:
            self.busy -= 1

    def _notify(self) -> None:
        self._changed.set()
        self._changed = anyio.Event()

    async def _until(self, condition: Callable[[], bool]) -> None:
        while not condition():
            await self._changed.wait()
