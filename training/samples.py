"""Collects each model's candidates from a site's pages, and labels them."""

from dataclasses import dataclass, field
from statistics import mean
from typing import Any

import msgspec

from tabwright.extraction.learn import induction
from tabwright.extraction.learn.siblings import read_siblings
from tabwright.extraction.repair.evidence import Clues
from tabwright.extraction.repair.field_finder import clues_on
from tabwright.extraction.sheet import Sheet
from tabwright.extraction.values.comparison import same
from tabwright.extraction.values.numbers import decimal_marks, parse_number
from tabwright.extraction.values.types import convert
from tabwright.messages.recipe import Field, Template
from training.sites import Labels, is_right
from training.visit import Visit

PAGES_TAUGHT = 3
PAGES_READ = 5
RULES_PER_FIELD = 50


@dataclass
class Choice:
    """The candidates for one field on one page."""

    field: str
    features: list[dict[str, float]]
    right: list[float]
    """For each, 1 if it is right. For a rule, the share of other pages on which it is."""
    is_wanted: bool = True
    """The page has the field."""
    wrong: list[float] = field(default_factory=list)
    """For each rule, the share of other pages on which it gives another value."""
    values: list[Any] = field(default_factory=list)


async def rule_choices(visit: Visit) -> list[Choice]:
    """Teach from each page in turn, and try every rule on the others."""
    site, choices = visit.site, []
    for page in site.alike[:PAGES_TAUGHT] if len(site.alike) > 1 else ():
        if not (job := visit.lesson(page)).examples:
            continue
        await visit.show(page)
        specs = induction.fields_of(job)
        inputs = [induction.field_input(spec, job.examples) for spec in specs]
        arguments = {"fields": inputs, "many": site.many, "count": RULES_PER_FIELD}
        if not (found := await _call(visit, "ruleCandidates", arguments)):
            continue
        fields = [
            {"rules": [each["rule"] for each in own], "is_list": spec.is_list}
            for spec, own in zip(specs, found["rules"], strict=True)
        ]
        outcomes: list[list[list[str]]] = [[] for _ in specs]
        for other in [n for n in site.alike if n != page][:PAGES_READ]:
            url = visit.url(other)
            rows = await _call(
                visit, "readings", {"url": url, "records": found.get("records"), "fields": fields}
            )
            for row in rows:
                for at, own in _judged(specs, row, site.truth[other], url).items():
                    outcomes[at].append(own)
        for spec, own, by_row in zip(specs, found["rules"], outcomes, strict=True):
            if own and by_row:
                by_rule = list(zip(*by_row, strict=True))
                right, wrong = (
                    [o.count(kind) / len(o) for o in by_rule] for kind in ("right", "wrong")
                )
                choices.append(
                    Choice(
                        spec.name,
                        [each["features"] for each in own],
                        right,
                        wrong=wrong,
                        values=[each["rule"] for each in own],
                    )
                )
    return choices


def _judged(
    specs: list[Field], row: list[Any], truth: list[Labels], url: str
) -> dict[int, list[str]]:
    """Each rule's outcome by field, against the labelled record that the row is most like."""
    options = [
        {
            at: [_outcome(spec, texts, labels, url) for texts in row[at]]
            for at, spec in enumerate(specs)
            if spec.name in labels
        }
        for labels in truth
    ]
    counts = [
        sum("right" in own and bool(labels[specs[at].name]) for at, own in option.items())
        for option, labels in zip(options, truth, strict=True)
    ]
    if len(truth) != 1 and max(counts, default=0) < min(2, len(specs)):
        return {}
    return options[counts.index(max(counts))]


def _outcome(spec: Field, texts: list[str], labels: Labels, url: str) -> str:
    if not texts:
        return "nothing" if labels[spec.name] else "right"
    if spec.is_list:
        return "right" if is_right(spec.name, texts, labels, url) else "wrong"
    if spec.kind == "number":
        numbers = [parse_number(texts[0], mark, False) for mark in decimal_marks(texts[0])]
        is_first = any(
            same(float(n), each, url)
            for n in numbers
            if n is not None
            for each in labels[spec.name]
        )
    else:
        is_first = is_right(spec.name, convert(texts[0], spec.kind), labels, url)
    # A rule that reads several values leaves the choice to the others.
    return "wrong" if not is_first else "right" if len(texts) == 1 else "nothing"


async def guess_choices(visit: Visit) -> list[Choice]:
    """Guess each page from the names. The odd pages are guessed with two siblings at hand."""
    site, choices = visit.site, []
    for page in () if site.many else range(min(len(site.pages), 2 if site.variant else 3)):
        if not (labels := site.truth[page][0]):
            continue
        await visit.show(page)
        others = [visit.url(n) for n in site.alike if n != page][: page % 2 * 2]
        await read_siblings(visit.tab, tuple(others))
        wanted = [each for each in visit.wanted if each.name in labels]
        found = await _call(visit, "valueCandidates", {"fields": wanted, "shadows": False})
        for each, own in zip(wanted, found, strict=True):
            values = [candidate["value"] for candidate in own]
            right = [float(is_right(each.name, v, labels, visit.url(page))) for v in values]
            features = [candidate["features"] for candidate in own]
            choices.append(
                Choice(
                    each.name,
                    features,
                    right,
                    bool(labels[each.name]),
                    values=[*values, labels[each.name]],
                )
            )
    return choices


async def column_choices(visit: Visit) -> list[Choice]:
    """A column is right for the share of its values that some record of the page has."""
    site, choices = visit.site, []
    for page in site.alike[:PAGES_TAUGHT] if site.many else ():
        await visit.show(page)
        found = await _call(visit, "columnCandidates", {"fields": visit.wanted})
        for each, own in zip(visit.wanted, found, strict=True):
            labels = {each.name: [v for one in site.truth[page] for v in one.get(each.name, ())]}
            right = [
                mean(
                    is_right(each.name, v, labels, visit.url(page))
                    for v in column["values"]
                    if v is not None
                )
                for column in own
            ]
            choices.append(Choice(each.name, [column["features"] for column in own], right))
    return choices


@dataclass
class Reading:
    """What a template that one page taught reads on the others."""

    template: Template
    pages: list[tuple[str, Sheet, list[Labels]]]


async def readings(visit: Visit) -> list[Reading]:
    site, found = visit.site, []
    for page in site.alike[: 1 if site.variant else 2] if len(site.alike) > 1 else ():
        if not (learned := await visit.teach(page)):
            continue
        found.append(reading := Reading(learned.template, []))
        for other in [n for n in site.alike if n != page]:
            arguments = {"url": visit.url(other), "charset": "UTF-8", "template": learned.template}
            if sheet := await visit.tab.invoke_optional(
                "read/sheet.js", "readFetched", arguments, Sheet
            ):
                reading.pages.append((visit.url(other), sheet, site.truth[other]))
    return found


async def repair_clues(visit: Visit) -> list[tuple[Clues, Labels]]:
    """Teach the page from before a redesign, and look for its fields in the first page after it."""
    site = visit.site
    if site.many or not site.changed or not (learned := await visit.teach(0)):
        return []
    witness, labels = learned.answer.witness(visit.url(0), None, {}), site.truth[1][0]
    await visit.show(1)
    [row] = await clues_on(visit.tab, learned.template, witness, site.changed == "kept")
    return [(clues, labels) for clues in row if clues.spec.name in labels]


async def _call(visit: Visit, function: str, arguments: dict[str, Any]) -> Any:
    return await visit.tab.invoke(
        "learn/candidates.js", function, msgspec.to_builtins(arguments), object
    )
