"""Decides what to do about a member's failure, or an answer that is weaker than usual.

`next_remedy` is a pure function, and its caller applies the remedy. If the remedy only gathers
evidence, the caller adds that to the situation and asks again.
"""

from enum import Enum, auto

from tabwright.core.errors import Trait, has_trait
from tabwright.extraction.repair.witnesses import WitnessReport
from tabwright.messages.base import Value
from tabwright.messages.work import Answer

VERSIONS_PER_CALL = 2
"""Two, since a repaired member may find the request's page to be of a second layout."""


class Remedy(Enum):
    # These gather evidence.
    READ_TAUGHT_PAGE = auto()
    LOOK_FOR_LOST_FIELD = auto()
    ASK_WITNESS = auto()
    # These give a version to run instead, or else evidence.
    RECOVER_TAUGHT_VALUES = auto()
    REPAIR_ON_WITNESS = auto()
    REPAIR_ON_THIS_PAGE = auto()
    # These are final.
    KEEP = auto()
    """The answer is returned, or the failure reported, as it is."""
    KEEP_AS_USUAL = auto()
    """As `KEEP`, and this weakness is not investigated again for a while."""
    LEARN_BESIDE = auto()
    """The page is of another kind, and gets a member of its own."""
    RETEACH = auto()
    EXPLORE_AGAIN = auto()
    """Explore the page from scratch, as the last resort for a degraded member."""
    REPORT_BROKEN = auto()
    REPORT_OBSTACLE = auto()
    DEFER = auto()
    """Fail, so that a worker of the fleet that has a witness can be asked."""


class Situation(Value, frozen=True, kw_only=True):
    answer: Answer | None
    """None if the member failed."""
    is_usual: bool = False
    """The answer's weakness is one that the member's pages are known to have."""
    is_unconstrained: bool = False
    """The member is a guess and the request names nothing, so no field has to be on the page."""
    has_unconfirmed_examples: bool = False
    is_list_search: bool = False
    is_degraded: bool = False
    has_witness: bool = True
    is_shared: bool = False
    """The member is shared with a fleet, whose copies come without witnesses or taught values."""
    lacks_taught_values: bool = False
    versions_run: int = 0
    """How many new versions of the member this call has run."""

    # The evidence. None is "not gathered yet".
    reads_taught_page: bool | None = None
    has_lost_a_field: bool | None = None
    witness: WitnessReport | None = None
    repair_failed: bool = False
    obstacle: str | None = None
    """The code of a failure, such as a wall, that stopped the gathering or the repair."""


def next_remedy(now: Situation) -> Remedy:
    answer, witness = now.answer, now.witness
    is_strange = answer is not None and answer.is_strange
    # Records from a page that is unlike the taught one are never returned unexamined.
    is_unsafe = answer is not None and is_strange and bool(answer.records)

    if now.versions_run >= VERSIONS_PER_CALL:
        return Remedy.KEEP
    if answer is None and not now.versions_run:
        if now.is_unconstrained and now.reads_taught_page is None:
            return Remedy.READ_TAUGHT_PAGE
        if now.reads_taught_page:
            return Remedy.LEARN_BESIDE
        if now.has_unconfirmed_examples:
            return Remedy.RETEACH
    if now.is_shared and now.lacks_taught_values and answer and answer.weakness:
        return Remedy.RECOVER_TAUGHT_VALUES
    if now.is_usual or not (now.has_witness or now.is_shared):
        return Remedy.KEEP

    if not now.has_witness:
        if answer is None or is_unsafe or now.has_lost_a_field:
            return Remedy.DEFER
        return Remedy.LOOK_FOR_LOST_FIELD if now.has_lost_a_field is None else Remedy.KEEP_AS_USUAL

    if now.obstacle:
        explains_failure = answer is None and has_trait(now.obstacle, Trait.WALL)
        return Remedy.REPORT_OBSTACLE if explains_failure or is_unsafe else Remedy.KEEP
    if witness is None:
        return Remedy.ASK_WITNESS
    if now.repair_failed:
        if (witness.state == "gone" and (answer is None or is_strange)) or (
            witness.state == "changed" and not witness.gives_its_values
        ):
            return Remedy.EXPLORE_AGAIN if now.is_degraded else Remedy.REPORT_BROKEN
        return Remedy.KEEP_AS_USUAL
    if witness.state == "changed":
        return Remedy.REPAIR_ON_WITNESS
    if answer and (not is_strange or (witness.state == "stands" and answer.mostly_found)):
        return Remedy.KEEP_AS_USUAL
    # Beside a search that found nothing, a page may well show some other list.
    if witness.state == "stands" and now.is_list_search:
        return Remedy.KEEP_AS_USUAL
    return Remedy.REPAIR_ON_THIS_PAGE
