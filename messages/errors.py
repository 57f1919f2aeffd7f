"""The one exception for failures that have a name."""

from typing import Any, Self

import msgspec

from tabwright.messages.base import Value


class Debug(Value, frozen=True):
    """What the page showed when a request failed."""

    url: str
    title: str = ""
    body_excerpt: str = ""


class CommandError(Exception):
    """A failure with a stable `code`, its cause, the next thing to do, and the page if any."""

    def __init__(self, code: str, message: str, hint: str, debug: Debug | None = None) -> None:
        super().__init__(code, message, hint, debug)
        self.code = code
        self.message = message
        self.hint = hint
        self.debug = debug
        self.outline: list[dict[str, Any]] | None = None

    def __str__(self) -> str:
        return self.message

    def to_dict(self) -> dict[str, Any]:
        plain = {"code": self.code, "message": self.message, "hint": self.hint}
        more = {"debug": msgspec.to_builtins(self.debug), "outline": self.outline}
        return plain | {key: value for key, value in more.items() if value}

    @classmethod
    def from_dict(cls, plain: dict[str, Any]) -> Self:
        debug = Debug(**plain["debug"]) if "debug" in plain else None
        return cls(plain["code"], plain["message"], plain["hint"], debug)

    def on(self, debug: Debug | None) -> "CommandError":
        """The same failure, with the page that it happened on."""
        return CommandError(self.code, self.message, self.hint, self.debug or debug)


def invalid(message: str, hint: str) -> CommandError:
    return CommandError("invalid_request", message, hint)


def timed_out(what: str, debug: Debug | None = None) -> CommandError:
    return CommandError(
        "timeout", f"Time ran out {what}.", "Try again, with a larger `timeout`.", debug
    )


def browser_gone() -> CommandError:
    return CommandError(
        "no_browser",
        "The browser or its tab went away during the call.",
        "Try again: the next call reconnects, or starts the browser anew.",
    )


def unknown_tab(tab: str) -> CommandError:
    message = f"There is no tab {tab[:40]!r}. It may have been closed."
    return CommandError("unknown_tab", message, "Run 'tabwright tab list'")


def usage_error(message: str, hint: str) -> CommandError:
    return CommandError("usage", message, hint)
