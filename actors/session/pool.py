"""Leases on the background tabs that members and explorers work in."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from weakref import WeakValueDictionary

import anyio

from tabwright.actors.runtime import Context
from tabwright.actors.session.targets import CLOSE_SECONDS, BrowserTarget, Targets
from tabwright.core.errors import CommandError
from tabwright.core.pace import pace_of
from tabwright.messages.tab import Lease, Load


@dataclass(eq=False)
class _PooledTab:
    targets: Targets
    target: BrowserTarget
    origin: str = ""
    keeps_page: bool = False
    idle_since: float = 0
    site_slots: anyio.Semaphore | None = None

    async def close(self) -> None:
        await self.targets.close(self.target)


class Pool:
    def __init__(self, context: Context, connect: Callable[[], Awaitable[Targets]]) -> None:
        self._bus, self._settings, self._connect = context.bus, context.settings, connect
        self._slots = anyio.Semaphore(context.settings.max_tabs, fast_acquire=True)
        self._leased: dict[int, _PooledTab] = {}
        self._idle: list[_PooledTab] = []
        self._site_slots: WeakValueDictionary[str, anyio.Semaphore] = WeakValueDictionary()

    async def close_idle_tabs(self) -> None:
        """Until cancelled, close the tabs left idle for a while, so they clutter no window."""
        idle_seconds = self._settings.tab_idle_seconds
        while True:
            await anyio.sleep(idle_seconds / 4)
            while self._idle and anyio.current_time() - self._idle[0].idle_since > idle_seconds:
                await self._idle.pop(0).close()

    async def lease(self, message: Lease) -> str:
        # A caller holds its tab while it waits for the site's pace, so a paced site gets only half
        # of the tabs.
        pace = pace_of(self._settings, message.origin)
        tabs_per_site = max(1, self._settings.max_tabs // 2)
        if not (pace and pace[1]):
            return await self._lease(message)
        site_slots = self._site_slots.setdefault(
            pace[0], anyio.Semaphore(tabs_per_site, fast_acquire=True)
        )
        await site_slots.acquire()
        try:
            address = await self._lease(message)
        except BaseException:
            site_slots.release()
            raise
        self._leased[message.lease].site_slots = site_slots
        return address

    async def _lease(self, message: Lease) -> str:
        await self._slots.acquire()
        tab = None
        try:
            targets = await self._connect()
            tab = None if message.fresh else self._take_idle(message)
            if tab is None:
                if self._idle and len(self._idle) + len(self._leased) >= self._settings.max_tabs:
                    await self._idle.pop(0).close()
                tab = _PooledTab(targets, await targets.create(message.kind))
            # If the borrower was cancelled meanwhile, its `Release` came too early for this tab.
            await anyio.lowlevel.checkpoint_if_cancelled()
        except BaseException:
            if tab:
                await tab.close()
            self._slots.release()
            raise
        tab.origin, tab.keeps_page = message.origin, message.keeps_page
        self._leased[message.lease] = tab
        return tab.target.address

    def _take_idle(self, message: Lease) -> _PooledTab | None:
        """The tab last used on this origin, which is warm; else any of the right kind."""
        fitting = [
            t
            for t in sorted(self._idle, key=lambda t: (not t.keeps_page, -t.idle_since))
            if t.target.kind == message.kind and t.target.attached
            if not t.keeps_page or (message.keeps_page and t.origin == message.origin)
        ]
        tab = next((t for t in fitting if t.origin == message.origin), None)
        if tab is None and fitting and (message.kind == "render" or len(fitting) > 1):
            tab = fitting[-1]
        if tab:
            self._idle.remove(tab)
        return tab

    async def release(self, lease: int, reusable: bool) -> None:
        if (tab := self._leased.pop(lease, None)) is None:
            return
        if site_slots := tab.site_slots:
            tab.site_slots = None
            site_slots.release()
        try:
            if reusable and tab.target.kind == "render" and not tab.keeps_page:
                try:  # or the site's scripts would run on for as long as the tab is idle
                    await self._bus.ask(tab.target.address, Load("about:blank"), CLOSE_SECONDS)
                except CommandError:
                    reusable = False
            if reusable and tab.target.attached:
                tab.idle_since = anyio.current_time()
                self._idle.append(tab)
            else:
                await tab.close()
        finally:
            self._slots.release()
