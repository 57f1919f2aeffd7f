"""One exploration in one tab: try a way to the records, shorten it, and prove it."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from msgspec.structs import replace

from tabwright.core.errors import CommandError, Trait, has_trait
from tabwright.core.masking import mask_urls
from tabwright.core.search_urls import mark_query, query_parameter, with_query
from tabwright.extraction.check import walls
from tabwright.extraction.check.accounting import is_settled
from tabwright.extraction.check.answer import check_answer
from tabwright.extraction.check.identity import names_no_other
from tabwright.extraction.check.title_echo import echoes_address, heading_share
from tabwright.extraction.driver import PageDriver
from tabwright.extraction.json_api.discovery import (
    ROWS_COMPARED,
    RenderedList,
    find_feed,
    reply_sizes,
)
from tabwright.extraction.learn.from_examples import QUIET_SECONDS, Learned
from tabwright.extraction.learn.search_proof import second_search
from tabwright.extraction.navigate.first_page import read_first_page
from tabwright.extraction.navigate.pagination import Paginator, Progress, scrolled
from tabwright.extraction.navigate.steps import await_reaction, clear_banner, take_step
from tabwright.extraction.read.starting_point import entered, starting_point
from tabwright.extraction.read.verdict import judge
from tabwright.extraction.sheet import Facts
from tabwright.messages.job import Job
from tabwright.messages.recipe import RECIPE_FORMAT, Paging, Recipe, Step, Template
from tabwright.messages.work import Answer, Finding, LoadHistory, Run, Sample

SHORTER_WAYS_TRIED = 10

Learner = Callable[[PageDriver, Job, str], Awaitable[Learned]]
"""Learns a template for the page that the tab shows. The string is the URL that was opened."""


@dataclass(frozen=True)
class TriedWay:
    """A way to the records that has been tried once, and what was learned from its page."""

    run: Run
    study: Learned
    history: LoadHistory

    def changed(self, **keys: Any) -> "TriedWay":
        return TriedWay(
            replace(self.run, recipe=replace(self.run.recipe, **keys)), self.study, self.history
        )


class Exploration:
    def __init__(
        self, tab: PageDriver, job: Job, url: str, study: Learner, progress: Progress
    ) -> None:
        self.tab, self.job, self.url = tab, job, url
        self._study, self._progress = study, progress
        self._last_tried: Run | None = None
        """The shorter way whose page the tab still shows, if that gave the same records."""

    async def open(self, url: str) -> Facts:
        tab = self.tab
        if (loaded := await tab.load(url, QUIET_SECONDS, patient=False)).status >= 400:
            walls.check_status(loaded.status, await tab.error_page(url))
        walls.check_login_redirect(url, facts := await tab.facts())
        return facts

    async def url_charset(self, steps: tuple[Step, ...] = ()) -> str:
        """The charset of the site's URLs. The page is loaded for it only if one is not UTF-8."""
        urls = [self.url, *(step.text for step in steps if step.action == "open")]
        return (await self.open(self.url)).charset if "\ufffd" in unquote(" ".join(urls)) else ""

    async def learn_without_steps(self) -> Finding:
        """Learn the page itself, with no steps."""
        finding = await self.conclude(await self.follow(), must_prove=False)
        assert finding
        return finding

    async def follow(
        self,
        steps: tuple[Step, ...] = (),
        charset: str = "",
        varying: Run | None = None,
        opened: Facts | None = None,
    ) -> TriedWay:
        """`varying` has the arguments, and a recipe with their parameters.

        `opened` is of the first page, if the tab shows that and nothing has been done on it.
        """
        self._last_tried = None
        tab, job = self.tab, self.job
        untaught = Recipe(
            RECIPE_FORMAT, "render", Template(()), self.url, charset=charset, steps=steps
        )
        if varying:
            untaught = with_parameters_of(varying.recipe, untaught)
        run = Run(job.session, untaught, self.url, job.query, args=varying.args if varying else {})
        url, rest = starting_point(run)
        tab.frame, tab.shadows = (), False
        start = opened if opened and url == self.url else await self.open(url)
        if rest:
            await clear_banner(tab, start.url)
        for step in rest:
            await take_step(tab, start.url, step, job.query)
            await await_reaction(tab, QUIET_SECONDS, step, eager=step is not rest[-1])
        found = await self._study(tab, job, url)
        history = await tab.invoke("dom/stillness.js", "history", None, LoadHistory)
        facts, many = await tab.facts(), bool(found.template.records)
        if job.query:
            facts = (await tab.read(found.template, query=job.query)).facts
        recipe = replace(
            untaught,
            template=found.template,
            lands=walls.landing_pattern(url, start.url if rest else facts.url, many),
            charset=facts.charset,
            guessed=any(doubt.code == "guessed" for doubt in found.answer.doubts),
            echoes=facts.echoes if job.query else not steps and echoes_address(url, facts),
            titled=not many and heading_share(facts) == 1,
            canonical=names_no_other(facts),
            quiet=round(min(max(1.5 * history.pause, 0.1), 0.5), 2),
            usual_signs=(*walls.marks_of(facts), *["waiting"] * (await tab.where()).waiting),
        )
        if job.query and not steps:
            parameter = query_parameter(url, job.query, recipe.charset)
            recipe = replace(recipe, query_parameter=parameter)
        return TriedWay(replace(run, recipe=recipe), found, history)

    async def shorten(self, way: TriedWay) -> TriedWay:
        """Replace the steps by a direct URL, or drop some, wherever the records stay the same."""
        run, recipe, query = way.run, way.run.recipe, way.run.query
        landed, records = way.study.answer.url, way.study.answer.records

        async def gives_same_records(trial: Run) -> bool:
            self._last_tried = None
            try:
                answer = check_answer(trial, await read_first_page(self.tab, trial, wait=1))
            except CommandError as error:
                if not has_trait(error.code, Trait.DEAD_END):
                    raise
                return False
            self._last_tried = trial if answer.records == records else None
            return answer.records == records

        if any(step.among or step.first for step in recipe.steps):  # where they lead varies
            return way
        if query and (name := query_parameter(landed, query, recipe.charset)):
            plain = replace(recipe, steps=(), query_parameter=name)
            direct = replace(run, recipe=plain, url=with_query(run.url, name, query, plain.charset))
            if recipe.searches_by_steps and not recipe.guided and await gives_same_records(direct):
                return TriedWay(direct, way.study, way.history)
        # Only a search gets a shortcut: a link such as "Latest" leads elsewhere tomorrow.
        address = mark_query(landed, query, recipe.charset) if query else ""
        if recipe.steps and address and mask_urls(landed) == landed != run.url:
            trial = replace(run, recipe=replace(recipe, shortcut=address))
            recipe = trial.recipe if await gives_same_records(trial) else recipe
        tried = {recipe.steps}
        if recipe.guided or not recipe.shortcut:
            while len(tried) <= SHORTER_WAYS_TRIED and (
                (fewer := next((s for s in _shorter_steps(recipe.steps) if s not in tried), None))
                is not None
            ):
                tried.add(fewer)
                if await gives_same_records(
                    replace(run, recipe=replace(recipe, steps=fewer, shortcut=""))
                ):
                    recipe = replace(recipe, steps=fewer)
        if not recipe.steps:
            recipe = replace(recipe, shortcut="", guided=False)
        return TriedWay(replace(run, recipe=recipe), way.study, way.history)

    async def conclude(
        self, way: TriedWay, must_prove: bool, terms: Sequence[str] = ()
    ) -> Finding | None:
        """Look for a feed, and test the search, first with `terms`.

        None if `must_prove` and the search fails.
        """
        run, found = way.run, way.study
        samples = [Sample(run.url, run.query, found.answer.records, run.args)]
        run = replace(run, recipe=await self._with_feed(way))
        run = replace(run, recipe=await self._with_scrolling(run.recipe, found.answer))
        if run.recipe.query_parameter or run.recipe.searches_by_steps:
            if proof := await second_search(
                self.tab, run, found.answer, way.history, not must_prove, terms
            ):
                samples += [proof.sample] if proof.sample else []
                run = replace(
                    run, recipe=replace(run.recipe, empty=proof.empty, missing=proof.missing)
                )
            elif must_prove:
                return None
            else:
                run = replace(run, recipe=replace(run.recipe, query_parameter=""))
        samples += () if run.query or run.recipe.steps else found.other_pages
        recipe = replace(run.recipe, url=mask_urls(self.url))
        answer = found.answer
        if answer.account and recipe.paging and recipe.paging.scrolls:
            answer = replace(answer, account=replace(answer.account, more=True))
        return Finding(recipe, found.examples, answer, tuple(samples), way.history)

    async def _with_scrolling(self, recipe: Recipe, answer: Answer) -> Recipe:
        """Find out whether the list goes on, if nothing on the page says."""
        if recipe.paging or not answer.account or is_settled(answer.account, len(answer.records)):
            return recipe
        paging = await scrolled(self.tab, recipe, self._progress)
        return recipe if paging == Paging() else replace(recipe, paging=paging)

    async def _with_feed(self, way: TriedWay) -> Recipe:
        tab, run = self.tab, replace(way.run, limit=ROWS_COMPARED)
        recipe, url = run.recipe, starting_point(run)[0]
        template, first = recipe.template, way.study.answer.records
        # `shorten`, or the trial of other arguments, has left the tab on another page.
        is_shown, self._last_tried = way.run == self._last_tried, None
        if recipe.parameters or (not is_shown and (run.url != self.url or recipe.steps)):
            first = (await read_first_page(tab, run, wait=1)).records
        account = way.study.answer.account
        total = account.total if account else None
        rendered = RenderedList(url, run.query, first, total=total, entered=entered(run))
        if not first or not (sizes := reply_sizes(await tab.page.exchanges(), template, rendered)):
            return recipe
        if (size := min(sizes)) > len(first):
            verdict = judge(template, await tab.read(template, number=1))
            paginator = Paginator(
                tab, recipe, verdict, min(size + 1, ROWS_COMPARED), self._progress
            )
            await paginator.by_rendering(scrolls=True)
            rendered = paginator.shown(url, run.query, entered(run))
            recipe = replace(recipe, paging=paginator.paging)
        feed = await find_feed(tab, await tab.page.exchanges(), template, len(first), rendered)
        return replace(recipe, feed=feed)


def with_parameters_of(old: Recipe, new: Recipe) -> Recipe:
    """For a recipe with the same steps. A shortcut holds only from the same page."""
    new = replace(new, parameters=old.parameters, blanks=old.blanks)
    if old.url != new.url or not old.shortcut_blanks:
        return new
    return replace(new, shortcut=old.shortcut, shortcut_blanks=old.shortcut_blanks)


def _shorter_steps(steps: tuple[Step, ...]) -> Iterator[tuple[Step, ...]]:
    """Shorter lists of steps: without a prefix, longest first, or one step. Query steps stay."""
    cuts = [(0, end) for end in range(len(steps), 0, -1)] + [(n, n + 1) for n in range(len(steps))]
    # A filter that changes nothing for this query may for the next.
    filters = ("select", "check", "uncheck") if any(step.is_query for step in steps) else ()
    for start, end in cuts:
        if not any(step.is_query or step.action in filters for step in steps[start:end]):
            yield steps[:start] + steps[end:]
