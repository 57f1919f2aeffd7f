"""`tabwright worker`: an engine that takes its calls from the fleet's queue."""

import asyncio
import os
import signal
import socket
from collections.abc import AsyncIterator
from functools import partial
from typing import Any

import anyio
from anyio.abc import TaskGroup
from nats.aio.msg import Msg

from tabwright.actors.runtime.bridge import call_on
from tabwright.actors.system.root import System
from tabwright.actors.system.thread import ThreadedSystem
from tabwright.core.settings import Settings
from tabwright.fleet.assignments import AssignmentHandler, quietly
from tabwright.fleet.presence import Beacon
from tabwright.fleet.server import Remark, connected
from tabwright.fleet.shared_store import SharedStore
from tabwright.fleet.streams import CHECK_SECONDS, Reader, Streams
from tabwright.fleet.work_slots import WorkSlots
from tabwright.messages.fleet import CatchUp

STOP_SECONDS = 30
"""For the calls in hand, once it is told to stop."""
NO_BROWSER_SECONDS = 5
"""A worker that fails at once would otherwise empty the queue before the others could."""


async def work(settings: Settings, labels: tuple[str, ...], remark: Remark) -> dict[str, Any]:
    """Until SIGINT or SIGTERM."""
    async with connected(settings, remark) as server:
        await (streams := Streams(server, settings.fleet_name)).open()
        commons, loop = SharedStore(streams), asyncio.get_running_loop()
        engine = ThreadedSystem(settings, fleet=partial(call_on, loop, commons.answer))
        try:
            await engine.started()
            await engine.run(partial(System.command, method="tab_list", params={}))
            await engine.run(lambda system: system.bus.ask("fleet", CatchUp(), 3600))
            return await _Worker(streams, commons, engine, settings, labels).run()
        finally:
            await engine.aclose()
    raise AssertionError("only the end of the block cancels it")


async def _cancel_at_next(signals: AsyncIterator[object], scope: anyio.CancelScope) -> None:
    await anext(signals)
    scope.cancel()


class _Worker:
    def __init__(
        self,
        streams: Streams,
        commons: SharedStore,
        engine: ThreadedSystem,
        settings: Settings,
        labels: tuple[str, ...],
    ) -> None:
        self._streams, self._commons, self._labels = streams, commons, labels
        self._name, self._floor = (
            f"{socket.gethostname()}:{os.getpid()}",
            WorkSlots(settings.max_tabs),
        )
        self._desk = AssignmentHandler(streams, engine, self._floor, settings, self._name)
        self._beacon = Beacon(streams, self._name, labels, settings.max_tabs)
        self._in_hand: dict[int, Msg] = {}
        self._stopping, self._resting_until = False, 0.0

    async def run(self) -> dict[str, Any]:
        streams, remark = self._streams, self._streams.server.remark
        readers = [
            await streams.reader(streams.assignments, await streams.queue_of(label))
            for label in ("", *self._labels)
        ]
        await self._beat()
        with anyio.open_signal_receiver(signal.SIGINT, signal.SIGTERM) as signals:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(self._keep_alive)
                tasks.start_soon(self._keep_assignments)
                remark(f"The worker {self._name} is ready, on {streams.server.name}.")
                async with anyio.create_task_group() as pulls:
                    for reader in readers:
                        pulls.start_soon(self._pull, reader, tasks)
                    await anext(signals)
                    remark("Stopping, after the calls in hand. Ctrl-C again leaves them to others.")
                    tasks.start_soon(_cancel_at_next, signals, tasks.cancel_scope)
                    self._stopping = True
                    tasks.cancel_scope.deadline = anyio.current_time() + STOP_SECONDS
                await self._floor.empty()
                tasks.cancel_scope.cancel()
        with anyio.move_on_after(2):
            await self._beacon.leave()
        return {"succeeded": self._beacon.succeeded, "failed": self._beacon.failed}

    async def _pull(self, reader: Reader, tasks: TaskGroup) -> None:
        """A pull is never cut short, or what it brings would wait for its lease to run out."""
        while True:
            await self._floor.room()
            if self._stopping:
                return
            if anyio.current_time() < self._resting_until:
                await anyio.sleep(0.2)
            elif delivery := await reader.next():
                self._floor.take()
                self._in_hand[id(delivery)] = delivery
                tasks.start_soon(self._serve, delivery)

    async def _serve(self, delivery: Msg) -> None:
        try:
            if result := await self._desk.serve(delivery):
                self._beacon.succeeded += not result.reason
                self._beacon.failed += bool(result.reason)
                if result.reason == "no_browser":
                    self._resting_until = anyio.current_time() + NO_BROWSER_SECONDS
        finally:
            del self._in_hand[id(delivery)]
            self._floor.give_back()

    async def _keep_assignments(self) -> None:
        while True:
            await anyio.sleep(CHECK_SECONDS)
            for delivery in list(self._in_hand.values()):
                await quietly(delivery.in_progress)

    async def _keep_alive(self) -> None:
        while True:
            await anyio.sleep(CHECK_SECONDS)
            await self._commons.renew()
            await self._beat()

    async def _beat(self) -> None:
        if (ahead := await self._beacon.beat(self._floor.busy)) is not None:
            self._commons.clock_ahead = ahead
