"""One exploration in one tab: try a way to the records, shorten it, and prove it."""

from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from tabwright.core.errors import CommandError, Trait, has_trait
from tabwright.core.masking import mask_urls
from tabwright.core.search_urls import mark_query, query_parameter, with_query
from tabwright.extraction.check import walls
from tabwright.extraction.check.answer import check_answer
from tabwright.extraction.driver import PageDriver
from tabwright.extraction.json_api.discovery import ROWS_COMPARED, RenderedList, find_feed, lengths
from tabwright.extraction.learn.from_examples import QUIET_SECONDS, Study
from tabwright.extraction.learn.search_proof import second_search
from tabwright.extraction.navigate.first_page import read_first_page
from tabwright.extraction.navigate.pagination import Paginator, Progress
from tabwright.extraction.navigate.steps import await_reaction, clear_banner, take_step
from tabwright.extraction.read.starting_point import starting_point
from tabwright.extraction.read.verdict import judge
from tabwright.extraction.sheet import Facts
from tabwright.messages.job import Job
from tabwright.messages.recipe import RECIPE_FORMAT, Recipe, Step, Template
from tabwright.messages.work import Finding, LoadHistory, Run, Sample

SHORTER_WAYS_TRIED = 10

Studier = Callable[[PageDriver, Job, str], Awaitable[Study]]
"""Works out the page that the tab shows. It is also told where the tab was sent."""


@dataclass(frozen=True)
class TriedWay:
    """A way that has been taken once, and what it led to."""

    run: Run
    study: Study
    history: LoadHistory

    def changed(self, **keys: Any) -> "TriedWay":
        return TriedWay(
            replace(self.run, recipe=replace(self.run.recipe, **keys)), self.study, self.history
        )


class Exploration:
    def __init__(
        self, tab: PageDriver, job: Job, url: str, study: Studier, progress: Progress
    ) -> None:
        self.tab, self.job, self.url = tab, job, url
        self._study, self._progress = study, progress

    async def open(self, url: str) -> Facts:
        tab = self.tab
        if (loaded := await tab.load(url, QUIET_SECONDS, patient=False)).status >= 400:
            walls.check_status(loaded.status, await tab.error_page(url))
        walls.check_login_redirect(url, facts := await tab.facts())
        return facts

    async def as_it_is(self) -> Finding:
        """Learn the page itself, with no steps."""
        finding = await self.conclude(await self.follow(), must_prove=False)
        assert finding
        return finding

    async def follow(self, steps: tuple[Step, ...] = (), charset: str = "") -> TriedWay:
        tab, job = self.tab, self.job
        way = Recipe(RECIPE_FORMAT, "render", Template(()), self.url, charset=charset, steps=steps)
        url, rest = starting_point(run := Run(job.session, way, self.url, job.query))
        start = await self.open(url)
        if rest:
            await clear_banner(tab, start.url)
        for step in rest:
            await take_step(tab, start.url, step, job.query)
            await await_reaction(tab, QUIET_SECONDS, step, eager=step is not rest[-1])
        found = await self._study(tab, job, url)
        history = await tab.invoke("dom/stillness.js", "history", None, LoadHistory)
        facts, many = await tab.facts(), bool(found.template.records)
        recipe = replace(
            way,
            template=found.template,
            lands=walls.landing_pattern(url, start.url if rest else facts.url, many),
            charset=facts.charset,
            guessed=any(doubt.code == "guessed" for doubt in found.answer.doubts),
            quiet=round(min(max(1.5 * history.pause, 0.1), 0.5), 2),
            usual_signs=(*walls.marks_of(facts), *["waiting"] * (await tab.where()).waiting),
        )
        if job.query and not steps:
            parameter = query_parameter(url, job.query, recipe.charset)
            recipe = replace(recipe, query_parameter=parameter)
        return TriedWay(replace(run, recipe=recipe), found, history)

    async def shorten(self, lead: TriedWay) -> TriedWay:
        """Go by address where that gives the same, and leave out the steps that add nothing."""
        run, recipe, query = lead.run, lead.run.recipe, lead.run.query
        landed, records = lead.study.answer.url, lead.study.answer.records

        async def does_as_well(trial: Run) -> bool:
            try:
                return (
                    check_answer(trial, await read_first_page(self.tab, trial, wait=1)).records
                    == records
                )
            except CommandError as error:
                if not has_trait(error.code, Trait.DEAD_END):
                    raise
                return False

        if query and (name := query_parameter(landed, query, recipe.charset)):
            plain = replace(recipe, steps=(), query_parameter=name)
            direct = replace(run, recipe=plain, url=with_query(run.url, name, query, plain.charset))
            if recipe.searches_by_steps and not recipe.guided and await does_as_well(direct):
                return TriedWay(direct, lead.study, lead.history)
        # Only a search has one: a link such as "Latest" leads elsewhere tomorrow.
        address = mark_query(landed, query, recipe.charset) if query else ""
        if recipe.steps and address and mask_urls(landed) == landed != run.url:
            trial = replace(run, recipe=replace(recipe, shortcut=address))
            recipe = trial.recipe if await does_as_well(trial) else recipe
        tried = {recipe.steps}
        if recipe.guided or not recipe.shortcut:
            while len(tried) <= SHORTER_WAYS_TRIED and (
                (fewer := next((s for s in _fewer(recipe.steps) if s not in tried), None))
                is not None
            ):
                tried.add(fewer)
                if await does_as_well(
                    replace(run, recipe=replace(recipe, steps=fewer, shortcut=""))
                ):
                    recipe = replace(recipe, steps=fewer)
        if not recipe.steps:
            recipe = replace(recipe, shortcut="", guided=False)
        return TriedWay(replace(run, recipe=recipe), lead.study, lead.history)

    async def conclude(self, lead: TriedWay, must_prove: bool) -> Finding | None:
        """None if it is a search that `must_prove` itself, and does not."""
        run, found = lead.run, lead.study
        samples = [Sample(run.url, run.query, found.answer.records)]
        run = replace(run, recipe=await self._with_feed(lead))
        if run.recipe.query_parameter or run.recipe.searches_by_steps:
            records, vouched = found.answer.records, not must_prove
            if proof := await second_search(self.tab, run, records, lead.history, vouched):
                samples += [proof.sample] if proof.sample else []
                run = replace(run, recipe=replace(run.recipe, empty=proof.empty))
            elif must_prove:
                return None
            else:
                run = replace(run, recipe=replace(run.recipe, query_parameter=""))
        recipe = replace(run.recipe, url=mask_urls(self.url))
        return Finding(recipe, found.examples, found.answer, tuple(samples), lead.history)

    async def _with_feed(self, lead: TriedWay) -> Recipe:
        tab, run = self.tab, replace(lead.run, limit=ROWS_COMPARED)
        recipe, url = run.recipe, starting_point(run)[0]
        template, first = recipe.template, lead.study.answer.records
        if run.url != self.url or recipe.steps:  # shortening has moved the tab on
            first = (await read_first_page(tab, run, wait=1)).records
        shown = RenderedList(url, run.query, first)
        if not first or not (sizes := lengths(await tab.page.exchanges(), template, shown)):
            return recipe
        if (size := min(sizes)) > len(first):
            view = judge(template, await tab.read(template, number=1))
            walk = Paginator(tab, recipe, view, min(size + 1, ROWS_COMPARED), self._progress)
            await walk.by_rendering(scrolls=True)
            shown = walk.shown(url, run.query)
            recipe = replace(recipe, paging=walk.paging)
        feed = await find_feed(tab, await tab.page.exchanges(), template, len(first), shown)
        return replace(recipe, feed=feed)


def _fewer(steps: tuple[Step, ...]) -> Iterator[tuple[Step, ...]]:
    """Without a beginning, longest first, or without one step. The search term always stays."""
    cuts = [(0, end) for end in range(len(steps), 0, -1)] + [(n, n + 1) for n in range(len(steps))]
    for start, end in cuts:
        if not any(step.is_query for step in steps[start:end]):
            yield steps[:start] + steps[end:]
