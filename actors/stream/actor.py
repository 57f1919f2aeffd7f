"""The stream actor."""

import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import anyio
import msgspec

from tabwright.actors.runtime import Actor, Context
from tabwright.actors.stream.child import Child
from tabwright.core.deadline import time_left
from tabwright.core.errors import CommandError
from tabwright.core.extras import require
from tabwright.messages.base import Message
from tabwright.messages.streams import (
    Show,
    StreamAnswer,
    StreamClose,
    StreamPull,
    StreamPush,
    StreamStart,
    StreamSwitch,
)
from tabwright.messages.tab_commands import Reply

_HUNG_SECONDS = 10


class StreamActor(Actor):
    concurrency = 16

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._child: Child | None = None
        self._stream: str | None = None
        self._turn = anyio.Lock()

    @asynccontextmanager
    async def lifespan(self) -> AsyncIterator[None]:
        async with anyio.create_task_group() as self._tasks:
            try:
                yield
            finally:
                await self._end_child()

    async def receive(self, message: Message[Any]) -> object:
        if not isinstance(message, StreamPull | StreamPush):
            async with self._turn:  # there is one stream at a time
                return await self._change(message)
        if not self._child:
            raise CommandError("no_stream", "That stream has ended.", "Start a new one.")
        if isinstance(message, StreamPull):
            return await self._command(self._child, "pull", stream=message.stream)
        return await self._command(self._child, "push", stream=message.stream, input=message.input)

    async def _change(self, message: Message[Any]) -> object:
        match message:
            case Show(StreamStart(video=video), located):
                if video:
                    require("view")
                if located.asks_consent:
                    self.publish("consent_needed")
                self._stream, ice = None, msgspec.to_builtins(self.settings.ice_servers)
                # A hub's caller could lead the tab back to a file, and would go on seeing it.
                web_only = bool(self.settings.hub_url) and not self.settings.trust_remote
                source = {"cdpUrl": located.cdp_url, "asksConsent": located.asks_consent}
                source |= {"stream": (stream := secrets.token_hex(8)), "video": video}
                offer = await self._command(
                    await self._started(), "connect", **source, ice=ice, webOnly=web_only
                )
                self._stream = stream
                return offer | {"stream": self._stream, "ice": list(ice)}
            case Show(StreamSwitch(stream=stream), located):
                child = self._child_for(stream)
                return await self._command(child, "switch", cdpUrl=located.cdp_url)
            case StreamAnswer(answer_sdp=sdp, candidates=candidates, stream=stream):
                child = self._child_for(stream)
                return await self._command(child, "answer", answer_sdp=sdp, candidates=candidates)
            case StreamClose(stream=stream):
                if not (self._child and self._stream and stream in (None, self._stream)):
                    return {"closed": False}
                self._stream = None
                return await self._command(self._child, "stop")
        return await super().receive(message)

    def _child_for(self, stream: str | None) -> Child:
        if not (self._child and self._stream and stream in (None, self._stream)):
            raise CommandError("no_stream", "That stream has ended.", "Start a new one.")
        return self._child

    async def _command(self, child: Child, method: str, **params: Any) -> Reply:
        can_detect_hang = time_left() > _HUNG_SECONDS
        try:
            with anyio.move_on_after(time_left() - can_detect_hang):
                return await child.command(method, **params)
        except CommandError as error:
            if error.code == "stream_lost":
                await self._end_child()
            raise
        await self._end_child()  # or a hung streamer would refuse every viewer from now on
        raise CommandError("timeout", "The streamer did not answer.", "Connect again.")

    async def _started(self) -> Child:
        if not self._child:
            self._child = await Child.start(self.settings.stream_addresses)
            self._tasks.start_soon(self._watch, self._child)
        return self._child

    async def _watch(self, child: Child) -> None:
        status = await child.ended()
        if self._child is child:
            self.publish("streamer_ended", status=status)
            await self._end_child()

    async def _end_child(self) -> None:
        child, self._child, self._stream = self._child, None, None
        if child:
            await child.end()
