"""The streamer's commands, and the watchdog."""

from collections.abc import Callable
from dataclasses import dataclass, field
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


class _AnswerParams(Value, frozen=True):
    answer_sdp: str
    candidates: tuple[Candidate, ...] = ()


@dataclass
class _Stream:
    peer: "Peer"
    screen: Screen
    scope: anyio.CancelScope = field(default_factory=anyio.CancelScope)
    reason: str = "inactive"
    """The reason given to the viewer, unless a command ends the stream."""


class Streamer:
    def __init__(self, nursery: trio.Nursery, make_peer: Callable[[], "Peer"]) -> None:
        self._nursery, self._make_peer = nursery, make_peer
        self._stream: _Stream | None = None
        self._lock = anyio.Lock()

    async def command(self, method: str, params: dict[str, Any]) -> Reply:
        async with self._lock:
            match method:
                case "connect":
                    return await self._connect(_read(params, _SourceParams))
                case "answer":
                    answer = _read(params, _AnswerParams)
                    await self._running().peer.accept(answer.answer_sdp, answer.candidates)
                case "switch":
                    await self._running().screen.show(_read(params, _SourceParams).cdp_url)
                case "stop":
                    return {"closed": await self.end("stopped")}
                case _:
                    hint = "Use connect, answer, switch or stop."
                    raise CommandError("unknown_method", "There is no such command.", hint)
        return {}

    async def end(self, reason: str) -> bool:
        stream, self._stream = self._stream, None
        if stream:
            stream.scope.cancel()
            await stream.screen.close()
            await stream.peer.close(reason)
        return stream is not None

    def _running(self) -> _Stream:
        if not self._stream:
            raise CommandError("no_stream", "That stream has ended.", "Start a new one.")
        return self._stream

    async def _connect(self, source: _SourceParams) -> Reply:
        def refuse() -> None:
            stream.reason = "forbidden"
            stream.scope.cancel()

        peer = self._make_peer()
        screen = Screen(
            self._nursery,
            peer.show,
            peer.tell,
            refuse if source.web_only else None,
            1 if source.asks_consent else 2,
        )
        stream = _Stream(peer, screen)
        try:
            await stream.screen.show(source.cdp_url)
            offer = await peer.offer(source.ice or ())
        except BaseException:
            await stream.screen.close()
            await peer.close("stopped")
            raise
        await self.end("replaced")
        self._stream = stream
        self._nursery.start_soon(self._forward_input, stream)
        return offer

    async def _forward_input(self, stream: _Stream) -> None:
        """Only pings keep the stream alive, so a viewer who has gone leaves nothing running."""
        with stream.scope, anyio.move_on_after(WATCHDOG_SECONDS) as watchdog:
            while (message := await stream.peer.receive()) is not None:
                if message[:1] == PING:
                    watchdog.deadline = anyio.current_time() + WATCHDOG_SECONDS
                    stream.peer.tell({"type": "pong"})
                elif command := command_of(message, stream.screen.size):
                    stream.screen.post(*command)
        if self._stream is stream:
            await self.end(stream.reason)


def _read(params: dict[str, Any], kind: type[T]) -> T:
    try:
        return msgspec.convert(params, kind)
    except msgspec.ValidationError as error:
        raise CommandError("invalid_params", str(error), "See docs/viewer.md.") from None
