"""`tabwright worker`: an engine that takes its calls from the fleet's queue."""

import asyncio
import os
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
from tabwright.bulk.work import bulk_work
from tabwright.core.settings import Settings
from tabwright.core.stop_signals import stop_signals
from tabwright.fleet.assignments import AssignmentHandler, best_effort
from tabwright.fleet.presence import Heartbeat
from tabwright.fleet.server import Remark, connected
from tabwright.fleet.shared_store import SharedStore
from tabwright.fleet.streams import CHECK_SECONDS, Reader, Streams
from tabwright.fleet.work_slots import WorkSlots
from tabwright.messages.fleet import CatchUp

STOP_SECONDS = 30
"""How long the running calls get to finish, once the worker is told to stop."""
NO_BROWSER_SECONDS = 5
"""The rest after a `no_browser` failure, or this worker would drain the queue with failures."""


async def work(settings: Settings, labels: tuple[str, ...], remark: Remark) -> dict[str, Any]:
    """Run a worker until SIGINT or SIGTERM."""
    async with connected(settings, remark) as server:
        await (streams := Streams(server, settings.fleet_name)).open()
        store, loop = SharedStore(streams), asyncio.get_running_loop()
        engine = ThreadedSystem(
            settings, fleet=partial(call_on, loop, store.answer), bulk=bulk_work
        )
        try:
            await engine.started()
            await engine.run(partial(System.command, method="tab_list", params={}))
            await engine.run(lambda system: system.bus.ask("fleet", CatchUp(), 3600))
            return await _Worker(streams, store, engine, settings, labels).run()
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
        store: SharedStore,
        engine: ThreadedSystem,
        settings: Settings,
        labels: tuple[str, ...],
    ) -> None:
        self._streams, self._store, self._labels = streams, store, labels
        self._name, self._slots = (
            f"{socket.gethostname()}:{os.getpid()}",
            WorkSlots(settings.max_tabs),
        )
        self._handler = AssignmentHandler(streams, engine, self._slots, settings, self._name)
        self._heartbeat = Heartbeat(streams, self._name, labels, settings.max_tabs)
        self._in_flight: dict[int, Msg] = {}
        self._stopping, self._resting_until = False, 0.0

    async def run(self) -> dict[str, Any]:
        streams, remark = self._streams, self._streams.server.remark
        readers = [
            await streams.reader(streams.assignments, await streams.queue_of(label))
            for label in ("", *self._labels)
        ]
        await self._beat()
        with stop_signals() as signals:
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
                await self._slots.wait_until_empty()
                tasks.cancel_scope.cancel()
        with anyio.move_on_after(2):
            await self._heartbeat.leave()
        return {"succeeded": self._heartbeat.succeeded, "failed": self._heartbeat.failed}

    async def _pull(self, reader: Reader, tasks: TaskGroup) -> None:
        """A pull is never cancelled, or its message would be stuck until its lease expires."""
        while True:
            await self._slots.wait_for_room()
            if self._stopping:
                return
            if anyio.current_time() < self._resting_until:
                await anyio.sleep(0.2)
            elif delivery := await reader.next():
                self._slots.take()
                self._in_flight[id(delivery)] = delivery
                tasks.start_soon(self._serve, delivery)

    async def _serve(self, delivery: Msg) -> None:
        try:
            if result := await self._handler.serve(delivery):
                self._heartbeat.succeeded += not result.reason
                self._heartbeat.failed += bool(result.reason)
                if result.reason == "no_browser":
                    self._resting_until = anyio.current_time() + NO_BROWSER_SECONDS
        finally:
            del self._in_flight[id(delivery)]
            self._slots.give_back()

    async def _keep_assignments(self) -> None:
        while True:
            await anyio.sleep(CHECK_SECONDS)
            for delivery in list(self._in_flight.values()):
                await best_effort(delivery.in_progress)

    async def _keep_alive(self) -> None:
        while True:
            await anyio.sleep(CHECK_SECONDS)
            await self._store.renew()
            await self._beat()

    async def _beat(self) -> None:
        if (ahead := await self._heartbeat.beat(self._slots.busy)) is not None:
            self._store.clock_ahead = ahead
