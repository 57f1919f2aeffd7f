"""Finds a member's fields again in a page that has changed, so that rules can be induced anew."""

import dataclasses
from functools import partial
from typing import Any

import msgspec
from msgspec.structs import replace

from tabwright.core.errors import CommandError
from tabwright.extraction.check import walls
from tabwright.extraction.driver import PageDriver
from tabwright.extraction.learn.from_examples import (
    QUIET_SECONDS,
    Learned,
    facts_unless_walled,
    induce,
    surfaces,
)
from tabwright.extraction.learn.from_names import Guess, guess_at, plain_wanted
from tabwright.extraction.learn.typed_fields import spelled
from tabwright.extraction.read.options import key_of, options_in
from tabwright.extraction.read.value_places import value_input
from tabwright.extraction.read.verdict import judge
from tabwright.extraction.read.votes import is_sturdy
from tabwright.extraction.repair.evidence import Clues, PlaceMatches, Proposal, decide_value
from tabwright.extraction.repair.likeness import fields_like_witness, relabelled
from tabwright.extraction.repair.typed_values import (
    as_on_page,
    in_iso,
    with_inner_lists,
    with_old_currencies,
)
from tabwright.extraction.sheet import Cell, Facts
from tabwright.extraction.values.comparison import same, share_mentioning
from tabwright.extraction.values.nesting import wanted_by
from tabwright.extraction.values.types import DATED, items_of
from tabwright.messages.base import Record
from tabwright.messages.job import Job, Wanted
from tabwright.messages.member import Spot, Witness
from tabwright.messages.recipe import Field, Json, LinkedData, Rule, Template
from tabwright.messages.work import FindFields

WAIT_SECONDS = 2


async def find_fields_again(message: FindFields, tab: PageDriver, job: Job, url: str) -> Learned:
    template = message.recipe.template
    while True:
        tab.frame, tab.shadows = (), False
        walls.check_signs(facts := await facts_unless_walled(tab, url), message.recipe.usual_signs)
        walls.check_requests(await tab.where(), facts)
        own = (template.frame, template.shadows)
        for surface in sorted(await surfaces(tab), key=lambda surface: surface != own):
            tab.frame, tab.shadows = surface
            if found := await _on_this_surface(message, tab, job, await tab.facts()):
                return found
        tab.frame, tab.shadows = (), False
        if not await tab.has_more(WAIT_SECONDS, QUIET_SECONDS):
            raise CommandError("site_changed", "Its fields were not found again.", "", facts.debug)


async def _on_this_surface(
    message: FindFields, tab: PageDriver, job: Job, facts: Facts
) -> Learned | None:
    taught, witness = message.recipe.template, message.witness
    template, witness = as_on_page(taught, witness)
    many = template.records is not None
    if many and facts.empty and "empty" not in message.recipe.usual_signs:
        return None
    clues = await clues_on(tab, template, witness, message.is_witness)
    confidences: dict[str, float] = {}
    examples = [_record(row)[0] for row in clues] if many and message.is_witness else []
    # A live list may have dropped a witness's record, and shows another in its place.
    examples = [e for e, old in zip(examples, witness.records, strict=False) if _is_same(e, old)]
    was = [{name: v for name, v in old.items() if v is not None} for old in witness.records]
    if many and len(clues) > 1 and examples != was:
        examples = await _as_they_were(tab, job, clues) or examples
    if many and not examples:
        guess = await guess_at(tab, replace(job, many=True))
        examples, confidences = fields_like_witness(template, witness, guess), guess.confidences
    elif not many:
        record, confidences = _record(clues[0])
        examples = [record]
    # A repair cannot make a field surer than it was.
    confidences = {f.name: min(f.confidence, confidences.get(f.name, 1)) for f in template.fields}
    examples = [e for e in examples if len(e) == max(map(len, examples))][:4]
    relearn = partial(with_inner_lists, tab, job, taught, message, facts)
    found = await relearn(Guess(tuple(examples), many, confidences))
    if found and (other := relabelled(template, found.template, was[0], examples[0])):
        examples = [{name: v for name, v in e.items() if name not in other} for e in examples]
        found = await relearn(Guess(tuple(examples), many, confidences))
    if found is None:
        return None
    if _is_beside(found.template) and not _is_beside(template) and not message.is_witness:
        return None  # these are related items, on a page whose own list is empty
    had = {
        name for record in message.witness.records for name, v in record.items() if v is not None
    }
    if not message.is_witness:  # on another page, only the fields with known places can be expected
        had = {each.spec.name for each in clues[0] if each.spots} or had
    has = had & {spec.name for spec in found.template.fields if spec.is_taught}
    # On a page that is not known to be of the member's kind, a heading alone proves nothing.
    needed = len(had) * message.share_needed
    if len(has) < needed or (not message.is_witness and len(has) < min(2, len(had))):
        return None
    usual = share_mentioning(witness.records, witness.query) if witness.query else 0
    if job.query and share_mentioning(found.answer.records, job.query) < usual / 2:
        return None
    found = await with_old_currencies(tab, taught, found)
    return Learned(_prefer_old_source(taught, found), found.examples, found.answer)


async def _as_they_were(tab: PageDriver, job: Job, clues: list[list[Clues]]) -> list[Record]:
    """The witness's records, if they are still on the page as one list, wherever that is."""
    if any(each.was is not None and each.old is None for row in clues for each in row):
        return []
    old = [{each.spec.name: each.old for each in row if each.old is not None} for row in clues]
    return old if (await induce(tab, replace(job, examples=tuple(old), many=True))).rules else []


def _is_beside(template: Template) -> bool:
    return bool(template.records and template.records.survey and template.records.survey.beside)


async def clues_on(
    tab: PageDriver, template: Template, witness: Witness, is_witness: bool
) -> list[list[Clues]]:
    rows, fields = [], [f for f in template.fields if (f.rules or f.lost) and not f.items]
    for at, record in enumerate(witness.records[: None if is_witness else 1]):
        spots = [_spots(witness, at, spec) for spec in fields]
        values = [
            value_input(spec, record.get(spec.name)) | {"places": own}
            for spec, own in zip(fields, spots, strict=True)
        ]
        arguments = {"values": values, "shadows": tab.shadows}
        recalled = await tab.invoke("repair/places.js", "findPlaces", arguments, list[PlaceMatches])
        for index, spec in enumerate(fields):
            if spec.kind in DATED and (items := items_of(record.get(spec.name))):
                remains = set(items) <= (await spelled(tab, spec.kind, items)).keys()
                recalled[index] = PlaceMatches([], remains)
        rows.append(
            [
                Clues(
                    spec,
                    own,
                    found,
                    record.get(spec.name),
                    is_witness,
                )
                for spec, own, found in zip(fields, spots, recalled, strict=True)
            ]
        )
    return rows if template.records else [await _with_opinions(tab, template, rows[0])]


def _spots(witness: Witness, at: int, spec: Field) -> tuple[Spot, ...]:
    if witness.places:
        return witness.places[at].get(spec.name, ()) if at < len(witness.places) else ()
    # Witnesses of the first format have only one text on each side, for the first record only.
    if (
        at
        or not (around := witness.surroundings.get(spec.name))
        or not (around.before or around.after)
    ):
        return ()
    number = next((rule.number for rule in spec.rules if rule.number), None)
    reader = {"standing": True} | ({"number": msgspec.to_builtins(number)} if number else {})
    return (Spot((around.before,), (around.after,), 1, reader),)


async def _with_opinions(tab: PageDriver, template: Template, row: list[Clues]) -> list[Clues]:
    """With what each field's sturdy old rules read, and what its name suggests."""
    fields = tuple(replace(c.spec, rules=tuple(filter(is_sturdy, c.spec.rules))) for c in row)
    inner = tuple(spec for spec in template.fields if spec.items)
    sturdy = replace(template, fields=fields + inner, frame=tab.frame, shadows=tab.shadows)
    arguments = {
        "fields": plain_wanted(tuple(Wanted(f.name, f.kind, f.is_list) for f in fields)),
        "shadows": tab.shadows,
    }
    proposals = await tab.invoke(
        "learn/candidates.js", "valueCandidates", arguments, list[tuple[Proposal, ...]]
    )
    proposals = [await in_iso(tab, *pair) for pair in zip(fields, proposals, strict=True)]
    sheet = await tab.read(sturdy)
    readings = map(_readings, fields, sheet.rows[0])
    votes = judge(sturdy, sheet).rows[0]
    return [
        dataclasses.replace(clues, by_rules=vote.value, readings=read, proposals=own)
        for clues, read, vote, own in zip(row, readings, votes[: len(row)], proposals, strict=True)
    ]


def _readings(spec: Field, cell: Cell) -> tuple[tuple[Any, float], ...]:
    options = options_in(spec, cell)
    total = sum(sum(option.weights.values()) for option in options)
    return tuple((option.value, sum(option.weights.values()) / total) for option in options)


def _record(row: list[Clues]) -> tuple[Record, dict[str, float]]:
    """The values that were found, and how sure each is."""
    decided = {clues.spec.name: decide_value(clues) for clues in row}
    was = {clues.spec.name: clues.was for clues in row}
    found = {name: value for name, (value, _) in decided.items() if value is not None}
    record = {name: value for name, value in found.items() if not _is_taken(name, found, was)}
    return record, {name: decided[name][1] for name in record}


def _is_taken(name: str, found: Record, was: Record) -> bool:
    """Whether a field has landed on the value of another, which it used to differ from.

    If only one of the two has kept its old value, the place is that one's.
    """
    return not same(was[name], found[name], "") and any(
        same(value, found[name], "") and not same(was[other], was[name], "")
        for other, value in found.items()
        if other != name
    )


def _is_same(record: Record, old: Record) -> bool:
    """Whether it is the old record. One equal number is not enough, as it may be chance."""
    kept = [key_of(v) for name, v in record.items() if key_of(v) == key_of(old.get(name))]
    return len(kept) >= min(2, len(old)) or any(char.isalpha() for key in kept for char in key)


def _prefer_old_source(old: Template, found: Learned) -> Template:
    """Lower the weight of new rules that read another attribute than the old rules did.

    A value may be both in a text and in an attribute here, while the two differ on other pages.
    """

    def source(rule: Rule) -> str:
        return "title" if getattr(rule.find, "selector", "") == "title" else rule.attribute

    fields = []
    for old_spec, spec in zip(old.fields, found.template.fields, strict=True):
        old_source = next(
            (
                source(r)
                for r in old_spec.rules
                if r.attribute != "content" and not isinstance(r.find, Json | LinkedData)
            ),
            None,
        )
        rules = (
            r if old_source in (None, source(r)) else replace(r, weight=r.weight * 0.6)
            for r in spec.rules
        )
        fields.append(replace(spec, rules=tuple(rules)))
    return replace(found.template, fields=tuple(fields))


def job_for_repair(message: FindFields) -> Job:
    template = message.recipe.template
    return Job(
        session=message.session,
        url=message.url,
        text=message.text,
        query=message.query,
        wanted=wanted_by(template.fields),
        many=template.records is not None,
    )
