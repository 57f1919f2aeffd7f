"""The task groups that a scheduler's calls run in."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio
from anyio.abc import TaskGroup

from tabwright.core.stop_signals import stop_signals


@asynccontextmanager
async def task_group() -> AsyncIterator[TaskGroup]:
    """The block's own exception is raised as it is, and not in an ExceptionGroup."""
    failure = None
    async with anyio.create_task_group() as tasks:
        try:
            yield tasks
        except Exception as error:
            failure = error
    if failure:
        raise failure


@asynccontextmanager
async def until_signal() -> AsyncIterator[tuple[TaskGroup, anyio.Event]]:
    """Ctrl-C or SIGTERM cancels the block, and sets the event."""
    interrupted = anyio.Event()

    async def stop_on_signal() -> None:
        with stop_signals() as signals:
            await anext(signals)
        interrupted.set()
        tasks.cancel_scope.cancel()

    async with task_group() as tasks:
        tasks.start_soon(stop_on_signal)
        try:
            yield tasks, interrupted
        finally:
            tasks.cancel_scope.cancel()
