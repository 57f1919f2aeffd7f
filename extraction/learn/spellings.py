"""Finds how a page spells a date or a duration that an example gives in ISO 8601."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cache
from importlib import import_module

from dateparser.data.languages_info import language_order

from tabwright.extraction.sheet import Locale
from tabwright.extraction.values import dates, durations, iso
from tabwright.extraction.values.regions import languages_for
from tabwright.messages.recipe import Kind

SPELLINGS_KEPT = 60
TEXTS_TRIED = 400
RECENT_DAYS = 800
"""An older date is not looked for as "2 years ago"."""

_UNSPACED = "\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7af"
_TOKEN = re.compile(rf"\d+|[{_UNSPACED}]|[^\W\d{_UNSPACED}]+\.?")
_MOST_NUMBERS = 8
_WORDS_BETWEEN = 4


def spellings_of(
    example: str, kind: Kind, texts: Sequence[str], locale: Locale, now: datetime
) -> list[str]:
    """The longest first. It parses for long, so it belongs in a thread."""
    moment = iso.moment_of(example)
    is_recent = bool(moment and abs(moment.date() - now.date()).days < RECENT_DAYS)

    def is_example(part: str) -> bool:
        if kind == "duration":
            readings = [durations.read(part, "", locale)]
        else:
            readings = [dates.read(part, kind, order, locale, now) for order in ("", "ymd")]
        return any(iso.are_equal(example, t) for r in readings for t in (r.text, *r.options))

    found, tried = [text for text in texts if iso.kind_of(text) and is_example(text)], 0
    for text in sorted((text for text in texts if not iso.kind_of(text)), key=len):
        parts = [
            *_around_numbers(text, moment),
            *(_around_words(text, locale) if is_recent else ()),
        ]
        if parts and (tried := tried + 1) <= TEXTS_TRIED:
            found += next(
                ([p] for p in sorted(set(parts), key=len, reverse=True) if is_example(p)), []
            )
    return sorted(set(found), key=lambda text: (-len(text), text))[:SPELLINGS_KEPT]


def _around_numbers(text: str, moment: datetime | None) -> Iterator[str]:
    """Runs of numbers with a few words on either side. For a date, those with its day and year."""
    tokens = list(_TOKEN.finditer(text))
    numbers = [at for at, token in enumerate(tokens) if token[0].isdecimal() and len(token[0]) < 7]
    years = {int(tokens[at][0]) for at in numbers if re.fullmatch(r"(19|2[05])\d\d", tokens[at][0])}
    for first, start in enumerate(numbers):
        for last, end in enumerate(numbers[first : first + _MOST_NUMBERS], first):
            if last > first and end - numbers[last - 1] > _WORDS_BETWEEN + 1:
                break
            values = {int(tokens[at][0]) for at in numbers[first : last + 1]}
            if moment and (moment.day not in values or (years and not years & values)):
                continue
            if moment and years and not {moment.year, moment.year + 543} & values:
                continue
            yield from _widened(text, tokens, start, end, 2 if moment else 0, 3)


def _around_words(text: str, locale: Locale) -> Iterator[str]:
    """What may be a time that is given from now, such as "3 days ago", "yesterday" or "3d"."""
    if re.fullmatch(r"\d\d? ?[a-z]{1,2}", text):
        yield text
    marks = [m for code in languages_for(text, locale) for m in _relative(code).finditer(text)]
    tokens = list(_TOKEN.finditer(text)) if marks else []
    for mark in marks[:2]:
        own = [n for n, t in enumerate(tokens) if t.start() < mark.end() and t.end() > mark.start()]
        for start in range(max(own[0] - 4, 0), own[0] + 1) if own else ():
            for token in tokens[own[-1] : own[-1] + (5 if start == own[0] else 1)]:
                yield text[tokens[start].start() : token.end()].rstrip(".")


def _widened(
    text: str, tokens: list[re.Match[str]], start: int, end: int, left: int, right: int
) -> Iterator[str]:
    for first in range(start, max(start - left, 0) - 1, -1):
        if first < start and tokens[first][0].isdecimal():
            break
        for last in range(end, min(end + right + 1, len(tokens))):
            if last > end and tokens[last][0].isdecimal():
                break
            part = text[tokens[first].start() : tokens[last].end()]
            # The stop of "a.m." is the date's, and that after a month's name may be the sentence's.
            yield part if re.search(r"\b\w\.\w\.$", part) else part.rstrip(".")


@cache
def _relative(language: str) -> re.Pattern[str]:
    """The words by which dateparser knows such a time in this language."""
    if language not in language_order:
        return re.compile("(?!)")
    info = import_module(f"dateparser.data.date_translation_data.{language}").info
    words = {*info.get("ago", ()), *(w for own in info["relative-type"].values() for w in own)}
    either = "|".join(map(re.escape, sorted(filter(None, words), key=len, reverse=True)))
    letter = rf"[^\W\d{_UNSPACED}]"
    return re.compile(rf"(?<!{letter})(?:{either})(?!{letter})|\bin(?= \d)", re.IGNORECASE)
