"""Makes a page's JSON request without the page."""

import re
import time
from typing import Any

import msgspec

from tabwright.extraction.check import walls
from tabwright.extraction.driver import PageDriver
from tabwright.extraction.json_api import picks
from tabwright.extraction.json_api.request_tree import (
    Tree,
    address_parts,
    fetch_arguments,
    follow,
    parsed,
    put,
)
from tabwright.extraction.json_api.slots import cursor_in
from tabwright.extraction.json_api.value_kinds import are_usual, kinds_of
from tabwright.extraction.sheet import Facts
from tabwright.messages.base import Record, Value
from tabwright.messages.recipe import Feed, Recipe, Slot

_PAGE_SOURCES = ("cookie", "storage", "element", "script")
_PAST_THE_END = (400, 404, 416, 422)


class _Response(Value, frozen=True):
    status: int
    text: str
    retry_after: str


def serves(feed: Feed, url: str, query: str | None, entered: dict[str, str]) -> bool:
    """Whether the feed works for this URL: it differs from the learned one only in `free` parts."""
    page = address_parts(url, query, entered)
    return bool(query) == any(slot.source == "query" for slot in feed.slots) and all(
        key in page if key in feed.free else page.get(key) == feed.page.get(key)
        for key in feed.page | page
    )


class FeedClient:
    """Requests a feed's pages in turn. None means a doubtful reply, so the caller must render."""

    def __init__(
        self,
        tab: PageDriver,
        recipe: Recipe,
        feed: Feed,
        url: str,
        query: str | None,
        entered: dict[str, str],
    ) -> None:
        self._entered = entered
        self._tab, self._recipe, self._feed, self._url, self._query = tab, recipe, feed, url, query
        self._reply: Any = None
        self._cursors: set[str] = set()
        self._seen: set[bytes] = set()
        self._sizes: list[int] = []

    @property
    def pages(self) -> int:
        return len(self._sizes)

    @property
    def total(self) -> int | None:
        found = follow(self._reply, self._feed.total) if self._feed.total else None
        return found if isinstance(found, int) else None

    async def next_page(self) -> list[Record] | None:
        """The next page's records that no earlier page had. Empty after the last page."""
        feed, paging_slots = self._feed, self._feed.turn if self.pages else ()
        cursors = [cursor_in(self._reply, slot) for slot in paging_slots if slot.source == "cursor"]
        if None in cursors:
            return []
        if cursors and repr(cursors) in self._cursors:
            return None
        self._cursors.add(repr(cursors))
        await self._tab.park(self._url)
        response = await self._send(paging_slots, refetch_page=False)
        has_cookie = any(slot.source == "cookie" for slot in feed.slots)
        if has_cookie and (response is None or response.status in (401, 403, 419)):
            response = await self._send(paging_slots, refetch_page=True)
        if response is None:
            return None
        was_short = bool(self._sizes) and self._sizes[-1] < self._sizes[0]
        if (
            self.pages
            and not cursors
            and response.status in (_PAST_THE_END if was_short else (404,))
        ):
            return []
        if response.status == 429 or (self.pages and response.status >= 500):
            walls.check_status(response.status, Facts(self._url, excerpt=response.text[:300]))
        reply = parsed(response.text) if response.status == 200 else None
        records = picks.records_of(feed, self._recipe.template, reply, self._url)
        if records is None or not are_usual(kinds_of(feed, reply, self._query), feed):
            return None
        self._reply = reply
        self._sizes.append(len(records))
        items = picks.items_of(reply, feed.rows) or ()
        keys = [_identity(item, record) for item, record in zip(items, records, strict=True)]
        fresh = [record for key, record in zip(keys, records, strict=True) if key not in self._seen]
        self._seen.update(keys)
        return fresh

    async def _send(self, paging_slots: tuple[Slot, ...], refetch_page: bool) -> _Response | None:
        slots = {slot.at: slot for slot in (*self._feed.slots, *paging_slots)}.values()
        from_page = [slot for slot in slots if slot.source in _PAGE_SOURCES]
        arguments = {
            "url": self._url,
            "charset": self._recipe.charset,
            "places": from_page,
            "anew": refetch_page,
        }
        texts = (
            await self._tab.invoke("json_api/request.js", "readTokenSources", arguments, list[Any])
            if from_page
            else []
        )
        contents, tree = dict(zip(from_page, texts, strict=True)), self._feed.request
        for slot in slots:
            if (value := await self._value(slot, contents.get(slot))) is None:
                return None
            text = f"{slot.before}{value}{slot.after}"
            number = slot.is_number and re.fullmatch(r"-?[0-9]{1,30}", text)
            tree = put(tree, slot.at, int(text) if number else text)
        return await self._request(tree)

    async def _request(self, tree: Tree, **overrides: str) -> _Response | None:
        arguments = fetch_arguments(tree, self._url) | overrides
        await self._tab.page.await_turn(self._url)
        response = await self._tab.invoke_optional(
            "json_api/request.js", "request", arguments, _Response
        )
        if response:
            await self._tab.pause_if_asked(self._url, response.status, response.retry_after)
        return response

    async def _value(self, slot: Slot, content: str | None) -> object:
        match slot.source:
            case "query":
                return self._query.lower() if self._query and slot.lower else self._query
            case "page":
                return address_parts(self._url, self._query, self._entered).get(slot.key)
            case "clock":
                return int(time.time() * slot.start)
            case "count":
                return slot.start + slot.step * (self.pages - 1)
            case "cursor":
                return cursor_in(self._reply, slot)
            case "request":
                plain = {"method": "GET", "origin": "", "path": [], "query": {}, "header": {}}
                given = await self._request(
                    plain | {"cookies": self._feed.request["cookies"]}, url=slot.key
                )
                content = given.text if given and given.status == 200 else None
        return follow(parsed(content), slot.path) if content and slot.path else content


def _identity(item: Any, record: Record) -> bytes:
    """A key for finding repeated rows. An id is not enough: some restart at 1 on each page."""
    has_id = isinstance(item, dict) and "id" in item
    return msgspec.json.encode([item["id"], record] if has_id else item)
