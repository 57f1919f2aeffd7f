"""Gives a template's rules the context that the examples have on the page."""

from msgspec.structs import replace

from tabwright.extraction.driver import PageDriver
from tabwright.extraction.read.rows import votes_on
from tabwright.extraction.read.verdict import Verdict, judge
from tabwright.extraction.values.comparison import shows
from tabwright.messages.base import Record
from tabwright.messages.recipe import Context, Survey, Template


async def with_contexts(
    tab: PageDriver, plain: Verdict, examples: tuple[Record, ...], is_inner: bool
) -> Verdict:
    """The page as it is read with contexts. `plain` is its reading without them."""
    template, url = plain.template, plain.sheet.facts.url
    names = [spec.name for spec in template.fields]
    rows = [
        {name: vote.value for name, vote in zip(names, votes, strict=True)}
        for votes in votes_on(template, plain.sheet)
    ]
    places = [
        next(at for at, row in enumerate(rows) if shows([row], (example,), url))
        for example in examples
    ]
    arguments = {"template": template, "examples": places, "isInner": is_inner}
    contexts, survey = await tab.invoke(
        "learn/contexts.js",
        "learnContexts",
        arguments,
        tuple[list[list[Context | None]], Survey | None],
    )
    fields = tuple(
        replace(
            spec, rules=tuple(replace(r, context=c) for r, c in zip(spec.rules, own, strict=True))
        )
        for spec, own in zip(template.fields, contexts, strict=True)
    )
    records = template.records and replace(template.records, survey=survey)
    verdict = await _read(tab, replace(template, fields=fields, records=records))
    if shows(verdict.records, examples, url):
        return verdict
    # The examples outrank a context that refuses them.
    fields = tuple(
        new if shows(verdict.records, only_field(examples, new.name), url) else old
        for old, new in zip(template.fields, fields, strict=True)
    )
    verdict = await _read(tab, replace(template, fields=fields, records=records))
    return verdict if shows(verdict.records, examples, url) else plain


def only_field(examples: tuple[Record, ...], name: str) -> tuple[Record, ...]:
    return tuple({name: example[name]} for example in examples if name in example)


async def _read(tab: PageDriver, template: Template) -> Verdict:
    return judge(template, await tab.read(template))
