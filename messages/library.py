"""Messages for the registry."""

from tabwright.messages.base import Message, Value
from tabwright.messages.code import Adapter, Detour, Script
from tabwright.messages.intents import Profile
from tabwright.messages.member import Draft, Member, Witness
from tabwright.messages.recipe import Recipe


class Match(Value, frozen=True):
    member: Member
    recipe: Recipe
    certain: bool
    """False if the URL lies outside the member's pattern, so that only a trial can tell."""
    witnesses: tuple[Witness, ...]


class CodeMatch(Value, frozen=True):
    member: Member
    code: Adapter | Script | Detour


class FindAdapter(Message[Adapter], frozen=True):
    name: str


class Resolve(Message[list[Match | CodeMatch]], frozen=True):
    """The members that may serve a request, best first."""

    url: str | None = None
    text: str = ""
    fields: tuple[str, ...] = ()
    many: bool | None = None
    member: str | None = None
    query: str | None = None


class Save(Message[Member], frozen=True):
    draft: Draft
    replaces: str | None = None
    beside: bool = False


class Amend(Message[None], frozen=True):
    """Keep what a run found out about getting to the records. The rules and the version stay."""

    member: str
    version: int
    recipe: Recipe


class Count(Message[None], frozen=True):
    """One run of a member has ended."""

    member: str
    version: int
    success: bool
    ms: int
    witness: Witness | None = None
    kind: str = "recipe"


class Retire(Message[None], frozen=True):
    """Exploring failed too, so a member that is degraded dies."""

    member: str


class Survey(Message[list[Profile]], frozen=True):
    """Every member, or the one that is named."""

    member: str | None = None


class Flaw(Value, frozen=True):
    """Where the files and the database disagree."""

    member: str
    detail: str
    action: str | None = None
    """What was done about it."""


class Audit(Message[list[Flaw]], frozen=True):
    mend: bool


class Merge(Message[bool], frozen=True):
    """False if either has died or gone in the meantime."""

    member: str
    into: str


class Bury(Message[str | None], frozen=True):
    """Export a member and remove it, if it is still dead. The answer is the export's folder."""

    member: str


class Round(Message[tuple[int, bool]], frozen=True):
    """How often any process has begun a timed chore, and whether this message began it.

    With `after`, it does, unless another process has since that count.
    """

    chore: str
    after: int | None = None


class Claim(Message[bool], frozen=True):
    """Take a lease that all processes on the home can see. It is renewed until `Disclaim`."""

    name: str
    holder: str
    shared: bool = False


class Disclaim(Message[int], frozen=True):
    """Give a lease back. The answer is how many others hold it."""

    name: str
    holder: str
