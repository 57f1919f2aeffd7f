"""Messages for the registry."""

from typing import Any

from tabwright.core.member_intent import Intent
from tabwright.messages.base import Message, Value
from tabwright.messages.handwritten import Adapter, Detour, Script
from tabwright.messages.job import Job
from tabwright.messages.member import Cause, Draft, Member, Witness
from tabwright.messages.recipe import Recipe


class Match(Value, frozen=True):
    member: Member
    recipe: Recipe
    certain: bool
    """False if the URL lies outside the member's pattern, so that only a trial can tell."""
    witnesses: tuple[Witness, ...]
    digest: str = ""
    """The digest of the recipe's file, if it comes from one."""


class Profile(Value, frozen=True):
    """A member as the patrol sees it."""

    member: Member
    intent: Intent
    witnesses: int = 0
    example: dict[str, Any] | None = None
    """A request that it should be able to serve."""

    @property
    def is_own(self) -> bool:
        """Bundled members and adapters belong to collections, which the patrol leaves alone."""
        return self.member.origin != "bundled" and self.member.kind != "adapter"

    @property
    def is_changeable(self) -> bool:
        return self.is_own and not self.member.pinned


class CodeMatch(Value, frozen=True):
    member: Member
    code: Adapter | Script


class Candidates(Value, frozen=True):
    """The recipes to try, best first. There is at least one."""

    matches: tuple[Match, ...]


class ReadsExamples(Value, frozen=True):
    """This member reads the examples' page, but does not know how to search the target."""

    match: Match


class Ambiguous(Value, frozen=True):
    """The request names no page, and its `text` fits members of different pages."""

    members: tuple[Member, ...]


class NoMember(Value, frozen=True):
    cannot_search: Match | None = None
    """A member that reads this kind of page, and has not learned its search."""


Selection = Candidates | CodeMatch | Detour | ReadsExamples | Ambiguous | NoMember


class Resolve(Message[Selection], frozen=True):
    """Which members are to answer a request."""

    job: Job
    has_model: bool = False
    tried: frozenset[tuple[str, int]] = frozenset()
    """The ids and versions that this request has already been offered."""
    refuted: frozenset[str] = frozenset()
    """Members that search the target, but whose results did not match the examples."""
    chosen: str | None = None
    """The member that a model chose after an `Ambiguous` answer."""


class FindSimilar(Message[list[Match]], frozen=True):
    """The members that were taught the job's fields on this URL's site, the likeliest first."""

    job: Job
    url: str


class GetMember(Message[Match | CodeMatch], frozen=True):
    """A member's current version."""

    member: str


class FindNamesake(Message[Member | None], frozen=True):
    """The member that has this name or id, if any. Fails if it is not `member`, where given."""

    name: str
    member: str | None = None


class FindAdapter(Message[Adapter], frozen=True):
    name: str


class Save(Message[Member | None], frozen=True):
    """Save a new member or version. For a pinned member, it fails with the code `pinned`.

    The cause `refined` changes only the recipe of `replaces`. It is dropped, and the answer is
    None, unless that member is alive, not pinned, and still at the stored version `version`.
    """

    draft: Draft
    cause: Cause
    replaces: str | None = None
    beside: bool = False
    version: int | None = None
    name: str | None = None
    """A name to give the member, in the same transaction."""


class Amend(Message[None], frozen=True):
    """Save what a run learned about paging or the JSON request, without making a new version."""

    member: str
    version: int
    recipe: Recipe
    digest: str = ""
    """The digest of the `Match` that ran."""


class CountRun(Message[None], frozen=True):
    """One run of a member has ended."""

    member: str
    version: int
    success: bool
    ms: int
    witness: Witness | None = None
    kind: str = "recipe"
    can_wait: bool = False
    """A trusted member's success that adds no witness. It is written soon, with others."""


class Retire(Message[None], frozen=True):
    """Mark a degraded member as dead, after exploring its page again has failed too."""

    member: str


class ListProfiles(Message[list[Profile]], frozen=True):
    """Every member, or the one that is named."""

    member: str | None = None


class Inconsistency(Value, frozen=True):
    """Where the files and the database disagree."""

    member: str
    detail: str
    action: str | None = None
    """What was done about it."""


class Audit(Message[list[Inconsistency]], frozen=True):
    mend: bool


class Merge(Message[bool], frozen=True):
    """Merge one member into another. False if either has changed meanwhile so as to forbid it."""

    member: str
    into: str


class RemoveDead(Message[str | None], frozen=True):
    """Export a member and remove it, if it is still dead. The answer is the export's folder."""

    member: str


class BeginChore(Message[tuple[int, bool]], frozen=True):
    """Answers with how many rounds of a periodic chore have begun, and whether this began one.

    With `after`, it begins a round if the count is still that, so only one process runs each round.
    """

    chore: str
    after: int | None = None


class AcquireLock(Message[bool], frozen=True):
    """Take a lease that all processes on the home can see. It is renewed until `ReleaseLock`."""

    name: str
    holder: str
    shared: bool = False


class ReleaseLock(Message[int], frozen=True):
    """Give a lease back. The answer is how many others hold it."""

    name: str
    holder: str
