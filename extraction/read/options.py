"""The values that a field's rules read, and the features by which the fitted model rates them."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from tabwright.extraction.sheet import Cell
from tabwright.extraction.values.comparison import fold
from tabwright.extraction.values.numbers import parse_number, plain_number
from tabwright.extraction.values.shapes import fits
from tabwright.extraction.values.types import PLAIN_KINDS, convert
from tabwright.messages.recipe import Column, Context, Css, Field, Label, Rule

_MOST_LEAD = 4
_LEAST_WEIGHT = 0.45
"""A field's heaviest rule counts as at least this. Weights are lower for a column that few rows
have, and in a recipe of format 2 or a handwritten one they only compare the rules."""


@dataclass(slots=True)
class Option:
    value: Any
    key: str
    weights: dict[int, float] = field(default_factory=dict)
    """By the rule's index."""


def key_of(value: Any) -> str:
    return "\n".join(map(key_of, value)) if isinstance(value, list) else fold(str(value))


def typed(spec: Field, rule: Rule, text: str) -> Any:
    if spec.kind in PLAIN_KINDS:  # `meanings.py` has rewritten the text
        return _money(text) if spec.kind == "money" else text
    if rule.number is None:
        return convert(text, spec.kind)
    number = parse_number(text, rule.number.decimal, rule.number.unit)
    return None if number is None else plain_number(number, spec.kind)


def _money(text: str) -> Any:
    amount, _, code = text.partition(" ")
    return (
        {"amount": plain_number(Decimal(amount), "number"), "currency": code or None}
        if text
        else None
    )


def options_in(spec: Field, cell: Cell) -> list[Option]:
    options: dict[str, Option] = {}
    last: object = None
    distinct: dict[str, Any] = {}
    for number, (rule, texts) in enumerate(zip(spec.rules, cell, strict=True)):
        # Most rules read what the one before did, and a long list has thousands of readings.
        if (reading := (texts, rule.number and (rule.number.decimal, rule.number.unit))) != last:
            last, distinct = reading, _values_by_key(spec, rule, texts)
        for index, (key, value) in enumerate(distinct.items()):
            # Of several texts the first is usually the main one. Several numbers count equally.
            is_text = spec.kind in ("string", "markdown") and spec.shape.form != "numeric"
            part = 1 if len(distinct) == 1 else 0.7 if is_text and not index else 0.35
            if key not in options:
                options[key] = Option(value, key)
            elif rule.lines and "\n" in str(value) and "\n" not in str(options[key].value):
                options[key].value = value  # metadata has the same text on one line
            options[key].weights[number] = rule.weight * part
    return list(options.values())


def _values_by_key(spec: Field, rule: Rule, texts: Sequence[str]) -> dict[str, Any]:
    values = [value for text in texts if (value := typed(spec, rule, text)) is not None]
    if spec.is_list:
        # Items that are all bullets come from a rule that has slipped onto the list's markers.
        has_text = any(char.isalnum() for value in values for char in str(value))
        values = [values] if has_text and len(values) == len(texts) else []
    return {key_of(value): value for value in values}


def fits_shape(spec: Field, option: Option) -> bool:
    return not isinstance(option.value, str) or fits(spec.shape, option.value)


def is_named(rule: Rule) -> bool:
    """Whether it goes by a label, a key, or a class that is like the field's name."""
    context = rule.context or Context()
    return not isinstance(rule.find, Css) or bool(context.label or context.named)


def goes_by_label(rule: Rule) -> bool:
    """By one that is marked as such. Other words before a value may be another value."""
    if isinstance(rule.find, Label | Column):
        return bool(rule.context and rule.context.label)
    return bool(rule.cut and not rule.attribute and re.search(r"\w ?[:\uff1a]$", rule.cut.after))


def features_of(spec: Field, option: Option, rivals: list[Option], taught: str) -> dict[str, float]:
    """`taught` is the key of the value that the field had on the taught page."""
    rules = [spec.rules[at] for at in option.weights]
    weights = [rule.weight for rule in spec.rules]
    sources, odds = len({rule.source for rule in rules}), _log_odds(spec, option)
    is_taught = option.key == taught
    features = {
        "log_odds": odds,
        "best_rule": math.log(max(option.weights.values()) / max(weights)),
        "share": sum(option.weights.values()) / sum(weights),
        "sources": math.log(sources),
        "one_of_several": all(w < spec.rules[at].weight for at, w in option.weights.items()),
        "only_cut": all(rule.cut for rule in rules),
        "shown": any(rule.context and rule.context.shown for rule in rules),
        "odd_shape": not fits_shape(spec, option),
        "named": any(map(is_named, rules)),
        "against_label": goes_by_label(spec.rules[0]) and not any(map(goes_by_label, rules)),
        "is_list": spec.is_list,
        "as_taught": is_taught,
    }
    if not rivals:
        return features
    rival = max(rivals, key=lambda other: _log_odds(spec, other))
    is_text = isinstance(option.value, str | list)
    return features | {
        "opposed": 1,
        "lead": max(-_MOST_LEAD, min(odds - _log_odds(spec, rival), _MOST_LEAD)),
        # A rule that gives the taught value again may read fixed text, such as a menu's.
        "as_taught_and_opposed": is_taught,
        "as_taught_by_one_source": is_taught and sources == 1,
        "rival_as_taught": rival.key == taught,
        "rival_odd_shape": not fits_shape(spec, rival),
        "part_of_rival": is_text and option.key in rival.key,
        "rival_is_part": is_text and rival.key in option.key,
    }


def _log_odds(spec: Field, option: Option) -> float:
    """Of its best rule for each place that has it. Rules that read one place fail together."""
    best: dict[int, float] = {}
    for at, weight in option.weights.items():
        source = spec.rules[at].source
        best[source] = max(best.get(source, 0), weight)
    scale = max(1, _LEAST_WEIGHT / max(rule.weight for rule in spec.rules))
    return math.log(sum((scale * weight) ** 2 for weight in best.values()))
