"""When an answer that was got without rendering can be trusted.

A script or a style sheet may change only some of a site's pages. So the page is rendered as well,
until the two ways have agreed on several pages, and afterwards for anything new.
"""

import math
import time
import zlib
from collections import Counter
from collections.abc import Iterable
from statistics import median
from urllib.parse import parse_qsl, urlsplit

from tabwright.extraction.read.starting_point import entered, query_of, starting_point
from tabwright.extraction.values.comparison import share_mentioning
from tabwright.messages.base import Record
from tabwright.messages.recipe import Earned, Recipe
from tabwright.messages.work import Run

PAGES_TO_EARN = 3
MARKS_KEPT = 2000
FAMILY = 6
"""With this many classes that differ only in their last word, such as tags, one more is not new."""


def needs_rendering(earned: Earned, page: str, marks: Iterable[str], audit_seconds: float) -> bool:
    """`page` is the address and the query."""
    if len(earned.pages) < PAGES_TO_EARN and _digest(page) not in earned.pages:
        return True
    return time.time() - earned.audited > audit_seconds or bool(_new_marks(earned, page, marks))


def with_agreement(earned: Earned, page: str, marks: Iterable[str]) -> Earned:
    pages = tuple(dict.fromkeys((*earned.pages, _digest(page))))[:PAGES_TO_EARN]
    known = (*earned.marks, *_new_marks(earned, page, marks))[-MARKS_KEPT:]
    return Earned(pages, known, int(time.time()))


def marks_of_reply(records: list[Record], query: str | None) -> tuple[str, ...]:
    """A JSON reply has a new mark if a price comes in cents one day, or it is for other words."""
    sizes = {
        name: [abs(n) for record in records if isinstance(n := record[name], int | float) and n]
        for name in (records[0] if records else ())
    }
    marks = [f"#{name} {math.log10(median(own)) // 2}" for name, own in sizes.items() if own]
    if query and not share_mentioning(records, query):
        marks.append(f".unmentioned-{query}")  # as a family, since some searches never mention it
    return tuple(marks)


def page_key(run: Run) -> str:
    return f"{starting_point(run)[0]}#{query_of(run) or ''}{entered(run) or ''}"


def _new_marks(earned: Earned, page: str, marks: Iterable[str]) -> list[str]:
    keys = (f"?{key}" for key, _ in parse_qsl(urlsplit(page).query, keep_blank_values=True))
    known = set(earned.marks)
    new = [mark for mark in dict.fromkeys(map(_stored, (*marks, *keys))) if mark not in known]
    if not new:
        return []
    families = Counter(mark.partition("-")[0] for mark in known)
    return [mark for mark in new if families[mark.partition("-")[0]] < FAMILY]


def _stored(mark: str) -> str:
    """A class may be made of a page's data, so only digests are kept: of its stem, and of it."""
    stem = mark.partition("-")[0] if mark.startswith(".") else mark
    return f"{_digest(stem)}-{_digest(mark)}"


def _digest(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):x}"


def agrees(recipe: Recipe, cheap: list[Record], first_page: list[Record], is_paged: bool) -> bool:
    if is_paged or (recipe.feed and recipe.feed.ahead):
        return bool(first_page) and cheap[: len(first_page)] == first_page[: len(cheap)]
    return cheap == first_page
