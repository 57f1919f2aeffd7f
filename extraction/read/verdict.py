"""Judges whether what the rules read is good enough to be an answer."""

from collections.abc import Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from tabwright.core.errors import CommandError
from tabwright.extraction.read.refinement import refined
from tabwright.extraction.read.votes import Unopposed, Vote, vote
from tabwright.extraction.sheet import Identity, Objection, Sheet, failed_request
from tabwright.messages.account import Account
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
    "missing": "it was not found on the page",
    "untaught": "no example has shown it",
    "lost": "it was lost when the site changed",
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
        fields = self.template.fields
        return [{f.name: v.value for f, v in zip(fields, row, strict=True)} for row in self.rows]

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
        return 2 * len(found) > sum(bool(spec.rules) for spec in self.template.fields)

    @property
    def passes(self) -> bool:
        found = any(field_vote.value is not None for row in self.rows for field_vote in row)
        return found and self.support >= MIN_SUPPORT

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
        return Answer(
            facts.url,
            self.records,
            facts.debug,
            tuple(self._doubts()),
            evidence=[
                {
                    f.name: v.evidence
                    for f, v in zip(self.template.fields, row, strict=True)
                    if v.evidence
                }
                for row in self.rows
            ],
            account=self.account if self.template.records else None,
            heading=facts.names,
            marks=tuple(self.sheet.marks),
            firm=self.firm,
            mostly_found=self.mostly_found,
            weakness=self._weakness(),
            layout=self.sheet.layout,
            is_strange=self.is_strange,
            refined=self.refined,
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
        failed = [
            f"{index}.{number}"
            for index, spec in enumerate(self.template.fields)
            for backers in [{number for row in self.rows for number in row[index].backers}]
            for number in range(len(spec.rules))
            if number not in backers and not spec.rules[number].strayed
        ]
        return " ".join([*failed, *["strange"] * self.is_strange])

    def _doubts(self) -> Iterator[Doubt]:
        for index, spec in enumerate(self.template.fields):
            votes = [row[index] for row in self.rows]
            if not spec.rules:
                yield without_rules(spec)
            elif any(vote.doubt for vote in votes):
                yield from (_null(spec, v.doubt, at) for at, v in enumerate(votes) if v.doubt)
            elif votes and all(field_vote.value is None for field_vote in votes):
                yield _null(spec, "missing")
        if self.sheet.failed_request:
            yield Doubt("failed_request", failed_request(self.sheet))


def without_rules(spec: Field) -> Doubt:
    return _null(spec, "lost" if spec.lost else "untaught")


def _null(spec: Field, code: DoubtCode, record: int | None = None) -> Doubt:
    return Doubt(code, f"`{spec.name}` is null: {_WHY_NULL[code]}.", spec.name, record)


def is_record(votes: list[Vote]) -> bool:
    shares = [field_vote.share for field_vote in votes]
    return any(
        field_vote.value is not None and field_vote.share >= 0.5 for field_vote in votes
    ) and sum(shares) >= 0.3 * len(shares)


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


def votes_on(template: Template, sheet: Sheet) -> list[list[Vote]]:
    """For each of the sheet's rows, record or not."""
    objections: dict[tuple[int, int], list[Objection]] = {}
    for each in sheet.objections:
        objections.setdefault((each.row, each.field), []).append(each)
    known: list[Unopposed] = [{} for _ in template.fields]
    return [
        _without_shared_cuts(
            template,
            [
                vote(spec, row[index], objections.get((at, index), ()), known[index])
                for index, spec in enumerate(template.fields)
            ],
        )
        for at, row in enumerate(sheet.rows)
    ]


def judge(template: Template, sheet: Sheet) -> Verdict:
    taught = [index for index, spec in enumerate(template.fields) if spec.rules]
    rows = votes_on(template, sheet)
    skipped, identities = 0, sheet.identities
    if template.records:
        kept = [at for at, row in enumerate(rows) if is_record([row[index] for index in taught])]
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
    taught = [index for index, spec in enumerate(template.fields) if spec.rules]
    # Some records may rightly lack a field, so each field's best record counts.
    shares = [max((row[index].share for row in rows), default=0) for index in taught]
    complete = all(any(row[index].value is not None for row in rows) for index in taught)
    support = sum(shares) / max(len(shares), 1)
    return Verdict(template, sheet, rows, skipped, support, complete, identities)
