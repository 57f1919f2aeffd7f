"""The streamer's start, its one route, and its end.

The first line of stdin has its options. It prints its port, and lives until stdin ends.
"""

import socket
import sys
from contextlib import closing
from functools import partial

import anyio
import hypercorn.trio
import msgspec
import trio

from tabwright.access.loopback_http import HttpExchange, LoopbackApp
from tabwright.actors.runtime.bridge import AsyncioThread
from tabwright.messages.base import Value
from tabwright.streamer.peer import Peer, tune
from tabwright.streamer.stream import Streamer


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
    tune(options.addresses)
    with closing(AsyncioThread()) as loop:
        trio.run(_serve, options.token, loop)


async def _serve(token: str, loop: AsyncioThread) -> None:
    listener = socket.create_server(("127.0.0.1", 0))
    port, config = listener.getsockname()[1], hypercorn.Config()
    config.bind, config.loglevel = [f"fd://{listener.detach()}"], "WARNING"
    async with trio.open_nursery() as nursery:
        streamer = Streamer(nursery, partial(Peer, loop))
        app = _StreamerApp(port, token, streamer)
        await nursery.start(partial(hypercorn.trio.serve, app, config, mode="asgi"))
        print(port, flush=True)
        await trio.to_thread.run_sync(sys.stdin.buffer.read, abandon_on_cancel=True)
        with anyio.move_on_after(1):
            await streamer.end("stopped")
        nursery.cancel_scope.cancel()
