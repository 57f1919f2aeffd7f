"""Playbooks: a model's steps written as instructions, for when no recipe can replay them."""

from msgspec.structs import replace

from tabwright.actors.explorer.model_loop import ModelFinding
from tabwright.core.errors import CommandError
from tabwright.core.masking import mask_urls
from tabwright.core.search_urls import has_query
from tabwright.extraction.learn import induction
from tabwright.extraction.sheet import Facts
from tabwright.extraction.values.comparison import mentions
from tabwright.messages.doubt import Doubt
from tabwright.messages.job import Job
from tabwright.messages.recipe import RECIPE_FORMAT, Recipe, Records, Step, Template
from tabwright.messages.work import Answer

_READ_BY_MODEL = Doubt(
    "read_by_model",
    "A model read this, from one page. Each value is on that page, but no rule confirms which "
    "field it belongs to, or that no record is missing.",
)


def playbook_of(job: Job, url: str, found: ModelFinding) -> Recipe:
    fields = induction.fields_of(replace(job, examples=found.records))
    template = Template(tuple(fields), Records() if found.many else None)
    words = tuple(_in_words(step, job.query) for step in found.shown.steps)
    return Recipe(RECIPE_FORMAT, "model", template, mask_urls(url), guided=True, playbook=words)


def answer_of(recipe: Recipe, found: ModelFinding, facts: Facts, query: str | None) -> Answer:
    """A playbook is not tested with a second query, so each answer must show its own query."""
    if query and not (
        has_query(facts.url, query, facts.charset) or any(mentions(r, query) for r in found.records)
    ):
        raise CommandError(
            "unsupported",
            f"Nothing shows that what the model found is a result for {query!r}.",
            "Give the address of the results as `target.url`.",
            facts.debug,
        )
    names = [field.name for field in recipe.template.fields]
    records = [{name: record.get(name) for name in names} for record in found.records]
    return Answer(
        facts.url, records, facts.debug, (_READ_BY_MODEL,), complete=not recipe.template.records
    )


def _in_words(step: Step, query: str | None) -> str:
    text = "the request's query" if query and step.text == query else repr(mask_urls(step.text))
    control = repr(step.name or step.selector)
    match step.action:
        case "open":
            return f"Go to {text}."
        case "fill":
            return f"Type {text} into {control}."
        case "select":
            return f"Choose {text} in {control}."
        case "hover":
            return f"Hover over {control}."
        case "press":
            return f"Press {step.text}."
        case "scroll":
            return f"Scroll {step.text}."
    return f"Click {control}."
