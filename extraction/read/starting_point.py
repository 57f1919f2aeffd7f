"""Where a run of a recipe begins."""

from msgspec.structs import replace

from tabwright.core.masking import MASK
from tabwright.core.search_urls import fill_query, has_query, query_in, query_parameter, with_query
from tabwright.core.url_patterns import Location, parse_pattern
from tabwright.extraction.read.blanks import filled_address
from tabwright.extraction.read.parameters import filled_steps, site_value, spellings, with_defaults
from tabwright.messages.job import Job
from tabwright.messages.library import Match
from tabwright.messages.recipe import Step
from tabwright.messages.work import Run


def starting_point(run: Run) -> tuple[str, tuple[Step, ...]]:
    """The address to load, and the steps to take from there."""
    recipe, query = run.recipe, run.query
    if (
        recipe.searches_by_steps
        and not (run.args and recipe.step_arguments)
        and (query is None or (run.url != recipe.url and has_query(run.url, query, recipe.charset)))
    ):
        return run.url, ()
    if recipe.shortcut and run.url == recipe.url:
        address = fill_query(recipe.shortcut, query or "", recipe.charset)
        values = with_defaults(recipe, run.args)
        return filled_address(address, recipe, recipe.shortcut_blanks, values), ()
    steps = filled_steps(recipe, run.args)
    if recipe.is_pinned:
        return fill_query(recipe.steps[0].text, query or "", recipe.charset), steps[1:]
    return run.url, steps


def entered(run: Run) -> dict[str, str]:
    """The arguments that the run's steps enter, as the site calls them."""
    if not (run.recipe.parameters and starting_point(run)[1]):
        return {}
    values, names = with_defaults(run.recipe, run.args), run.recipe.step_arguments
    own = (each for each in run.recipe.parameters if each.name in names)
    return {each.name: site_value(each, values[each.name]) or "" for each in own}


def spellings_of(run: Run) -> dict[str, list[str]] | None:
    """Of each argument, for the page to be searched for."""
    own = (each for each in run.recipe.parameters if each.name in run.args)
    return {each.name: spellings(each, run.args[each.name]) for each in own} or None


def with_argument(run: Run, name: str, value: str) -> Run:
    args = run.args | {name: value}
    return replace(run, url=filled_address(run.url, run.recipe, run.recipe.blanks, args), args=args)


def query_of(run: Run) -> str | None:
    """The request's query, or else the one in its address."""
    recipe = run.recipe
    return run.query or query_in(starting_point(run)[0], recipe.query_parameter, recipe.charset)


def page_to_run_on(job: Job, match: Match) -> str | None:
    """The page to run the member on, or None if it cannot do the search that is asked for."""
    recipe = match.recipe
    url = job.url or recipe.url
    if (job.url is None and MASK in url) or (recipe.is_pinned and url != recipe.url):
        return None
    if job.query is None or recipe.route == "model":
        return url
    if recipe.query_parameter and match.certain:
        if query_parameter(url, job.query, recipe.charset) == recipe.query_parameter:
            return url
        return with_query(url, recipe.query_parameter, job.query, recipe.charset)
    searches = recipe.searches_by_steps and match.certain
    return (
        url
        if searches or has_query(url, job.query, recipe.charset, recipe.query_parameter)
        else None
    )


def reads_examples_only(job: Job, match: Match) -> bool:
    """Whether the member is for the examples' page, and not for the one with the search box."""
    if not (job.query and job.url and job.examples_url and not job.member):
        return False
    pattern = match.member.pattern
    return not (
        has_query(job.url, job.query, match.recipe.charset)
        or parse_pattern(pattern).covers(Location.of(job.url))
    )
