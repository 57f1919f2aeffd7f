"""One gRPC stream to the hub, for trio. gRPC's blocking calls wait on threads of their own."""

import re
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import grpc
import trio

from tabwright.core.errors import CommandError
from tabwright.hub import wire
from tabwright.hub.address import HubAddress

_MESSAGE_BYTES = 64 * 2**20
_DENIALS = (grpc.StatusCode.UNAUTHENTICATED, grpc.StatusCode.PERMISSION_DENIED)
_LOOPBACK = re.compile(r"localhost|127(\.[0-9]+){3}|::1")


class HubChannel:
    def __init__(self, address: HubAddress, connection: grpc.Channel) -> None:
        self._address, self._has_received = address, False
        self._outbox, self._unsent = trio.open_memory_channel[bytes](0)
        self._reader = trio.CapacityLimiter(1)  # so that it takes no thread from the engine's share
        stream: Any = connection.stream_stream(wire.METHOD, response_deserializer=wire.decode)
        metadata = [("authorization", f"Bearer {address.token}")] if address.token else []
        self._loop = trio.lowlevel.current_trio_token()
        self._call = stream(self._outgoing(), metadata=metadata)
        self._call.add_done_callback(self._release_senders)

    async def send(self, kind: str, **fields: Any) -> None:
        """Waits while the hub does not read. Only `receive` tells that the stream has ended."""
        with suppress(trio.BrokenResourceError):
            await self._outbox.send(wire.encode(kind, fields))

    async def receive(self) -> tuple[str, dict[str, Any]]:
        try:
            message: tuple[str, dict[str, Any]] | None = await trio.to_thread.run_sync(
                next, self._call, None, abandon_on_cancel=True, limiter=self._reader
            )
        except grpc.RpcError as error:
            raise self._explained(error.code(), error.details() or error.code().name) from None
        if message is None:
            raise self.failure("it closed the stream")
        self._has_received = True
        return message

    def failure(self, cause: str) -> CommandError:
        url = self._address.url
        if self._has_received:
            message = f"The connection to the hub {url} was lost: {cause}."
            return CommandError("hub_lost", message, "If that recurs, see the hub's own log.")
        message = f"The hub {url} cannot be reached: {cause}."
        return CommandError("hub_unreachable", message, "Check the URL, and that the hub is up.")

    def close(self) -> None:
        self._call.cancel()
        self._unsent.close()

    def _explained(self, code: grpc.StatusCode, details: str) -> CommandError:
        text = self._address.quoted(details)
        if code not in _DENIALS:
            return self.failure(text)
        what = "refused the token" if self._address.token else "wants a token"
        return CommandError(
            "hub_unauthorized",
            f"The hub {self._address.url} {what}: {text}.",
            "Give a valid one, in TABWRIGHT_HUB_TOKEN or with --hub-token.",
        )

    def _release_senders(self, _call: object) -> None:
        with suppress(trio.RunFinishedError):
            self._loop.run_sync_soon(self._unsent.close)

    def _outgoing(self) -> Iterator[bytes]:
        with suppress(trio.ClosedResourceError, trio.RunFinishedError, trio.Cancelled):
            while True:
                yield trio.from_thread.run(self._unsent.receive, trio_token=self._loop)


@asynccontextmanager
async def open_channel(address: HubAddress) -> AsyncIterator[HubChannel]:
    target = f"dns:///{address.authority}"
    options = [
        ("grpc.max_receive_message_length", _MESSAGE_BYTES),
        ("grpc.use_local_subchannel_pool", 1),  # or gRPC would add a back-off of its own to ours
        ("grpc.enable_http_proxy", int(not _LOOPBACK.fullmatch(address.host))),
    ]
    connection = (
        grpc.secure_channel(target, grpc.ssl_channel_credentials(), options)
        if address.secure
        else grpc.insecure_channel(target, options)
    )
    try:
        channel = HubChannel(address, connection)
        try:
            yield channel
        finally:
            channel.close()
    finally:
        with trio.CancelScope(shield=True):
            await trio.to_thread.run_sync(connection.close)
