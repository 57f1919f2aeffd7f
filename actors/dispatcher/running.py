"""Runs a member in whichever of its layouts the page has."""

from msgspec.structs import replace

from tabwright.actors.dispatcher.errand import Errand
from tabwright.messages.errors import CommandError
from tabwright.messages.work import Answer, Follow, Run

FAULTS = ("site_changed", "no_results", "script_failed")
"""What a member can be blamed for. The rest is the site's, the network's or the browser's doing."""


async def run_any_layout(errand: Errand, run: Run) -> Answer:
    recipe = run.recipe
    if recipe.route == "model":
        errand.allow_for_model()
        return await errand.ask_explorer(Follow(errand.job, run.url, recipe))
    answers, faults = [], []
    for layout in (recipe, *recipe.variants):
        try:
            answer = await errand.ask("runner", replace(run, recipe=layout))
        except CommandError as error:
            if error.code not in FAULTS:
                raise
            faults.append(error)
            continue
        if answer.revised and layout is not recipe:
            variants = tuple(answer.revised if v is layout else v for v in recipe.variants)
            answer = replace(answer, revised=replace(recipe, variants=variants))
        answers.append(answer)
        if answer.firm and not answer.is_strange:
            break
    if not answers:
        raise faults[0]
    return max(answers, key=lambda answer: (not answer.is_strange, answer.firm))
