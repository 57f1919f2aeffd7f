"""A member's health by its witnesses alone, for the patrol's canary and `member test`."""

from tabwright.actors.dispatcher.call_context import CallContext
from tabwright.actors.dispatcher.witness_runs import ask_witness, repair_on_witness
from tabwright.core.errors import CommandError
from tabwright.extraction.repair.witnesses import usable_witnesses
from tabwright.messages.job import Job
from tabwright.messages.library import (
    GetMember,
    Match,
)
from tabwright.messages.work import (
    Checkup,
    Examine,
)


async def examine(call: CallContext, order: Examine) -> Checkup:
    job, report = Job(session=order.session), None
    async with call.lock(f"repair {order.member}"):
        match = await call.ask("registry", GetMember(order.member))
        version = match.member.version
        if not (isinstance(match, Match) and usable_witnesses(match)):
            return Checkup("unknown", "It has no witness that can be asked again.", version)
        try:
            if (report := await ask_witness(call, job, match)).state == "gone":
                return Checkup("unknown", "The pages of its witnesses are gone.", version)
            if report.state == "changed" and order.repair:
                if repaired := await repair_on_witness(call, job, match, report):
                    return Checkup("repaired", "The site had changed.", repaired.member.version)
            elif report.state == "changed" and not (report.gives_its_values or report.sound):
                return Checkup("broken", "A witness's page no longer reads as it did.", version)
        except CommandError as error:
            if error.code == "pinned":
                return Checkup("broken", f"The site has changed. {error.message}", version)
            if error.code != "site_changed":
                return Checkup("unknown", f"{error.code}: {error.message}", version)
            if not (report and report.gives_its_values):
                return Checkup("broken", error.message, version)
    return Checkup("healthy", "It still reads its witness's page.", version)
