"""Starts actors, restarts those that crash, and stops them in order."""

from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import anyio
from anyio.abc import TaskGroup
from structlog.typing import FilteringBoundLogger

from tabwright.actors.runtime.actor import Actor, Context, abandon, report_crash, serve
from tabwright.actors.runtime.bus import Bus, current_call, stopped
from tabwright.actors.runtime.envelope import Envelope
from tabwright.actors.runtime.mailbox import Mailbox
from tabwright.core.errors import CommandError
from tabwright.core.settings import Settings

CRASH_LIMIT = 5
CRASH_WINDOW_SECONDS = 10


@dataclass(frozen=True)
class Role:
    """How to make one kind of actor. The part of an address before its `/` names the role."""

    make: Callable[..., Actor]
    workers: int = 1
    """More than one makes a pool that shares a mailbox."""
    restart: bool = True


@dataclass
class _Cell:
    """The state of one address and its workers, kept across restarts."""

    running: int
    stopping: bool = False
    scopes: set[anyio.CancelScope] = field(default_factory=set)
    in_flight: list[set[Envelope]] = field(default_factory=list)
    crashes: deque[float] = field(default_factory=lambda: deque(maxlen=CRASH_LIMIT))
    ready: anyio.Event = field(default_factory=anyio.Event)
    ended: anyio.Event = field(default_factory=anyio.Event)


class Supervisor:
    def __init__(
        self,
        bus: Bus,
        tasks: TaskGroup,
        roles: Mapping[str, Role],
        settings: Settings,
        log: FilteringBoundLogger,
    ) -> None:
        self._bus, self._tasks, self._roles = bus, tasks, roles
        self._settings, self._log = settings, log
        self._cells: dict[str, _Cell] = {}
        self._closing = False
        self.failure: CommandError | None = None
        self.finished = anyio.Event()
        """Set when the owner should call `shutdown`: by a crash loop, or by the owner itself."""

    def addresses(self, role: str) -> list[str]:
        return [address for address in self._cells if address.partition("/")[0] == role]

    def is_running(self, address: str) -> bool:
        return address in self._cells and not self._cells[address].stopping

    def actor_stats(self) -> list[dict[str, object]]:
        return [
            {
                "actor": address,
                "workers": cell.running,
                "working": sum(map(len, cell.in_flight)),
                "waiting": self._bus.waiting(address),
                "crashes": len(cell.crashes),
            }
            for address, cell in self._cells.items()
        ]

    def spawn(self, address: str, *arguments: object) -> None:
        """Start an actor unless its address is taken. It can be sent messages at once."""
        if self._closing:
            raise stopped(address)
        if address not in self._cells:
            role = self._roles[address.partition("/")[0]]
            cell = self._cells[address] = _Cell(role.workers)
            mailbox = self._bus.open(address)
            for _ in range(role.workers):
                self._tasks.start_soon(self._supervise, address, role, arguments, cell, mailbox)

    async def start(self, address: str, *arguments: object) -> None:
        """Like `spawn`, but wait until the actor has its resources, and raise if that fails."""
        self.spawn(address, *arguments)
        await self._cells[address].ready.wait()
        if self.failure:
            raise self.failure

    def cancel(self, address: str) -> None:
        """Make an actor stop, without waiting for it."""
        if cell := self._cells.get(address):
            cell.stopping = True
            for scope in cell.scopes:
                scope.cancel()

    async def stop(self, address: str) -> None:
        if cell := self._cells.get(address):
            self.cancel(address)
            await cell.ended.wait()

    async def shutdown(self) -> None:
        """Stop everything, last role first, so that each actor outlives those that need it."""
        self._closing = True
        with anyio.CancelScope(shield=True):
            for role in reversed(list(self._roles)):
                async with anyio.create_task_group() as stops:
                    for address in self.addresses(role):
                        stops.start_soon(self.stop, address)

    async def _supervise(
        self, address: str, role: Role, arguments: tuple[object, ...], cell: _Cell, mailbox: Mailbox
    ) -> None:
        context = Context(address, self._bus, self, self._settings, self._log.bind(actor=address))
        in_flight: set[Envelope] = set()
        cell.in_flight.append(in_flight)
        current_call.set(None)  # an actor outlives the call that happened to start it
        # Shielded, so that actors stop in order and can still talk while they clean up.
        with anyio.CancelScope(shield=True):
            while not cell.stopping:
                scope = anyio.CancelScope()
                cell.scopes.add(scope)
                try:
                    actor = role.make(context, *arguments)
                    async with actor.lifespan():
                        cell.ready.set()
                        with scope:
                            await serve(actor, mailbox, in_flight)
                except Exception as crash:
                    abandon(address, in_flight, self._crashed(context, role, cell, crash))
                cell.scopes.discard(scope)
            abandon(address, in_flight)
            cell.running -= 1
            if not cell.running:
                self._bus.close(address)
                del self._cells[address]
                cell.ready.set()
                cell.ended.set()

    def _crashed(self, context: Context, role: Role, cell: _Cell, crash: Exception) -> CommandError:
        while isinstance(crash, ExceptionGroup):
            crash = crash.exceptions[0]
        if isinstance(crash, CommandError) and not cell.ready.is_set():
            error, is_fatal = crash, True  # the actor reported why it cannot start
        else:
            error = report_crash(context, crash)
            cell.crashes.append(now := anyio.current_time())
            is_fatal = (
                len(cell.crashes) == CRASH_LIMIT and now - cell.crashes[0] < CRASH_WINDOW_SECONDS
            )
        if is_fatal or not role.restart:
            self.cancel(context.address)
        if is_fatal and role.restart:
            self.failure = error
            self.finished.set()
        return error
