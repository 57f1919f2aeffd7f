"""Finds the request behind a rendered page, and keeps it true to what later pages show."""

import time
from dataclasses import dataclass

from msgspec.structs import replace

from tabwright.core.masking import mask_urls
from tabwright.extraction.driver import PageDriver
from tabwright.extraction.json_api import picks, value_kinds
from tabwright.extraction.json_api.request_tree import address_parts, parsed, put, tree_of
from tabwright.extraction.json_api.slots import for_sibling, paging_slots, with_slots
from tabwright.messages.base import Record
from tabwright.messages.recipe import Feed, Path, Slot, Template
from tabwright.messages.tab import Exchange

KINDS_KEPT = 1000
ROWS_COMPARED = 150


@dataclass(frozen=True)
class RenderedList:
    """What a rendered page showed for a request."""

    url: str
    query: str | None
    records: list[Record]
    ended: bool = False
    """The list was followed to its end."""
    first: int = 0
    """How many records the first page had, if it was left by a pager."""


def lengths(exchanges: list[Exchange], template: Template, shown: RenderedList) -> list[int]:
    """How many rows each reply has that begins with the records."""
    replies = (parsed(exchange.reply) for exchange in exchanges)
    return [
        len(picks.items_of(reply, found[0]) or ())
        for reply in replies
        if (found := picks.find(reply, template, shown.records, shown.url))
    ]


async def find_feed(
    tab: PageDriver, exchanges: list[Exchange], template: Template, first: int, shown: RenderedList
) -> Feed | None:
    """`first` is how many of the records the page showed before it was scrolled or paged."""
    page = address_parts(shown.url, shown.query)
    for exchange in exchanges:
        reply = parsed(exchange.reply)
        if not (start := picks.find(reply, template, shown.records[:first], shown.url)):
            continue
        size = len(picks.items_of(reply, start[0]) or ())
        if found := picks.find(reply, template, shown.records[:size], shown.url):
            blank = Feed({}, (), page, *found, usual=(), ahead=size > first)
            if feed := await _confirmed(tab, blank, exchanges, exchange, template, shown, False):
                return feed
    return None


async def revise_feed(tab: PageDriver, feed: Feed, template: Template, shown: RenderedList) -> Feed:
    """After a page had to be rendered: what it shows of the request's other uses."""
    exchanges = await tab.page.exchanges()
    for exchange in exchanges:
        if new := await _confirmed(tab, feed, exchanges, exchange, template, shown, feed.ahead):
            return new
    return feed


async def _confirmed(
    tab: PageDriver,
    feed: Feed,
    exchanges: list[Exchange],
    exchange: Exchange,
    template: Template,
    shown: RenderedList,
    known_ahead: bool,
) -> Feed | None:
    """The feed made from this exchange, if that gives just what the page showed."""
    reply, tree = parsed(exchange.reply), tree_of(exchange)
    records = picks.records_of(feed, template, reply, shown.url)
    if not records or not tree or mask_urls(shown.url) != shown.url:
        return None
    # A reply with more than the page shows may be one that the page filters.
    unseen = len(records) > len(shown.records)
    if not _agree(records, shown.records) or (
        unseen and (shown.ended or not (known_ahead or len(shown.records) >= ROWS_COMPARED))
    ):
        return None
    page, place = address_parts(shown.url, shown.query), exchanges.index(exchange)
    if not (found := await with_slots(tab, tree, exchanges[: place + 1], page, shown.query)):
        return None
    request, slots = found
    # One search cannot tell its term from a constant that happens to be the same word.
    if feed.request and _asked(slots) != _asked(feed.slots):
        return None
    placed = for_sibling(feed, request, page)
    if placed is None or bool(shown.query) != bool(_asked(slots)):
        return None
    for slot in placed:
        request = put(request, slot.at, "")
    feed = replace(
        feed,
        request=request,
        slots=slots + placed,
        page=page,
        free=tuple(sorted({slot.key for slot in placed})),
        first=shown.first if 0 < shown.first < len(records) else feed.first,
    )
    pages, gathered = [(tree, reply)], list(records)
    for later in exchanges[place + 1 :] if feed.rows is not None else ():
        reply, tree = parsed(later.reply), tree_of(later)
        more = picks.records_of(feed, template, reply, shown.url) or []
        known = set(map(repr, gathered)) if more else set()
        more = [record for record in more if repr(record) not in known]
        if tree and more and _agree(gathered + more, shown.records):
            pages.append((tree, reply))
            gathered += more
    if len(pages) > 1 and len(shown.records) > len(records):
        feed = replace(feed, turn=paging_slots(feed, pages, len(records)))
    elif shown.ended and len(shown.records) == len(records):
        feed = replace(feed, whole=max(feed.whole, len(records)))
    seen = {kind for _, reply in pages for kind in value_kinds.kinds_of(feed, reply, shown.query)}
    usual = value_kinds.merged(seen, feed)
    return (
        replace(feed, usual=usual, audited=int(time.time())) if len(usual) <= KINDS_KEPT else None
    )


def _asked(slots: tuple[Slot, ...]) -> set[Path]:
    return {slot.at for slot in slots if slot.source == "query"}


def _agree(one: list[Record], other: list[Record]) -> bool:
    return all(a == b for a, b in zip(one, other, strict=False))
