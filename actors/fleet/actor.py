"""The fleet actor. It reaches NATS only through the `Link` that it is given."""

from contextlib import suppress
from typing import Any

import anyio

from tabwright.actors.runtime import Actor, Context
from tabwright.core.deadline import time_left
from tabwright.core.errors import CommandError
from tabwright.messages.base import Message
from tabwright.messages.fleet import (
    CatchUp,
    ImportCopy,
    Link,
    MemberCopy,
    Publish,
    Shared,
    ShareMember,
    Since,
    Unshared,
)
from tabwright.messages.library import AcquireLock, ReleaseLock
from tabwright.messages.pace import ReserveTurn, StorePause

CATCH_UP_SECONDS = 2


class FleetActor(Actor):
    concurrency = 4096

    def __init__(self, context: Context, link: Link) -> None:
        super().__init__(context)
        self._link, self._lock = link, anyio.Lock(fast_acquire=True)
        self._caught_up = self._published = 0
        self._stored: set[str] = set()
        """The members that the fleet has a copy of."""

    async def background(self) -> None:
        while True:
            await anyio.sleep(CATCH_UP_SECONDS)
            with anyio.move_on_after(60), suppress(CommandError):
                await self._catch_up()

    async def receive(self, message: Message[Any]) -> object:
        match message:
            case AcquireLock() | ReleaseLock() | ReserveTurn() | StorePause():
                return await self._link(message)
            case CatchUp(revision):
                if revision is None or revision > self._caught_up:
                    await self._catch_up()
                return None
            case ShareMember():
                is_shared = await self._share(message)
                return max(self._caught_up, self._published) if is_shared else None
        return await super().receive(message)

    async def _catch_up(self) -> None:
        async with self._lock:
            while True:
                revision, copies = await self._link(Since(self._caught_up))
                if revision == self._caught_up:
                    return
                for stamped in copies:
                    self._stored.add(stamped.copy.manifest.id)
                    try:
                        await self.bus.ask("registry", ImportCopy(stamped), time_left())
                    except CommandError as error:
                        if error.code not in ("invalid_request", "pinned"):
                            raise
                        self.log.warning("member_refused", error=error.message)
                self._caught_up = revision

    async def _share(self, message: ShareMember) -> bool:
        if not await self._unshared_copy(member := message.member):
            return True
        if not message.is_new:
            await self._catch_up()
        async with self._lock:  # or a catch-up would import this worker's own copy
            if unshared := await self._unshared_copy(member):
                version, copy = unshared
                if not (published := await self._link(Publish(copy))):
                    return False
                self._published, stamp = published
                self._stored.add(member)
                await self.bus.ask("registry", Shared(member, version, stamp), time_left())
                self.publish("member_shared", member=member, version=version)
        return True

    async def _unshared_copy(self, member: str) -> tuple[int, MemberCopy] | None:
        return await self.bus.ask(
            "registry", Unshared(member, member not in self._stored), time_left()
        )
