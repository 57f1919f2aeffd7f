"""Runs a model's tool call. Whatever is wrong with it comes back as data."""

import os
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any

import msgspec

from tabwright.core.errors import CommandError, Trait, has_trait, invalid, unconfirmed
from tabwright.messages.commands import Call
from tabwright.messages.request import SKILL_NAME, failed, sends_write
from tabwright.messages.tab_commands import Reply
from tabwright.tools.catalogue import Tool, in_tool_names
from tabwright.tools.guard import Guard, withheld

Send = Callable[[str, dict[str, Any]], Awaitable[Reply]]
Arguments = Mapping[str, Any] | str | None


def find_tool(tools: Sequence[Tool], name: str) -> Tool | None:
    by_method = (tool for tool in tools if name == tool.command.method and not tool.offer)
    return next((tool for tool in tools if name == tool.name), None) or next(by_method, None)


async def run_tool(
    tools: Sequence[Tool], guard: Guard, send: Send, name: str, arguments: Arguments
) -> Reply:
    if (tool := find_tool(tools, name)) is None:
        hint = f"Use {', '.join(tool.name for tool in tools)}."
        error = CommandError("unknown_method", f"There is no tool {name[:50]!r} here.", hint)
        return {"error": error.to_dict()}
    is_call, params = tool.command.message is Call, {}
    try:
        given = _object(arguments or {}, "The arguments")
        if tool.offer:
            names = {parameter.python_name: parameter.name for parameter in tool.parameters}
            params = tool.offer.request({names.get(key, key): v for key, v in given.items()})
        else:
            params = _admitted(tool, guard, given)
            params = _request(params) if is_call else params
        return await send(tool.command.method, params)
    except CommandError as error:
        if not is_call:
            hint = in_tool_names(error.hint, [tool.command for tool in tools])
            return {"error": error.to_dict() | {"hint": hint}}
        refused = has_trait(error.code, Trait.BAD_INPUT)
        cause = invalid(error.message, error.hint) if refused else error
        if error.code == "daemon_lost" and sends_write(params):
            cause = unconfirmed("The daemon ended before it answered.")
        return failed(cause, 0, exploring=False).to_dict()


def _object(given: Any, what: str) -> dict[str, Any]:
    """Models often send an object as its JSON text."""
    try:
        if isinstance(given, str):
            return msgspec.json.decode(given, type=dict[str, Any])
        plain = msgspec.to_builtins(
            dict(given) if isinstance(given, Mapping) else given, enc_hook=os.fspath
        )
        return msgspec.convert(plain, dict[str, Any])
    except (TypeError, ValueError, RecursionError, msgspec.MsgspecError) as error:
        raise CommandError(
            "invalid_params", f"{what} must be a JSON object: {error}", "Mend it, and try again."
        ) from None


def _admitted(tool: Tool, guard: Guard, arguments: dict[str, Any]) -> dict[str, Any]:
    names = {name: p.name for p in tool.parameters for name in (p.name, p.python_name)}
    params = {}
    for given, value in arguments.items():
        if given in tool.withheld:
            if value:
                raise withheld(given)
        elif given not in names:
            hint = f"It takes {', '.join(parameter.name for parameter in tool.parameters)}."
            raise CommandError("invalid_params", f"{tool.name} has no {given[:50]!r}.", hint)
        elif value is not None:
            plain = _object(value, "`request`") if given == "request" else value
            params[names[given]] = guard.admit(tool.command.method, names[given], plain)
    return params


def _request(params: dict[str, Any]) -> dict[str, Any]:
    if (skill := params.get("skill_name", SKILL_NAME)) != SKILL_NAME:
        raise invalid(f"There is no skill {skill!r}.", f"Use {SKILL_NAME!r}, or leave it out.")
    request: dict[str, Any] = params.get("request", {})
    return request
