"""From one explored page to a member for all pages of its kind."""

import ipaddress
from contextlib import suppress
from functools import cache
from typing import Any

from msgspec.structs import replace

from tabwright.actors.reading.queries import query_parameter
from tabwright.actors.reading.values import convert
from tabwright.actors.reading.voting import key_of
from tabwright.actors.reading.walls import landing_pattern
from tabwright.messages.masking import mask_urls
from tabwright.messages.member import Draft
from tabwright.messages.patterns import Place, sibling_pattern
from tabwright.messages.recipe import RECIPE_FORMAT, Recipe, Template
from tabwright.messages.work import Finding, Job, Proof

KEYWORD_LIMIT = 200
PLACEHOLDERS_KEPT = 30


def first_recipe(job: Job, finding: Finding) -> Recipe:
    return Recipe(
        format=RECIPE_FORMAT,
        route="fetch",
        template=finding.template,
        url=mask_urls(finding.url),
        lands=landing_pattern(finding.url, finding.answer.url, bool(finding.template.records)),
        query_parameter=query_parameter(finding.url, job.query, finding.charset)
        if job.query
        else "",
        charset=finding.charset,
        quiet=round(min(max(1.5 * finding.history.pause, 0.1), 0.5), 2),
        usual_signs=finding.signs,
    )


def with_placeholders(finding: Finding, unrendered: Proof) -> Template:
    """Note what stands in a field before the page's scripts fill it, never to return that."""
    fields = []
    for spec in finding.template.fields:
        real = {key_of(record[spec.name]) for record in finding.answer.records}
        early = [key for key in unrendered.readings.get(spec.name, ()) if key not in real]
        # Many different values are other records, not a stand-in.
        keep = not spec.is_list and len(early) <= (1 if finding.template.records else 3)
        passed = [convert(text, spec.kind) for text in finding.history.passing[:PLACEHOLDERS_KEPT]]
        drawn = {key_of(value) for value in passed if value is not None} - real
        fields.append(replace(spec, placeholders=tuple(sorted(drawn.union(early if keep else ())))))
    return replace(finding.template, fields=tuple(fields))


def succeeding(old: Recipe, new: Recipe, still_works: bool) -> Recipe | None:
    """The new recipe as the next version of the old, or None if that would lose fields."""
    fresh = {spec.name: spec for spec in new.template.fields if spec.rules}
    if any(spec.rules and spec.name not in fresh for spec in old.template.fields):
        if not still_works or old.template.records != new.template.records:
            return None
        new = replace(new, route="render") if old.route == "render" else new
    fields = tuple(fresh.get(spec.name, spec) for spec in old.template.fields)
    return replace(new, template=replace(new.template, fields=fields))


def draft(job: Job, finding: Finding, recipe: Recipe) -> Draft:
    host = Place.of(finding.url).host
    text = " ".join(mask_urls(job.text).split())
    wording = text.casefold() if len(text) <= KEYWORD_LIMIT else ""
    return Draft(
        pattern=sibling_pattern(finding.url, bool(recipe.template.records)),
        keywords=tuple(dict.fromkeys(filter(None, (host, _site_name(host), wording)))),
        description=text[:KEYWORD_LIMIT],
        recipe=recipe,
        witness=finding.answer.witness(finding.url, job.query),
    )


def _site_name(host: str) -> str:
    """`arxiv` for `export.arxiv.org`."""
    with suppress(ValueError):
        ipaddress.ip_address(host)
        return ""
    name: str = (_suffixes().privatesuffix(host) or "").partition(".")[0]
    return name if len(name) > 2 else ""


@cache
def _suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList()
