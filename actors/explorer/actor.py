"""The explorer actor."""

from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from tabwright.actors.explorer import lessons, playbooks
from tabwright.actors.explorer.exploration import DEAD_ENDS, Exploration
from tabwright.actors.explorer.guessing import from_a_guess
from tabwright.actors.explorer.guiding import Guide
from tabwright.actors.explorer.mending import lesson_for, study_anew
from tabwright.actors.explorer.recalling import recalled, taught_near
from tabwright.actors.explorer.rehearsing import rehearse
from tabwright.actors.explorer.searching import find_search
from tabwright.actors.explorer.studying import Study, by_template, from_examples
from tabwright.actors.reading.borrowed import BorrowedTab, borrow
from tabwright.actors.reading.queries import has_query, without_query
from tabwright.actors.runtime import Actor
from tabwright.messages.base import Message
from tabwright.messages.errors import CommandError
from tabwright.messages.recipe import Template
from tabwright.messages.work import Answer, Explore, Finding, Follow, Job, Mend, Sample


class Explorer(Actor):
    async def receive(self, message: Message[Any]) -> object:
        match message:
            case Explore(job, url):
                lessons.fields_of(job)  # examples that cannot be learned need no browser
                async with borrow(self.bus, job.session, "render", url) as tab:
                    return await self._explore(tab, message)
            case Mend(session, url=url):
                async with borrow(self.bus, session, "render", url) as tab:
                    return await self._mend(tab, message)
            case Follow(job, url):
                async with borrow(self.bus, job.session, "render", url) as tab:
                    return await self._follow(tab, message)
        return await super().receive(message)

    def _exploration(
        self,
        tab: BorrowedTab,
        job: Job,
        url: str,
        known: Template | Mend | None = None,
        may_guess: bool = True,
    ) -> Exploration:
        start = url

        def progress(pages: int, records: int) -> None:
            self.publish("paging", pages=pages, records=records)

        async def study(tab: BorrowedTab, job: Job, url: str) -> Study:
            if isinstance(known, Mend):
                return await study_anew(known, tab, job, url)
            if job.examples:
                return await from_examples(tab, job, url)
            if job.query and not has_query(start, job.query):
                found = await recalled(self.context, tab, job, start, known)
            else:
                found = await by_template(tab, known) if known else None
            if not (found or may_guess):
                raise CommandError("needs_model", "No member reads these results.", "")
            return found or await from_a_guess(tab, job, url)

        return Exploration(tab, job, url, study, progress)

    async def _explore(self, tab: BorrowedTab, order: Explore) -> Finding:
        job = order.job
        exploration = self._exploration(tab, job, order.url, order.known)
        if order.steps is not None:
            return await rehearse(exploration, order.steps)
        has_model = self.context.supervisor.is_running("model")
        must_search = job.query and not has_query(order.url, job.query)
        if job.examples or order.known or not has_model:
            try:
                if must_search:
                    return await find_search(exploration)
                finding = await exploration.conclude(await exploration.follow(), must_prove=False)
                assert finding
                return finding
            except CommandError as error:
                if not has_model or error.code not in ("needs_model", "unsupported"):
                    raise
        elif must_search and await taught_near(self.context, job, order.url):
            try:
                return await find_search(self._exploration(tab, job, order.url, may_guess=False))
            except CommandError as error:
                if error.code not in ("needs_model", "unsupported"):
                    raise
        return await self._with_model(exploration)

    async def _mend(self, tab: BorrowedTab, order: Mend) -> Finding:
        """By the recipe's own way, or else by finding the search again."""
        old, job = order.recipe, lesson_for(order)
        exploration = self._exploration(tab, job, order.url, order)
        try:
            steps = old.steps if job.query or not old.searches_by_steps else ()
            lead = await exploration.follow(steps, old.charset)
            lead = lead.changed(guided=old.guided and bool(steps))
            lead = await exploration.shorten(lead) if steps else lead
            if finding := await exploration.conclude(
                lead, must_prove=bool(job.query and (steps or old.query_parameter))
            ):
                return finding
        except CommandError as error:
            if error.code not in DEAD_ENDS or not job.query or old.guided:
                raise
        if old.guided:
            raise CommandError("site_changed", "Its steps no longer search.", "")
        start = without_query(order.url, old.query_parameter)
        return await find_search(self._exploration(tab, job, start, order))

    async def _with_model(self, exploration: Exploration) -> Finding:
        tab, job, url = exploration.tab, exploration.job, exploration.url
        pointed = await Guide(self.context, exploration).point()
        taught = replace(job, examples=job.examples or pointed.records[:3], many=pointed.many)
        playbook, fallback = playbooks.playbook_of(job, url, pointed), None
        facts = await tab.facts()
        with suppress(CommandError):
            answer = playbooks.answer_of(playbook, pointed, facts, job.query)
            fallback = Finding(
                playbook, taught.examples, answer, (Sample(url, job.query, answer.records),)
            )
        try:
            finding = await rehearse(self._exploration(tab, taught, url), pointed.steps)
        except CommandError as error:
            if error.code not in (*DEAD_ENDS, "invalid_request"):
                raise
            if fallback is None:
                raise CommandError("unsupported", error.message, error.hint, error.debug) from None
            self.publish("self_test", route="render", problem=error.message)
            return fallback
        return replace(finding, fallback=fallback)

    async def _follow(self, tab: BorrowedTab, order: Follow) -> Answer:
        template = order.recipe.template
        wanted = order.job.wanted or lessons.wanted_by(template)
        job = replace(order.job, wanted=wanted, examples=(), many=bool(template.records))
        guide = Guide(self.context, self._exploration(tab, job, order.url))
        pointed = await guide.point(order.recipe.playbook)
        return playbooks.answer_of(order.recipe, pointed, await tab.facts(), job.query)
