"""Learns a template for the page that a tab shows, from example records."""

from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from tabwright.core.errors import CommandError
from tabwright.extraction.check import walls
from tabwright.extraction.driver import PageDriver
from tabwright.extraction.learn import induction
from tabwright.extraction.learn.induction import Induced
from tabwright.extraction.learn.typed_fields import as_shown
from tabwright.extraction.learn.verification import bare_template, verified
from tabwright.extraction.navigate.first_page import WAIT_FOR_DATA_SECONDS
from tabwright.extraction.navigate.steps import frame_sizes, get_past_banner
from tabwright.extraction.read.value_places import with_places
from tabwright.extraction.read.verdict import judge
from tabwright.extraction.sheet import Facts
from tabwright.extraction.values.comparison import shows
from tabwright.extraction.values.nesting import joined
from tabwright.messages.base import Record
from tabwright.messages.job import Job
from tabwright.messages.recipe import Template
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
    while not (induced := await induce_anywhere(tab, job)).is_complete:
        if not await tab.has_more(WAIT_FOR_DATA_SECONDS, QUIET_SECONDS) and not (
            await get_past_banner(tab, (await tab.where()).url, QUIET_SECONDS, job.query)
        ):
            break
    # Prefer elements to a script's JSON, which may hold more records than the page will draw.
    while induced.records and induced.records.array and await tab.has_more(1, QUIET_SECONDS):
        induced = await induce_anywhere(tab, job)
    shown = {spec.name for spec in induced.fields if induction.is_shown(spec, job.examples)}
    if induced.missing and {name for name, _ in induced.missing} >= shown - induced.inner.keys():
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


async def induce_anywhere(tab: PageDriver, job: Job) -> Induced:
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


async def induce(tab: PageDriver, job: Job, outer: dict[str, Any] | None = None) -> Induced:
    """`outer` is for a list in a record: see `Outer` in `js/learn/examples/inner_rows.js`."""
    fields, inputs, inner, lists = [], [], {}, []
    for spec in induction.fields_of(job):
        if induction.is_shown(spec, job.examples) and not spec.items:
            spec, given = await as_shown(tab, spec, job.examples)
            inputs.append(given)
        fields.append(spec)
    values = [text for given in inputs for texts in given["values"] for text in texts or ()]
    for spec in (f for f in fields if f.items and induction.is_shown(f, job.examples)):
        around = {"name": spec.name, "values": values, "isAlone": len(job.examples) == 1}
        lesson = induction.inner_job(job, spec)
        own = inner[spec.name] = await induce(tab, lesson, around)
        if own.is_complete:
            lists.append(replace(spec, items=bare_template(own, lesson)))
    arguments = {"fields": inputs, "many": job.many, "text": job.text, "shadows": tab.shadows}
    nesting = {"inner": Template(tuple(lists)), "outer": outer}
    induced = Induced([], None if job.many else [])  # its lists are all that a record has
    if inputs:
        induced = await tab.invoke("learn/induce.js", "induce", arguments | nesting, Induced)
    missing = [(joined(name, f), v) for name, own in inner.items() for f, v in own.missing]
    return replace(induced, missing=induced.missing + missing, fields=tuple(fields), inner=inner)


async def verified_study(
    tab: PageDriver,
    job: Job,
    induced: Induced,
    facts: Facts,
    confidences: dict[str, float] | None = None,
) -> Learned:
    """Raises `NotLearned` unless the induced rules give the examples.

    `confidences` says by field how sure the examples are, if the caller did not give them.
    """
    verdict = await verified(tab, job, induced, facts, confidences)
    template, examples = verdict.template, job.examples
    answer = await with_places(tab, template, replace(verdict.answer(), weakness=""))
    if not shows(answer.records, examples, facts.url):  # a guess has a date as it is written
        examples = tuple(answer.records[:2])
    return Learned(template, examples, answer)
