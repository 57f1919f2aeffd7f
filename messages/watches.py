"""The commands for watches, and what the registry keeps of them."""

from typing import Annotated, Any

from msgspec import Meta

from tabwright.core.settings import Session
from tabwright.messages.base import Message, Record, Value
from tabwright.messages.tab_commands import CommandMessage


class WatchAdd(CommandMessage, frozen=True, kw_only=True):
    """Save a request that runs on a timer, and reports which records come, go and change."""

    name: str
    request: Annotated[dict[str, Any], Meta(description="a request, as JSON or a file of it")] = {}
    key: Annotated[list[str] | str, Meta(description="the fields that tell records apart")] = []
    every: Annotated[float | str, Meta(description="seconds, or a time such as 15m")] = "1h"
    notify: Annotated[
        list[str] | str, Meta(description="a webhook's URL, or one of apprise's")
    ] = []
    session: Session | None = None


class WatchRun(CommandMessage, frozen=True, kw_only=True):
    """Run a watch now, and say what has changed since its last run."""

    name: Annotated[str | None, Meta(description="by default, every watch")] = None
    session: Session | None = None


class WatchChanges(CommandMessage, frozen=True, kw_only=True):
    """List a watch's runs, with what each found."""

    name: str
    since: Annotated[int, Meta(ge=0, description="the last `seq` that you have seen")] = 0


class WatchList(CommandMessage, frozen=True, kw_only=True):
    """List the watches."""

    name: str | None = None


class WatchRemove(CommandMessage, frozen=True, kw_only=True):
    """Remove a watch, with its history."""

    name: str


class Known(Value, frozen=True, array_like=True):
    """A record as a watch last saw it."""

    record: Record
    is_sure: bool


class Watch(Value, frozen=True, kw_only=True):
    name: str
    request: dict[str, Any]
    key: tuple[str, ...]
    every: float
    notify: tuple[str, ...]
    failures: int = 0
    """How many runs in a row could not tell."""
    last: dict[str, Any] = {}
    """The last run's `seq`, `at`, `status`, `reason` and `complete`."""


class Notice(Value, frozen=True):
    id: int
    url: str
    title: str
    body: str


class StoreMessage(Message[Any], frozen=True):
    """For the registry."""


class AddWatch(StoreMessage, frozen=True):
    watch: Watch
    due: float


class RemoveWatch(StoreMessage, frozen=True):
    name: str


class ListWatches(StoreMessage, frozen=True):
    """Answers with each `Watch`, when it is due, and how many of its notices wait."""

    name: str | None = None


class TakeTurn(StoreMessage, frozen=True):
    """Moves a watch's next run from `due` to `until`. False if another process has moved it."""

    name: str
    due: float
    until: float


class GetKnown(StoreMessage, frozen=True):
    """Answers with a list of `Known`, or with None before a run has had records."""

    name: str


class SaveRun(StoreMessage, frozen=True):
    """All in one transaction, so that no change is stored without its notices."""

    watch: Watch
    run: dict[str, Any]
    known: list[Known] | None
    notices: list[tuple[str, str]]
    due: float


class ListRuns(StoreMessage, frozen=True):
    name: str
    since: int


class ListNotices(StoreMessage, frozen=True):
    name: str


class NoticeSent(StoreMessage, frozen=True):
    id: int
