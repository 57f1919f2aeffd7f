"""Runs a member in whichever of its layouts the page has."""

from collections.abc import Awaitable

from msgspec.structs import replace

from tabwright.actors.dispatcher.call_context import CallContext
from tabwright.core.errors import CommandError, Trait, has_trait
from tabwright.extraction.values.nesting import wanted_by
from tabwright.messages.job import Job
from tabwright.messages.work import (
    Answer,
    FollowPlaybook,
    Run,
)


async def run_any_layout(call: CallContext, job: Job, run: Run) -> Answer | CommandError:
    """An error is returned if it is the member's fault, and raised if it is not."""
    recipe = run.recipe
    if recipe.route == "model":
        call.allow_time_for_model()
        return await _or_fault(call.ask_explorer(FollowPlaybook(job, run.url, recipe)))
    answers, faults = [], []
    for layout in (recipe, *recipe.variants):
        answer = await _or_fault(call.ask("runner", replace(run, recipe=layout)))
        if isinstance(answer, CommandError):
            faults.append(answer)
            continue
        if answer.revised and layout is not recipe:
            variants = tuple(answer.revised if v is layout else v for v in recipe.variants)
            answer = replace(answer, revised=replace(recipe, variants=variants))
        if any(spec.is_list for spec in layout.template.fields):
            answer = replace(answer, shape=wanted_by(layout.template.fields))
        answers.append(answer if layout is recipe else replace(answer, refined=None))
        if answer.firm and not answer.is_strange:
            break
    return max(answers, key=_quality) if answers else faults[0]


def _quality(answer: Answer) -> tuple[bool, int, bool]:
    """A layout that has lost a field is firm without it, so the count of fields comes first."""
    found = {name for record in answer.records[:5] for name, v in record.items() if v is not None}
    return not answer.is_strange, len(found), answer.firm


async def run_if_there(call: CallContext, job: Job, run: Run) -> Answer | CommandError | None:
    """Like `run_any_layout`, for a page other than the request's. None if the page is gone."""
    try:
        return await run_any_layout(call, job, run)
    except CommandError as error:
        if error.code != "not_found":
            raise
        return None


async def _or_fault(answer: Awaitable[Answer]) -> Answer | CommandError:
    try:
        return await answer
    except CommandError as error:
        if not has_trait(error.code, Trait.MEMBER_FAULT):
            raise
        return error
