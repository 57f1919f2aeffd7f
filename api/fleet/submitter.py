"""Sends a batch's calls to the fleet's workers, and collects their reports."""

import itertools
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from functools import partial

import anyio
from msgspec.structs import asdict, replace
from nats.errors import Error
from nats.js.errors import NotFoundError

from tabwright.bulk.inputs import Plain
from tabwright.bulk.retries import Retrier
from tabwright.core.errors import invalid
from tabwright.core.settings import Settings
from tabwright.fleet import wire
from tabwright.fleet.assignments import best_effort
from tabwright.fleet.presence import present
from tabwright.fleet.server import Remark, connected
from tabwright.fleet.streams import Reader, Streams
from tabwright.messages.commands import Call
from tabwright.messages.fleet import Assignment, Deferred, Report
from tabwright.messages.request import Result, failed

SILENCE_SECONDS = 5
"""After this long with no report, the submitter checks for missing workers and lost calls."""


@dataclass
class _Awaited:
    assignment: Assignment
    queue_seq: int = 0
    """The assignment's sequence number in the queue. Zero until the server has confirmed it."""
    may_have_arrived: bool = False
    is_missing: bool = False
    report: Report | None = None
    reported: anyio.Event = field(default_factory=anyio.Event)


class Submitter(Retrier):
    def __init__(self, streams: Streams, label: str, retries: int) -> None:
        super().__init__(retries)
        self._streams, self._server, self._label = streams, streams.server, label
        self._run, self._numbers = uuid.uuid4().hex, itertools.count()
        self.store, self.subject = streams.store, streams.assignment_subject(label, self._run)
        self._awaited: dict[str, _Awaited] = {}
        self._revision, self._reports = streams.revision, 0
        self._writers: set[str] = set()
        """The members that may have written. Where the member is unknown, the request's `repr`."""

    def is_transient(self, result: Result) -> bool:
        return super().is_transient(result) or isinstance(result, Deferred)

    async def may_have_written(self, request: Plain, result: Result) -> bool:
        return (result.member or repr(request)) in self._writers

    async def once(self, request: Plain) -> Result:
        assignment = Assignment(f"{self._run}.{next(self._numbers)}", Call(request), self._revision)
        try:
            if len(wire.encode(assignment)) > self._server.client.max_payload - wire.HEADER_ROOM:
                raise ValueError("it is over the server's max_payload")
        except (ValueError, TypeError, RecursionError) as error:
            return failed(invalid(f"The request cannot be sent: {error}.", "Send less."), 0, False)
        awaited = self._awaited[assignment.id] = _Awaited(assignment)
        try:
            await self._submit(awaited)
            await awaited.reported.wait()
        finally:
            del self._awaited[assignment.id]
        assert awaited.report
        if awaited.report.wrote:
            self._writers.add(awaited.report.result.member or repr(request))
        result = awaited.report.result
        return Deferred(**asdict(result)) if awaited.report.deferred else result

    async def _submit(self, awaited: _Awaited) -> None:
        # The server drops a resend with the same id, as when only its acknowledgement was lost. It
        # forgets ids after two minutes, so a resend is also marked `again`.
        headers = {"Nats-Msg-Id": uuid.uuid4().hex}

        async def publish() -> int:
            data = wire.encode(replace(awaited.assignment, again=awaited.may_have_arrived))
            try:
                ack = await self._streams.js.publish(self.subject, data, headers=headers)
            except (TimeoutError, OSError):
                awaited.may_have_arrived = True
                raise
            awaited.may_have_arrived = True
            return ack.seq

        awaited.queue_seq = await self._server.persist(publish)

    async def open(self) -> None:
        streams, tasks = self._streams, self._server.tasks
        await streams.realign(self._label, self._run)
        reader = await streams.reader(streams.reports, self._run)
        tasks.start_soon(self._collect, reader)
        tasks.start_soon(self._watch_for_losses)

    async def _collect(self, reader: Reader) -> None:
        assembly = wire.Assembly()
        while True:
            if not (delivery := await reader.next()):
                continue
            if (data := assembly.add(delivery.data, delivery.headers)) is not None:
                report = wire.decode(data, Report)
                self._revision = max(self._revision, report.revision)
                if not report.id:
                    self._server.remark(f"{report.result.error} {report.result.hint}")
                elif (awaited := self._awaited.get(report.id)) and not awaited.report:
                    awaited.report, self._reports = report, self._reports + 1
                    awaited.reported.set()
            await best_effort(delivery.ack)

    async def _watch_for_losses(self) -> None:
        reports = 0
        while True:
            if reports == self._reports:
                ack_floor = await self._streams.realign(self._label, self._run)
                workers = await present(self._streams)
                if not any(self._label in ("", *worker.labels) for worker in workers):
                    wanted = f" with the label {self._label!r}" if self._label else ""
                    self._server.remark(f"No worker{wanted} is running. Waiting for one.")
                for awaited in list(self._awaited.values()):
                    await self._send_again_if_lost(awaited, ack_floor)
            reports = self._reports
            await anyio.sleep(SILENCE_SECONDS)

    async def _send_again_if_lost(self, awaited: _Awaited, ack_floor: int) -> None:
        """Resend an assignment that the server has lost, as it can in a power cut.

        The assignment must be missing twice, since its report may be on the way the first time.
        """
        streams, is_there = self._streams, not awaited.queue_seq
        with suppress(NotFoundError):
            if awaited.queue_seq > ack_floor:
                look = partial(streams.js.get_msg, streams.assignments, awaited.queue_seq)
                found = (await self._server.persist(look)).data or b""
                is_there = f'"{awaited.assignment.id}"'.encode() in found
        if is_there or awaited.report:
            return
        if awaited.is_missing:
            await self._submit(awaited)
        awaited.is_missing = not awaited.is_missing

    async def withdraw_earlier(self, subject: str) -> None:
        """Remove the queued calls of an earlier run that could not withdraw them itself."""
        purge = partial(self._streams.js.purge_stream, self._streams.assignments, subject=subject)
        await self._server.persist(purge)

    async def withdraw(self) -> None:
        """Remove this run's messages. After a kill, workers run them, and the reports expire."""
        streams = self._streams
        with anyio.move_on_after(3, shield=True), suppress(Error, OSError):
            if self._server.client.is_connected:
                await streams.js.purge_stream(streams.assignments, subject=self.subject)
                await streams.js.delete_consumer(streams.reports, self._run)
                await streams.js.purge_stream(
                    streams.reports, subject=streams.report_subject(self._run)
                )


@asynccontextmanager
async def open_submitter(
    settings: Settings, label: str, retries: int, remark: Remark
) -> AsyncIterator[Submitter]:
    async with connected(settings, remark) as server:
        await (streams := Streams(server, settings.fleet_name)).open()
        submitter = Submitter(streams, label, retries)
        try:
            await submitter.open()
            yield submitter
        finally:
            await submitter.withdraw()
