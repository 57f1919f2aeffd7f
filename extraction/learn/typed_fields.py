"""Settles what a page leaves open about fields of dates, durations, money and Markdown."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from anyio import to_thread
from msgspec.structs import replace

from tabwright.extraction.driver import PageDriver
from tabwright.extraction.learn.induction import field_input
from tabwright.extraction.meanings import dated
from tabwright.extraction.sheet import Cell, Locale
from tabwright.extraction.values import iso
from tabwright.extraction.values.comparison import is_markdown
from tabwright.extraction.values.nesting import is_money
from tabwright.extraction.values.types import DATED, items_of
from tabwright.messages.base import Record
from tabwright.messages.recipe import Field, Kind, Order

_ORDERS: dict[bool, tuple[Order, ...]] = {False: ("dmy", "mdy", "ymd"), True: ("hm", "ms")}


def items_shown(spec: Field, examples: Sequence[Record]) -> list[Any]:
    return [item for record in examples for item in items_of(record.get(spec.name))]


def is_in_iso(spec: Field, examples: Sequence[Record]) -> bool:
    """A guess gives a date as the page writes it."""
    return spec.kind in DATED and all(
        iso.kind_of(v) == spec.kind for v in items_shown(spec, examples)
    )


async def locale_of(tab: PageDriver) -> Locale:
    return await tab.invoke("read/locale.js", "pageLocale", tab.shadows, Locale)


async def as_shown(
    tab: PageDriver, spec: Field, examples: Sequence[Record]
) -> tuple[Field, dict[str, Any]]:
    """The field, and its input for `js/learn/induce.js`.

    Text in ISO 8601 or in Markdown asks for that kind, if the page has it in another form.
    """
    items = items_shown(spec, examples)
    kinds = {iso.kind_of(item) for item in items}
    if (kind := kinds.pop() if len(kinds) == 1 else None) and spec.kind in (kind, "string"):
        spellings = await spelled(tab, kind, items)
        has_others = any(set(own) - {item} for item, own in spellings.items())
        if spec.kind == kind or (has_others and (kind == "date" or await _absent(tab, items))):
            spec = replace(spec, kind=kind)
            return spec, field_input(spec, examples) | {"spellings": spellings}
    elif spec.kind == "string" and await _absent(tab, list(filter(is_markdown, items))):
        spec = replace(spec, kind="markdown")
    return spec, field_input(spec, examples)


async def spelled(tab: PageDriver, kind: Kind, items: Sequence[str]) -> dict[str, list[str]]:
    """By each item that the page has, its spellings there."""
    texts = await tab.invoke("learn/examples/short_texts.js", "shortTexts", tab.shadows, list[str])
    locale, now = await locale_of(tab), tab.page.now()

    def search() -> dict[str, list[str]]:
        from tabwright.extraction.learn.spellings import spellings_of

        found = {item: spellings_of(item, kind, texts, locale, now) for item in set(items)}
        return {item: own for item, own in found.items() if own}

    return await to_thread.run_sync(search, abandon_on_cancel=True)


async def _absent(tab: PageDriver, items: Sequence[str]) -> bool:
    arguments = {"values": [(item, False) for item in items], "shadows": tab.shadows}
    return bool(items and await tab.invoke("learn/induce.js", "absent", arguments, list[Any]))


async def with_order(
    tab: PageDriver, spec: Field, cells: list[Cell], examples: Sequence[Record], locale: Locale
) -> Field:
    """`cells` has the field's readings as text. An order is taught if no other gives an example."""
    read, orders = (
        partial(dated, locale=locale, now=tab.page.now()),
        _ORDERS[spec.kind == "duration"],
    )

    def settle() -> Order:
        from tabwright.extraction.values.dates import order_shown

        texts = {text for cell in cells[:100] for own in cell for text in own}
        items = items_shown(spec, examples)
        fitting = set(orders)
        for text in texts:
            giving = {
                order
                for order in orders
                if any(iso.are_equal(item, read(text, spec, order).text) for item in items)
            }
            fitting &= giving or fitting
        # 25/03/2026 gives its date whatever order is asked for, and shows its own.
        shown = order_shown(texts, tab.page.now()) if spec.kind != "duration" else set()
        fitting = fitting & shown or fitting
        return fitting.pop() if len(fitting) == 1 else ""

    return replace(spec, order=await to_thread.run_sync(settle), language=locale.language)


def with_currency(spec: Field, examples: Sequence[Record], locale: Locale) -> Field:
    taught = {item["currency"] for item in items_shown(spec, examples) if is_money(item)} - {None}
    if len(taught) != 1:
        return spec
    currencies = tuple(dict.fromkeys((*taught, *locale.named)))
    return replace(spec, currencies=currencies, language=locale.language)
