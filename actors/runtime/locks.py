"""Locks between the processes that share a home, or the workers of a fleet."""

import os
import socket
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import anyio

from tabwright.actors.runtime.bus import Bus
from tabwright.core.errors import CommandError
from tabwright.messages.library import AcquireLock, ReleaseLock

REGISTRY_SECONDS = 30
_POLL_SECONDS = 0.05


def new_holder() -> str:
    """A lock holder's id. It has the pid, so that other processes can tell when it has died."""
    return f"{socket.gethostname()} {os.getpid()} {uuid.uuid4().hex}"


@asynccontextmanager
async def exclusively(bus: Bus, name: str, keeper: str = "registry") -> AsyncIterator[None]:
    """Wait until no other process of the home, or of the `"fleet"`, holds `name`; then hold it."""
    holder = new_holder()
    try:
        # Polled: SQLite wakes no process for another's write, nor NATS for an expiry.
        while not await bus.ask(keeper, AcquireLock(name, holder), REGISTRY_SECONDS):  # noqa: ASYNC110
            await anyio.sleep(_POLL_SECONDS)
        yield
    finally:
        with anyio.CancelScope(shield=True), suppress(CommandError):  # a lease also expires
            await bus.ask(keeper, ReleaseLock(name, holder), REGISTRY_SECONDS)
