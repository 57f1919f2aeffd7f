"""The daemon's HTTP protocol, as an ASGI application."""

import os
import secrets
import time
from collections.abc import Awaitable, Callable
from typing import Any

import anyio
import msgspec

from tabwright import __version__
from tabwright.actors.system import System
from tabwright.daemon.serving import Service
from tabwright.messages.errors import CommandError
from tabwright.messages.settings import Settings

BODY_BYTES = 8 * 2**20
STREAM = b"application/x-ndjson"

Receive = Callable[[], Awaitable[Any]]
Send = Callable[[Any], Awaitable[None]]

_ROUTES = {"/command": "POST", "/status": "GET", "/shutdown": "POST"}
_HTTP_STATUS = {
    **dict.fromkeys(("invalid_json", "unknown_method", "invalid_params", "missing_tab"), 400),
    "unauthorized": 401,
    "forbidden": 403,
    "unknown_route": 404,
    "wrong_verb": 405,
    "too_large": 413,
    "crashed": 500,
}
_ENVELOPE = 'Send JSON such as {"method": "snap", "params": {"tab": "3ef9"}}.'


class _Response:
    """One JSON object; or, as a stream, any number of lines and then that object."""

    def __init__(self, send: Send, streams: bool) -> None:
        self._send, self.streams, self._begun = send, streams, False

    async def write(self, line: dict[str, Any], status: int = 200, last: bool = False) -> None:
        body = msgspec.json.encode(line) + b"\n"
        if not self._begun:
            self._begun = True
            headers = [(b"content-type", STREAM if self.streams else b"application/json")]
            headers += [(b"content-length", b"%d" % len(body))] if last else []
            await self._send({"type": "http.response.start", "status": status, "headers": headers})
        await self._send({"type": "http.response.body", "body": body, "more_body": not last})


class App:
    def __init__(self, system: System, settings: Settings, port: int, token: str) -> None:
        self._service, self._system, self._port = Service(system, settings), system, port
        self._authorization = f"Bearer {token}".encode()
        self._hosts = {f"{name}:{port}".encode() for name in ("127.0.0.1", "localhost")}
        self._started = time.monotonic()
        self.ending = anyio.Event()

    async def __call__(self, scope: Any, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            for _ in ("startup", "shutdown"):
                await send({"type": f"{(await receive())['type']}.complete"})
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            headers = dict(scope["headers"])
            response = _Response(send, STREAM in headers.get(b"accept", b""))
            try:
                self._admit(scope, headers)
                await self._route(scope["path"], receive, response)
            except CommandError as error:
                await response.write(
                    {"error": error.to_dict()}, _HTTP_STATUS.get(error.code, 200), True
                )

    def _admit(self, scope: Any, headers: dict[bytes, bytes]) -> None:
        # A web page can reach loopback too, by its own name or by a rebound one.
        origins = {b"http://" + host for host in self._hosts}
        if headers.get(b"host") not in self._hosts or headers.get(b"origin") not in {
            None,
            *origins,
        }:
            raise CommandError(
                "forbidden", "The Host or Origin is foreign.", f"Use 127.0.0.1:{self._port}."
            )
        if not secrets.compare_digest(headers.get(b"authorization", b""), self._authorization):
            hint = "Send `Authorization: Bearer TOKEN`, with the token in daemon.json."
            raise CommandError("unauthorized", "The token is missing or wrong.", hint)
        if (verb := _ROUTES.get(scope["path"])) is None:
            raise CommandError(
                "unknown_route", "There is no such route.", f"Use {', '.join(_ROUTES)}."
            )
        if verb != scope["method"]:
            raise CommandError(
                "wrong_verb", f"{scope['path']} does not take {scope['method']}.", f"Use {verb}."
            )

    async def _route(self, path: str, receive: Receive, response: _Response) -> None:
        if path == "/command":
            return await self._command(receive, response)
        status = {"running": path == "/status", "pid": os.getpid(), "port": self._port}
        more = {"version": __version__, "uptime": round(time.monotonic() - self._started)}
        await response.write(status | more | {"seq": self._system.bus.seq.last}, last=True)
        if path == "/shutdown":
            self.ending.set()
        return None

    async def _command(self, receive: Receive, response: _Response) -> None:
        if (body := await _read_body(receive)) is None:
            return
        method, params = _open_envelope(body)
        outcome: dict[str, Any] | CommandError | None = None

        async def until_the_client_leaves() -> None:
            await receive()
            tasks.cancel_scope.cancel()

        async with anyio.create_task_group() as tasks:
            tasks.start_soon(until_the_client_leaves)
            try:
                outcome = await self._service.serve(
                    method, params, response.write if response.streams else None
                )
            except CommandError as error:
                outcome = error
            tasks.cancel_scope.cancel()
        if isinstance(outcome, CommandError):
            raise outcome
        if outcome is not None:
            await response.write({"result": outcome}, last=True)


async def _read_body(receive: Receive) -> bytes | None:
    """An oversized one is still read through, or the client would be reset before it saw why."""
    body, size = bytearray(), 0
    while (message := await receive())["type"] == "http.request":
        if (size := size + len(message["body"])) <= BODY_BYTES:
            body += message["body"]
        if not message["more_body"] or size > 32 * BODY_BYTES:
            if size > BODY_BYTES:
                raise CommandError("too_large", "The body is larger than 8 MiB.", "Send less.")
            return bytes(body)
    return None


def _open_envelope(body: bytes) -> tuple[str, dict[str, Any]]:
    try:
        envelope = msgspec.json.decode(body, type=dict[str, Any])
    except (ValueError, RecursionError) as error:
        raise CommandError(
            "invalid_json", f"The body is not a JSON object: {error}", _ENVELOPE
        ) from None
    method, params = envelope.pop("method", None), envelope.pop("params", None) or {}
    if not isinstance(method, str) or not isinstance(params, dict):
        raise CommandError(
            "invalid_params", "`method` must be a string, and `params` an object.", _ENVELOPE
        )
    # The flat form has the parameters beside the method. There, `id` is also a client's own label.
    if not method.startswith("member_"):
        envelope.pop("id", None)
    params = envelope | params
    if "tabId" in params:
        params["tab"] = params.pop("tabId")
    return method, params
