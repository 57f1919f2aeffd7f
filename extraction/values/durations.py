"""Reads lengths of time as pages write them. The words for the units are babel's."""

import re
import unicodedata
from decimal import Decimal
from functools import cache
from typing import Literal

from babel.units import format_unit

from tabwright.extraction.sheet import Locale
from tabwright.extraction.values import iso
from tabwright.extraction.values.reading import Reading
from tabwright.extraction.values.regions import languages_for
from tabwright.messages.recipe import Order

ORDERS: tuple[Order, ...] = ("hm", "ms")

_LENGTHS: tuple[Literal["long", "short", "narrow"], ...] = ("long", "short", "narrow")
_MORE_WORDS = {"hrs": "hour", "mins": "minute", "secs": "second", "mn": "minute", "分": "minute"}
_CLOCK = re.compile(r"(\d{1,3}):([0-5]\d)(?::([0-5]\d))?")
_PART = re.compile(r"(\d{1,6}(?:[.,]\d\d?)?)? ?(?:(\d)[/\u2044]([1-9]))? ?([^\d]*)")


def read(text: str, order: Order, locale: Locale) -> Reading:
    if exact := iso.duration_of(text):
        return Reading(exact, None)
    # NFKC would make 1½ into 11/2.
    text = unicodedata.normalize("NFKC", re.sub("(?=[¼-¾])", " ", text)).strip().lower()
    if clock := _CLOCK.fullmatch(text):
        counts = [Decimal(count) for count in clock.groups() if count]
        units = {"hm": iso.UNITS[4:], "ms": iso.UNITS[5:]}
        options = {
            o: iso.duration_text(dict(zip(u, counts, strict=False))) for o, u in units.items()
        }
        if chosen := options.get("hm" if clock[3] else order):
            return Reading(chosen, None)
        return Reading("", "ambiguous_date", tuple(options.values()))
    for language in languages_for(text, locale) if len(text) < 80 else ():
        if found := _counts(text, _units(language)):
            return Reading(iso.duration_text(found), None)
    return Reading()


def _counts(text: str, units: dict[str, str]) -> dict[str, Decimal] | None:
    """None unless all of the text is counts and their units, the largest first."""
    counts: dict[str, Decimal] = {}
    for whole, above, below, words in filter(any, _PART.findall(text)):
        word, *rest = words.replace(",", " ").replace(".", " ").split() or [""]
        last = next(reversed(counts), "")
        unit = units.get(word) or ("minute" if not word and last == "hour" else None)  # 1h30
        is_joined = len(rest) < 2 and all(len(each) < 4 and each.isalpha() for each in rest)
        if not (unit and is_joined and (whole or above)):
            return None
        if last and iso.UNITS.index(unit) <= iso.UNITS.index(last):
            return None
        counts[unit] = Decimal(whole.replace(",", ".") or 0) + Decimal(above or 0) / int(below or 1)
    return None if counts and rest else counts


@cache
def _units(language: str) -> dict[str, str]:
    """By word. A smaller unit wins one that two have, as a minute does "m"."""
    return _MORE_WORDS | {
        unicodedata.normalize("NFKC", word).lower(): unit
        for unit in iso.UNITS
        for length in _LENGTHS
        for count in (1, 2, 5, 21)
        for written in [format_unit(count, f"duration-{unit}", length, locale=language)]
        if (word := re.sub(r"[\d\s.]", "", written))
    }
