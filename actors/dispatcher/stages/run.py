"""Run: has one member read the request's page, and the examples' page if that is another."""

from msgspec.structs import replace

from tabwright.actors.dispatcher.answer_fit import fit_to_request
from tabwright.actors.dispatcher.arguments import with_arguments
from tabwright.actors.dispatcher.call_context import CallContext
from tabwright.actors.dispatcher.code_members import answer_by_code
from tabwright.actors.dispatcher.outcomes import (
    Answered,
    InProgress,
    Trial,
    Tried,
)
from tabwright.actors.dispatcher.variant_runs import run_any_layout
from tabwright.actors.runtime.stopwatch import Stopwatch
from tabwright.core.errors import CommandError, invalid
from tabwright.core.masking import mask_urls
from tabwright.core.url_patterns import Location, parse_pattern
from tabwright.extraction.read.kinds import as_wanted
from tabwright.extraction.read.starting_point import page_to_run_on
from tabwright.extraction.values.comparison import shows
from tabwright.messages.job import Job
from tabwright.messages.library import (
    Amend,
    CodeMatch,
    Match,
)
from tabwright.messages.member import WITNESSES_KEPT
from tabwright.messages.work import (
    Answer,
    Run,
)


async def run_code(call: CallContext, job: Job, match: CodeMatch) -> Answered:
    if job.dry_run:
        raise invalid(f"{match.member.id} is code, and has no dry run.", "Leave `dry_run` out.")
    answer = await answer_by_code(call.actor.bus, job, match.code)
    return Answered(match.member.id, fit_to_request(job, answer))


async def run_next(call: CallContext, job: Job, progress: InProgress) -> InProgress | Tried:
    trial = await _run_against_examples(call, job, progress.waiting[0])
    if trial.answer and trial.gives_examples and not await _gives_other_lessons(call, job, trial):
        trial = replace(trial, gives_examples=False)
    trials, answer = (*progress.trials, trial), trial.answer
    is_firm = trial.gives_examples and answer and answer.firm and not answer.is_strange
    rest = () if is_firm else progress.waiting[1:]
    return InProgress(rest, trials) if rest else Tried(trials)


async def run_version(call: CallContext, job: Job, match: Match) -> Trial:
    """On the request's page, whatever the examples say."""
    url = page_to_run_on(job, match) or job.url or match.recipe.url
    pattern = parse_pattern(match.member.pattern)
    run = Run(
        job.session,
        match.recipe,
        url,
        job.query,
        strict=not (match.certain and pattern.covers(Location.of(url))),
        wary=bool(pattern.segments) and not pattern.narrowness,
        witness=len(match.witnesses) < WITNESSES_KEPT
        and all(witness.url != mask_urls(url) for witness in match.witnesses),
        limit=job.max_results,
    )
    trial = await _timed(call, job, match, await with_arguments(call, job, match, run))
    if trial.answer and (revised := trial.answer.revised) and match.certain:
        await call.ask(
            "registry", Amend(match.member.id, match.member.version, revised, match.digest)
        )
    return trial


async def _run_against_examples(call: CallContext, job: Job, match: Match) -> Trial:
    if not job.examples_url or _has_given_examples(job, match, job.examples_url):
        return await run_version(call, job, match)
    if is_target := job.examples_url == job.url:
        trial = await run_version(call, job, match)
    else:
        run = Run(job.session, match.recipe, job.examples_url, strict=not match.certain)
        run = await with_arguments(call, job, match, run)
        trial = await _timed(call, job, match, run)
    if not (answer := trial.answer):
        return replace(trial, gives_examples=None)
    if not shows(answer.records, job.examples, answer.url):
        return replace(trial, gives_examples=False)
    return trial if is_target else await run_version(call, job, match)


async def _gives_other_lessons(call: CallContext, job: Job, trial: Trial) -> bool:
    for lesson in job.more_lessons:
        answer = await _run_as_wanted(call, job, Run(job.session, trial.match.recipe, lesson.url))
        if not (isinstance(answer, Answer) and shows(answer.records, lesson.examples, answer.url)):
            return False
    return True


def _has_given_examples(job: Job, match: Match, page: str) -> bool:
    """Whether a witness has the examples, which are of another page or search than the target."""
    own = (mask_urls(page_to_run_on(job, match) or ""), job.query)
    return any(
        (
            witness.url == mask_urls(page)
            if page != job.url
            else job.query and witness.query and (witness.url, witness.query) != own
        )
        and shows(witness.records, job.examples, page)
        for witness in match.witnesses
    )


async def _timed(call: CallContext, job: Job, match: Match, run: Run) -> Trial:
    watch = Stopwatch()
    result = await _run_as_wanted(call, job, run)
    return Trial(match, run, result, watch.ms)


async def _run_as_wanted(call: CallContext, job: Job, run: Run) -> Answer | CommandError:
    """A member that was taught text may be asked for a date. It stays as it was taught."""
    own = run.recipe
    if not job.wanted or (template := as_wanted(own.template, job.wanted)) is own.template:
        return await run_any_layout(call, job, run)
    variants = tuple(replace(v, template=as_wanted(v.template, job.wanted)) for v in own.variants)
    recipe = replace(own, template=template, variants=variants)
    answer = await run_any_layout(call, job, replace(run, recipe=recipe, witness=False))
    if isinstance(answer, CommandError):
        return answer
    # What the run found out about its route holds for the member, unless it blames the route.
    revised = answer.revised if answer.revised and answer.revised.route == own.route else None
    revised = revised and replace(revised, template=own.template, variants=own.variants)
    return replace(answer, revised=revised, refined=None)
