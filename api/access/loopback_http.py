"""Commands over HTTP on loopback, as the daemon and the streamer both take them."""

import secrets
from collections.abc import Awaitable, Callable
from typing import Any

import msgspec

from tabwright.core.errors import CommandError, error_kind

BODY_BYTES = 8 * 2**20
STREAM = b"application/x-ndjson"

Receive = Callable[[], Awaitable[Any]]
Send = Callable[[Any], Awaitable[None]]

_ENVELOPE_HINT = 'Send JSON such as {"method": "snap", "params": {"tab": "3ef9"}}.'


class HttpExchange:
    """One request. Its reply is one JSON object; or, as a stream, lines and then that object."""

    def __init__(self, scope: Any, receive: Receive, send: Send) -> None:
        self.verb: str = scope["method"]
        self.path: str = scope["path"]
        self.headers: dict[bytes, bytes] = dict(scope["headers"])
        self.streams = STREAM in self.headers.get(b"accept", b"")
        self.receive, self._send, self._begun = receive, send, False

    @property
    def token(self) -> bytes:
        scheme, _, token = self.headers.get(b"authorization", b"").partition(b" ")
        return token if scheme == b"Bearer" else b""

    def check_token(self, token: str, hint: str) -> None:
        if not secrets.compare_digest(self.token, token.encode()):
            raise CommandError("unauthorized", "The token is missing or wrong.", hint)

    def check_route(self, routes: dict[str, str]) -> None:
        if (verb := routes.get(self.path)) is None:
            raise CommandError(
                "unknown_route", "There is no such route.", f"Use {', '.join(routes)}."
            )
        if verb != self.verb:
            raise CommandError(
                "wrong_verb", f"{self.path} does not take {self.verb}.", f"Use {verb}."
            )

    async def read_object(self) -> dict[str, Any]:
        """An oversized body is drained, or the client would be reset before it saw the error."""
        body, size = bytearray(), 0
        while (message := await self.receive())["type"] == "http.request":
            if (size := size + len(message["body"])) <= BODY_BYTES:
                body += message["body"]
            if not message["more_body"] or size > 32 * BODY_BYTES:
                break
        else:
            raise ConnectionAbortedError
        if size > BODY_BYTES:
            raise CommandError("too_large", "The body is larger than 8 MiB.", "Send less.")
        try:
            return msgspec.json.decode(body, type=dict[str, Any])
        except (ValueError, RecursionError) as error:
            message = f"The body is not a JSON object: {error}"
            raise CommandError("invalid_json", message, _ENVELOPE_HINT) from None

    async def read_command(self) -> tuple[str, dict[str, Any]]:
        envelope = await self.read_object()
        method, params = envelope.pop("method", None), envelope.pop("params", None) or {}
        if not isinstance(method, str) or not isinstance(params, dict):
            raise CommandError(
                "invalid_params",
                "`method` must be a string, and `params` an object.",
                _ENVELOPE_HINT,
            )
        # The flat form has the parameters beside the method. There, `id` is also a client's label.
        if not method.startswith("member_"):
            envelope.pop("id", None)
        params = envelope | params
        if "tabId" in params:
            params["tab"] = params.pop("tabId")
        return method, params

    async def write(self, line: dict[str, Any], status: int = 200, last: bool = False) -> None:
        kind = STREAM if self.streams else b"application/json"
        await self.send(msgspec.json.encode(line) + b"\n", {b"content-type": kind}, status, last)

    async def send(self, body: bytes, headers: dict[bytes, bytes], status: int, last: bool) -> None:
        if not self._begun:
            self._begun = True
            listed = [*headers.items(), *[(b"content-length", b"%d" % len(body))] * last]
            await self._send({"type": "http.response.start", "status": status, "headers": listed})
        await self._send({"type": "http.response.body", "body": body, "more_body": not last})


class LoopbackApp:
    """An ASGI application that no web page can call but its own."""

    def __init__(self, port: int) -> None:
        self.port = port
        self._hosts = {f"{name}:{port}".encode() for name in ("127.0.0.1", "localhost")}
        self._origins = {None, *(b"http://" + host for host in self._hosts)}

    async def answer(self, exchange: HttpExchange) -> None:
        """Handle one request. A `CommandError` that is raised becomes the reply."""
        raise NotImplementedError

    async def __call__(self, scope: Any, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            for _ in ("startup", "shutdown"):
                await send({"type": f"{(await receive())['type']}.complete"})
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            exchange = HttpExchange(scope, receive, send)
            try:
                self.check_origin(exchange)
                await self.answer(exchange)
            except ConnectionAbortedError:
                pass  # the client left before it had sent its request
            except CommandError as error:
                status = error_kind(error.code).http_status
                await exchange.write({"error": error.to_dict()}, status, last=True)

    def check_origin(self, exchange: HttpExchange) -> None:
        headers = exchange.headers
        # Any web page can reach loopback too, directly or through DNS rebinding.
        if headers.get(b"host") not in self._hosts or headers.get(b"origin") not in self._origins:
            hint = f"Use 127.0.0.1:{self.port}."
            raise CommandError("forbidden", "The Host or Origin is foreign.", hint)
