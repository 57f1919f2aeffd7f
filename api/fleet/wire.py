"""Messages as bytes: JSON with a version, in parts where the server's limit asks for that."""

import uuid
from typing import TypeVar

import msgspec

from tabwright.core.errors import CommandError
from tabwright.messages.fleet import WIRE_VERSION, WireMessage

W = TypeVar("W", bound=WireMessage)

PART = "Tabwright-Part"
HEADER_ROOM = 512


class _Versioned(msgspec.Struct):
    version: int


def encode(message: WireMessage) -> bytes:
    return msgspec.json.encode(message)


def decode(data: bytes, kind: type[W]) -> W:
    what = kind.__name__.lower()
    try:
        if (version := msgspec.json.decode(data, type=_Versioned).version) == WIRE_VERSION:
            return msgspec.json.decode(data, type=kind)
        problem = f"it has version {version}, and this tabwright reads {WIRE_VERSION}"
    except (ValueError, RecursionError) as error:
        problem = str(error)[:200]
    message = f"A message of the fleet ({what}) cannot be read: {problem}."
    raise CommandError("unknown_version", message, "Run the same tabwright on every machine.")


def parts_of(data: bytes, limit: int) -> list[tuple[bytes, dict[str, str] | None]]:
    """Split data into parts that fit the server's limit, each with its headers."""
    if len(data) <= (size := limit - HEADER_ROOM):
        return [(data, None)]
    whole, starts = uuid.uuid4().hex, range(0, len(data), size)
    return [(data[at : at + size], {PART: f"{whole} {at} {len(data)}"}) for at in starts]


class Assembly:
    """Reassembles split messages. Parts may come twice, and in any order."""

    def __init__(self) -> None:
        self._wholes: dict[str, dict[int, bytes]] = {}

    def add(self, data: bytes, headers: dict[str, str] | None) -> bytes | None:
        """The whole message if this part completes it, else None."""
        match (headers or {}).get(PART, "").split():
            case [whole, at, length] if (at + length).isdecimal():
                (parts := self._wholes.setdefault(whole, {}))[int(at)] = data
                if sum(map(len, parts.values())) < int(length):
                    return None
                return b"".join(part for _, part in sorted(self._wholes.pop(whole).items()))
        return data
