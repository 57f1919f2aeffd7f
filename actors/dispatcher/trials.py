"""Tries the members that may fit a request, and counts what came of it."""

from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from tabwright.actors.dispatcher.choosing import (
    check_named,
    has_types,
    meant,
    target_of,
)
from tabwright.actors.dispatcher.conforming import conform
from tabwright.actors.dispatcher.errand import Errand
from tabwright.actors.dispatcher.reviewing import Broken, review
from tabwright.actors.dispatcher.running import FAULTS, run_any_layout
from tabwright.actors.reading.values import shows
from tabwright.actors.runtime.stopwatch import Stopwatch
from tabwright.messages.errors import CommandError, invalid
from tabwright.messages.library import Amend, CodeMatch, Count, Match
from tabwright.messages.masking import MASK, mask_urls
from tabwright.messages.member import WITNESSES_KEPT, Member, Witness
from tabwright.messages.patterns import Place, parse_pattern
from tabwright.messages.work import Answer, Run

MEMBERS_TRIED = 3


class Trial(NamedTuple):
    match: Match
    run: Run
    answer: Answer


class Trials:
    def __init__(self, errand: Errand) -> None:
        self._errand = errand
        self._tried: set[tuple[str, int]] = set()
        self._confirmed: set[str] = set()
        self._misleads = False
        """A member that contradicts the examples would serve the same request without them."""
        self._ms: dict[str, int] = {}
        """How long each member's last run took."""
        self.outdone: tuple[Match, bool] | None = None
        """The member that the examples contradict, and whether it passed its own checks."""
        self.cannot_search: Match | None = None
        """A member that reads this kind of page, and has not learned its search."""
        self.broken: tuple[Match, CommandError] | None = None
        """A degraded member that has failed again, and could not be repaired."""
        self.another_kind = False
        """The page only shares its pattern with a member's."""

    def untried(self, found: list[Match | CodeMatch]) -> list[Match]:
        job, matches = self._errand.job, [match for match in found if isinstance(match, Match)]
        if job.member is not None:
            check_named(job, matches[0])
        if not self._errand.has_model:
            if job.member is not None and matches[0].recipe.route == "model":
                raise CommandError(
                    "needs_model",
                    f"{job.member} is a playbook, which only a model can follow.",
                    "Set a model: see docs/models.md.",
                )
            matches = [match for match in matches if match.recipe.route != "model"]
        matches = meant(job, [match for match in matches if has_types(job, match)])
        fitting = [match for match in matches if target_of(job, match)]
        if job.query and not fitting:
            self.cannot_search = next(
                (m for m in matches if m.certain and not m.recipe.steps), None
            )
        if job.member is not None and not (fitting or job.examples or self.cannot_search):
            raise invalid(
                f"{job.member} cannot go to this page, or give the types in `schema`.",
                "Leave `member` out, or teach it again with `examples`.",
            )
        # With no query, a member that searches can only read the page as it is.
        fitting = [
            replace(m, certain=False) if m.recipe.searches_by_steps and not job.query else m
            for m in fitting
        ]
        if not job.names:  # what was taught comes before a guess, and then a guess at this page
            fitting.sort(
                key=lambda m: (not m.certain, m.recipe.guessed and 1 + (m.recipe.url != job.url))
            )
        return [
            m for m in fitting[:MEMBERS_TRIED] if (m.member.id, m.member.version) not in self._tried
        ]

    async def answer(self, matches: list[Match]) -> Answer | None:
        """An answer from the library. None if exploring is called for."""
        errand, job, blame = self._errand, self._errand.job, None
        passed: list[Trial] = []
        for match in matches:
            self._tried.add((match.member.id, match.member.version))
            errand.member = match.member.id
            try:
                if trial := await self._try(match):
                    passed.append(trial)
                    if trial.answer.firm and not trial.answer.is_strange:
                        break
            except CommandError as error:
                if error.code not in FAULTS:
                    raise
                if match.certain:
                    blame = blame or (match, error)
        if passed and self._misleads:
            return None  # it must be taught again, though a lesser member gives the examples
        if passed:  # one that found only some fields may have met another member's page
            best = max(passed, key=lambda trial: (trial.answer.firm, not trial.answer.is_strange))
            is_vouched = job.examples and not self._agrees(best.match)
            if is_vouched or not best.match.certain:
                return await self.accept(best)
            return await self._reviewed(best.match, best)
        # Only now, since a page that another member could read was never this one's.
        if blame is None:
            return None
        match, fault = blame
        # Nobody has said what the records are, so there is nothing that this page must have.
        is_open = match.recipe.guessed and not (job.names or job.query or job.member)
        if is_open and await reads_its_own_page(errand, match, job.url or ""):
            self.another_kind = True
        elif job.examples and not self._agrees(match):
            await self._count_failure(match)
            self.outdone = self.outdone or (match, False)
        else:
            return await self._reviewed(match, fault)
        return None

    async def _reviewed(self, match: Match, outcome: Trial | CommandError) -> Answer | None:
        errand = self._errand
        errand.member = match.member.id
        try:
            # Twice, since the mended member may find this page to be of a second layout.
            for _ in range(2):
                given = outcome.answer if isinstance(outcome, Trial) else outcome
                if not (mended := await review(errand, match, self._order(match), given)):
                    break
                outcome = await self._outcome(match := mended)
            if isinstance(outcome, CommandError):
                raise outcome
        except CommandError as error:
            if error.code not in FAULTS:
                raise
            await self._count_failure(match)
            if isinstance(error, Broken) and match.member.status == "degraded":
                self.broken = (match, error)
                return None
            raise
        return await self.accept(outcome)

    async def _outcome(self, match: Match) -> Trial | CommandError:
        try:
            return await self.run(match)
        except CommandError as error:
            if error.code not in FAULTS:
                raise
            return error

    async def _count_failure(self, match: Match) -> None:
        self._errand.member = match.member.id
        await self._count(match.member, False)

    async def _count(self, member: Member, success: bool, witness: Witness | None = None) -> None:
        count = Count(member.id, member.version, success, self._ms[member.id], witness)
        await self._errand.ask("registry", count)

    async def _timed(self, match: Match, run: Run) -> Answer:
        watch = Stopwatch()
        try:
            return await run_any_layout(self._errand, run)
        finally:
            self._ms[match.member.id] = watch.ms

    def _agrees(self, match: Match) -> bool:
        """Whether the member is known to give the examples, if they are not the target's."""
        job, page = self._errand.job, self._errand.job.examples_url
        if page is None:
            return False
        own = (mask_urls(target_of(job, match) or ""), job.query)
        return match.member.id in self._confirmed or any(
            (
                witness.url == mask_urls(page)
                if page != job.url
                else job.query and witness.query and (witness.url, witness.query) != own
            )
            and shows(witness.records, job.examples, page)
            for witness in match.witnesses
        )

    async def _try(self, match: Match) -> Trial | None:
        """The member's answer, or None if it contradicts the examples."""
        job = self._errand.job
        if not job.examples_url or self._agrees(match):
            return await self.run(match)
        if job.examples_url == job.url:
            answer = (trial := await self.run(match)).answer
        else:
            run = Run(job.session, match.recipe, job.examples_url, strict=not match.certain)
            trial, answer = None, await self._timed(match, run)
        if not shows(answer.records, job.examples, answer.url):
            if match.certain:
                self.outdone = self.outdone or (match, True)
                self._misleads |= answer.firm and not answer.is_strange and not job.member
            return None
        self._confirmed.add(match.member.id)
        return trial or await self.run(match)

    def _order(self, match: Match) -> Run:
        job = self._errand.job
        url = target_of(job, match) or job.url or match.recipe.url
        pattern = parse_pattern(match.member.pattern)
        return Run(
            job.session,
            match.recipe,
            url,
            job.query,
            strict=not (match.certain and pattern.covers(Place.of(url))),
            wary=bool(pattern.segments) and not pattern.narrowness,
            witness=len(match.witnesses) < WITNESSES_KEPT,
            limit=job.max_results,
        )

    async def run(self, match: Match) -> Trial:
        answer = await self._timed(match, run := self._order(match))
        if answer.revised and match.certain:
            await self._errand.ask(
                "registry", Amend(match.member.id, match.member.version, answer.revised)
            )
        return Trial(match, run, answer)

    async def accept(self, trial: Trial) -> Answer:
        member, run, answer = trial.match.member, trial.run, trial.answer
        self._errand.member = member.id
        conformed = conform(self._errand.job, answer)
        witness = answer.witness(run.url, run.query) if answer.places else None
        await self._count(member, True, witness)
        job = self._errand.job
        if run.recipe.guided and member.description and not (job.text or job.member or job.query):
            note = f"This follows the steps that were taught for {member.description!r}."
            conformed = replace(conformed, notes=(*conformed.notes, note))
        if job.url is None:
            note = f"The request named no page, so this is {mask_urls(run.url)}."
            return replace(conformed, notes=(*conformed.notes, note))
        return conformed


async def reads_its_own_page(errand: Errand, match: Match, instead_of: str) -> bool:
    """If so, the site has not changed: it has a second layout."""
    recipe = match.recipe
    if MASK in recipe.url or recipe.url == instead_of or recipe.route == "model":
        return False
    with suppress(CommandError):
        return (await errand.ask("runner", Run(errand.job.session, recipe, recipe.url))).firm
    return False
