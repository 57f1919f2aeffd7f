"""The record of calls."""

from typing import Annotated, Literal

from msgspec import Meta

from tabwright.messages.base import Value
from tabwright.messages.tab_commands import CommandMessage


class Batch(Value, frozen=True):
    """Calls that belong together: one run of a batch or a crawl, or all runs of a watch."""

    id: str
    kind: Literal["batch", "crawl", "watch"]
    name: str


class Activity(CommandMessage, frozen=True, kw_only=True):
    """List the calls for data since the engine started, the latest first."""

    outcome: Literal["success", "doubts", "failure"] | None = None
    member: Annotated[str | None, Meta(description="a member's id")] = None
    batch: Annotated[str | None, Meta(description="an id from the reply's `batches`")] = None
    before: Annotated[int | None, Meta(description="only calls with a lower `seq`")] = None
    limit: Annotated[int, Meta(ge=0, le=500, description="0 gives only the counts")] = 50
