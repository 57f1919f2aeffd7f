"""What a model may not ask for, since any page that it reads may be giving it orders.

The rules go by the names of parameters, so that they hold for a new command too.
"""

import os
from dataclasses import dataclass
from typing import Any

from tabwright.access.restrictions import PATHS, PRIVILEGES, REQUESTS, is_address, web_address
from tabwright.core.errors import CommandError

_WITHHELD = (*PRIVILEGES, "clear")


def is_withheld(method: str, name: str, required: bool) -> bool:
    return (
        name in _WITHHELD
        or (name in PATHS and not required)
        or (method, name) == ("site_update", "url")  # it would install a stranger's code
    )


def withheld(name: str) -> CommandError:
    return CommandError(
        "forbidden", f"A tool may not be given `{name}`.", "Leave it out, or ask the user."
    )


@dataclass(frozen=True)
class Guard:
    folder: str | None
    trusted: bool

    def admit(self, method: str, name: str, value: Any) -> Any:
        """The value to send. One of a wrong type is left for the command to refuse."""
        if name in PATHS:
            return list(map(self._path, value)) if isinstance(value, list) else self._path(value)
        if self.trusted:
            return value
        if name in REQUESTS and isinstance(value, dict) and value.get("session"):
            raise withheld("session")
        if is_address(method, name) and isinstance(value, str):
            return web_address(value, "A tool")
        return value

    def _path(self, given: Any) -> Any:
        if not isinstance(given, str):
            return given
        try:
            path = os.path.realpath(os.path.join(self.folder or "", given))
        except ValueError:
            raise CommandError("invalid_params", "That is not a path.", "Check it.") from None
        if self.trusted:
            return path
        if self.folder is None:
            hint = "Ask the user to give the Toolset a `folder`."
            raise CommandError("forbidden", "These tools may not read files.", hint)
        if not path.startswith(os.path.join(self.folder, "")):
            hint = "Ask the user to put the file there."
            raise CommandError("forbidden", f"Only files in {self.folder} may be used.", hint)
        return path
