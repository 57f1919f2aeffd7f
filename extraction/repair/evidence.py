"""Decides a field's value in a changed page.

No kind of evidence is trusted alone. An old value may be stale, an old rule may match another
element, and a guess may be wrong. The fitted model weighs them together.
"""

import math
import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import msgspec
from msgspec.structs import replace

from tabwright.extraction.read.options import key_of, typed
from tabwright.extraction.scores import Model, logistic, models
from tabwright.extraction.values.shapes import fits
from tabwright.messages.base import Value
from tabwright.messages.member import Spot
from tabwright.messages.recipe import Css, Field, Rule

LEAST_CONFIDENCE = 0.4
DISTINCTIVE = 12
"""A text this long is unlikely to be on a page by chance."""
_LEAST_GUESS = -6
"""The log odds of a value that the field's name does not suggest at all."""


class Proposal(Value, frozen=True):
    """A value that the field's name suggests, from `js/learn/candidates.js`."""

    value: Any
    features: dict[str, float]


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
    by_rules: Any = None
    """What those of its old rules read that rest on no class or position."""
    readings: tuple[tuple[Any, float], ...] = ()
    """Every value that one of those rules reads, and the share of their weight that does."""
    proposals: tuple[Proposal, ...] = ()

    @property
    def old(self) -> Any:
        """The witness's value, if this is the witness's page and the value is still on it."""
        return self.was if self.is_witness and self.recalled.remains else None


@dataclass(frozen=True)
class Candidate:
    key: str
    value: Any
    features: dict[str, float]


def decide_value(clues: Clues) -> tuple[Any, float]:
    """The value with the best evidence and its probability, or None if there is no clear winner."""
    found = candidates(clues, models()["guess"])
    chances = {each.key: models()["repair"].probability(each.features) for each in found}
    if not found:
        return None, 0
    best, *others = sorted(found, key=lambda each: -chances[each.key])
    # A longer or shorter cut of the same text does not contradict it.
    rivals = [each for each in others if not _overlap(best.key, each.key)]
    chance = chances[best.key]
    confidence = chance / max(1, chance + (chances[rivals[0].key] if rivals else 0))
    is_tied = rivals and chances[rivals[0].key] > 0.8 * chance
    return (None, 0) if is_tied or confidence < LEAST_CONFIDENCE else (best.value, confidence)


def candidates(clues: Clues, guess: Model) -> list[Candidate]:
    spec, old = clues.spec, clues.old
    guesses: dict[str, float] = {}
    values: dict[str, Any] = {}
    for each in clues.proposals:
        if (odds := guess.log_odds(each.features)) > _LEAST_GUESS:
            values[key_of(each.value)], guesses[key_of(each.value)] = each.value, odds
    # Of two spellings, the one that was taught or that the old rules read is kept.
    read = {key_of(value): share for value, share in clues.readings}
    known = (*(value for value, _ in clues.readings), old, clues.by_rules)
    values |= {key_of(value): value for value in known if value is not None}
    places = _places(clues, values)
    old_key, ruled = (None if v is None else key_of(v) for v in (old, clues.by_rules))
    is_text = isinstance(clues.was, list | str) and spec.shape.form != "numeric"
    is_distinctive = is_text and len(old_key or "") >= DISTINCTIVE
    found = []
    for key, value in values.items():
        if isinstance(value, str) and not fits(spec.shape, value):
            continue
        place, odds = max(places[key], default=0), guesses.get(key, _LEAST_GUESS)
        rival_place = max((max(s) for k, s in places.items() if s and k != key), default=0)
        rival_odds = max((x for k, x in guesses.items() if k != key), default=_LEAST_GUESS)
        features = {
            "place": place,
            "more_places": sum(places[key]) - place,
            "rival_place": rival_place,
            # Metadata lags behind what is shown.
            "number_out_of_place": rival_place * (not is_text and not place),
            "guess": odds,
            "guess_chance": logistic(odds),
            "rival_guess_chance": logistic(rival_odds),
            "by_rules": key == ruled,
            "rule_share": read.get(key, 0),
            "rival_rule_share": max((x for k, x in read.items() if k != key), default=0),
            "rules_read_other": ruled not in (None, key),
            "is_old": key == old_key,
            "old_text": key == old_key and is_text,
            "old_distinctive": key == old_key and is_distinctive,
            "old_never_shown": key == old_key and not clues.spots,
            "old_text_remains": is_text and old_key not in (None, key),
            "old_text_in_place": is_text
            and old_key != key
            and max(places[old_key or ""], default=0),
            "like_witness": not clues.is_witness and key == key_of(clues.was),
            **_changes(value, clues.was),
        }
        found.append(Candidate(key, value, features))
    return found


def _places(clues: Clues, values: dict[str, Any]) -> dict[str, list[float]]:
    """By value, its best likeness to each remembered place. Adds new values to `values`."""
    places, old = defaultdict(list), clues.old
    for spot, found in zip(clues.spots, clues.recalled.found, strict=True):
        best: dict[str, float] = {}
        for candidate in found:
            for value in _values_at(clues.spec, spot, candidate.texts, list(values.values())):
                key = key_of(old if _is_labelled_form(value, old) else value)
                values.setdefault(key, value)
                best.setdefault(key, candidate.score)
        for key, score in best.items():
            places[key].append(score)
    return places


def _changes(value: Any, was: Any) -> dict[str, float]:
    """How much a text's length has changed, and whether it used to be a code."""
    if was is None or not isinstance(value, str | list):
        return {}
    ratio = abs(math.log((len(key_of(value)) + 4) / (len(key_of(was)) + 4)))
    is_code = [bool(re.fullmatch(r"\S*\d\S*", str(each))) for each in (value, was)]
    return {"length_change": max(0, ratio - 0.5), "no_longer_code": is_code[1] and not is_code[0]}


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
