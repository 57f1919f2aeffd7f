"""Makes a recipe of the steps that a person, an agent or a model took."""

from msgspec.structs import replace

from tabwright.core.errors import CommandError, Trait, has_trait, invalid
from tabwright.core.masking import mask_urls
from tabwright.core.search_urls import has_query, mark_query
from tabwright.extraction.learn.exploration import Exploration
from tabwright.messages.recipe import Step
from tabwright.messages.work import Finding


def as_recipe_steps(
    taken: tuple[Step, ...], url: str, query: str | None, charset: str
) -> tuple[Step, ...]:
    """The steps with the query made a parameter. Raises if neither they nor the URL have it."""
    if query is None:
        return taken
    steps = tuple(_with_query(step, query, charset) for step in taken)
    if not (any(step.is_query for step in steps) or has_query(url, query, charset)):
        raise invalid(
            f"No step enters the query {query!r}.", "Give as `query` just what was typed."
        )
    return steps


async def from_steps(exploration: Exploration, taken: tuple[Step, ...]) -> Finding:
    charset = await exploration.url_charset(taken)
    steps = as_recipe_steps(taken, exploration.url, exploration.job.query, charset)
    searches = any(step.is_query for step in steps)
    if any(step.action == "open" and mask_urls(step.text) != step.text for step in steps):
        raise unsupported("One of the steps opens an address that holds a secret.")
    try:
        way = await exploration.follow(steps, charset)
        way = await exploration.shorten(way.changed(guided=bool(steps)))
        finding = await exploration.conclude(way, must_prove=searches)
    except CommandError as error:
        if not has_trait(error.code, Trait.MISREAD):
            raise
        raise unsupported(f"The steps did not work in a fresh tab. {error.message}").on(
            error.debug
        ) from None
    if finding is None:
        raise unsupported("The steps did not give other records for another query.")
    return finding


def _with_query(step: Step, query: str, charset: str) -> Step:
    if step.action == "fill" and step.text.casefold().split() == query.casefold().split():
        return replace(step, text="", is_query=True)
    if step.action == "open" and (address := mark_query(step.text, query, charset)):
        return replace(step, text=address, is_query=True)
    return step


def unsupported(message: str) -> CommandError:
    hint = "Begin on a page that opens the same in a new tab, or write a script."
    return CommandError("unsupported", message, hint)
