"""Rewrites what rules read of dates, durations, money and Markdown in one form for each.

Rules can then vote on a value that they read in different spellings. A reading comes from the page
as its text, a `SEAM`, and what `js/read/asides.js` found beside it.
"""

from collections.abc import Sequence
from datetime import datetime
from typing import TypeVar

from msgspec.structs import replace

from tabwright.extraction.sheet import Caveat, Cell, Locale, Objection, Rows
from tabwright.extraction.values import iso
from tabwright.extraction.values.comparison import fold
from tabwright.extraction.values.nesting import all_fields
from tabwright.extraction.values.numbers import number_in, parse_number
from tabwright.extraction.values.reading import Reading
from tabwright.extraction.values.types import PLAIN_KINDS
from tabwright.messages.recipe import Field, Order, Rule, Template

SEAM = "\u2063"

RowsT = TypeVar("RowsT", bound=Rows)
_Found = list[tuple[Rule, str, str]]
"""A cell's readings, the heaviest rule's first: each rule, its text, and what stood beside that."""


def has_meanings(template: Template) -> bool:
    return any(spec.kind in PLAIN_KINDS for _, spec in all_fields(template.fields))


def with_meanings(template: Template, sheet: RowsT, locale: Locale, now: datetime) -> RowsT:
    """It may load libraries and parse for long, so it belongs in a thread."""
    rows, objections, caveats = [list(row) for row in sheet.rows], [], []
    objected: dict[tuple[int, int], list[Objection]] = {}
    for each in sheet.objections:
        objected.setdefault((each.row, each.field), []).append(each)
    for index, spec in enumerate(template.fields):
        if spec.kind not in PLAIN_KINDS:
            continue
        column = _Column(spec, [row[index] for row in rows], locale, now)
        for at, row in enumerate(rows):
            own = objected.pop((at, index), [])
            meant = column.meanings(row[index], own)
            objections += [replace(o, text=meant[o.text].text if o.text else "") for o in own]
            readings = [[meant[text] for text in texts] for texts in row[index]]
            row[index] = [_texts(spec, each) for each in readings]
            objections += [
                Objection(at, index, rule, reading.doubt)
                for rule, each in enumerate(readings)
                for reading in each
                if reading.doubt and not reading.text and not row[index][rule]
            ]
            sure = {reading.text for reading in meant.values() if not reading.doubt}
            caveats += [
                Caveat(at, index, reading.doubt, reading.text)
                for reading in meant.values()
                if reading.doubt and reading.text and reading.text not in sure
            ]
    inner = [
        with_meanings(items, each, locale, now)
        for each in sheet.inner
        if (items := template.fields[each.field].items)
    ]
    objections += [each for own in objected.values() for each in own]
    return replace(sheet, rows=rows, objections=objections, caveats=caveats, inner=inner)


def _texts(spec: Field, readings: Sequence[Reading]) -> list[str]:
    texts = [reading.text for reading in readings if reading.text]
    return [] if spec.is_list and len(texts) < len(readings) else texts


def dated(text: str, spec: Field, order: Order, locale: Locale, now: datetime) -> Reading:
    from tabwright.extraction.values import dates, durations

    if spec.kind == "duration":
        return durations.read(text, order, locale)
    return dates.read(text, spec.kind, order, locale, now)


class _Column:
    """One field's readings on one page."""

    def __init__(self, spec: Field, cells: list[Cell], locale: Locale, now: datetime) -> None:
        if spec.language != locale.language:
            spec = replace(spec, order="", currencies=())
        self._spec, self._locale, self._now, self._order = spec, locale, now, spec.order
        if spec.kind in ("date", "date-time"):
            self._order = self._order_of_dates([t for cell in cells for own in cell for t in own])

    def _order_of_dates(self, texts: list[str]) -> Order:
        from tabwright.extraction.values import dates

        own, taught = dates.order_shown(texts, self._now), self._spec.order
        if taught:  # after the site has changed its order, neither is sure
            return taught if own <= {taught} or taught == "ymd" else ""
        usual = dates.usual_order(self._locale)
        if usual == "ymd" or not (shown := own or dates.order_shown(self._locale.dates, self._now)):
            return usual
        return shown.pop() if len(shown) == 1 else ""

    def meanings(self, cell: Cell, objections: list[Objection]) -> dict[str, Reading]:
        """By each text of the cell and of its objections."""
        rules = self._spec.rules
        given = [(rule, text) for rule, texts in zip(rules, cell, strict=True) for text in texts]
        given += [(rules[each.rule], each.text) for each in objections if each.text]
        found = [(rule, *text.partition(SEAM)[::2]) for rule, text in given]
        read = {"money": self._money, "markdown": self._markdown}.get(self._spec.kind, self._dated)
        return dict(zip((text for _, text in given), read(found), strict=True))

    def _money(self, found: _Found) -> list[Reading]:
        """Metadata has a bare amount, so it is in the currency of an equal one that is shown."""
        from tabwright.extraction.values import money

        amounts = [
            parse_number(text, rule.number.decimal, rule.number.unit)
            if rule.number
            else number_in(text)
            for rule, text, _ in found
        ]
        marks = [
            beside.split() or ([] if rule.number else money.marks_in(text))
            for rule, text, beside in found
        ]
        readings = []
        for amount, own in zip(amounts, marks, strict=True):
            others = (m for other, m in zip(amounts, marks, strict=True) if m and other == amount)
            code = money.currency_of(own or next(others, []), self._spec.currencies, self._locale)
            text = f"{amount.normalize():f} {code or ''}" if amount is not None else ""
            readings.append(
                Reading(text, None if code else "unknown_currency") if text else Reading()
            )
        return readings

    def _markdown(self, found: _Found) -> list[Reading]:
        from tabwright.extraction.values import markup

        html = {fold(text): beside for _, text, beside in reversed(found) if beside}
        done = {key: markup.as_markdown(markup.parsed(each)) for key, each in html.items()}
        return [Reading(done.get(fold(text)) or markup.escaped(text), None) for _, text, _ in found]

    def _dated(self, found: _Found) -> list[Reading]:
        def read(text: str) -> Reading:
            return dated(text, self._spec, self._order, self._locale, self._now)

        readings, machine = [], {}
        for _, text, beside in found:
            shown, exact = read(text), read(beside) if iso.kind_of(beside) else Reading()
            if exact.text and not self._is_local_day(shown, beside):
                shown = exact if not exact.doubt or shown.doubt else shown
            readings.append(shown)
            machine[beside] = shown
        readings = [
            machine.get(text, own) for (_, text, _), own in zip(found, readings, strict=True)
        ]
        if self._spec.is_list:
            return readings
        sure = [each for each in readings if not (each.doubt or each.is_relative)]
        return [next((other for other in sure if _agree(each, other)), each) for each in readings]

    def _is_local_day(self, shown: Reading, machine: str) -> bool:
        """Whether the text has the attribute's day in the site's own time zone."""
        day, moment = iso.moment_of(shown.text), iso.moment_of(machine)
        is_exact = self._spec.kind == "date" and not (shown.doubt or shown.is_relative)
        return bool(
            is_exact
            and day
            and moment
            and moment.tzinfo
            and abs(day.date() - moment.date()).days < 2
        )


def _agree(reading: Reading, sure: Reading) -> bool:
    """Whether a reading is the same value as a sure one, or a vaguer form of it."""
    if sure.text in reading.options or iso.are_equal(reading.text, sure.text):
        return True
    one, other = iso.moment_of(reading.text), iso.moment_of(sure.text)
    is_vague = reading.is_relative or reading.doubt
    return bool(one and other and is_vague and abs(one.date() - other.date()).days < 2)
