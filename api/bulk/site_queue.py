"""Picks the next input, so that no site holds up another and a failing site is given up."""

from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from msgspec.structs import asdict, replace

from tabwright.core.errors import Trait, has_trait
from tabwright.core.pace import pace_of
from tabwright.core.settings import Settings
from tabwright.core.url_patterns import Location
from tabwright.messages.request import Result

T = TypeVar("T")

GIVE_UP_AFTER = 20
QUEUED_SECONDS = 5
"""A call's wait for its site's pace counts against its timeout, so only this much is queued."""
SITES_REMEMBERED = 4096


class NotAsked(Result, frozen=True, kw_only=True):
    """The failure of an input whose site had been given up before its turn came."""


@dataclass
class _Site(Generic[T]):
    max_running: int
    waiting: deque[T] = field(default_factory=deque)
    running: int = 0
    faults: int = 0
    not_asked: Result | None = None


def site_of(settings: Settings, url: str) -> str:
    if pace := pace_of(settings, url):
        return pace[0]
    with suppress(ValueError):
        return Location.of(url).site
    return ""


class SiteQueue(Generic[T]):
    def __init__(self, settings: Settings, concurrency: int, stops_at_wall: bool = False) -> None:
        self._stops_at_wall = stops_at_wall
        self._settings, self._concurrency, self.running = settings, concurrency, 0
        self._sites: dict[str, _Site[T]] = {}
        self._waiting_sites: dict[str, _Site[T]] = {}

    def add(self, url: str, task: T) -> None:
        name = site_of(self._settings, url)
        if name not in self._sites:
            if len(self._sites) >= SITES_REMEMBERED:
                self._sites = {k: s for k, s in self._sites.items() if s.waiting or s.running}
            gap = (pace_of(self._settings, url) or ("", 0))[1]
            self._sites[name] = _Site(max(1, int(QUEUED_SECONDS / gap)) if gap else 2**31)
        self._waiting_sites.setdefault(name, self._sites[name]).waiting.append(task)

    def take(self) -> tuple[str, T, Result | None] | None:
        """The site, the task, and its Result if the site has been given up. Then call `done`."""
        if self.running >= self._concurrency:
            return None
        free = [
            (name, site)
            for name, site in self._waiting_sites.items()
            if site.running < site.max_running
        ]
        if not free:
            return None
        name, site = min(free, key=lambda pair: pair[1].running)
        task = site.waiting.popleft()
        del self._waiting_sites[name]
        if site.waiting:
            self._waiting_sites[name] = site
        site.running += 1
        self.running += 1
        return name, task, site.not_asked

    def done(self, name: str, result: Result) -> None:
        site = self._sites[name]
        site.running -= 1
        self.running -= 1
        if result is site.not_asked or (self._stops_at_wall and site.not_asked):
            return
        if not has_trait(result.reason, Trait.NOT_THE_PAGE):
            site.faults, site.not_asked = 0, None
            return
        site.faults += 1
        is_wall = self._stops_at_wall and has_trait(result.reason, Trait.WALL)
        if is_wall or site.faults == GIVE_UP_AFTER:
            why = f"Not asked, as the site's last {GIVE_UP_AFTER} inputs failed. The last: "
            why = "Not asked, as the site has shown a wall: " if is_wall else why
            error = f"{why}{result.error}"
            failure = replace(
                result, status="fail", error=error, note=None, debug=None, member=None
            )
            site.not_asked = NotAsked(**asdict(failure))
