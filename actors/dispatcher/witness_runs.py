"""Runs a member's witnesses again, and repairs the member by one."""

from msgspec.structs import replace

from tabwright.actors.dispatcher.call_context import CallContext
from tabwright.actors.dispatcher.variant_runs import run_if_there
from tabwright.core.errors import CommandError, Trait, has_trait, pinned_member
from tabwright.core.masking import MASK
from tabwright.extraction.repair.witnesses import (
    WitnessReport,
    is_needless,
    misreads,
    report_on,
    usable_witnesses,
)
from tabwright.extraction.values.comparison import shows
from tabwright.messages.job import Job
from tabwright.messages.library import (
    GetMember,
    Match,
)
from tabwright.messages.recipe import Recipe
from tabwright.messages.work import (
    Answer,
    FindFields,
    Run,
    SaveRepair,
)

# The share of a member's fields that must be found again. Less is needed where the page is known
# to be of its kind, and more where it may be of another.
_SHARES = {"changed": 0.5, "gone": 0.5, "stands": 0.66}


async def ask_witness(call: CallContext, job: Job, match: Match) -> WitnessReport:
    """A wall is raised: it explains more than a changed site would."""
    witnesses = usable_witnesses(match)
    for witness in [w for w in witnesses if MASK not in w.url]:
        run = Run(job.session, match.recipe, witness.url, witness.query, args=witness.args)
        answer = await run_if_there(call, job, run)
        if isinstance(answer, CommandError):
            return WitnessReport(witness, "changed")
        if answer and (answer.records or answer.is_strange):  # an empty search proves nothing
            return report_on(match, witness, answer)
    return WitnessReport(witnesses[0], "gone")


async def repair_on_witness(
    call: CallContext, job: Job, match: Match, report: WitnessReport
) -> Match | None:
    """The new version. None if the member turns out to read the page rightly as it is."""
    try:
        return await repair_on_page(call, job, match, report, None)
    except CommandError as error:
        if report.sound and report.sound.records and error.code == "site_changed":
            return None
        raise


async def repair_on_page(
    call: CallContext, job: Job, match: Match, report: WitnessReport, run: Run | None
) -> Match | None:
    """On the witness's page, or else on `run`'s, where only its labels and shapes can help.

    For a pinned member, it raises `pinned` where it would have saved.
    """
    witness, text = report.witness, match.member.description
    asked = run or witness
    url, query = asked.url, asked.query
    if not match.member.pinned:
        call.actor.bus.publish("dispatcher", "repairing", {"member": match.member.id})
    share = _SHARES[report.state]
    try:
        finding = await call.ask_explorer(
            FindFields(
                job.session, match.recipe, witness, url, query, text, not run, share, asked.args
            )
        )
        if not run and is_needless(report, finding.answer):
            return None
        is_needed = await _check_no_harm(call, job, match, finding.recipe, report)
        if match.member.pinned:
            raise repair_refused(match)
        # The old layout is kept as a variant for as long as a witness needs it.
        state = "gone" if report.state == "changed" and is_needed else report.state
        lesson = replace(job, url=url, query=query, text=text)
        await call.ask("distiller", SaveRepair(lesson, finding, match, witness, state))
    except CommandError as error:
        if error.code == "pinned" or has_trait(error.code, Trait.NOT_THE_PAGE):
            raise
        raise CommandError(
            "site_changed", f"It could not be repaired: {error.message}", "", error.debug
        ) from None
    return await latest_version(call, match)


def repair_refused(match: Match) -> CommandError:
    return pinned_member(match.member.name or match.member.id, "repaired")


async def _check_no_harm(
    call: CallContext, job: Job, match: Match, new: Recipe, report: WitnessReport
) -> bool:
    """Whether the old recipe is still needed for a witness. Raises if the new one misreads any."""
    is_needed, replaces = False, report.state == "changed"
    for witness in usable_witnesses(match):
        if MASK in witness.url or (replaces and witness == report.witness):
            continue
        run = Run(job.session, match.recipe, witness.url, witness.query, args=witness.args)
        old = await run_if_there(call, job, run)
        if not isinstance(old, Answer) or old.weakness != witness.weakness:
            continue
        if not shows(old.records, tuple(witness.records), old.url):
            continue
        now = await run_if_there(call, job, replace(run, recipe=new))
        is_needed |= not isinstance(now, Answer) or now.records != old.records
        if isinstance(now, Answer) and misreads(old, now):
            message = f"The new rules would misread {witness.url}, which the old ones still read."
            raise CommandError("site_changed", message, "", old.debug)
    return is_needed


async def latest_version(call: CallContext, match: Match) -> Match:
    found = await call.ask("registry", GetMember(match.member.id))
    return found if isinstance(found, Match) else match
