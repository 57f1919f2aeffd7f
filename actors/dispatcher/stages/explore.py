"""Explore and distill: from a page that no member reads to a saved member, and its first answer."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager

from msgspec.structs import replace

from tabwright.actors.dispatcher.answer_fit import fit_to_request
from tabwright.actors.dispatcher.call_context import CallContext
from tabwright.actors.dispatcher.outcomes import (
    Answered,
    Explored,
    Failed,
    Passed,
    Saved,
    Unserved,
)
from tabwright.actors.dispatcher.stages.run import run_version
from tabwright.actors.dispatcher.taught_page import reads_taught_page
from tabwright.core.errors import CommandError, Trait, has_trait, invalid, pinned_member
from tabwright.core.masking import MASK, mask_urls
from tabwright.core.url_patterns import Location
from tabwright.extraction.check.accounting import accounted
from tabwright.extraction.read.starting_point import page_to_run_on, reads_examples_only
from tabwright.extraction.values.nesting import wanted_by
from tabwright.extraction.values.shapes import fits
from tabwright.messages.job import Job
from tabwright.messages.library import (
    GetMember,
    Match,
    ReadsExamples,
    Retire,
)
from tabwright.messages.recipe import Template
from tabwright.messages.work import (
    Answer,
    Distill,
    Explore,
)


def explore_lock(call: CallContext, job: Job, miss: Unserved) -> AbstractAsyncContextManager[None]:
    """One exploration at a time for a site and its fields. The wait may be for a model's."""
    call.allow_time_for_model()
    return call.lock(f"explore {Location.of(_page(job, miss)).site} {sorted(job.names)}")


async def explore(
    call: CallContext, job: Job, miss: Unserved, results: Template | None = None
) -> Explored:
    """`results` is the examples' page's template, if only the search is left to learn."""
    url, old = _page(job, miss), miss.replaces
    if job.args and not (job.examples or miss.shown):
        raise invalid(
            "No member with these `args` serves the request.", "Teach one with `examples`."
        )
    if old and miss.fault:  # it must get back every field that it had
        job = replace(
            job, wanted=wanted_by(old.recipe.template.fields), many=old.member.many, schema=None
        )
    # The member for the examples' page is not the one to name, if another may search the target.
    lesson = replace(job, url=url, name=None if job.query and url != job.url else job.name)
    if old and old.member.pinned and not await _is_other_layout(call, lesson, miss):
        raise pinned_member(old.member.name or old.member.id, "taught again")
    known = results or (miss.known.template if miss.known and not job.examples else None)
    call.actor.bus.publish("explorer", "exploring", {"url": mask_urls(url)})
    async with _retiring_on_failure(call, miss):
        finding = await call.ask_explorer(
            Explore(lesson, url, known, miss.shown, url == (job.url or url))
        )
        try:
            answer = replace(
                accounted(finding.answer), shape=wanted_by(finding.recipe.template.fields)
            )
            fit_to_request(job, answer)
        except CommandError as error:
            code = "invalid_request" if job.examples else "needs_model"
            raise CommandError(code, error.message, error.hint, error.debug) from None
        if old and not (job.examples or miss.shown) and not _has_its_fields(old, finding.answer):
            raise CommandError("needs_model", "Its fields were not all found.", "")
    return Explored(miss, lesson, finding, answer)


async def distill(call: CallContext, explored: Explored) -> Saved:
    miss, lesson, old = explored.miss, explored.lesson, explored.miss.replaces
    async with _retiring_on_failure(call, miss):
        if await _is_other_layout(call, lesson, miss):
            order = Distill(lesson, explored.finding, beside=True)
        else:
            order = Distill(lesson, explored.finding, old, still_works=miss.still_works)
        return Saved(await call.ask("distiller", order), explored)


async def answer_by_new_member(
    call: CallContext, job: Job, saved: Saved
) -> Answered | Passed | ReadsExamples | Failed:
    member, explored = saved.member, saved.explored
    if _is_whole_answer(job, saved):
        return Answered(member.id, fit_to_request(job, explored.answer))
    match = await call.ask("registry", GetMember(member.id))
    assert isinstance(match, Match)
    taught_elsewhere = job.examples_url not in (None, job.url)
    if taught_elsewhere and (reads_examples_only(job, match) or not page_to_run_on(job, match)):
        return ReadsExamples(match)
    trial = await run_version(call, job, match)
    if isinstance(trial.result, CommandError):
        return Failed(member.id, trial.result)
    if taught_elsewhere:
        return Passed(trial)
    # The run on the explored page itself does not count toward the member's trust.
    answer = fit_to_request(job, trial.result)
    guessed = [doubt for doubt in explored.answer.doubts if doubt.code == "guessed"]
    return Answered(member.id, replace(answer, doubts=(*answer.doubts, *guessed)))


async def _is_other_layout(call: CallContext, lesson: Job, miss: Unserved) -> bool:
    """Whether the page gets a member of its own, beside the one that could not read it."""
    old = miss.replaces
    return miss.beside or bool(
        old
        and not (miss.still_works or miss.shown)
        and await reads_taught_page(call, lesson, old.recipe)
    )


def _page(job: Job, miss: Unserved) -> str:
    if miss.fault and miss.replaces:
        return job.url or miss.replaces.recipe.url
    known = miss.known.url if miss.known and MASK not in miss.known.url else None
    if not (url := job.examples_url or job.url or known):
        raise CommandError(
            "needs_model",
            "No member's keyword is in `text`, and the request names no page.",
            "Add `target.url`, or choose a `member` from `tabwright member list`.",
        )
    return url


@asynccontextmanager
async def _retiring_on_failure(call: CallContext, miss: Unserved) -> AsyncIterator[None]:
    """A degraded member dies if its page cannot be learned again."""
    try:
        yield
    except CommandError as error:
        if not (miss.replaces and has_trait(error.code, Trait.CANNOT_LEARN)):
            raise
        await call.ask("registry", Retire(miss.replaces.member.id))
        if not (fault := miss.fault):
            raise
        message = f"{fault.message} Exploring it again failed too, so the member is now dead."
        raise CommandError(fault.code, message, fault.hint, fault.debug) from None


def _has_its_fields(old: Match, answer: Answer) -> bool:
    return all(
        any(value is not None for value in values)
        and all(fits(spec.shape, value) for value in values if isinstance(value, str))
        for spec in old.recipe.template.fields
        if spec.is_taught and (values := [record.get(spec.name) for record in answer.records])
    )


def _is_whole_answer(job: Job, saved: Saved) -> bool:
    """Whether what exploring read answers the request, so that the member need not be run."""
    member, explored, recipe = saved.member, saved.explored, saved.explored.finding.recipe
    if recipe.write:
        return True
    if job.url and explored.lesson.url != job.url:
        return False
    if member.route == "model":  # of a list, the model has given only the first records
        return recipe.route == "model" and not member.many
    is_enough = not member.many or len(explored.answer.records) >= (job.max_results or 0)
    # Only a run makes sure that the steps had their effect, or gives all that a reply holds.
    return is_enough and not (recipe.steps or (recipe.feed and recipe.feed.ahead))
