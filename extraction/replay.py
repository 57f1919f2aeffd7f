"""One run of a recipe: by its own route if that gives a sure answer, else by rendering."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from msgspec.structs import replace

from tabwright.core.errors import CommandError, Debug, Trait, has_trait
from tabwright.core.masking import mask_urls
from tabwright.extraction.check.accounting import accounted, is_settled
from tabwright.extraction.check.answer import check_answer
from tabwright.extraction.check.cheap_routes import (
    agrees,
    marks_of_reply,
    needs_rendering,
    page_key,
    with_agreement,
)
from tabwright.extraction.check.identity import identified_as, identity_doubts
from tabwright.extraction.driver import PageDriver
from tabwright.extraction.json_api.client import FeedClient, serves
from tabwright.extraction.json_api.discovery import RenderedList, revise_feed
from tabwright.extraction.json_api.picks import evidence_of
from tabwright.extraction.navigate.first_page import read_first_page
from tabwright.extraction.navigate.known_paging import merged, with_unseen_more
from tabwright.extraction.navigate.pagination import CutOff, Paginator, Progress, scrolled
from tabwright.extraction.page import OpenPage
from tabwright.extraction.read.starting_point import entered, query_of, spellings_of, starting_point
from tabwright.extraction.read.value_places import with_places
from tabwright.extraction.read.verdict import Verdict, judge, without_rules
from tabwright.extraction.values.nesting import all_fields
from tabwright.messages.account import Account
from tabwright.messages.recipe import RECIPE_FORMAT, Feed, Paging
from tabwright.messages.tab import TabKind
from tabwright.messages.work import Answer, Run


@dataclass(frozen=True)
class _PartialPage:
    """A valid first page with fewer records than the limit. Only rendering can find more."""

    size: int
    links: bool = False
    """The fetched HTML has a link to the next page."""


class Replay:
    def __init__(
        self, open_page: OpenPage, run: Run, progress: Progress, audit_seconds: float
    ) -> None:
        """`audit_seconds` is how long a cheap route is trusted without rendering its page."""
        self._open_page, self._run, self._progress = open_page, run, progress
        self._audit_seconds = audit_seconds
        self._url, self._steps = starting_point(run)
        self._recipe = recipe = run.recipe
        self._limit = run.limit if recipe.template.records else None
        self._is_rendered = self._is_scripted = False
        self._query, self._entered = query_of(run), entered(run)

    async def answer(self) -> Answer:
        answer = accounted(self._with_paging(await self._answer()))
        if self._recipe == self._run.recipe:
            return answer
        return replace(answer, revised=replace(self._recipe, format=RECIPE_FORMAT))

    def _with_paging(self, answer: Answer) -> Answer:
        """With what the recipe knows of the list, and this page does not show."""
        account, paging = answer.account, self._recipe.paging
        if account is None or paging is None:
            return answer
        if account.untried in paging.idle:
            account = replace(account, untried="")
        if not self._limit or len(answer.records) == self._limit:
            is_unseen = paging.scrolls or (paging.size and not self._is_rendered)
            is_full = len(answer.records) >= paging.size and account.total != len(answer.records)
            account = replace(account, more=account.more or bool(is_unseen and is_full))
        return replace(answer, account=account)

    async def _answer(self) -> Answer:
        if isinstance(partial := await self._without_rendering(), Answer):
            return await self._verified(partial) if self._is_unearned(partial) else partial
        paging = self._recipe.paging
        if partial and not (paging and (paging.way or paging.scrolls)):
            # Rendering a page or two more may reveal how to get the rest by fetch or feed.
            enough = partial.size * (2 if self._recipe.feed else 1) + 1
            if enough < (self._limit or 0):
                if len((answer := await self._render(enough, partial)).records) < enough:
                    return answer
                if isinstance(cheap := await self._without_rendering(), Answer):
                    return cheap
        answer, feed = await self._render(self._limit, partial), self._recipe.feed
        # The page draws only the visible rows. The feed, just confirmed again, has them all.
        if feed and feed.ahead and not self._limit and feed is not self._run.recipe.feed:
            whole = await self.by_feed()
            return whole if isinstance(whole, Answer) else answer
        return answer

    def _is_unearned(self, cheap: Answer) -> bool:
        if self._run.is_probe and not cheap.records:
            return False
        if not (cheap.marks or self._is_scripted):  # rendering would run nothing
            return False
        earned, page = self._recipe.earned, page_key(self._run)
        return needs_rendering(earned, page, cheap.marks, self._audit_seconds) or (
            self._may_scroll(cheap) and self._is_scripted
        )

    def _may_scroll(self, answer: Answer) -> bool:
        """Whether it is longer than any list that is known to be whole, with no sign either way."""
        paging, count = self._recipe.paging or Paging(), len(answer.records)
        return (
            not self._limit
            and answer.account is not None
            and not (is_settled(answer.account, count) or paging.way or paging.scrolls)
            and paging.whole < count < (paging.size or count + 1)
        )

    async def _verified(self, cheap: Answer) -> Answer:
        """Render the first page too. If that gives other records, the cheap route is given up."""
        recipe = self._recipe
        rendered = await self._render(None, None)
        if agrees(recipe, cheap.records, rendered.records, bool(self._limit)):
            if identity_doubts(rendered):  # only the page says so, so nothing is earned
                return identified_as(rendered, cheap)
            earned = with_agreement(recipe.earned, page_key(self._run), cheap.marks)
            self._recipe = with_unseen_more(replace(self._recipe, earned=earned), cheap, rendered)
            self._is_rendered = not (self._limit or recipe.feed)
            return rendered if self._is_rendered else cheap
        # A live page differs from one moment to the next, whichever way it is read.
        again = await self._without_rendering()
        if isinstance(again, Answer) and again.records == cheap.records:
            self._recipe = replace(self._recipe, route="render", feed=None)
        return await self._render(self._limit, None) if self._limit else rendered

    async def _without_rendering(self) -> Answer | _PartialPage | None:
        if feed := self._recipe.feed:
            self._is_scripted = True
            # Render now and then: a reply cannot show that the page now makes a different request.
            is_due = time.time() - feed.audited > self._audit_seconds
            return None if is_due else await self.by_feed()
        return await self._by_fetching() if self._recipe.route == "fetch" else None

    async def by_feed(self) -> Answer | _PartialPage | None:
        recipe, feed, cut_off = self._recipe, self._recipe.feed, CutOff()
        if not feed or not serves(feed, self._url, self._query, self._entered):
            return None
        async with self._tab("fetch") as tab:
            client = FeedClient(tab, recipe, feed, self._url, self._query, self._entered)
            if (records := await client.next_page()) is None:
                return None
            more = records
            with cut_off.catching():
                while more and len(records) < (self._limit or 0):
                    if not feed.turn:
                        if self._is_whole(len(records), feed.whole):
                            break
                        return _PartialPage(len(records))
                    if (page := await client.next_page()) is None:
                        return None
                    records = records + (more := page)
                    self._progress(client.pages, len(records))
        # A reply has no pager, but it may count the records.
        has_more = bool(more) and (
            client.pages > 1 if client.total is None else client.total > len(records)
        )
        fields = recipe.template.fields
        if records and any(f.rules and all(r[f.name] is None for r in records) for f in fields):
            return None
        doubts = [
            without_rules(spec, path) for path, spec in all_fields(fields) if not spec.is_taught
        ]
        if not records:
            remark = "The site's own request for the list gave an empty one."
            return Answer(self._url, [], Debug(mask_urls(self._url)), remarks=(remark,))
        kept = records if self._limit else records[: feed.first or None]
        evidence = [evidence_of(feed.picks, recipe.template, record) for record in kept]
        answer = Answer(
            self._url, kept, Debug(mask_urls(self._url)), tuple(doubts), evidence=evidence
        )
        answer = replace(answer, marks=marks_of_reply(records[: feed.first or 10], self._query))
        if recipe.template.records:
            account = Account(client.total, more=len(kept) < len(records) or has_more)
            answer = replace(answer, account=account)
        return cut_off.with_doubt(answer)

    async def fetched(self) -> Verdict | None:
        if self._steps:
            return None
        async with self._tab("fetch") as tab:
            return await self._fetch(tab)

    async def _fetch(self, tab: PageDriver) -> Verdict | None:
        options = {
            "keep": self._run.witness,
            "number": 1 if self._limit else 0,
            "query": self._query,
            "spellings": spellings_of(self._run),
        }
        sheet = await tab.fetch(self._url, self._recipe, **options)
        return judge(self._recipe.template, sheet) if sheet else None

    async def _by_fetching(self) -> Answer | _PartialPage | None:
        if self._steps:
            return None
        async with self._tab("fetch") as tab:
            if not (first := await self._fetch(tab)):
                return None
            self._is_scripted = first.sheet.scripted
            try:
                answer = check_answer(self._run, first)
            except CommandError as error:
                if has_trait(error.code, Trait.SITE_ANSWER) or self._run.is_probe:
                    raise
                return None  # this page may need its scripts, though the taught page did not
            if self._run.witness and answer.records and not answer.doubts:
                answer = await with_places(tab, self._recipe.template, answer, is_fetched=True)
        if not (size := len(answer.records)):
            return answer if self._run.is_probe else None
        if not self._limit or size >= self._limit:
            return answer
        paging, next_page = self._recipe.paging or Paging(), first.sheet.next_page
        known = paging.way == "link" or self._is_whole(size, paging.whole)
        if not first.sheet.scripted or (known and not paging.scrolls):
            async with self._tab("fetch") as tab:
                paginator = Paginator(tab, self._recipe, first, self._limit, self._progress)
                if await paginator.by_fetching(next_page):
                    return identified_as(answer, paginator.answer)
        return _PartialPage(size, bool(next_page and next_page.url))

    async def rendered(self) -> Verdict:
        async with self._tab("render") as tab:
            return await read_first_page(tab, self._run)

    async def _render(self, limit: int | None, partial: _PartialPage | None) -> Answer:
        run, recipe = replace(self._run, limit=limit), self._recipe
        async with self._tab("render") as tab:
            answer = check_answer(run, first := await read_first_page(tab, run))
            if run.witness and answer.records and not answer.doubts:
                answer = await with_places(tab, recipe.template, answer)
            self._is_rendered, total = True, first.account.total
            rendered = RenderedList(
                self._url, self._query, answer.records, total=total, entered=self._entered
            )
            if first.sheet.scripted and self._may_scroll(answer):
                seen = await scrolled(tab, recipe, self._progress)
                self._recipe = recipe = replace(recipe, paging=merged(recipe.paging, seen))
            if limit and 0 < (size := len(answer.records)) < limit:
                known = recipe.paging or Paging()
                is_known = known.way or self._is_whole(size, known.whole)
                paginator = Paginator(tab, recipe, first, limit, self._progress)
                await paginator.by_rendering(scrolls=known.scrolls or not is_known)
                answer, seen = identified_as(answer, paginator.answer), paginator.paging
                rendered = paginator.shown(self._url, self._query, self._entered)
                if (
                    seen.way == "link"
                    and recipe.route == "fetch"
                    and not (partial and partial.links)
                ):
                    seen = replace(seen, way="click")  # a script makes the link
                if (partial or recipe.route != "fetch") and (
                    paging := merged(known, seen)
                ) != known:
                    self._recipe = recipe = replace(recipe, paging=paging)
            feed = None
            if recipe.feed and answer.records:
                with CutOff().catching():
                    feed = await revise_feed(tab, recipe.feed, recipe.template, rendered)
        if feed and await self._feed_passes(feed, answer):
            self._recipe = replace(recipe, feed=feed)
        return answer

    async def _feed_passes(self, feed: Feed, rendered: Answer) -> bool:
        """Whether the revised feed gives the rendered records. Only a new request is tested."""
        old = self._recipe.feed
        if old and (feed.request, feed.slots) == (old.request, old.slots):
            return True
        run = replace(self._run, recipe=replace(self._recipe, feed=feed), limit=None)
        with CutOff().catching():
            if isinstance(
                given := await Replay(
                    self._open_page, run, self._progress, self._audit_seconds
                ).by_feed(),
                Answer,
            ):
                size = min(len(given.records), len(rendered.records))
                return size > 0 and given.records[:size] == rendered.records[:size]
        return False

    @asynccontextmanager
    async def _tab(self, kind: TabKind) -> AsyncIterator[PageDriver]:
        async with self._open_page(kind, self._url) as page:
            yield PageDriver(page)

    def _is_whole(self, size: int, whole: int) -> bool:
        """Whether a page of `size` rows must be the whole list, given a known one-page list's size.

        A list of exactly that size may have a second page, unless it is the taught page.
        """
        is_taught_page = self._run.url == self._recipe.url and self._run.query is None
        return size < whole or (size == whole and is_taught_page)
