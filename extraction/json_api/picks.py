"""Finds where a JSON reply holds the records that a page shows, and reads them from there."""

import html
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any
from urllib.parse import quote, urljoin

from tabwright.extraction.json_api.request_tree import follow, leaves
from tabwright.extraction.read.sources import dotted
from tabwright.extraction.read.votes import confidence_if_unanimous
from tabwright.extraction.values import iso
from tabwright.extraction.values.nesting import is_money, joined
from tabwright.extraction.values.shapes import fits
from tabwright.extraction.values.types import DATED, PLAIN_KINDS, convert
from tabwright.messages.base import Record
from tabwright.messages.evidence import Evidence
from tabwright.messages.recipe import Feed, Field, Path, Pick, Template

PICKS_KEPT = 4
SHORT_AFFIX = 3

_TAG = re.compile(r"</?([a-z][a-z0-9]*)[^<>]*>", re.IGNORECASE)
_BLOCK = re.compile(r"p|br|div|li|h\d|t[dr]", re.IGNORECASE)

_BREAK = re.compile(
    r"[^>\s]\s*(<[^<>]*>\s*)*?<(p|br|li|div|h\d|pre)\b[^<>]*>\s*(<[^<>]*>\s*)*[^<\s]", re.I
)

Picks = dict[str, tuple[Pick, ...]]


def find(
    reply: Any, template: Template, records: list[Record], base: str
) -> tuple[Path | None, Picks] | None:
    """The path of the array that begins with the records, and each field's path within a row."""
    for path in _arrays(reply, ()) if template.records else [None]:
        items = items_of(reply, path) or []
        if len(items) >= len(records) and (picks := _all_picks(template, items, records, base, "")):
            return path, picks
    return None


def _all_picks(
    template: Template, items: list[Any], records: list[Record], base: str, path: str
) -> Picks | None:
    picks: Picks = {}
    for spec in (spec for spec in template.fields if spec.is_taught):
        here, values = joined(path, spec.name), [record[spec.name] for record in records]
        if spec.items:
            found = _inner_picks(spec.items, items, values, base, here)
        else:
            found = {here: own} if (own := _picks(spec, items, values, base)) else None
        if not found:
            return None
        picks |= found
    return picks


def _inner_picks(
    template: Template, items: list[Any], values: list[Any], base: str, path: str
) -> Picks | None:
    """The list's own pick is the path of its array."""
    pairs = [(item, value or []) for item, value in zip(items, values, strict=False)]
    for array in _arrays(next((item for item, value in pairs if value), None), ()):
        inner = [items_of(item, array) or [] for item, _ in pairs]
        if [len(each) for each in inner] == [len(value) for _, value in pairs]:
            records = [record for _, value in pairs for record in value]
            if found := _all_picks(template, list(chain(*inner)), records, base, path):
                return {path: (Pick(array),), **found}
    return None


def items_of(reply: Any, rows: Path | None) -> list[Any] | None:
    found = [reply] if rows is None else follow(reply, rows)
    return found if isinstance(found, list) else None


def records_of(feed: Feed, template: Template, reply: Any, base: str) -> list[Record] | None:
    """The reply's records. None if any value is doubtful, so that the page must be rendered."""
    if (items := items_of(reply, feed.rows)) is None:
        return None
    return _records(feed.picks, template, items, base, "")


def _records(
    picks: Picks, template: Template, items: list[Any], base: str, path: str
) -> list[Record] | None:
    records = []
    for item in items:
        record: Record = dict.fromkeys(spec.name for spec in template.fields)
        for spec in template.fields:
            if not (own := picks.get(here := joined(path, spec.name))):
                continue
            if spec.items:
                # A reply that has no such array may have it under another key.
                inner = items_of(item, own[0].path)
                found = None if inner is None else _records(picks, spec.items, inner, base, here)
                if found is None:
                    return None
                record[spec.name] = found or None
                continue
            values = [_read(pick, spec, item, base) for pick in own]
            value = record[spec.name] = values[0]
            present = follow(item, own[0].path) not in (None, "", [])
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


def evidence_of(picks: Picks, template: Template, record: Record) -> dict[str, Evidence]:
    def walk(
        template: Template, record: Record, path: str, place: str
    ) -> Iterator[tuple[str, Evidence]]:
        for spec in template.fields:
            if own := picks.get(here := joined(path, spec.name)):
                sure = spec.confidence if spec.items else confidence_if_unanimous(spec)
                source = f"the site's JSON reply at {dotted(own[0].path)}"
                yield joined(place, spec.name), Evidence(sure, source)
                for at, item in enumerate(record[spec.name] or ()) if spec.items else ():
                    assert spec.items
                    yield from walk(spec.items, item, here, joined(place, spec.name, at))

    return dict(walk(template, record, "", ""))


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
        if spec.kind == "money":
            codes = [at for at, other in leaves(item) if other == first["currency"]]
            yield from (Pick(path, currency=at) for at in codes)
            yield from (
                [Pick(path, after=first["currency"])] if first["currency"] and not codes else ()
            )
            continue
        yield from (Pick(path, link=link), Pick(path, markup=True))
        text = convert(leaf, "string")
        if (
            spec.kind == "string"
            and text
            and isinstance(first, str)
            and (text := _quoted(text) if link else text) in first
        ):
            before, _, after = first.rpartition(text)
            # With only one distinct value, the text around it may not be the same in other records.
            affix = before + after
            if varied or link or (len(affix) <= SHORT_AFFIX and not any(map(str.isdigit, affix))):
                yield Pick(path, before, after, link=link)


def _read(pick: Pick, spec: Field, item: Any, base: str) -> Any:
    if spec.kind == "money":
        amount = convert(follow(item, pick.path), "number")
        code = follow(item, pick.currency) if pick.currency else pick.after
        money = {"amount": amount, "currency": code}
        return money if code and is_money(money) and not spec.is_list else None
    if not spec.is_list:
        return _value(pick, spec, follow(item, pick.path), base)
    at = pick.path.index("*")
    found = items_of(item, pick.path[:at]) or []
    return [_value(pick, spec, follow(one, pick.path[at + 1 :]), base) for one in found] or None


def _value(pick: Pick, spec: Field, leaf: Any, base: str) -> Any:
    if spec.kind in PLAIN_KINDS:
        return _dated(spec, leaf)
    if spec.kind != "string":
        return convert(leaf, spec.kind)
    text = convert(leaf, "string") or ""
    if pick.markup:
        # Only the page can tell which of its breaks are kept.
        if any(rule.lines for rule in spec.rules) and _BREAK.search(text):
            return None
        text = html.unescape(_TAG.sub(lambda tag: " " * bool(_BLOCK.fullmatch(tag[1])), text))
    if not (text := " ".join(text.split())):
        return None
    if pick.before or pick.after:
        return pick.before + (_quoted(text) if pick.link else text) + pick.after
    try:
        return urljoin(base, _quoted(text)) if pick.link else text
    except ValueError:
        return None


def _dated(spec: Field, leaf: Any) -> str | None:
    """Only from ISO 8601, as a reply has no language. Markdown needs the page."""
    if spec.kind not in DATED or not isinstance(leaf, str):
        return None
    if spec.kind == "duration":
        return iso.duration_of(leaf)
    if spec.kind == "date":
        return leaf[:10] if iso.moment_of(leaf) else None
    return iso.moment_text(leaf) if iso.kind_of(leaf) == "date-time" else None


def _quoted(text: str) -> str:
    return quote(text, safe="/:?#@!$&'()*+,;=%[]", errors="replace")
