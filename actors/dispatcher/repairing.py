"""When an answer fails its checks or is in doubt: asks a witness, and mends the member."""

from typing import Literal

from msgspec.structs import replace

from tabwright.actors.dispatcher.errand import Errand
from tabwright.actors.dispatcher.running import FAULTS, run_any_layout
from tabwright.actors.reading.values import mentions, shows
from tabwright.actors.reading.walls import WALLS
from tabwright.messages.base import Record
from tabwright.messages.errors import CommandError
from tabwright.messages.library import Match, Resolve
from tabwright.messages.masking import MASK
from tabwright.messages.member import Witness
from tabwright.messages.work import Answer, Checkup, Mend, Mended, Run

Testimony = Literal["stands", "changed", "gone"]

# The share of a member's fields that must be found again. Less is needed where the page is known
# to be of its kind, and more where it may be of another.
_SHARES = {"changed": 0.5, "gone": 0.5, "stands": 0.66}


def can_be_repaired(match: Match) -> bool:
    return bool(match.witnesses) and match.member.read_only and match.recipe.route != "model"


async def latest(errand: Errand, match: Match) -> Match:
    (found,) = await errand.ask("registry", Resolve(member=match.member.id))
    return found if isinstance(found, Match) else match


def ignores_query(match: Match, answer: Answer, query: str | None) -> bool:
    """The member's results used to have the search term in them, and these do not."""
    echoed = any(w.query and mentions(w.records[0], w.query) for w in match.witnesses if w.records)
    return bool(query and echoed and answer.records) and not any(
        mentions(record, word) for record in answer.records for word in (query or "").split()
    )


class Repair:
    """One look at one member. Hold its turn, so that callers who meet the same change wait."""

    def __init__(self, errand: Errand, match: Match) -> None:
        self._errand, self._match = errand, match
        # The page that was taught comes first, as all the rules are known to have held there.
        self._witnesses = sorted(
            (w for w in match.witnesses if w.records),
            key=lambda w: (not w.places, bool(w.weakness), w.url != match.recipe.url),
        )
        self._witness = self._witnesses[0]
        self._answer: Answer | None = None
        """What the member gives for that witness now."""
        self.testimony: Testimony = "gone"

    async def ask_a_witness(self) -> Testimony:
        """A wall is raised: it explains more than a changed site would."""
        errand, match = self._errand, self._match
        for witness in [w for w in self._witnesses if MASK not in w.url]:
            run = Run(errand.job.session, match.recipe, witness.url, witness.query)
            try:
                self._answer = answer = await run_any_layout(errand, run)
                is_as_before = answer.weakness == witness.weakness and (
                    not ignores_query(match, answer, witness.query)
                )
            except CommandError as error:
                if error.code == "not_found":
                    continue
                if error.code not in FAULTS:
                    raise
                is_as_before = False
            else:
                # A search that finds nothing today says nothing.
                if not (answer.records or answer.is_strange):
                    self._answer = None
                    continue
            self._witness, self.testimony = witness, "stands" if is_as_before else "changed"
            break
        return self.testimony

    @property
    def still_gives_its_values(self) -> bool:
        answer, witness = self._answer, self._witness
        return bool(answer and shows(answer.records, tuple(witness.records[:1]), answer.url))

    @property
    def reads_soundly(self) -> bool:
        """Most rules agree on the witness's page, whatever has become of its values."""
        answer = self._answer
        return bool(
            answer
            and answer.firm
            and not answer.is_strange
            and not ignores_query(self._match, answer, self._witness.query)
        )

    async def mend_witness(self) -> Match | None:
        """The new version. None if the member turns out to read the page rightly as it is."""
        witness, answer = self._witness, self._answer
        sound = answer.records if answer and self.reads_soundly else None
        if sound and self._match.member.many and not any(r in sound for r in witness.records):
            return None  # a live list has moved on, and a guess would be no better than its rules
        try:
            return await self._mend(witness.url, witness.query, witness, True, sound)
        except CommandError as error:
            if sound and error.code == "site_changed":
                return None
            raise

    async def mend_on(self, run: Run) -> Match | None:
        """From the witness's labels and shapes alone, as the page is another."""
        return await self._mend(run.url, run.query, self._witness, False, None)

    async def _mend(
        self,
        url: str,
        query: str | None,
        witness: Witness,
        is_witness: bool,
        sound: list[Record] | None,
    ) -> Match | None:
        errand, match, job = self._errand, self._match, self._errand.job
        errand.context.bus.publish("dispatcher", "repairing", {"member": match.member.id})
        share, text = _SHARES[self.testimony], match.member.description
        order = Mend(job.session, match.recipe, witness, url, query, text, is_witness, share)
        try:
            finding = await errand.ask_explorer(order)
            if finding.answer.records == sound:
                return None
            lesson = replace(job, url=url, query=query, text=text)
            await errand.ask("distiller", Mended(lesson, finding, match, witness, self.testimony))
        except CommandError as error:
            if error.code in (*WALLS, "no_browser", "timeout", "network"):
                raise
            raise CommandError(
                "site_changed", f"It could not be repaired: {error.message}", "", error.debug
            ) from None
        return await latest(errand, match)


async def examine(errand: Errand, member: str, mends: bool) -> Checkup:
    async with errand.turn(f"repair {member}"):
        (match,) = await errand.ask("registry", Resolve(member=member))
        version = match.member.version
        if not (isinstance(match, Match) and can_be_repaired(match)):
            return Checkup("unknown", "It has no witness that can be asked again.", version)
        repair = Repair(errand, match)
        try:
            if (testimony := await repair.ask_a_witness()) == "gone":
                return Checkup("unknown", "The pages of its witnesses are gone.", version)
            if testimony == "changed" and mends and (mended := await repair.mend_witness()):
                return Checkup("repaired", "The site had changed.", mended.member.version)
            if testimony == "changed" and not (
                mends or repair.still_gives_its_values or repair.reads_soundly
            ):
                return Checkup("broken", "A witness's page no longer reads as it did.", version)
        except CommandError as error:
            if error.code != "site_changed":
                return Checkup("unknown", f"{error.code}: {error.message}", version)
            if not repair.still_gives_its_values:
                return Checkup("broken", error.message, version)
    return Checkup("healthy", "It still reads its witness's page.", version)
