"""From a request to the rendered page that shows its first records."""

from itertools import takewhile

from tabwright.core.errors import CommandError
from tabwright.extraction.check import walls
from tabwright.extraction.driver import PageDriver
from tabwright.extraction.navigate.steps import (
    await_reaction,
    clear_banner,
    get_past_banner,
    options_at,
    take_step,
)
from tabwright.extraction.read.starting_point import query_of, spellings_of, starting_point
from tabwright.extraction.read.verdict import Verdict, judge
from tabwright.extraction.sheet import Sheet
from tabwright.extraction.values.comparison import mentions
from tabwright.messages.recipe import Option
from tabwright.messages.tab import Loaded
from tabwright.messages.work import Run

WAIT_FOR_DATA_SECONDS = 3
WAIT_FOR_A_FIELD_SECONDS = 1


async def load_start(tab: PageDriver, run: Run) -> Loaded:
    url, steps = starting_point(run)
    recipe = run.recipe
    loaded = await tab.load(url, recipe.quiet, "waiting" not in recipe.usual_signs)
    if steps and loaded.status < 400:
        walls.check_redirect(url, await tab.facts(), recipe.lands)
        await clear_banner(tab, loaded.url)
    return loaded


async def read_first_page(
    tab: PageDriver, run: Run, wait: float = WAIT_FOR_DATA_SECONDS
) -> Verdict:
    """Load the page, take the steps, and read it once it has the data or will get no more."""
    (url, steps), recipe = starting_point(run), run.recipe
    loaded, before = await load_start(tab, run), None
    try:
        for step in steps if loaded.status < 400 else ():
            # An argument may rightly change nothing. Whether it was taken is checked by itself.
            if step is steps[-1] and not any(each.arguments for each in steps[-2:]):
                before = (await _read(tab, run)).records
            await take_step(tab, loaded.url, step, run.query)
            await await_reaction(
                tab, recipe.quiet, step, eager=step is not steps[-1] or before is not None
            )
            loaded = await tab.where()
    except CommandError as error:
        tab.frame = ()
        if error.code == "site_changed":
            walls.check_signs(facts := await tab.facts(), recipe.usual_signs)
            raise error.on(facts.debug) from None
        raise
    if loaded.status >= 400:
        return judge(recipe.template, Sheet(facts=await tab.error_page(url), status=loaded.status))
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


async def options_now(tab: PageDriver, run: Run, parameter: str) -> tuple[Option, ...]:
    """`run` has the taught value for the parameter, and no shortcut."""
    recipe, loaded = run.recipe, await load_start(tab, run)
    if loaded.status >= 400:
        walls.check_status(loaded.status, await tab.error_page(run.url))
    steps = starting_point(run)[1] if parameter in recipe.step_arguments else ()
    for step in takewhile(lambda step: step.argument != parameter, steps):
        await take_step(tab, loaded.url, step, run.query)
        await await_reaction(tab, recipe.quiet, step, eager=True)
    (chooser,) = (each.chooser for each in recipe.parameters if each.name == parameter)
    if not (options := await options_at(tab, chooser)):
        walls.check_login_redirect(run.url, facts := await tab.facts())
        walls.check_signs(facts, recipe.usual_signs)
    return options


async def _read(tab: PageDriver, run: Run) -> Verdict:
    template = run.recipe.template
    tab.frame, tab.shadows = template.frame, template.shadows
    try:
        sheet = await tab.read(
            template,
            empty=run.recipe.empty,
            query=query_of(run),
            spellings=spellings_of(run),
            number=1 if run.limit else 0,
        )
    except CommandError as error:
        if error.code != "site_changed":
            raise
        tab.frame = ()  # the frame is missing, so let the checks judge the top page
        sheet = Sheet(facts=await tab.facts())
    return judge(template, sheet)
