"""A member from the fleet comes without values. Its taught page can tell some of them again."""

from msgspec.structs import replace

from tabwright.actors.dispatcher.errand import Errand
from tabwright.actors.dispatcher.running import FAULTS
from tabwright.actors.reading.voting import key_of
from tabwright.messages.base import Record
from tabwright.messages.errors import CommandError
from tabwright.messages.masking import MASK
from tabwright.messages.recipe import WITHHELD, Recipe
from tabwright.messages.work import Answer, Run


def lacks_taught(recipe: Recipe) -> bool:
    """Then it cannot tell a rule that reads the template, such as a featured item."""
    return {spec.taught for spec in recipe.template.fields} - {""} == {WITHHELD}


async def with_taught(errand: Errand, recipe: Recipe) -> Recipe:
    variants = tuple([await with_taught(errand, variant) for variant in recipe.variants])
    template = recipe.template
    if lacks_taught(recipe) and (records := await _taught_page(errand, recipe)):
        fields = tuple(
            spec
            if (value := records[0].get(spec.name)) is None
            else replace(spec, taught=key_of(value)[:2000])
            for spec in template.fields
        )
        template = replace(template, fields=fields)
    return replace(recipe, template=template, variants=variants)


async def has_lost_a_field(errand: Errand, recipe: Recipe, answer: Answer) -> bool:
    """Whether what the answer lacks has gone from the taught page too."""
    if not (answer.records and (missing := _missing(recipe, answer.records))):
        return False
    records = await _taught_page(errand, recipe)
    return bool(records and missing & _missing(recipe, records))


def _missing(recipe: Recipe, records: list[Record]) -> set[str]:
    names = (spec.name for spec in recipe.template.fields if spec.rules)
    return {name for name in names if all(record.get(name) is None for record in records)}


async def _taught_page(errand: Errand, recipe: Recipe) -> list[Record]:
    """Nothing, if it cannot be read."""
    if MASK in recipe.url or recipe.searches_by_steps:
        return []
    try:
        return (await errand.ask("runner", Run(errand.job.session, recipe, recipe.url))).records
    except CommandError as error:
        if error.code not in (*FAULTS, "not_found"):
            raise
        return []
