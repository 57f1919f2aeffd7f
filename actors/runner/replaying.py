"""One run of a recipe: by its own route if that gives a sure answer, else by rendering."""

import time
from dataclasses import dataclass

from msgspec.structs import replace

from tabwright.actors.feeds.calling import Call, serves
from tabwright.actors.feeds.finding import Shown, revised
from tabwright.actors.reading.borrowed import BorrowedTab, borrow
from tabwright.actors.reading.judging import Verdict, judge, untaught
from tabwright.actors.reading.places import with_places
from tabwright.actors.reading.queries import query_in
from tabwright.actors.runtime import Context
from tabwright.actors.visiting.arriving import approach, arrive
from tabwright.actors.visiting.checks import checked
from tabwright.actors.visiting.walking import Progress, Stop, Walk
from tabwright.messages.errors import CommandError, Debug
from tabwright.messages.masking import mask_urls
from tabwright.messages.recipe import RECIPE_FORMAT, Feed, Paging
from tabwright.messages.work import Answer, Run

# Rendering would only ask the site again, and get the same.
_FINAL = ("not_found", "rate_limited", "network")


@dataclass(frozen=True)
class _Short:
    """A first page that is good, and may not be all. Only rendering can tell."""

    size: int
    links: bool = False
    """Its HTML has a link to the next."""


class Replay:
    def __init__(self, context: Context, run: Run, progress: Progress, fresh: bool = False) -> None:
        self._bus, self._run, self._progress, self._fresh = context.bus, run, progress, fresh
        self._context = context
        self._url, self._steps = approach(run)
        self._recipe = recipe = run.recipe
        self._limit = run.limit if recipe.template.records else None
        self._query = run.query or query_in(self._url, recipe.query_parameter, recipe.charset)

    async def answer(self) -> Answer:
        answer = await self._answer()
        if self._recipe == self._run.recipe:
            return answer
        return replace(answer, revised=replace(self._recipe, format=RECIPE_FORMAT))

    async def _answer(self) -> Answer:
        if isinstance(short := await self._cheaply(), Answer):
            return short
        paging = self._recipe.paging
        if short and not (paging and (paging.way or paging.scrolls)):
            # A look at the next pages may show how to get the rest without rendering them.
            enough = short.size * (2 if self._recipe.feed else 1) + 1
            if enough < (self._limit or 0):
                if len((answer := await self._render(enough, short)).records) < enough:
                    return answer
                if isinstance(cheap := await self._cheaply(), Answer):
                    return cheap
        answer, feed = await self._render(self._limit, short), self._recipe.feed
        # The page draws only the rows in view, and has just confirmed the reply that has them all.
        if feed and feed.ahead and not self._limit and feed is not self._run.recipe.feed:
            whole = await self.by_feed()
            return whole if isinstance(whole, Answer) else answer
        return answer

    async def _cheaply(self) -> Answer | _Short | None:
        if feed := self._recipe.feed:
            # Nothing in a reply says that the page has come to ask for something else.
            is_due = time.time() - feed.audited > self._context.settings.audit_seconds
            return None if is_due else await self.by_feed()
        return await self._by_fetching() if self._recipe.route == "fetch" else None

    async def by_feed(self) -> Answer | _Short | None:
        recipe, feed, stop = self._recipe, self._recipe.feed, Stop()
        if not feed or not serves(feed, self._url, self._query):
            return None
        async with borrow(self._bus, self._run.session, "fetch", self._url, self._fresh) as tab:
            call = Call(tab, recipe, feed, self._url, self._query)
            if (records := await call.next_page()) is None:
                return None
            more = records
            with stop.catching():
                while more and len(records) < (self._limit or 0):
                    if not feed.turn:
                        if self._is_whole(len(records), feed.whole):
                            break
                        return _Short(len(records))
                    if (page := await call.next_page()) is None:
                        return None
                    records = records + (more := page)
                    self._progress(call.pages, len(records))
        fields = recipe.template.fields
        if records and any(f.rules and all(r[f.name] is None for r in records) for f in fields):
            return None
        notes = [untaught(spec) for spec in fields if not spec.rules]
        if not records:
            notes = ["The site's own request for the list gave an empty one."]
        kept = records if self._limit else records[: feed.first or None]
        return stop.noted(Answer(self._url, kept, Debug(mask_urls(self._url)), tuple(notes)))

    async def fetched(self) -> Verdict | None:
        if self._steps:
            return None
        async with borrow(self._bus, self._run.session, "fetch", self._url, self._fresh) as tab:
            return await self._fetch(tab)

    async def _fetch(self, tab: BorrowedTab) -> Verdict | None:
        how = {"keep": self._run.witness, "number": 1 if self._limit else 0}
        sheet = await tab.fetch(self._url, self._recipe, **how)
        return judge(self._recipe.template, sheet) if sheet else None

    async def _by_fetching(self) -> Answer | _Short | None:
        if self._steps:
            return None
        async with borrow(self._bus, self._run.session, "fetch", self._url) as tab:
            if not (first := await self._fetch(tab)):
                return None
            try:
                answer = checked(self._run, first)
            except CommandError as error:
                if error.code in _FINAL:
                    raise
                return None  # unlike the taught page, it may need its scripts
            if self._run.witness and answer.records and not answer.notes:
                answer = await with_places(tab, self._recipe.template, answer, is_fetched=True)
        if not (size := len(answer.records)):
            return None
        if not self._limit or size >= self._limit:
            return answer
        paging, onward = self._recipe.paging or Paging(), first.sheet.onward
        known = paging.way == "link" or self._is_whole(size, paging.whole)
        if not first.sheet.scripted or (known and not paging.scrolls):
            async with borrow(self._bus, self._run.session, "fetch", self._url) as tab:
                walk = Walk(tab, self._recipe, first, self._limit, self._progress)
                if await walk.by_fetching(onward):
                    return walk.answer
        return _Short(size, bool(onward and onward.url))

    async def rendered(self) -> Verdict:
        async with borrow(self._bus, self._run.session, "render", self._url, self._fresh) as tab:
            return await arrive(tab, self._run)

    async def _render(self, limit: int | None, short: _Short | None) -> Answer:
        run, recipe = replace(self._run, limit=limit), self._recipe
        async with borrow(self._bus, run.session, "render", self._url) as tab:
            answer = checked(run, first := await arrive(tab, run))
            if run.witness and answer.records and not answer.notes:
                answer = await with_places(tab, recipe.template, answer)
            shown = Shown(self._url, self._query, answer.records)
            if limit and 0 < (size := len(answer.records)) < limit:
                known = recipe.paging or Paging()
                is_settled = known.way or self._is_whole(size, known.whole)
                walk = Walk(tab, recipe, first, limit, self._progress)
                await walk.by_rendering(scrolls=known.scrolls or not is_settled)
                answer, seen = walk.answer, walk.paging
                shown = walk.shown(self._url, self._query)
                if seen.way == "link" and recipe.route == "fetch" and not (short and short.links):
                    seen = replace(seen, way="click")  # a script makes the link
                if (short or recipe.route != "fetch") and (paging := _merged(known, seen)) != known:
                    self._recipe = recipe = replace(recipe, paging=paging)
            feed = None
            if recipe.feed and answer.records:
                with Stop().catching():
                    feed = await revised(tab, recipe.feed, recipe.template, shown)
        if feed and await self._stands_alone(feed, answer):
            self._recipe = replace(recipe, feed=feed)
        return answer

    async def _stands_alone(self, feed: Feed, shown: Answer) -> bool:
        """The self-test of a request that has changed since it had one."""
        old = self._recipe.feed
        if old and (feed.request, feed.slots) == (old.request, old.slots):
            return True
        run = Run(
            self._run.session, replace(self._recipe, feed=feed), self._run.url, self._run.query
        )
        with Stop().catching():
            if isinstance(
                given := await Replay(self._context, run, self._progress).by_feed(), Answer
            ):
                size = min(len(given.records), len(shown.records))
                return size > 0 and given.records[:size] == shown.records[:size]
        return False

    def _is_whole(self, size: int, whole: int) -> bool:
        """A longer list has had no second page. One just as long may be a full page elsewhere."""
        is_taught_page = self._run.url == self._recipe.url and self._run.query is None
        return size < whole or (size == whole and is_taught_page)


def _merged(known: Paging, seen: Paging) -> Paging:
    way, scrolls = seen.way or known.way, seen.scrolls or known.scrolls
    return Paging(way, scrolls, 0 if way or scrolls else max(known.whole, seen.whole))
