"""Learns one template from several pages: all their rules, less those that any page refutes."""

from dataclasses import dataclass

from msgspec.structs import replace

from tabwright.core.errors import CommandError
from tabwright.core.masking import mask_urls
from tabwright.extraction.driver import PageDriver
from tabwright.extraction.learn.contexts import only_field
from tabwright.extraction.learn.from_examples import (
    QUIET_SECONDS,
    Learned,
    facts_unless_walled,
    from_examples,
)
from tabwright.extraction.read.options import Option, options_in
from tabwright.extraction.read.value_places import with_places
from tabwright.extraction.read.verdict import judge
from tabwright.extraction.sheet import Sheet
from tabwright.extraction.values.comparison import same, shows
from tabwright.extraction.values.nesting import dotted
from tabwright.extraction.values.shapes import learn_shape
from tabwright.extraction.values.types import PLAIN_KINDS
from tabwright.messages.base import Record
from tabwright.messages.job import Job, Lesson
from tabwright.messages.recipe import Field, Rule, Template
from tabwright.messages.work import Sample


@dataclass
class _Score:
    right: int = 0
    wrong: int = 0


async def from_several_pages(tab: PageDriver, job: Job, url: str) -> Learned:
    """The tab shows the page of `job.examples`, and does so again at the end."""
    first = await from_examples(tab, job, url)
    lessons = [*job.more_lessons, Lesson((await tab.where()).url, job.examples)]
    template, many = first.template, first.template.records is not None
    for lesson in job.more_lessons:
        await tab.load(lesson.url, QUIET_SECONDS)
        await facts_unless_walled(tab, lesson.url)
        own = replace(job, examples=lesson.examples, more_lessons=tuple(lessons), many=many)
        try:
            learned = await from_examples(tab, own, lesson.url)
        except CommandError as error:
            message = f"On {mask_urls(lesson.url)}: {error.message}"
            raise CommandError(error.code, message, error.hint, error.debug) from None
        fields = tuple(map(_united, template.fields, _in_order(template, learned.template)))
        template = replace(template, fields=fields)

    # The examples outrank a context that refuses them, so the rules are first tried without.
    sheets = await _read_all(
        tab, _without_contexts(template, {f.name for f in template.fields}), lessons
    )
    template = _tested(template, sheets, lessons)
    if failing := _failing(template, sheets := await _read_all(tab, template, lessons), lessons):
        template = _without_contexts(template, failing)
        sheets = await _read_all(tab, template, lessons)
    if failing := _failing(template, sheets, lessons):
        named = ", ".join(f"`{dotted(name)}`" for name in sorted(failing))
        raise CommandError(
            "unsupported",
            f"No rules give {named} on all the pages.",
            "Check the examples. Pages with different layouts must be taught one by one.",
            sheets[-1].facts.debug,
        )
    held = [
        css for at, css in enumerate(template.landmarks) if all(s.landmarks[at] for s in sheets)
    ]
    answer = judge(template, sheets[-1]).answer()
    records = [record for sheet in sheets for record in judge(template, sheet).records]
    fields = tuple(
        f if f.kind in PLAIN_KINDS else replace(f, shape=learn_shape(r[f.name] for r in records))
        for f in template.fields
    )
    template = replace(template, fields=fields, landmarks=tuple(held))
    others = tuple(
        Sample(lesson.url, None, judge(template, sheet).records)
        for lesson, sheet in zip(job.more_lessons, sheets, strict=False)
    )
    return Learned(template, job.examples, await with_places(tab, template, answer), others)


def _in_order(template: Template, other: Template) -> list[Field]:
    by_name = {spec.name: spec for spec in other.fields}
    return [by_name[spec.name] for spec in template.fields]


def _united(ours: Field, theirs: Field) -> Field:
    def bare(rule: Rule) -> Rule:
        return replace(rule, weight=1, source=0, context=None)

    if not ours.is_taught:
        return theirs
    if ours.items and theirs.items and theirs.is_taught:
        fields = tuple(map(_united, ours.items.fields, _in_order(ours.items, theirs.items)))
        return replace(ours, items=replace(ours.items, fields=fields))
    ours = replace(
        ours, order=ours.order or theirs.order, currencies=ours.currencies or theirs.currencies
    )
    known = {bare(rule): rule for rule in ours.rules}
    # A source that shares a rule with one of ours is the same place.
    sources = {
        rule.source: known[bare(rule)].source for rule in theirs.rules if bare(rule) in known
    }
    start = max((rule.source + 1 for rule in ours.rules), default=0)
    for rule in theirs.rules:
        if (own := known.get(bare(rule))) is None:
            known[bare(rule)] = replace(rule, source=sources.get(rule.source, start + rule.source))
        elif own.context and rule.context:
            measures = tuple(dict.fromkeys(own.context.measures + rule.context.measures))
            known[bare(rule)] = replace(own, context=replace(own.context, measures=measures))
    return replace(ours, rules=tuple(known.values()))


def _without_contexts(template: Template, names: set[str]) -> Template:
    fields = (
        replace(f, rules=tuple(replace(r, context=None) for r in f.rules)) if f.name in names else f
        for f in template.fields
    )
    return replace(template, fields=tuple(fields))


async def _read_all(tab: PageDriver, template: Template, lessons: list[Lesson]) -> list[Sheet]:
    sheets = []
    for lesson in lessons:
        await tab.load(lesson.url, QUIET_SECONDS)
        tab.frame, tab.shadows = template.frame, template.shadows
        sheets.append(await tab.read(template))
    return sheets


def _tested(template: Template, sheets: list[Sheet], lessons: list[Lesson]) -> Template:
    """Without the rules that misread an example. The others weigh by how many they read."""
    scores = [[_Score() for _ in spec.rules] for spec in template.fields]
    for sheet, lesson in zip(sheets, lessons, strict=True):
        rows = [list(map(options_in, template.fields, row)) for row in sheet.rows]
        for example in lesson.examples if rows else ():
            row = max(rows, key=lambda r: _likeness(template, r, example, lesson.url))
            for spec, options, own in zip(template.fields, row, scores, strict=True):
                for option in options if spec.name in example else ():
                    is_right = same(example[spec.name], option.value, lesson.url)
                    for at in option.weights:
                        own[at].right += is_right
                        own[at].wrong += not is_right
    fields = []
    for spec, own in zip(template.fields, scores, strict=True):
        kept = [
            (rule, score.right)
            for rule, score in zip(spec.rules, own, strict=True)
            if score.right and not score.wrong
        ]
        most = max((right for _, right in kept), default=1)
        rules = [replace(rule, weight=rule.weight * (right / most) ** 2) for rule, right in kept]
        fields.append(replace(spec, rules=tuple(sorted(rules, key=lambda rule: -rule.weight))))
    return replace(template, fields=tuple(fields))


def _likeness(template: Template, row: list[list[Option]], example: Record, url: str) -> int:
    return sum(
        any(same(example.get(spec.name), option.value, url) for option in options)
        for spec, options in zip(template.fields, row, strict=True)
    )


def _failing(template: Template, sheets: list[Sheet], lessons: list[Lesson]) -> set[str]:
    return {
        spec.name
        for sheet, lesson in zip(sheets, lessons, strict=True)
        for records in [judge(template, sheet).records]
        for spec in template.fields
        if not shows(records, only_field(lesson.examples, spec.name), lesson.url)
    }
