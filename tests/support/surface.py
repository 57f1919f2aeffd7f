"""The public surface, as a line for each thing that a user can rely on.

Run this file to add what is new to formats/surface.txt. It never removes a line.

Each callable has a line that says all that it requires. So a new required parameter, which breaks
callers, makes a line go as well. If a parameter becomes optional, edit that line by hand.
"""

import dis
import http.client
import inspect
import json
import os
import re
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import msgspec
import shell
from paths import FORMATS

import tabwright
import tabwright.tools
from tabwright.cli.output import printout
from tabwright.cli.syntax import parser
from tabwright.core.settings import Settings
from tabwright.messages.commands import COMMANDS

LISTING = FORMATS / "surface.txt"
ADD = ".venv/bin/python tests/support/surface.py"

_PROTOCOLS = {"__enter__", "__exit__", "__aenter__", "__aexit__", "__iter__", "__aiter__"}
_DOOR_ERRORS = ("usage", "invalid_params", "invalid_settings", "missing_tab", "unknown_tab")


def listed():
    return set(LISTING.read_text(encoding="utf-8").splitlines())


def current():
    parts = (_python, _requests, _commands, _cli, _exit_statuses, _tools, _daemon, _streamer)
    return {line for part in parts for line in part()}


def add_to_listing(lines):
    """Returns those that were new."""
    known = listed()
    LISTING.write_bytes("".join(f"{line}\n" for line in sorted(known | lines)).encode())
    return sorted(lines - known)


def _requires(owner, names):
    return f"{owner} requires {', '.join(sorted(names)) or 'nothing'}"


def _python():
    for module in (tabwright, tabwright.tools):
        for name in module.__all__:
            owner, value = f"python {module.__name__}.{name}", getattr(module, name)
            yield from _callable(owner, value)
            if inspect.isclass(value):
                yield from _members(owner, value)


def _members(owner, kind):
    ours = [base for base in kind.__mro__ if base.__module__.startswith("tabwright")]
    if issubclass(kind, Exception):
        yield f"{owner} is an Exception"
    names = {name for base in ours for name in vars(base)}
    if inspect.isfunction(kind.__init__):
        steps = dis.get_instructions(kind.__init__)
        names |= {step.argval for step in steps if step.opname == "STORE_ATTR"}
    for name in names:
        if name in _PROTOCOLS:
            yield f"{owner}.{name}"
        elif not name.startswith("_"):
            if callable(value := getattr(kind, name, None)):
                yield from _callable(f"{owner}.{name}", value)
            else:
                yield f"{owner}.{name} is an attribute"


def _callable(owner, value):
    sorts = {
        "a class": inspect.isclass,
        "an async function": inspect.iscoroutinefunction,
        "an async generator": inspect.isasyncgenfunction,
        "a function": callable,
    }
    yield f"{owner} is {next(sort for sort, fits in sorts.items() if fits(value))}"
    parameters = [p for p in inspect.signature(value).parameters.values() if p.name != "self"]
    required = []
    for place, p in enumerate(parameters, 1):
        where = f", at {place}" if p.kind <= p.POSITIONAL_OR_KEYWORD else ""
        yield f"{owner} takes {p.name}: {p.kind.description}{where}"
        if p.default is p.empty and p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD):
            required.append(p.name)
    yield _requires(owner, required)


def _keys(owner, struct):
    fields = msgspec.inspect.type_info(struct).fields
    for field in fields:
        for name in {field.name, field.encode_name}:
            yield f"{owner} has {name}"
        for choice in _choices(field.type):
            yield f"{owner} has {field.encode_name} = {choice}"
    yield _requires(owner, [field.encode_name for field in fields if field.required])


def _choices(info):
    match info:
        case msgspec.inspect.Metadata():
            return _choices(info.type)
        case msgspec.inspect.UnionType():
            return [choice for inner in info.types for choice in _choices(inner)]
        case msgspec.inspect.LiteralType():
            return info.values
    return []


def _requests():
    yield from _keys("request", tabwright.Request)
    yield from _keys("request target", tabwright.Target)
    yield from _keys("request session", tabwright.Session)
    yield from _keys("result", tabwright.Result)
    yield from _keys("settings", Settings)


def _commands():
    for method, command in COMMANDS.items():
        yield f"command {method}"
        if method != "call":  # its parameters are a request's keys
            yield from _keys(f"command {method}", command.message)


def _cli():
    for name in parser.NAMES:
        yield (owner := f"cli {name}")
        slots, actions = parser.positionals_of(name).split(), parser.parser_for(name)._actions
        required = [slot.upper() for slot in slots if not slot.endswith("?")]
        for place, slot in enumerate(slots, 1):
            yield f"{owner} takes {slot.rstrip('?').upper()} at {place}"
        for action in actions:
            value = {0: "", "?": " [VALUE]"}.get(action.nargs, " VALUE")
            for flag in action.option_strings:
                yield f"{owner} takes {flag}{value}"
                for choice in action.choices or ():
                    yield f"{owner} takes {flag} = {choice}"
            required += action.option_strings[-1:] if action.required else []
        yield _requires(owner, required)


def _exit_statuses():
    fields = {field.name: field for field in msgspec.inspect.type_info(tabwright.Result).fields}
    for reason in _choices(fields["reason"].type):
        result = tabwright.Result(status="fail", reason=reason, error="", hint="").to_dict()
        printed = printout.of_reply(parser.Invocation("call", {}), result, 0)
        yield f"exit status for {reason} is {printed['status']}"
    for code in _DOOR_ERRORS:
        printed = printout.of_error(tabwright.CommandError(code, "", ""), [])
        yield f"exit status for {code} is {printed['status']}"
    batch = parser.Invocation("batch", {}, json=True)
    for interrupted, what in ((False, "finished"), (True, "interrupted")):
        printed = printout.of_reply(batch, {"failures": [], "interrupted": interrupted}, 0)
        yield f"exit status for a batch that is {what} is {printed['status']}"


def _tools():
    for tool in tabwright.tools.Toolset(tools="all", trusted=True).anthropic():
        yield (owner := f"tool {tool['name']}")
        yield from (f"{owner} takes {name}" for name in tool["input_schema"]["properties"])
        yield _requires(owner, tool["input_schema"].get("required", ()))
    for tool in tabwright.tools.Toolset().anthropic():
        yield f"tool {tool['name']} is offered by default"


def _ask(port, token, verb, path):
    """Returns the status, and the reply if it is JSON."""
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        connection.request(verb, path, headers={"Authorization": f"Bearer {token}"})
        response = connection.getresponse()
        is_json = "json" in response.getheader("Content-Type")
        return response.status, json.load(response) if is_json else None


def _routes(owner, port, token):
    """A server names its routes when it refuses a path, and a route's verb when it refuses another."""

    def hint(path):
        return _ask(port, token, "OPTIONS", path)[1]["error"]["hint"]

    for path in re.findall(r"/[\w/-]+", hint("/no-such-route")):
        for verb in re.findall(r"\b[A-Z]{3,}\b", hint(path)):
            yield f"{owner} {verb} {path}"


def _daemon():
    with tempfile.TemporaryDirectory() as home:
        variables = {k: v for k, v in os.environ.items() if not k.startswith("TABWRIGHT_")}
        variables |= {"TABWRIGHT_HOME": home, "TABWRIGHT_DAEMON_PORT": "0"}
        try:
            link = shell.reply("view", "--no-open", env=variables)["url"]  # it starts the daemon
            daemon = json.loads(Path(home, "daemon.json").read_bytes())
            yield from (f"http daemon.json has {key}" for key in daemon)
            yield from _routes("http daemon", daemon["port"], daemon["token"])
            yield from _viewer(daemon["port"], link)
        finally:
            shell.tabwright("daemon", "stop", env=variables)


def _viewer(port, link):
    if _ask(port, "", "GET", "/view/")[0] == 200:
        yield "http daemon GET /view/"
    status, entered = _ask(port, link.rpartition("code=")[2], "POST", "/view/api/enter")
    if status == 200:
        yield "http daemon POST /view/api/enter"
        for path in (f"/view/api/{method}" for method in COMMANDS):
            # With no body, a route that exists gets as far as refusing that, and runs nothing.
            if _ask(port, entered["result"]["token"], "POST", path)[0] == 400:
                yield f"http daemon POST {path}"


def _streamer():
    command = [sys.executable, "-P", "-m", "tabwright.streamer"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as streamer:
        streamer.stdin.write(b'{"token": "token"}\n')
        streamer.stdin.flush()
        yield from _routes("http streamer", int(streamer.stdout.readline()), "token")


if __name__ == "__main__":
    print("\n".join(add_to_listing(current())) or "Nothing is new.")
