"""The actors on a trio thread of their own, for hosts that run on asyncio or on no loop."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import AsyncExitStack, closing
from functools import partial
from typing import TypeVar

import anyio

from tabwright.actors.runtime.bridge import AsyncioThread, TrioThread, call_on, wait_for
from tabwright.actors.system.root import System, running
from tabwright.core.settings import Settings
from tabwright.messages.bulk import BulkWork
from tabwright.messages.fleet import Link
from tabwright.messages.model import Model

T = TypeVar("T")


class ThreadedSystem:
    def __init__(
        self,
        settings: Settings,
        model: Model | None = None,
        host: asyncio.AbstractEventLoop | None = None,
        fleet: Link | None = None,
        bulk: BulkWork | None = None,
    ) -> None:
        """The model is called on the `host` loop. With none, it gets an asyncio loop of its own."""
        self._system: Future[System] = Future()

        async def live() -> None:
            try:
                async with AsyncExitStack() as stack:
                    ask = model
                    if model:
                        loop = host or stack.enter_context(closing(AsyncioThread())).loop
                        ask = partial(call_on, loop, model)
                    system = await stack.enter_async_context(
                        running(settings, ask, fleet=fleet, bulk=bulk)
                    )
                    self._system.set_result(system)
                    await anyio.sleep_forever()
            except Exception as error:
                if self._system.done():
                    raise
                self._system.set_exception(error)

        self._thread = TrioThread(live)

    async def started(self) -> None:
        await wait_for(self._system)

    def started_blocking(self) -> None:
        self._system.result()

    async def run(self, work: Callable[[System], Awaitable[T]]) -> T:
        return await self._thread.run(lambda: work(self._system.result()))

    def run_blocking(self, work: Callable[[System], Awaitable[T]]) -> T:
        return self._thread.run_blocking(lambda: work(self._system.result()))

    async def aclose(self) -> None:
        self._thread.stop()
        with anyio.CancelScope(shield=True):
            await wait_for(self._thread.ended)
        self.close()

    def close(self) -> None:
        self._thread.stop()
        self._thread.join()
