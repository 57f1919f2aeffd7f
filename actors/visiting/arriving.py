"""From a request to the rendered page that shows its first records."""

from tabwright.actors.reading import walls
from tabwright.actors.reading.borrowed import BorrowedTab
from tabwright.actors.reading.judging import Verdict, judge
from tabwright.actors.reading.queries import filled, has_query
from tabwright.actors.reading.sheet import Sheet
from tabwright.actors.reading.values import mentions
from tabwright.actors.visiting.steps import clear_banner, get_past_banner, reaction, take
from tabwright.messages.errors import CommandError
from tabwright.messages.page import Loaded
from tabwright.messages.recipe import Step
from tabwright.messages.work import Run

WAIT_FOR_DATA_SECONDS = 3
WAIT_FOR_A_FIELD_SECONDS = 1


def approach(run: Run) -> tuple[str, tuple[Step, ...]]:
    """The address to load, and the steps to take from there."""
    recipe, query = run.recipe, run.query
    if recipe.searches_by_steps and (
        query is None or (run.url != recipe.url and has_query(run.url, query, recipe.charset))
    ):
        return run.url, ()
    if recipe.shortcut and run.url == recipe.url:
        return filled(recipe.shortcut, query or "", recipe.charset), ()
    if recipe.is_pinned:
        return filled(recipe.steps[0].text, query or "", recipe.charset), recipe.steps[1:]
    return run.url, recipe.steps


async def _load(tab: BorrowedTab, run: Run) -> Loaded:
    url, steps = approach(run)
    recipe = run.recipe
    loaded = await tab.load(url, recipe.quiet, "waiting" not in recipe.usual_signs)
    if steps and loaded.status < 400:
        walls.check_redirect(url, await tab.facts(), recipe.lands)
        await clear_banner(tab, loaded.url)
    return loaded


async def arrive(tab: BorrowedTab, run: Run, wait: float = WAIT_FOR_DATA_SECONDS) -> Verdict:
    """Load the page, take the steps, and read it once it has the data or will get no more."""
    (url, steps), recipe = approach(run), run.recipe
    loaded, before = await _load(tab, run), None
    try:
        for step in steps if loaded.status < 400 else ():
            if step is steps[-1]:
                before = (await _read(tab, run)).records
            await take(tab, loaded.url, step, run.query)
            await reaction(tab, recipe.quiet, step, eager=True)
            loaded = await tab.where()
    except CommandError as error:
        tab.frame = ()
        if error.code == "site_changed":
            walls.check_signs(facts := await tab.facts(), recipe.usual_signs)
            raise error.on(facts.debug) from None
        raise
    if loaded.status >= 400:
        return judge(recipe.template, Sheet(await tab.error_page(url), [], status=loaded.status))
    while True:
        verdict = await _read(tab, run)
        stale = before is not None and verdict.records == before
        if verdict.complete and verdict.passes and not stale:
            return verdict
        patience = WAIT_FOR_A_FIELD_SECONDS if verdict.passes and not stale else wait
        if not await tab.has_more(patience, recipe.quiet) and (
            verdict.passes
            or verdict.sheet.facts.empty
            or not await get_past_banner(tab, loaded.url, recipe.quiet, run.query)
        ):
            break
    if (
        stale
        and verdict.rows
        and not all(run.query and mentions(r, run.query) for r in before or ())
    ):
        raise CommandError(
            "site_changed",
            "The page shows the same records as before the last step, which so did nothing.",
            "Check in a browser that it works. If the site has changed, teach it again.",
            verdict.sheet.facts.debug,
        )
    return verdict


async def _read(tab: BorrowedTab, run: Run) -> Verdict:
    template = run.recipe.template
    tab.frame, tab.shadows = template.frame, template.shadows
    try:
        sheet = await tab.read(template, empty=run.recipe.empty, number=1 if run.limit else 0)
    except CommandError as error:
        if error.code != "site_changed":
            raise
        tab.frame = ()  # the frame is missing, so what is there instead is for the checks to say
        sheet = Sheet(await tab.facts(), [])
    return judge(template, sheet)
