"""The streamer's commands, and the watchdog."""

import itertools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import anyio
import msgspec
import trio

from tabwright.core.errors import CommandError
from tabwright.core.settings import IceServer
from tabwright.messages.base import Value
from tabwright.messages.streams import Candidate
from tabwright.messages.tab_commands import Reply
from tabwright.streamer.input_events import PING, command_of
from tabwright.streamer.relay import Relay
from tabwright.streamer.screen import Screen

if TYPE_CHECKING:
    from tabwright.streamer.peer import Peer

T = TypeVar("T")

WATCHDOG_SECONDS = 45


class _SourceParams(Value, frozen=True, rename="camel"):
    cdp_url: str
    ice: tuple[IceServer, ...] | None = None
    web_only: bool = False
    asks_consent: bool = False
    stream: str = ""
    video: bool = True


class _RelayParams(Value, frozen=True):
    stream: str
    input: tuple[str, ...] = ()


class _AnswerParams(Value, frozen=True):
    answer_sdp: str
    candidates: tuple[Candidate, ...] = ()


class _Stream:
    def __init__(self, nursery: trio.Nursery, source: _SourceParams, peer: "Peer | None") -> None:
        self.id, self.peer, self.relay = source.stream, peer, Relay()
        self.scope = anyio.CancelScope()
        self.reason = "inactive"
        """The reason given to the viewer, unless a command ends the stream."""
        self._links: list[Relay | Peer] = [self.relay, peer] if peer else [self.relay]
        self._numbers = itertools.count(1)
        refuse = self._refuse if source.web_only else None
        self.screen = Screen(
            nursery, self._show, self.tell, refuse, 1 if source.asks_consent else 2
        )

    def tell(self, notice: dict[str, Any]) -> None:
        """Numbered, as the viewer may get it by both links."""
        numbered = notice | {"n": next(self._numbers)}
        for link in self._links:
            link.tell(numbered)

    async def close(self, reason: str) -> None:
        self.scope.cancel()
        self.relay.tell({"type": "closed", "reason": reason})
        await self.screen.close()
        if self.peer:
            await self.peer.close(reason)

    def _show(self, jpeg: bytes) -> None:
        for link in self._links:
            link.show(jpeg)

    def _refuse(self) -> None:
        self.reason = "forbidden"
        self.scope.cancel()


class Streamer:
    def __init__(self, nursery: trio.Nursery, make_peer: Callable[[], "Peer"]) -> None:
        self._nursery, self._make_peer = nursery, make_peer
        self._stream: _Stream | None = None
        self._last_end = ("", "")
        self._lock = anyio.Lock()

    async def command(self, method: str, params: dict[str, Any]) -> Reply:
        if method in ("pull", "push"):
            return await self._relay(method, _read(params, _RelayParams))
        async with self._lock:
            match method:
                case "connect":
                    return await self._connect(_read(params, _SourceParams))
                case "answer":
                    answer = _read(params, _AnswerParams)
                    if not (peer := self._running().peer):
                        raise CommandError("invalid_params", "It has no video.", "Use pull.")
                    await peer.accept(answer.answer_sdp, answer.candidates)
                case "switch":
                    await self._running().screen.show(_read(params, _SourceParams).cdp_url)
                case "stop":
                    return {"closed": await self.end("stopped")}
                case _:
                    hint = "Use connect, answer, switch, pull, push or stop."
                    raise CommandError("unknown_method", "There is no such command.", hint)
        return {}

    async def end(self, reason: str) -> bool:
        stream, self._stream = self._stream, None
        if stream:
            self._last_end = (stream.id, reason)
            await stream.close(reason)
        return stream is not None

    async def _relay(self, method: str, asked: _RelayParams) -> Reply:
        if not (stream := self._stream) or stream.id != asked.stream:
            reason = self._last_end[1] if self._last_end[0] == asked.stream else "replaced"
            return {"picture": None, "notices": [{"type": "closed", "reason": reason}]}
        for message in asked.input:
            stream.relay.push(message.encode())
        return await stream.relay.pull() if method == "pull" else {}

    def _running(self) -> _Stream:
        if not self._stream:
            raise CommandError("no_stream", "That stream has ended.", "Start a new one.")
        return self._stream

    async def _connect(self, source: _SourceParams) -> Reply:
        stream = _Stream(self._nursery, source, self._make_peer() if source.video else None)
        try:
            await stream.screen.show(source.cdp_url)
            offer = await stream.peer.offer(source.ice or ()) if stream.peer else {}
        except BaseException:
            await stream.close("stopped")
            raise
        await self.end("replaced")
        self._stream = stream
        self._nursery.start_soon(self._forward_input, stream)
        return offer

    async def _forward_input(self, stream: _Stream) -> None:
        """Only pings keep the stream alive, so a viewer who has gone leaves nothing running."""

        async def from_peer(peer: "Peer") -> None:
            while (message := await peer.receive()) is not None:
                stream.relay.push(message)
            if not stream.relay.is_in_use:
                stream.scope.cancel()

        with stream.scope, anyio.move_on_after(WATCHDOG_SECONDS) as watchdog:
            async with anyio.create_task_group() as tasks:
                if stream.peer:
                    tasks.start_soon(from_peer, stream.peer)
                async for message in stream.relay.input:
                    if message[:1] == PING:
                        watchdog.deadline = anyio.current_time() + WATCHDOG_SECONDS
                        stream.tell({"type": "pong"})
                    elif command := command_of(message, stream.screen.size):
                        stream.screen.post(*command)
        if self._stream is stream:
            await self.end(stream.reason)


def _read(params: dict[str, Any], kind: type[T]) -> T:
    try:
        return msgspec.convert(params, kind)
    except msgspec.ValidationError as error:
        raise CommandError("invalid_params", str(error), "See docs/viewer.md.") from None
