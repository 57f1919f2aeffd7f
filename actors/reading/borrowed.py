"""A borrowed tab, as its borrower uses it."""

import itertools
import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any, TypeVar

import anyio
import msgspec
from msgspec.structs import replace

from tabwright.actors.reading.sheet import Facts, Sheet
from tabwright.actors.runtime import Bus, time_left
from tabwright.messages.base import Message, ReplyT
from tabwright.messages.errors import CommandError, Debug, browser_gone, timed_out
from tabwright.messages.masking import mask_urls
from tabwright.messages.pace import Await, Hold
from tabwright.messages.page import (
    Exchange,
    Exchanges,
    Invoke,
    Lease,
    Load,
    Loaded,
    Park,
    Release,
    Settle,
    TabKind,
    Where,
)
from tabwright.messages.patterns import origin_of
from tabwright.messages.recipe import Recipe, Template

T = TypeVar("T")

SETTLE_SECONDS = 3
"""Some pages never fall still. They are read anyway, and read again if that was too early."""
PATIENCE_SECONDS = 12
_LAST_LOOK_SECONDS = 0.5

_leases = itertools.count()


class BorrowedTab:
    def __init__(self, bus: Bus, address: str) -> None:
        self._bus, self._address = bus, address
        self.id = address.partition("/")[2]
        self._settled = False
        self._give_up_at = 0.0
        self._cursor = 0
        self.frame: tuple[str, ...] = ()
        """The frame that is looked at. `load` goes back to the top."""
        self.shadows = False

    async def ask(self, message: Message[ReplyT], seconds: float = math.inf) -> ReplyT:
        try:
            return await self._bus.ask(self._address, message, min(seconds, time_left()))
        except CommandError as error:
            if error.code in ("stopped", "tab_closed", "tab_crashed"):
                raise browser_gone() from None
            raise

    async def invoke(self, module: str, function: str, argument: object, kind: type[T]) -> T:
        encoded = msgspec.json.encode(argument).decode()
        pierce = self.shadows and module != "stillness.js"
        reply = await self.ask(Invoke(module, function, encoded, self.frame, pierce))
        return msgspec.json.decode(reply, type=kind)

    async def maybe(self, module: str, function: str, argument: object, kind: type[T]) -> T | None:
        optional: Any = kind | None
        answer: T | None = await self.invoke(module, function, argument, optional)
        return answer

    async def await_turn(self, url: str) -> None:
        """Before each request to a site."""
        await self._bus.ask("pacer", Await(url), time_left())

    async def heed(self, url: str, status: int, retry_after: str) -> None:
        """After each."""
        if status == 429 or (status == 503 and retry_after):
            hold = Hold(url, "rate_limited" if status == 429 else "network", retry_after)
            await self._bus.ask("pacer", hold, time_left())

    async def park(self, url: str) -> None:
        await self.ask(Park(origin_of(url)))

    async def fetch(self, url: str, recipe: Recipe, **how: object) -> Sheet | None:
        """Read a page without rendering it. None if only navigating to it can tell more."""
        await self.park(url)
        order = {
            "url": url,
            "charset": recipe.charset,
            "template": recipe.template,
            "empty": recipe.empty,
            **how,
        }
        await self.await_turn(url)
        sheet = await self.maybe("read.js", "readFetched", order, Sheet)
        if sheet:
            await self.heed(url, sheet.status, sheet.retry_after)
        return sheet

    async def load(self, url: str, quiet: float, patient: bool = True) -> Loaded:
        """Go to a page and let it settle. If `patient`, also wait for the data that it asks for."""
        if self._cursor and "#" in url:  # or only the fragment might change
            await self.ask(Load("about:blank"))
        self.frame, self.shadows, self._cursor = (), False, self._bus.seq.last
        await self.await_turn(url)
        if (loaded := await self.ask(Load(url))).status < 400:
            loaded = await self.settle(quiet, patient)
        await self.heed(url, loaded.failed_request or loaded.status, loaded.retry_after)
        return loaded

    async def settle(self, quiet: float, patient: bool = True) -> Loaded:
        self._give_up_at = anyio.current_time() + PATIENCE_SECONDS
        await self.still(quiet, SETTLE_SECONDS)
        while (
            (loaded := await self.where()).waiting
            and patient
            and anyio.current_time() < self._give_up_at
        ):
            await self.still(quiet, 1)
        return loaded

    async def still(self, quiet: float, limit: float) -> None:
        self._settled = await self.ask(Settle(quiet, limit))
        if self.frame:
            with anyio.move_on_after(limit):
                await self.invoke("stillness.js", "stillFor", quiet * 1000, type(None))

    async def changes_within(self, seconds: float) -> bool:
        return await self.invoke("stillness.js", "changesWithin", seconds * 1000, bool)

    async def exchanges(self) -> list[Exchange]:
        """Those of the page that was last loaded."""
        return await self.ask(Exchanges(self._cursor))

    async def where(self) -> Loaded:
        return await self.ask(Where())

    async def has_more(self, wait: float, quiet: float) -> bool:
        """Wait up to `wait` seconds for the page to change. If it does, let it settle again."""
        if anyio.current_time() > self._give_up_at:
            return False
        if self._settled:
            changed = await self.changes_within(min(wait, time_left() / 2))
            if not changed and await self.ask(Settle(0, 0.2)):
                return False
        await self.still(quiet, 1)
        return True

    async def read(self, template: Template, **how: object) -> Sheet:
        sheet = await self.invoke("read.js", "readRendered", {"template": template, **how}, Sheet)
        where = await self.where()
        facts = replace(sheet.facts, url=where.url) if self.frame else sheet.facts
        return replace(sheet, facts=facts, status=where.status, failed_request=where.failed_request)

    async def facts(self) -> Facts:
        facts = await self.invoke("read.js", "describe", self.shadows, Facts)
        return replace(facts, url=(await self.where()).url) if self.frame else facts

    async def error_page(self, url: str) -> Facts:
        """The site's error page. Where it sent none, the browser's own says nothing of use."""
        facts = await self.facts()
        return facts if facts.url.startswith("http") else Facts(url)


@asynccontextmanager
async def borrow(
    bus: Bus, session: str, kind: TabKind, url: str, fresh: bool = False
) -> AsyncIterator[BorrowedTab]:
    """A tab for the length of the block, which ends a little before the caller's deadline."""
    lease, reusable = next(_leases), False
    try:
        address = await bus.ask(session, Lease(lease, kind, origin_of(url), fresh), time_left())
        tab = BorrowedTab(bus, address)
        reserve = min(_LAST_LOOK_SECONDS, time_left() / 5)
        # The inner deadline comes first, to leave time for a look at what the page was showing.
        with anyio.move_on_after(time_left() - reserve) as scope:
            try:
                yield tab
                reusable = True
            except CommandError as error:
                if error.code != "timeout":
                    reusable = error.code != "script_failed"
                    raise
        if not reusable or scope.cancelled_caught:
            debug = Debug(mask_urls(url))
            with anyio.move_on_after(reserve / 2), suppress(CommandError):
                facts = await tab.facts()
                debug = facts.debug if kind == "render" and facts.url != "about:blank" else debug
            raise timed_out(f"waiting for {mask_urls(url)}", debug)
    finally:
        with anyio.CancelScope(shield=True), suppress(CommandError):
            await bus.tell(session, Release(lease, reusable))
