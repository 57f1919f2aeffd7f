"""The connection to NATS. It survives a server's restart, and explains failures that are fatal."""

import re
import ssl
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

import anyio
import nkeys
from anyio.abc import TaskGroup
from nats import errors
from nats.aio.client import Client, RawCredentials
from nats.js import errors as js_errors

from tabwright.core.errors import CommandError, usage_error
from tabwright.core.settings import Settings

T = TypeVar("T")
Remark = Callable[[str], None]

RETRY_SECONDS = 0.3
REPEAT_SECONDS = 60
"""How long a remark is suppressed after it has been made."""

# These are the server's final answer. Any other error may be transient, and is retried.
_FINAL_ERRORS = (js_errors.NotFoundError, js_errors.BadRequestError, errors.MaxPayloadError)
_CREDENTIALS = "Check `nats_user` and `nats_password`, `nats_token` or `nats_credentials`."
_TLS = "Check `nats_tls_ca`, `nats_tls_cert` and `nats_tls_key`, and that the server has TLS."


class Server:
    def __init__(self, settings: Settings, tasks: TaskGroup, remark: Remark) -> None:
        self.client, self.tasks, self._settings = Client(), tasks, settings
        self._urls = _addresses(settings.nats_url)
        self.name = ", ".join(urlsplit(url).netloc.rpartition("@")[2] for url in self._urls)
        self._remark = remark
        self._remarked: dict[str, float] = {}
        self._is_open, self._misses = False, 0
        self._failure: CommandError | None = None
        self._failed = anyio.Event()

    def remark(self, text: str) -> None:
        now = time.monotonic()
        self._remarked = {t: at for t, at in self._remarked.items() if now - at < REPEAT_SECONDS}
        if text not in self._remarked:
            self._remarked[text] = now
            self._remark(text)

    def fail(self, error: CommandError) -> None:
        """End the `connected` block with this error."""
        self._failure = self._failure or error
        self._failed.set()

    async def persist(self, request: Callable[[], Awaitable[T]]) -> T:
        """Repeat a request until the server answers it."""
        while True:
            if self.client.is_connected:
                try:
                    return await request()
                except _FINAL_ERRORS:
                    raise
                except (errors.Error, OSError) as error:
                    if isinstance(error, js_errors.APIError):
                        self.remark(f"NATS says: {error.description}. Trying again.")
            await anyio.sleep(RETRY_SECONDS)

    async def _open(self) -> None:
        settings = self._settings
        try:
            await self.client.connect(
                self._urls,
                name="tabwright",
                user=settings.nats_user,
                password=settings.nats_password,
                token=settings.nats_token,
                user_credentials=_credentials(settings),
                tls=_tls(settings),
                connect_timeout=5,
                max_reconnect_attempts=-1,
                reconnect_time_wait=1,
                ping_interval=10,
                error_cb=self._on_error,
                disconnected_cb=self._on_loss,
                reconnected_cb=self._on_return,
                closed_cb=self._on_close,
            )
        except (errors.Error, ValueError, OSError) as error:
            raise self._explained(error) from None
        self._is_open = True

    async def _watch(self) -> None:
        await self._failed.wait()
        assert self._failure
        raise self._failure

    async def _on_error(self, error: Exception) -> None:
        self._misses += 1
        explained = self._explained(error)
        if explained.code == "fleet_refused" or not (
            self._is_open or self._misses < len(self._urls)
        ):
            self.fail(explained)

    async def _on_loss(self) -> None:
        if self._is_open and not self._failure:
            self.remark(f"The connection to NATS at {self.name} is lost. Waiting for it.")

    async def _on_return(self) -> None:
        self._remarked.clear()
        self.remark("NATS is back.")

    async def _on_close(self) -> None:
        if self._is_open:
            self.fail(self._explained(self.client.last_error or errors.ConnectionClosedError()))

    def _explained(self, error: Exception) -> CommandError:
        reason = str(error).removeprefix("nats: ").strip("'") or "it did not answer"
        if "authorization" in reason.lower() or "permissions violation" in reason.lower():
            message = f"NATS at {self.name} refused the credentials: {reason}."
            return CommandError("fleet_refused", message, _CREDENTIALS)
        has_tls = isinstance(error, ssl.SSLError) or "secure" in reason or "tls" in reason.lower()
        hint = "Check the address, and that `nats-server -js` is running."
        # A server that rejects this machine's certificate may just close the connection.
        if has_tls or self._settings.nats_tls_ca or self._urls[0].startswith("tls:"):
            hint = _TLS if has_tls else f"{hint} {_TLS}"
        return CommandError("fleet_unreachable", f"NATS at {self.name} failed: {reason}.", hint)


@asynccontextmanager
async def connected(settings: Settings, remark: Remark) -> AsyncIterator[Server]:
    """The first error of the block, or of a task in `server.tasks`, is raised outside any group."""
    server = None
    try:
        async with anyio.create_task_group() as tasks:
            server = Server(settings, tasks, remark)
            tasks.start_soon(server._watch)
            await server._open()
            yield server
            tasks.cancel_scope.cancel()
    except ExceptionGroup as group:
        first: Any = group
        while isinstance(first, ExceptionGroup):
            first = first.exceptions[0]
        if server and isinstance(first, _FINAL_ERRORS):
            message = (
                f"NATS at {server.name} refused a message: {getattr(first, 'description', first)}."
            )
            hint = (
                "Check the limits of the server and its streams. Then run the same command again."
            )
            raise CommandError("fleet_refused", message, hint) from None
        raise first from first.__cause__
    finally:
        if server:
            server._is_open = False
            with anyio.move_on_after(3, shield=True), suppress(Exception):
                await server.client.close()


def _addresses(given: str | None) -> list[str]:
    hint = "Give `--nats nats://HOST:4222`, or set `nats_url`."
    urls = [u if "://" in u else f"nats://{u}" for u in (given or "").replace(",", " ").split()]
    if not urls:
        raise usage_error("No NATS server is named.", hint)
    for url in urls:
        with suppress(ValueError):
            parts = urlsplit(url)
            # With a `/`, `?` or `#` in a password, its start would be taken for the host.
            is_bare = parts.netloc == url.partition("://")[2].removesuffix("/")
            if parts.scheme in ("nats", "tls") and parts.hostname and parts.port != 0 and is_bare:
                continue
        # The URL is not quoted, as it may hold a password.
        raise usage_error("The address of NATS is not a nats:// or tls:// URL.", hint)
    return urls


def _file(settings: Settings, name: str) -> Path | None:
    if not (given := getattr(settings, name)):
        return None
    if not (path := Path(given).expanduser()).is_file():
        raise CommandError("invalid_settings", f"`{name}`: {path} is not a file.", "Correct it.")
    return path


def _credentials(settings: Settings) -> str | RawCredentials | None:
    if not (path := _file(settings, "nats_credentials")):
        return None
    text = path.read_bytes().decode(errors="replace")
    seed = re.search(r"BEGIN USER NKEY SEED.*\n(.+?)\r?\n", text)
    with suppress(nkeys.NkeysError, ValueError):
        if seed and "BEGIN NATS USER JWT" in text:
            nkeys.from_seed(seed[1].encode())
            # The client reads a path anew at each connection, but cannot take CRLF.
            return RawCredentials(text.replace("\r", "")) if "\r" in text else str(path)
    message = f"`nats_credentials`: {path} lacks a user's JWT or a valid seed."
    raise CommandError("invalid_settings", message, "Give a .creds file.")


def _tls(settings: Settings) -> ssl.SSLContext | None:
    authority, own, key = (_file(settings, f"nats_tls_{part}") for part in ("ca", "cert", "key"))
    if not (authority or own or key):
        return None
    try:
        context = ssl.create_default_context(cafile=authority)
        if own or key:
            context.load_cert_chain(own or "", key, password="")
    except OSError as error:
        raise CommandError("invalid_settings", f"A TLS file is unusable: {error}", _TLS) from None
    return context
