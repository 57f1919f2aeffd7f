"""Finds where a JSON reply holds the records that a page shows, and reads them from there."""

import html
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote, urljoin

from tabwright.extraction.json_api.request_tree import follow, leaves
from tabwright.extraction.values.shapes import fits
from tabwright.extraction.values.types import convert
from tabwright.messages.base import Record
from tabwright.messages.recipe import Feed, Field, Path, Pick, Template

PICKS_KEPT = 4
SHORT_AFFIX = 3

_TAG = re.compile(r"</?([a-z][a-z0-9]*)[^<>]*>", re.IGNORECASE)
_BLOCK = re.compile(r"p|br|div|li|h\d|t[dr]", re.IGNORECASE)

Picks = dict[str, tuple[Pick, ...]]


def find(
    reply: Any, template: Template, records: list[Record], base: str
) -> tuple[Path | None, Picks] | None:
    """The path of the array that begins with the records, and each field's path within a row."""
    taught = [spec for spec in template.fields if spec.rules]
    for path in _arrays(reply, ()) if template.records else [None]:
        items = items_of(reply, path) or []
        if len(items) < len(records):
            continue
        picks = {}
        for spec in taught:
            if not (found := _picks(spec, items, [record[spec.name] for record in records], base)):
                break
            picks[spec.name] = found
        else:
            return path, picks
    return None


def items_of(reply: Any, rows: Path | None) -> list[Any] | None:
    found = [reply] if rows is None else follow(reply, rows)
    return found if isinstance(found, list) else None


def records_of(feed: Feed, template: Template, reply: Any, base: str) -> list[Record] | None:
    """The reply's records. None if any value is doubtful, so that the page must be rendered."""
    if (items := items_of(reply, feed.rows)) is None:
        return None
    records = []
    for item in items:
        record = dict.fromkeys(spec.name for spec in template.fields)
        for spec in template.fields:
            values = [_read(pick, spec, item, base) for pick in feed.picks.get(spec.name, ())]
            if not values:
                continue
            value = record[spec.name] = values[0]
            present = follow(item, feed.picks[spec.name][0].path) not in (None, "", [])
            if (
                any(other != value for other in values)
                or (value is None and present)
                or (isinstance(value, str) and not fits(spec.shape, value))
            ):
                return None
        if all(value is None for value in record.values()):
            return None
        records.append(record)
    return records


def _arrays(value: Any, path: Path) -> Iterator[Path]:
    if isinstance(value, list):
        yield path
    if isinstance(value, dict | list) and len(path) < 8:
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value[:3]):
            yield from _arrays(inner, (*path, key))


def _picks(spec: Field, items: list[Any], values: list[Any], base: str) -> tuple[Pick, ...]:
    """Every pick that gives all the values. Later reads require the picks to agree."""
    pairs = list(zip(items, values, strict=False))
    if not (first_pair := next(((item, v) for item, v in pairs if v is not None), None)):
        return ()
    varied = len({repr(value) for value in values if value is not None}) > 1
    proposals = dict.fromkeys(_proposals(spec, *first_pair, varied))
    fitting = [p for p in proposals if all(_read(p, spec, item, base) == v for item, v in pairs)]
    plain = [pick for pick in fitting if not (pick.before or pick.after)]
    return tuple({pick.path: pick for pick in reversed(plain or fitting)}.values())[-PICKS_KEPT:]


def _proposals(spec: Field, item: Any, value: Any, varied: bool) -> Iterator[Pick]:
    first = value[0] if isinstance(value, list) else value
    link = isinstance(first, str) and first.startswith(("http://", "https://"))
    for path, leaf in leaves(item):
        if spec.is_list:
            indexes = [at for at, key in enumerate(path) if key == 0]
            if not indexes:
                continue
            path = (*path[: indexes[-1]], "*", *path[indexes[-1] + 1 :])
        yield from (Pick(path, link=link), Pick(path, markup=True))
        text = convert(leaf, "string")
        if text and isinstance(first, str) and (text := _quoted(text) if link else text) in first:
            before, _, after = first.rpartition(text)
            # With only one distinct value, the text around it may not be the same in other records.
            affix = before + after
            if varied or link or (len(affix) <= SHORT_AFFIX and not any(map(str.isdigit, affix))):
                yield Pick(path, before, after, link=link)


def _read(pick: Pick, spec: Field, item: Any, base: str) -> Any:
    if not spec.is_list:
        return _value(pick, spec, follow(item, pick.path), base)
    at = pick.path.index("*")
    found = items_of(item, pick.path[:at]) or []
    return [_value(pick, spec, follow(one, pick.path[at + 1 :]), base) for one in found] or None


def _value(pick: Pick, spec: Field, leaf: Any, base: str) -> Any:
    if spec.kind != "string":
        return convert(leaf, spec.kind)
    text = convert(leaf, "string") or ""
    if pick.markup:
        text = html.unescape(_TAG.sub(lambda tag: " " * bool(_BLOCK.fullmatch(tag[1])), text))
    if not (text := " ".join(text.split())):
        return None
    if pick.before or pick.after:
        return pick.before + (_quoted(text) if pick.link else text) + pick.after
    try:
        return urljoin(base, _quoted(text)) if pick.link else text
    except ValueError:
        return None


def _quoted(text: str) -> str:
    return quote(text, safe="/:?#@!$&'()*+,;=%[]", errors="replace")
