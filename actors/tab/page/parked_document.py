"""Keeps a tab on an empty document of a site, from which it can fetch the site's pages."""

import itertools
from collections.abc import Awaitable, Callable

from tabwright.actors.tab.commands import navigation
from tabwright.actors.tab.page.state import PageState
from tabwright.core.errors import CommandError

SWEEP_EVERY = 50


class ParkedDocument:
    def __init__(self, page: PageState) -> None:
        self._page, self._origin, self._uses = page, "", itertools.count(1)

    async def park(self, origin: str) -> None:
        page = self._page
        if page.kind != "fetch":
            await self._load(origin)
        elif origin != self._origin:
            await self._move(origin)
        elif next(self._uses) % SWEEP_EVERY == 0:
            # The tab never navigates, so its renderer would keep every document that it has parsed.
            page.channel.post("HeapProfiler.collectGarbage")

    async def retry_if_claimed(self, work: Callable[[], Awaitable[str]]) -> str:
        """Park again and retry if a service worker, which answers from its cache, took the page."""
        try:
            return await work()
        except CommandError as error:
            if error.code != "claimed" or not self._origin:
                raise
        await self._move(self._origin)
        return await work()

    async def _move(self, origin: str) -> None:
        """Network and Fetch are enabled only for this load, as they double a request's time."""
        channel, self._origin = self._page.channel, ""
        channel.post("Network.enable", maxTotalBufferSize=1, maxResourceBufferSize=1)
        channel.post("Network.setBypassServiceWorker", bypass=True)
        self._page.gate.open()
        await self._load(origin)
        channel.post("Network.disable")
        await channel.send("Fetch.disable")
        self._origin = origin

    async def _load(self, origin: str) -> None:
        with self._page.gate.parking():
            await navigation.load(self._page, f"{origin}/")
