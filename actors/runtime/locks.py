"""Taking turns with the other processes that share a home."""

import os
import socket
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import anyio

from tabwright.actors.runtime.bus import Bus
from tabwright.core.errors import CommandError
from tabwright.messages.library import Claim, Disclaim

REGISTRY_SECONDS = 30
_POLL_SECONDS = 0.05


def new_holder() -> str:
    """It names this process, so that others on the machine can see when it has died."""
    return f"{socket.gethostname()} {os.getpid()} {uuid.uuid4().hex}"


@asynccontextmanager
async def exclusively(bus: Bus, name: str, keeper: str = "registry") -> AsyncIterator[None]:
    """Wait until no other process of the home, or of the `"fleet"`, holds `name`; then hold it."""
    holder = new_holder()
    try:
        # Polled: SQLite wakes no process for another's write, nor NATS for an expiry.
        while not await bus.ask(keeper, Claim(name, holder), REGISTRY_SECONDS):  # noqa: ASYNC110
            await anyio.sleep(_POLL_SECONDS)
        yield
    finally:
        with anyio.CancelScope(shield=True), suppress(CommandError):  # it runs out by itself
            await bus.ask(keeper, Disclaim(name, holder), REGISTRY_SECONDS)
