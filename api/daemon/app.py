"""The daemon's routes."""

import os
import re
import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

import anyio

from tabwright import __version__
from tabwright.access.loopback_http import HttpExchange, LoopbackApp
from tabwright.actors.system.root import System
from tabwright.core.errors import CommandError
from tabwright.core.settings import Settings
from tabwright.daemon.command_service import CommandService
from tabwright.daemon.viewer_routes import PREFIX, ViewerRoutes

_ROUTES = {"/command": "POST", "/status": "GET", "/shutdown": "POST"}
_LOOPBACK = re.compile(rb"(127\.0\.0\.1|localhost)(:[0-9]+)?")
_TOKEN_HINT = "Send `Authorization: Bearer TOKEN`, with the token in daemon.json."


class DaemonApp(LoopbackApp):
    def __init__(self, system: System, settings: Settings, port: int, token: str) -> None:
        super().__init__(port)
        self._viewer_routes = ViewerRoutes(system, settings, port)
        self._service, self._system = CommandService(system, settings, self._viewer_routes), system
        self._token, self._started = token, time.monotonic()
        self.ending = anyio.Event()
        self.details: dict[str, Callable[[], object]] = {}
        """Extra keys of `/status`, each with the function that gives its value."""

    def check_origin(self, exchange: HttpExchange) -> None:
        """The viewer may come through a forwarded port, which can have any number."""
        host = exchange.headers.get(b"host", b"")
        if not (
            exchange.path.startswith(PREFIX)
            and _LOOPBACK.fullmatch(host)
            and exchange.headers.get(b"origin") in (None, b"http://" + host)
        ):
            super().check_origin(exchange)

    async def answer(self, exchange: HttpExchange) -> None:
        if exchange.path.startswith(PREFIX):
            if command := await self._viewer_routes.answer(exchange):
                await _unless_the_client_leaves(exchange, command)
            return
        exchange.check_token(self._token, _TOKEN_HINT)
        exchange.check_route(_ROUTES)
        if exchange.path == "/command":
            method, params = await exchange.read_command()
            write = exchange.write if exchange.streams else None
            serve = partial(self._service.serve, method, params, write)
            await _unless_the_client_leaves(exchange, serve)
            return
        await exchange.write(self._status(running=exchange.path == "/status"), last=True)
        if exchange.path == "/shutdown":
            self.ending.set()

    def _status(self, running: bool) -> dict[str, Any]:
        return {
            "running": running,
            "pid": os.getpid(),
            "port": self.port,
            "version": __version__,
            "uptime": round(time.monotonic() - self._started),
            "seq": self._system.bus.seq.last,
            **{name: detail() for name, detail in self.details.items()},
        }


async def _unless_the_client_leaves(
    exchange: HttpExchange, command: Callable[[], Awaitable[dict[str, Any]]]
) -> None:
    outcome: dict[str, Any] | CommandError | None = None

    async def until_the_client_leaves() -> None:
        await exchange.receive()
        tasks.cancel_scope.cancel()

    async with anyio.create_task_group() as tasks:
        tasks.start_soon(until_the_client_leaves)
        try:
            outcome = await command()
        except CommandError as error:
            outcome = error
        tasks.cancel_scope.cancel()
    if isinstance(outcome, CommandError):
        raise outcome
    if outcome is not None:
        await exchange.write({"result": outcome}, last=True)
