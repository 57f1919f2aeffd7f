"""Members as tools, each with its own parameters."""

import keyword
import re
from collections.abc import Iterable
from typing import Any, Literal

from tabwright.access.offers import Offer, member_names
from tabwright.actors.system.offline import shown_members
from tabwright.core.errors import usage_error
from tabwright.core.settings import Settings
from tabwright.messages.commands import COMMANDS
from tabwright.tools.catalogue import Parameter, Tool, choose

_TYPES: dict[str, Any] = {"string": str, "integer": int, "number": float, "boolean": bool}


def with_members(
    tools: str | Iterable[str] | None,
    members: str | Iterable[str],
    settings: Settings,
    trusted: bool,
) -> list[Tool]:
    """The members alone, unless `tools` names others too."""
    names, chosen = member_names(members), [] if tools is None else choose(tools, trusted)
    for name in names:
        is_taken = any(name in (tool.name, tool.command.method) for tool in chosen)
        if is_taken or not re.fullmatch("[A-Za-z0-9_-]{1,64}", name):
            raise usage_error(
                f"{name[:80]!r} cannot be the name of a tool.",
                "Give the member another with `tabwright member name`: up to 64 of A to Z, "
                "digits, `_` and `-`.",
            )
    return [*chosen, *map(_tool, map(Offer, names, shown_members(settings, names)))]


def _tool(offer: Offer) -> Tool:
    schema = offer.input
    parameters = (
        Parameter(
            name,
            _python_name(name),
            Literal[tuple(own["enum"])] if own.get("enum") else _TYPES[own["type"]],
            own,
            name in schema.get("required", ()),
        )
        for name, own in schema["properties"].items()
    )
    ordered = tuple(sorted(parameters, key=lambda parameter: not parameter.required))
    return Tool(offer.name, COMMANDS["call"], offer.description, ordered, (), offer)


def _python_name(name: str) -> str:
    plain = re.sub(r"\W", "_", name)
    return f"arg_{plain}" if not plain[0].isalpha() else plain + "_" * keyword.iskeyword(plain)
