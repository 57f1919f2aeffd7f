"""Taking turns with the other processes that share a home."""

import os
import socket
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import anyio

from tabwright.actors.runtime.bus import Bus
from tabwright.messages.errors import CommandError
from tabwright.messages.library import Claim, Disclaim

REGISTRY_SECONDS = 30
_POLL_SECONDS = 0.05


def new_holder() -> str:
    """It names this process, so that others on the machine can see when it has died."""
    return f"{socket.gethostname()} {os.getpid()} {uuid.uuid4().hex}"


@asynccontextmanager
async def exclusively(bus: Bus, name: str) -> AsyncIterator[None]:
    """Wait until nobody else, in any process, holds `name`; then hold it."""
    holder = new_holder()
    try:
        # Polled, because SQLite cannot wake one process for another's write.
        while not await bus.ask("registry", Claim(name, holder), REGISTRY_SECONDS):  # noqa: ASYNC110
            await anyio.sleep(_POLL_SECONDS)
        yield
    finally:
        with anyio.CancelScope(shield=True), suppress(CommandError):  # it runs out by itself
            await bus.ask("registry", Disclaim(name, holder), REGISTRY_SECONDS)
