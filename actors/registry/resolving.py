"""Which members fit a request, and in what order."""

import re

from tabwright.messages.library import Resolve
from tabwright.messages.member import Member
from tabwright.messages.patterns import Place, parse_pattern

_STANDING = {"trusted": 2, "probation": 1, "degraded": 0}
_EDGE = r"[0-9a-z\u00c0-\u052f]"


def plain_text(text: str) -> str:
    return " ".join(text.casefold().split())


def mentions(text: str, keyword: str) -> bool:
    """Whole words only, in the scripts that have spaces between words."""
    if keyword not in text:
        return False
    start = rf"(?<!{_EDGE})" if re.match(_EDGE, keyword[0]) else ""
    end = rf"(?!{_EDGE})" if re.match(_EDGE, keyword[-1]) else ""
    return bool(re.search(start + re.escape(keyword) + end, text))


def word_starts(text: str) -> list[int]:
    """Where a keyword that the text `mentions` can begin."""
    return [piece.start() for piece in re.finditer(rf"{_EDGE}+|\S", text)]


def rank(member: Member, wish: Resolve) -> tuple[int, ...] | None:
    """How well the member fits, higher being better, or None if it cannot serve.

    The first number is 1 if it is known to fit, and 0 if it is only worth a trial.
    """
    if member.status == "dead" or len({wish.many, member.many} - {None}) > 1:
        return None
    if member.fields and not set(wish.fields) <= set(member.fields):
        return None
    text = plain_text(wish.text)
    keyword = max((len(k) for k in member.keywords if mentions(text, k)), default=0)
    certain, narrowness = True, 0
    if wish.url is None:
        if not keyword:
            return None
    elif not member.pattern:
        return None
    else:
        pattern, place = parse_pattern(member.pattern), Place.of(wish.url)
        certain, narrowness = pattern.covers(place), pattern.narrowness
        # Only a recipe can tell for itself whether a page is of its kind.
        worth_a_trial = keyword or (wish.fields and member.kind == "recipe")
        if not (certain or (pattern.covers_site(place) and worth_a_trial)):
            return None
    # The member made for just these fields comes first; with none named, the fullest.
    fit = (-len(member.fields) or -(10**6)) if wish.fields else len(member.fields)
    return (certain, narrowness, keyword, fit, _STANDING[member.status], member.success_count)
