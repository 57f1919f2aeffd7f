"""The engine's side of the `page` that a script is given."""

from contextlib import suppress
from typing import Any

import anyio
import msgspec

from tabwright.actors.reading import walls
from tabwright.actors.reading.borrowed import BorrowedTab
from tabwright.actors.reading.sheet import Facts
from tabwright.messages import controls
from tabwright.messages.base import Value
from tabwright.messages.commands import find_command
from tabwright.messages.errors import CommandError
from tabwright.messages.page import Exchanges
from tabwright.messages.patterns import Place, with_scheme

_LOOK_SECONDS = 3
_REFUSALS = (401, 403, 429, 451)
_ACTS = (controls.Click, controls.Press, controls.Select, controls.Back, controls.Forward)


class _Replies(Value, frozen=True, forbid_unknown_fields=True):
    tab: str = ""
    filter: str = ""
    since: int = 0


class ScriptPage:
    def __init__(self, tab: BorrowedTab) -> None:
        self._tab = tab
        self._opened = ""
        self._has_acted = False
        """If so, the script may have meant to be where it is."""

    async def obey(self, method: str, params: dict[str, Any]) -> dict[str, Any]:
        try:
            if method == "replies":
                return {"result": await self._replies(params)}
            return {"result": await self._command(method, params)}
        except CommandError as error:
            return {"error": error.to_dict()}

    async def _command(self, method: str, params: dict[str, Any]) -> controls.Reply:
        tab, command = self._tab, find_command(method)
        order = command.parse(params | {"tab": tab.id})
        if not isinstance(order, controls.Order) or not (
            command.actor == "tab" or method == "open"
        ):
            raise CommandError(
                "unknown_method", f"A script's page has no {method}.", "Leave it out."
            )
        if isinstance(order, controls.Open):
            self._opened, self._has_acted = with_scheme(order.url.strip()), False
        self._has_acted |= isinstance(order, _ACTS)
        # Scrolling is how many pages are made to ask for more.
        if isinstance(order, controls.Open | controls.Reload | controls.Scroll):
            await tab.await_turn(self._opened)
        return await tab.ask(order, order.timeout or command.seconds)

    async def _replies(self, params: dict[str, Any]) -> controls.Reply:
        """The JSON that the page has been sent, whole. `network` cuts long bodies short."""
        try:
            wish = msgspec.convert(params, _Replies)
        except ValueError as error:
            hint = "replies takes filter, since."
            raise CommandError("invalid_params", f"replies: {error}", hint) from None
        found = await self._tab.ask(Exchanges(wish.since))
        return {"replies": [{"url": e.url, "text": e.reply} for e in found if wish.filter in e.url]}

    async def facts(self) -> Facts | None:
        """Of the page that the script has left. None if it opened none, or that cannot be read."""
        if not self._opened.lower().startswith("http"):
            return None
        with anyio.move_on_after(_LOOK_SECONDS), suppress(CommandError):
            where = await self._tab.where()
            await self._tab.heed(
                self._opened, where.failed_request or where.status, where.retry_after
            )
            return await self._tab.error_page(self._opened)
        return None

    async def check(self, facts: Facts, has_data: bool) -> None:
        """Raise if the page is a wall. With data, only for one that the site put in the way."""
        where = await self._tab.where()
        if has_data and self._has_acted:
            return
        if not has_data or where.status in _REFUSALS:
            walls.check_status(where.status, facts)
        walls.check_login_redirect(self._opened, facts)
        if not has_data or Place.of(facts.url) != Place.of(self._opened):
            walls.check_signs(facts)
        if not has_data:
            walls.check_status(where.failed_request, facts)
