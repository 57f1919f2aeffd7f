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
class _Pooled:
    targets: Targets
    target: BrowserTarget
    origin: str = ""
    idle_since: float = 0
    share: anyio.Semaphore | None = None

    async def close(self) -> None:
        await self.targets.close(self.target)


class Pool:
    def __init__(self, context: Context, connect: Callable[[], Awaitable[Targets]]) -> None:
        self._bus, self._settings, self._connect = context.bus, context.settings, connect
        self._slots = anyio.Semaphore(context.settings.max_tabs, fast_acquire=True)
        self._leased: dict[int, _Pooled] = {}
        self._idle: list[_Pooled] = []
        self._shares: WeakValueDictionary[str, anyio.Semaphore] = WeakValueDictionary()

    async def close_idle_tabs(self) -> None:
        """For ever: tabs that nobody has wanted for a while should clutter no window."""
        patience = self._settings.tab_idle_seconds
        while True:
            await anyio.sleep(patience / 4)
            while self._idle and anyio.current_time() - self._idle[0].idle_since > patience:
                await self._idle.pop(0).close()

    async def lease(self, wish: Lease) -> str:
        # Callers wait for a site's pace in their tabs, and must leave some for other sites.
        pace, share = pace_of(self._settings, wish.origin), max(1, self._settings.max_tabs // 2)
        if not (pace and pace[1]):
            return await self._lease(wish)
        own = self._shares.setdefault(pace[0], anyio.Semaphore(share, fast_acquire=True))
        await own.acquire()
        try:
            address = await self._lease(wish)
        except BaseException:
            own.release()
            raise
        self._leased[wish.lease].share = own
        return address

    async def _lease(self, wish: Lease) -> str:
        await self._slots.acquire()
        tab = None
        try:
            targets = await self._connect()
            tab = None if wish.fresh else self._take_idle(wish)
            if tab is None:
                if self._idle and len(self._idle) + len(self._leased) >= self._settings.max_tabs:
                    await self._idle.pop(0).close()
                tab = _Pooled(targets, await targets.create(wish.kind))
            # If the borrower left meanwhile, its `Release` has come and gone.
            await anyio.lowlevel.checkpoint_if_cancelled()
        except BaseException:
            if tab:
                await tab.close()
            self._slots.release()
            raise
        tab.origin = wish.origin
        self._leased[wish.lease] = tab
        return tab.target.address

    def _take_idle(self, wish: Lease) -> _Pooled | None:
        """The tab last used on this origin, which is warm; else any of the right kind."""
        fitting = [
            t for t in reversed(self._idle) if t.target.kind == wish.kind and t.target.attached
        ]
        tab = next((t for t in fitting if t.origin == wish.origin), None)
        if tab is None and fitting and (wish.kind == "render" or len(fitting) > 1):
            tab = fitting[-1]
        if tab:
            self._idle.remove(tab)
        return tab

    async def release(self, lease: int, reusable: bool) -> None:
        if (tab := self._leased.pop(lease, None)) is None:
            return
        if share := tab.share:
            tab.share = None
            share.release()
        try:
            if reusable and tab.target.kind == "render":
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
