"""The examples that a pointed element could be, the likeliest first. Import it late."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from tabwright.extraction.sheet import Locale
from tabwright.extraction.values import dates, money, numbers
from tabwright.messages.base import Value

LONGEST_TYPED = 60


class Pointed(Value, frozen=True):
    """See `readingsOf` in `js/learn/pointing.js`."""

    text: str
    link: str
    picture: str
    name: str
    sort: str
    locale: Locale


def values_of(pointed: Pointed, now: datetime) -> list[dict[str, Any]]:
    typed = dict(_typed(pointed, now)) if len(pointed.text) <= LONGEST_TYPED else {}
    # With a leading zero or very many digits, it is a code.
    is_number = re.fullmatch(r"-?(0|[1-9][\d, ]{0,9})([.,]\d+)?", pointed.text)
    first = {"price": "money", "date": "date"}.get(pointed.sort, "number" if is_number else "")
    options = {"picture": pointed.picture, "text": pointed.text, **typed, "link": pointed.link}
    names = {"picture": "image", "link": "url"}
    return [
        {"type": kind, "value": value, "name": names.get(kind, pointed.name)}
        for kind, value in sorted(options.items(), key=lambda option: option[0] != first)
        if value != ""
    ]


def _typed(pointed: Pointed, now: datetime) -> Iterator[tuple[str, object]]:
    """Only what the text plainly says. "03/04/2026" is no date unless the page shows its order."""
    text, locale = pointed.text, pointed.locale
    if (number := numbers.number_in(text)) is not None:
        yield "number", (amount := numbers.plain_number(number, "number"))
        if pointed.sort == "price":
            currency = money.currency_of(money.marks_in(text), (), locale)
            yield "money", {"amount": amount, "currency": currency}
    if pointed.sort == "date":
        orders = dates.order_shown(locale.dates, now)
        order = orders.pop() if len(orders) == 1 else dates.usual_order(locale)
        if (reading := dates.read(text, "date", order, locale, now)).text and not reading.doubt:
            yield "date", reading.text
