"""Write: runs a member that writes, once. It is never repaired, and no failure is tried again."""

import anyio
from msgspec.structs import replace

from tabwright.actors.dispatcher.answer_fit import fit_to_request
from tabwright.actors.dispatcher.arguments import with_arguments
from tabwright.actors.dispatcher.call_context import CallContext
from tabwright.actors.dispatcher.outcomes import Answered
from tabwright.actors.runtime.stopwatch import Stopwatch
from tabwright.core.errors import CommandError, Trait, has_trait, invalid
from tabwright.core.masking import MASK
from tabwright.core.url_patterns import Location, parse_pattern
from tabwright.extraction.read.parameters import checked_arguments
from tabwright.messages.doubt import Doubt
from tabwright.messages.job import Job
from tabwright.messages.library import CountRun, Match
from tabwright.messages.work import Run, RunWrite


async def write(call: CallContext, job: Job, match: Match) -> Answered:
    member, recipe, watch = match.member, match.recipe, Stopwatch()
    _check(job, match)
    url = job.url or recipe.url
    run = await with_arguments(call, job, match, Run(job.session, recipe, url))
    # A site keeps one message for the next page, so two writes at once could swap their answers.
    async with call.locks.setdefault(f"write {Location.of(url).site}", anyio.Lock()):
        try:
            answer = await call.ask("runner", RunWrite(run, job.dry_run, call.attempt))
        except CommandError as error:
            if has_trait(error.code, Trait.MEMBER_FAULT):
                await call.ask("registry", CountRun(member.id, member.version, False, watch.ms))
            raise
    if not job.dry_run:
        await call.ask("registry", CountRun(member.id, member.version, True, watch.ms))
    try:
        return Answered(member.id, fit_to_request(job, answer))
    except CommandError as error:  # it has been written all the same
        doubt = Doubt("schema", f"It was written. {error.message}")
        return Answered(member.id, replace(answer, doubts=(*answer.doubts, doubt)))


def _check(job: Job, match: Match) -> None:
    member = match.member
    name = member.name or member.id
    if not job.write:
        raise invalid(
            f"{name} writes to the site, so it runs only with `write`.",
            "Add `write`. With `dry_run` too, it stops before the step that writes.",
        )
    if job.query or job.examples:
        raise invalid(f"{name} takes no `query` or `examples`.", "Give its values in `args`.")
    if job.url and not parse_pattern(member.pattern).covers(Location.of(job.url)):
        raise invalid(f"{name} is for {member.pattern}.", "Leave `target.url` out.")
    if not job.url and MASK in match.recipe.url:
        raise invalid(
            f"The address of {name} has a secret, which is not kept.", "Add `target.url`."
        )
    checked_arguments(name, match.recipe, job.args)
