"""Runs a crawl on the scheduler that batches use."""

from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing
from typing import Any

import anyio
from msgspec.structs import replace

from tabwright.actors.runtime.requests import parse_request
from tabwright.bulk.crawl.discovery import Discovery
from tabwright.bulk.crawl.frontier import Frontier, Page
from tabwright.bulk.crawl.scope import Scope
from tabwright.bulk.crawl.visitor import Visitor, page_of, request_for
from tabwright.bulk.inputs import Plain, has_lesson, teaching_request
from tabwright.bulk.retries import Retrier
from tabwright.bulk.scheduler import Scheduler, Spawn
from tabwright.bulk.site_queue import NotAsked
from tabwright.core.errors import CommandError, Trait, has_trait, invalid
from tabwright.core.lessons import after_teaching
from tabwright.core.masking import mask_urls
from tabwright.core.settings import Settings
from tabwright.core.url_patterns import origin_of
from tabwright.messages.request import Result
from tabwright.messages.visit import Visit

MAX_PAGES = 100_000
OPTIONS = ("session", "timeout")


def check_crawl(request: Plain, max_pages: int | None) -> None:
    parse_request(request)
    if unfit := {"target", "query", "write"} & {key for key, value in request.items() if value}:
        raise invalid(f"A crawl's request cannot have `{unfit.pop()}`.", "Leave it out.")
    if max_pages is not None and (type(max_pages) is not int or max_pages < 1):
        raise invalid("`max_pages` must be a whole number from 1.", "Correct it.")


class Crawler:
    def __init__(
        self, frontier: Frontier, scope: Scope, request: Plain, max_pages: int | None
    ) -> None:
        """`request` may have only `OPTIONS`, and the pages are then given as Markdown."""
        check_crawl(request, max_pages)
        self._frontier, self._scope, self._max_pages = frontier, scope, max_pages or MAX_PAGES
        self._options = {key: request[key] for key in OPTIONS if request.get(key)}
        self._request = {k: v for k, v in request.items() if k not in OPTIONS and v is not None}
        self._discovery = Discovery(frontier, scope)
        self._in_hand = self._read = 0
        self._changed, self._is_given_up = anyio.Event(), False

    async def outcomes(
        self, retrier: Retrier, settings: Settings, concurrency: int, spawn: Spawn
    ) -> AsyncGenerator[tuple[str, Result], None]:
        """Each page's address and Result, once stored. The caller reopens an old frontier."""
        self._discovery.start()
        self._read = self._frontier.count("done", "to_call")
        visitor = Visitor(retrier, self._options, self._scope.robots)
        scheduler = Scheduler[Page](visitor, settings, concurrency, spawn, self._request_for)
        pages = self._pages(visitor, scheduler, 2 * concurrency)
        async with aclosing(scheduler.outcomes(pages, {}, ordered=False)) as outcomes:
            async for task, result in outcomes:
                with self._frontier.transaction():
                    outcome = self._settle(task.input, result)
                self._in_hand -= 1
                self._changed.set()
                if outcome:
                    yield outcome

    def summary(self) -> dict[str, Any]:
        summary = self._frontier.summary()
        if summary["pending"] and self._read >= self._max_pages:
            summary["left_out"].append(
                {"reason": "max_pages", "count": summary["pending"], "urls": []}
            )
        cut = {each["reason"] for each in summary["left_out"]} & {"depth", "endless"}
        is_complete = not (cut or summary["pending"] or summary["again"] or summary["warnings"])
        return summary | {"complete": is_complete}

    async def _pages(
        self, visitor: Visitor, scheduler: Scheduler[Page], most: int
    ) -> AsyncIterator[Page]:
        while not self._is_given_up:
            self._changed = anyio.Event()
            if self._frontier.fact("home") and not self._frontier.fact("mapped"):
                await self._find_sitemaps(visitor)
            may_visit = self._read < self._max_pages
            # Which page teaches must not depend on which was the first to answer.
            is_teaching = has_lesson(self._request) and self._frontier.count("to_call")
            has_room = self._in_hand < (1 if is_teaching else most)
            if page := has_room and self._frontier.take(may_visit):
                if await self._admit(page, visitor, scheduler):
                    self._in_hand += 1
                    self._read += page.kind == "page"
                    yield page
            elif self._in_hand:
                await self._changed.wait()
            elif not (may_visit and self._discovery.settle_aliases()):
                return

    async def _find_sitemaps(self, visitor: Visitor) -> None:
        """Once the first page has shown which site this is."""
        if self._scope.sitemap and self._scope.depth != 0:
            url = self._frontier.fact("landed")
            declared = list((await visitor.robots_for(url)).sitemaps)
            for sitemap in declared or [f"{origin_of(url)}/sitemap.xml"]:
                self._discovery.add_sitemap(sitemap, bool(declared))
        self._frontier.note("mapped", True)

    async def _admit(self, page: Page, visitor: Visitor, scheduler: Scheduler[Page]) -> bool:
        if page.kind == "call":
            await self._teach(page, scheduler)
        if page.kind != "page":
            return True
        try:
            state = (
                "endless"
                if self._discovery.is_endless(page)
                else "robots" * (not await visitor.is_allowed(page.url))
            )
        except CommandError as error:
            if not page.depth:
                raise
            self._discovery.warn(error.message)
            self._frontier.repeat(page)
            state = "robots"
        if state and not page.depth:
            self._frontier.mark(page, "pending")
            message = f"The site's robots.txt forbids {mask_urls(page.url)}."
            raise invalid(message, "Turn `robots` off, if you may crawl it all the same.")
        if state:
            self._frontier.mark(page, state)
        return not state

    async def _teach(self, page: Page, scheduler: Scheduler[Page]) -> None:
        """Examples that name no page of their own are those of the first page that matches."""
        request = self._request
        if not (has_lesson(request) or request.get("example_pages")):
            return
        if not self._frontier.fact("taught"):
            lesson = teaching_request(request) or request | {"target": {"url": page.url}}
            await scheduler.teach(lesson | {"follow": request.get("follow")})
            self._frontier.note("taught", True)
        self._request = after_teaching(request)

    def _request_for(self, page: Page) -> Plain:
        if page.kind == "call":
            return self._request | {"target": {"url": page.url}}
        if page.kind == "sitemap":
            return request_for(page.url, Visit(kind="sitemap"))
        # Whether it matches is known only after its redirects.
        return request_for(page.url, Visit(content=not self._request, is_start=not page.depth))

    def _settle(self, page: Page, result: Result) -> tuple[str, Result] | None:
        frontier, url = self._frontier, page.url
        if isinstance(result, NotAsked):
            frontier.mark(page, "to_call" if page.kind == "call" else "pending")
            self._discovery.warn(result.error or "")
            self._is_given_up = True
            return None
        if page.kind == "sitemap":
            if result.data:
                self._discovery.from_sitemap(page, page_of(result))
            elif page.depth:
                self._discovery.warn(f"A sitemap could not be read: {result.error}")
            frontier.mark(page, "done")
            return None
        if page.kind == "page" and result.data:
            seen = page_of(result)
            if not page.depth:
                frontier.note("landed", seen.url)
            if not (own := self._discovery.from_page(page, seen)):
                self._read -= 1
                return None
            if not self._scope.is_wanted(url := own):
                return None
            if self._request:
                frontier.mark(page, "to_call")
                return None
            record = {"url": mask_urls(url), "title": seen.title, "content": seen.content}
            result = replace(result, data={"results": [record]})
        elif page.kind == "page" and result.reason == "unsupported" and page.depth:
            self._read -= 1
            frontier.mark(page, "no_page")
            return None
        else:
            frontier.mark(page, "done")
            if has_trait(result.reason, Trait.TRANSIENT) or (result.reason and not page.depth):
                frontier.repeat(page)
            if page.depth and not self._scope.is_wanted(url):
                if result.reason != "not_found":
                    self._discovery.warn(f"The links of {url} were not read: {result.error}")
                return None
        frontier.record(page, mask_urls(url), result)
        return mask_urls(url), result
