"""Summarises the values that a reply has besides its fields, to notice unusual replies.

A page may hide a record for its state, take a discount off its price, or show an error in place of
an empty list. So a kind of value that has not been seen before is a reason to render the page.
"""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from tabwright.extraction.json_api.picks import items_of
from tabwright.extraction.json_api.request_tree import leaves
from tabwright.messages.recipe import Feed, Path

STATES_KEPT = 5
"""A key that has had more different words than this holds free text, and not a state."""

_STATUS = re.compile(r"(err(or)?|status|ret|result)?_?(code|no)?", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d]{1,16}")
_ANY = "text"


def kinds_of(feed: Feed, reply: Any, query: str | None) -> set[str]:
    picked = {pick.path for picks in feed.picks.values() for pick in picks}
    items, rows = items_of(reply, feed.rows) or [], feed.rows
    kinds = {
        f"{_path_pattern(path)}: {_kind(value, query)}"
        for item in items
        for path, value in leaves(item)
        if value not in (None, "") and path not in picked
    }
    for path, value in leaves(reply) if rows else ():
        if rows and path[: len(rows)] != rows and value not in (None, ""):
            if type(value) is int and _STATUS.fullmatch(str(path[-1])):
                kinds.add(f"/{_path_pattern(path)}: {value}")
            elif type(value) is not int:
                kinds.add(f"/{_path_pattern(path)}: {_kind(value, query)}")
            else:  # without known paging, a number above the row count suggests further pages
                beyond = value > len(items) and not feed.turn
                kinds.add(f"/{_path_pattern(path)}: {'more' if beyond else 'number'}")
    # The page may change the case of a term before sending it.
    return kinds | ({"query: capitals"} if query and query != query.lower() else set())


def are_usual(kinds: Iterable[str], feed: Feed) -> bool:
    usual = set(feed.usual)
    return all(kind in usual or _widened(kind) in usual for kind in kinds)


def merged(kinds: set[str], feed: Feed) -> tuple[str, ...]:
    kinds = kinds | set(feed.usual)
    kinds |= {kind.removesuffix("more") + "number" for kind in kinds if kind.endswith(": more")}
    words = Counter(_widened(kind) for kind in kinds if _widened(kind) != kind)
    wide = {kind for kind, count in words.items() if count > STATES_KEPT or kind in kinds}
    return tuple(sorted({_widened(k) if _widened(k) in wide else k for k in kinds}))


def without_words(feed: Feed) -> Feed:
    """The feed without its known words, which are page data. Relearning one takes a rendering."""
    return replace(feed, usual=tuple(kind for kind in feed.usual if _widened(kind) == kind))


def _kind(value: Any, query: str | None) -> str:
    if isinstance(value, str):
        return f"={value}" if _WORD.fullmatch(value) and value != query else _ANY
    return str(value) if isinstance(value, bool) else "number" if value else "zero"


def _widened(kind: str) -> str:
    path, is_word, _ = kind.rpartition(": =")
    return f"{path}: {_ANY}" if is_word else kind


def _path_pattern(path: Path) -> str:
    return ".".join(
        "*" if isinstance(key, int) or any(map(str.isdigit, key)) or len(key) > 40 else key
        for key in path
    )
