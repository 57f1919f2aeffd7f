"""Reads search results with the template of an existing member that cannot search."""

from tabwright.actors.runtime import Context
from tabwright.core.deadline import time_left
from tabwright.core.errors import CommandError
from tabwright.core.url_patterns import Location, parse_pattern
from tabwright.extraction.driver import PageDriver
from tabwright.extraction.learn.from_examples import QUIET_SECONDS, Learned, by_template
from tabwright.extraction.navigate.first_page import WAIT_FOR_DATA_SECONDS
from tabwright.messages.job import Job
from tabwright.messages.library import FindSimilar, Match
from tabwright.messages.recipe import Template

TEMPLATES_TRIED = 3


async def similar_members(context: Context, job: Job, url: str) -> list[Match]:
    """The site's members that were taught the job's fields by example, the likeliest first."""
    return (
        [] if job.member else await context.bus.ask("registry", FindSimilar(job, url), time_left())
    )


async def by_known_template(
    context: Context, tab: PageDriver, job: Job, start: str, known: Template | None
) -> Learned | None:
    """Try existing templates on the results. `known` reads the page where the search began."""
    landed = (await tab.where()).url
    # Single-record rules find a heading on any page, so use them only where the URL pattern fits.
    similar = [
        match
        for match in await similar_members(context, job, landed)
        if match.member.many or (match.certain and parse_pattern(match.member.pattern).narrowness)
    ][:TEMPLATES_TRIED]
    has_moved = Location.of(landed) != Location.of(start)
    for_this_page = [match.recipe.template for match in similar if match.certain and has_moved]
    others = [
        match.recipe.template for match in similar if match.recipe.template not in for_this_page
    ]
    while True:
        for template in [*for_this_page, *filter(None, [known]), *others]:
            try:
                study = await by_template(tab, template)
            except CommandError as error:
                if error.code != "site_changed":  # `site_changed`: the template's frame is missing
                    raise
                continue
            if study and (template is known or not study.answer.is_strange):
                return study
        tab.frame, tab.shadows = (), False
        if not (similar and await tab.has_more(WAIT_FOR_DATA_SECONDS, QUIET_SECONDS)):
            return None
