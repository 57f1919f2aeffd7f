"""Which members fit a request, and in what order."""

import re

from tabwright.messages.library import Resolve
from tabwright.messages.member import Member
from tabwright.messages.patterns import Place, parse_pattern

_STANDING = {"trusted": 2, "probation": 1, "degraded": 0}


def plain_text(text: str) -> str:
    return " ".join(text.casefold().split())


def mentions(text: str, keyword: str) -> bool:
    """Whole words only, in the scripts that have spaces between words."""
    edge = r"[0-9a-z\u00c0-\u052f]"
    start = rf"(?<!{edge})" if re.match(edge, keyword[0]) else ""
    end = rf"(?!{edge})" if re.match(edge, keyword[-1]) else ""
    return keyword in text and bool(re.search(start + re.escape(keyword) + end, text))


def rank(member: Member, wish: Resolve) -> tuple[int, ...] | None:
    """How well the member fits, higher being better, or None if it cannot serve.

    The first number is 1 if it is known to fit, and 0 if it is only worth a trial.
    """
    if member.status == "dead" or wish.many not in (None, member.many):
        return None
    if not set(wish.fields) <= set(member.fields):
        return None
    pattern, text = parse_pattern(member.pattern), plain_text(wish.text)
    keyword = max((len(k) for k in member.keywords if mentions(text, k)), default=0)
    if wish.url is None:
        if not keyword:
            return None
        certain = True
    else:
        place = Place.of(wish.url)
        certain = pattern.covers(place)
        if not (certain or (pattern.covers_site(place) and (wish.fields or keyword))):
            return None
    # The member made for just these fields comes first; with none named, the fullest.
    fit = -len(member.fields) if wish.fields else len(member.fields)
    narrowness = pattern.narrowness if wish.url else 0
    return (certain, narrowness, keyword, fit, _STANDING[member.status], member.success_count)
