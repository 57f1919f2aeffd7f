"""The session actor."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any

import anyio
import trio

from tabwright import cdp
from tabwright.actors.runtime import Actor, Context
from tabwright.actors.session.browser import Browser
from tabwright.actors.session.discovery import no_browser
from tabwright.actors.session.tab_ids import TabIds
from tabwright.messages.base import Message
from tabwright.messages.errors import CommandError
from tabwright.messages.page import Lease, Load, Release, TabKind
from tabwright.messages.request import Session

TARGET_SECONDS = 20
CLOSE_SECONDS = 3


@dataclass(eq=False)
class OwnTab:
    """A background tab that the engine made for its own work."""

    address: str
    target_id: str
    channel: cdp.Channel
    kind: TabKind
    origin: str = ""
    idle_since: float = 0


class SessionActor(Actor):
    # Borrowers are bounded by the runner pool and the explorers, and a `Release` must never
    # queue behind the `Lease` that waits for it.
    concurrency = 4096

    def __init__(self, context: Context, spec: Session, ids: TabIds) -> None:
        super().__init__(context)
        self._spec, self._ids = spec, ids
        self._browser: Browser | None = None
        self._opening = anyio.Lock(fast_acquire=True)
        self._slots = anyio.Semaphore(self.settings.max_tabs, fast_acquire=True)
        self._tabs: set[OwnTab] = set()
        self._leased: dict[int, OwnTab] = {}
        self._idle: list[OwnTab] = []

    @asynccontextmanager
    async def lifespan(self) -> AsyncIterator[None]:
        async with trio.open_nursery() as self._nursery:
            try:
                yield
            finally:
                with anyio.CancelScope(shield=True):
                    await self._disconnect()
                self._nursery.cancel_scope.cancel()

    async def background(self) -> None:
        """Closes tabs that nobody has wanted for a while, so that they clutter no window."""
        patience = self.settings.tab_idle_seconds
        while True:
            await anyio.sleep(patience / 4)
            while self._idle and anyio.current_time() - self._idle[0].idle_since > patience:
                await self._close(self._idle.pop(0))

    async def receive(self, message: Message[Any]) -> object:
        match message:
            case Lease():
                return await self._lease(message)
            case Release(lease, reusable):
                await self._release(lease, reusable)
                return None
        return await super().receive(message)

    async def _lease(self, wish: Lease) -> str:
        await self._slots.acquire()
        tab = None
        try:
            connection = await self._connection()
            tab = None if wish.fresh else self._take_idle(wish)
            if tab is None:
                if self._idle and len(self._tabs) >= self.settings.max_tabs:
                    await self._close(self._idle.pop(0))
                tab = await self._create(connection, wish.kind)
            # If the borrower left meanwhile, its `Release` has come and gone.
            await anyio.lowlevel.checkpoint_if_cancelled()
        except BaseException:
            if tab:
                await self._close(tab)
            self._slots.release()
            raise
        tab.origin = wish.origin
        self._leased[wish.lease] = tab
        return tab.address

    def _take_idle(self, wish: Lease) -> OwnTab | None:
        """The tab last used on this origin, which is warm; else any of the right kind."""
        fitting = [t for t in reversed(self._idle) if t.kind == wish.kind and not t.channel.closed]
        tab = next((t for t in fitting if t.origin == wish.origin), None)
        if tab is None and fitting and (wish.kind == "render" or len(fitting) > 1):
            tab = fitting[-1]
        if tab:
            self._idle.remove(tab)
        return tab

    async def _release(self, lease: int, reusable: bool) -> None:
        if (tab := self._leased.pop(lease, None)) is None:
            return
        try:
            if reusable and tab.kind == "render":
                try:  # or the site's scripts would run on for as long as the tab is idle
                    await self.bus.ask(tab.address, Load("about:blank"), CLOSE_SECONDS)
                except CommandError:
                    reusable = False
            if reusable and not tab.channel.closed:
                tab.idle_since = anyio.current_time()
                self._idle.append(tab)
            else:
                await self._close(tab)
        finally:
            self._slots.release()

    async def _connection(self) -> cdp.Connection:
        async with self._opening:
            if self._browser is None or not self._browser.alive:
                await self._disconnect()
                self._browser = Browser(self.context, self._spec, self._nursery)
                try:
                    await self._browser.open()
                except BaseException:
                    await self._disconnect()
                    raise
                self.publish("browser_connected", mode=self._browser.mode)
            return self._browser.connection

    async def _create(self, connection: cdp.Connection, kind: TabKind) -> OwnTab:
        send, problem = connection.browser.send, "it did not answer"
        # Shielded, or a tab could come to exist whose id nobody has learned.
        with anyio.move_on_after(TARGET_SECONDS, shield=True):
            try:
                # A hidden target cannot render, but it is in no tab strip and ends with us.
                made = await send(
                    "Target.createTarget",
                    url="about:blank",
                    background=True,
                    hidden=kind == "fetch",
                )
                target_id = made["targetId"]
                attached = await send("Target.attachToTarget", targetId=target_id, flatten=True)
            except (cdp.CdpError, cdp.Disconnected) as error:
                problem = str(error) or "it has gone"
            else:
                channel = connection.channel(attached["sessionId"])
                tab = OwnTab(f"tab/{self._ids.new(target_id)}", target_id, channel, kind)
                self._tabs.add(tab)
                self.context.supervisor.spawn(tab.address, channel, target_id, kind)
                return tab
        raise no_browser(
            f"The browser could not open a tab: {problem}.",
            "Try again. If the browser is hung, restart it.",
        )

    async def _close(self, tab: OwnTab) -> None:
        self._tabs.discard(tab)
        with anyio.move_on_after(CLOSE_SECONDS, shield=True):
            browser = tab.channel.connection.browser
            with suppress(cdp.CdpError, cdp.Disconnected):
                await browser.send("Target.closeTarget", targetId=tab.target_id)
                await tab.channel.wait_closed()
        tab.channel.close()

    async def _disconnect(self) -> None:
        browser, self._browser = self._browser, None
        self._idle.clear()
        with anyio.CancelScope(shield=True):
            async with anyio.create_task_group() as closings:
                for tab in list(self._tabs):
                    closings.start_soon(self._close, tab)
            if browser:
                await browser.close()
