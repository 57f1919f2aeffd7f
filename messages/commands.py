"""The command table, which every door reads. A command is one Struct and one handler."""

from dataclasses import dataclass
from typing import Any

import msgspec

from tabwright.messages.base import Message
from tabwright.messages.errors import CommandError
from tabwright.messages.request import Result

Reply = dict[str, Any]


class Call(Message[Result], frozen=True):
    """Get data from a page: replay the member that knows it, or learn one from examples."""

    request: Any
    """As the caller gave it. A malformed request gets a Result too, so the dispatcher checks it."""


class MemberList(Message[Reply], frozen=True, forbid_unknown_fields=True):
    """List the members of the library."""


@dataclass(frozen=True)
class Command:
    method: str
    message: type[Message[Any]]
    actor: str

    @property
    def summary(self) -> str:
        return (self.message.__doc__ or "").strip().partition("\n")[0]

    def parse(self, params: dict[str, Any]) -> Message[Any]:
        if self.message is Call:
            return Call(params)
        try:
            message: Message[Any] = msgspec.convert(params, self.message)
        except msgspec.ValidationError as error:
            takes = ", ".join(self.message.__struct_encode_fields__) or "no parameters"
            raise CommandError(
                "invalid_params", f"{self.method}: {error}", f"{self.method} takes {takes}."
            ) from None
        return message


COMMANDS = {
    command.method: command
    for command in (
        Command("call", Call, "dispatcher"),
        Command("member_list", MemberList, "registry"),
    )
}


def find_command(method: str) -> Command:
    if method not in COMMANDS:
        raise CommandError(
            "unknown_method", f"There is no command {method!r}.", f"Use {', '.join(COMMANDS)}."
        )
    return COMMANDS[method]
