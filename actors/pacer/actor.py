"""The pacer actor."""

import math
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any
from weakref import WeakValueDictionary

import anyio

from tabwright.actors.runtime import Actor, Context
from tabwright.core.deadline import time_left
from tabwright.core.errors import CommandError
from tabwright.core.pace import pace_of
from tabwright.messages.base import Message
from tabwright.messages.pace import AwaitTurn, Delay, PauseSite, ReserveTurn, StorePause

LONGEST_PAUSE_SECONDS = 3600
_CALL_RESERVE_SECONDS = 2
"""The least time that a call must have left after a pause, for the wait to be worthwhile."""


class Pacer(Actor):
    concurrency = 4096

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._queues: WeakValueDictionary[str, anyio.Lock] = WeakValueDictionary()
        self._keeper = "fleet" if context.in_fleet else "registry"

    async def receive(self, message: Message[Any]) -> object:
        match message:
            case AwaitTurn(url):
                if pace := pace_of(self.settings, url):
                    await self._await_turn(*pace)
            case PauseSite(url, cause, retry_after):
                if pace := pace_of(self.settings, url):
                    seconds = _retry_after_seconds(retry_after) or self.settings.pause_seconds
                    await self.bus.ask(
                        self._keeper, StorePause(pace[0], seconds, cause), time_left()
                    )
                    if cause:
                        self.publish("site_paused", site=pace[0], seconds=seconds, cause=cause)
            case _:
                return await super().receive(message)
        return None

    async def _await_turn(self, site: str, gap: float) -> None:
        """Turns are not booked ahead, so that a pause also stops the callers already waiting."""
        queue = self._queues.setdefault(site, anyio.Lock())
        while True:
            async with queue:
                while wait := await self.bus.ask(self._keeper, ReserveTurn(site, gap), time_left()):
                    if wait.cause:
                        break
                    await anyio.sleep(wait.seconds)
            if wait is None:
                return
            # A block is not waited out: it needs a person.
            if wait.cause == "blocked" or wait.seconds > time_left() - _CALL_RESERVE_SECONDS:
                raise _paused_error(site, wait)
            await anyio.sleep(wait.seconds)


def _retry_after_seconds(retry_after: str) -> float:
    """Parse `Retry-After`, which is a number of seconds or a date. Zero if it is neither."""
    seconds = 0.0
    with suppress(ValueError, OverflowError):
        text = retry_after.strip()
        seconds = (
            int(text) if text.isdigit() else parsedate_to_datetime(text).timestamp() - time.time()
        )
        seconds = max(seconds, 1)
    return min(seconds, LONGEST_PAUSE_SECONDS)


def _paused_error(site: str, wait: Delay) -> CommandError:
    why = "showed a block or a CAPTCHA" if wait.cause == "blocked" else "asked for a pause"
    return CommandError(
        wait.cause,
        f"{site} has {why}, so it was not asked again.",
        f"Try again in {math.ceil(wait.seconds)} s.",
    )
