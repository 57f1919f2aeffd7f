"""Makes a recipe of the steps that a person, an agent or a model took."""

from tabwright.core.errors import CommandError, Trait, has_trait
from tabwright.core.masking import mask_urls
from tabwright.extraction.learn.exploration import Exploration
from tabwright.extraction.learn.query_steps import as_recipe_steps, other_queries
from tabwright.messages.demonstration import Demonstration
from tabwright.messages.work import Finding


async def from_steps(exploration: Exploration, shown: Demonstration) -> Finding:
    charset = await exploration.url_charset(shown.steps)
    steps = as_recipe_steps(shown, exploration.job.query, charset)
    searches = any(step.is_query for step in steps)
    if any(step.action == "open" and mask_urls(step.text) != step.text for step in steps):
        raise unsupported("One of the steps opens an address that holds a secret.")
    try:
        way = await exploration.follow(steps, charset)
        way = await exploration.shorten(way.changed(guided=bool(steps)))
        terms = other_queries(steps, shown.details)
        finding = await exploration.conclude(way, must_prove=searches, terms=terms)
    except CommandError as error:
        if not has_trait(error.code, Trait.MISREAD):
            raise
        raise unsupported(f"The steps did not work in a fresh tab. {error.message}").on(
            error.debug
        ) from None
    if finding is None:
        raise unsupported("The steps did not give other records for another query.")
    return finding


def unsupported(message: str) -> CommandError:
    hint = "Begin on a page that opens the same in a new tab, or write a script."
    return CommandError("unsupported", message, hint)
