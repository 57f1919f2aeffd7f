"""Makes a field that reads plain text or a number give a date, money or Markdown."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from tabwright.extraction.values.comparison import is_markdown, text_of
from tabwright.extraction.values.nesting import flat_wanted, is_money
from tabwright.extraction.values.types import DATED, PLAIN_KINDS, plain_kind
from tabwright.messages.job import Wanted
from tabwright.messages.recipe import Field, Kind, Shape, Template


def as_kind(spec: Field, kind: Kind) -> Field:
    """Its rules stay where they are. Only what is made of their readings changes."""
    if kind == spec.kind:
        return spec
    rules = tuple(
        replace(rule, number=replace(rule.number, money=kind == "money")) if rule.number else rule
        for rule in spec.rules
    )
    return replace(spec, kind=kind, rules=rules, shape=Shape(), taught="")


def as_plain(spec: Field) -> Field:
    """Dates stay, as their rules may read several spellings."""
    plain = spec if spec.kind in DATED else as_kind(spec, plain_kind(spec.kind))
    return replace(plain, shape=spec.shape)


def as_wanted(template: Template, wanted: Sequence[Wanted]) -> Template:
    """The template itself, unless a request asks for a kind that needs the page to tell."""
    asked = {field.name: field for field in flat_wanted(wanted)}
    fields = []
    for spec in template.fields:
        own = asked.get(spec.name) or Wanted(spec.name)
        has_text = plain_kind(spec.kind) == "string" and spec.kind != "markdown"
        is_amount = own.kind == "money" and spec.kind in ("number", "integer")
        if own.kind and own.kind in PLAIN_KINDS and (has_text or is_amount):
            spec = as_kind(spec, own.kind)
        elif spec.items and (items := as_wanted(spec.items, own.fields)) is not spec.items:
            spec = replace(spec, items=items)
        fields.append(spec)
    is_same = all(new is old for new, old in zip(fields, template.fields, strict=True))
    return template if is_same else replace(template, fields=tuple(fields))


def on_page(spec: Field, value: Any) -> Any:
    """A value as a page has it: money as its amount, and Markdown as its text."""
    if isinstance(value, list):
        return [on_page(spec, item) for item in value]
    if is_money(value):
        return value["amount"]
    return text_of(value) if spec.kind == "markdown" and is_markdown(value) else value
