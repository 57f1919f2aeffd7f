"""Wires the actors together, and is the one way in to them."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

import anyio

from tabwright.actors.dispatcher import Dispatcher
from tabwright.actors.distiller import Distiller
from tabwright.actors.explorer import Explorer
from tabwright.actors.registry import Registry
from tabwright.actors.runner import Runner
from tabwright.actors.runtime import Bus, Role, Supervisor
from tabwright.actors.runtime.log import open_log
from tabwright.actors.session import SessionActor, TabIds
from tabwright.actors.tab import TabActor
from tabwright.messages.base import Event
from tabwright.messages.commands import Call, Reply, find_command
from tabwright.messages.errors import CommandError
from tabwright.messages.request import MAX_SECONDS, Result, failed
from tabwright.messages.settings import Settings

_PERMANENT = ("registry", "runner", "distiller", "dispatcher")


def _roles(settings: Settings) -> dict[str, Role]:
    """Those that others depend on come first, and so are stopped last."""
    return {
        "registry": Role(Registry),
        "tab": Role(TabActor, restart=False),
        "session": Role(partial(SessionActor, ids=TabIds())),
        "runner": Role(Runner, workers=settings.max_tabs),
        "explorer": Role(Explorer, restart=False),
        "distiller": Role(Distiller),
        "dispatcher": Role(Dispatcher),
    }


class System:
    """A running set of actors. It must be used on the trio loop that it runs on."""

    def __init__(self, bus: Bus, supervisor: Supervisor, settings: Settings) -> None:
        self.bus, self.supervisor, self._settings = bus, supervisor, settings

    async def call(self, request: object) -> Result:
        try:
            # The request has its own deadline, which the dispatcher reads and keeps.
            return await self.bus.ask("dispatcher", Call(request), 2 * MAX_SECONDS)
        except CommandError as error:
            return failed(self.supervisor.failure or error, self.bus.seq.next(), exploring=False)

    async def command(self, method: str, params: dict[str, Any]) -> Reply:
        command = find_command(method)
        message = command.parse(params)
        if isinstance(message, Call):
            return (await self.call(message.request)).to_dict()
        try:
            reply: Reply = await self.bus.ask(command.actor, message, self._settings.timeout)
        except CommandError as error:
            raise self.supervisor.failure or error from None
        return reply | {"seq": self.bus.seq.next()}

    async def events_after(self, cursor: int) -> list[Event]:
        return await self.bus.events_after(cursor)


@asynccontextmanager
async def running(settings: Settings) -> AsyncIterator[System]:
    """The actors, for the length of the block. The block's own exception leaves unwrapped."""
    bus, escaped = Bus(), None

    async def stop_when_finished() -> None:
        try:
            await supervisor.finished.wait()
        finally:
            await supervisor.shutdown()
            bus.finish()

    with open_log(settings, bus.seq) as log:
        async with anyio.create_task_group() as tasks:
            supervisor = Supervisor(bus, tasks, _roles(settings), settings, log)
            tasks.start_soon(stop_when_finished)
            try:
                for address in _PERMANENT:
                    await supervisor.start(address)
                yield System(bus, supervisor, settings)
            except anyio.get_cancelled_exc_class():
                raise
            except BaseException as error:
                escaped = error
            finally:
                supervisor.finished.set()
    if escaped is not None:
        raise escaped
