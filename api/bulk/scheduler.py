"""Runs a stream of inputs, a few at a time, and yields one outcome for each."""

from collections import deque
from collections.abc import AsyncGenerator, AsyncIterable, Awaitable, Callable, Coroutine, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

import anyio

from tabwright.bulk.inputs import Plain, has_lesson, merged, teaching_request, url_of
from tabwright.bulk.retries import Retrier
from tabwright.bulk.site_queue import SiteQueue
from tabwright.core.errors import CommandError, invalid
from tabwright.core.lessons import LESSON_KEYS, after_teaching
from tabwright.core.settings import Settings
from tabwright.messages.request import Result, error_of, failed

T = TypeVar("T")
Spawn = Callable[[Callable[[], Coroutine[Any, Any, None]]], object]
"""Starts a task that someone else owns. A generator cannot hold a task group across a `yield`."""

WINDOW = 1000
"""How many inputs may be read but not yet yielded. This bounds the memory used."""


@dataclass(frozen=True)
class Task(Generic[T]):
    index: int
    input: T
    request: Plain


class Scheduler(Generic[T]):
    """Calls start only while an outcome is awaited, so a reader that leaves ends the work."""

    def __init__(
        self,
        retrier: Retrier,
        settings: Settings,
        concurrency: int,
        spawn: Spawn,
        request_of: Callable[[T], Plain],
        stops_at_wall: bool = False,
        before_call: Callable[[Task[T]], None] = lambda _: None,
    ) -> None:
        self._before_call = before_call
        self._retrier, self._spawn, self._request_of = retrier, spawn, request_of
        self._queue = SiteQueue[Task[T]](settings, concurrency, stops_at_wall)
        self._window = anyio.Semaphore(WINDOW, fast_acquire=True)
        self._scopes: set[anyio.CancelScope] = set()
        self._ready: deque[tuple[Task[T], Result]] = deque()
        self._changed = anyio.Event()
        self._read, self._all_read = 0, False
        self._failure: Exception | None = None
        self._input_error: Exception | None = None

    async def outcomes(
        self, inputs: Iterable[T] | AsyncIterable[T], shared: Plain, ordered: bool
    ) -> AsyncGenerator[tuple[Task[T], Result], None]:
        """Raises `CommandError` if the shared examples cannot be taught."""
        early: dict[int, tuple[Task[T], Result]] = {}
        yielded = 0
        try:
            self._start(partial(self._feed, inputs, shared))
            while not (self._all_read and yielded == self._read):
                if self._failure:
                    raise self._failure
                while turn := self._queue.take():
                    self._start(partial(self._run, *turn))
                if yielded in early:
                    outcome = early.pop(yielded)
                elif not self._ready:
                    self._changed = anyio.Event()
                    await self._changed.wait()
                    continue
                elif (outcome := self._ready.popleft())[0].index != yielded and ordered:
                    early[outcome[0].index] = outcome
                    continue
                yielded += 1
                self._window.release()
                yield outcome
            if self._input_error:  # after the outcomes of all that could be read
                raise self._input_error
        finally:
            for scope in self._scopes:
                scope.cancel()

    def _start(self, work: Callable[[], Awaitable[None]]) -> None:
        async def run() -> None:
            try:
                with scope:
                    await anyio.lowlevel.checkpoint_if_cancelled()
                    await work()
            except Exception as error:
                self._failure = error
            except BaseException:
                self._failure = RuntimeError("the Engine was closed")
                raise
            finally:
                self._scopes.discard(scope)
                self._changed.set()

        self._scopes.add(scope := anyio.CancelScope())
        self._spawn(run)

    async def _feed(self, inputs: Iterable[T] | AsyncIterable[T], shared: Plain) -> None:
        for_search: Plain = {}

        async def admit(given: T) -> None:
            nonlocal shared, for_search
            await self._window.acquire()
            try:
                task = Task(self._read, given, merged(shared, self._request_of(given)))
            except CommandError as error:
                if has_lesson(shared):
                    raise
                self._ready.append((Task(self._read, given, {}), failed(error, 0, False)))
            else:
                if has_lesson(shared):
                    if shared.get("examples") not in (None, task.request.get("examples")):
                        message = "The shared examples are of the first input, which has its own."
                        raise invalid(message, "Name their page in `examples_url`.")
                    self._ready.append((task, await self.teach(task.request)))
                    shared = after_teaching(shared)
                elif for_search and task.request.get("query") and "examples" not in task.request:
                    # The search may have a member already, which must agree with the examples too.
                    request, for_search = for_search | task.request, {}
                    self._ready.append((task, await self._retrier.answer(request)))
                else:
                    self._queue.add(url_of(task.request), task)
            self._read += 1
            self._changed.set()
            await anyio.lowlevel.checkpoint()

        try:
            if teaching := teaching_request(shared):
                await self.teach(teaching)
                for_search = {key: shared[key] for key in LESSON_KEYS if key in shared}
                shared = after_teaching(shared, with_follow=False)
            if isinstance(inputs, AsyncIterable):
                async for given in inputs:
                    await admit(given)
            else:
                for given in inputs:
                    await admit(given)
        except Exception as error:
            self._input_error = error
        self._all_read = True

    async def teach(self, request: Plain) -> Result:
        result = await self._retrier.answer(request)
        if result.reason:
            error = error_of(result)
            error.message = f"The examples could not be taught. {error.message}"
            raise error
        return result

    async def _run(self, site: str, task: Task[T], not_asked: Result | None) -> None:
        if not not_asked:
            self._before_call(task)
        result = not_asked or await self._retrier.answer(task.request)
        self._queue.done(site, result)
        self._ready.append((task, result))
