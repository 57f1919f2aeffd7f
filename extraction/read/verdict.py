"""Judges whether what the rules read is good enough to be an answer."""

from collections.abc import Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from tabwright.core.errors import CommandError
from tabwright.extraction.read.refinement import refined
from tabwright.extraction.read.rows import (
    counted,
    is_record,
    items_in,
    record_of,
    support_of,
    votes_on,
    walk,
)
from tabwright.extraction.read.votes import Vote
from tabwright.extraction.sheet import Identity, Sheet, failed_request
from tabwright.extraction.values.nesting import joined
from tabwright.messages.account import Account, InnerAccount
from tabwright.messages.base import Record
from tabwright.messages.doubt import Doubt, DoubtCode
from tabwright.messages.recipe import Field, Template
from tabwright.messages.work import Answer

MIN_SUPPORT = 0.33
"""The share of rules that must agree. Below it, the page is not of the kind that was taught."""
FIRM_SUPPORT = 0.7
MIN_LANDMARKS = 0.35

_TEACH_AGAIN = "If the site has changed, teach it again: repeat the request with `examples`."


_WHY_NULL: dict[DoubtCode, str] = {
    "wrong_type": "what the page has there is not of its type",
    "placeholder": "the page still shows its placeholder",
    "weak_rules": "only its weakest rules found anything",
    "rules_disagree": "its rules disagree",
    "doubtful_zero": "a zero that only some of its rules see may mean no value",
    "odd_shape": "what was found does not look like its other values",
    "partial_text": "a part of its text is missing",
    "other_label": "what stands in its place has another label",
    "other_measure": "the page gives it with another unit, currency, sign or qualifier",
    "other_subject": "what was found belongs to a related item",
    "moved": "a neighbour may stand in its place",
    "not_shown": "what was found is hidden or struck out",
    "ambiguous_date": "the page does not make plain in which order its parts are",
    "unread_rows": "the page seems to have some, and none could be read",
    "missing": "it was not found on the page",
    "untaught": "no example has shown it",
    "lost": "it was lost when the site changed",
}
_CAVEATS: dict[DoubtCode, str] = {
    "approximate": "is more exact than what the page says",
    "unknown_currency": "has no currency: the page does not make plain which it is",
}


@dataclass(frozen=True)
class Verdict:
    template: Template
    sheet: Sheet
    rows: list[list[Vote]]
    """The rows that are records."""
    skipped: int
    support: float
    complete: bool
    """Every field that has rules has a value in at least one record."""
    identities: list[Identity]

    @property
    def records(self) -> list[Record]:
        return [record_of(self.template, row) for row in self.rows]

    @property
    def firm(self) -> bool:
        return self.complete and self.support >= FIRM_SUPPORT

    @property
    def mostly_found(self) -> bool:
        found = {
            at
            for row in self.rows
            for at, field_vote in enumerate(row)
            if field_vote.value is not None
        }
        return 2 * len(found) > len(counted(self.template, self.rows)) or self._is_only_empty

    @property
    def passes(self) -> bool:
        found = any(field_vote.value is not None for row in self.rows for field_vote in row)
        return (found and self.support >= MIN_SUPPORT) or self._is_only_empty

    @property
    def _is_only_empty(self) -> bool:
        """Whether a page is asked only for lists of objects, and has none in them."""
        is_known = len(self.sheet.landmarks) > 1 and not self.is_strange
        return is_known and not (self.template.records or counted(self.template, self.rows))

    def answer(self) -> Answer:
        """The records, or a `CommandError` that says why there are none."""
        facts = self.sheet.facts
        if self.template.records and not self.rows and self.skipped < 2:
            message = "The page shows no records, and it is not known to mean that there are none."
            raise CommandError("no_results", message, _TEACH_AGAIN, facts.debug)
        if not self.passes:
            why = " ".join(dict.fromkeys(doubt.message for doubt in self._doubts()))
            message = f"The page does not look like the one that was taught. {why}"
            raise CommandError("site_changed", message.strip(), _TEACH_AGAIN, facts.debug)
        walked = [list(walk(self.template, row)) for row in self.rows]
        return Answer(
            facts.url,
            self.records,
            facts.debug,
            tuple(self._doubts()),
            evidence=[
                {path: own.evidence for path, _, own in votes if own.evidence} for votes in walked
            ],
            inner_accounts=tuple(
                InnerAccount(at, path, len(own.value), own.account)
                for at, votes in enumerate(walked)
                for path, _, own in votes
                if own.account
            ),
            account=self.account if self.template.records else None,
            heading=facts.names,
            marks=tuple(self.sheet.marks),
            firm=self.firm,
            mostly_found=self.mostly_found,
            weakness=self._weakness(),
            layout=self.sheet.layout,
            is_strange=self.is_strange,
            refined=self.refined,
            stated=self.sheet.stated,
        )

    @property
    def refined(self) -> Template | None:
        """A list's rules were tried on all the taught rows, so only single records refine them."""
        if self.template.records or self.is_strange or not self.firm:
            return None
        return refined(self.template, self.sheet.rows[0], self.rows[0])

    @property
    def account(self) -> Account:
        account, pager = replace(self.sheet.account, skipped=self.skipped), self.sheet.next_page
        is_last = account.first and account.first + account.shown - 1 == account.total
        if not pager or is_last:
            return account
        if pager.is_doubtful:
            return replace(account, untried=pager.label)
        return replace(account, more=True)

    @property
    def is_strange(self) -> bool:
        found = self.sheet.landmarks
        return len(found) > 1 and sum(found) < MIN_LANDMARKS * len(found)

    def _weakness(self) -> str:
        # A list that a redesign has hidden from the rules looks empty, but the classes are new.
        empty = [f"empty {self.sheet.classes}"] * bool(self.sheet.classes)
        return " ".join(
            [*_failed_rules(self.template, self.rows), *empty, *["strange"] * self.is_strange]
        )

    def _doubts(self) -> Iterator[Doubt]:
        absent = list(_absent(self.template, self.rows))
        others = [
            at for at in counted(self.template, self.rows) if not self.template.fields[at].is_list
        ]
        is_as_taught = not self.is_strange and all(
            any(row[at].value is not None for row in self.rows) for at in others
        )
        for path, spec in absent:
            if not spec.is_taught:
                yield without_rules(spec, path)
            elif not (spec.is_list and is_as_taught and self.passes):  # or else it is just empty
                yield _null(path, "missing")
        for at, row in enumerate(self.rows):
            for path, _, own in walk(self.template, row):
                if own.doubt:
                    yield _null(path, own.doubt, at)
                elif own.caveat:
                    yield Doubt(own.caveat, f"`{path}` {_CAVEATS[own.caveat]}.", path, at)
        if self.sheet.failed_request:
            yield Doubt("failed_request", failed_request(self.sheet))


def _failed_rules(template: Template, rows: list[list[Vote]], path: str = "") -> Iterator[str]:
    for index, spec in enumerate(template.fields):
        backers = {number for row in rows for number in row[index].backers}
        for number, rule in enumerate(spec.rules):
            if number not in backers and not rule.strayed:
                yield f"{path}{index}.{number}"
        if spec.items:
            yield from _failed_rules(spec.items, items_in(rows, index), f"{path}{index}.")


def _absent(
    template: Template, rows: list[list[Vote]], path: str = ""
) -> Iterator[tuple[str, Field]]:
    """The fields that no record has, and for which no record has a reason."""
    for index, spec in enumerate(template.fields):
        here = joined(path, spec.name)
        is_blank = all(row[index].value is None and not row[index].doubt for row in rows)
        if not spec.is_taught or (rows and is_blank):
            yield here, spec
        elif spec.items and (items := items_in(rows, index)):
            yield from _absent(spec.items, items, here)


def without_rules(spec: Field, path: str) -> Doubt:
    return _null(path, "lost" if spec.lost else "untaught")


def _null(path: str, code: DoubtCode, record: int | None = None) -> Doubt:
    return Doubt(code, f"`{path}` is null: {_WHY_NULL[code]}.", path, record)


def judge(template: Template, sheet: Sheet) -> Verdict:
    rows = votes_on(template, sheet)
    skipped, identities = 0, sheet.identities
    if template.records:
        kept = [at for at, row in enumerate(rows) if is_record(template, row)]
        skipped = sum(any(field_vote.share for field_vote in row) for row in rows) - len(kept)
        rows, identities = [rows[at] for at in kept], [identities[at] for at in kept if identities]
    return verdict_of_rows(template, sheet, rows, skipped, identities)


def verdict_of_rows(
    template: Template,
    sheet: Sheet,
    rows: list[list[Vote]],
    skipped: int,
    identities: list[Identity],
) -> Verdict:
    complete = all(any(row[at].value is not None for row in rows) for at in counted(template, rows))
    return Verdict(template, sheet, rows, skipped, support_of(template, rows), complete, identities)
