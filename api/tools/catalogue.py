"""The command table as tools: their names, descriptions and parameters."""

import difflib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, get_type_hints

import msgspec

from tabwright.access.offers import Offer
from tabwright.core.errors import usage_error
from tabwright.messages.commands import COMMANDS, Call, Command
from tabwright.messages.request import SKILL_NAME
from tabwright.tools.guard import is_withheld
from tabwright.tools.schemas import Schema, object_of, request_schema, schema_of

_SETS = {
    "default": (
        "call open snap click fill select press scroll wait get screenshot dialog back tab_list"
        " close read type hover drag fill_form"
    ),
    "data": "call read crawl watch_add watch_run watch_changes watch_list watch_remove",
}
_NAMES = {
    "call": "capability_call",
    "read": "browser_read",
    "session_list": "browser_list_sessions",
    "session_close": "browser_close_session",
    "source": "browser_get_page_source",
    "debug": "browser_get_debug_snapshot",
}
_MENTION = re.compile(r"`(?:tabwright )?([a-z ]+)`|'tabwright ([a-z ]+)'")


@dataclass(frozen=True)
class Parameter:
    name: str
    python_name: str
    annotation: Any
    schema: Schema
    required: bool = False
    default: Any = None


@dataclass(frozen=True)
class Tool:
    name: str
    command: Command
    description: str
    parameters: tuple[Parameter, ...]
    withheld: tuple[str, ...]
    offer: Offer | None = None
    """The member that it runs, if it is one's own tool."""

    def input_schema(self) -> Schema:
        """A new copy each time, as frameworks rewrite schemas in place."""
        schema = (
            self.offer.input
            if self.offer
            else object_of(
                {parameter.name: parameter.schema for parameter in self.parameters},
                [parameter.name for parameter in self.parameters if parameter.required],
            )
        )
        copy: Schema = msgspec.to_builtins(schema)
        return copy


def tool_name(command: Command) -> str:
    prefix = "browser_" if command.actor in ("tab", "session") else ""
    return _NAMES.get(command.method, prefix + command.method)


def choose(wanted: str | Iterable[str], trusted: bool) -> list[Tool]:
    """`wanted` has `default`, `all`, and the names of tools or of their commands."""
    every = [command for command in COMMANDS.values() if command.is_tool]
    known = {name: [command] for command in every for name in (command.method, tool_name(command))}
    sets = {name: [COMMANDS[method] for method in own.split()] for name, own in _SETS.items()}
    known |= {"all": every, **sets}
    words = [word.strip() for word in (wanted.split(",") if isinstance(wanted, str) else wanted)]
    chosen: dict[str, Command] = {}
    for word in list(filter(None, words)) or [""]:
        if word not in known:
            close = difflib.get_close_matches(word[:50], known, 1)
            choices = ", ".join([*_SETS, "all", *map(tool_name, every)])
            hint = f"Did you mean {close[0]}?" if close else f"Use {choices}."
            raise usage_error(f"There is no tool {word[:50]!r}.", hint)
        chosen |= {command.method: command for command in known[word]}
    return [_tool(command, list(chosen.values()), trusted) for command in chosen.values()]


def in_tool_names(text: str, offered: Iterable[Command]) -> str:
    """Help and hints name commands as they are typed, which a model with no shell cannot do."""
    names = {command.method.replace("_", " "): f"`{tool_name(command)}`" for command in offered}
    return _MENTION.sub(lambda match: names.get(match[1] or match[2], match[0]), text)


def _tool(command: Command, offered: list[Command], trusted: bool) -> Tool:
    parameters, withheld = [], []
    for parameter in sorted(_parameters(command), key=lambda parameter: not parameter.required):
        if not trusted and is_withheld(command.method, parameter.name, parameter.required):
            withheld.append(parameter.name)
            continue
        if not trusted and parameter.name == "request":
            del parameter.schema["properties"]["session"]
        if said := parameter.schema.get("description"):
            parameter.schema["description"] = in_tool_names(said, offered)
        parameters.append(parameter)
    description = in_tool_names(" ".join((command.message.__doc__ or "").split()), offered)
    return Tool(tool_name(command), command, description, tuple(parameters), tuple(withheld))


def _parameters(command: Command) -> Iterator[Parameter]:
    if command.message is Call:
        yield Parameter("request", "request", dict[str, Any], request_schema(), required=True)
        skill = {"type": "string", "default": SKILL_NAME}
        yield Parameter("skill_name", "skill_name", str, skill, default=SKILL_NAME)
        return
    annotations = get_type_hints(command.message)
    # Every command inherits `timeout`, which would otherwise be the first thing that a model sees.
    for field in sorted(msgspec.structs.fields(command.message), key=lambda f: f.name == "timeout"):
        schema = request_schema() if field.name == "request" else schema_of(field.type)
        default = None if field.default is msgspec.NODEFAULT else field.default
        if default:
            schema["default"] = default
        if field.name == "tab" and field.required:  # said in every tool, it is a tenth of the list
            schema.pop("description", None)
        annotation = annotations[field.name]
        yield Parameter(field.encode_name, field.name, annotation, schema, field.required, default)
