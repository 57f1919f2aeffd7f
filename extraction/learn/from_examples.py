"""Learns a template for the page that a tab shows, from example records."""

from dataclasses import dataclass

from msgspec.structs import replace

from tabwright.core.errors import CommandError
from tabwright.extraction.check import walls
from tabwright.extraction.driver import PageDriver
from tabwright.extraction.learn import induction
from tabwright.extraction.learn.contexts import only_field, with_contexts
from tabwright.extraction.learn.induction import Induced
from tabwright.extraction.navigate.first_page import WAIT_FOR_DATA_SECONDS
from tabwright.extraction.navigate.steps import frame_sizes, get_past_banner
from tabwright.extraction.read.value_places import with_places
from tabwright.extraction.read.verdict import judge
from tabwright.extraction.sheet import Facts
from tabwright.extraction.values.comparison import shows
from tabwright.messages.base import Record
from tabwright.messages.job import Job
from tabwright.messages.recipe import Field, Template
from tabwright.messages.work import Answer, Sample

QUIET_SECONDS = 0.4

Surface = tuple[tuple[str, ...], bool]
"""A frame, and whether it is read with its shadow roots."""


@dataclass(frozen=True)
class Learned:
    template: Template
    examples: tuple[Record, ...]
    answer: Answer
    other_pages: tuple[Sample, ...] = ()
    """What it reads on the other `example_pages`."""


class NotLearned(CommandError):
    fields: frozenset[str] = frozenset()
    """The fields that could not be learned. Learning may succeed without them."""


async def surfaces(tab: PageDriver) -> list[Surface]:
    return [
        (frame, shadows)
        for frame, size in (await frame_sizes(tab)).items()
        for shadows in ((False, True) if size.shadow_text else (False,))
    ]


async def by_template(tab: PageDriver, template: Template) -> Learned | None:
    tab.frame, tab.shadows = template.frame, template.shadows
    verdict = judge(template, await tab.read(template))
    if not verdict.firm:
        return None
    answer = await with_places(tab, template, replace(verdict.answer(), weakness=""))
    return Learned(template, tuple(answer.records[:2]), answer)


async def from_examples(tab: PageDriver, job: Job, url: str) -> Learned:
    while not (induced := await _induce_anywhere(tab, job)).is_complete:
        if not await tab.has_more(WAIT_FOR_DATA_SECONDS, QUIET_SECONDS) and not (
            await get_past_banner(tab, (await tab.where()).url, QUIET_SECONDS, job.query)
        ):
            break
    # Prefer elements to a script's JSON, which may hold more records than the page will draw.
    while induced.records and induced.records.array and await tab.has_more(1, QUIET_SECONDS):
        induced = await _induce_anywhere(tab, job)
    if induced.missing and len({name for name, _ in induced.missing}) == len(
        _fields_with_examples(job)
    ):
        frame, tab.frame = tab.frame, ()
        facts = await facts_unless_walled(tab, url)
        walls.check_signs(facts)
        walls.check_requests(await tab.where(), facts)
        tab.frame = frame
    return await verified_study(tab, job, induced, await facts_unless_walled(tab, url))


async def facts_unless_walled(tab: PageDriver, url: str) -> Facts:
    walls.check_status((await tab.where()).status, facts := await tab.facts())
    walls.check_login_redirect(url, facts)
    return facts


async def _induce_anywhere(tab: PageDriver, job: Job) -> Induced:
    """Induce on each surface until one gives all the rules. The tab is left on the best."""
    best: Surface = (), False
    tab.frame, tab.shadows = best
    closest = await induce(tab, job)
    # A script's JSON may hold more than is shown, so elements on any surface are preferred.
    if closest.is_complete and not (closest.records and closest.records.array):
        return closest
    for surface in (await surfaces(tab))[1:]:
        tab.frame, tab.shadows = surface
        try:
            await tab.await_quiet(QUIET_SECONDS, 1)
            induced = await induce(tab, job)
        except CommandError as error:
            if error.code != "site_changed":  # `site_changed`: the frame has gone
                raise
            continue
        if induced.is_complete and not (closest.is_complete and induced.records == closest.records):
            return induced
        if len(induced.missing) < len(closest.missing):
            closest, best = induced, surface
    tab.frame, tab.shadows = best
    return closest


def _fields_with_examples(job: Job) -> list[Field]:
    return [field for field in induction.fields_of(job) if induction.is_shown(field, job.examples)]


async def induce(tab: PageDriver, job: Job) -> Induced:
    fields = [induction.field_input(field, job.examples) for field in _fields_with_examples(job)]
    arguments = {"fields": fields, "many": job.many, "text": job.text, "shadows": tab.shadows}
    return await tab.invoke("learn/induce.js", "induce", arguments, Induced)


async def verified_study(
    tab: PageDriver,
    job: Job,
    induced: Induced,
    facts: Facts,
    confidences: dict[str, float] | None = None,
) -> Learned:
    """The induced rules as a template. Raises `NotLearned` unless they give the examples.

    `confidences` says by field how sure the examples are, if the caller did not give them.
    """
    if induced.missing:
        raise _not_on_page(induced.missing, facts)
    if not induced.rules:
        raise _no_rules("The examples are on the page, but not as records of one list.", facts)
    rules = {
        f.name: tuple(found)
        for f, found in zip(_fields_with_examples(job), induced.rules, strict=True)
    }
    neighbours = dict(zip(rules, induced.neighbours, strict=False))
    learned = tuple(
        replace(
            f,
            rules=rules.get(f.name, ()),
            neighbours=neighbours.get(f.name, ()),
            confidence=round((confidences or {}).get(f.name, 1), 3),
        )
        for f in induction.fields_of(job)
    )
    landmarks = await tab.invoke("repair/places.js", "landmarks", tab.shadows, tuple[str, ...])
    template = Template(learned, induced.records, tab.frame, tab.shadows, landmarks)
    sheet = await tab.read(template)
    if any(rule.number for field in learned for rule in field.rules):
        template = induction.settle_numbers(template, sheet, job.examples)
        sheet = await tab.read(template)
    if lost := [f.name for f in template.fields if f.name in rules and not f.rules]:
        named = ", ".join(f"`{name}`" for name in lost)
        raise _no_rules(f"No rule gives exactly the example for {named}.", facts, lost)
    verdict = judge(template, sheet)
    if not verdict.passes or not shows(verdict.records, job.examples, facts.url):
        wrong = [
            name
            for name in rules
            if not shows(verdict.records, only_field(job.examples, name), facts.url)
        ]
        raise _no_rules("The rules that were found do not give the examples back.", facts, wrong)
    template = (verdict := await with_contexts(tab, verdict, job.examples)).template
    answer = await with_places(tab, template, replace(verdict.answer(), weakness=""))
    return Learned(induction.with_shapes(template, answer.records), job.examples, answer)


def _not_on_page(missing: list[tuple[str, str]], facts: Facts) -> CommandError:
    listed = "; ".join(f"{name} = {value[:80]!r}" for name, value in missing[:5])
    error = NotLearned(
        "invalid_request",
        f"An example is not on the page: {listed}.",
        "Copy each value as the page shows it now. Give a number as a number, and it is found "
        "in any format. If the examples are from another page, name it in `examples_url`.",
        facts.debug,
    )
    error.fields = frozenset(name for name, _ in missing)
    return error


def _no_rules(message: str, facts: Facts, fields: list[str] | None = None) -> CommandError:
    error = NotLearned(
        "unsupported",
        message,
        "Give whole values, exactly as shown: all the items of a list-valued field, and for a "
        "list of records its first two.",
        facts.debug,
    )
    error.fields = frozenset(fields or ())
    return error
