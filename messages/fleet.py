"""What the machines of a fleet tell each other, and what an engine asks of its fleet."""

from collections.abc import Awaitable, Callable
from typing import Any

from tabwright.messages.base import Message, Value
from tabwright.messages.commands import Call
from tabwright.messages.handwritten import Manifest
from tabwright.messages.member import Witness
from tabwright.messages.recipe import Recipe
from tabwright.messages.request import Result

WIRE_VERSION = 1
"""Keys may be added within a version, since a reader passes over those that it does not know."""


Link = Callable[[Message[Any]], Awaitable[Any]]
"""Answers the messages about locks and paces, and `Publish` and `Since`, for the whole fleet."""


class WireMessage(Value, frozen=True, kw_only=True):
    version: int = WIRE_VERSION


class Assignment(WireMessage, frozen=True):
    id: str
    call: Call
    revision: int = 0
    """The worker must catch up to this revision first, or it could miss what a batch taught."""
    again: bool = False
    """This is a resend of an assignment that was lost."""


class Report(WireMessage, frozen=True):
    id: str
    """Empty if the worker could not read an assignment. The result then says why."""
    result: Result
    revision: int = 0
    wrote: bool = False
    """The result's member is not read-only, so the call must not be retried."""
    deferred: bool = False
    """The result is a `Deferred`."""


class Deferred(Result, frozen=True, kw_only=True):
    """A failure that this worker has no witness to repair. Another worker may have one."""


class Presence(WireMessage, frozen=True):
    name: str
    labels: tuple[str, ...]
    tabs: int
    busy: int
    succeeded: int
    failed: int
    per_second: float


class MemberCopy(WireMessage, frozen=True):
    """A member in the form that is shared with the fleet."""

    manifest: Manifest
    recipe: Recipe
    witnesses: tuple[Witness, ...] = ()
    name: str | None = None
    """Not in the manifest, where a worker of an earlier release would refuse it."""


class StampedCopy(Value, frozen=True):
    copy: MemberCopy
    stamp: str
    """Unique to each publication."""


class CatchUp(Message[None], frozen=True):
    """For the fleet actor: import what others have published, unless it has `revision` already."""

    revision: int | None = None


class ShareMember(Message[int | None], frozen=True):
    """For the fleet actor: publish the member, unless the fleet has this version.

    Answers with the latest revision, or None if the fleet could not take it.
    """

    member: str
    is_new: bool = False
    """It was just learned or repaired. Otherwise a newer copy in the fleet takes precedence."""


class Since(Message[tuple[int, list[StampedCopy]]], frozen=True):
    """For the link: the next revision to catch up to, and the copies published up to it."""

    revision: int


class Publish(Message[tuple[int, str] | None], frozen=True):
    """For the link. Answers with the revision and the stamp, if the fleet has taken it."""

    copy: MemberCopy


class Unshared(Message[tuple[int, MemberCopy] | None], frozen=True):
    """For the registry: the member's version and copy, if it may be shared and has not been."""

    member: str
    is_absent: bool
    """The fleet has no copy, so any earlier sharing was with another fleet or a lost store."""


class Shared(Message[None], frozen=True):
    member: str
    version: int
    stamp: str


class ImportCopy(Message[None], frozen=True):
    """For the registry: make this copy the current version, unless it was imported before."""

    stamped: StampedCopy
