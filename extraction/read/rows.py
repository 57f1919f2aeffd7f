"""The votes on a sheet's rows, and on the lists of objects in them."""

import dataclasses
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from tabwright.extraction.read.options import key_of, typed
from tabwright.extraction.read.votes import Unopposed, Vote, vote
from tabwright.extraction.sheet import InnerRows, Objection, Rows
from tabwright.extraction.values.nesting import joined
from tabwright.extraction.values.types import items_of
from tabwright.messages.base import Record
from tabwright.messages.evidence import Evidence
from tabwright.messages.recipe import Field, Template


def votes_on(template: Template, sheet: Rows) -> list[list[Vote]]:
    """For each of the sheet's rows, record or not."""
    objections: dict[tuple[int, int], list[Objection]] = {}
    for each in sheet.objections:
        objections.setdefault((each.row, each.field), []).append(each)
    known: list[Unopposed] = [{} for _ in template.fields]
    rows = [
        _without_shared_cuts(
            template,
            [
                vote(spec, row[index], objections.get((at, index), ()), known[index])
                for index, spec in enumerate(template.fields)
            ],
        )
        for at, row in enumerate(sheet.rows)
    ]
    for caveat in sheet.caveats:
        spec, own = template.fields[caveat.field], rows[caveat.row][caveat.field]
        if key_of(typed(spec, spec.rules[0], caveat.text)) in map(key_of, items_of(own.value)):
            rows[caveat.row][caveat.field] = dataclasses.replace(own, caveat=caveat.code)
    for inner in sheet.inner:
        for row, own in zip(rows, _lists(template.fields[inner.field], inner), strict=True):
            row[inner.field] = own
    return rows


def _lists(spec: Field, inner: InnerRows) -> Iterator[Vote]:
    """For each outer row."""
    assert spec.items
    owned: dict[int, list[list[Vote]]] = {}
    for owner, row in zip(inner.owners, votes_on(spec.items, inner), strict=True):
        owned.setdefault(owner, []).append(row)
    for at, account in enumerate(inner.accounts):
        rows = owned.get(at, [])
        items = [row for row in rows if is_record(spec.items, row)]
        skipped = sum(any(each.share for each in row) for row in rows) - len(items)
        account = replace(account, skipped=skipped)
        if not items:
            is_unread = rows or account.unread or account.total or account.more
            yield Vote(doubt="unread_rows") if is_unread else Vote(items=[])
            continue
        sure = [v.evidence.confidence or 0 for row in items for v in row if v.evidence]
        evidence = Evidence(round(spec.confidence * sum(sure) / len(sure), 3), _rows_source(spec))
        records = [record_of(spec.items, row) for row in items]
        share = support_of(spec.items, items)
        yield Vote(records, share, (), None, evidence, items=items, account=account)


def _rows_source(spec: Field) -> str:
    selectors = spec.items.records.selectors if spec.items and spec.items.records else ()
    return f"each element `{selectors[0]}`" if selectors else "a list in the page's JSON"


def record_of(template: Template, row: Sequence[Vote]) -> Record:
    return {spec.name: own.value for spec, own in zip(template.fields, row, strict=True)}


def counted(template: Template, rows: Sequence[Sequence[Vote]]) -> list[int]:
    """The fields that say whether the rules hold. A list of objects that is empty says nothing."""
    return [
        index
        for index, spec in enumerate(template.fields)
        if spec.is_taught and not (rows and all(row[index].items == [] for row in rows))
    ]


def support_of(template: Template, rows: Sequence[Sequence[Vote]]) -> float:
    """Some records may rightly lack a field, so each field's best record counts."""
    shares = [max((row[at].share for row in rows), default=0) for at in counted(template, rows)]
    return sum(shares) / max(len(shares), 1)


def is_record(template: Template, row: Sequence[Vote]) -> bool:
    votes = [row[at] for at in counted(template, [row])]
    return any(own.value is not None and own.share >= 0.5 for own in votes) and sum(
        own.share for own in votes
    ) >= 0.3 * len(votes)


def walk(
    template: Template, row: Sequence[Vote], path: str = ""
) -> Iterator[tuple[str, Field, Vote]]:
    """Every vote of a record, at any depth, with its path."""
    for spec, own in zip(template.fields, row, strict=True):
        yield (here := joined(path, spec.name) if path else spec.name), spec, own
        for at, item in enumerate(own.items or ()):
            assert spec.items
            yield from walk(spec.items, item, joined(here, at))


def items_in(rows: Sequence[Sequence[Vote]], index: int) -> list[list[Vote]]:
    return [item for row in rows for item in row[index].items or ()]


def with_rules_that_held(template: Template, rows: Sequence[Sequence[Vote]]) -> Template:
    fields = []
    for index, spec in enumerate(template.fields):
        backers = sorted({number for row in rows for number in row[index].backers})
        items = spec.items and with_rules_that_held(spec.items, items_in(rows, index))
        fields.append(replace(spec, rules=tuple(spec.rules[n] for n in backers), items=items))
    return replace(template, fields=tuple(fields))


def _without_shared_cuts(template: Template, votes: list[Vote]) -> list[Vote]:
    """Null any fields that cut the same value out of the same text: a separator must be missing."""
    cuts = {
        at: (rule.find, field_vote.value)
        for at, field_vote in enumerate(votes)
        for rule in (template.fields[at].rules[number] for number in field_vote.backers[:1])
        if rule.cut and not any(map(str.isalpha, rule.cut.after))
    }
    all_cuts = list(cuts.values())
    return [
        Vote(share=field_vote.share, doubt="partial_text")
        if at in cuts and all_cuts.count(cuts[at]) > 1
        else field_vote
        for at, field_vote in enumerate(votes)
    ]
