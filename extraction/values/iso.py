"""Dates, times and durations that are in ISO 8601 already."""

import re
from contextlib import suppress
from datetime import datetime
from decimal import Decimal

from tabwright.messages.recipe import Kind

_MOMENT = re.compile(
    r"(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?)?",
    re.ASCII,
)
_RFC_3339 = re.compile(r".{10}T\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)?")
_COUNT = r"(?:(\d{1,9}(?:\.\d{1,6})?)%s)?"
_DURATION = re.compile(
    "P(?=.)"
    + "".join(_COUNT % unit for unit in "YMWD")
    + "(?:T(?=.)"
    + "".join(_COUNT % unit for unit in "HMS")
    + ")?",
    re.ASCII,
)
UNITS = ("year", "month", "week", "day", "hour", "minute", "second")


def kind_of(text: object) -> Kind | None:
    if not isinstance(text, str) or len(text) > 40:
        return None
    if moment_of(text):
        return "date" if len(text) == 10 else "date-time"
    return "duration" if duration_of(text) else None


def moment_of(text: str) -> datetime | None:
    if found := _MOMENT.fullmatch(text):
        day, time, zone = found.groups("")
        with suppress(ValueError):
            return datetime.fromisoformat(f"{day}T{time or '00:00'}{zone.replace('UTC', 'Z')}")
    return None


def moment_text(text: str) -> str | None:
    """A date and time as RFC 3339 has it, though perhaps with no zone."""
    if not (moment := moment_of(text)):
        return None
    return text if _RFC_3339.fullmatch(text) else moment.isoformat()


def duration_of(text: str) -> str | None:
    """In the one spelling that `duration_text` gives."""
    if not (found := _DURATION.fullmatch(text)):
        return None
    return duration_text(dict(zip(UNITS, map(Decimal, found.groups("0")), strict=True)))


def duration_text(counts: dict[str, Decimal]) -> str:
    """Hours are not made into days, nor days into months, as those vary in length."""
    years, months, weeks, days, hours, minutes, seconds = (counts.get(u, Decimal(0)) for u in UNITS)
    days, part = divmod(7 * weeks + days, 1)
    minutes, seconds = divmod(((24 * part + hours) * 60 + minutes) * 60 + seconds, 60)

    def written(*parts: Decimal, units: str) -> str:
        return "".join(f"{n.normalize():f}{u}" for n, u in zip(parts, units, strict=True) if n)

    time = written(*divmod(minutes, 60), seconds, units="HMS")
    date = written(years, months, days, units="YMD")
    return f"P{date}{'T' * bool(time)}{time}" if date or time else "PT0S"


def are_equal(one: str, other: str) -> bool:
    """Whether they are the same instant or duration, however each is spelled."""
    if (kind := kind_of(one)) is None or kind != kind_of(other):
        return False
    read = duration_of if kind == "duration" else moment_of
    return read(one) == read(other)
