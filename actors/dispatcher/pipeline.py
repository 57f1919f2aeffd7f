"""A request's way: one loop, whose `match` says which stage follows each outcome.

    resolve -> run -> check -> repair -> accept      a member answers
    explore -> distill -> answer_by_new_member       none does, or one must be learned again
    resolve -> write                                 the request names a member that writes

`repair` leads back to `run` with a new version. Exploring leads back to `resolve` if the examples
were on another page than the one to search.

Two pure functions make the decisions that matter: `select_member` in the registry says which member
answers, and `next_remedy` in `extraction/repair/policy.py` says what a failure calls for.
"""

from contextlib import AsyncExitStack
from typing import assert_never

import anyio
from msgspec.structs import asdict

from tabwright.actors.dispatcher import naming
from tabwright.actors.dispatcher.call_context import CallContext
from tabwright.actors.dispatcher.outcomes import (
    Answered,
    Broken,
    Explored,
    Failed,
    InProgress,
    Passed,
    Saved,
    SearchUnknown,
    Superseded,
    ToReview,
    Tried,
    Unresolved,
    Unserved,
)
from tabwright.actors.dispatcher.stages.check import accept, check
from tabwright.actors.dispatcher.stages.explore import (
    answer_by_new_member,
    distill,
    explore,
    explore_lock,
)
from tabwright.actors.dispatcher.stages.repair import repair
from tabwright.actors.dispatcher.stages.resolve import detoured, resolve, without_examples
from tabwright.actors.dispatcher.stages.run import run_code, run_next, run_version
from tabwright.actors.dispatcher.stages.write import write
from tabwright.actors.dispatcher.success import result_of
from tabwright.actors.dispatcher.wall_handover import WallHandover
from tabwright.core.errors import CommandError, Trait, has_trait, invalid, timed_out, unconfirmed
from tabwright.messages.demonstration import Demonstration
from tabwright.messages.fleet import Deferred
from tabwright.messages.handwritten import Detour
from tabwright.messages.job import Job
from tabwright.messages.library import (
    Candidates,
    CodeMatch,
    Match,
    NoMember,
    ReadsExamples,
)
from tabwright.messages.recipe import Template
from tabwright.messages.request import Result, ServedBy, failed

_Outcome = (
    Unresolved
    | Detour
    | CodeMatch
    | Candidates
    | ReadsExamples
    | NoMember
    | InProgress
    | Tried
    | ToReview
    | Superseded
    | Passed
    | Broken
    | Unserved
    | Explored
    | Saved
    | SearchUnknown
    | Answered
    | Failed
)


async def answer_request(
    call: CallContext, walls: WallHandover, job: Job, shown: Demonstration | None
) -> Result:
    """A demonstration is learned whatever the library has."""
    outcome: _Outcome = Unresolved() if shown is None else Unserved(shown=shown)
    served_by: ServedBy = "member"
    tried: frozenset[tuple[str, int]] = frozenset()  # the versions that are not offered again
    refuted: frozenset[str] = frozenset()  # members that search, but contradict the examples
    miss = Unserved()  # why the request is to be explored
    results_template: Template | None = None  # from the examples' page, for learning the search
    began, seq = anyio.current_time(), call.actor.bus.seq
    try:
        with call.deadline:
            namesake = await naming.find_namesake(call, job)
            if shown and (job.args or job.write):
                outcome = Unserved(
                    shown=shown, replaces=await naming.shown_again(call, job, namesake)
                )
            if job.url:
                await walls.resume(job.session, job.url)
            # The lock that an exploration needs is held until its member has been saved.
            async with AsyncExitStack() as lock:
                while True:
                    match outcome:
                        # Answering from the library
                        case Unresolved():
                            outcome = await resolve(call, job, tried, refuted)
                        case Detour():
                            job, outcome = detoured(job, outcome), Unresolved()
                        case CodeMatch():
                            naming.check_answerer(job, namesake, outcome.member)
                            outcome = await run_code(call, job, outcome)
                        case Candidates([match]) if match.recipe.write:
                            naming.check_answerer(job, namesake, match.member)
                            outcome = await write(call, job, match)
                        case Candidates(matches):
                            tried |= {(m.member.id, m.member.version) for m in matches}
                            allowed = naming.allowed_matches(job, namesake, matches)
                            outcome = InProgress(allowed) if allowed else Unserved()
                        case InProgress():
                            outcome = await run_next(call, job, outcome)
                        case Tried(trials):
                            outcome = check(job, trials)
                        case ToReview():
                            outcome = await repair(call, job, outcome)
                        case Superseded():
                            served_by = "repair" if outcome.by_this_call else served_by
                            trial = await run_version(call, job, outcome.match)
                            outcome = ToReview(trial, versions_run=outcome.versions_run)
                        case Passed(trial):
                            outcome = await accept(call, job, trial)

                        # Learning a member
                        case NoMember(cannot_search):
                            outcome = Unserved(
                                known=cannot_search.recipe if cannot_search else None
                            )
                        case Broken(match, fault):
                            call.allow_time_for_model()
                            await lock.enter_async_context(call.lock(f"repair {match.member.id}"))
                            outcome = Unserved(replaces=match, fault=fault)
                        case Unserved() if outcome.fault or outcome.shown:
                            # No other member will do, so there is no exploration to wait for.
                            naming.check_before_exploring(job, namesake, outcome)
                            outcome = await explore(call, job, outcome)
                        case Unserved():
                            # A member that must be taught again still must, whatever failed since.
                            miss = miss if miss.replaces else outcome
                            await lock.enter_async_context(explore_lock(call, job, miss))
                            # Whoever held the lock before may have learned just this.
                            selection = await resolve(call, job, tried, refuted)
                            if isinstance(selection, NoMember):
                                naming.check_before_exploring(job, namesake, miss)
                                outcome = await explore(call, job, miss, results_template)
                            else:
                                await lock.aclose()
                                outcome = selection
                        case Explored():
                            outcome = await distill(call, outcome)
                            await lock.aclose()
                        case Saved():
                            served_by = "exploration"
                            outcome = await answer_by_new_member(call, job, outcome)

                        # The examples are learned, and the search is not
                        case ReadsExamples(reader):
                            outcome = await without_examples(call, job, reader, tried)
                        case SearchUnknown(reader=reader):
                            job, refuted = outcome.job, outcome.refuted
                            results_template = reader.recipe.template if job.many else None
                            miss, outcome = Unserved(), Unresolved()

                        # The end
                        case Answered(member, answer):
                            await naming.give_name(call, job, namesake, member)
                            return result_of(job, member, answer, served_by, seq.next())
                        case Failed(member, error, is_deferred):
                            result = failed(error, seq.next(), False, member)
                            return Deferred(**asdict(result)) if is_deferred else result
                        case _:
                            assert_never(outcome)
        # Only the deadline's cancellation leaves the loop without a Result.
        raise timed_out(f"after {call.deadline.deadline - began:.3g} s")
    except CommandError as stop:
        if call.attempt.may_have_sent and stop.code not in ("rejected", "unconfirmed"):
            stop = unconfirmed(stop.message, stop.debug)
        if stop.code == "pinned":  # the request asks for what would change the member
            stop = invalid(stop.message, stop.hint)
        url = job.url or (stop.debug and stop.debug.url)
        if url and has_trait(stop.code, Trait.NEEDS_PERSON):
            stop = await walls.met(job.session, url, stop)
        return failed(stop, seq.next(), _is_exploring(outcome), _member_at_work(outcome))


def _is_exploring(last: _Outcome) -> bool:
    """Whether the stage after `last` explores for a request that has no member."""
    miss = last.miss if isinstance(last, Explored) else last
    return isinstance(miss, Unserved) and miss.fault is None


def _member_at_work(last: _Outcome) -> str | None:
    """The member that the stage after `last` works with."""
    match last:
        case CodeMatch(member) | Saved(member):
            return member.id
        case Candidates([match]) if match.recipe.write:
            return match.member.id
        case InProgress([match, *_]) | Superseded(match) | Broken(match) | ReadsExamples(match):
            return match.member.id
        case ToReview(trial) | Passed(trial):
            return trial.match.member.id
        case Unserved(replaces=Match(member), fault=CommandError()):
            return member.id
        case Explored(miss):
            return _member_at_work(miss)
    return None
