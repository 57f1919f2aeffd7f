"""`CommandError`, and the table of each error code's traits, exit status and HTTP status."""

from dataclasses import dataclass
from enum import Flag, auto
from typing import Any, Self

import msgspec


class Trait(Flag):
    """A property of an error code. Callers test traits, and keep no lists of codes of their own."""

    TRANSIENT = auto()
    """The failure may go away by itself, so `map` and `batch` retry it."""
    WALL = auto()
    """The site refuses to show the page."""
    NEEDS_PERSON = auto()
    """A wall that only a person can pass."""
    MEMBER_FAULT = auto()
    """The failure counts against the health of the member that was running."""
    MISREAD = auto()
    """The page loaded, and the recipe could not read it."""
    SITE_ANSWER = auto()
    """The site itself gave this answer, so trying another route would not help."""
    DEAD_END = auto()
    """One way to the records failed while exploring. Another may work."""
    CANNOT_LEARN = auto()
    """Exploring finished without a recipe."""
    INABILITY = auto()
    """tabwright lacked an ability, and nothing is wrong with the site or the machine."""
    BAD_INPUT = auto()
    """An entry point, such as the daemon, refused the command before it ran."""
    NO_ENGINE = auto()
    """The engine cannot start, so no further request can succeed."""
    BROWSER_GONE = auto()
    TAB_GONE = auto()
    EVAL_FAILED = auto()
    """The caller's JavaScript threw, or its page went away."""
    ELEMENT_UNUSABLE = auto()
    """An action could not be done to its element."""
    ELEMENT_NOT_READY = auto()
    """Waiting may make the element usable."""
    ELEMENT_OBSTRUCTED = auto()
    """Closing a banner may make the element usable."""

    NOT_THE_PAGE = TRANSIENT | WALL
    """The failure says nothing about the page's layout or the member's rules."""


@dataclass(frozen=True)
class ErrorKind:
    traits: Trait = Trait(0)  # noqa: RUF009 - a Flag is immutable
    exit_status: int = 1
    http_status: int = 200
    """In the daemon's protocol, a command that ran and failed is still a 200."""


_NOT_READY = Trait.ELEMENT_UNUSABLE | Trait.ELEMENT_NOT_READY

_KINDS = {
    # The reasons of a Result
    "invalid_request": ErrorKind(exit_status=2),
    "no_browser": ErrorKind(Trait.TRANSIENT | Trait.BROWSER_GONE, exit_status=69),
    "login_required": ErrorKind(Trait.WALL | Trait.NEEDS_PERSON, exit_status=77),
    "blocked": ErrorKind(Trait.WALL | Trait.NEEDS_PERSON, exit_status=75),
    "rate_limited": ErrorKind(Trait.WALL | Trait.TRANSIENT | Trait.SITE_ANSWER, exit_status=75),
    "not_found": ErrorKind(Trait.SITE_ANSWER | Trait.DEAD_END),
    "network": ErrorKind(Trait.TRANSIENT | Trait.SITE_ANSWER),
    "timeout": ErrorKind(Trait.TRANSIENT),
    "no_results": ErrorKind(Trait.MEMBER_FAULT | Trait.MISREAD | Trait.DEAD_END),
    "site_changed": ErrorKind(Trait.MEMBER_FAULT | Trait.MISREAD | Trait.DEAD_END),
    "member_error": ErrorKind(Trait.MEMBER_FAULT),
    "needs_model": ErrorKind(Trait.INABILITY | Trait.CANNOT_LEARN),
    "unsupported": ErrorKind(Trait.INABILITY | Trait.CANNOT_LEARN | Trait.DEAD_END),
    "budget": ErrorKind(Trait.INABILITY),
    "rejected": ErrorKind(),
    "unconfirmed": ErrorKind(),
    # Entry points: the command line, the daemon and the like
    "usage": ErrorKind(exit_status=2),
    "invalid_settings": ErrorKind(Trait.NO_ENGINE, exit_status=2),
    "no_daemon": ErrorKind(Trait.NO_ENGINE),
    "invalid_params": ErrorKind(Trait.BAD_INPUT, exit_status=2, http_status=400),
    "invalid_json": ErrorKind(Trait.BAD_INPUT, http_status=400),
    "missing_tab": ErrorKind(exit_status=2, http_status=400),
    "unknown_method": ErrorKind(http_status=400),
    "unauthorized": ErrorKind(http_status=401),
    "forbidden": ErrorKind(Trait.BAD_INPUT, http_status=403),
    "unknown_route": ErrorKind(http_status=404),
    "wrong_verb": ErrorKind(http_status=405),
    "too_large": ErrorKind(Trait.BAD_INPUT, http_status=413),
    # Actors and tabs
    "crashed": ErrorKind(http_status=500),
    "stopped": ErrorKind(Trait.TRANSIENT | Trait.BROWSER_GONE | Trait.TAB_GONE),
    "tab_closed": ErrorKind(Trait.TAB_GONE),
    "tab_crashed": ErrorKind(Trait.TAB_GONE),
    "script_failed": ErrorKind(Trait.MEMBER_FAULT),
    "eval_failed": ErrorKind(Trait.EVAL_FAILED),
    "page_changed": ErrorKind(Trait.EVAL_FAILED),
    # Elements
    "covered": ErrorKind(_NOT_READY | Trait.ELEMENT_OBSTRUCTED),
    "not_visible": ErrorKind(_NOT_READY | Trait.ELEMENT_OBSTRUCTED),
    "element_not_found": ErrorKind(_NOT_READY),
    "disabled": ErrorKind(_NOT_READY),
    "detached": ErrorKind(_NOT_READY),
    "not_applied": ErrorKind(Trait.ELEMENT_UNUSABLE),
    "wrong_element": ErrorKind(Trait.ELEMENT_UNUSABLE),
}


def error_kind(code: str | None) -> ErrorKind:
    """A code that is not in the table has no traits, and the default statuses."""
    return _KINDS.get(code or "") or ErrorKind()


def has_trait(code: str | None, traits: Trait) -> bool:
    """Whether the code has any of these."""
    return bool(error_kind(code).traits & traits)


class Debug(msgspec.Struct, frozen=True):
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
        error = cls(plain["code"], plain["message"], plain["hint"], debug)
        error.outline = plain.get("outline")
        return error

    def on(self, debug: Debug | None) -> "CommandError":
        """The same failure, with the page that it happened on."""
        error = CommandError(self.code, self.message, self.hint, self.debug or debug)
        error.outline = self.outline
        return error


def invalid(message: str, hint: str) -> CommandError:
    return CommandError("invalid_request", message, hint)


def pinned_member(member: str, change: str) -> CommandError:
    return CommandError(
        "pinned",
        f"{member} is pinned, so it cannot be {change}.",
        f"To allow that, run `tabwright member pin {member} --no-pinned`, and try again.",
    )


def timed_out(what: str, debug: Debug | None = None) -> CommandError:
    return CommandError(
        "timeout", f"Time ran out {what}.", "Try again, with a larger `timeout`.", debug
    )


def unconfirmed(why: str, debug: Debug | None = None) -> CommandError:
    return CommandError(
        "unconfirmed",
        f"It may have been written. {why}",
        "Look at the site before you send it again.",
        debug,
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
