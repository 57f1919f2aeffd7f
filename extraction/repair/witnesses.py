"""Compares a member's witnesses with what their pages give now."""

from typing import Literal

from tabwright.extraction.values.comparison import mentions, share_mentioning, shows
from tabwright.messages.base import Record, Value
from tabwright.messages.doubt import Doubt
from tabwright.messages.library import Match
from tabwright.messages.member import Witness
from tabwright.messages.work import Answer

ROWS_COMPARED = 20


class WitnessReport(Value, frozen=True):
    witness: Witness
    state: Literal["stands", "changed", "gone"]
    """The witness's page reads as it did, reads differently, or cannot be loaded."""
    gives_its_values: bool = False
    sound: Answer | None = None
    """What the member reads there now, if most of its rules agree on it."""
    is_only_suspect: bool = False
    """The rules hold, but the values have changed along with the layout, or changed places."""


def usable_witnesses(match: Match) -> list[Witness]:
    """The witnesses that a repair can use, best first. Empty if the member must not be repaired."""
    if not match.member.read_only or match.recipe.route == "model":
        return []
    # The page that was taught comes first, as all the rules are known to have held there.
    return sorted(
        (witness for witness in match.witnesses if witness.records),
        key=lambda w: (not w.places, bool(w.weakness), w.url != match.recipe.url),
    )


def report_on(match: Match, witness: Witness, answer: Answer) -> WitnessReport:
    """`answer` is what the member gives for the witness's request now."""
    ignores = ignores_query(match, answer, witness.query)
    sound = answer if answer.firm and not (answer.is_strange or ignores) else None
    # A live list whose records have all been replaced is no sign of a changed layout.
    has_moved_on = (
        sound
        and sound.records
        and match.member.many
        and not any(record in sound.records for record in witness.records)
    )
    stands = has_moved_on or (answer.weakness == witness.weakness and not ignores)
    gives_its_values = not ignores and shows(answer.records, tuple(witness.records[:1]), answer.url)
    has_moved = witness.layout and answer.layout and witness.layout != answer.layout
    if stands and not gives_its_values and (has_moved or _is_crossed(witness, answer)):
        return WitnessReport(witness, "changed", False, answer, is_only_suspect=True)
    return WitnessReport(witness, "stands" if stands else "changed", gives_its_values, sound)


def novelty(match: Match, answer: Answer, query: str | None) -> str:
    """What calls for a look at a witness although the rules hold. Equal causes give equal texts."""
    layouts = {witness.layout for witness in match.witnesses if witness.layout}
    causes = {
        f" layout {answer.layout}": layouts and answer.layout and answer.layout not in layouts,
        " crossed": any(_is_crossed(witness, answer) for witness in match.witnesses),
        # That one query was rightly absent from its results says nothing about the next.
        f" query {query}": ignores_query(match, answer, query),
    }
    return "".join(cause for cause, holds in causes.items() if holds)


def _is_crossed(witness: Witness, answer: Answer) -> bool:
    """Whether a field has texts that only another field had in the witness, and none of its own."""
    then, now = _texts_by_field(witness.records), _texts_by_field(answer.records[:ROWS_COMPARED])
    return any(
        texts & theirs and not (texts | theirs) & then.get(name, set())
        for name, texts in now.items()
        for other, theirs in then.items()
        if other != name
    )


def _texts_by_field(records: list[Record]) -> dict[str, set[str]]:
    names = records[0] if records else ()
    return {name: {v for r in records if isinstance(v := r.get(name), str)} for name in names}


def is_needless(report: WitnessReport, relearned: Answer) -> bool:
    """Whether new rules read the witness's page no better than the old ones."""
    if (old := report.sound) is None:
        return False
    if not report.is_only_suspect:
        return relearned.records == old.records
    witness = report.witness
    # A value that has changed is trusted only if the repair comes to it as well.
    is_contested = len(old.records) == len(relearned.records) == 1 and any(
        value not in (None, witness.records[0].get(name)) and relearned.records[0].get(name) is None
        for name, value in old.records[0].items()
    )
    return not is_contested and _values_kept(witness, relearned) <= _values_kept(witness, old)


def _values_kept(witness: Witness, answer: Answer) -> int:
    """How many of the witness's values the answer has, each in its own field."""
    return sum(
        value is not None and any(record.get(name) == value for record in answer.records)
        for old in witness.records
        for name, value in old.items()
    )


def ignores_query(match: Match, answer: Answer, query: str | None) -> bool:
    """Whether the member's results used to contain the search term, and most of these do not."""
    searches = [(w.records, w.query) for w in match.witnesses if w.query and w.records]
    if not (query and answer.records and any(mentions(r[0], q) for r, q in searches)):
        return False
    share = share_mentioning(answer.records, query)
    always_did = all(share_mentioning(records, term) == 1 for records, term in searches)
    return not share or (always_did and share < 0.5)


def query_doubt(match: Match, answer: Answer, query: str | None) -> Doubt | None:
    """For a search that works on a witness. Records may also match in a part that is not read."""
    if not (query and ignores_query(match, answer, query)):
        return None
    if match.recipe.missing and match.recipe.missing.records:
        message = "Few of these mention the query, and the site gives records even for nonsense."
    elif share_mentioning(answer.records, query) and not share_mentioning(
        answer.records[:3], query
    ):
        message = "Few of these mention the query, and none of the first. It may have been ignored."
    else:
        return None
    return Doubt("query_changed", message)


def misreads(old: Answer, new: Answer) -> bool:
    """Whether a new recipe contradicts the old one on a page. Finding less is no contradiction."""
    return any(
        value is not None and found.get(name) not in (None, value)
        for known, found in zip(old.records, new.records, strict=False)
        for name, value in known.items()
    )
