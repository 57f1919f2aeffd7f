"""The daemon's start and end."""

import json
import os
import secrets
import signal
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import filelock
import hypercorn.trio
import trio
from msgspec.structs import replace

from tabwright import __version__
from tabwright.access.keep_alive import announcing_close
from tabwright.access.token_file import token_from
from tabwright.actors.runtime.log import rotate
from tabwright.actors.system.root import System, running
from tabwright.bulk.work import bulk_work
from tabwright.core.errors import CommandError
from tabwright.core.settings import Settings
from tabwright.core.settings_loader import load_settings
from tabwright.daemon.app import DaemonApp

HOST = "127.0.0.1"
CHECK_SECONDS = 2


def main() -> int:
    try:
        settings = load_settings(None, None, {})
        for name in ("TABWRIGHT_HUB_URL", "TABWRIGHT_HUB_TOKEN"):
            os.environ.pop(name, None)  # or the browser and every script would inherit it
        # Held until exit. The system releases it however the process ends, unlike a pid file.
        with filelock.FileLock(settings.home_path / "daemon.lock", timeout=5):
            (settings.home_path / "daemon.json").unlink(missing_ok=True)
            trio.run(_serve, settings)
    except filelock.Timeout:
        print("A daemon is already running for this home.", file=sys.stderr)
        return 1
    except CommandError as error:
        print(json.dumps(error.to_dict()), file=sys.stderr)
        return 1
    return 0


async def _serve(settings: Settings) -> None:
    file = settings.daemon_token_file
    token = token_from(settings.home_path / file) if file else secrets.token_urlsafe(32)
    listener = _listen(settings.daemon_port)
    port = listener.getsockname()[1]
    config = hypercorn.Config()
    config.bind, config.backlog = [f"fd://{listener.detach()}"], 512
    config.graceful_timeout, config.loglevel = 0.5, "WARNING"
    daemon_info = {
        "pid": os.getpid(),
        "host": HOST,
        "port": port,
        "token": token,
        "version": __version__,
    }
    path = settings.home_path / "daemon.json"
    without_token = replace(settings, hub_token=None)
    async with (
        running(without_token, in_daemon=True, bulk=bulk_work) as system,
        trio.open_nursery() as nursery,
    ):
        app = DaemonApp(system, without_token, port, token)
        await nursery.start(
            partial(
                hypercorn.trio.serve,
                announcing_close(app),
                config,
                shutdown_trigger=app.ending.wait,
                mode="asgi",
            )
        )
        with suppress(CommandError):
            await system.clean_up_browsers()
        with _published(path, daemon_info):
            async with trio.open_nursery() as watchers:
                watchers.start_soon(_end_on_signal, app)
                watchers.start_soon(_end_when_useless, app, system, path)
                watchers.start_soon(_bound_log, settings.home_path / "daemon.log")
                if settings.hub_url:
                    from tabwright.hub.provider import Provider

                    provider = Provider(system, settings)
                    app.details["hub"] = provider.status
                    watchers.start_soon(provider.run)
                await app.ending.wait()
                watchers.cancel_scope.cancel()


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server((HOST, port))
    except OSError:
        listener = socket.create_server((HOST, 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextmanager
def _published(path: Path, daemon_info: dict[str, Any]) -> Iterator[None]:
    draft = path.with_suffix(".new")
    draft.unlink(missing_ok=True)
    with open(draft, "x", encoding="utf-8", opener=partial(os.open, mode=0o600)) as file:
        json.dump(daemon_info, file)
    draft.replace(path)  # in one step, so that no client reads half of it
    try:
        yield
    finally:
        with suppress(OSError):  # clients go by the lock, so a file that stays does no harm
            path.unlink()


async def _end_on_signal(app: DaemonApp) -> None:
    with trio.open_signal_receiver(signal.SIGTERM, signal.SIGINT) as signals:
        await anext(signals)
        app.ending.set()


async def _end_when_useless(app: DaemonApp, system: System, path: Path) -> None:
    """Stop if daemon.json is gone, as no client can find the daemon, or after a crash loop."""
    while await trio.Path(path).exists() and not system.supervisor.failure:  # noqa: ASYNC110
        await trio.sleep(CHECK_SECONDS)
    app.ending.set()


async def _bound_log(path: Path) -> None:
    """Rotate the log on a timer, since scripts and the HTTP server write to it too."""
    while True:
        await trio.sleep(CHECK_SECONDS)
        rotate(path)
