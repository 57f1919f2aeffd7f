"""Who may work at once: as many as there are tabs, or one alone."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

import anyio


class WorkSlots:
    def __init__(self, tabs: int) -> None:
        self._tabs, self._door = tabs, anyio.Lock(fast_acquire=True)
        self._changed = anyio.Event()
        self.taken = 0
        """The assignments in hand, also those that wait."""
        self.busy = 0

    def take(self) -> None:
        self.taken += 1

    def give_back(self) -> None:
        self.taken -= 1
        self._stir()

    async def room(self) -> None:
        await self._until(lambda: self.taken < self._tabs and not self._door.locked())

    async def empty(self) -> None:
        await self._until(lambda: not self.taken)

    @asynccontextmanager
    async def working(self, alone: bool) -> AsyncIterator[None]:
        try:
            async with self._door:
                await self._until(lambda: self.busy < (1 if alone else self._tabs))
                if alone:
                    async with self._counted():
                        yield
                    return
            self._stir()
            async with self._counted():
                yield
        finally:
            self._stir()

    @asynccontextmanager
    async def _counted(self) -> AsyncIterator[None]:
        self.busy += 1
        try:
            yield
        finally:
            self.busy -= 1

    def _stir(self) -> None:
        self._changed.set()
        self._changed = anyio.Event()

    async def _until(self, condition: Callable[[], bool]) -> None:
        while not condition():
            await self._changed.wait()
