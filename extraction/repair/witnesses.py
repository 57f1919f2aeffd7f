"""Compares a member's witnesses with what their pages give now."""

from typing import Literal

from tabwright.extraction.values.comparison import mentions, shows
from tabwright.messages.base import Record, Value
from tabwright.messages.library import Match
from tabwright.messages.member import Witness
from tabwright.messages.work import Answer


class WitnessReport(Value, frozen=True):
    witness: Witness
    state: Literal["stands", "changed", "gone"]
    """The witness's page reads as it did, reads differently, or cannot be loaded."""
    gives_its_values: bool = False
    sound: Answer | None = None
    """What the member reads there now, if most of its rules agree on it."""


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
    return WitnessReport(witness, "stands" if stands else "changed", gives_its_values, sound)


def ignores_query(match: Match, answer: Answer, query: str | None) -> bool:
    """Whether the member's results used to contain the search term, and most of these do not."""
    searches = [(w.records, w.query) for w in match.witnesses if w.query and w.records]
    if not (query and answer.records and any(mentions(r[0], q) for r, q in searches)):
        return False
    share = share_mentioning(answer.records, query)
    always_did = all(share_mentioning(records, term) == 1 for records, term in searches)
    return not share or (always_did and share < 0.5)


def share_mentioning(records: list[Record], query: str) -> float:
    words = query.split()
    return sum(any(mentions(r, word) for word in words) for r in records) / max(len(records), 1)


def misreads(old: Answer, new: Answer) -> bool:
    """Whether a new recipe contradicts the old one on a page. Finding less is no contradiction."""
    return any(
        value is not None and found.get(name) not in (None, value)
        for known, found in zip(old.records, new.records, strict=False)
        for name, value in known.items()
    )
