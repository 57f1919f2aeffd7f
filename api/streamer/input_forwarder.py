"""Gives a page the viewer's input, and never leaves it in the middle of a drag.

A page left in a drag takes no more input, from anyone. Chrome tells only the frame under the
pointer that a drag has ended, so this module tells the frame where it began.
"""

import math
from contextlib import suppress
from typing import Any

import anyio
import trio

from tabwright import cdp

DRAG_PIXELS = 3
DROP_SECONDS = 0.5
"""How long the page gets to handle a drop before the drag is cancelled."""
CANCEL_DRAG_SECONDS = 1

_NO_DRAG_DATA = {"items": [], "dragOperationsMask": 0}


class InputForwarder:
    def __init__(self, nursery: trio.Nursery, channel: cdp.Channel) -> None:
        self._nursery, self._channel = nursery, channel
        self._pressed: tuple[float, float] | None = None
        self._dragged: tuple[float, float] | None = None
        """The start of a drag that may not have ended."""

    def post(self, method: str, params: dict[str, Any]) -> None:
        self._channel.post(method, **params)
        match params:
            case {"type": "mousePressed", "button": "left", "x": x, "y": y}:
                self._pressed = (x, y)
            case {"type": "mouseMoved", "x": x, "y": y} if self._pressed:
                if math.dist(self._pressed, (x, y)) > DRAG_PIXELS:
                    self._dragged = self._pressed
            case {"type": "mouseReleased", "button": "left"}:
                self._pressed = None
                if self._dragged:
                    self._nursery.start_soon(self._after_drop)

    async def cancel_drag(self) -> None:
        place, self._dragged = self._dragged, None
        if place:
            with (
                anyio.move_on_after(CANCEL_DRAG_SECONDS, shield=True),
                suppress(cdp.Disconnected, cdp.CdpError),
            ):
                await self._channel.send(
                    "Input.dispatchDragEvent",
                    type="dragCancel",
                    x=place[0],
                    y=place[1],
                    data=_NO_DRAG_DATA,
                )

    async def _after_drop(self) -> None:
        await anyio.sleep(DROP_SECONDS)
        if not self._pressed:
            await self.cancel_drag()
