"""One assignment at a worker, from its delivery to its report."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any

from msgspec.structs import replace
from nats.aio.msg import Msg
from nats.errors import Error

from tabwright.access.restrictions import restrict
from tabwright.actors.system.root import System
from tabwright.actors.system.thread import ThreadedSystem
from tabwright.bulk.retries import LocalRetrier
from tabwright.core.errors import CommandError, Trait, has_trait, invalid, unconfirmed
from tabwright.core.settings import MAX_SECONDS, Settings
from tabwright.fleet import wire
from tabwright.fleet.streams import Streams, token
from tabwright.fleet.work_slots import WorkSlots
from tabwright.messages.fleet import Assignment, CatchUp, Deferred, Report, ShareMember
from tabwright.messages.request import Result, failed, sends_write

STRIKES = 2
"""How many workers may die while running an assignment alone, before it is failed."""
REDELIVERY_SECONDS = 5
"""The delay before an assignment that this worker cannot decode is offered again."""


async def best_effort(signal: Callable[[], Awaitable[object]]) -> None:
    """Send an acknowledgement. If it is lost, the message is only delivered again."""
    with suppress(Error, OSError):
        await signal()


class AssignmentHandler:
    def __init__(
        self,
        streams: Streams,
        engine: ThreadedSystem,
        slots: WorkSlots,
        settings: Settings,
        name: str,
    ) -> None:
        self._streams, self._engine, self._slots = streams, engine, slots
        self._settings, self._name = settings, name

    async def serve(self, delivery: Msg) -> Result | None:
        run = delivery.subject.rpartition(".")[2]
        try:
            assignment = wire.decode(delivery.data, Assignment)
        except CommandError as error:
            self._streams.server.remark(f"{error.message} It stays in the queue. {error.hint}")
            error.message = f"The worker {self._name}: {error.message}"
            await self._send(run, Report("", failed(error, 0, exploring=False)))
            await best_effort(partial(delivery.nak, REDELIVERY_SECONDS))
            return None
        # A redelivered assignment may be what killed a worker, so it runs with no other beside it.
        is_repeat = assignment.again or delivery.metadata.num_delivered > 1
        async with self._slots.working(alone=is_repeat):
            report = await (
                self._run_redelivered(assignment) if is_repeat else self._run_call(assignment)
            )
        await self._send(run, report)
        await best_effort(delivery.ack)
        return report.result

    async def _run_redelivered(self, assignment: Assignment) -> Report:
        if sends_write(assignment.call.request):
            error = unconfirmed("A worker was lost while it may have had the request.")
            return Report(assignment.id, failed(error, 0, exploring=False), wrote=True)
        unknown = self._lost("A worker was lost while it may have run a member that writes.")
        if await self._may_have_written(assignment, unknown):
            return Report(assignment.id, unknown)
        streams, key = self._streams, token(assignment.id)
        last, bucket = await streams.last("strikes", key), streams.buckets["strikes"]
        if len(strikes := (last and last.data) or b"") >= STRIKES:
            result = self._lost(f"{STRIKES + 1} workers ended while they worked on this request.")
            return Report(assignment.id, result)
        await streams.server.persist(partial(bucket.put, key, strikes + b"x"))
        report = await self._run_call(assignment)
        await streams.server.persist(partial(bucket.delete, key))
        return report

    async def _run_call(self, assignment: Assignment) -> Report:
        try:
            if not isinstance(request := assignment.call.request, dict):
                raise invalid("The request is not an object.", "Correct it.")
            request = restrict("call", request, self._settings)
        except CommandError as error:
            return Report(assignment.id, failed(invalid(error.message, error.hint), 0, False))

        async def work(system: System) -> tuple[Result, int]:
            await system.bus.ask("fleet", CatchUp(assignment.revision), MAX_SECONDS)
            result = await system.call(request)
            if system.supervisor.failure:
                raise system.supervisor.failure
            if result.reason or not result.member:
                return result, 0
            revision = await system.bus.ask("fleet", ShareMember(result.member), MAX_SECONDS)
            teaches = request.get("examples") or request.get("example_pages")
            if revision is None and teaches:  # the other workers would guess
                message = f"The fleet could not take {result.member} from the worker {self._name}."
                hint = "Raise the server's max_payload, and run the same tabwright everywhere."
                error = CommandError("unsupported", message, hint)
                return failed(error, result.seq, False, result.member), 0
            return result, revision or 0

        result, revision = await self._engine.run(work)
        if has_trait(result.reason, Trait.NEEDS_PERSON | Trait.BROWSER_GONE):
            result = replace(result, hint=f"On the worker {self._name}: {result.hint}")
        wrote = has_trait(result.reason, Trait.NOT_THE_PAGE) and await self._may_have_written(
            assignment, result
        )
        return Report(assignment.id, result, revision, wrote, isinstance(result, Deferred))

    async def _may_have_written(self, assignment: Assignment, result: Result) -> bool:
        async def command(method: str, params: dict[str, Any]) -> dict[str, Any]:
            return await self._engine.run(partial(System.command, method=method, params=params))

        request = assignment.call.request
        retrier = LocalRetrier(command, 0)
        return isinstance(request, dict) and await retrier.may_have_written(request, result)

    def _lost(self, message: str) -> Result:
        hint = "See the workers' logs. `--retry-failed` asks again."
        return failed(CommandError("worker_lost", message, hint), 0, exploring=False)

    async def _send(self, run: str, report: Report) -> None:
        streams, server = self._streams, self._streams.server
        subject = streams.report_subject(run)
        for data, headers in wire.parts_of(wire.encode(report), server.client.max_payload):
            await server.persist(partial(streams.js.publish, subject, data, headers=headers))
