"""Reads a search's results as a member was taught to, though that member cannot search."""

from tabwright.actors.runtime import Context
from tabwright.core.deadline import time_left
from tabwright.core.errors import CommandError
from tabwright.core.url_patterns import Location, parse_pattern
from tabwright.extraction.driver import PageDriver
from tabwright.extraction.learn.from_examples import QUIET_SECONDS, Study, by_template
from tabwright.extraction.navigate.first_page import WAIT_FOR_DATA_SECONDS
from tabwright.messages.job import Job
from tabwright.messages.library import FindSimilar, Match
from tabwright.messages.recipe import Template

TEMPLATES_TRIED = 3


async def similar_members(context: Context, job: Job, url: str) -> list[Match]:
    """The site's members that have the job's fields from examples, the likeliest first."""
    return (
        [] if job.member else await context.bus.ask("registry", FindSimilar(job, url), time_left())
    )


async def by_known_template(
    context: Context, tab: PageDriver, job: Job, start: str, known: Template | None
) -> Study | None:
    """`known` reads the page where the search began, and its results may look the same."""
    landed = (await tab.where()).url
    # The rules for one record find a heading on any page, so only its address can vouch for them.
    lenders = [
        match
        for match in await similar_members(context, job, landed)
        if match.member.many or (match.certain and parse_pattern(match.member.pattern).narrowness)
    ][:TEMPLATES_TRIED]
    has_moved = Location.of(landed) != Location.of(start)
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
