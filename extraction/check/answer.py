"""Checks what a recipe read for walls, redirects and empty results, and makes an answer of it."""

from tabwright.core.errors import CommandError
from tabwright.core.search_urls import has_query
from tabwright.extraction.check import walls
from tabwright.extraction.check.identity import check_page, identified
from tabwright.extraction.read.starting_point import starting_point
from tabwright.extraction.read.verdict import Verdict
from tabwright.messages.work import Answer, Run


def check_answer(run: Run, verdict: Verdict) -> Answer:
    facts, recipe = verdict.sheet.facts, run.recipe
    walls.check_status(verdict.sheet.status, facts)
    url, steps = starting_point(run)
    if steps:
        walls.check_login_redirect(url, facts)
    else:
        walls.check_redirect(url, facts, recipe.lands)
    # Any page may yield one value, such as a heading. Several firm values rule out a wall.
    values = sum(vote.value is not None for row in verdict.rows[:2] for vote in row)
    if not (verdict.firm and values > 1):
        walls.check_signs(facts, recipe.usual_signs)
        walls.check_requests(verdict.sheet, facts)
    check_page(run, facts, verdict.mostly_found)
    if run.query and not (
        steps or has_query(facts.url, run.query, recipe.charset, recipe.query_parameter)
    ):
        raise CommandError(
            "not_found",
            f"The site did not keep the search for {run.query!r}, but went to another page.",
            "Check that the search works in a browser.",
            facts.debug,
        )
    if _says_empty(verdict, recipe.usual_signs) and not run.strict:
        if verdict.rows:
            raise CommandError(
                "no_results",
                f"The page says {facts.empty!r}, so the records that it shows are something else.",
                "If they are results after all, teach this page with `examples`.",
                facts.debug,
            )
        # Marked as weak: after a redesign, the rules may miss records and see only this notice.
        remarks, strange = (f"The page says {facts.empty!r}.",), verdict.is_strange
        weakness = "empty strange" if strange else "empty"
        return Answer(
            facts.url, [], facts.debug, remarks=remarks, weakness=weakness, is_strange=strange
        )
    answer = verdict.answer()
    if (run.strict and not verdict.firm) or (run.wary and not verdict.mostly_found):
        raise CommandError(
            "site_changed",
            "The page is not of the kind that was taught.",
            "Teach this kind of page: repeat the request with `examples`.",
            facts.debug,
        )
    return identified(run, facts, answer)


def _says_empty(verdict: Verdict, usual: tuple[str, ...]) -> bool:
    notice = verdict.sheet.facts.empty
    values = (str(vote.value) for row in verdict.rows for vote in row)
    return bool(notice) and "empty" not in usual and not any(notice in value for value in values)
