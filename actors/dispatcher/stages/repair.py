"""Repair: does what the policy in `extraction/repair/policy.py` says of a member's trial."""

from contextlib import AsyncExitStack

from msgspec.structs import replace

from tabwright.actors.dispatcher.call_context import CallContext
from tabwright.actors.dispatcher.outcomes import (
    Broken,
    Failed,
    Passed,
    Superseded,
    ToReview,
    Trial,
    Unserved,
)
from tabwright.actors.dispatcher.taught_page import (
    has_lost_a_field,
    lacks_taught_values,
    reads_taught_page,
    with_taught_values,
)
from tabwright.actors.dispatcher.witness_runs import (
    ask_witness,
    latest_version,
    repair_on_page,
    repair_on_witness,
    repair_refused,
)
from tabwright.core.errors import CommandError
from tabwright.extraction.repair.policy import Remedy, Situation, next_remedy
from tabwright.extraction.repair.witnesses import novelty, usable_witnesses
from tabwright.messages.job import Job
from tabwright.messages.library import (
    Amend,
    CountRun,
    Match,
)
from tabwright.messages.work import (
    Answer,
)

_UNRECOVERABLE = "taught values"
"""Remembered like a weakness, so that the taught page is not read again at every call."""

_BY_WITNESS = (Remedy.ASK_WITNESS, Remedy.REPAIR_ON_WITNESS, Remedy.REPAIR_ON_THIS_PAGE)
_NEED_NO_LOCK = (Remedy.KEEP, Remedy.READ_TAUGHT_PAGE, Remedy.LEARN_BESIDE, Remedy.RETEACH)


async def repair(
    call: CallContext, job: Job, review: ToReview
) -> Passed | Superseded | Unserved | Broken | Failed:
    trial, match, versions_run = review.trial, review.trial.match, review.versions_run + 1
    now, is_locked, setback = _situation(call, job, review), False, None
    async with AsyncExitStack() as lock:
        while True:
            remedy = next_remedy(now)
            if not (is_locked or remedy in _NEED_NO_LOCK):
                await lock.enter_async_context(call.lock(f"repair {match.member.id}"))
                # Whoever held the lock before may have met the same change.
                if _is_newer(newest := await latest_version(call, match), match):
                    return Superseded(newest, versions_run)
                now, is_locked = _situation(call, job, review, now.reads_taught_page), True
                continue
            try:
                found = await _apply(call, job, trial, now, remedy)
            except CommandError as error:
                if remedy not in _BY_WITNESS:
                    raise
                if error.code == "pinned":
                    return await _fail_as_pinned(call, trial)
                setback = error
                if setback.code == "site_changed":
                    found = replace(now, repair_failed=True)
                else:
                    found = replace(now, obstacle=setback.code)
            if found is None:
                return await _conclude(call, review, remedy, setback)
            if isinstance(found, Match):
                return Superseded(found, versions_run, remedy is not Remedy.RECOVER_TAUGHT_VALUES)
            now = found


def _situation(
    call: CallContext, job: Job, review: ToReview, reads_taught: bool | None = None
) -> Situation:
    trial = review.trial
    match, member, weakness = trial.match, trial.match.member, _weakness(trial)
    usual = ("", *(witness.weakness for witness in match.witnesses))
    return Situation(
        answer=trial.answer,
        is_usual=weakness is not None and (weakness in usual or call.examined.has(match, weakness)),
        is_unconstrained=match.recipe.guessed and not (job.names or job.query or job.member),
        has_unconfirmed_examples=trial.gives_examples is None,
        is_list_search=bool(trial.run.query and match.recipe.template.records),
        # Exploring afresh would not find where the arguments go.
        is_degraded=member.status == "degraded" and not (member.pinned or match.recipe.parameters),
        has_witness=bool(usable_witnesses(match)),
        is_shared=call.actor.in_fleet
        and member.read_only
        and member.kind == "recipe"
        and member.origin not in ("home", "bundled"),
        lacks_taught_values=lacks_taught_values(match.recipe)
        and not call.examined.has(match, _UNRECOVERABLE),
        versions_run=review.versions_run,
        reads_taught_page=reads_taught,
    )


async def _apply(
    call: CallContext, job: Job, trial: Trial, now: Situation, remedy: Remedy
) -> Situation | Match | None:
    """The situation with more evidence, or a version to run. None if the remedy is final."""
    match, recipe = trial.match, trial.match.recipe
    match remedy:
        case Remedy.READ_TAUGHT_PAGE:
            return replace(now, reads_taught_page=await reads_taught_page(call, job, recipe))
        case Remedy.LOOK_FOR_LOST_FIELD if now.answer:
            return replace(
                now, has_lost_a_field=await has_lost_a_field(call, job, recipe, now.answer)
            )
        case Remedy.ASK_WITNESS:
            return replace(now, witness=await ask_witness(call, job, match))
        case Remedy.RECOVER_TAUGHT_VALUES:
            if lacks_taught_values(recipe := await with_taught_values(call, job, recipe)):
                call.examined.add(match, _UNRECOVERABLE)
                return replace(now, lacks_taught_values=False)
            await call.ask("registry", Amend(match.member.id, match.member.version, recipe))
            return replace(match, recipe=recipe)
        case Remedy.REPAIR_ON_WITNESS | Remedy.REPAIR_ON_THIS_PAGE if (
            match.member.pinned and not now.answer
        ):
            raise repair_refused(match)  # it has failed, whatever a repair would find
        case Remedy.REPAIR_ON_WITNESS if now.witness:
            repaired = await repair_on_witness(call, job, match, now.witness)
            return repaired or replace(now, witness=replace(now.witness, state="stands"))
        case Remedy.REPAIR_ON_THIS_PAGE if now.witness:
            return await repair_on_page(call, job, match, now.witness, trial.run)
    return None


async def _conclude(
    call: CallContext, review: ToReview, remedy: Remedy, setback: CommandError | None
) -> Passed | Unserved | Broken | Failed:
    """`setback` is what stopped the gathering of evidence, or the repair."""
    trial, match, result = review.trial, review.trial.match, review.trial.result
    if remedy is Remedy.LEARN_BESIDE:
        return Unserved(beside=True)
    if remedy is Remedy.REPORT_OBSTACLE and setback:
        raise setback
    if isinstance(result, Answer) and remedy in (Remedy.KEEP, Remedy.KEEP_AS_USUAL):
        if remedy is Remedy.KEEP_AS_USUAL:
            call.examined.add(match, _weakness(trial) or "")
        return Passed(trial)
    if match.member.pinned and remedy is Remedy.REPORT_BROKEN:
        return await _fail_as_pinned(call, trial)
    await call.ask("registry", CountRun(match.member.id, match.member.version, False, trial.ms))
    fault = _as_fault(result, remedy, setback)
    match remedy:
        case Remedy.RETEACH:
            other = review.contradicted
            return Unserved(replaces=other or match, still_works=bool(other))
        case Remedy.EXPLORE_AGAIN:
            return Broken(match, fault)
    return Failed(match.member.id, fault, is_deferred=remedy is Remedy.DEFER)


async def _fail_as_pinned(call: CallContext, trial: Trial) -> Failed:
    member, refusal = trial.match.member, repair_refused(trial.match)
    await call.ask("registry", CountRun(member.id, member.version, False, trial.ms))
    fault = _as_fault(trial.result, Remedy.REPORT_BROKEN, None)
    message = f"{fault.message} {refusal.message}"
    return Failed(member.id, CommandError(fault.code, message, refusal.hint, fault.debug))


def _as_fault(
    result: Answer | CommandError, remedy: Remedy, setback: CommandError | None
) -> CommandError:
    if isinstance(result, CommandError):
        code, message, hint = result.code, result.message, result.hint
    else:
        code, message, hint = "site_changed", "The site has changed.", ""
    if remedy is Remedy.DEFER:
        hint = "This worker has no witness to repair the member by. Try again, or teach it again."
        if isinstance(result, Answer) and result.is_strange and result.records:
            message = "The page is unlike those that the member knows."
        elif isinstance(result, Answer):
            message = "A field is no longer found, here or on the page that was taught."
    elif setback and remedy in (Remedy.REPORT_BROKEN, Remedy.EXPLORE_AGAIN):
        message = f"{message} {setback.message}"
        hint = "Teach it again: repeat the request with `examples`."
    return CommandError(code, message, hint, result.debug)


def _weakness(trial: Trial) -> str | None:
    """None if the member failed."""
    if not (answer := trial.answer):
        return None
    return answer.weakness + novelty(trial.match, answer, trial.run.query)


def _is_newer(newest: Match, match: Match) -> bool:
    return newest.member.version != match.member.version or (
        lacks_taught_values(match.recipe) and not lacks_taught_values(newest.recipe)
    )
