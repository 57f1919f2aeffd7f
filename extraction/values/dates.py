"""Reads dates and times as pages write them. Import it late: dateparser is slow to load."""

import re
import threading
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime
from functools import lru_cache

from dateparser.data.languages_info import language_order
from dateparser.date import DateData, DateDataParser

from tabwright.extraction.sheet import Locale
from tabwright.extraction.values import iso
from tabwright.extraction.values.reading import Reading
from tabwright.extraction.values.regions import conventions, country_of, language_of, languages_for
from tabwright.messages.recipe import Kind, Order

ORDERS: tuple[Order, ...] = ("dmy", "mdy", "ymd")
LONGEST = 80

_IN_DIGITS = re.compile(r"(?<![\d:])(\d{4}|\d\d?) ?([./-]) ?(\d\d?) ?\2 ?(\d{4}|\d\d?)(?![\d:])\.?")
_WITHOUT_YEAR = re.compile(r"^(\d\d?)([./-])(\d\d?)()\.?(?=$|,? \d\d?:)")
_OFFSET = re.compile(r"(?<=[\dA-Z]) ?[+-]\d\d?(:?\d\d)?\)?$")
_SHARED_ZONE_NAME = re.compile(r"\b(AST|BST|CDT|CST|GST|IST|SST)\b")
_JAPANESE_WEEKDAY = re.compile(r"[月火水木金土日]曜日|[(（][月火水木金土日][)）]")
"""dateparser takes its sign for that of the month or the day."""
_YEARS_AHEAD = 20
"""A year in two digits that would be further off than this is of the last century."""
_BUDDHIST_ERA = 543

_lock = threading.Lock()  # dateparser keeps its state in globals


def read(text: str, kind: Kind, order: Order, locale: Locale, now: datetime) -> Reading:
    """`order` is the page's, if that is known."""
    text = " ".join(re.sub("[\u200e\u200f\u061c]", "", text).split())
    if moment := iso.moment_of(text):
        exact = Reading(text[:10] if kind == "date" else iso.moment_text(text) or "", None)
        return exact if len(text) > 10 else _as(kind, moment, has_time=False)
    if len(text) > LONGEST:
        return Reading()
    if not (found := _IN_DIGITS.search(text) or _WITHOUT_YEAR.search(text)):
        return _in_words(text, kind, locale, now)
    days = _days(found, now)
    if order != "ymd" and len(days) > 1:
        days.pop("ymd", None)
    options = {
        each: _in_words(
            f"{text[: found.start()]}{day} {text[found.end() :]}", kind, locale, now, True
        )
        for each, day in days.items()
    }
    options = {each: reading for each, reading in options.items() if reading.text}
    if len({reading.text for reading in options.values()}) > 1 and order not in options:
        return Reading("", "ambiguous_date", tuple(reading.text for reading in options.values()))
    reading = options.get(order) or next(iter(options.values()), Reading())
    return reading._replace(doubt="approximate") if reading.text and not found[4] else reading


def order_shown(texts: Iterable[str], now: datetime) -> set[Order]:
    """The orders of those dates that have only one, as 25/03/2026 has."""
    orders: set[Order] = set()
    for found in filter(None, map(_IN_DIGITS.search, texts)):
        if len(days := _days(found, now).keys() - {"ymd"}) == 1:
            orders |= days
    return orders


def usual_order(locale: Locale) -> Order:
    """That of the page's language. English has none, without a country."""
    language, country = language_of(locale), country_of(locale)
    usual = conventions(language, country) if country else None
    if not (usual := usual or (None if language == "en" else conventions(language))):
        return ""
    letters = "".join(
        dict.fromkeys(re.findall("[dmy]", usual.date_formats["short"].pattern.lower()))
    )
    return next((order for order in ORDERS if order == letters), "")


def _days(found: re.Match[str], now: datetime) -> dict[Order, date]:
    """The day that the digits are in each order in which they are one."""
    digits = [part for part in (found[1], found[3], found[4]) if part]
    days = {}
    for order in ORDERS:
        parts = dict(zip(order if found[4] else order.replace("y", ""), digits, strict=True))
        year = int(parts.get("y", now.year))
        if year < 100:
            year += 2000 if year + 2000 <= now.year + _YEARS_AHEAD else 1900
        with suppress(ValueError):
            if len(parts.get("y", "")) != 1 and len(parts["d"]) < 3:
                days[order] = date(year, int(parts["m"]), int(parts["d"]))
    return days


def _in_words(
    text: str, kind: Kind, locale: Locale, now: datetime, is_year_first: bool = False
) -> Reading:
    text, zones = _SHARED_ZONE_NAME.subn("", _JAPANESE_WEEKDAY.sub(" ", text))
    if len(text := text.strip()) == 10 and (day := iso.moment_of(text)):
        return _as(kind, _gregorian(day, locale), has_time=False)
    languages = [code for code in languages_for(text, locale) if code in language_order]
    for language in languages if re.search(r"\d", text) else ():
        found = _parsed(text, language, "absolute-time", now, is_year_first)
        if (
            found.date_obj
            and {"month", "day"} <= set(found.parts)
            and _uses_all(text, found.date_obj)
        ):
            reading = _as(kind, _gregorian(found.date_obj, locale), "time" in found.parts)
            is_vague = "year" not in found.parts or (zones and kind == "date-time")
            return reading._replace(doubt="approximate") if is_vague else reading
    for language in () if is_year_first else languages:
        found = _parsed(text, language, "relative-time", now, False)
        if found.date_obj and not re.search(r"\d ?[-\u2013] ?\d", text):
            reading = _as(kind, found.date_obj, found.period == "time")
            doubt = reading.doubt if found.period in ("time", "day") else "approximate"
            return Reading(reading.text, doubt, is_relative=True)
    return Reading()


def _as(kind: Kind, moment: datetime, has_time: bool) -> Reading:
    if kind == "date":
        return Reading(moment.date().isoformat(), None)
    if has_time:
        return Reading(moment.isoformat(timespec="seconds"), None)
    return Reading(f"{moment.date()}T00:00:00", "approximate")


def _gregorian(moment: datetime, locale: Locale) -> datetime:
    if language_of(locale) == "th" and moment.year > 2400:
        with suppress(ValueError):
            return moment.replace(year=moment.year - _BUDDHIST_ERA)
    return moment


def _uses_all(text: str, moment: datetime) -> bool:
    """Whether every number went into it. dateparser passes over one, as in "25-27 March"."""
    own = {moment.year, moment.year % 100, moment.month, moment.day, moment.minute, moment.second}
    own |= {moment.hour, moment.hour % 12 or 12}
    bare = re.sub(r"(?<=:\d\d)\.\d+", "", _OFFSET.sub("", text) if moment.tzinfo else text)
    return all(int(number) in own for number in re.findall(r"\d+", bare))


@lru_cache(maxsize=4096)
def _parsed(text: str, language: str, parser: str, now: datetime, is_year_first: bool) -> DateData:
    with _lock, suppress(ValueError, OverflowError):
        return _parser(language, parser, now, is_year_first).get_date_data(text)
    return DateData()


@lru_cache(maxsize=64)
def _parser(language: str, parser: str, now: datetime, is_year_first: bool) -> DateDataParser:
    settings = {"PARSERS": [parser], "RELATIVE_BASE": now, "RETURN_TIME_AS_PERIOD": True}
    order = {"DATE_ORDER": "YMD"} if is_year_first else {}
    return DateDataParser(languages=[language], settings=settings | order)
