"""Messages that limit the rate of requests to a site."""

from typing import Literal

from tabwright.messages.base import Message, Value

Cause = Literal["", "blocked", "rate_limited", "network"]


class AwaitTurn(Message[None], frozen=True):
    """For the pacer. It answers when one request may go to this address's site."""

    url: str


class PauseSite(Message[None], frozen=True):
    """For the pacer: pause all requests to this URL's site. An empty `cause` ends the pause."""

    url: str
    cause: Cause
    retry_after: str = ""
    """The site's `Retry-After` header."""


class Delay(Value, frozen=True):
    seconds: float
    cause: Cause


class ReserveTurn(Message[Delay | None], frozen=True):
    """For the registry: take the site's turn and keep it for `gap`, or say how long to wait."""

    site: str
    gap: float


class StorePause(Message[None], frozen=True):
    site: str
    seconds: float
    cause: Cause
