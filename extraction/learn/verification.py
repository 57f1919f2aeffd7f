"""Makes induced rules into a template that gives the examples back, or says why they do not."""

import dataclasses
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from tabwright.core.errors import CommandError
from tabwright.extraction.driver import PageDriver
from tabwright.extraction.learn import induction, typed_fields
from tabwright.extraction.learn.contexts import only_field, with_contexts
from tabwright.extraction.learn.induction import Induced
from tabwright.extraction.read.kinds import as_kind, on_page
from tabwright.extraction.read.verdict import Verdict, judge
from tabwright.extraction.sheet import Cell, Facts
from tabwright.extraction.values.comparison import fold, shows
from tabwright.extraction.values.nesting import dotted, joined
from tabwright.extraction.values.types import PLAIN_KINDS, plain_kind
from tabwright.messages.base import Record
from tabwright.messages.job import Job
from tabwright.messages.recipe import Field, Lines, Template


class NotLearned(CommandError):
    fields: frozenset[str] = frozenset()
    """The paths of the fields that could not be learned. Learning may succeed without them."""


def bare_template(induced: Induced, job: Job) -> Template:
    """It reads plain text and numbers, and checks nothing."""
    shown = [f.name for f in induced.fields if induction.is_shown(f, job.examples) and not f.items]
    rules = dict(zip(shown, induced.rules or (), strict=False))
    neighbours = dict(zip(shown, induced.neighbours, strict=False))
    fields = (
        replace(f, items=bare_template(induced.inner[f.name], induction.inner_job(job, f)))
        if f.name in induced.inner
        else replace(
            f,
            kind=plain_kind(f.kind),
            rules=tuple(rules.get(f.name, ())),
            neighbours=neighbours.get(f.name, ()),
        )
        for f in induced.fields
    )
    return Template(tuple(fields), induced.records)


async def verified(
    tab: PageDriver,
    job: Job,
    induced: Induced,
    facts: Facts,
    confidences: dict[str, float] | None,
    path: str = "",
) -> Verdict:
    """The page as the finished template reads it. `path` is that of a list in a record."""
    if induced.missing:
        raise _not_on_page(induced.missing, facts)
    if induced.rules is None:
        whose = f" for `{dotted(path)}`" if path else ""
        message = f"The examples{whose} are on the page, but not as records of one list."
        raise _no_rules(message, facts, [path] if path else [])
    template = await _with_inner_lists(tab, job, induced, facts, confidences, path)
    plain = [
        {
            f.name: on_page(f, record[f.name])
            for f in induced.fields
            if f.name in record and not f.items
        }
        for record in job.examples
    ]
    verdict = await _settled(tab, template, induced.fields, plain, confidences is not None)
    template = verdict.template
    if lost := [f.name for f in template.fields if induction.is_shown(f, plain) and not f.rules]:
        raise _no_rules(
            f"No rule gives exactly the example for {_named(path, lost)}.", facts, lost, path
        )
    _check(verdict, plain, path)
    verdict = await with_contexts(tab, verdict, tuple(plain), is_inner=bool(path))
    verdict = await _with_kinds(tab, verdict, induced.fields, job.examples)
    if induced.inner or any(spec.kind in PLAIN_KINDS for spec in induced.fields):
        is_guess = confidences is not None
        _check(
            verdict, _sure_part(induced.fields, job.examples) if is_guess else job.examples, path
        )
    return dataclasses.replace(
        verdict, template=induction.with_shapes(verdict.template, verdict.records)
    )


async def _with_inner_lists(
    tab: PageDriver,
    job: Job,
    induced: Induced,
    facts: Facts,
    confidences: dict[str, float] | None,
    path: str,
) -> Template:
    template, fields = bare_template(induced, job), []
    for spec, bare in zip(induced.fields, template.fields, strict=True):
        here = joined(path, spec.name)
        if own := induced.inner.get(spec.name):
            lesson = induction.inner_job(job, spec)
            items = (await verified(tab, lesson, own, facts, confidences, here)).template
            bare = replace(bare, items=Template(items.fields, items.records))
        fields.append(replace(bare, confidence=round((confidences or {}).get(here, 1), 3)))
    landmarks: tuple[str, ...] = ()
    if not path:
        landmarks = await tab.invoke("repair/places.js", "landmarks", tab.shadows, tuple[str, ...])
    return Template(tuple(fields), induced.records, tab.frame, tab.shadows, landmarks)


async def _settled(
    tab: PageDriver,
    template: Template,
    meant: Sequence[Field],
    examples: list[Record],
    is_guess: bool,
) -> Verdict:
    """With the formats of numbers, orders of dates and lines of texts that the examples have."""
    template = replace(template, fields=tuple(_with_lines(f, examples) for f in template.fields))
    sheet = await tab.read(template)
    settled = induction.settle_numbers(template, sheet, examples)
    fields, locale = list(settled.fields), None
    for at, spec in enumerate(meant):
        cells = [row[at] for row in sheet.rows]
        if fields[at].rules and typed_fields.is_in_iso(spec, examples):
            locale = locale or await typed_fields.locale_of(tab)
            dated = as_kind(fields[at], spec.kind)
            fields[at] = await typed_fields.with_order(tab, dated, cells, examples, locale)
        elif not is_guess and spec.kind == "string":
            fields[at] = _with_lines_as_given(fields[at], cells, examples)
    if (settled := replace(settled, fields=tuple(fields))) != template:
        sheet = await tab.read(settled)
    return judge(settled, sheet)


def _with_lines(spec: Field, examples: list[Record]) -> Field:
    if spec.kind != "string":
        return spec
    text = "".join(map(str, typed_fields.items_shown(spec, examples)))
    lines: Lines = "all" if "\n\n" in text else "single" if "\n" in text else "paragraphs"
    rules = (
        rule
        if rule.attribute or rule.link or rule.split or rule.case
        else replace(rule, lines=lines)
        for rule in spec.rules
    )
    return replace(spec, rules=tuple(rules))


def _with_lines_as_given(spec: Field, cells: list[Cell], examples: list[Record]) -> Field:
    """For an example on one line where the page has several, or the other way round."""
    given = {fold(text): "\n" in text for text in typed_fields.items_shown(spec, examples)}
    rules = list(spec.rules)
    for at, rule in enumerate(rules):
        read = {(given.get(fold(text)), "\n" in text) for cell in cells for text in cell[at]}
        if (False, True) in read:
            return replace(spec, rules=tuple(replace(each, lines="") for each in rules))
        if (True, False) in read and rule.lines:
            rules[at] = replace(rule, lines="source")
    return replace(spec, rules=tuple(rules))


async def _with_kinds(
    tab: PageDriver, verdict: Verdict, meant: Sequence[Field], examples: Sequence[Record]
) -> Verdict:
    template = verdict.template
    if all(own.kind == spec.kind for own, spec in zip(template.fields, meant, strict=True)):
        return verdict
    locale = await typed_fields.locale_of(tab)
    fields = (
        typed_fields.with_currency(as_kind(own, spec.kind), examples, locale)
        for own, spec in zip(template.fields, meant, strict=True)
    )
    template = replace(template, fields=tuple(fields))
    return judge(template, await tab.read(template))


def _sure_part(fields: Sequence[Field], examples: Sequence[Record]) -> list[Record]:
    """What guessed examples say of the answer: its plain values, and how each list begins."""
    return [
        {
            f.name: _sure_part(f.items.fields, record[f.name][:1]) if f.items else record[f.name]
            for f in fields
            if record.get(f.name) is not None and f.kind not in PLAIN_KINDS
        }
        for record in examples
    ]


def _check(verdict: Verdict, examples: Sequence[Record], path: str) -> None:
    records, facts = verdict.records, verdict.sheet.facts
    if verdict.passes and shows(records, tuple(examples), facts.url):
        return
    wrong = [
        spec.name
        for spec in verdict.template.fields
        if not shows(records, only_field(tuple(examples), spec.name), facts.url)
    ]
    which = f" for {_named(path, wrong)}" if wrong else ""
    message = f"The rules that were found do not give the examples back{which}."
    raise _no_rules(message, facts, wrong or [""] * bool(path), path)


def _named(path: str, names: Iterable[str]) -> str:
    return ", ".join(f"`{dotted(joined(path, name))}`" for name in names)


def _not_on_page(missing: list[tuple[str, str]], facts: Facts) -> CommandError:
    listed = "; ".join(f"{dotted(name)} = {value[:80]!r}" for name, value in missing[:5])
    error = NotLearned(
        "invalid_request",
        f"An example is not on the page: {listed}.",
        "Copy each value as the page shows it now. Give a number as a number, and it is found "
        "in any format. If the examples are from another page, name it in `examples_url`.",
        facts.debug,
    )
    error.fields = frozenset(name for name, _ in missing)
    return error


def _no_rules(message: str, facts: Facts, fields: Iterable[str], path: str = "") -> CommandError:
    error = NotLearned(
        "unsupported",
        message,
        "Give whole values, exactly as shown: all the items of a list of values, and of a list of "
        "records its first two.",
        facts.debug,
    )
    error.fields = frozenset(joined(path, name) for name in fields)
    return error
