"""One request's path, from resolving to its answer."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, suppress
from typing import NamedTuple

from msgspec.structs import replace

from tabwright.actors.dispatcher.conforming import conform
from tabwright.actors.dispatcher.handwritten import answer_by_code
from tabwright.actors.reading.queries import has_query, query_parameter, with_query
from tabwright.actors.reading.values import shows
from tabwright.actors.runtime import Context, current_call, time_left
from tabwright.messages.base import Message, ReplyT
from tabwright.messages.errors import CommandError, invalid
from tabwright.messages.library import CodeMatch, Count, Match, Resolve, Retire
from tabwright.messages.masking import MASK, mask_urls
from tabwright.messages.member import WITNESSES_KEPT
from tabwright.messages.patterns import Place, parse_pattern
from tabwright.messages.request import ServedBy
from tabwright.messages.work import Answer, Distill, Explore, Finding, Job, Run

MEMBERS_TRIED = 3

# What a member can be blamed for. The rest is the site's, the network's or the browser's doing.
_FAULTS = ("site_changed", "no_results", "script_failed")

Turns = Callable[[str], AbstractAsyncContextManager[None]]


class Trial(NamedTuple):
    match: Match
    run: Run
    answer: Answer


class Journey:
    def __init__(self, context: Context, job: Job, turn_to_explore: Turns) -> None:
        self._context, self._job, self._turn_to_explore = context, job, turn_to_explore
        self._tried: set[tuple[str, int]] = set()
        self._confirmed: set[str] = set()
        self._outdone: tuple[Match, bool] | None = None
        """The member that the examples contradict, and whether it passed its own checks."""
        self.exploring = False
        self.member: str | None = None
        self.served_by: ServedBy = "member"

    async def answer(self) -> Answer:
        job = self._job
        found = await self._resolve()
        if found and isinstance(first := found[0], CodeMatch):
            self.member = first.member.id
            answer = await answer_by_code(self._context.bus, job, first.code)
            return conform(job, answer, many=False)
        if job.args:
            raise invalid(
                "`args` is for adapters and scripts, and none fits.", "Name one as `member`."
            )
        if learned := await self._by_member(self._untried(found)):
            return learned
        self.exploring, self.member = True, None
        url = job.examples_url or job.url
        if url is None:
            raise CommandError(
                "needs_model",
                "No member's keyword is in `text`, and the request names no page.",
                "Add `target.url`, or choose a `member` from `tabwright member list`.",
            )
        async with self._turn_to_explore(f"{Place.of(url).site} {sorted(job.names)}"):
            # Whoever had the turn before may have learned just this.
            if not (matches := self._untried(await self._resolve())):
                return await self._learn(url)
        self.exploring = False
        return await self._by_member(matches) or await self.answer()

    async def _ask(self, address: str, message: Message[ReplyT]) -> ReplyT:
        return await self._context.bus.ask(address, message, time_left())

    async def _resolve(self) -> list[Match | CodeMatch]:
        job = self._job
        wish = Resolve(job.examples_url or job.url, job.text, job.names, job.many, job.member)
        found = await self._ask("registry", wish)
        # Examples ask for a learned member, as code cannot be taught.
        return [m for m in found if isinstance(m, Match) or job.member or not job.examples]

    def _untried(self, found: list[Match | CodeMatch]) -> list[Match]:
        job, matches = self._job, [match for match in found if isinstance(match, Match)]
        if job.member is not None:
            matches = [self._chosen(matches[0])]
        fitting = [match for match in matches if self._can_serve(match)]
        if job.member is not None and not fitting and not job.examples:
            raise invalid(
                f"{job.member} cannot search for `query`, or give the types in `schema`.",
                "Give the address of the results page, or teach it again with `examples`.",
            )
        return [
            m for m in fitting[:MEMBERS_TRIED] if (m.member.id, m.member.version) not in self._tried
        ]

    def _chosen(self, match: Match) -> Match:
        """The member that the caller named, if it can do what is asked of it."""
        job, member = self._job, match.member
        if job.url and not parse_pattern(member.pattern).covers_site(Place.of(job.url)):
            raise invalid(
                f"{member.id} is for {member.pattern}, not for this site.", "Leave `member` out."
            )
        if unknown := set(job.names) - set(member.fields):
            raise invalid(
                f"{member.id} has no field {', '.join(sorted(unknown))}.",
                f"Its fields are {', '.join(member.fields)}.",
            )
        if job.many not in (None, member.many):
            raise invalid(f"{member.id} does not give what `many` asks for.", "Leave `many` out.")
        return match

    def _can_serve(self, match: Match) -> bool:
        lists = {spec.name: spec.is_list for spec in match.recipe.template.fields}
        typed = all(field.is_list in (None, lists[field.name]) for field in self._job.wanted)
        return typed and self._target(match) is not None

    def _target(self, match: Match) -> str | None:
        """The page to run the member on, or None if it cannot do the search that is asked for."""
        job, recipe = self._job, match.recipe
        url = job.url or recipe.url
        if job.url is None and MASK in url:
            return None
        if job.query is None:
            return url
        if recipe.query_parameter and match.certain:
            if query_parameter(url, job.query, recipe.charset) == recipe.query_parameter:
                return url
            return with_query(url, recipe.query_parameter, job.query, recipe.charset)
        return url if has_query(url, job.query, recipe.charset, recipe.query_parameter) else None

    async def _by_member(self, matches: list[Match]) -> Answer | None:
        """An answer from the library. None if exploring is called for."""
        job, blame = self._job, None
        passed: list[Trial] = []
        for match in matches:
            self._tried.add((match.member.id, match.member.version))
            self.member = match.member.id
            try:
                if trial := await self._try(match):
                    passed.append(trial)
                    if trial.answer.firm:
                        break
            except CommandError as error:
                if error.code not in _FAULTS:
                    raise
                if match.certain:
                    blame = blame or (match, error)
        if passed:  # one that found only some fields may have met another member's page
            return await self._accept(max(passed, key=lambda trial: trial.answer.firm))
        # Only now, since a page that another member could read was never this one's.
        if blame:
            match, fault = blame
            self.member = match.member.id
            await self._ask("registry", Count(match.member.id, match.member.version, success=False))
            if not job.examples or self._agrees(match):
                raise fault
            self._outdone = self._outdone or (match, False)
        return None

    def _agrees(self, match: Match) -> bool:
        """Whether the member is known to give the examples, if they are not the target's."""
        job = self._job
        if job.examples_url is None or job.examples_url == job.url:
            return False
        return match.member.id in self._confirmed or any(
            witness.url == mask_urls(job.examples_url)
            and shows(witness.records, job.examples, job.examples_url)
            for witness in match.witnesses
        )

    async def _try(self, match: Match) -> Trial | None:
        """The member's answer, or None if it contradicts the examples."""
        job = self._job
        if job.examples_url and not self._agrees(match):
            run = Run(job.session, match.recipe, job.examples_url, strict=not match.certain)
            answer = await self._ask("runner", run)
            if not shows(answer.records, job.examples, answer.url):
                if match.certain:
                    self._outdone = self._outdone or (match, True)
                return None
            if self._target(match) == job.examples_url:
                return Trial(match, run, answer)
            self._confirmed.add(match.member.id)
        return await self._run(match)

    async def _run(self, match: Match) -> Trial:
        job, url = self._job, self._target(match)
        assert url is not None
        pattern = parse_pattern(match.member.pattern)
        run = Run(
            job.session,
            match.recipe,
            url,
            job.query,
            strict=not pattern.covers(Place.of(url)),
            wary=bool(pattern.segments) and not pattern.narrowness,
            witness=len(match.witnesses) < WITNESSES_KEPT,
        )
        return Trial(match, run, await self._ask("runner", run))

    async def _accept(self, trial: Trial) -> Answer:
        member, run, answer = trial.match.member, trial.run, trial.answer
        self.member = member.id
        conformed = conform(self._job, answer, bool(member.many))
        witness = answer.witness(run.url, run.query) if run.witness and not answer.notes else None
        await self._ask("registry", Count(member.id, member.version, True, witness))
        if self._job.url is None:
            note = f"The request named no page, so this is {mask_urls(run.url)}."
            return replace(conformed, notes=(*conformed.notes, note))
        return conformed

    async def _learn(self, url: str) -> Answer:
        job = self._job
        if job.query and job.url and not has_query(job.url, job.query):
            raise CommandError(
                "unsupported",
                f"The URL does not hold the query {job.query!r}, and search forms are not used.",
                "Search once in a browser, and give the address of the results as `target.url`.",
            )
        old, still_works = self._outdone or (None, False)
        try:
            finding = await self._explore(url)
            try:
                answer = conform(job, finding.answer, bool(finding.template.records))
            except CommandError as error:
                raise CommandError(
                    "invalid_request", error.message, error.hint, error.debug
                ) from None
            if old and not still_works and await self._reads_its_own_page(old, url):
                order = Distill(job, finding, beside=True)
            else:
                order = Distill(job, finding, old, still_works=still_works)
            member = await self._ask("distiller", order)
        except CommandError as error:
            if old and error.code == "unsupported":
                await self._ask("registry", Retire(old.member.id))
            raise
        self.exploring, self.member, self.served_by = False, member.id, "exploration"
        if url == job.url:
            return answer
        (learned,) = await self._ask("registry", Resolve(member=member.id))
        assert isinstance(learned, Match)
        return await self._accept(await self._run(learned))

    async def _reads_its_own_page(self, match: Match, instead_of: str) -> bool:
        """If so, the site has not changed: it has a second layout."""
        if MASK in match.recipe.url or match.recipe.url == instead_of:
            return False
        with suppress(CommandError):
            return (
                await self._ask("runner", Run(self._job.session, match.recipe, match.recipe.url))
            ).firm
        return False

    async def _explore(self, url: str) -> Finding:
        address, supervisor = f"explorer/{current_call.get()}", self._context.supervisor
        supervisor.spawn(address)
        self._context.bus.publish(address, "exploring", {"url": mask_urls(url)})
        try:
            return await self._ask(address, Explore(self._job, url))
        finally:
            supervisor.cancel(address)
