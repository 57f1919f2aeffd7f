"""Which columns of a batch's file are arguments of its member."""

import difflib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import anyio

from tabwright.core.errors import CommandError, usage_error
from tabwright.core.field_text import letters
from tabwright.core.settings import Settings
from tabwright.daemon_client.async_client import DaemonClient

PREFIX = "args."


@dataclass(frozen=True)
class ArgumentNames:
    known: tuple[str, ...] = ()
    needs_no_page: bool = False
    """The flags name a member or a page, so a row may be of arguments alone."""
    is_code: bool = False
    """The member is an adapter or a script. Beside URLs or queries, its columns need `args.`."""

    def of_header(self, header: Sequence[str], has_page: bool) -> dict[str, str]:
        """By column. `has_page` says that it has URLs or queries."""
        known = {letters(name): name for name in self.known if not (self.is_code and has_page)}
        takes_all = self.needs_no_page and not (has_page or self.known)
        found = {}
        for column in filter(None, header):
            if column.startswith(PREFIX) or column in known.values() or takes_all:
                found[column] = column.removeprefix(PREFIX)
            elif letters(column) in known:
                found[column] = known[letters(column)]
        if len(set(found.values())) < sum(column in found for column in header):
            raise usage_error("Two columns are for the same argument.", "Rename one.")
        # A misspelt column would leave the taught value in every row.
        unused = [key for key, name in known.items() if name not in found.values()]
        for column in (column for column in header if column not in found):
            for close in difflib.get_close_matches(letters(column), unused, 1, 0.8):
                raise usage_error(f"`{column}` is no argument: `{known[close]}` is.", "Rename it.")
        return found


def argument_names(settings: Settings, flags: dict[str, Any]) -> ArgumentNames:
    """A fleet's members are not known here, and nor is one that the flags do not name."""
    shared = flags["request"]
    has_subject = bool(shared.get("member") or shared.get("target"))
    if isinstance(member := shared.get("member"), str) and "nats" not in flags:
        try:
            shown = anyio.run(DaemonClient(settings.home).command, "member_show", {"id": member})
        except CommandError as error:
            if error.code != "invalid_request":  # each input will say that there is no such member
                raise
        else:
            return ArgumentNames(tuple(shown["input"]["properties"]), True, not shown["recipe"])
    taught = shared.get("args") if shared.get("examples") else None
    return ArgumentNames(tuple(taught) if isinstance(taught, dict) else (), has_subject)
