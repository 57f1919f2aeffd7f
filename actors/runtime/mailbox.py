"""An address's bounded queue. It hands each message to a worker that has room for it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import anyio
import trio

from tabwright.actors.runtime.envelope import Envelope


@dataclass(slots=True, eq=False)
class Worker:
    room: int
    start: Callable[[Envelope], None]
    """Starts a handler, which calls the mailbox's `begun` first and its `done` last."""
    scope: trio.CancelScope
    """Once this is cancelled, messages wait for the actor's restart."""


class Mailbox:
    """A sender starts the handler itself if it can, which saves a turn of the loop."""

    def __init__(self, size: int) -> None:
        self._send, self._receive = anyio.create_memory_object_stream[Envelope](size)
        self._workers: list[Worker] = []
        self._may_have_any = False
        # Trio shuffles the tasks that are ready together, so handlers are started one at a time.
        self._is_starting = False

    @property
    def waiting(self) -> int:
        return self._receive.statistics().current_buffer_used

    async def put(self, envelope: Envelope) -> None:
        if not self._may_have_any and (worker := self._free_worker()):
            self._start(worker, envelope)
            return
        try:
            self._send.send_nowait(envelope)
        except anyio.WouldBlock:
            await self._send.send(envelope)
        self._may_have_any = True
        self._hand_on()

    @contextmanager
    def served_by(self, worker: Worker) -> Iterator[None]:
        self._workers.append(worker)
        try:
            self._hand_on()
            yield
        finally:
            self._workers.remove(worker)

    def begun(self) -> None:
        self._is_starting = False
        self._hand_on()

    def done(self, worker: Worker) -> None:
        worker.room += 1
        self._hand_on()

    def close(self) -> list[Envelope]:
        """Returns the messages that no worker has taken."""
        left = []
        with self._send, self._receive:
            while self.waiting:
                left.append(self._receive.receive_nowait())
        return left

    def _free_worker(self) -> Worker | None:
        for worker in () if self._is_starting else self._workers:
            if worker.room and not worker.scope.cancel_called:
                return worker
        return None

    def _hand_on(self) -> None:
        if self._may_have_any and (worker := self._free_worker()):
            try:
                self._start(worker, self._receive.receive_nowait())
            except anyio.WouldBlock:
                self._may_have_any = False

    def _start(self, worker: Worker, envelope: Envelope) -> None:
        worker.room -= 1
        self._is_starting = True
        worker.start(envelope)
