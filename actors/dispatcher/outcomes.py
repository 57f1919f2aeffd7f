"""What the stages of a request end in. Those of `resolve` are the registry's `Selection`."""

from tabwright.core.errors import CommandError
from tabwright.messages.base import Value
from tabwright.messages.demonstration import Demonstration
from tabwright.messages.job import Job
from tabwright.messages.library import Match
from tabwright.messages.member import Member
from tabwright.messages.recipe import Recipe
from tabwright.messages.work import Answer, Finding, Run


class Trial(Value, frozen=True):
    """One run of one member for the request."""

    match: Match
    run: Run
    result: Answer | CommandError
    """An error here is the member's own fault. Any other ends the request at once."""
    ms: int
    gives_examples: bool | None = True
    """True also if there are none. None if the member could not read their page."""

    @property
    def answer(self) -> Answer | None:
        return self.result if isinstance(self.result, Answer) else None


class Unresolved(Value, frozen=True):
    """No member has been chosen for the job yet."""


class InProgress(Value, frozen=True):
    """Candidates remain, and none so far has given a firm answer."""

    waiting: tuple[Match, ...]
    trials: tuple[Trial, ...] = ()


class Tried(Value, frozen=True):
    trials: tuple[Trial, ...]


class ToReview(Value, frozen=True):
    """The answer or failure of a member whose page this is. Most answers pass as they are."""

    trial: Trial
    contradicted: Match | None = None
    """Another member, which read the examples' page and did not give them."""
    versions_run: int = 0


class Superseded(Value, frozen=True):
    """The member has a newer version than the one that ran."""

    match: Match
    versions_run: int
    by_this_call: bool = False


class Passed(Value, frozen=True):
    trial: Trial


class Unserved(Value, frozen=True, kw_only=True):
    """No member answers, so the page is to be explored."""

    replaces: Match | None = None
    """The member that what is learned becomes a version of."""
    still_works: bool = False
    """That member passed its own checks, and only contradicted the examples."""
    beside: bool = False
    """The page only shares its pattern with a member's, and that member stays."""
    known: Recipe | None = None
    """It reads the page where the search begins, and cannot search."""
    shown: Demonstration | None = None
    fault: CommandError | None = None
    """How `replaces` failed, if it is degraded and this is its last chance."""


class Broken(Value, frozen=True):
    """A degraded member has failed again, and could not be repaired."""

    match: Match
    fault: CommandError


class Explored(Value, frozen=True):
    miss: Unserved
    lesson: Job
    """The job as it was explored, which may be on the examples' page."""
    finding: Finding
    answer: Answer
    """The finding's, with its lists accounted for. It is known to fit the request."""


class Saved(Value, frozen=True):
    member: Member
    explored: Explored


class SearchUnknown(Value, frozen=True):
    """The examples have shown how to read results. How to search the target is still open."""

    job: Job
    """The rest of the request, without the examples."""
    reader: Match
    refuted: frozenset[str]


class Answered(Value, frozen=True):
    member: str
    answer: Answer


class Failed(Value, frozen=True):
    member: str
    error: CommandError
    is_deferred: bool = False
    """Another worker of the fleet may be able to repair the member."""
