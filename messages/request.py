"""What a caller asks for, and what comes back."""

from collections.abc import Mapping
from typing import Annotated, Any, Generic, Literal, Self, cast, get_args

import msgspec
from msgspec import Meta
from typing_extensions import TypeVar

from tabwright.core.errors import CommandError, Debug, Trait, has_trait
from tabwright.core.settings import Seconds, Session
from tabwright.messages.base import Record, Value
from tabwright.messages.doubt import PlainDoubt
from tabwright.messages.evidence import PlainEvidence

SKILL_NAME = "browser-site-scraper"

RecordT = TypeVar("RecordT", default=Record)

Status = Literal["success", "not_implemented", "fail"]
ServedBy = Literal["member", "exploration", "repair"]
Reason = Literal[
    "invalid_request",
    "no_browser",
    "login_required",
    "blocked",
    "rate_limited",
    "not_found",
    "network",
    "timeout",
    "no_results",
    "site_changed",
    "member_error",
    "needs_model",
    "unsupported",
    "budget",
    "worker_lost",
    "doubtful",
    "stopped",
    "rejected",
    "unconfirmed",
]


class Target(Value, frozen=True, forbid_unknown_fields=True):
    """The page that a request is about."""

    url: str | None = None


class ExamplePage(Value, frozen=True, forbid_unknown_fields=True):
    """One of several pages of a kind, and records that it shows."""

    url: str
    examples: list[Record]


class Follow(Value, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """The field that has each record's link, and a request for the page that it leads to."""

    field: str
    fields: list[str] | None = None
    schema: dict[str, Any] | None = None
    examples: list[Record] | None = None
    examples_url: str | None = None
    example_pages: list[ExamplePage] | None = None
    member: str | None = None
    name: str | None = None
    text: str | None = None
    follow: "Follow | None" = None


class Request(Value, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """A request for data. A dict with the same keys does as well."""

    target: Target | None = None
    text: str | None = None
    query: str | None = None
    fields: list[str] | None = None
    schema: dict[str, Any] | None = None
    examples: list[Record] | None = None
    examples_url: str | None = None
    many: bool | None = None
    max_results: Annotated[int, Meta(ge=1)] | None = None
    member: str | None = None
    args: dict[str, Any] | None = None
    session: Session | None = None
    timeout: Seconds | None = None
    strict: bool | None = None
    name: str | None = None
    example_pages: list[ExamplePage] | None = None
    explain: bool | None = None
    follow: Follow | None = None
    write: bool | None = None
    dry_run: bool | None = None


class Result(Value, Generic[RecordT], frozen=True, kw_only=True):
    """The outcome of a request, good or bad."""

    status: Status
    data: dict[str, list[RecordT]] | None = None
    reason: Reason | None = None
    error: str | None = None
    hint: str | None = None
    note: str | None = None
    debug: dict[str, str] | None = None
    member: str | None = None
    served_by: ServedBy | None = None
    seq: int = 0
    outline: list[dict[str, Any]] | None = None
    complete: bool | None = None
    total: int | None = None
    doubts: list[PlainDoubt] = []
    evidence: list[dict[str, PlainEvidence]] | None = None

    @property
    def records(self) -> list[RecordT]:
        """The records of a success. Raises `CommandError` for a failure."""
        if self.data is None:
            raise error_of(self)
        return self.data["results"]

    def to_dict(self) -> dict[str, Any]:
        """The same keys, as plain data that `json.dumps` takes."""
        plain: dict[str, Any] = msgspec.to_builtins(self, enc_hook=_dumped)
        return plain

    @classmethod
    def from_dict(cls, plain: dict[str, Any]) -> Self:
        """The reverse of `to_dict`. Records are dicts, and unknown keys are ignored."""
        return msgspec.convert(plain, cls)


class Outcome(Result[RecordT], frozen=True, kw_only=True):
    """The Result for one of many inputs. `index` counts them from 0."""

    input: Any
    index: int


def has_follow(request: Any) -> bool:
    """Of a request as the caller gave it."""
    return bool(
        request.follow
        if isinstance(request, Request)
        else isinstance(request, Mapping) and request.get("follow") is not None
    )


def sends_write(request: Any) -> bool:
    """Of a request as the caller gave it."""
    keys = msgspec.structs.asdict(request) if isinstance(request, Request) else request
    return isinstance(keys, Mapping) and keys.get("write") is True and not keys.get("dry_run")


def _dumped(model: Any) -> Any:
    if not hasattr(model, "model_dump"):
        raise TypeError(f"{type(model).__name__} is not plain data")
    return model.model_dump(mode="json", by_alias=True)


def error_of(result: Result[Any]) -> CommandError:
    debug = Debug(**result.debug) if result.debug else None
    error = CommandError(result.reason or "", result.error or "", result.hint or "", debug)
    error.outline = result.outline
    return error


def failed(error: CommandError, seq: int, exploring: bool, member: str | None = None) -> Result:
    """The Result for a failure. A code that is no documented `Reason` becomes `member_error`."""
    reason = cast(Reason, error.code if error.code in get_args(Reason) else "member_error")
    note = None
    if has_trait(reason, Trait.INABILITY):
        note = "An ability was missing: nothing is wrong with the site or this machine."
    elif exploring and reason != "invalid_request":
        note = "No ability was missing: the site or this machine failed while exploring."
    return Result(
        status="not_implemented" if note else "fail",
        reason=reason,
        error=error.message,
        hint=error.hint,
        note=note,
        debug=msgspec.structs.asdict(error.debug) if error.debug else None,
        member=member,
        seq=seq,
        outline=error.outline,
    )


def strictly(result: Result[Any]) -> Result[Any]:
    """For a `strict` request: a success that has doubts becomes a failure with the same doubts."""
    if result.reason or not result.doubts:
        return result
    message = " ".join(["The answer is in doubt.", *(doubt["message"] for doubt in result.doubts)])
    hint = "Teach this page with `examples`, or leave `strict` out to get what could be read."
    failure = failed(CommandError("doubtful", message, hint), result.seq, False, result.member)
    return msgspec.structs.replace(failure, doubts=result.doubts, total=result.total)
