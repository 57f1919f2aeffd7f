"""The service's start and end."""

import socket
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Any

import hypercorn.trio
import trio

from tabwright.access.keep_alive import announcing_close
from tabwright.access.offers import Offer, member_names
from tabwright.access.token_file import token_from
from tabwright.actors.system.root import running
from tabwright.core.errors import usage_error
from tabwright.core.pace import is_loopback
from tabwright.core.settings import Settings
from tabwright.core.stop_signals import stop_signals
from tabwright.serve.app import Service

HEAD_BYTES = 32 * 1024
READ_SECONDS = 30


def serve(settings: Settings, flags: dict[str, Any], remark: Callable[[str], None]) -> None:
    """Until SIGTERM or Ctrl-C. Raises `CommandError` if it cannot start, or its engine fails."""
    names = member_names(flags["members"])
    trio.run(_serve, settings, names, flags, remark)


async def _serve(
    settings: Settings, names: list[str], flags: dict[str, Any], remark: Callable[[str], None]
) -> None:
    async with running(settings) as system:
        offers = [Offer(n, await system.command("member_show", {"id": n})) for n in names]
        token_file = Path(flags.get("token_file") or settings.home_path / "serve.token")
        service = Service(system, settings, offers, token_from(token_file))
        listener = _listen(host := flags["host"], flags["port"])
        address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        config = hypercorn.Config()
        config.bind, config.backlog = [f"fd://{listener.detach()}"], 512
        config.h11_max_incomplete_size, config.read_timeout = HEAD_BYTES, READ_SECONDS
        config.graceful_timeout, config.loglevel = 1, "WARNING"
        config.include_server_header = False
        ended = trio.Event()
        with stop_signals() as signals:
            async with trio.open_nursery() as server:
                app = announcing_close(service.app)
                await server.start(
                    partial(
                        hypercorn.trio.serve, app, config, shutdown_trigger=ended.wait, mode="asgi"
                    )
                )
                remark(f"Serving {', '.join(names)} at {address}, with the token in {token_file}")
                if not is_loopback(host):
                    remark("It is open to other machines, in plain HTTP. Put TLS before it.")
                await _first(partial(anext, signals), system.supervisor.finished.wait)
                remark("Stopping, after the calls in hand.")
                await _first(partial(anext, signals), service.admission.close)
                ended.set()
        if system.supervisor.failure:
            raise system.supervisor.failure


async def _first(*waits: Callable[[], Awaitable[object]]) -> None:
    async def wait(each: Callable[[], Awaitable[object]]) -> None:
        await each()
        nursery.cancel_scope.cancel()

    async with trio.open_nursery() as nursery:
        for each in waits:
            nursery.start_soon(wait, each)


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0][0]
        listener = socket.create_server((host, port), family=family)
    except (OSError, UnicodeError) as error:
        message = f"It cannot listen on {host[:100]}, port {port}: {error}."
        raise usage_error(message, "Choose another --host or --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
