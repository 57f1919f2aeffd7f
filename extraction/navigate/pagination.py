"""Going on through a list: by its links, its buttons, or scrolling."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import anyio
from msgspec.structs import replace

from tabwright.core.deadline import time_left
from tabwright.core.errors import CommandError, Trait, has_trait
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
"""How long a list may take to begin to answer to scrolling."""
TURN_SECONDS = 3
IDLE_SCROLLS = 100
_RESERVE_SECONDS = 1.5

Progress = Callable[[int, int], None]
"""Is told the pages and the records so far."""


class CutOff:
    """Why a walk ended before its list did. What it has gathered is still good."""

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

    def noted(self, answer: Answer) -> Answer:
        if not self.cause:
            return answer
        note = f"Cut off after {len(answer.records)} records, and there may be more. {self.cause}"
        return replace(answer, doubts=(*answer.doubts, Doubt("cut_off", note)))


class Paginator:
    """From a list's first page, which has passed its checks, until it has `limit` rows."""

    def __init__(
        self, tab: PageDriver, recipe: Recipe, first: Verdict, limit: int, progress: Progress
    ) -> None:
        self._tab, self._recipe, self._limit, self._progress = tab, recipe, limit, progress
        self._haul, self._pages, self._url = RowCollector(first), 1, first.sheet.facts.url
        self._stop = CutOff()
        self.paging = Paging()
        self._first_size = len(first.rows)
        """With the rows that scrolling brought onto the first page."""

    @property
    def answer(self) -> Answer:
        return self._stop.noted(self._haul.verdict.answer())

    def shown(self, url: str, query: str | None) -> RenderedList:
        first = self._first_size if self.paging.way else 0
        return RenderedList(url, query, self._haul.verdict.records, self._ended, first)

    @property
    def _ended(self) -> bool:
        return self._wants_more and not self._stop.cause

    @property
    def _wants_more(self) -> bool:
        return len(self._haul) < self._limit

    async def by_fetching(self, onward: NextPage | None) -> bool:
        """False if the links do not do it, so that the list must be rendered."""
        with self._stop.catching():
            while onward and self._wants_more:
                number = self._pages + 1
                if not (
                    sheet := onward.url
                    and await self._tab.fetch(onward.url, self._recipe, number=number)
                ):
                    return False
                view = judge(self._recipe.template, sheet)
                self._check(view, onward)
                if not self._took(view, turned=True):
                    return False
                onward = sheet.onward
        return True

    async def by_rendering(self, scrolls: bool) -> None:
        """With `scrolls`, find out on the first page whether scrolling brings more."""
        with self._stop.catching():
            await clear_banner(self._tab, self._url)
            while self._wants_more:
                if scrolls and (self._pages == 1 or self.paging.scrolls):
                    await self._scroll()
                self._first_size = len(self._haul) if self._pages == 1 else self._first_size
                if not (self._wants_more and await self._turn()):
                    break
        if self._ended and self.paging == Paging():
            self.paging = Paging(whole=len(self._haul))

    async def _scroll(self) -> None:
        tab, beyond, idle = self._tab, False, 0
        since = await tab.where()
        while self._wants_more and (idle := idle + 1) < IDLE_SCROLLS:
            order = {"template": self._recipe.template, "beyond": beyond}
            halt = await tab.invoke("navigate/pagination.js", "scrollOn", order, str)
            if beyond and halt == "nowhere":
                break
            if await self._more(since, 0 if halt == "change" else SCROLL_SECONDS):
                self.paging = replace(self.paging, scrolls=True)
                beyond, idle, since = False, 0, await tab.where()
                await tab.page.await_turn(self._url)
            elif halt != "change":
                if beyond:
                    break
                beyond = True
        if self.paging.scrolls and not self._wants_more:
            await self._look_again()
        await self._check_requests(since)

    async def _turn(self) -> bool:
        tab, since = self._tab, await self._tab.where()
        order = {"template": self._recipe.template, "number": self._pages}
        await tab.page.await_turn(self._url)
        await tab.invoke("dom/stillness.js", "look", None, type(None))
        onward = await tab.maybe("navigate/pagination.js", "turn", order, NextPage)
        if onward is None:
            return False
        await tab.changes_within(0.05)
        if not await self._more(since, TURN_SECONDS, onward):
            await self._check_requests(since)
            remains = await tab.maybe("read/sheet.js", "pager", order, NextPage)
            if (onward.url or remains) and not await self._came_round(order):
                raise _trouble(f"The page's {onward.label[:40]!r} brought no new records.")
            return False
        self.paging = replace(self.paging, way="link" if onward.url else "click")
        await self._look_again()
        return True

    async def _look_again(self) -> None:
        """The newest rows may have been read before they were whole."""
        await self._tab.still(self._recipe.quiet, 1)
        self._took(await self._view())

    async def _came_round(self, order: dict[str, object]) -> bool:
        """Some pagers go from their last page to their first."""
        tab, template = self._tab, self._recipe.template
        if await tab.invoke("navigate/pagination.js", "pageCount", order, int) != self._pages:
            return False
        shown = judge(template, await tab.read(template)).records
        return bool(shown) and shown == self._haul.verdict.records[: len(shown)]

    async def _more(self, since: Loaded, wait: float, by: NextPage | None = None) -> bool:
        """Wait for new rows: `wait` seconds, and for as long as the page is asking for them."""
        tab, began = self._tab, anyio.current_time()
        while True:
            await tab.still(0.03, 0.3)
            view = await self._view()
            if by and view.sheet.status >= 400:
                await tab.heed(self._url, view.sheet.status, (await tab.where()).retry_after)
                self._check(view, by)
            if self._took(view, turned=bool(by)):
                return True
            waited, pending = anyio.current_time() - began, (await tab.where()).pending
            if wait and set(pending) - set(since.pending):
                if waited > PATIENCE_SECONDS:
                    raise _trouble("The site did not answer the page's request for more.")
                wait = max(wait, waited + SCROLL_SECONDS)
            elif waited >= wait or not (
                await tab.changes_within(wait - waited) or (await tab.where()).pending != pending
            ):
                if by and not view.rows:
                    self._check(view, by)
                return False

    async def _view(self) -> Verdict:
        sheet = await self._tab.read(self._recipe.template, number=self._pages, unseen=True)
        return judge(self._recipe.template, sheet)

    def _took(self, view: Verdict, turned: bool = False) -> bool:
        if not (view.passes and self._haul.add(view)):
            return False
        self._pages += turned
        self._progress(self._pages, len(self._haul))
        return True

    def _check(self, view: Verdict, by: NextPage) -> None:
        facts = view.sheet.facts
        walls.check_status(view.sheet.status, facts)
        walls.check_login_redirect(by.url or self._url, facts)
        if not view.firm:
            walls.check_signs(facts, self._recipe.usual_signs)

    async def _check_requests(self, since: Loaded) -> None:
        if self._wants_more and (blocked := (await self._tab.where()).blocked) != since.blocked:
            raise _trouble(f"The page's {blocked} was stopped, as it might change something.")
        if self._wants_more and (now := await self._tab.where()).refusals > since.refusals:
            await self._tab.heed(self._url, now.failed_request, now.retry_after)
            raise _trouble("The site refused the page's request for more.")


def _trouble(message: str) -> CommandError:
    return CommandError("network", message, "Try again.")
