"""Removes from a recipe the values that it has kept from the pages that it read."""

import msgspec
from msgspec.structs import replace

from tabwright.extraction.json_api.value_kinds import without_words
from tabwright.extraction.read.options import key_of
from tabwright.messages.member import Witness
from tabwright.messages.recipe import WITHHELD, Field, Recipe, Rule

_MIN_VALUE_LENGTH = 4
"""A shorter value is part of too many selectors by chance."""


def redacted(recipe: Recipe, witnesses: tuple[Witness, ...], for_fleet: bool = False) -> Recipe:
    """`for_fleet` removes only the values, so that other workers keep the recipe's checks."""
    values = {
        text
        for witness in witnesses
        for text in _texts([list(record.values()) for record in witness.records])
        if len(text) >= _MIN_VALUE_LENGTH
    }
    fields = tuple(_field(field, values) for field in recipe.template.fields)
    if for_fleet:
        keys = [key_of(v) for w in witnesses for record in w.records for v in record.values()]
        fields = tuple(
            replace(
                kept,
                taught=field.taught and WITHHELD,
                placeholders=tuple(p for p in field.placeholders if p not in keys),
            )
            for kept, field in zip(fields, recipe.template.fields, strict=True)
        )
    return replace(
        recipe,
        template=replace(recipe.template, fields=fields),
        feed=recipe.feed and without_words(recipe.feed),
        variants=tuple(redacted(variant, witnesses, for_fleet) for variant in recipe.variants),
    )


def _field(field: Field, values: set[str]) -> Field:
    """The `Field` is built anew, so that a key added to it stays out until it is named here."""
    rules = tuple(rule for rule in field.rules if not _quotes(rule, values)) or field.rules
    rules = tuple(_without_quoting_label(rule, values) for rule in rules)
    neighbours = tuple(word for word in field.neighbours if not any(word in v for v in values))
    kept = Field(field.name, field.kind, field.is_list, rules, field.shape)
    kept = replace(kept, order=field.order, currencies=field.currencies, language=field.language)
    if items := field.items:
        inner = tuple(_field(each, values) for each in items.fields)
        kept = replace(kept, items=replace(items, fields=inner))
    return replace(kept, neighbours=neighbours, lost=field.lost, confidence=field.confidence)


def _without_quoting_label(rule: Rule, values: set[str]) -> Rule:
    if rule.context and any(value in rule.context.label for value in values):
        return replace(rule, context=replace(rule.context, label=""))
    return rule


def _quotes(rule: Rule, values: set[str]) -> bool:
    texts = _texts(msgspec.to_builtins([rule.find, rule.cut, rule.number, rule.drop]))
    return any(value in text for text in texts for value in values)


def _texts(value: object) -> list[str]:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return [text for inner in value for text in _texts(inner)]
    return [value] if isinstance(value, str) else []
