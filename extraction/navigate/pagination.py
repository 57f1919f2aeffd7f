"""Pages through a list: by its links, its buttons, or scrolling."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import anyio
from msgspec.structs import replace

from tabwright.core.deadline import time_left
from tabwright.core.errors import CommandError, Trait, has_trait
from tabwright.core.url_patterns import Location
from tabwright.extraction.check import walls
from tabwright.extraction.driver import PATIENCE_SECONDS, PageDriver
from tabwright.extraction.json_api.discovery import RenderedList
from tabwright.extraction.navigate.row_collector import RowCollector
from tabwright.extraction.navigate.steps import clear_banner
from tabwright.extraction.read.verdict import Verdict, judge
from tabwright.extraction.sheet import NextPage
from tabwright.messages.doubt import Doubt
from tabwright.messages.recipe import Paging, Recipe
from tabwright.messages.tab import Loaded
from tabwright.messages.work import Answer

SCROLL_SECONDS = 0.8
"""How long to wait for a list to start loading more after a scroll."""
TURN_SECONDS = 3
IDLE_SCROLLS = 100
_RESERVE_SECONDS = 1.5

Progress = Callable[[int, int], None]
"""Called with the counts of pages and records so far."""


class CutOff:
    """Catches an error or time-out during paging, so that the rows so far can be returned."""

    def __init__(self) -> None:
        self.cause = ""

    @contextmanager
    def catching(self) -> Iterator[None]:
        with anyio.move_on_after(time_left() - min(_RESERVE_SECONDS, time_left() / 4)) as scope:
            try:
                yield
            except CommandError as error:
                if has_trait(error.code, Trait.BROWSER_GONE):
                    raise
                self.cause = error.message
        if scope.cancelled_caught:
            self.cause = "Time ran out; allow a larger `timeout`."

    def with_doubt(self, answer: Answer) -> Answer:
        if not self.cause:
            return answer
        note = f"Cut off after {len(answer.records)} records, and there may be more. {self.cause}"
        account = answer.account and replace(answer.account, more=True)
        doubts = (*answer.doubts, Doubt("cut_off", note))
        return replace(answer, doubts=doubts, complete=False, account=account)


class Paginator:
    """Collects a list's rows up to `limit`, from a first page that has passed its checks."""

    def __init__(
        self, tab: PageDriver, recipe: Recipe, first: Verdict, limit: int, progress: Progress
    ) -> None:
        self._tab, self._recipe, self._limit, self._progress = tab, recipe, limit, progress
        self._collector, self._pages, self._url = RowCollector(first), 1, first.sheet.facts.url
        self._cut_off = CutOff()
        self.paging = Paging()
        self._idle = recipe.paging.idle if recipe.paging else ()
        self._has_more = False
        self._opening_size = self._first_size = len(first.rows)
        """The first page's row count, including the rows that scrolling added."""

    @property
    def answer(self) -> Answer:
        verdict = self._collector.verdict
        account = replace(verdict.account, more=self._has_more)
        return self._cut_off.with_doubt(replace(verdict.answer(), account=account))

    def shown(self, url: str, query: str | None, entered: dict[str, str]) -> RenderedList:
        first = self._first_size if self.paging.way else 0
        verdict = self._collector.verdict
        return RenderedList(
            url, query, verdict.records, self._ended, first, verdict.account.total, entered
        )

    @property
    def _ended(self) -> bool:
        return self._wants_more and not self._cut_off.cause

    @property
    def _wants_more(self) -> bool:
        return len(self._collector) < self._limit

    async def by_fetching(self, next_page: NextPage | None) -> bool:
        """Fetch the next pages by their links. False if the list must be rendered instead."""
        with self._cut_off.catching():
            while next_page and self._wants_more:
                if next_page.is_doubtful and next_page.label in self._idle:
                    break
                number = self._pages + 1
                if not (
                    sheet := next_page.url
                    and await self._tab.fetch(next_page.url, self._recipe, number=number)
                ):
                    return False
                verdict = judge(self._recipe.template, sheet)
                self._check_walls(verdict, next_page)
                if not self._collect(verdict, turned=True):
                    return False
                next_page = sheet.next_page
        self._has_more = bool(next_page) and not self._wants_more
        return True

    async def by_rendering(self, scrolls: bool) -> None:
        """With `scrolls`, find out on the first page whether scrolling brings more."""
        with self._cut_off.catching():
            await clear_banner(self._tab, self._url)
            while self._wants_more:
                if scrolls and (self._pages == 1 or self.paging.scrolls):
                    await self._scroll()
                self._first_size = len(self._collector) if self._pages == 1 else self._first_size
                if not (self._wants_more and await self._turn_page()):
                    break
            if not self._wants_more:
                self._has_more = self.paging.scrolls or bool(await self._next_control())
        self._conclude()

    async def by_scrolling(self) -> None:
        """Find out whether scrolling brings more, and press nothing."""
        with self._cut_off.catching():
            await self._tab.page.confine(self._url, asks=True)
            await self._scroll()
        self._conclude()

    def _conclude(self) -> None:
        paging = replace(self.paging, idle=self._idle)
        if paging.scrolls:
            paging = replace(paging, size=self._opening_size)
        elif self._ended and not paging.way:
            paging = replace(paging, whole=len(self._collector))
        self.paging = paging

    async def _next_control(self) -> NextPage | None:
        arguments = {"template": self._recipe.template, "number": self._pages}
        return await self._tab.invoke_optional("read/sheet.js", "pager", arguments, NextPage)

    async def _scroll(self) -> None:
        tab, beyond, idle = self._tab, False, 0
        since = await tab.where()
        while self._wants_more and (idle := idle + 1) < IDLE_SCROLLS:
            arguments = {"template": self._recipe.template, "beyond": beyond}
            stop_reason = await tab.invoke("navigate/pagination.js", "scrollOn", arguments, str)
            if beyond and stop_reason == "nowhere":
                break
            if await self._await_rows(since, 0 if stop_reason == "midway" else SCROLL_SECONDS):
                self.paging = replace(self.paging, scrolls=True)
                beyond, idle, since = False, 0, await tab.where()
                await tab.page.await_turn(self._url)
            elif stop_reason != "midway":
                if beyond:
                    break
                beyond = True
        if self.paging.scrolls and not self._wants_more:
            await self._read_again()
        await self._check_requests(since)

    async def _turn_page(self) -> bool:
        tab, since = self._tab, await self._tab.where()
        arguments = {"template": self._recipe.template, "number": self._pages}
        await tab.page.await_turn(self._url)
        await tab.invoke("dom/stillness.js", "resetChanges", None, type(None))
        next_page = await tab.invoke_optional(
            "navigate/pagination.js", "pressNext", arguments | {"idle": self._idle}, NextPage
        )
        if next_page is None:
            return False
        await tab.changes_within(0.05)
        if not await self._await_rows(
            since, SCROLL_SECONDS if next_page.is_doubtful else TURN_SECONDS, next_page
        ):
            await self._check_requests(since)
            if next_page.is_doubtful:
                self._idle += (next_page.label,) * (self._pages == 1)
                return False
            remains = await self._next_control()
            if (next_page.url or remains) and not await self._wrapped_around(arguments):
                raise _network_error(f"The page's {next_page.label[:40]!r} brought no new records.")
            return False
        self.paging = replace(self.paging, way="link" if next_page.url else "click")
        await self._read_again()
        if next_page.is_doubtful:
            await self._restore_order()
        return True

    async def _restore_order(self) -> None:
        """If the page has all the rows so far, take its order: new ones may be in the middle."""
        whole = judge(self._recipe.template, await self._tab.read(self._recipe.template, number=1))
        if sorted(map(repr, whole.records)) == sorted(map(repr, self._collector.verdict.records)):
            self._collector = RowCollector(whole)

    async def _read_again(self) -> None:
        """Read again once the page is still: the newest rows may have been only partly drawn."""
        await self._tab.await_quiet(self._recipe.quiet, 1)
        self._collect(await self._read_new_rows())

    async def _wrapped_around(self, arguments: dict[str, object]) -> bool:
        """Whether the pager went from its last page back to its first, as some do."""
        tab, template = self._tab, self._recipe.template
        if await tab.invoke("navigate/pagination.js", "pageCount", arguments, int) != self._pages:
            return False
        shown = judge(template, await tab.read(template)).records
        return bool(shown) and shown == self._collector.verdict.records[: len(shown)]

    async def _await_rows(self, since: Loaded, wait: float, pager: NextPage | None = None) -> bool:
        """Wait for new rows: `wait` seconds, or longer while the page has requests pending."""
        tab, began = self._tab, anyio.current_time()
        while True:
            await tab.await_quiet(0.03, 0.3)
            verdict = await self._read_new_rows()
            if pager and verdict.sheet.status >= 400:
                await tab.pause_if_asked(
                    self._url, verdict.sheet.status, (await tab.where()).retry_after
                )
                self._check_walls(verdict, pager)
            if pager and pager.is_doubtful and not _is_same_list(self._url, verdict):
                return False
            if self._collect(verdict, turned=bool(pager)):
                return True
            waited, pending = anyio.current_time() - began, (await tab.where()).pending
            if wait and set(pending) - set(since.pending):
                if waited > PATIENCE_SECONDS:
                    raise _network_error("The site did not answer the page's request for more.")
                wait = max(wait, waited + SCROLL_SECONDS)
            elif pager and waited < wait:  # a new document may come, with no change to this one
                if not await tab.changes_within(min(wait - waited, 0.3)):
                    await anyio.sleep(0.05)
            elif waited >= wait or not (
                await tab.changes_within(wait - waited) or (await tab.where()).pending != pending
            ):
                if pager and not verdict.rows:
                    self._check_walls(verdict, pager)
                return False

    async def _read_new_rows(self) -> Verdict:
        sheet = await self._tab.read(self._recipe.template, number=self._pages, unseen=True)
        return judge(self._recipe.template, sheet)

    def _collect(self, verdict: Verdict, turned: bool = False) -> bool:
        if not (verdict.passes and self._collector.add(verdict, turned)):
            return False
        self._pages += turned
        self._progress(self._pages, len(self._collector))
        return True

    def _check_walls(self, verdict: Verdict, pager: NextPage) -> None:
        facts = verdict.sheet.facts
        walls.check_status(verdict.sheet.status, facts)
        walls.check_login_redirect(pager.url or self._url, facts)
        if not verdict.firm:
            walls.check_signs(facts, self._recipe.usual_signs)

    async def _check_requests(self, since: Loaded) -> None:
        if self._wants_more and (blocked := (await self._tab.where()).blocked) != since.blocked:
            raise _network_error(f"The page's {blocked} was stopped, as it might change something.")
        if self._wants_more and (now := await self._tab.where()).refusals > since.refusals:
            await self._tab.pause_if_asked(self._url, now.failed_request, now.retry_after)
            raise _network_error("The site refused the page's request for more.")


async def scrolled(tab: PageDriver, recipe: Recipe, progress: Progress) -> Paging:
    """Whether scrolling brings more of the list that the tab shows."""
    first = judge(recipe.template, await tab.read(recipe.template, number=1))
    if not first.sheet.scripted:
        return Paging()
    paginator = Paginator(tab, recipe, first, len(first.rows) + 1, progress)
    await paginator.by_scrolling()
    return paginator.paging


def _is_same_list(url: str, now: Verdict) -> bool:
    here, there = Location.of(url), Location.of(now.sheet.facts.url)
    return here.is_kin(there) and there.segments[: len(here.segments)] == here.segments


def _network_error(message: str) -> CommandError:
    return CommandError("network", message, "Try again.")
