"""The tabs in which a person can pass a wall: one for each site, and only so many."""

from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from html import escape
from typing import NamedTuple
from urllib.parse import quote
from weakref import WeakValueDictionary

import anyio
import msgspec

from tabwright.actors.runtime import Bus
from tabwright.core.errors import CommandError
from tabwright.core.url_patterns import Location
from tabwright.extraction.check import walls
from tabwright.extraction.sheet import Facts
from tabwright.messages.tab import Adopt, Invoke, Where
from tabwright.messages.tab_commands import Close, Open

SECONDS = 5
TABS_KEPT = 10


class Sight(NamedTuple):
    url: str
    text: str
    is_wall: bool


@dataclass(eq=False)
class WallTab:
    session: str
    url: str
    id: str
    headless: bool
    seen: Sight | None = None
    """What it showed when a call last met the wall. Not every wall can be told by looking."""
    paused_until: float = 0

    def is_left_behind(self, now: Sight) -> bool:
        """Whether somebody has taken it past the wall."""
        seen = self.seen
        return not now.is_wall and seen is not None and (seen.is_wall or seen.url != now.url)


class WallTabs:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        self._opening: WeakValueDictionary[tuple[str, str], anyio.Lock] = WeakValueDictionary()
        self._by_site: dict[tuple[str, str], WallTab] = {}
        self._opened: deque[WallTab] = deque()

    def of(self, session: str, url: str) -> WallTab | None:
        return self._by_site.get(_key(session, url)) if self._by_site else None

    async def at(self, session: str, url: str, headless: bool, may_ask: bool) -> WallTab:
        """The site's tab. Unless the site may be asked, a new one only links to the page."""
        if (old := self.of(session, url)) and await self._serves(old, may_ask):
            return old
        key = _key(session, url)
        async with self._opening.setdefault(key, anyio.Lock()):
            if (tab := self._by_site.get(key)) and tab is not old:
                return tab
            tab = WallTab(session, url, await self._open(session, url, may_ask), headless)
            self._opened.append(tab)
            with suppress(CommandError):
                tab.seen = await self.look(tab)
            self._by_site[key] = tab
        while len(self._opened) > TABS_KEPT:
            await self._drop(self._opened.popleft())
        return tab

    async def look(self, tab: WallTab) -> Sight | None:
        """None if it has been closed."""
        if not await self._bus.ask(tab.session, Adopt(tab.id), SECONDS):
            return None
        said = await self._bus.ask(
            f"tab/{tab.id}", Invoke("extraction/js/read/sheet.js", "pageFacts", "false"), 1
        )
        facts = msgspec.json.decode(said, type=Facts)
        status = (await self._bus.ask(f"tab/{tab.id}", Where(), 1)).status
        return Sight(facts.url, facts.excerpt, _is_wall(tab.url, status, facts))

    async def _serves(self, tab: WallTab, met_again: bool) -> bool:
        """One that has moved on is never taken back: the person may be halfway through a login."""
        with suppress(CommandError):  # it is loading, or shows a dialog
            if not (now := await self.look(tab)) or (met_again and tab.is_left_behind(now)):
                return False
            if met_again:
                tab.seen = now
        return True

    async def _open(self, session: str, url: str, may_ask: bool) -> str:
        if may_ask:
            with suppress(CommandError):
                return str((await self._bus.ask(session, Open(url=url), 2 * SECONDS))["tab"])
        return str((await self._bus.ask(session, Open(url=_link_to(url)), SECONDS))["tab"])

    async def _drop(self, tab: WallTab) -> None:
        if self.of(tab.session, tab.url) is tab:
            del self._by_site[_key(tab.session, tab.url)]
        with suppress(CommandError):
            # In a window, one that the person has gone on from is theirs.
            if tab.headless or ((now := await self.look(tab)) and not tab.is_left_behind(now)):
                await self._bus.ask(tab.session, Close(tab=tab.id), SECONDS)


def _key(session: str, url: str) -> tuple[str, str]:
    return session, Location.of(url).site


def _is_wall(asked: str, status: int, facts: Facts) -> bool:
    try:
        walls.check_status(status, facts)
        walls.check_signs(facts)
        walls.check_login_redirect(asked, facts)
    except CommandError as error:
        return error.code != "not_found"
    return False


def _link_to(url: str) -> str:
    site = escape(Location.of(url).site)
    page = (
        f"<meta name=color-scheme content='light dark'><title>{site}</title>"
        "<body style='font: 1.5rem system-ui; margin: 3rem'>"
        f'<a href="{escape(url)}">Continue to {site}</a>'
    )
    return f"data:text/html;charset=utf-8,{quote(page)}"
