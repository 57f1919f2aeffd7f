"""Check: compares the members' trials, and accepts one. The runner has checked each by itself."""

from msgspec.structs import replace

from tabwright.actors.dispatcher.answer_fit import fit_to_request
from tabwright.actors.dispatcher.arguments import argument_doubts
from tabwright.actors.dispatcher.call_context import CallContext
from tabwright.actors.dispatcher.outcomes import Answered, Passed, ToReview, Trial, Unserved
from tabwright.core.masking import mask_urls
from tabwright.extraction.read.refinement import with_confirmed
from tabwright.extraction.repair.witnesses import query_doubt
from tabwright.extraction.values.nesting import top_names
from tabwright.messages.doubt import GUESSED
from tabwright.messages.job import Job
from tabwright.messages.library import (
    Amend,
    CountRun,
    Save,
)
from tabwright.messages.member import Draft


def check(job: Job, trials: tuple[Trial, ...]) -> Passed | ToReview | Unserved:
    contradictions = [t for t in trials if t.gives_examples is False and t.match.certain]
    contradicted = contradictions[0].match if contradictions else None
    reteach = Unserved(replaces=contradicted, still_works=bool(contradicted))
    if passed := [trial for trial in trials if trial.answer and trial.gives_examples]:
        # Without the examples, the member that contradicts them would answer the same request.
        if not job.member and any(all(_quality(trial)) for trial in contradictions):
            return reteach
        best = max(passed, key=_quality)  # one that found only some fields may be for other pages
        return ToReview(best) if best.match.certain else Passed(best)
    # A member is blamed only now, since a page that another could read was never its page.
    blamed = next((t for t in trials if t.match.certain and not t.answer), None)
    return ToReview(blamed, contradicted) if blamed else reteach


async def accept(call: CallContext, job: Job, trial: Trial) -> Answered:
    """Fit the answer to the request, and count it as the member's success."""
    member, run, found = trial.match.member, trial.run, trial.answer
    assert found
    ignored = await argument_doubts(call, job, run, found)
    answer = fit_to_request(job, found)
    witness = found.witness(run.url, run.query, run.args) if found.places and not ignored else None
    can_wait = member.status == "trusted" and not (witness or member.consecutive_failures)
    counted = CountRun(member.id, member.version, True, trial.ms, witness, can_wait=can_wait)
    await call.ask("registry", counted)
    remarks, doubts, recipe = list(answer.remarks), (*answer.doubts, *ignored), run.recipe
    if (
        recipe.guided
        and member.description
        and not (job.text or job.member or job.query or job.args)
    ):
        remarks.append(f"This follows the steps that were taught for {member.description!r}.")
    if job.url is None and not (job.member and recipe.parameters):
        remarks.append(f"The request named no page, so this is {mask_urls(run.url)}.")
    if doubt := query_doubt(trial.match, found, run.query):
        doubts = (*doubts, doubt)
    shown = {name for example in job.all_examples for name in example}
    unconfirmed = {spec.name for spec in recipe.template.fields if spec.is_taught} - shown
    if recipe.guessed and set(top_names(unconfirmed)) & set(job.names or member.fields):
        doubts = (*doubts, GUESSED)
    latest = found.revised or recipe
    confirmed = replace(
        latest,
        template=with_confirmed(latest.template, shown),
        guessed=latest.guessed and bool(unconfirmed),
    )
    if confirmed != latest:
        await call.ask("registry", Amend(member.id, member.version, confirmed, trial.match.digest))
    elif found.refined and trial.match.certain and not member.pinned:
        draft = Draft(replace(latest, template=found.refined))
        await call.ask("registry", Save(draft, "refined", member.id, version=member.version))
    return Answered(member.id, replace(answer, doubts=doubts, remarks=tuple(remarks)))


def _quality(trial: Trial) -> tuple[bool, bool]:
    answer = trial.answer
    return (answer.firm, not answer.is_strange) if answer else (False, False)
