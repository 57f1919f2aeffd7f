"""Finds the JSON request behind a rendered page, and updates it from later renderings."""

import re
import time
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace

from tabwright.core.masking import mask_urls
from tabwright.extraction.driver import PageDriver
from tabwright.extraction.json_api import picks, value_kinds
from tabwright.extraction.json_api.request_tree import address_parts, leaves, parsed, put, tree_of
from tabwright.extraction.json_api.slots import for_sibling, paging_slots, with_slots
from tabwright.messages.base import Record
from tabwright.messages.recipe import Feed, Path, Slot, Template
from tabwright.messages.tab import Exchange

KINDS_KEPT = 1000
ROWS_COMPARED = 150

_TOTAL = re.compile(r"^(?!.*(pages|page_?count)).*(total|count|found|hits)", re.IGNORECASE)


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
    total: int | None = None
    """The count of records that it states."""
    entered: dict[str, str] = field(default_factory=dict)
    """The arguments that steps entered on the way."""


def reply_sizes(exchanges: list[Exchange], template: Template, rendered: RenderedList) -> list[int]:
    """The row count of each reply whose rows begin with the rendered records."""
    replies = (parsed(exchange.reply) for exchange in exchanges)
    return [
        len(picks.items_of(reply, found[0]) or ())
        for reply in replies
        if (found := picks.find(reply, template, rendered.records, rendered.url))
    ]


async def find_feed(
    tab: PageDriver,
    exchanges: list[Exchange],
    template: Template,
    first: int,
    rendered: RenderedList,
) -> Feed | None:
    """`first` is how many of the records the page showed before it was scrolled or paged."""
    page = address_parts(rendered.url, rendered.query, rendered.entered)
    for exchange in exchanges:
        reply = parsed(exchange.reply)
        if not (start := picks.find(reply, template, rendered.records[:first], rendered.url)):
            continue
        size = len(picks.items_of(reply, start[0]) or ())
        if found := picks.find(reply, template, rendered.records[:size], rendered.url):
            blank = Feed({}, (), page, *found, usual=(), ahead=size > first)
            if feed := await _confirmed(tab, blank, exchanges, exchange, template, rendered, False):
                return feed
    return None


async def revise_feed(
    tab: PageDriver, feed: Feed, template: Template, rendered: RenderedList
) -> Feed:
    """Update the feed from the requests of a page that has just been rendered."""
    exchanges = await tab.page.exchanges()
    for exchange in exchanges:
        if new := await _confirmed(tab, feed, exchanges, exchange, template, rendered, feed.ahead):
            return new
    return feed


async def _confirmed(
    tab: PageDriver,
    feed: Feed,
    exchanges: list[Exchange],
    exchange: Exchange,
    template: Template,
    rendered: RenderedList,
    known_ahead: bool,
) -> Feed | None:
    """The feed rebuilt from this exchange, if its reply gives just the rendered records."""
    reply, tree = parsed(exchange.reply), tree_of(exchange)
    records = picks.records_of(feed, template, reply, rendered.url)
    if not records or not tree or mask_urls(rendered.url) != rendered.url:
        return None
    # If the reply has more rows than the page shows, the page may be filtering them.
    has_extra_rows = len(records) > len(rendered.records)
    if not _agree(records, rendered.records) or (
        has_extra_rows
        and (rendered.ended or not (known_ahead or len(rendered.records) >= ROWS_COMPARED))
    ):
        return None
    page, index = (
        address_parts(rendered.url, rendered.query, rendered.entered),
        exchanges.index(exchange),
    )
    if not (found := await with_slots(tab, tree, exchanges[: index + 1], page, rendered.query)):
        return None
    request, slots = found
    # The term must be where it was before: one search cannot tell it from an equal constant.
    if feed.request and _query_paths(slots) != _query_paths(feed.slots):
        return None
    url_slots = for_sibling(feed, request, page)
    if url_slots is None or bool(rendered.query) != bool(_query_paths(slots)):
        return None
    for slot in url_slots:
        request = put(request, slot.at, "")
    feed = replace(
        feed,
        request=request,
        slots=slots + url_slots,
        page=page,
        free=tuple(sorted({slot.key for slot in url_slots})),
        first=rendered.first if 0 < rendered.first < len(records) else feed.first,
        total=_total_path(feed, reply, rendered.total),
    )
    pages, gathered = [(tree, reply)], list(records)
    for later in exchanges[index + 1 :] if feed.rows is not None else ():
        reply, tree = parsed(later.reply), tree_of(later)
        more = picks.records_of(feed, template, reply, rendered.url) or []
        known = set(map(repr, gathered)) if more else set()
        more = [record for record in more if repr(record) not in known]
        if tree and more and _agree(gathered + more, rendered.records):
            pages.append((tree, reply))
            gathered += more
    if len(pages) > 1 and len(rendered.records) > len(records):
        feed = replace(feed, turn=paging_slots(feed, pages, len(records)))
    elif rendered.ended and len(rendered.records) == len(records):
        feed = replace(feed, whole=max(feed.whole, len(records)))
    seen = {
        kind for _, reply in pages for kind in value_kinds.kinds_of(feed, reply, rendered.query)
    }
    usual = value_kinds.merged(seen, feed)
    return (
        replace(feed, usual=usual, audited=int(time.time())) if len(usual) <= KINDS_KEPT else None
    )


def _total_path(feed: Feed, reply: Any, total: int | None) -> Path | None:
    """Where the reply has the page's total. A page's size may equal it, so the key must name it."""
    if total is None or feed.rows is None:
        return feed.total
    found = (
        path
        for path, value in leaves(reply)
        if value == total and all(isinstance(key, str) for key in path)
        if _TOTAL.search("_".join(map(str, path)))
    )
    return next(found, None)


def _query_paths(slots: tuple[Slot, ...]) -> set[Path]:
    return {slot.at for slot in slots if slot.source == "query"}


def _agree(one: list[Record], other: list[Record]) -> bool:
    return all(a == b for a, b in zip(one, other, strict=False))
