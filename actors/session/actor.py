"""The session actor."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import anyio
import trio
from anyio import to_thread

from tabwright import cdp
from tabwright.actors.runtime import Actor, Context
from tabwright.actors.session import launcher, snaps
from tabwright.actors.session.browser import Browser
from tabwright.actors.session.pool import Pool
from tabwright.actors.session.tab_ids import TabIds
from tabwright.actors.session.targets import BrowserTarget, Targets
from tabwright.core.deadline import time_left
from tabwright.core.errors import CommandError, browser_gone, timed_out, unknown_tab
from tabwright.core.settings import Session
from tabwright.messages.base import Message
from tabwright.messages.commands import SessionClose, TabList, TabNew
from tabwright.messages.streams import Locate, Located
from tabwright.messages.tab import Adopt, CleanUpBrowsers, Describe, Lease, Release, Where
from tabwright.messages.tab_commands import Close, Login, Open, Reply


class SessionActor(Actor):
    # In effect unlimited: a `Release` must never queue behind the `Lease` that waits for it. The
    # runner pool and the explorers already limit how many leases are requested.
    concurrency = 4096

    def __init__(self, context: Context, spec: Session, ids: TabIds) -> None:
        super().__init__(context)
        self._spec, self._ids = spec, ids
        self._browser: Browser | None = None
        self._targets: Targets | None = None
        self._opening = anyio.Lock(fast_acquire=True)
        self._pool = Pool(context, self._connect)

    @asynccontextmanager
    async def lifespan(self) -> AsyncIterator[None]:
        async with trio.open_nursery() as self._nursery:
            try:
                yield
            finally:
                await self._disconnect()
                self._nursery.cancel_scope.cancel()

    async def background(self) -> None:
        await self._pool.close_idle_tabs()

    async def receive(self, message: Message[Any]) -> object:
        try:
            return await self._answer(message)
        except cdp.Disconnected:
            raise browser_gone() from None

    async def _answer(self, message: Message[Any]) -> object:
        match message:
            case Lease():
                return await self._pool.lease(message)
            case Release(lease, reusable):
                await self._pool.release(lease, reusable)
            case Describe():
                return self._browser.description if self._browser and self._browser.alive else None
            case TabList():
                tabs = await (await self._connect()).listed()
                consent = {"asksConsent": True} if self._asks_consent else {}
                return {"tabs": tabs, **consent, **self._note()}
            case Open(url=url) | TabNew(url=url):
                return await self._open(url)
            case Login():
                return await self._log_in(message)
            case Adopt(tab):
                return await self._adopt(tab)
            case Locate(tab):
                if await self._adopt(tab) and (found := await self._find(tab)) and self._browser:
                    url = f"{self._browser.endpoint}#{found[1].target_id}"
                    return Located(self._spec, url, self._asks_consent)
            case Close(tab=tab):
                return await self._close(tab)
            case SessionClose(force=force):
                return await self._close_session(force)
            case CleanUpBrowsers():
                await to_thread.run_sync(launcher.sweep, snaps.profiles_folder(self.settings))
                await self._connect_if_running(left_by_us=True)
            case _:
                return await super().receive(message)
        return None

    @property
    def _asks_consent(self) -> bool:
        return self._browser is not None and self._browser.asks_consent

    def _note(self) -> Reply:
        note = self._browser.description.note if self._browser and self._browser.alive else None
        return {"note": note} if note else {}

    async def _open(self, url: str) -> Reply:
        targets = await self._connect()
        target = await targets.open()
        try:
            # `Where` waits for the tab's set-up, however slow. `Open` would stop waiting, as for a
            # hung tab, and navigating so early can crash the renderer.
            await self.bus.ask(target.address, Where(), time_left())
            reply = await self.bus.ask(target.address, Open(url=url, tab=target.id), time_left())
        except BaseException:
            await targets.close(target)  # the caller never learns its id
            raise
        return reply | self._note()

    async def _log_in(self, command: Login) -> Reply:
        targets = await self._connect()
        target = await targets.open()
        try:
            await self.bus.ask(target.address, Where(), time_left())
            reply = await self.bus.ask(target.address, command, time_left())
        finally:
            await targets.close(target)
        return {key: value for key, value in reply.items() if key != "tab"}

    async def _find(self, tab: str) -> tuple[Targets, BrowserTarget] | None:
        targets = await self._connect_if_running()
        target = await targets.find(tab) if targets else None
        return (targets, target) if targets and target else None

    async def _adopt(self, tab: str) -> bool:
        if found := await self._find(tab):
            try:
                await found[0].attach(found[1])
            except cdp.CdpError:
                return False
        return found is not None

    async def _close(self, tab: str) -> Reply:
        """The session closes the tab, so that this works when the tab is hung or shows a dialog."""
        if not (found := await self._find(tab)):
            raise unknown_tab(tab)
        if not await found[0].close(found[1]):
            raise timed_out(f"waiting for the tab {tab} to close")
        return {"tab": tab}

    async def _close_session(self, force: bool) -> Reply:
        if force:
            await self._connect(launch=False)
        async with self._opening:
            if not (self._browser and self._browser.alive):
                raise browser_gone()
            port = self._browser.description.port
            return {"port": port, "closed": await self._disconnect(force)}

    async def _connect_if_running(self, left_by_us: bool = False) -> Targets | None:
        try:
            return await self._connect(launch=False, attach=not left_by_us)
        except CommandError:
            return None

    async def _connect(self, launch: bool = True, attach: bool = True) -> Targets:
        async with self._opening:
            if not (self._browser and self._browser.alive and self._targets):
                await self._disconnect()
                self._browser = browser = Browser(self.context, self._spec, self._nursery)
                try:
                    await browser.open(launch, attach)
                except BaseException:
                    await self._disconnect()
                    raise
                self._targets = Targets(self.context, browser.connection, self._ids)
                self._nursery.start_soon(self._targets.watch)
                self.publish("browser_connected", mode=browser.mode)
                if note := browser.description.note:
                    self.log.warning("headless_browser_found", note=note)
            return self._targets

    async def _disconnect(self, force: bool = False) -> bool:
        """Returns whether that ended the browser."""
        browser, targets, self._browser, self._targets = self._browser, self._targets, None, None
        with anyio.CancelScope(shield=True):
            if targets:
                await targets.close_own()
            ended = browser is not None and await browser.close(force)
        return ended
