"""The base of every actor, and the loop that feeds it."""

import contextvars
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

import trio
from structlog.typing import FilteringBoundLogger

from tabwright.actors.runtime.bus import Bus, current_call, stopped
from tabwright.actors.runtime.envelope import Envelope
from tabwright.actors.runtime.mailbox import Mailbox, Worker
from tabwright.core.errors import CommandError, timed_out
from tabwright.core.settings import Settings
from tabwright.messages.base import Message


class Spawner(Protocol):
    """What an actor may ask of its supervisor."""

    def spawn(self, address: str, *arguments: object) -> None: ...

    def cancel(self, address: str) -> None: ...

    async def stop(self, address: str) -> None: ...

    def is_running(self, address: str) -> bool: ...


@dataclass(frozen=True, slots=True)
class Context:
    """Everything outside itself that an actor can use."""

    address: str
    bus: Bus
    supervisor: Spawner
    settings: Settings
    log: FilteringBoundLogger

    @property
    def in_fleet(self) -> bool:
        return self.supervisor.is_running("fleet")


class Actor:
    """Some state, and one `match` over its messages."""

    concurrency: ClassVar[int] = 1
    """How many messages the actor handles at once, each in a child task."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.bus = context.bus
        self.settings = context.settings
        self.log = context.log

    @asynccontextmanager
    async def lifespan(self) -> AsyncIterator[None]:
        """Acquires and releases resources. Never cancelled, so it must bound its own waits."""
        yield

    async def background(self) -> None:
        """Runs beside the handlers, and is cancelled with them."""

    async def receive(self, message: Message[Any]) -> object:
        """Answer one message. `CommandError` is an answer too.

        Any other exception fails this ask alone. If nobody is waiting for an answer, and so nobody
        could make up for the lost work, it restarts the actor.
        """
        raise TypeError(f"{self.context.address} does not take {type(message).__name__}")

    def publish(self, kind: str, **detail: Any) -> None:
        self.bus.publish(self.context.address, kind, detail)
        self.log.info(kind, **detail)


async def serve(actor: Actor, mailbox: Mailbox, in_flight: set[Envelope]) -> None:
    """Feed the actor until cancelled. Messages left unanswered stay in `in_flight`."""
    variables = contextvars.copy_context()  # a handler must not get those of the sender

    def start(envelope: Envelope) -> None:
        in_flight.add(envelope)
        variables.run(tasks.start_soon, handle, envelope)

    async def handle(envelope: Envelope) -> None:
        mailbox.begun()
        current_call.set(envelope.call)
        value, error = None, None
        try:
            with envelope.scope:
                await trio.lowlevel.checkpoint_if_cancelled()
                value = await actor.receive(envelope.message)
        except CommandError as failure:
            error = failure
        except Exception as crash:
            if not envelope.reply:
                raise
            error = report_crash(actor.context, crash)
        if envelope.scope.cancelled_caught:
            error = timed_out(f"in the {actor.context.address.partition('/')[0]}")
        if envelope.reply:
            envelope.reply.give(value, error)
        elif error:
            actor.log.warning("message_failed", code=error.code, error=error.message)
        in_flight.discard(envelope)
        mailbox.done(worker)

    async with trio.open_nursery() as tasks:
        tasks.start_soon(actor.background)
        worker = Worker(actor.concurrency, start, tasks.cancel_scope)
        with mailbox.served_by(worker):
            await trio.sleep_forever()


def report_crash(context: Context, crash: BaseException) -> CommandError:
    """Log and publish an unexpected exception. Returns what its askers are told."""
    while isinstance(crash, BaseExceptionGroup):
        crash = crash.exceptions[0]
    error = CommandError(
        "crashed",
        f"The {context.address} actor crashed: {type(crash).__name__}: {crash}",
        "Try again. If it recurs, report it with the traceback from the log.",
    )
    context.log.error("actor_crashed", exc_info=crash)
    if context.bus.seq.remaining:
        context.bus.publish(context.address, "actor_crashed", {"error": error.message})
    return error


def abandon(address: str, in_flight: set[Envelope], error: CommandError | None = None) -> None:
    """Fail the asks that an actor took and will not answer."""
    while in_flight:
        if reply := in_flight.pop().reply:
            reply.give(error=error or stopped(address))
