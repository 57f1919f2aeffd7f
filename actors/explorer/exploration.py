"""One exploration in one tab: try a way to the records, shorten it, and prove it."""

from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from tabwright.actors.explorer.proving import second_search
from tabwright.actors.explorer.studying import QUIET_SECONDS, Study
from tabwright.actors.feeds.finding import ROWS_COMPARED, Shown, find_feed, lengths
from tabwright.actors.reading import walls
from tabwright.actors.reading.borrowed import BorrowedTab
from tabwright.actors.reading.judging import judge
from tabwright.actors.reading.queries import marked, query_parameter, with_query
from tabwright.actors.reading.sheet import Facts
from tabwright.actors.visiting.arriving import approach, arrive
from tabwright.actors.visiting.checks import checked
from tabwright.actors.visiting.steps import clear_banner, reaction, take
from tabwright.actors.visiting.walking import Progress, Walk
from tabwright.messages.errors import CommandError
from tabwright.messages.masking import mask_urls
from tabwright.messages.recipe import RECIPE_FORMAT, Recipe, Step, Template
from tabwright.messages.work import GUESSED, Finding, History, Job, Run, Sample

SHORTER_WAYS_TRIED = 10

Studier = Callable[[BorrowedTab, Job, str], Awaitable[Study]]
"""Works out the page that the tab shows. It is also told where the tab was sent."""

DEAD_ENDS = ("site_changed", "no_results", "not_found", "unsupported")
"""What a wrong way ends in. A wall ends the whole exploration."""


@dataclass(frozen=True)
class Lead:
    """A way that has been taken once, and what it led to."""

    run: Run
    study: Study
    history: History

    def changed(self, **keys: Any) -> "Lead":
        return Lead(
            replace(self.run, recipe=replace(self.run.recipe, **keys)), self.study, self.history
        )


class Exploration:
    def __init__(
        self, tab: BorrowedTab, job: Job, url: str, study: Studier, progress: Progress
    ) -> None:
        self.tab, self.job, self.url = tab, job, url
        self._study, self._progress = study, progress

    async def open(self, url: str) -> Facts:
        tab = self.tab
        if (loaded := await tab.load(url, QUIET_SECONDS, patient=False)).status >= 400:
            walls.check_status(loaded.status, await tab.error_page(url))
        walls.check_login_redirect(url, facts := await tab.facts())
        return facts

    async def follow(self, steps: tuple[Step, ...] = (), charset: str = "") -> Lead:
        tab, job = self.tab, self.job
        way = Recipe(RECIPE_FORMAT, "render", Template(()), self.url, charset=charset, steps=steps)
        url, rest = approach(run := Run(job.session, way, self.url, job.query))
        start = await self.open(url)
        if rest:
            await clear_banner(tab, start.url)
        for step in rest:
            await take(tab, start.url, step, job.query)
            await reaction(tab, QUIET_SECONDS, step, eager=step is not rest[-1])
        found = await self._study(tab, job, url)
        history = await tab.invoke("stillness.js", "history", None, History)
        facts, many = await tab.facts(), bool(found.template.records)
        recipe = replace(
            way,
            template=found.template,
            lands=walls.landing_pattern(url, start.url if rest else facts.url, many),
            charset=facts.charset,
            guessed=GUESSED in found.answer.notes,
            quiet=round(min(max(1.5 * history.pause, 0.1), 0.5), 2),
            usual_signs=(*walls.marks_of(facts), *["waiting"] * (await tab.where()).waiting),
        )
        if job.query and not steps:
            parameter = query_parameter(url, job.query, recipe.charset)
            recipe = replace(recipe, query_parameter=parameter)
        return Lead(replace(run, recipe=recipe), found, history)

    async def shorten(self, lead: Lead) -> Lead:
        """Go by address where that gives the same, and leave out the steps that add nothing."""
        run, recipe, query = lead.run, lead.run.recipe, lead.run.query
        landed, records = lead.study.answer.url, lead.study.answer.records

        async def does_as_well(trial: Run) -> bool:
            try:
                return checked(trial, await arrive(self.tab, trial, wait=1)).records == records
            except CommandError as error:
                if error.code not in DEAD_ENDS:
                    raise
                return False

        if query and (name := query_parameter(landed, query, recipe.charset)):
            plain = replace(recipe, steps=(), query_parameter=name)
            direct = replace(run, recipe=plain, url=with_query(run.url, name, query, plain.charset))
            if recipe.searches_by_steps and not recipe.guided and await does_as_well(direct):
                return Lead(direct, lead.study, lead.history)
        # Only a search has one: a link such as "Latest" leads elsewhere tomorrow.
        address = marked(landed, query, recipe.charset) if query else ""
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
        return Lead(replace(run, recipe=recipe), lead.study, lead.history)

    async def conclude(self, lead: Lead, must_prove: bool) -> Finding | None:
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

    async def _with_feed(self, lead: Lead) -> Recipe:
        tab, run = self.tab, replace(lead.run, limit=ROWS_COMPARED)
        recipe, url = run.recipe, approach(run)[0]
        template, first = recipe.template, lead.study.answer.records
        if run.url != self.url or recipe.steps:  # shortening has moved the tab on
            first = (await arrive(tab, run, wait=1)).records
        shown = Shown(url, run.query, first)
        if not first or not (sizes := lengths(await tab.exchanges(), template, shown)):
            return recipe
        if (size := min(sizes)) > len(first):
            view = judge(template, await tab.read(template, number=1))
            walk = Walk(tab, recipe, view, min(size + 1, ROWS_COMPARED), self._progress)
            await walk.by_rendering(scrolls=True)
            shown = walk.shown(url, run.query)
            recipe = replace(recipe, paging=walk.paging)
        feed = await find_feed(tab, await tab.exchanges(), template, len(first), shown)
        return replace(recipe, feed=feed)


def _fewer(steps: tuple[Step, ...]) -> Iterator[tuple[Step, ...]]:
    """Without a beginning, longest first, or without one step. The search term always stays."""
    cuts = [(0, end) for end in range(len(steps), 0, -1)] + [(n, n + 1) for n in range(len(steps))]
    for start, end in cuts:
        if not any(step.is_query for step in steps[start:end]):
            yield steps[:start] + steps[end:]
