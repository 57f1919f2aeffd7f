"""Tells an HTTP client when its connection cannot be used again."""

from collections.abc import Awaitable, Callable
from typing import Any

from tabwright.access.loopback_http import Receive, Send


def announcing_close(app: Callable[[Any, Receive, Send], Awaitable[None]]) -> Any:
    """The ASGI application, with `Connection: close` on a reply that leaves the body unread.

    Hypercorn may close the connection after such a reply, and does not say so. A client that
    keeps connections would lose its next request.
    """

    async def wrapped(scope: Any, receive: Receive, send: Send) -> None:
        headers = dict(scope["headers"]) if scope.get("http_version") == "1.1" else {}
        is_unread = b"transfer-encoding" in headers or headers.get(b"content-length", b"0") != b"0"

        async def receive_noting_the_end() -> Any:
            nonlocal is_unread
            message = await receive()
            is_unread = is_unread and message.get("more_body", False)
            return message

        async def send_announcing(message: Any) -> None:
            if is_unread and message["type"] == "http.response.start":
                message = message | {"headers": [*message["headers"], (b"connection", b"close")]}
            await send(message)

        await app(scope, receive_noting_the_end, send_announcing)

    return wrapped
