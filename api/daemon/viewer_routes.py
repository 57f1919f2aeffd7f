"""Serves the viewer's page, and lets in whoever comes by a one-time link."""

import hashlib
import secrets
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

import anyio

from tabwright.access.loopback_http import HttpExchange
from tabwright.access.restrictions import restrict, run_restricted
from tabwright.actors.system.root import System
from tabwright.core.errors import CommandError
from tabwright.core.settings import Session, Settings
from tabwright.messages.commands import find_command
from tabwright.messages.tab_commands import Reply
from tabwright.viewer.assets import find_asset

PREFIX = "/view/"
LINK_SECONDS = 300
PASSES_KEPT = 100

_API = f"{PREFIX}api/"
_METHODS = {
    *("tab_list", "tab_new", "open", "back", "forward", "reload", "close", "dialog"),
    *("login", "wait", "select", "point", "preview", "trace", "call", "activity"),
    *("stream.pull", "stream.push", "member_run", "member_name", "watch_list", "watch_changes"),
    "watch_run",
    *("stream.start", "stream.answer", "stream.switch", "stream.close", "events", "patrol"),
    *("member_list", "member_show", "member_rollback", "member_revive", "member_pin"),
}
_READ_A_PAGE = ("point", "preview", "trace", "select")
_PAGE_HEADERS = {
    b"content-security-policy": b"default-src 'self'; base-uri 'none'; form-action 'none'; "
    b"frame-ancestors 'none'; require-trusted-types-for 'script'",
    b"x-content-type-options": b"nosniff",
    b"cache-control": b"no-cache",
}


class ViewerRoutes:
    def __init__(self, system: System, settings: Settings, port: int) -> None:
        self._system, self._settings, self._port = system, settings, port
        self._links: dict[bytes, tuple[float, Session]] = {}
        self._passes: dict[bytes, Session] = {}

    async def links(self, tab: str | None, session: Session) -> Reply:
        """Two one-time links: one to open, and one to print, since opening uses up the first."""
        if tab:
            session = await self._system.session_of(tab.lower(), session)
        now = anyio.current_time()
        self._links = {key: link for key, link in self._links.items() if link[0] > now}
        urls = []
        for code in (secrets.token_urlsafe(18), secrets.token_urlsafe(18)):
            self._links[_digest(code.encode())] = (now + LINK_SECONDS, session)
            # In the fragment, which is not sent, and so reaches no log and no Referer.
            fragment = f"code={code}{f'&tab={tab.lower()}' if tab else ''}"
            urls.append(f"http://127.0.0.1:{self._port}{PREFIX}#{fragment}")
        return {"urls": urls}

    async def answer(self, exchange: HttpExchange) -> Callable[[], Awaitable[Reply]] | None:
        """Answer the request, or return a command to run while its client stays connected."""
        if not exchange.path.startswith(_API):
            if not (asset := find_asset(exchange.path.removeprefix(PREFIX))):
                raise CommandError("unknown_route", "There is no such file.", f"Open {PREFIX}.")
            exchange.check_route({exchange.path: "GET"})
            kind = {b"content-type": asset.content_type.encode()}
            await exchange.send(asset.content, _PAGE_HEADERS | kind, 200, last=True)
            return None
        exchange.check_route({exchange.path: "POST"})
        if (method := exchange.path.removeprefix(_API)) == "enter":
            await exchange.write({"result": {"token": self._enter(exchange.token)}}, last=True)
            return None
        if (session := self._passes.get(_digest(exchange.token))) is None:
            raise _unauthorized("Disconnected: the daemon has restarted, or this page has no pass.")
        if method not in _METHODS:
            raise CommandError("forbidden", f"The viewer has no use for {method[:50]!r}.", "")

        async def send(method: str, params: dict[str, Any]) -> Reply:
            own = {"session": session} if find_command(method).takes_session else {}
            return await self._system.command(method, params | own)

        params = restrict(method, await exchange.read_object(), self._settings)
        if self._settings.hub_url and method in _READ_A_PAGE:  # as the stream does not show a file
            return partial(run_restricted, send, method, params, self._settings)
        return partial(send, method, params)

    def _enter(self, code: bytes) -> str:
        until, session = self._links.pop(_digest(code), (0, Session()))
        if anyio.current_time() > until:
            raise _unauthorized("This link has been used, or has expired.")
        token = secrets.token_urlsafe(32)
        self._passes[_digest(token.encode())] = session
        if len(self._passes) > PASSES_KEPT:
            del self._passes[next(iter(self._passes))]
        return token


def _digest(secret: bytes) -> bytes:
    """Secrets are looked up by hash, so that the time of a look-up reveals nothing of them."""
    return hashlib.sha256(secret).digest()


def _unauthorized(message: str) -> CommandError:
    return CommandError("unauthorized", message, "Run `tabwright view` for a new link.")
