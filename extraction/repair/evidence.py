"""Decides a field's value in a changed page.

No kind of evidence is trusted alone. An old value may be stale, an old rule may match another
element, and a guess may be wrong. A value needs a high total score, and a clear lead over rivals.
"""

import math
import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import msgspec
from msgspec.structs import replace

from tabwright.extraction.read.votes import key_of, typed
from tabwright.extraction.values.shapes import fits
from tabwright.messages.base import Value
from tabwright.messages.member import Spot
from tabwright.messages.recipe import Css, Field, Rule

ENOUGH = 1.6
LEAD = 0.5
CONTESTING = 1.2
"""An old value with this score still stands in a place like its own, and no other is believed."""
DISTINCTIVE = 12
"""A text this long is unlikely to be on a page by chance."""

Votes = list[tuple[Any, float]]


class _PlaceMatch(Value, frozen=True):
    texts: list[str]
    score: float


class PlaceMatches(Value, frozen=True):
    """What `recall` in `js/repair/places.js` finds for one value."""

    found: list[list[_PlaceMatch]]
    remains: bool


@dataclass(frozen=True)
class Clues:
    spec: Field
    spots: tuple[Spot, ...]
    recalled: PlaceMatches
    was: Any
    """The witness's value for the field."""
    is_witness: bool

    @property
    def old(self) -> Any:
        """The witness's value, if this is the witness's page and the value is still on it."""
        return self.was if self.is_witness and self.recalled.remains else None


def decide_value(clues: Clues, votes: Votes) -> Any:
    """The value with the best evidence, or None if no value is a clear winner."""
    values, scores = _scored(clues, votes)
    if not scores:
        return None
    old = clues.old
    old_key = key_of(old) if old is not None else None
    still_stands = old_key in scores and scores[key_of(old)] >= CONTESTING
    is_text = isinstance(old, list) or (isinstance(old, str) and clues.spec.shape.form != "numeric")
    if old_key in scores and is_text:  # no bonus for a number: a stale one often stays on the page
        scores[old_key] += 1 if len(old_key) >= DISTINCTIVE else 0.3
    (key, score), *others = sorted(scores.items(), key=lambda pair: -pair[1])
    # A longer or shorter cut of the same text is less of a rival than another text.
    leeway = math.inf if key == old_key else LEAD / 2
    rival = max((s - leeway if _overlap(key, k) else s for k, s in others), default=-math.inf)
    if score - rival < LEAD or (still_stands and not _overlap(key, key_of(old)) and key != old_key):
        return None
    if key == old_key:  # the old value needs less evidence, and none if it was never visible
        score += 1.1 if clues.spots else ENOUGH
    return values[key] if score >= ENOUGH else None


def _scored(clues: Clues, votes: Votes) -> tuple[dict[str, Any], dict[str, float]]:
    spec, old = clues.spec, clues.old
    values = {key_of(value): value for value in (*(v for v, _ in votes), old) if value is not None}
    by_place: dict[str, list[float]] = defaultdict(list)
    for spot, found in zip(clues.spots, clues.recalled.found, strict=True):
        best: dict[str, float] = {}
        for candidate in found:
            for value in _values_at(spec, spot, candidate.texts, list(values.values())):
                values.setdefault(
                    key := key_of(old if _is_labelled_form(value, old) else value), value
                )
                best.setdefault(key, candidate.score)
        for key, score in best.items():
            by_place[key].append(score)
    scores = {
        key: 0.75 * max(by_place[key], default=0)
        + 0.25 * sum(by_place[key])
        + sum(weight for voted, weight in votes if key_of(voted) == key)
        - _change_penalty(value, clues.was)
        for key, value in values.items()
        if not isinstance(value, str) or fits(spec.shape, value)
    }
    # Metadata lags behind what is shown, so it cannot outscore a number in the old place.
    shown = max((max(found) for found in by_place.values() if found), default=0)
    if spec.kind != "string" and shown >= 2 * LEAD:
        scores = {
            key: score if by_place[key] else min(score, shown) for key, score in scores.items()
        }
    return values, scores


def _change_penalty(value: Any, was: Any) -> float:
    """A penalty for a text whose length has changed much, or that used to be a code."""
    if was is None or not isinstance(value, str | list):
        return 0
    ratio = abs(math.log((len(key_of(value)) + 4) / (len(key_of(was)) + 4)))
    is_code = [bool(re.fullmatch(r"\S*\d\S*", str(each))) for each in (value, was)]
    return max(0, ratio - 0.6) * 1.2 + 0.8 * (is_code[1] and not is_code[0])


def _is_labelled_form(value: Any, old: Any) -> bool:
    """Whether `value` is the old text with a label in front, as in "Brand: Acme"."""
    if not (isinstance(value, str) and isinstance(old, str)):
        return False
    label = key_of(value).removesuffix(key_of(old))
    return label != key_of(value) and len(label) < 25 and ":" in key_of(value)[len(label) - 1 :][:2]


def _overlap(one: str, other: str) -> bool:
    return not re.fullmatch(r"[\d.]+", one) and (one in other or other in one)


def _values_at(spec: Field, spot: Spot, texts: list[str], known: list[Any]) -> list[Any]:
    """The values that a place's texts give. A first item stands for the known list it begins."""
    rule = msgspec.convert({"find": {"by": "css", "selector": ""}, **spot.reader}, Rule)
    if rule.number:
        usual = next(
            (
                r.number
                for r in spec.rules
                if r.number and isinstance(r.find, Css) and not r.attribute
            ),
            None,
        )
        if usual:
            rule = replace(
                rule, number=replace(rule.number, decimal=usual.decimal, unit=usual.unit)
            )
    items = [typed(spec, rule, text) for text in texts]
    if None in items:
        return []
    if not spec.is_list:
        return items if len(items) == 1 else []
    if spot.peers or rule.split:
        return [items]
    return [
        value for value in known if isinstance(value, list) and key_of(value[0]) == key_of(items[0])
    ]
