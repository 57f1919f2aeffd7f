"""The engine's side of the `page` that a script is given."""

from contextlib import suppress
from typing import Any

import anyio
import msgspec

from tabwright.actors.runtime.tab_lease import LeasedTab
from tabwright.core.errors import CommandError
from tabwright.core.url_patterns import Location, with_scheme
from tabwright.extraction.check import walls
from tabwright.extraction.driver import PageDriver
from tabwright.extraction.sheet import Facts
from tabwright.messages import tab_commands
from tabwright.messages.base import Value
from tabwright.messages.commands import find_command
from tabwright.messages.tab import Exchanges

_FACTS_SECONDS = 3
_REFUSALS = (401, 403, 429, 451)
_ACTS = (
    tab_commands.Click,
    tab_commands.Press,
    tab_commands.Select,
    tab_commands.Back,
    tab_commands.Forward,
)


class _RepliesParams(Value, frozen=True, forbid_unknown_fields=True):
    tab: str = ""
    filter: str = ""
    since: int = 0


class ScriptPage:
    def __init__(self, tab: LeasedTab) -> None:
        self._tab, self._driver = tab, PageDriver(tab)
        self._opened = ""
        self._has_acted = False
        """The script has clicked or the like, so it may have left the opened page on purpose."""

    async def obey(self, method: str, params: dict[str, Any]) -> dict[str, Any]:
        try:
            if method == "replies":
                return {"result": await self._replies(params)}
            return {"result": await self._command(method, params)}
        except CommandError as error:
            return {"error": error.to_dict()}

    async def _command(self, method: str, params: dict[str, Any]) -> tab_commands.Reply:
        tab, command = self._tab, find_command(method)
        message = command.parse(params | {"tab": tab.id})
        if not isinstance(message, tab_commands.CommandMessage) or not (
            command.actor == "tab" or method == "open"
        ):
            raise CommandError(
                "unknown_method", f"A script's page has no {method}.", "Leave it out."
            )
        if isinstance(message, tab_commands.Open):
            self._opened, self._has_acted = with_scheme(message.url.strip()), False
        self._has_acted |= isinstance(message, _ACTS)
        # Scrolling is how many pages are made to ask for more.
        if isinstance(message, tab_commands.Open | tab_commands.Reload | tab_commands.Scroll):
            await tab.await_turn(self._opened)
        return await tab.ask(message, message.timeout or command.seconds)

    async def _replies(self, params: dict[str, Any]) -> tab_commands.Reply:
        """The page's JSON responses in full. The `network` command truncates long bodies."""
        try:
            options = msgspec.convert(params, _RepliesParams)
        except ValueError as error:
            hint = "replies takes filter, since."
            raise CommandError("invalid_params", f"replies: {error}", hint) from None
        found = await self._tab.ask(Exchanges(options.since))
        return {
            "replies": [{"url": e.url, "text": e.reply} for e in found if options.filter in e.url]
        }

    async def facts(self) -> Facts | None:
        """Facts of the script's last page. None if it opened no page, or that cannot be read."""
        if not self._opened.lower().startswith("http"):
            return None
        with anyio.move_on_after(_FACTS_SECONDS), suppress(CommandError):
            where = await self._tab.where()
            await self._driver.pause_if_asked(
                self._opened, where.failed_request or where.status, where.retry_after
            )
            return await self._driver.error_page(self._opened)
        return None

    async def check(self, facts: Facts, has_data: bool) -> None:
        """Raise if the page is a wall. With `has_data`, only if the site refused or redirected."""
        where = await self._tab.where()
        if has_data and self._has_acted:
            return
        if not has_data or where.status in _REFUSALS:
            walls.check_status(where.status, facts)
        walls.check_login_redirect(self._opened, facts)
        if not has_data or Location.of(facts.url) != Location.of(self._opened):
            walls.check_signs(facts)
        if not has_data:
            walls.check_requests(where, facts)
