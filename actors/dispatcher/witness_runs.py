"""Runs a member's witnesses again, and repairs the member by one."""

from msgspec.structs import replace

from tabwright.actors.dispatcher.call_context import CallContext
from tabwright.actors.dispatcher.variant_runs import run_if_there
from tabwright.core.errors import CommandError, Trait, has_trait
from tabwright.core.masking import MASK
from tabwright.extraction.repair.witnesses import WitnessReport, report_on, usable_witnesses
from tabwright.messages.job import Job
from tabwright.messages.library import (
    GetMember,
    Match,
)
from tabwright.messages.work import (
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
        run = Run(job.session, match.recipe, witness.url, witness.query)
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
    """On the witness's page, or else on `run`'s, where only its labels and shapes can help."""
    witness, text = report.witness, match.member.description
    url, query = (run.url, run.query) if run else (witness.url, witness.query)
    call.actor.bus.publish("dispatcher", "repairing", {"member": match.member.id})
    share = _SHARES[report.state]
    try:
        finding = await call.ask_explorer(
            FindFields(job.session, match.recipe, witness, url, query, text, not run, share)
        )
        if not run and report.sound and finding.answer.records == report.sound.records:
            return None
        lesson = replace(job, url=url, query=query, text=text)
        await call.ask("distiller", SaveRepair(lesson, finding, match, witness, report.state))
    except CommandError as error:
        if has_trait(error.code, Trait.NOT_THE_PAGE):
            raise
        raise CommandError(
            "site_changed", f"It could not be repaired: {error.message}", "", error.debug
        ) from None
    return await latest_version(call, match)


async def latest_version(call: CallContext, match: Match) -> Match:
    found = await call.ask("registry", GetMember(match.member.id))
    return found if isinstance(found, Match) else match
