"""Serves one command of a client, with its progress if the client reads a stream."""

import json
import re
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any, TypeVar

import anyio
import msgspec

from tabwright.actors.system.root import System
from tabwright.cli.output import printout, terminal_text
from tabwright.cli.output.jq_filter import compile_jq
from tabwright.cli.syntax.parser import HelpRequested, parse
from tabwright.cli.syntax.session_variables import session_of, session_variables
from tabwright.core.errors import CommandError
from tabwright.core.settings import Session, Settings
from tabwright.core.terminal import escape_controls
from tabwright.daemon.viewer_routes import ViewerRoutes
from tabwright.daemon_client.progress import progress_line
from tabwright.messages.activity import Batch
from tabwright.messages.base import Event, Value
from tabwright.messages.commands import find_command
from tabwright.messages.tab_commands import Reply

Write = Callable[[Reply], Awaitable[None]]


class _Caller(Value, frozen=True, kw_only=True):
    folder: str
    variables: dict[str, str] = {}


class _CommandLine(_Caller, frozen=True, kw_only=True):
    """The private method `cli`: a command line, as the client was given it."""

    words: list[str]
    width: int = 0
    console: bool = False


class _Relayed(_Caller, frozen=True, kw_only=True):
    """The private method `relay`: a command, in the browser that its sender's variables choose."""

    method: str
    params: dict[str, Any]
    batch: Batch | None = None
    """With it, the method may also be `summary`, whose `params` say how that run has ended."""


class _View(_Caller, frozen=True, kw_only=True):
    """The private method `view`: links to the viewer."""

    tab: str | None = None
    session: dict[str, Any] = {}


C = TypeVar("C")


def _read(params: dict[str, Any], kind: type[C]) -> C:
    try:
        return msgspec.convert(params, kind)
    except msgspec.ValidationError as error:
        raise CommandError("invalid_params", str(error), "Run `tabwright daemon stop`.") from None


class CommandService:
    def __init__(self, system: System, settings: Settings, viewer_routes: ViewerRoutes) -> None:
        self._system, self._settings, self._viewer_routes = system, settings, viewer_routes

    async def serve(self, method: str, params: dict[str, Any], write: Write | None) -> Reply:
        async def report(event: Reply) -> None:
            assert write
            await write({"event" if method == "events" else "progress": event})

        if method == "view":
            view = _read(params, _View)
            chosen = view.session or session_of(self._variables(view), Path(view.folder))
            return await self._viewer_routes.links(view.tab, _read(chosen, Session))
        batch = None
        if method == "relay":
            relayed = _read(params, _Relayed)
            method, params, batch = relayed.method, relayed.params, relayed.batch
            if batch and method == "summary":
                self._system.bus.journal.summarise(batch, params)
                return {}
            if find_command(method).takes_session and not params.get("session"):
                session = session_of(self._variables(relayed), Path(relayed.folder))
                params = params | {"session": session}
        if method != "cli":
            call = self._system.new_call()
            with self._system.bus.journal.within(call, batch):
                return await self._run(call, method, params, report if write else None)
        line = _read(params, _CommandLine)
        try:
            return await self._command_line(line, write)
        except HelpRequested as text:
            return printout.of_text(str(text))
        except CommandError as error:
            return printout.of_error(error, line.words)

    def _variables(self, caller: _Caller) -> dict[str, str]:
        return session_variables(self._settings.session()) | caller.variables

    async def _command_line(self, line: _CommandLine, write: Write | None) -> printout.Printout:
        invocation = parse(line.words, Path(line.folder), self._variables(line))
        if invocation.jq is not None:
            compile_jq(invocation.jq)  # before the command has had its effect

        async def report(event: Reply) -> None:
            assert write
            if invocation.method != "events":
                await write({"progress": progress_line(event)})
            elif invocation.jq is not None:
                await write({"printout": printout.of_reply(invocation, event, 0)})
            else:
                text = (
                    escape_controls(json.dumps(event))
                    if invocation.json
                    else terminal_text.event_line(event)
                )
                await write({"printout": printout.of_text(text)})

        call, method, params = self._system.new_call(), invocation.method, invocation.params
        reply = await self._run(call, method, params, report if write else None)
        printed = printout.of_reply(invocation, reply, line.width)
        return printed | {"seen": _names_in(reply)} if line.console else printed

    async def _run(
        self, call: str, method: str, params: dict[str, Any], report: Write | None
    ) -> Reply:
        system, cursor = self._system, self._system.bus.seq.last
        followed = method == "events"
        if report is None:
            return await system.command(method, params, call)

        async def forward(events: list[Event]) -> None:
            nonlocal cursor
            for event in events:
                cursor = event.seq
                if followed or event.call == call:
                    with anyio.move_on_after(5, shield=True):  # never half a line
                        await report(msgspec.to_builtins(event))

        async def follow() -> None:
            while events := await system.events_after(cursor):
                await forward(events)

        if followed:
            reply = await system.command(method, params, call)
            cursor = params.get("since") or 0
            with anyio.move_on_after(params.get("timeout")):
                await follow()
            return {"cursor": max(cursor, reply["cursor"])}
        failure = None
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(follow)
            try:
                reply = await system.command(method, params, call)
            except CommandError as error:
                failure = error
            tasks.cancel_scope.cancel()
        if failure:
            raise failure
        await forward(system.bus.recent_events(cursor))
        return reply


def _names_in(reply: Reply) -> dict[str, Any]:
    """What the console can complete, now that it has seen this reply."""
    lines = re.findall(r"^[-+ ]*(.*?) \[ref=(\d+)\]", reply.get("snapshot", ""), re.MULTILINE)
    names = {
        "tabs": {tab["tab"]: tab["title"] for tab in reply.get("tabs", ())},
        "members": {
            word: member["description"]
            for member in reply.get("members", ())
            for word in filter(None, (member["id"], member["name"]))
        },
        "sites": {site["name"]: site["description"] for site in reply.get("sites", ())},
        "refs": {ref: label[:60] for label, ref in lines},
    }
    for tab in filter(None, (reply.get("tab"), reply.get("popup", {}).get("tab"))):
        names["tabs"].setdefault(tab, reply.get("title", ""))
    if reply.get("member"):
        names["members"][reply["member"]] = ""
    return {
        kind: {k: escape_controls(v) for k, v in found.items() if k.isprintable()}
        for kind, found in names.items()
    }
