"""Takes a command to the actor that owns what it is about."""

from contextlib import suppress
from weakref import WeakValueDictionary

import anyio
import msgspec

from tabwright.actors.runtime import Bus, Supervisor
from tabwright.actors.runtime.session_address import session_for
from tabwright.core.deadline import time_left
from tabwright.core.errors import CommandError, unknown_tab
from tabwright.core.settings import Session, Settings
from tabwright.messages.activity import Activity
from tabwright.messages.commands import (
    Actors,
    Command,
    Events,
    Preview,
    SessionClose,
    SessionList,
    TabList,
    TabNew,
)
from tabwright.messages.demonstration import GetDemonstration
from tabwright.messages.request import error_of
from tabwright.messages.streams import (
    Locate,
    Located,
    Show,
    StreamAnswer,
    StreamClose,
    StreamPull,
    StreamPush,
    StreamStart,
    StreamSwitch,
)
from tabwright.messages.tab import Adopt, Connected, Describe, OpenPrompts
from tabwright.messages.tab_commands import Close, CommandMessage, Get, Read, Reply, Trace
from tabwright.messages.work import Learn


class Router:
    def __init__(self, bus: Bus, supervisor: Supervisor, settings: Settings) -> None:
        self._bus, self._supervisor, self._settings = bus, supervisor, settings
        self._adopting: WeakValueDictionary[str, anyio.Lock] = WeakValueDictionary()

    def session(self, wanted: Session | None = None) -> str:
        return session_for(self._supervisor, self._settings.session(wanted))

    async def session_of(self, tab: str, wanted: Session) -> Session:
        """The session that has this tab. `wanted` is connected only if no known session has it."""
        for also in (None, wanted):
            if also:
                await self._bus.ask(self.session(also), TabList(), time_left())
            with suppress(CommandError):
                return (await self._locate(tab)).session
        raise unknown_tab(tab)

    async def deliver(self, command: Command, message: CommandMessage) -> Reply:
        match message:
            case Events(since=since):
                events = self._bus.recent_events(since)
                return {"events": msgspec.to_builtins(events), "cursor": self._bus.seq.last}
            case Activity():
                return self._bus.journal.page(message)
            case Actors():
                return {"actors": self._supervisor.actor_stats()}
            case SessionList():
                return {
                    "sessions": [msgspec.to_builtins(c) for c in (await self._connected()).values()]
                }
            case SessionClose():
                return await self._bus.ask(
                    await self._session_to_close(message), message, time_left()
                )
            case Close(tab=tab):
                return await self._close(tab.lower(), message)
            case Trace() if message.learn is not False or message.request:
                return await self._learn(message)
            case Read(url=url, tab=open_tab) if bool(url) == bool(open_tab):
                hint = "Give the page's address, or a tab from `tabwright tab list`."
                raise CommandError("invalid_params", "read takes either `url` or `tab`.", hint)
            case Read(tab=str(tab)) | Preview(tab=tab) if tab:
                # This waits for the tab's earlier commands, and fails if a dialog is open.
                await self._to_tab(tab.lower(), Get(tab=tab, attribute="url"))
                message = msgspec.structs.replace(message, tab=tab.lower())
            case StreamStart() | StreamSwitch():
                return await self._show(message)
            case StreamAnswer() | StreamClose() | StreamPull() | StreamPush():
                self._supervisor.spawn("stream")
        if command.actor != "dispatcher" and (named := getattr(message, "tab", None)):
            return await self._to_tab(named.lower(), message)
        address = (
            self.session(getattr(message, "session", None))
            if command.actor == "session"
            else command.actor
        )
        return await self._bus.ask(address, message, time_left())

    def _sessions(self) -> list[str]:
        """Includes the default session, since a tab's id stays valid when the engine restarts."""
        return list(dict.fromkeys([*self._supervisor.addresses("session"), self.session()]))

    async def _to_tab(self, tab: str, message: CommandMessage) -> Reply:
        address = f"tab/{tab}"
        # The lock keeps a tab's first commands in their order.
        async with self._adopting.setdefault(tab, anyio.Lock(fast_acquire=True)):
            for session in () if self._supervisor.is_running(address) else self._sessions():
                if await self._bus.ask(session, Adopt(tab), time_left()):
                    break
        try:
            return await self._bus.ask(address, message, time_left())
        except CommandError as error:
            raise unknown_tab(tab) if error.code == "stopped" else error from None

    async def _locate(self, tab: str) -> Located:
        for session in self._sessions():
            if located := await self._bus.ask(session, Locate(tab), time_left()):
                return located
        raise unknown_tab(tab)

    async def _show(self, message: StreamStart | StreamSwitch) -> Reply:
        if not (tab := (message.tab or "").lower()):
            session = self.session(getattr(message, "session", None))
            tabs = (await self._bus.ask(session, TabList(), time_left()))["tabs"]
            tab = (tabs[0] if tabs else await self._bus.ask(session, TabNew(), time_left()))["tab"]
        located = await self._locate(tab)
        self._supervisor.spawn("stream")
        reply = await self._bus.ask("stream", Show(message, located), time_left())
        # A dialog that is open already stops the page, and the streamer has not seen it open.
        return {"tab": tab, **reply} | await self._bus.ask(f"tab/{tab}", OpenPrompts(), time_left())

    async def _learn(self, message: Trace) -> Reply:
        """The trace is kept, so that a refused request can be corrected and tried again."""
        if message.action != "stop" or message.learn is False:
            raise CommandError(
                "invalid_params",
                "`request` needs `learn`, and that needs stop.",
                "Use `trace stop --learn`.",
            )
        tab = message.tab.lower()
        reply = await self._to_tab(tab, message)
        request = (message.learn if isinstance(message.learn, dict) else {}) | message.request
        wanted = GetDemonstration(write=request.get("write") is True)
        demonstration = await self._bus.ask(f"tab/{tab}", wanted, time_left())
        for session in self._sessions():
            if await self._bus.ask(session, Adopt(tab), time_left()):
                result = await self._bus.ask(
                    "dispatcher", Learn(request, session, demonstration), time_left()
                )
                if result.reason:
                    raise error_of(result)
                return reply | result.to_dict()
        raise unknown_tab(tab)

    async def _close(self, tab: str, message: Close) -> Reply:
        if message.ask:
            await self._locate(tab)
            with suppress(CommandError):
                if "dialog" in (reply := await self._to_tab(tab, message)):
                    return reply
            with suppress(CommandError):  # it is still open only if it is hung
                await self._close(tab, Close(tab=tab))
            return {"tab": tab}
        for session in self._sessions():
            try:
                return await self._bus.ask(
                    session, msgspec.structs.replace(message, tab=tab), time_left()
                )
            except CommandError as error:
                if error.code != "unknown_tab":
                    raise
        raise unknown_tab(tab)

    async def _connected(self) -> dict[str, Connected]:
        found = {}
        for address in self._supervisor.addresses("session"):
            with suppress(CommandError):
                if connected := await self._bus.ask(address, Describe(), time_left()):
                    found[address] = connected
        return found

    async def _session_to_close(self, message: SessionClose) -> str:
        fitting = [
            a for a, c in (await self._connected()).items() if message.port in (None, c.port)
        ]
        if len(fitting) == 1 or (fitting and message.port):
            return fitting[0]
        if message.force and message.port:
            return self.session(Session("attach", port=message.port))
        raise CommandError(
            "unknown_session",
            "Several browsers are connected." if fitting else "No such browser is connected.",
            "Give a port from `tabwright session list`.",
        )
