"""Which currency an amount is in. Import it late: it loads babel."""

import json
import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from babel.numbers import get_territory_currencies, is_currency

from tabwright.extraction.sheet import Locale
from tabwright.extraction.values.regions import conventions, country_of, language_of

_MARKS = json.loads(files(__package__).joinpath("currency_marks.json").read_bytes())
"""Those that several currencies share, or that English does not use."""


def currency_of(marks: Sequence[str], taught: Sequence[str], locale: Locale) -> str | None:
    """`marks` stood beside the amount, and `taught` is a field's `currencies`."""
    meanings = [_meanings(mark, language_of(locale)) for mark in marks]
    possible = set.intersection(*meanings) if meanings else None
    if possible is not None and len(possible) < 2:
        return next(iter(possible), None)

    def fitting(codes: Sequence[str]) -> set[str]:
        return {code for code in codes if (code in possible if possible else is_code(code))}

    declared, usual = fitting(locale.declared), fitting(taught[:1])
    named = fitting(locale.named) - set(taught[1:]) if possible else set()
    country = country_of(locale) if possible else ""
    for codes in (declared, named, usual, fitting(get_territory_currencies(country))):
        if codes:
            chosen = codes if len(codes) == 1 else codes & usual
            return next(iter(chosen), None)
    return None


def is_code(text: str) -> bool:
    return bool(re.fullmatch("[A-Z]{3}", text)) and is_currency(text)


def marks_in(text: str) -> list[str]:
    """Of a text that is an amount with its currency, such as "US$ 12" or "12,50 €"."""
    return [mark for mark in re.split(r"[-\d\s.,'\u2212\u2013]+", text) if mark]


@cache
def _meanings(mark: str, language: str) -> set[str]:
    mark = unicodedata.normalize("NFKC", mark).rstrip(".")
    if mark in _MARKS:
        return set(_MARKS[mark].split())
    if is_code(code := mark.strip("$¥")):
        return {code}
    for usual in filter(None, (conventions("en"), conventions(language))):
        if codes := {code for code, own in usual.currency_symbols.items() if own == mark}:
            return codes
    return set()
