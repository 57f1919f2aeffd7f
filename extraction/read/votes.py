"""A field's rules vote on its value."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from tabwright.extraction.sheet import Cell, Objection
from tabwright.extraction.values.comparison import fold
from tabwright.extraction.values.numbers import parse_number, plain_number
from tabwright.extraction.values.shapes import fits
from tabwright.extraction.values.types import convert
from tabwright.messages.doubt import DoubtCode
from tabwright.messages.recipe import WITHHELD, Column, Context, Css, Field, Label, Rule

MIN_SHARE = 0.25
"""The least share of the rules' weight. Below it, a weak rule has probably matched by chance."""
STRONG = 0.7
"""A rule with this share of the heaviest rule's weight needs no `MIN_SHARE`."""
HEARD = 0.5
"""A rule needs this share of the heaviest rule's weight for its objection to count."""
MIN_LEAD = 1.3
SAME_SOURCE = 0.35
"""How much a further rule counts when it reads the same place as another."""

_NAMED = re.compile(r'h1|title|\w+\[(?!id|class)[\w-]+="[^"]+"\]')
_STYLED = re.compile(r"[.#]|\[(id|class)|:nth")


@dataclass(frozen=True, slots=True)
class Vote:
    value: Any = None
    share: float = 0
    backers: tuple[int, ...] = ()
    doubt: DoubtCode | None = None


@dataclass(slots=True)
class _Option:
    value: Any
    key: str
    weights: dict[int, float] = field(default_factory=dict)
    """By the rule's index."""
    score: float = 0


def is_sturdy(rule: Rule) -> bool:
    """Whether the rule relies on semantic markup or labels, and not on class names or position."""
    if rule.index is not None:
        return False
    selector = getattr(rule.find, "selector", "")
    if isinstance(rule.find, Css):
        return bool(_NAMED.fullmatch(selector))
    return not _STYLED.search(selector + getattr(rule.find, "within", ""))


def key_of(value: Any) -> str:
    return "\n".join(map(key_of, value)) if isinstance(value, list) else fold(str(value))


def typed(spec: Field, rule: Rule, text: str) -> Any:
    if rule.number is None:
        return convert(text, spec.kind)
    number = parse_number(text, rule.number.decimal, rule.number.unit)
    return None if number is None else plain_number(number, spec.kind)


def vote(spec: Field, cell: Cell, objections: Sequence[Objection] = ()) -> Vote:
    if not objections:
        return _elect(spec, cell, _options(spec, cell))
    heaviest = max(rule.weight for rule in spec.rules)
    heard = [o for o in objections if spec.rules[o.rule].weight >= HEARD * heaviest]
    options = [
        option
        for option in _options(spec, cell)
        if not any(_vetoes(spec, o, option) for o in heard)
    ]
    result = _elect(spec, cell, options)
    # Where a strong rule was refuted, a weak one does not get to answer in its place.
    is_strong = any(spec.rules[at].weight >= STRONG * heaviest for at in result.backers)
    if is_strong or not heard:
        return result
    # A value in another unit is still in its place, which speaks for the page's layout.
    in_place = {o.rule for o in heard if o.code in ("other_measure", "partial_text")}
    share = sum(spec.rules[at].weight for at in in_place) / sum(r.weight for r in spec.rules)
    return Vote(share=max(share, result.share), doubt=heard[0].code)


def _vetoes(spec: Field, objection: Objection, option: _Option) -> bool:
    if not objection.text:
        return False
    if objection.code in ("other_label", "moved") and any(
        _knows_better(spec.rules[at], spec.rules[objection.rule]) for at in option.weights
    ):
        return False
    key = key_of(typed(spec, spec.rules[objection.rule], objection.text))
    if objection.code != "partial_text":
        return option.key == key
    # What is shown around a cut text is no more of it, though metadata may have it whole.
    is_shown = all((spec.rules[at].context or Context()).shown for at in option.weights)
    return option.key in key or (is_shown and key in option.key)


def _knows_better(rule: Rule, objector: Rule) -> bool:
    """Whether a rule goes by the field's name, or is much surer of its place than the objector."""
    context = rule.context or Context()
    is_named = not isinstance(rule.find, Css) or bool(context.label or context.named)
    return is_named or rule.weight > MIN_LEAD * objector.weight


def _elect(spec: Field, cell: Cell, options: list[_Option]) -> Vote:
    if not options:
        return Vote(doubt="wrong_type" if any(cell) else None)
    if placeholders := [option for option in options if option.key in spec.placeholders]:
        options = [option for option in options if option not in placeholders]
        if not options:
            return Vote(doubt="placeholder")
    if len(options := _without_stale_metadata(spec, options)) > 1:
        for option in options:
            option.score = _score(spec, option)
        options.sort(key=lambda option: -option.score)
    best, *rivals = options
    weights = [rule.weight for rule in spec.rules]
    share = sum(best.weights.values()) / sum(weights)
    if share < MIN_SHARE and max(best.weights.values()) < STRONG * max(weights):
        return Vote(share=share, doubt="weak_rules")
    # If the taught value is withheld, `best` may be that value, so it must win when discounted.
    least = best.score * (_taught_discount(spec, best) if spec.taught == WITHHELD else 1)
    if rivals and any(
        least < MIN_LEAD * rival.score * _opposition(spec, best, rival)
        # The same rules read both numbers, so a lead in score cannot tell which is right.
        or (rival.weights == best.weights and not isinstance(best.value, str))
        for rival in rivals
    ):
        return Vote(share=share, doubt="rules_disagree")
    if best.value == 0 and share < 0.75 and spec.kind != "boolean":
        return Vote(share=share, doubt="doubtful_zero")
    if not _plausible(spec, best, share):
        return Vote(share=share, doubt="odd_shape")
    return Vote(best.value, share, tuple(best.weights))


def _options(spec: Field, cell: Cell) -> list[_Option]:
    options: dict[str, _Option] = {}
    last: object = None
    distinct: dict[str, Any] = {}
    for number, (rule, texts) in enumerate(zip(spec.rules, cell, strict=True)):
        # Most rules read what the one before did, and a long list has thousands of readings.
        if (reading := (texts, rule.number and (rule.number.decimal, rule.number.unit))) != last:
            last, distinct = reading, _values_by_key(spec, rule, texts)
        for index, (key, value) in enumerate(distinct.items()):
            # Of several texts the first is usually the main one. Several numbers count equally.
            is_text = spec.kind == "string" and spec.shape.form != "numeric"
            part = 1 if len(distinct) == 1 else 0.7 if is_text and not index else 0.35
            if key not in options:
                options[key] = _Option(value, key)
            options[key].weights[number] = rule.weight * part
    return list(options.values())


def _values_by_key(spec: Field, rule: Rule, texts: Sequence[str]) -> dict[str, Any]:
    values = [value for text in texts if (value := typed(spec, rule, text)) is not None]
    if spec.is_list:
        values = [values] if values and len(values) == len(texts) else []
    return {key_of(value): value for value in values}


def _without_stale_metadata(spec: Field, options: list[_Option]) -> list[_Option]:
    """Metadata lags behind. One shown amount outranks it, if it is named, labelled or unopposed."""
    if len(options) < 2 or (spec.kind == "string" and spec.shape.form != "numeric"):
        return options
    contexts = [[spec.rules[at].context or Context() for at in o.weights] for o in options]
    shown = [at for at, own in enumerate(contexts) if any(context.shown for context in own)]
    if len(shown) != 1:
        return options
    readers = {at for at, rule in enumerate(spec.rules) if rule.context and rule.context.shown}
    is_named = any(c.shown and (c.named or c.label) for c in contexts[shown[0]])
    is_unopposed = len(readers) > 1 and readers <= options[shown[0]].weights.keys()
    return [options[shown[0]]] if is_named or is_unopposed else options


def _score(spec: Field, option: _Option) -> float:
    by_source: dict[int, list[float]] = {}
    for number, weight in option.weights.items():
        by_source.setdefault(spec.rules[number].source, []).append(weight**2)
    score = sum(max(ws) + SAME_SOURCE * (sum(ws) - max(ws)) for ws in by_source.values())
    if option.key == spec.taught:
        score *= _taught_discount(spec, option)
    return score if _fits_shape(spec, option) else score * 0.3


def _taught_discount(spec: Field, taught: _Option) -> float:
    """The penalty for reading the taught value again: it may be fixed text, such as a menu's."""
    return 0.4 if len({spec.rules[number].source for number in taught.weights}) == 1 else 0.65


def _opposition(spec: Field, best: _Option, rival: _Option) -> float:
    """A factor for how strongly a rival contradicts the best value.

    A longer or shorter cut of the same text counts less. Another number counts more, above all
    against metadata, which lags behind what is shown.
    """
    if not isinstance(best.value, str | list):
        rules = (spec.rules[number] for number in best.weights)
        return (
            1.3
            if any(isinstance(r.find, Css | Label | Column) and not r.attribute for r in rules)
            else 4
        )
    is_text = isinstance(best.value, list) or (
        isinstance(best.value, str) and not best.key[-1:].isdigit()
    )
    return 0.6 if is_text and (best.key in rival.key or rival.key in best.key) else 1


def _fits_shape(spec: Field, option: _Option) -> bool:
    return not isinstance(option.value, str) or fits(spec.shape, option.value)


def _plausible(spec: Field, option: _Option, share: float) -> bool:
    """Whether the value fits the field's shape, or is credible anyway: two sources have it whole,
    the page labels it, or it is a short name, such as 1984, that nearly all rules agree on.
    """
    if _fits_shape(spec, option):
        return True
    rules = [spec.rules[number] for number in option.weights if not spec.rules[number].cut]
    return (
        (bool(rules) and share > 0.9 and spec.shape.form == "text" and len(option.key) < 9)
        or len({rule.source for rule in rules}) > 1
        or any(isinstance(rule.find, Label | Column) for rule in rules)
    )
