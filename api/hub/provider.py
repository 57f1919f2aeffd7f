"""Keeps the daemon connected to the hub, and reports the connection's state."""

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
        self._stream: HubStream | None = None
        self._left_out: set[str] = set()

    def status(self) -> dict[str, Any]:
        return self._about | {
            "state": self._state,
            "clips": list(self._stream.clips) if self._stream else [],
            "left_out": sorted(self._left_out),
            "error": self._error and self._error.to_dict(),
        }

    async def run(self) -> None:
        """Runs until cancelled. Never raises, since the daemon has its own callers to serve."""
        try:
            address = address_of(self._settings)
            require("hub")
            with open_log(self._settings, self._system.bus.seq) as log:
                await self._stay_connected(address, log.bind(actor="hub"))
        except CommandError as error:
            self._set_state("off", error)

    async def _stay_connected(self, address: HubAddress, log: FilteringBoundLogger) -> NoReturn:
        pause = FIRST_PAUSE
        while True:
            error = await self._attempt(address, log)
            # Reset the back-off only after a lasting connection, not one that was dropped at once.
            if self._state == "connected" and trio.current_time() - self._since > LONGEST_PAUSE:
                pause = FIRST_PAUSE
                self._left_out.clear()
            # One alias that another provider has would otherwise keep all our clips off the hub.
            taken = set(_TAKEN.findall(error.message)) - self._left_out - {BROWSER}
            if taken:
                self._left_out |= taken
                log.warning("clip_left_out", alias=", ".join(taken))
                self._set_state("connecting", None)
                continue
            if self._error is None or self._error.code != error.code:
                log.warning(error.code, error=error.message)
            self._set_state("retrying", error)
            await trio.sleep(pause * random.uniform(0.7, 1))
            pause = min(2 * pause, LONGEST_PAUSE)

    async def _attempt(self, address: HubAddress, log: FilteringBoundLogger) -> CommandError:
        # The daemon forks only to start programs, and gRPC's fork handlers can hang just then.
        os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
        try:
            from tabwright.hub.channel import open_channel

            async with open_channel(address) as channel:
                stream = HubStream(self._system, self._settings, log, channel, self._left_out)
                await stream.register(address)
                self._stream = stream
                self._set_state("connected", None)
                await stream.serve()
        except CommandError as error:
            return error
        except Exception as crash:
            log.error("hub_crashed", exc_info=crash)
            return CommandError("crashed", "Hub mode crashed.", "See the daemon's log.")
        finally:
            self._stream = None

    def _set_state(self, state: str, error: CommandError | None) -> None:
        self._error = error
        if state != self._state:
            self._state, self._since = state, trio.current_time()
            detail = {"state": state, "error": error and error.message}
            self._system.bus.publish("hub", "hub_state", detail)
