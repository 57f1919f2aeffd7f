"""From exploring a page to a saved member."""

from dataclasses import dataclass

from msgspec.structs import replace

from tabwright.actors.dispatcher.conforming import conform
from tabwright.actors.dispatcher.errand import Errand
from tabwright.actors.dispatcher.trials import reads_its_own_page
from tabwright.actors.reading.queries import has_query
from tabwright.actors.reading.shapes import fits
from tabwright.messages.errors import CommandError
from tabwright.messages.library import Match, Retire
from tabwright.messages.masking import mask_urls
from tabwright.messages.member import Member
from tabwright.messages.recipe import Step, Template
from tabwright.messages.work import Answer, Distill, Explore


@dataclass(frozen=True)
class Learned:
    member: Member
    answer: Answer
    """What exploring read."""
    is_all: bool
    """That is the whole answer to the request, so the member need not be run."""


async def learn(
    errand: Errand,
    url: str,
    steps: tuple[Step, ...] | None = None,
    known: Template | None = None,
    outdone: tuple[Match, bool] | None = None,
    beside: bool = False,
) -> Learned:
    """`outdone` is the member that the examples contradict, and whether it passed its checks."""
    job, (old, still_works) = errand.job, outdone or (None, False)
    is_target = url == (job.url or url)
    keeps_query = is_target or (job.query and has_query(url, job.query))
    lesson = replace(job, url=url, query=job.query if keeps_query else None)
    errand.context.bus.publish("explorer", "exploring", {"url": mask_urls(url)})
    try:
        finding = await errand.ask_explorer(Explore(lesson, url, known, steps))
        try:
            answer = conform(job, finding.answer)
        except CommandError as error:
            code = "invalid_request" if job.examples else "needs_model"
            raise CommandError(code, error.message, error.hint, error.debug) from None
        if old and not job.examples and not _has_its_fields(old, finding.answer):
            raise CommandError("needs_model", "Its fields were not all found.", "")
        if beside or (old and not still_works and await reads_its_own_page(errand, old, url)):
            order = Distill(lesson, finding, beside=True)
        else:
            order = Distill(lesson, finding, old, still_works=still_works)
        member = await errand.ask("distiller", order)
    except CommandError as error:
        if old and error.code in ("unsupported", "needs_model"):
            await errand.ask("registry", Retire(old.member.id))
        raise
    errand.exploring, errand.member, errand.served_by = False, member.id, "exploration"
    recipe = finding.recipe
    if member.route == "model":  # of a list, the model has given only the first records
        return Learned(member, answer, is_target and recipe.route == "model" and not member.many)
    is_enough = not member.many or len(answer.records) >= (job.max_results or 0)
    # Only a run makes sure that the steps had their effect, or gives all that a reply holds.
    is_as_run = not (recipe.steps or (recipe.feed and recipe.feed.ahead))
    return Learned(member, answer, is_target and is_enough and is_as_run)


def _has_its_fields(old: Match, answer: Answer) -> bool:
    return all(
        any(value is not None for value in values)
        and all(fits(spec.shape, value) for value in values if isinstance(value, str))
        for spec in old.recipe.template.fields
        if spec.rules and (values := [record.get(spec.name) for record in answer.records])
    )
