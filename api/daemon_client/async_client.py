"""The daemon's commands, for async code."""

import json
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from typing import Any

import anyio
from anyio.abc import SocketStream
from anyio.streams.buffered import BufferedByteReceiveStream

from tabwright.core.errors import CommandError
from tabwright.daemon_client.connection import LOST, DaemonConnection, caller, request_bytes
from tabwright.daemon_client.launcher import connect_or_start
from tabwright.messages.tab_commands import Reply

Progress = Callable[[Reply], Awaitable[None]]

_LINE_BYTES = 2**30


class DaemonClient:
    """Starts the daemon whenever none runs. Cancelling a command cancels it there too."""

    def __init__(self, home: str, batch: Mapping[str, str] | None = None) -> None:
        """`batch` is what `activity` is to list its calls under."""
        self._home, self._batch, self._has_connected = home, batch, False

    async def summarise(self, summary: Mapping[str, Any]) -> None:
        """Tells the daemon how the batch has ended. That is not worth starting one for."""
        with anyio.move_on_after(2), suppress(CommandError, OSError):
            if self._has_connected:
                await self._send(DaemonConnection(self._home), "summary", summary)

    async def command(
        self, method: str, params: Mapping[str, Any], progress: Progress | None = None
    ) -> Reply:
        """`progress` gets each event that the command leads to. Raises `CommandError`."""
        connection, self._has_connected = await self._connect(), True
        return await self._send(connection, method, params, progress)

    async def _send(
        self,
        connection: DaemonConnection,
        method: str,
        params: Mapping[str, Any],
        progress: Progress | None = None,
    ) -> Reply:
        relayed = {"method": method, "params": params, "batch": self._batch, **caller()}
        body = {"method": "relay", "params": relayed}
        request = request_bytes(connection.daemon_info, "POST", "/command", body)
        try:
            stream = await SocketStream.from_socket(connection.socket)
        except ValueError:  # it is no longer connected
            connection.close()
            raise CommandError.from_dict(LOST) from None
        async with stream:
            lines = BufferedByteReceiveStream(stream)
            with suppress(anyio.BrokenResourceError, anyio.IncompleteRead):
                await stream.send(request)
                await lines.receive_until(b"\r\n\r\n", _LINE_BYTES)
                while True:
                    part = json.loads(await lines.receive_until(b"\n", _LINE_BYTES))
                    if "error" in part:
                        raise CommandError.from_dict(part["error"])
                    if "result" in part:
                        reply: Reply = part["result"]
                        return reply
                    if progress and "progress" in part:
                        await progress(part["progress"])
        raise CommandError.from_dict(LOST)

    async def _connect(self) -> DaemonConnection:
        try:
            return DaemonConnection(self._home)
        except OSError:
            return await anyio.to_thread.run_sync(connect_or_start, self._home)
