"""One request's path, from resolving to its answer."""

from msgspec.structs import replace

from tabwright.actors.dispatcher.choosing import (
    Found,
    target_of,
    unambiguous,
)
from tabwright.actors.dispatcher.conforming import conform
from tabwright.actors.dispatcher.errand import Errand
from tabwright.actors.dispatcher.handwritten import answer_by_code, detoured
from tabwright.actors.dispatcher.learning import Learned, learn
from tabwright.actors.dispatcher.running import FAULTS, run_any_layout
from tabwright.actors.dispatcher.trials import Trials
from tabwright.actors.reading.queries import has_query
from tabwright.actors.reading.values import shows
from tabwright.messages.code import Detour
from tabwright.messages.errors import CommandError, invalid
from tabwright.messages.library import CodeMatch, Match, Resolve
from tabwright.messages.masking import MASK, mask_urls
from tabwright.messages.page import Demonstration
from tabwright.messages.patterns import Place, parse_pattern
from tabwright.messages.recipe import Template
from tabwright.messages.work import GUESSED, Answer, Job, Run, Wanted


class Journey:
    def __init__(self, errand: Errand) -> None:
        self._errand = errand
        self._trials = Trials(errand)
        self._taught: Template | None = None
        """How the examples' page lists its records, once only the search is left to learn."""
        self._refuted: set[str] = set()
        """The members that search the target, but read its results otherwise than the examples."""

    async def answer(self) -> Answer:
        errand, job, trials = self._errand, self._errand.job, self._trials
        found = await self._resolve()
        if found and isinstance(written := found[0], CodeMatch):
            if isinstance(written.code, Detour):
                errand.job = detoured(job, written.code)
                return await self.answer()
            errand.member = written.member.id
            return conform(job, await answer_by_code(errand.context.bus, job, written.code))
        if job.args:
            raise invalid(
                "`args` is for adapters and scripts, and none fits.", "Name one as `member`."
            )
        for match in found:
            if isinstance(match, Match) and _starts_elsewhere(job, match) and _gave(job, match):
                return await self._search_as_taught(match)
        if answer := await trials.answer(trials.untried(_usable(job, found))):
            return answer
        if trials.broken:
            return await self._explore_again(*trials.broken)
        errand.exploring, errand.member = True, None
        known = trials.cannot_search.recipe if trials.cannot_search and not job.examples else None
        url = job.examples_url or job.url or (known.url if known and MASK not in known.url else "")
        if not url:
            raise CommandError(
                "needs_model",
                "No member's keyword is in `text`, and the request names no page.",
                "Add `target.url`, or choose a `member` from `tabwright member list`.",
            )
        if errand.has_model:
            errand.allow_for_model()
        async with errand.turn(f"explore {Place.of(url).site} {sorted(job.names)}"):
            # Whoever had the turn before may have learned just this.
            if not (matches := trials.untried(_usable(job, await self._resolve()))):
                template = self._taught or (known.template if known else None)
                learned = await learn(
                    errand, url, None, template, trials.outdone, trials.another_kind
                )
        if not matches:
            return await self._answer_by(learned)
        errand.exploring = False
        return await trials.answer(matches) or await self.answer()

    async def _explore_again(self, old: Match, fault: CommandError) -> Answer:
        """A degraded member's last chance. It must get back every field that it had."""
        errand, job, fields = self._errand, self._errand.job, old.recipe.template.fields
        wanted = tuple(Wanted(spec.name, spec.kind, spec.is_list) for spec in fields)
        errand.job = replace(job, wanted=wanted, many=old.member.many, schema=None)
        if errand.has_model:
            errand.allow_for_model()
        try:
            async with errand.turn(f"repair {old.member.id}"):
                learned = await learn(errand, job.url or old.recipe.url, outdone=(old, False))
        except CommandError as error:
            if error.code not in ("needs_model", "unsupported"):
                raise
            message = f"{fault.message} Exploring it again failed too, so the member is now dead."
            raise CommandError(fault.code, message, fault.hint, fault.debug) from None
        finally:
            errand.job = job
        return conform(job, await self._answer_by(learned))

    async def answer_as_shown(self, demonstration: Demonstration) -> Answer:
        self._errand.exploring = True
        return await self._answer_by(
            await learn(self._errand, demonstration.url, demonstration.steps)
        )

    async def _resolve(self) -> list[Match | CodeMatch]:
        errand, job = self._errand, self._errand.job
        url, query = job.examples_url or job.url, None if job.examples else job.query
        wish = Resolve(url, job.text, job.names, job.many, job.member, query)
        found = await unambiguous(errand.context, job, await errand.ask("registry", wish))
        found = [m for m in found if m.member.id not in self._refuted]
        # Examples ask for a learned member, as code cannot be taught.
        return [m for m in found if isinstance(m, Match) or job.member or not job.examples]

    async def _answer_by(self, learned: Learned) -> Answer:
        if learned.is_all:
            return learned.answer
        errand, job = self._errand, self._errand.job
        (match,) = await errand.ask("registry", Resolve(member=learned.member.id))
        assert isinstance(match, Match)
        if job.examples_url in (None, job.url):
            answer = conform(job, (await self._trials.run(match)).answer)
            guessed = [note for note in learned.answer.notes if note == GUESSED]
            return replace(answer, notes=(*answer.notes, *guessed))
        if target_of(job, match) and not _starts_elsewhere(job, match):
            return await self._trials.accept(await self._trials.run(match))
        return await self._search_as_taught(match)

    async def _search_as_taught(self, taught: Match) -> Answer:
        """The examples' page showed how to read results, but not how to search."""
        errand, job = self._errand, self._errand.job
        wanted = job.wanted or tuple(map(Wanted, job.names))
        many = taught.member.many if job.many is None else job.many
        errand.job = replace(job, examples=(), examples_url=None, wanted=wanted, many=many)
        for match in [] if job.member else self._trials.untried(await self._resolve()):
            if match.member.id != taught.member.id and await self._contradicts(job, match):
                self._refuted.add(match.member.id)
        self._taught = taught.recipe.template if many else None
        errand.exploring = False
        return await self.answer()

    async def _contradicts(self, job: Job, match: Match) -> bool:
        """Whether it reads the examples' page as one of its own, and does not give them."""
        if not (job.examples_url and match.certain and match.recipe.searches_by_steps):
            return False
        try:
            run = Run(job.session, match.recipe, job.examples_url, strict=True)
            answer = await run_any_layout(self._errand, run)
        except CommandError as error:
            if error.code not in (*FAULTS, "not_found"):
                raise
            return False
        return not shows(answer.records, job.examples, answer.url)


def _starts_elsewhere(job: Job, match: Match) -> bool:
    """It reads the examples' page, which says nothing of how the target is searched."""
    if not (job.query and job.url and job.examples_url and not job.member):
        return False
    pattern = match.member.pattern
    return not (has_query(job.url, job.query) or parse_pattern(pattern).covers(Place.of(job.url)))


def _usable(job: Job, found: Found) -> Found:
    return [m for m in found if not (isinstance(m, Match) and _starts_elsewhere(job, m))]


def _gave(job: Job, match: Match) -> bool:
    """Whether these examples are what the member was taught with, so that they need no visit."""
    page = job.examples_url or ""
    return not match.recipe.guessed and any(
        witness.url == mask_urls(page) and shows(witness.records, job.examples, page)
        for witness in match.witnesses
    )
