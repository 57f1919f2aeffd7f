"""Wires the actors together, and is the one way in to them."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

import anyio
from anyio.abc import TaskGroup

from tabwright.actors.bulk import BulkActor
from tabwright.actors.dispatcher import Dispatcher
from tabwright.actors.distiller import Distiller
from tabwright.actors.explorer import Explorer
from tabwright.actors.fleet import FleetActor
from tabwright.actors.model import ModelActor
from tabwright.actors.pacer import Pacer
from tabwright.actors.patrol import PatrolActor
from tabwright.actors.registry import Registry
from tabwright.actors.runner import Runner
from tabwright.actors.runtime import Bus, Role, Supervisor
from tabwright.actors.runtime.log import open_log
from tabwright.actors.session import SessionActor, TabIds
from tabwright.actors.stream import StreamActor
from tabwright.actors.system.router import Router
from tabwright.actors.tab import TabActor
from tabwright.actors.watcher import Watcher
from tabwright.core.errors import CommandError, timed_out, unconfirmed
from tabwright.core.settings import MAX_SECONDS, Session, Settings
from tabwright.messages.base import Event, Message
from tabwright.messages.bulk import BulkWork
from tabwright.messages.commands import Call, MemberRun, find_command
from tabwright.messages.fleet import Link
from tabwright.messages.model import Model
from tabwright.messages.request import Result, failed, has_follow, sends_write
from tabwright.messages.tab import CleanUpBrowsers
from tabwright.messages.tab_commands import CommandMessage, Reply

_PERMANENT = (
    "registry",
    "fleet",
    "pacer",
    "runner",
    "distiller",
    "dispatcher",
    "bulk",
    "patrol",
    "watcher",
    "model",
)


def _roles(
    settings: Settings,
    model: Model | None,
    in_daemon: bool,
    fleet: Link | None,
    bulk: BulkWork | None,
) -> dict[str, Role]:
    """The roles that others depend on come first, and so are stopped last."""
    return {
        "registry": Role(Registry),
        **({"fleet": Role(partial(FleetActor, link=fleet))} if fleet else {}),
        "pacer": Role(Pacer),
        "model": Role(partial(ModelActor, model=model)),
        "tab": Role(TabActor, restart=False),
        "session": Role(partial(SessionActor, ids=TabIds())),
        "stream": Role(StreamActor),
        "runner": Role(Runner, workers=settings.max_tabs),
        "explorer": Role(Explorer, restart=False),
        "distiller": Role(Distiller),
        "dispatcher": Role(partial(Dispatcher, in_daemon=in_daemon)),
        **({"bulk": Role(partial(BulkActor, work=bulk))} if bulk else {}),
        "patrol": Role(PatrolActor),
        "watcher": Role(Watcher),
    }


class System:
    """A running set of actors. It must be used on the trio loop that it runs on."""

    def __init__(
        self, bus: Bus, supervisor: Supervisor, settings: Settings, tasks: TaskGroup
    ) -> None:
        self.bus, self.supervisor, self.tasks = bus, supervisor, tasks
        self._router = Router(bus, supervisor, settings)
        self._calls, self._max_calls = 0, settings.max_calls

    def new_call(self) -> str:
        """An id for the events and log lines that one command leads to."""
        return f"c{self.bus.seq.next()}"

    async def call(self, request: object) -> Result:
        with self.bus.serving(self.new_call()):
            return await self._result(Call(request))

    async def command(self, method: str, params: dict[str, Any], call: str | None = None) -> Reply:
        command = find_command(method)
        message = command.parse(params)
        with self.bus.serving(call or self.new_call()):
            if not isinstance(message, CommandMessage) or isinstance(message, MemberRun):
                return (await self._result(message)).to_dict()
            try:
                with anyio.move_on_after(seconds := message.timeout or command.seconds):
                    reply = await self._router.deliver(command, message)
                    return reply if "seq" in reply else reply | {"seq": self.bus.seq.next()}
            except CommandError as error:
                raise self._cause_of(error) from None
        raise CommandError(
            "timeout",
            f"{method} got no answer in {seconds:g} s.",
            "Allow a larger `timeout`. If the page is hung, `reload` or `close` its tab.",
        )

    async def _result(self, message: Message[Any]) -> Result:
        self._calls += 1
        try:
            if self._calls > self._max_calls:
                raise CommandError(
                    "rate_limited",
                    f"The engine already has {self._max_calls} calls in hand or waiting.",
                    "Try again when some have ended, use `map` or `batch`, or raise `max_calls`.",
                )
            # The request has its own deadline, which the dispatcher enforces.
            address = "bulk" if has_follow(getattr(message, "request", None)) else "dispatcher"
            result: Result = await self.bus.ask(address, message, 2 * MAX_SECONDS)
        except CommandError as error:
            cause = self._cause_of(error)
            if error.code != "rate_limited" and sends_write(getattr(message, "request", None)):
                cause = unconfirmed(cause.message)
            return failed(cause, self.bus.seq.next(), exploring=False)
        finally:
            self._calls -= 1
        return result

    def _cause_of(self, error: CommandError) -> CommandError:
        if self.supervisor.failure or not self.supervisor.finished.is_set():
            return self.supervisor.failure or error
        message = "The engine was closed before it had answered."
        return CommandError("stopped", message, "Keep it open until its calls have ended.")

    async def session_of(self, tab: str, wanted: Session) -> Session:
        with anyio.move_on_after(60):
            return await self._router.session_of(tab, wanted)
        raise timed_out(f"looking for the tab {tab[:40]}")

    async def clean_up_browsers(self) -> None:
        await self.bus.ask(self._router.session(), CleanUpBrowsers(), 60)

    async def events_after(self, cursor: int) -> list[Event]:
        return await self.bus.events_after(cursor)


@asynccontextmanager
async def running(
    settings: Settings,
    model: Model | None = None,
    *,
    in_daemon: bool = False,
    fleet: Link | None = None,
    bulk: BulkWork | None = None,
    actors: tuple[str, ...] = _PERMANENT,
) -> AsyncIterator[System]:
    """Run the actors during the block. Its exception is raised as it is, not in a group."""
    bus, escaped = Bus(), None

    async def stop_when_finished() -> None:
        try:
            await supervisor.finished.wait()
        finally:
            await supervisor.shutdown()
            bus.finish()

    with open_log(settings, bus.seq) as log:
        async with anyio.create_task_group() as tasks:
            supervisor = Supervisor(
                bus, tasks, _roles(settings, model, in_daemon, fleet, bulk), settings, log
            )
            tasks.start_soon(stop_when_finished)
            try:
                absent = {
                    "fleet": not fleet,
                    "bulk": not bulk,
                    "model": not (model or settings.model),
                }
                for address in actors:
                    if not absent.get(address):
                        await supervisor.start(address)
                yield System(bus, supervisor, settings, tasks)
            except anyio.get_cancelled_exc_class():
                raise
            except BaseException as error:
                escaped = error
            finally:
                supervisor.finished.set()
    if escaped is not None:
        raise escaped
