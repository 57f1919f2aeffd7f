"""Tasks in the host's own loop that outlast the `await` that started them, but not the engine."""

import asyncio
from collections.abc import Awaitable, Callable

import anyio
from anyio.abc import TaskGroup


class BackgroundTasks:
    def __init__(self, tasks: TaskGroup | None) -> None:
        """Under asyncio there is no group: it would tie the engine to the task that opened it."""
        self._group = tasks
        self._scopes: set[anyio.CancelScope] = set()
        self._tasks: set[asyncio.Task[None]] = set()
        self._ended = False

    def start(self, work: Callable[[], Awaitable[None]]) -> None:
        async def run() -> None:
            try:
                with scope:
                    await work()
            finally:
                self._scopes.discard(scope)

        if self._ended:
            raise RuntimeError("the Engine was closed")
        self._scopes.add(scope := anyio.CancelScope())
        if self._group:
            self._group.start_soon(run)
        else:
            self._tasks.add(task := asyncio.create_task(run()))
            task.add_done_callback(self._tasks.discard)

    async def end(self) -> None:
        self._ended = True
        for scope in self._scopes:
            scope.cancel()
        if self._tasks:
            with anyio.CancelScope(shield=True):
                await asyncio.wait(self._tasks)
