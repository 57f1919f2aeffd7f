"""What workers share through the key-value store: locks, each site's pace, and members."""

import time
from contextlib import aclosing, suppress
from functools import partial
from typing import Any

import anyio
import msgspec
from nats.errors import Error, MaxPayloadError
from nats.js.api import RawStreamMsg
from nats.js.errors import KeyWrongLastSequenceError

from tabwright.core.errors import CommandError
from tabwright.fleet import wire
from tabwright.fleet.streams import Streams, token
from tabwright.messages.base import Message
from tabwright.messages.fleet import MemberCopy, Publish, Since, StampedCopy
from tabwright.messages.library import AcquireLock, ReleaseLock
from tabwright.messages.pace import Delay, ReserveTurn, StorePause

COPIES_AT_ONCE = 50
RELEASE_SECONDS = 2


class SharedStore:
    def __init__(self, streams: Streams) -> None:
        self._streams, self._persist = streams, streams.server.persist
        self._held: dict[str, str] = {}
        self._unreadable_members: set[str] = set()
        """Copies that cannot be decoded, as from a later tabwright. They are never overwritten."""
        self.clock_ahead = 0.0
        """How far the server's clock is ahead. Paces use it, as the machines' clocks may differ."""

    async def answer(self, message: Message[Any]) -> object:
        match message:
            case AcquireLock(name, holder):
                return await self._claim(token(name), holder)
            case ReleaseLock(name, holder):
                await self._disclaim(token(name), holder)
                return 0
            case ReserveTurn() | StorePause():
                return await self._keep_pace(message)
            case Since(revision):
                return await self._since(revision)
            case Publish(copy):
                return await self._publish(copy)
        raise TypeError(f"the fleet does not take {type(message).__name__}")

    async def _compare_and_swap(
        self, bucket: str, key: str, value: bytes, last: RawStreamMsg | None
    ) -> bool:
        """Write, unless the key has been written since `last`."""
        update = self._streams.buckets[bucket].update
        try:
            await self._persist(partial(update, key, value, last.seq if last else 0))
        except KeyWrongLastSequenceError:
            return False
        return True

    async def _claim(self, key: str, holder: str) -> bool:
        if await self._hold(key, holder):
            self._held[key] = holder
        return self._held.get(key) == holder

    async def _hold(self, key: str, holder: str) -> bool:
        last = await self._streams.last("turns", key)
        is_free = not last or last.data in (None, holder.encode())
        return is_free and await self._compare_and_swap("turns", key, holder.encode(), last)

    async def renew(self) -> None:
        for key, holder in list(self._held.items()):
            if await self._hold(key, holder) and self._held.get(key) != holder:
                await self._disclaim(key, holder)  # the lock was released meanwhile

    async def _disclaim(self, key: str, holder: str) -> None:
        if self._held.get(key) == holder:
            del self._held[key]
        with anyio.move_on_after(RELEASE_SECONDS), suppress(Error):  # a lock also expires
            while (last := await self._streams.last("turns", key)) and last.data == holder.encode():
                await self._compare_and_swap("turns", key, b"", last)

    async def _keep_pace(self, message: ReserveTurn | StorePause) -> Delay | None:
        """An entry is a `Delay`, which runs from the moment that the server stored it."""
        key = token(message.site)
        while True:
            left, last = None, await self._streams.last("paces", key)
            if last and last.data and last.time:
                with suppress(msgspec.DecodeError):
                    wait = msgspec.json.decode(last.data, type=Delay)
                    age = max(0, time.time() + self.clock_ahead - last.time.timestamp())
                    left = Delay(wait.seconds - age, wait.cause) if age < wait.seconds else None
            if isinstance(message, ReserveTurn):
                if left or not message.gap:
                    return left
                new = Delay(message.gap, "")
            elif message.cause and not (left and left.seconds >= message.seconds):
                new = Delay(message.seconds, message.cause)
            elif not message.cause and left and left.cause == "blocked":
                new = Delay(0, "")
            else:
                return None
            if await self._compare_and_swap("paces", key, msgspec.json.encode(new), last):
                return None

    async def _since(self, revision: int) -> tuple[int, list[StampedCopy]]:
        copies = []
        async with aclosing(self._streams.after("members", revision)) as entries:
            async for entry in entries:
                revision, key = entry.seq or 0, (entry.subject or "").rpartition(".")[2]
                self._unreadable_members.discard(key)
                try:
                    if entry.data:
                        stamp = _stamp(revision, entry.data)
                        copies.append(StampedCopy(wire.decode(entry.data, MemberCopy), stamp))
                except CommandError as error:
                    self._unreadable_members.add(key)
                    self._streams.server.remark(f"{error.message} It is left as it is.")
                if len(copies) == COPIES_AT_ONCE:
                    break
        return revision, copies

    async def _publish(self, copy: MemberCopy) -> tuple[int, str] | None:
        key, data = token(copy.manifest.id), wire.encode(copy)
        if key in self._unreadable_members:
            return None
        try:
            revision = await self._persist(partial(self._streams.buckets["members"].put, key, data))
        except MaxPayloadError:
            self._streams.server.remark(
                f"{copy.manifest.id} is not shared: it is over the server's max_payload."
            )
            return None
        return revision, _stamp(revision, data)


def _stamp(revision: int, data: bytes) -> str:
    return f"{revision} {token(data.decode(errors='replace'))}"
