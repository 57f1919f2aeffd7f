"""Which parts of a request vary, and where their values come from."""

import re
import time
from collections.abc import Iterator
from itertools import pairwise
from typing import Any
from urllib.parse import parse_qs

from msgspec.structs import replace

from tabwright.core.masking import is_secret_name, mask_urls
from tabwright.extraction.driver import PageDriver
from tabwright.extraction.json_api.request_tree import (
    Tree,
    follow,
    leaves,
    name_of,
    parsed,
    put,
    without,
)
from tabwright.messages.base import Value
from tabwright.messages.recipe import Feed, Path, Slot, Source
from tabwright.messages.tab import Exchange

SHORTEST_TOKEN = 6

_SCHEME = re.compile(r"^[A-Za-z]+ ")
_HARMLESS = re.compile(r"[\w.-]{1,8}|[a-zA-Z][a-z_ -]{1,24}|[a-z]+/[\w.+-]+", re.ASCII)
_DATE = re.compile(
    r"(?<![0-9])20[0-9]{2}[-/]?[01][0-9][-/]?[0-3][0-9](?![0-9])|^1[0-9]{9}([0-9]{3})?$"
)
_RANDOM = re.compile(r"(?=.*\d)(?=.*[a-zA-Z])[\w.+/=|-]{16,}", re.ASCII)
_STABLE_ID_NAME = re.compile(r"hash|^ids?$|[a-z_]Ids?$|_ids?$|version")
_COUNTS = re.compile(
    r"page|offset|start|skip|from|limit|size|count|^(p|pn|o|n|num|rows|take|top|first)$",
    re.IGNORECASE,
)
_CURSORS = re.compile(r"cursor|next|after|token|continu|last|max|since|before|end", re.IGNORECASE)
_FIXED = ("method", "origin", "cookies")
_PLAIN = {("header", name) for name in ("accept", "content-type", "x-requested-with")}


class _TokenSource(Value, frozen=True):
    source: Source
    key: str
    attribute: str = ""


async def with_slots(
    tab: PageDriver, tree: Tree, exchanges: list[Exchange], page: dict[str, str], query: str | None
) -> tuple[Tree, tuple[Slot, ...]] | None:
    """The last exchange's request, with its search term, clock and tokens as slots.

    None if some other part looks secret, or may change from day to day.
    """
    slots, unexplained = list[Slot](), {}
    for at, value in leaves(tree):
        text = str(value)
        if at[0] in _FIXED or at in _PLAIN or value in (None, "") or isinstance(value, bool):
            continue
        if query and (
            found := re.fullmatch(rf"(\W*)({re.escape(query)})(\W*)", text, re.IGNORECASE)
        ):
            slots.append(
                Slot(at, "query", before=found[1], after=found[3], lower=found[2] != query)
            )
        elif ticks := _ticks(text):
            slots.append(Slot(at, "clock", start=ticks, is_number=isinstance(value, int)))
        elif not any(_is_url_part(text, part) for part in page.values()) or at[0] == "header":
            unexplained[at] = text
    tokens = {
        at: _SCHEME.sub("", text) for at, text in unexplained.items() if _may_be_token(at, text)
    }
    numbers = [text for at, text in unexplained.items() if _is_selecting_number(at, text)]
    arguments = {"values": [*tokens.values()], "figures": numbers}
    sources, in_markup = await tab.invoke(
        "json_api/request.js",
        "findTokenSources",
        arguments,
        tuple[list[tuple[_TokenSource, str]], list[str]],
    )
    sources += [
        (_TokenSource("request", exchange.url), exchange.reply)
        for exchange in exchanges[:-1]
        if exchange.method == "GET" and mask_urls(exchange.url) == exchange.url
    ]
    cookies = re.findall(
        rf"=([^;]{{{SHORTEST_TOKEN + 2},}})", exchanges[-1].headers.get("cookie", "")
    )
    for at, text in unexplained.items():
        token, name = tokens.get(at, ""), name_of(at)
        if len(token) >= SHORTEST_TOKEN and (slot := next(_token_slots(at, token, sources), None)):
            slots.append(replace(slot, before=text.removesuffix(token)))
        elif is_secret_name(name) or (at[0] == "header" and not _HARMLESS.fullmatch(text)):
            tree = without(tree, at)  # the self-test will show whether it is needed
        elif (
            any(cookie in text for cookie in cookies)
            or (_RANDOM.fullmatch(text) and not _STABLE_ID_NAME.search(name))
            or _DATE.search(text)
            or text in in_markup
        ):
            return None
    for slot in slots:
        tree = put(tree, slot.at, "")
    return tree, tuple(slots)


def _is_url_part(text: str, part: str) -> bool:
    """Whether the text is a part of the page's address, perhaps with an ending such as `.json`."""
    return bool(re.fullmatch(rf"{re.escape(part)}(\.[a-z]+)?", text))


def _may_be_token(at: Path, text: str) -> bool:
    if at[0] == "header" or is_secret_name(name_of(at)):
        return True
    return len(text) >= SHORTEST_TOKEN and bool(re.fullmatch(r"(?=.*\d)[\w.+/=|-]+", text))


def _is_selecting_number(at: Path, text: str) -> bool:
    """Whether the text is a number that selects the data, such as an id, and not a setting."""
    is_setting = _COUNTS.search(name_of(at)) or re.fullmatch(r"v|.*version", name_of(at))
    is_number = bool(re.fullmatch(r"[0-9]+(\.[a-z]+)?", text))
    return is_number and not is_setting and text not in ("0", "1")


def _ticks(text: str) -> int:
    """If the text is a current timestamp, its ticks per second (1 or 1000). Otherwise 0."""
    if not re.fullmatch(r"[0-9]{10,13}", text):
        return 0
    return next((ticks for ticks in (1, 1000) if abs(int(text) / ticks - time.time()) < 300), 0)


def _token_slots(at: Path, token: str, sources: list[tuple[_TokenSource, str]]) -> Iterator[Slot]:
    for source, text in sources:
        slot = Slot(at, source.source, source.key, source.attribute)
        if text == token:
            yield slot
        elif token in text and (root := parsed(text)) is not None:
            for path, value in leaves(root):
                # Paths through lists are skipped, as positions in a list change.
                if value == token and path and all(isinstance(key, str) for key in path):
                    yield replace(slot, path=path)


def differences(one: Tree, other: Tree) -> dict[Path, Any]:
    """The value in `other` at each path where the two trees differ."""
    ours, theirs = dict(leaves(one)), dict(leaves(other))
    return {
        at: theirs.get(at)
        for at in ours | theirs
        if ours.get(at) != theirs.get(at) and at[0] != "cookies"
    }


def for_sibling(feed: Feed, tree: Tree, page: dict[str, str]) -> tuple[Slot, ...] | None:
    """Slots that fill the request from the page's URL. None if the URL cannot explain a change."""
    changed = {k for k in feed.page | page if feed.page.get(k) != page.get(k)} - set(feed.free)
    slots = [slot for slot in feed.slots if slot.source == "page"]
    taken = {slot.at for slot in feed.slots}
    for at, value in differences(feed.request, tree).items() if changed else ():
        if at in taken:
            continue
        for key in changed & set(page):
            before, found, after = str(value).rpartition(page[key])
            was = follow(feed.request, at)
            if found and (key not in feed.page or str(was) == before + feed.page[key] + after):
                number = isinstance(value, int)
                slots.append(Slot(at, "page", key, before=before, after=after, is_number=number))
                break
        else:
            return None
    return tuple(slots) if changed <= {slot.key for slot in slots} else None


def paging_slots(feed: Feed, pages: list[tuple[Tree, Any]], size: int) -> tuple[Slot, ...]:
    """What changes from page to page, given the first few requests and replies of `size` rows."""
    renewed = {slot.at for slot in feed.slots}
    changing = dict.fromkeys(at for a, b in pairwise(pages) for at in differences(a[0], b[0]))
    slots = []
    for at in changing:
        values = [follow(tree, at) for tree, _ in pages]
        count, cursor = (
            _count_slot(at, values, size),
            _cursor_slot(at, values, pages, feed.rows or ()),
        )
        is_count = _COUNTS.search(name_of(at)) and not _CURSORS.search(name_of(at))
        if slot := (count or cursor) if is_count else (cursor or count):
            slots.append(slot)
        elif at not in renewed and follow(feed.request, at) is not None:
            return ()
    return tuple(slots)


def _count_slot(at: Path, values: list[Any], size: int) -> Slot | None:
    numbers = [int(str(v)) if re.fullmatch(r"[0-9]{1,9}", str(v)) else None for v in values]
    if (start := numbers[1]) is None:
        return None
    first = numbers[0] if numbers[0] is not None else start - (size if start >= size > 2 else 1)
    step = start - first
    if step in (1, size) and numbers[1:] == [start + step * n for n in range(len(numbers) - 1)]:
        return Slot(at, "count", start=start, step=step, is_number=isinstance(values[1], int))
    return None


def _cursor_slot(
    at: Path, values: list[Any], pages: list[tuple[Tree, Any]], rows: Path
) -> Slot | None:
    """A cursor taken from the previous reply: beside its rows, in its last row, or in a link."""
    reply, found = pages[0][1], []
    last = len(follow(reply, rows)) - 1
    for path, _ in leaves(reply):
        if path[: len(rows)] == rows:
            if path[len(rows)] != last:
                continue
            path = (*rows, -1, *path[len(rows) + 1 :])
        for key in ("", name_of(at)):
            slot = Slot(at, "cursor", key, path=path, is_number=isinstance(values[1], int))
            given = [cursor_in(before, slot) for _, before in pages[:-1]]
            if None not in given and given == [str(value) for value in values[1:]]:
                found.append(slot)
    return max(found, key=lambda slot: bool(_CURSORS.search(name_of(slot.path))), default=None)


def cursor_in(reply: Any, slot: Slot) -> str | None:
    if (value := follow(reply, slot.path)) in (None, "") or isinstance(value, bool | dict | list):
        return None
    if not slot.key:
        return str(value)
    found = parse_qs(str(value).partition("?")[2]).get(slot.key)
    return found[0] if found else None
