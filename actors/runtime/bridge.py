"""Runs work on another thread's event loop.

Actors run on trio, because trio-websocket does. aiosqlite and most hosts run on asyncio. So a loop
of the other kind gets a thread of its own, and work and its cancellation are handed across.
"""

import asyncio
import contextvars
import threading
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, TypeVar

import anyio
import sniffio
import trio

T = TypeVar("T")


async def wait_for(future: Future[T]) -> T:
    """Await another thread's future, from asyncio or trio, without occupying a thread."""
    if not future.done():
        done: trio.Event | asyncio.Event
        call_soon: Callable[[Callable[[], object]], object]
        if sniffio.current_async_library() == "trio":
            done, call_soon = trio.Event(), trio.lowlevel.current_trio_token().run_sync_soon
        else:
            done, call_soon = asyncio.Event(), asyncio.get_running_loop().call_soon_threadsafe

        def wake(_: object) -> None:
            with suppress(RuntimeError):  # the waiter gave up, and its loop has ended since
                call_soon(done.set)

        future.add_done_callback(wake)
        await done.wait()
    return future.result()


async def call_on(
    loop: asyncio.AbstractEventLoop, function: Callable[..., Awaitable[T]], *arguments: object
) -> T:
    """Run a host's function on its asyncio loop, and cancel it there if the caller is cancelled."""

    async def call() -> T:
        return await function(*arguments)

    future = asyncio.run_coroutine_threadsafe(call(), loop)
    try:
        return await wait_for(future)
    finally:
        future.cancel()


class TrioThread:
    """A trio loop on its own thread, which takes work from any other thread.

    Stopping cancels `main` only. Submitted work must end by itself once `main` has.
    """

    def __init__(self, main: Callable[[], Awaitable[None]]) -> None:
        self._entry: Future[tuple[trio.lowlevel.TrioToken, trio.Nursery]] = Future()
        self._main_scope = trio.CancelScope()
        self._last_began: trio.Event | None = None
        self.ended: Future[None] = Future()
        # A daemon thread: otherwise Python would wait for it before running the exit hook that
        # stops it.
        self._thread = threading.Thread(
            target=self._run, args=[main], name="tabwright", daemon=True
        )
        self._thread.start()
        self._token, self._nursery = self._entry.result()

    def _run(self, main: Callable[[], Awaitable[None]]) -> None:
        async def host() -> None:
            async with trio.open_nursery() as nursery:
                self._entry.set_result((trio.lowlevel.current_trio_token(), nursery))
                with self._main_scope:
                    await main()

        try:
            trio.run(host)
        finally:
            self.ended.set_result(None)

    def submit(self, work: Callable[[], Awaitable[T]]) -> tuple[Future[T], Callable[[], None]]:
        """Start `work` in the caller's context. Returns its future, and a way to cancel it."""
        future: Future[T] = Future()
        scope, context = trio.CancelScope(), contextvars.copy_context()

        async def run(earlier: trio.Event | None, began: trio.Event) -> None:
            try:
                # Trio shuffles the tasks that are ready together, and work must begin in order.
                if earlier is not None and not earlier.is_set():
                    await earlier.wait()
                began.set()
                with scope:
                    future.set_result(await work())
            except Exception as error:
                future.set_exception(error)
            finally:
                if not future.done():
                    future.cancel()

        def start() -> None:
            earlier, self._last_began = self._last_began, trio.Event()
            try:
                context.run(self._nursery.start_soon, run, earlier, self._last_began)
            except RuntimeError:
                future.set_exception(RuntimeError("the engine was closed"))

        def cancel() -> None:
            if not future.done():
                self._soon(scope.cancel)

        self._token.run_sync_soon(start)
        return future, cancel

    async def run(self, work: Callable[[], Awaitable[T]]) -> T:
        future, cancel = self.submit(work)
        try:
            return await wait_for(future)
        finally:
            cancel()

    def run_blocking(self, work: Callable[[], Awaitable[T]]) -> T:
        future, cancel = self.submit(work)
        try:
            return future.result()
        finally:
            cancel()

    def stop(self) -> None:
        """Cancel `main` without waiting. `ended` resolves when the loop has exited."""
        self._soon(self._main_scope.cancel)

    def join(self) -> None:
        self._thread.join()

    def _soon(self, function: Callable[[], object]) -> None:
        with suppress(trio.RunFinishedError):
            self._token.run_sync_soon(function)


class AsyncioThread:
    """An asyncio loop on its own thread, for a library that runs on nothing else."""

    def __init__(self) -> None:
        self.loop = asyncio.new_event_loop()
        self._thread = threading.Thread(
            target=self.loop.run_forever, name="tabwright-asyncio", daemon=True
        )
        self._thread.start()

    async def run(self, work: Coroutine[Any, Any, T]) -> T:
        """Run `work` to its end even if the caller is cancelled: half a transaction is no use."""
        future = asyncio.run_coroutine_threadsafe(work, self.loop)
        with anyio.CancelScope(shield=True):
            result = await wait_for(future)
        return result

    def close(self) -> None:
        self.loop.call_soon_threadsafe(self.loop.stop)
        self._thread.join()
        self.loop.close()
