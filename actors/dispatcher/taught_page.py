"""What reading a member's taught page again can tell, where there is no witness to ask."""

from contextlib import suppress

from msgspec.structs import replace

from tabwright.actors.dispatcher.call_context import CallContext
from tabwright.actors.dispatcher.variant_runs import run_if_there
from tabwright.core.errors import CommandError
from tabwright.core.masking import MASK
from tabwright.extraction.read.options import key_of
from tabwright.messages.base import Record
from tabwright.messages.job import Job
from tabwright.messages.recipe import WITHHELD, Recipe
from tabwright.messages.work import (
    Answer,
    Run,
)


async def reads_taught_page(call: CallContext, job: Job, recipe: Recipe) -> bool:
    """If it does, and fails on the job's page, the site has not changed: it has a second layout."""
    if MASK in recipe.url or recipe.url == job.url or recipe.route == "model":
        return False
    with suppress(CommandError):
        return (await call.ask("runner", Run(job.session, recipe, recipe.url))).firm
    return False


def lacks_taught_values(recipe: Recipe) -> bool:
    """A fleet's copy does. It then cannot tell which rules read the template and not the data."""
    return {spec.taught for spec in recipe.template.fields} - {""} == {WITHHELD}


async def with_taught_values(call: CallContext, job: Job, recipe: Recipe) -> Recipe:
    variants = tuple([await with_taught_values(call, job, variant) for variant in recipe.variants])
    template = recipe.template
    if lacks_taught_values(recipe) and (records := await _taught_page(call, job, recipe)):
        fields = tuple(
            spec
            if (value := records[0].get(spec.name)) is None
            else replace(spec, taught=key_of(value)[:2000])
            for spec in template.fields
        )
        template = replace(template, fields=fields)
    return replace(recipe, template=template, variants=variants)


async def has_lost_a_field(call: CallContext, job: Job, recipe: Recipe, answer: Answer) -> bool:
    """Whether what the answer lacks has gone from the taught page too."""
    if not (answer.records and (missing := _missing(recipe, answer.records))):
        return False
    records = await _taught_page(call, job, recipe)
    return bool(records and missing & _missing(recipe, records))


def _missing(recipe: Recipe, records: list[Record]) -> set[str]:
    names = (spec.name for spec in recipe.template.fields if spec.is_taught)
    return {name for name in names if all(record.get(name) is None for record in records)}


async def _taught_page(call: CallContext, job: Job, recipe: Recipe) -> list[Record]:
    """Its records, or none if it cannot be read."""
    if MASK in recipe.url or recipe.searches_by_steps:
        return []
    answer = await run_if_there(
        call, job, Run(job.session, replace(recipe, variants=()), recipe.url)
    )
    return answer.records if isinstance(answer, Answer) else []
