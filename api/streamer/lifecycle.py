"""The streamer's start, its one route, and its end.

The first line of stdin has its options. It prints its port, and lives until stdin ends.
"""

import socket
import sys
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING

import anyio
import hypercorn.trio
import msgspec
import trio

from tabwright.access.loopback_http import HttpExchange, LoopbackApp
from tabwright.actors.runtime.bridge import AsyncioThread
from tabwright.messages.base import Value
from tabwright.streamer.stream import Streamer

if TYPE_CHECKING:
    from tabwright.streamer.peer import Peer


class _Options(Value, frozen=True):
    token: str
    addresses: tuple[str, ...] = ()


class _StreamerApp(LoopbackApp):
    def __init__(self, port: int, token: str, streamer: Streamer) -> None:
        super().__init__(port)
        self._token, self._streamer = token, streamer

    async def answer(self, exchange: HttpExchange) -> None:
        exchange.check_token(self._token, "Only the process that started the streamer has it.")
        exchange.check_route({"/command": "POST"})
        result = await self._streamer.command(*await exchange.read_command())
        await exchange.write({"result": result}, last=True)


def main() -> None:
    options = msgspec.json.decode(sys.stdin.buffer.readline(), type=_Options)
    with closing(AsyncioThread()) as loop:
        trio.run(_serve, options, loop)


def _make_peer(options: _Options, loop: AsyncioThread) -> "Peer":
    """aiortc is an extra, and a stream without video does not need it."""
    from tabwright.streamer.peer import Peer, tune

    tune(options.addresses)
    return Peer(loop)


async def _serve(options: _Options, loop: AsyncioThread) -> None:
    listener = socket.create_server(("127.0.0.1", 0))
    port, config = listener.getsockname()[1], hypercorn.Config()
    config.bind, config.loglevel = [f"fd://{listener.detach()}"], "WARNING"
    async with trio.open_nursery() as nursery:
        streamer = Streamer(nursery, partial(_make_peer, options, loop))
        app = _StreamerApp(port, options.token, streamer)
        await nursery.start(partial(hypercorn.trio.serve, app, config, mode="asgi"))
        print(port, flush=True)
        await trio.to_thread.run_sync(sys.stdin.buffer.read, abandon_on_cancel=True)
        with anyio.move_on_after(1):
            await streamer.end("stopped")
        nursery.cancel_scope.cancel()
