"""Each worker's heartbeat, and the fleet's status that is put together from them."""

import time
from collections import deque
from contextlib import suppress
from functools import partial
from typing import Any

import msgspec
from nats.errors import Error

from tabwright.core.errors import CommandError
from tabwright.core.settings import Settings
from tabwright.fleet import wire
from tabwright.fleet.server import Remark, connected
from tabwright.fleet.streams import Streams, token
from tabwright.messages.fleet import Presence

BEATS_AVERAGED = 10


class Heartbeat:
    def __init__(self, streams: Streams, name: str, labels: tuple[str, ...], tabs: int) -> None:
        self._streams, self._key, self._who = streams, token(name), (name, labels, tabs)
        self.succeeded = self.failed = 0
        self._counts = deque([(time.monotonic(), 0)], BEATS_AVERAGED)

    async def beat(self, busy: int) -> float | None:
        """Returns how far the server's clock is ahead, if the exchange was quick enough to tell."""
        streams, (since, then) = self._streams, self._counts[0]
        self._counts.append((now := time.monotonic(), done := self.succeeded + self.failed))
        rate = round((done - then) / max(now - since, 1), 1)
        data = wire.encode(Presence(*self._who, busy, self.succeeded, self.failed, rate))
        before = time.time()
        await streams.server.persist(partial(streams.buckets["workers"].put, self._key, data))
        after, entry = time.time(), await streams.last("workers", self._key)
        if not (entry and entry.time and after - before < 1):
            return None
        # The server stored the entry between these two moments. Only a time outside them is skew.
        taken = entry.time.timestamp()
        return taken - min(max(taken, before), after)

    async def leave(self) -> None:
        with suppress(Error, OSError):
            await self._streams.buckets["workers"].delete(self._key)


async def present(streams: Streams) -> list[Presence]:
    workers = {}
    async for entry in streams.after("workers", 0):
        try:
            if entry.data:
                workers[entry.subject] = wire.decode(entry.data, Presence)
        except CommandError as error:
            streams.server.remark(error.message)
    return sorted(workers.values(), key=lambda worker: worker.name)


async def status(settings: Settings, remark: Remark) -> dict[str, Any]:
    async with connected(settings, remark) as server:
        await (streams := Streams(server, settings.fleet_name)).open()
        workers = await present(streams)
        consumers = await server.persist(partial(streams.js.consumers_info, streams.assignments))
    queues = [
        {
            "label": (label := consumer.config.description or ""),
            "waiting": consumer.num_pending,
            "running": consumer.num_ack_pending,
            "workers": sum(not label or label in worker.labels for worker in workers),
        }
        for consumer in sorted(consumers, key=lambda each: each.config.description or "")
    ]
    return {
        "per_second": round(sum(worker.per_second for worker in workers), 1),
        "workers": [
            {key: value for key, value in msgspec.to_builtins(worker).items() if key != "version"}
            | {"labels": list(worker.labels)}
            for worker in workers
        ],
        "queues": [q for q in queues if q["waiting"] or q["running"] or q["workers"]],
    }
