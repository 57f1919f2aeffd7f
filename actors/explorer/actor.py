"""The explorer actor."""

from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from tabwright.actors.explorer import playbooks
from tabwright.actors.explorer.known_templates import by_known_template, similar_members
from tabwright.actors.explorer.model_loop import ModelLoop
from tabwright.actors.runtime import Actor
from tabwright.actors.runtime.tab_lease import LeasedTab, lease_tab
from tabwright.core.errors import CommandError, Trait, has_trait
from tabwright.core.search_urls import has_query, without_query
from tabwright.extraction.driver import PageDriver
from tabwright.extraction.learn.exploration import Exploration
from tabwright.extraction.learn.from_arguments import from_arguments
from tabwright.extraction.learn.from_examples import Learned, by_template, from_examples
from tabwright.extraction.learn.from_names import from_names
from tabwright.extraction.learn.from_steps import from_steps
from tabwright.extraction.learn.preview import read_here, template_here
from tabwright.extraction.learn.search_finder import find_search
from tabwright.extraction.learn.several_pages import from_several_pages
from tabwright.extraction.learn.siblings import with_siblings
from tabwright.extraction.repair.field_finder import find_fields_again, job_for_repair
from tabwright.extraction.values.nesting import wanted_by
from tabwright.extraction.write.teaching import from_write
from tabwright.messages.base import Message
from tabwright.messages.demonstration import Demonstration
from tabwright.messages.job import Job
from tabwright.messages.recipe import Template
from tabwright.messages.work import (
    Answer,
    Explore,
    FindFields,
    Finding,
    FollowPlaybook,
    Run,
    Sample,
    TryExamples,
)


class Explorer(Actor):
    async def receive(self, message: Message[Any]) -> object:
        match message:
            case Explore(job, shown=Demonstration(tab=own) as shown) if job.write:
                return await from_write(PageDriver(LeasedTab(self.bus, f"tab/{own}")), job, shown)
            case Explore(job, url):
                async with lease_tab(self.bus, job.session, "render", url) as tab:
                    finding = await self._explore(tab, message)
                    count = self.context.settings.sibling_pages
                    return await with_siblings(PageDriver(tab), finding, count)
            case TryExamples(job, own):
                return await self._try(job, PageDriver(LeasedTab(self.bus, f"tab/{own}")))
            case FindFields(session, url=url):
                async with lease_tab(self.bus, session, "render", url) as tab:
                    return await self._find_fields(PageDriver(tab), message)
            case FollowPlaybook(job, url):
                async with lease_tab(self.bus, job.session, "render", url) as tab:
                    return await self._follow(tab, message)
        return await super().receive(message)

    def _exploration(
        self,
        tab: PageDriver,
        job: Job,
        url: str,
        known: Template | FindFields | None = None,
        may_guess: bool = True,
    ) -> Exploration:
        start = url

        def progress(pages: int, records: int) -> None:
            self.publish("paging", pages=pages, records=records)

        async def study(tab: PageDriver, job: Job, url: str) -> Learned:
            if isinstance(known, FindFields):
                return await find_fields_again(known, tab, job, url)
            if job.more_lessons:
                return await from_several_pages(tab, job, url)
            if job.examples:
                return await from_examples(tab, job, url)
            if job.query and not has_query(start, job.query, (await tab.facts()).charset):
                found = await by_known_template(self.context, tab, job, start, known)
            else:
                found = await by_template(tab, known) if known else None
            if not (found or may_guess):
                raise CommandError("needs_model", "No member reads these results.", "")
            return found or await from_names(tab, job, url, self.context.settings.sibling_pages)

        return Exploration(tab, job, url, study, progress)

    async def _explore(self, leased: LeasedTab, message: Explore) -> Finding:
        job, tab = message.job, PageDriver(leased)
        exploration = self._exploration(tab, job, message.url, message.known)
        if job.args:
            return await from_arguments(exploration, message.shown)
        if message.shown:
            return await from_steps(exploration, message.shown)
        has_model = self.context.supervisor.is_running("model")
        must_search = job.query and not has_query(
            message.url, job.query, await exploration.url_charset()
        )
        if must_search and not message.is_target:  # the query is for another page
            job, must_search = replace(job, query=None), False
            exploration = self._exploration(tab, job, message.url, message.known)
        if job.examples or message.known or not has_model:
            try:
                return await (
                    find_search(exploration) if must_search else exploration.learn_without_steps()
                )
            except CommandError as error:
                if not has_model or not has_trait(error.code, Trait.CANNOT_LEARN):
                    raise
        elif must_search and await similar_members(self.context, job, message.url):
            try:
                return await find_search(self._exploration(tab, job, message.url, may_guess=False))
            except CommandError as error:
                if not has_trait(error.code, Trait.CANNOT_LEARN):
                    raise
        return await self._with_model(leased, exploration)

    async def _try(self, job: Job, shown: PageDriver) -> Answer:
        url = job.examples_url or ""
        if url == (await shown.where()).url and not job.more_lessons:
            return await read_here(shown, await template_here(shown, job))
        async with lease_tab(self.bus, job.session, "render", url) as tab:
            exploration = self._exploration(PageDriver(tab), replace(job, url=url), url)
            finding = await exploration.learn_without_steps()
        return await read_here(shown, finding.recipe.template)

    async def _find_fields(self, tab: PageDriver, message: FindFields) -> Finding:
        """Try the recipe's own steps first. If they fail, look for the site's search again."""
        old, job = message.recipe, job_for_repair(message)
        exploration = self._exploration(tab, job, message.url, message)
        if old.parameters:  # its steps and its address are what the arguments go into
            varying = Run(job.session, old, message.url, args=message.args)
            way = await exploration.follow(old.steps, old.charset, varying)
            way = way.changed(guided=old.guided, empty=old.empty)
            if finding := await exploration.conclude(way, must_prove=old.searches_by_steps):
                return finding
            raise CommandError("site_changed", "Its steps no longer search.", "")
        try:
            steps = old.steps if job.query or not old.searches_by_steps else ()
            way = await exploration.follow(steps, old.charset)
            way = way.changed(guided=old.guided and bool(steps))
            way = await exploration.shorten(way) if steps else way
            if finding := await exploration.conclude(
                way, must_prove=bool(job.query and (steps or old.query_parameter))
            ):
                return finding
        except CommandError as error:
            if not has_trait(error.code, Trait.DEAD_END) or not job.query or old.guided:
                raise
        if old.guided:
            raise CommandError("site_changed", "Its steps no longer search.", "")
        start = without_query(message.url, old.query_parameter)
        return await find_search(self._exploration(tab, job, start, message))

    async def _with_model(self, leased: LeasedTab, exploration: Exploration) -> Finding:
        tab, job, url = exploration.tab, exploration.job, exploration.url
        found = await ModelLoop(self.context, leased, exploration).point()
        taught = replace(job, examples=job.examples or found.records[:3], many=found.many)
        playbook, fallback = playbooks.playbook_of(job, url, found), None
        facts = await tab.facts()
        with suppress(CommandError):
            answer = playbooks.answer_of(playbook, found, facts, job.query)
            fallback = Finding(
                playbook, taught.examples, answer, (Sample(url, job.query, answer.records),)
            )
        try:
            finding = await from_steps(self._exploration(tab, taught, url), found.shown)
        except CommandError as error:
            if not has_trait(error.code, Trait.DEAD_END) and error.code != "invalid_request":
                raise
            if fallback is None:
                raise CommandError("unsupported", error.message, error.hint, error.debug) from None
            self.publish("self_test", route="render", problem=error.message)
            return fallback
        return replace(finding, fallback=fallback)

    async def _follow(self, leased: LeasedTab, message: FollowPlaybook) -> Answer:
        template, tab = message.recipe.template, PageDriver(leased)
        wanted = message.job.wanted or wanted_by(template.fields)
        job = replace(message.job, wanted=wanted, examples=(), many=bool(template.records))
        model_loop = ModelLoop(self.context, leased, self._exploration(tab, job, message.url))
        found = await model_loop.point(message.recipe.playbook)
        return playbooks.answer_of(message.recipe, found, await tab.facts(), job.query)
