"""What all messages have in common."""

from typing import Any, Generic, TypeVar

import msgspec

ReplyT = TypeVar("ReplyT")

Record = dict[str, Any]
INSIDE = "\u203a"
"""Joins the steps to a nested value. Callers see a dot, which a field's own name may have."""


class Value(msgspec.Struct, frozen=True):
    """Immutable data inside a message or a reply."""


class Message(msgspec.Struct, Generic[ReplyT], frozen=True, tag=True):
    """Something that an actor receives. The type parameter is what `ask` returns for it."""


class Event(Value, frozen=True):
    """Something that happened in the engine, as `Engine.events` yields it."""

    seq: int
    kind: str
    actor: str
    call: str | None
    detail: dict[str, Any]
