"""A viewer's link by commands alone. It serves until WebRTC has connected, if that ever does."""

import base64
import math
from contextlib import suppress
from typing import Any

import anyio
import trio

from tabwright.messages.tab_commands import Reply

WAIT_SECONDS = 1
IN_USE_SECONDS = 10
NOTICES_KEPT = 20
INPUT_QUEUED = 10_000


class Relay:
    def __init__(self) -> None:
        self._arrive, self.input = trio.open_memory_channel[bytes](INPUT_QUEUED)
        self._jpeg = self._sent = b""
        self._notices: list[dict[str, Any]] = []
        self._changed = anyio.Event()
        self._pulled_at = -math.inf

    @property
    def is_in_use(self) -> bool:
        return anyio.current_time() - self._pulled_at < IN_USE_SECONDS

    def show(self, jpeg: bytes) -> None:
        """Only the latest is kept, so a slow link skips pictures and never lags."""
        self._jpeg = jpeg
        if jpeg != self._sent:
            self._changed.set()

    def tell(self, notice: dict[str, Any]) -> None:
        self._notices = [*self._notices[-NOTICES_KEPT:], notice]
        self._changed.set()

    def push(self, message: bytes) -> None:
        with suppress(trio.WouldBlock):
            self._arrive.send_nowait(message)

    async def pull(self) -> Reply:
        self._pulled_at = anyio.current_time()
        with anyio.move_on_after(WAIT_SECONDS):
            await self._changed.wait()
        picture = None if self._jpeg == self._sent else base64.b64encode(self._jpeg).decode()
        reply = {"picture": picture, "notices": self._notices}
        self._sent, self._notices, self._changed = self._jpeg, [], anyio.Event()
        return reply
