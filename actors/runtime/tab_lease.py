"""A tab that a runner or an explorer has leased, as the `Page` that extraction works with."""

import itertools
import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import datetime

import anyio

from tabwright.actors.runtime.bus import Bus
from tabwright.core.deadline import time_left
from tabwright.core.errors import CommandError, Debug, Trait, browser_gone, has_trait, timed_out
from tabwright.core.masking import mask_urls
from tabwright.core.url_patterns import origin_of
from tabwright.extraction.driver import PageDriver
from tabwright.messages import tab_commands as c
from tabwright.messages.base import Message, ReplyT
from tabwright.messages.demonstration import AllowWrite, GuardWrite, WriteProgress
from tabwright.messages.pace import AwaitTurn, Cause, PauseSite
from tabwright.messages.recipe import Action
from tabwright.messages.tab import (
    Confine,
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

_DEBUG_SECONDS = 0.5

_lease_ids = itertools.count()


class LeasedTab:
    """Implements `extraction.page.Page` by messages to a tab's actor and to the pacer."""

    def __init__(self, bus: Bus, address: str, only_fetches: bool = False) -> None:
        self._bus, self._address, self._only_fetches = bus, address, only_fetches
        self._to_park_on = ""
        self.id = address.partition("/")[2]
        self._loaded_at = 0

    async def ask(self, message: Message[ReplyT], seconds: float = math.inf) -> ReplyT:
        if origin := self._to_park_on:
            self._to_park_on = ""
            await self.ask(Park(origin))
        try:
            return await self._bus.ask(self._address, message, min(seconds, time_left()))
        except CommandError as error:
            if has_trait(error.code, Trait.TAB_GONE):
                raise browser_gone() from None
            raise

    def now(self) -> datetime:
        return datetime.fromtimestamp(self._bus.call_began()).replace(second=0, microsecond=0)

    async def load(self, url: str) -> Loaded:
        self._loaded_at = self._bus.seq.last
        return await self.ask(Load(url))

    async def park(self, origin: str) -> None:
        """A fetching tab is nearly always there already, so its next message carries the order."""
        if self._only_fetches:
            self._to_park_on = origin
        else:
            await self.ask(Park(origin))

    async def settle(self, quiet: float, limit: float) -> bool:
        return await self.ask(Settle(quiet, limit))

    async def where(self) -> Loaded:
        return await self.ask(Where())

    async def exchanges(self) -> list[Exchange]:
        return await self.ask(Exchanges(self._loaded_at))

    async def run(
        self, module: str, function: str, argument: str, frame: tuple[str, ...], shadows: bool
    ) -> str:
        origin = ""
        if not (frame or shadows):
            origin, self._to_park_on = self._to_park_on, ""
        return await self.ask(Invoke(module, function, argument, frame, shadows, origin))

    async def act(self, action: Action, selector: str | None, text: str) -> None:
        match action:
            case "fill":
                await self.ask(c.Fill(tab=self.id, selector=selector, text=text))
            case "press":
                await self.ask(c.Press(tab=self.id, selector=selector, key=text))
            case "select":
                await self.ask(c.Select(tab=self.id, selector=selector, value=text))
            case "scroll":
                await self.ask(
                    c.Scroll(
                        tab=self.id, selector=selector, direction="up" if text == "up" else "down"
                    )
                )
            case "click" | "hover" | "check" | "uncheck":
                kinds = {"click": c.Click, "hover": c.Hover, "check": c.Check, "uncheck": c.Uncheck}
                await self.ask(kinds[action](tab=self.id, selector=selector))

    async def confine(self, url: str, asks: bool) -> None:
        await self.ask(Confine(url, asks))

    async def guard_write(self, guard: GuardWrite) -> None:
        await self.ask(guard)

    async def allow_write(self, is_allowed: bool) -> WriteProgress:
        return await self.ask(AllowWrite(is_allowed))

    async def await_turn(self, url: str) -> None:
        await self._bus.ask("pacer", AwaitTurn(url), time_left())

    async def pause_site(self, url: str, cause: Cause, retry_after: str) -> None:
        await self._bus.ask("pacer", PauseSite(url, cause, retry_after), time_left())


@asynccontextmanager
async def lease_tab(
    bus: Bus, session: str, kind: TabKind, url: str, fresh: bool = False, keeps_page: bool = False
) -> AsyncIterator[LeasedTab]:
    """A tab for the length of the block, which ends a little before the caller's deadline."""
    lease, reusable = next(_lease_ids), False
    try:
        wanted = Lease(lease, kind, origin_of(url), fresh, keeps_page)
        address = await bus.ask(session, wanted, time_left())
        tab = LeasedTab(bus, address, kind == "fetch")
        reserve = min(_DEBUG_SECONDS, time_left() / 5)
        # The inner deadline comes first, to leave time to capture the page for the timeout error.
        with anyio.move_on_after(time_left() - reserve) as scope:
            try:
                yield tab
                reusable = True
            except CommandError as error:
                if error.code != "timeout":
                    reusable = error.code != "script_failed" and not keeps_page
                    raise
        if not reusable or scope.cancelled_caught:
            debug = Debug(mask_urls(url))
            with anyio.move_on_after(reserve / 2), suppress(CommandError):
                facts = await PageDriver(tab).facts()
                debug = facts.debug if kind == "render" and facts.url != "about:blank" else debug
            raise timed_out(f"waiting for {mask_urls(url)}", debug)
    finally:
        with anyio.CancelScope(shield=True), suppress(CommandError):
            await bus.tell(session, Release(lease, reusable))
