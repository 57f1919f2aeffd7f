"""How the engine gets at work that takes many calls. That is in `api/bulk/`, above the actors."""

from collections.abc import Awaitable, Callable
from typing import Any, Protocol

from tabwright.core.settings import Settings
from tabwright.messages.commands import Crawl
from tabwright.messages.request import Request, Result
from tabwright.messages.tab_commands import Reply


class Caller(Protocol):
    settings: Settings

    async def command(self, method: str, params: dict[str, Any]) -> Reply:
        """`call` or `member_list`."""

    def publish(self, kind: str, **detail: Any) -> None: ...


BulkWork = Callable[[Caller, Request | Crawl], Awaitable[Result | Reply]]
"""Answers a request that has `follow`, or the command `crawl`."""
