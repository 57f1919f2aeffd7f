"""Checks a new watch."""

import re
from typing import Any

import msgspec

from tabwright.actors.runtime.requests import parse_request
from tabwright.core.errors import CommandError
from tabwright.core.given_urls import checked_url
from tabwright.messages.request import Follow, Request
from tabwright.messages.watches import Watch, WatchAdd

LEAST_SECONDS = 10
MOST_SECONDS = 366 * 86400

_UNITS = {"": 1, "s": 1, "sec": 1, "m": 60, "min": 60, "h": 3600, "d": 86400, "w": 7 * 86400}


def refused(message: str, hint: str) -> CommandError:
    return CommandError("invalid_params", message, hint)


def watch_of(command: WatchAdd) -> Watch:
    if not re.fullmatch(r"\w[\w .-]{0,79}", command.name):
        raise refused(
            "A watch's name is up to 80 letters, digits, spaces, dots and dashes.", "Correct it."
        )
    request = parse_request({"session": command.session, **command.request})
    url = request.target.url if request.target else None
    if not (url or request.member or request.text):
        raise refused("The watch's request names no page.", "Give it `target.url`, or --url.")
    if request.write:
        raise refused("A watch only reads.", "Leave `write` out.")
    if url:
        checked_url(url, "target.url")
    key = [name.strip() for part in _listed(command.key) for name in part.split(",")]
    names = _names(request)
    if names and (
        unknown := [
            name for name in key if name not in names and name.partition(".")[0] not in names
        ]
    ):
        raise refused(
            f"`key` has {unknown[0]!r}, which the request does not ask for.",
            f"Use {', '.join(names)}.",
        )
    plain: dict[str, Any] = msgspec.to_builtins(request)
    return Watch(
        name=command.name,
        request=plain,
        key=tuple(key),
        every=_seconds(command.every),
        notify=tuple(dict.fromkeys(_listed(command.notify))),
    )


def _listed(given: str | list[str]) -> list[str]:
    return [given] if isinstance(given, str) else given


def _names(request: Request | Follow) -> list[str]:
    """Empty unless the request names all its fields."""
    shown = [name for record in request.examples or () for name in record]
    own = list(request.fields or (request.schema or {}).get("properties") or shown)
    later = _names(request.follow) if request.follow else []
    return [*own, *later] if own and (later or not request.follow) else []


def _seconds(every: float | str) -> float:
    parts = re.findall(r"(\d+(?:\.\d+)?) ?([a-z]*) ?", text := str(every).strip().lower())
    if (
        "".join(map("".join, parts)) != text.replace(" ", "")
        or not parts
        or any(unit not in _UNITS for _, unit in parts)
    ):
        raise refused(
            f"`every` is no length of time: {text[:40]!r}.", "Give seconds, or 15m, 6h or 1d."
        )
    seconds = sum(float(count) * _UNITS[unit] for count, unit in parts)
    if not LEAST_SECONDS <= seconds <= MOST_SECONDS:
        raise refused(
            f"`every` must be at least {LEAST_SECONDS} seconds, and at most a year.",
            "Give 15m, say.",
        )
    return seconds
