"""The Python doors: `Engine`, `CapabilityEngine` and `capability_call`."""

import asyncio
import atexit
import threading
from collections.abc import (
    AsyncGenerator,
    AsyncIterable,
    AsyncIterator,
    Awaitable,
    Callable,
    Iterable,
    Mapping,
)
from contextlib import AbstractAsyncContextManager, aclosing
from functools import partial
from types import TracebackType
from typing import Any, Self, TypeVar, overload

import sniffio
from msgspec.structs import asdict

from tabwright.actors.system.root import System, running
from tabwright.actors.system.thread import ThreadedSystem
from tabwright.bulk.crawl.crawler import Crawler
from tabwright.bulk.crawl.scope import Scope
from tabwright.bulk.inputs import Input, as_plain
from tabwright.bulk.retries import LocalRetrier
from tabwright.bulk.scheduler import Scheduler
from tabwright.bulk.work import bulk_work
from tabwright.core.errors import CommandError, invalid
from tabwright.core.settings import MOST_AT_ONCE, Settings
from tabwright.core.settings_loader import Home, SessionLike, load_settings
from tabwright.messages.base import Event
from tabwright.messages.model import Model
from tabwright.messages.request import SKILL_NAME, Outcome, Request, Result, failed
from tabwright.python.background_tasks import BackgroundTasks
from tabwright.python.crawl import Crawl
from tabwright.python.tab import Tab
from tabwright.python.typed_records import typed_request

T = TypeVar("T")
RequestLike = Request | Mapping[str, Any]
Inputs = Iterable[Input] | AsyncIterable[Input]


def _configured(
    home: Home, session: SessionLike, model: Model | str | None, settings: dict[str, Any]
) -> tuple[Settings, Model | None]:
    """A model that is not a callable is the setting of that name."""
    if callable(model):
        return load_settings(home, session, settings), model
    return load_settings(home, session, settings | {"model": model}), None


class Engine:
    """The engine, for asyncio or trio. Use it in an `async with` block.

    `home` is the folder of the library and the settings, `session` chooses the browser, and `model`
    is for exploring. Any setting can be given by name. The browser is not touched until a call
    needs it.
    """

    def __init__(
        self,
        home: Home = None,
        session: SessionLike = None,
        model: Model | str | None = None,
        **settings: Any,
    ) -> None:
        self._settings, self._model = _configured(home, session, model, settings)
        self._local: tuple[AbstractAsyncContextManager[System], System] | None = None
        self._threaded: ThreadedSystem | None = None
        self._background = BackgroundTasks(None)

    async def __aenter__(self) -> Self:
        if self._local or self._threaded:
            raise RuntimeError("this Engine is already open")
        if sniffio.current_async_library() == "trio":
            block = running(self._settings, self._model, bulk=bulk_work)
            self._local = (block, await block.__aenter__())
            self._background = BackgroundTasks(self._local[1].tasks)
        else:
            threaded = ThreadedSystem(
                self._settings, self._model, asyncio.get_running_loop(), bulk=bulk_work
            )
            try:
                await threaded.started()
            except BaseException:
                await threaded.aclose()
                raise
            self._threaded, self._background = threaded, BackgroundTasks(None)
        return self

    async def __aexit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        local, threaded, self._local, self._threaded = self._local, self._threaded, None, None
        try:
            await self._background.end()
        finally:
            if local:
                await local[0].__aexit__(kind, error, trace)
            elif threaded:
                atexit.unregister(threaded.close)
                await threaded.aclose()

    async def start(self) -> Self:
        """Open it without a block, as for a notebook's cells. It lasts until `aclose`, or exit."""
        if sniffio.current_async_library() == "trio":
            raise RuntimeError("under trio, every task needs an owner: use `async with Engine()`")
        await self.__aenter__()
        assert self._threaded
        atexit.register(self._threaded.close)
        return self

    async def aclose(self) -> None:
        """Close an engine that `start` opened."""
        if self._local:
            raise RuntimeError("under trio, the engine closes at the end of its `async with` block")
        await self.__aexit__(None, None, None)

    @overload
    async def call(self, request: RequestLike, *, into: None = None) -> Result: ...
    @overload
    async def call(self, request: RequestLike, *, into: type[T]) -> Result[T]: ...
    async def call(self, request: RequestLike, *, into: type[Any] | None = None) -> Result[Any]:
        """Get data. Every failure is a Result too: this does not raise.

        With `into`, a Struct, dataclass or Pydantic model, the records are of that type.
        """
        try:
            request, finish = typed_request(request, into)
        except CommandError as error:
            return failed(error, 0, exploring=False)
        return finish(await self._run(partial(System.call, request=request)))

    @overload
    def map(
        self,
        inputs: Inputs,
        request: RequestLike | None = None,
        *,
        into: None = None,
        concurrency: int | None = None,
        retries: int = 2,
        ordered: bool = True,
    ) -> AsyncGenerator[Outcome, None]: ...
    @overload
    def map(
        self,
        inputs: Inputs,
        request: RequestLike | None = None,
        *,
        into: type[T],
        concurrency: int | None = None,
        retries: int = 2,
        ordered: bool = True,
    ) -> AsyncGenerator[Outcome[T], None]: ...
    async def map(
        self,
        inputs: Inputs,
        request: RequestLike | None = None,
        *,
        into: type[Any] | None = None,
        concurrency: int | None = None,
        retries: int = 2,
        ordered: bool = True,
    ) -> AsyncGenerator[Outcome[Any], None]:
        """Yield an Outcome for each URL or request of `inputs`. `request` has what they share.

        Its examples are taught once. If that fails, or `into` is unusable, raises `CommandError`.
        """
        if isinstance(inputs, str | Mapping):
            raise TypeError("`inputs` must be several URLs or requests: for one, use `call`")
        attempts, concurrency = self._for_many(concurrency, retries)
        shared, finish = typed_request(request or {}, into)
        flow = Scheduler[Input](
            attempts, self._settings, concurrency, self._background.start, as_plain
        )
        async with aclosing(flow.outcomes(inputs, as_plain(shared), ordered)) as outcomes:
            async for task, result in outcomes:
                yield Outcome(**asdict(finish(result)), input=task.input, index=task.index)

    def crawl(
        self,
        url: str,
        request: RequestLike | None = None,
        *,
        include: str | Iterable[str] | None = None,
        exclude: str | Iterable[str] | None = None,
        match: str | Iterable[str] | None = None,
        depth: int | None = None,
        max_pages: int | None = None,
        sitemap: bool = True,
        robots: bool = True,
        into: type[Any] | None = None,
        concurrency: int | None = None,
        retries: int = 2,
    ) -> Crawl:
        """Follow a site's links, and yield an Outcome for each page that fits `match`.

        With no request, its record is `{url, title, content}`. Raises `CommandError` for a bad
        argument, for a start that robots.txt forbids, and if the examples cannot be taught.
        """
        attempts, at_once = self._for_many(concurrency, retries)
        globs = {"include": include, "exclude": exclude, "match": match}
        scope = Scope.checked(url, **globs, depth=depth, sitemap=sitemap, robots=robots)
        shared, finish = typed_request(request or {}, into)
        run = partial(
            Crawler.outcomes,
            retrier=attempts,
            settings=self._settings,
            concurrency=at_once,
            spawn=self._background.start,
        )
        return Crawl(scope, as_plain(shared), max_pages, run, finish)

    def _for_many(self, concurrency: int | None, retries: int) -> tuple[LocalRetrier, int]:
        concurrency = self._settings.max_tabs if concurrency is None else concurrency
        if not 1 <= concurrency <= MOST_AT_ONCE or retries < 0:
            raise ValueError(f"`concurrency` is from 1 to {MOST_AT_ONCE}, and `retries` from 0")
        self._check_open()
        attempts = LocalRetrier(
            lambda method, params: self._run(partial(System.command, method=method, params=params)),
            retries,
        )
        return attempts, concurrency

    async def command(self, method: str, /, **params: Any) -> dict[str, Any]:
        """Run any command by its name, such as `tab_list`. Raises `CommandError` if it fails."""
        return await self._run(partial(System.command, method=method, params=params))

    async def open(self, url: str) -> Tab:
        """Open a page in a new background tab. The tab stays open until it is closed."""
        return self.tab((await self.command("open", url=url))["tab"])

    def tab(self, tab: str) -> Tab:
        """A handle on a tab that is open already, such as a popup or one of the user's."""
        return Tab(tab, self.command)

    async def events(self, since: int = 0) -> AsyncIterator[Event]:
        """The recent events whose `seq` is above `since`, then new ones until the engine closes."""
        while self._local or self._threaded:
            events = await self._run(partial(System.events_after, cursor=since))
            if not events:
                return
            for event in events:
                yield event
            since = events[-1].seq

    async def _run(self, work: Callable[[System], Awaitable[T]]) -> T:
        if self._local:
            return await work(self._local[1])
        self._check_open()
        assert self._threaded
        return await self._threaded.run(work)

    def _check_open(self) -> None:
        if not (self._local or self._threaded):
            raise RuntimeError(
                "the Engine is not open: use `async with tabwright.Engine() as engine`"
            )


class CapabilityEngine:
    """The engine, for code that is not async. Any thread may call it.

    It starts on first use. It stops at `close`, at the end of a `with` block, or when Python exits.
    Its arguments are those of `Engine`.
    """

    def __init__(
        self,
        home: Home = None,
        session: SessionLike = None,
        model: Model | str | None = None,
        **settings: Any,
    ) -> None:
        self._settings, self._model = _configured(home, session, model, settings)
        self._lock = threading.Lock()
        self._threaded: ThreadedSystem | None = None

    def __enter__(self) -> Self:
        self._open()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @overload
    def call(self, request: RequestLike, *, into: None = None) -> Result: ...
    @overload
    def call(self, request: RequestLike, *, into: type[T]) -> Result[T]: ...
    def call(self, request: RequestLike, *, into: type[Any] | None = None) -> Result[Any]:
        """Get data. Every failure is a Result too: this does not raise.

        With `into`, a Struct, dataclass or Pydantic model, the records are of that type.
        """
        try:
            request, finish = typed_request(request, into)
            threaded = self._open()
        except CommandError as error:
            return failed(error, 0, exploring=False)
        return finish(threaded.run_blocking(partial(System.call, request=request)))

    def command(self, method: str, /, **params: Any) -> dict[str, Any]:
        """Run any command by its name, such as `tab_list`. Raises `CommandError` if it fails."""
        return self._open().run_blocking(partial(System.command, method=method, params=params))

    def close(self) -> None:
        """Stop the engine. A later call starts it again."""
        with self._lock:
            threaded, self._threaded = self._threaded, None
            atexit.unregister(self.close)
            if threaded:
                threaded.close()

    def _open(self) -> ThreadedSystem:
        with self._lock:
            if self._threaded is None:
                threaded = ThreadedSystem(self._settings, self._model, bulk=bulk_work)
                try:
                    threaded.started_blocking()
                except BaseException:
                    threaded.close()
                    raise
                self._threaded = threaded
                atexit.register(self.close)
            return self._threaded


async def capability_call(
    skill_name: str = SKILL_NAME, request: Request | Mapping[str, Any] | None = None
) -> dict[str, Any]:
    """One request, as a tool for an agent: a Result as a dict, with the usual settings.

    The engine lasts for this call only. For many calls, keep an `Engine` open.
    """
    try:
        if skill_name != SKILL_NAME:
            raise invalid(f"There is no skill {skill_name!r}.", f"Use {SKILL_NAME!r}.")
        async with Engine() as engine:
            return (await engine.call({} if request is None else request)).to_dict()
    except CommandError as error:
        return failed(error, 0, exploring=False).to_dict()
