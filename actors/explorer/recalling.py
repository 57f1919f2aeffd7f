"""Reads a search's results as a member was taught to, though that member cannot search."""

from tabwright.actors.explorer.studying import QUIET_SECONDS, Study, by_template
from tabwright.actors.reading.borrowed import BorrowedTab
from tabwright.actors.runtime import Context, time_left
from tabwright.actors.visiting.arriving import WAIT_FOR_DATA_SECONDS
from tabwright.messages.errors import CommandError
from tabwright.messages.library import Match, Resolve
from tabwright.messages.patterns import Place, parse_pattern
from tabwright.messages.recipe import Template
from tabwright.messages.work import Job

TEMPLATES_TRIED = 3


async def taught_near(context: Context, job: Job, url: str) -> list[Match]:
    """The site's members that have the job's fields from examples, the likeliest first."""
    wish = Resolve(url, job.text, job.names, job.many)
    found = [] if job.member else await context.bus.ask("registry", wish, time_left())
    return [match for match in found if isinstance(match, Match) and _may_lend(job, match)]


def _may_lend(job: Job, match: Match) -> bool:
    recipe, member = match.recipe, match.member
    if recipe.guessed or recipe.guided or recipe.route == "model" or member.status == "degraded":
        return False
    lists = {spec.name: spec.is_list for spec in recipe.template.fields}
    return all(field.is_list in (None, lists.get(field.name)) for field in job.wanted)


async def recalled(
    context: Context, tab: BorrowedTab, job: Job, start: str, known: Template | None
) -> Study | None:
    """`known` reads the page where the search began, and its results may look the same."""
    landed = (await tab.where()).url
    # The rules for one record find a heading on any page, so only its address can vouch for them.
    lenders = [
        match
        for match in await taught_near(context, job, landed)
        if match.member.many or (match.certain and parse_pattern(match.member.pattern).narrowness)
    ][:TEMPLATES_TRIED]
    has_moved = Place.of(landed) != Place.of(start)
    own = [match.recipe.template for match in lenders if match.certain and has_moved]
    others = [match.recipe.template for match in lenders if match.recipe.template not in own]
    while True:
        for template in [*own, *filter(None, [known]), *others]:
            try:
                study = await by_template(tab, template)
            except CommandError as error:
                if error.code != "site_changed":  # else its frame is not on this page
                    raise
                continue
            if study and (template is known or not study.answer.is_strange):
                return study
        tab.frame, tab.shadows = (), False
        if not (lenders and await tab.has_more(WAIT_FOR_DATA_SECONDS, QUIET_SECONDS)):
            return None
