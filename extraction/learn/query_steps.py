"""Which steps vary with a search: what enters the query, and what is then picked."""

from collections.abc import Sequence

from msgspec.structs import replace

from tabwright.core.errors import invalid
from tabwright.core.field_text import letters, words
from tabwright.core.search_urls import has_query, mark_query
from tabwright.extraction.read.parameters import is_same_text, options_named
from tabwright.messages.demonstration import ControlDetails, Demonstration
from tabwright.messages.recipe import Step


def as_recipe_steps(shown: Demonstration, query: str | None, charset: str) -> tuple[Step, ...]:
    """The steps with the query made a parameter. Raises if neither they nor the URL have it."""
    if query is None:
        return shown.steps
    steps: list[Step] = []
    is_in_address = has_query(shown.url, query, charset)
    for step, own in zip(shown.steps, shown.details, strict=True):
        is_searched = is_in_address or any(each.is_query for each in steps)
        if step.action == "click" and own.peers and not own.is_furniture:
            step = _picked(steps, step, own, query, is_searched)
        steps.append(_entered(step, own, query, charset))
    if not (is_in_address or any(step.is_query for step in steps)):
        raise invalid(
            f"No step enters the query {query!r}.", "Give as `query` just what was typed."
        )
    return tuple(steps)


def _entered(step: Step, own: ControlDetails, query: str, charset: str) -> Step:
    if step.action == "select":
        chosen = options_named(own.options, step.text, by_value=True)
        if is_same_text(step.text, query) or any(is_same_text(o.label, query) for o in chosen):
            return replace(step, text="", is_query=True)
    if step.action == "fill" and step.text.casefold().split() == query.casefold().split():
        return replace(step, text="", is_query=True)
    if step.action == "open" and (address := mark_query(step.text, query, charset)):
        return replace(step, text=address, is_query=True)
    return step


def _picked(
    earlier: list[Step], step: Step, own: ControlDetails, query: str, is_searched: bool
) -> Step:
    """A click on a suggestion or a result. For a suggestion, it may change the step that typed."""
    last = earlier[-1] if earlier else Step("wait")
    is_named = f" {' '.join(words(query))} " in f" {' '.join(words(own.label))} "
    is_begun = bool(letters(last.text)) and letters(query).startswith(letters(last.text))
    among = replace(step, selector=own.peers, name="", among=True, is_query=True)
    if last.action == "fill" and (last.is_query or is_begun) and is_named:
        earlier[-1] = replace(last, text="", is_query=True, partly=True)
        return replace(among, partly=True, first=own.is_first)
    # One button alone, such as the form's own, is no list.
    is_listed = own.kind == "link" or bool(own.others and own.row) or is_named
    has_picked = any(each.first and not each.among for each in earlier)
    if is_searched and own.is_first and is_listed and not (own.options or has_picked or step.asks):
        return replace(step, selector=own.peers, name="", first=True)
    return among if is_same_text(own.label, query) else step


def other_queries(steps: Sequence[Step], details: Sequence[ControlDetails]) -> list[str]:
    """What the page offered beside the query, which is likely to find something else."""
    offered = (
        label
        for step, own in zip(steps, details, strict=True)
        if step.among or step.first or (step.is_query and step.action == "select")
        for label in (own.others or [option.label for option in own.options[1:]])
    )
    return list(dict.fromkeys(filter(None, offered)))
