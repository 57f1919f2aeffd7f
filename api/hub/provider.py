"""Keeps the daemon on the hub, and knows how that stands."""

import os
import random
import re
from contextlib import suppress
from typing import Any, NoReturn

import trio
from structlog.typing import FilteringBoundLogger

from tabwright.actors.runtime.log import open_log
from tabwright.actors.system.root import System
from tabwright.core.errors import CommandError
from tabwright.core.extras import require
from tabwright.core.settings import Settings
from tabwright.hub.address import HubAddress, address_of
from tabwright.hub.clips import BROWSER
from tabwright.hub.hub_stream import HubStream

FIRST_PAUSE = 0.5
LONGEST_PAUSE = 30

_TAKEN = re.compile(r'clip "([a-z0-9-]+)" already exists')


class Provider:
    def __init__(self, system: System, settings: Settings) -> None:
        self._system, self._settings = system, settings
        self._about: dict[str, str] = {}
        with suppress(CommandError):  # which `run` reports
            address = address_of(settings)
            self._about = {"url": address.url, "name": address.name}
        self._state, self._since = "connecting", trio.current_time()
        self._error: CommandError | None = None
        self._conversation: HubStream | None = None
        self._left_out: set[str] = set()

    def status(self) -> dict[str, Any]:
        return self._about | {
            "state": self._state,
            "clips": list(self._conversation.clips) if self._conversation else [],
            "left_out": sorted(self._left_out),
            "error": self._error and self._error.to_dict(),
        }

    async def run(self) -> None:
        """Until it is cancelled. It never raises, since the daemon has its own callers to serve."""
        try:
            address = address_of(self._settings)
            require("hub")
            with open_log(self._settings, self._system.bus.seq) as log:
                await self._persist(address, log.bind(actor="hub"))
        except CommandError as error:
            self._become("off", error)

    async def _persist(self, address: HubAddress, log: FilteringBoundLogger) -> NoReturn:
        pause = FIRST_PAUSE
        while True:
            error = await self._attempt(address, log)
            # A hub that takes us and drops us at once is no better than one that is down.
            if self._state == "connected" and trio.current_time() - self._since > LONGEST_PAUSE:
                pause = FIRST_PAUSE
                self._left_out.clear()
            # One alias that another provider has would otherwise keep all our clips off the hub.
            taken = set(_TAKEN.findall(error.message)) - self._left_out - {BROWSER}
            if taken:
                self._left_out |= taken
                log.warning("clip_left_out", alias=", ".join(taken))
                self._become("connecting", None)
                continue
            if self._error is None or self._error.code != error.code:
                log.warning(error.code, error=error.message)
            self._become("retrying", error)
            await trio.sleep(pause * random.uniform(0.7, 1))
            pause = min(2 * pause, LONGEST_PAUSE)

    async def _attempt(self, address: HubAddress, log: FilteringBoundLogger) -> CommandError:
        # The daemon forks only to start programs, and gRPC's care for forks can hang just then.
        os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
        try:
            from tabwright.hub.channel import open_channel

            async with open_channel(address) as channel:
                talk = HubStream(self._system, self._settings, log, channel, self._left_out)
                await talk.register(address)
                self._conversation = talk
                self._become("connected", None)
                await talk.serve()
        except CommandError as error:
            return error
        except Exception as crash:
            log.error("hub_crashed", exc_info=crash)
            return CommandError("crashed", "Hub mode crashed.", "See the daemon's log.")
        finally:
            self._conversation = None

    def _become(self, state: str, error: CommandError | None) -> None:
        self._error = error
        if state != self._state:
            self._state, self._since = state, trio.current_time()
            detail = {"state": state, "error": error and error.message}
            self._system.bus.publish("hub", "hub_state", detail)
