"""A model's way in words, for when no recipe can take it."""

from msgspec.structs import replace

from tabwright.actors.explorer import lessons
from tabwright.actors.explorer.guiding import Pointed
from tabwright.actors.reading.queries import has_query
from tabwright.actors.reading.sheet import Facts
from tabwright.actors.reading.values import mentions
from tabwright.messages.errors import CommandError
from tabwright.messages.masking import mask_urls
from tabwright.messages.recipe import RECIPE_FORMAT, Recipe, Records, Step, Template
from tabwright.messages.work import Answer, Job

_NOTE = (
    "A model read this, from one page. Each value is on that page, but no rule confirms which "
    "field it belongs to, or that no record is missing."
)


def playbook_of(job: Job, url: str, pointed: Pointed) -> Recipe:
    fields = lessons.fields_of(replace(job, examples=pointed.records))
    template = Template(tuple(fields), Records() if pointed.many else None)
    words = tuple(_in_words(step, job.query) for step in pointed.steps)
    return Recipe(RECIPE_FORMAT, "model", template, mask_urls(url), guided=True, playbook=words)


def answer_of(recipe: Recipe, pointed: Pointed, facts: Facts, query: str | None) -> Answer:
    """No second query has proved a playbook's search, so each answer must show its own."""
    if query and not (
        has_query(facts.url, query) or any(mentions(r, query) for r in pointed.records)
    ):
        raise CommandError(
            "unsupported",
            f"Nothing shows that what the model found is a result for {query!r}.",
            "Give the address of the results as `target.url`.",
            facts.debug,
        )
    names = [field.name for field in recipe.template.fields]
    records = [{name: record.get(name) for name in names} for record in pointed.records]
    return Answer(facts.url, records, facts.debug, (_NOTE,))


def _in_words(step: Step, query: str | None) -> str:
    text = "the request's query" if query and step.text == query else repr(mask_urls(step.text))
    control = repr(step.name or step.selector)
    match step.action:
        case "open":
            return f"Go to {text}."
        case "fill":
            return f"Type {text} into {control}."
        case "press":
            return f"Press {step.text}."
        case "scroll":
            return f"Scroll {step.text}."
    return f"Click {control}."
