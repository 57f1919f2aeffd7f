"""Learns from a further page, without labels: a rule that strays from a sure value is demoted.

Rules that coincided on the taught page part ways on the next. The one that reads a menu or a
neighbour would answer on a page that lacks the field, so it must lose its say before then.
"""

from msgspec.structs import replace

from tabwright.extraction.read.votes import Vote
from tabwright.extraction.sheet import Cell
from tabwright.messages.recipe import Field, Template

SURE = 0.9
"""The least confidence of a value that other readings are held against."""
DEMOTION = 0.1


def refined(template: Template, cells: list[Cell], votes: list[Vote]) -> Template | None:
    """For a page that is one record. None if it teaches nothing new."""
    fields = tuple(map(_refined, template.fields, cells, votes))
    is_changed = any(new is not old for new, old in zip(fields, template.fields, strict=True))
    return replace(template, fields=fields) if is_changed else None


def with_confirmed(template: Template, names: set[str]) -> Template:
    """The caller's examples have shown that these fields were guessed or repaired rightly."""
    fields = (_confirmed(f) if f.name in names else f for f in template.fields)
    return replace(template, fields=tuple(fields))


def _confirmed(spec: Field) -> Field:
    items = spec.items and replace(spec.items, fields=tuple(map(_confirmed, spec.items.fields)))
    return replace(spec, confidence=1, items=items)


def _refined(spec: Field, cell: Cell, vote: Vote) -> Field:
    if not vote.evidence or (vote.evidence.confidence or 0) < SURE * spec.confidence:
        return spec
    strays = [
        at
        for at, texts in enumerate(cell)
        if texts and at not in vote.backers and not spec.rules[at].strayed
    ]
    if not strays:
        return spec
    # They stay in their places, as a witness's `weakness` goes by the rules' indexes.
    rules = tuple(
        replace(rule, weight=rule.weight * DEMOTION, strayed=True) if at in strays else rule
        for at, rule in enumerate(spec.rules)
    )
    return replace(spec, rules=rules)
