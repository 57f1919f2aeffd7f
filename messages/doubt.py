"""What may be wrong with, or missing from, an answer that is still worth returning."""

from typing import Literal, NotRequired, TypedDict

from tabwright.messages.base import Value

DoubtCode = Literal[
    # Why a value is null
    "untaught",
    "lost",
    "missing",
    "wrong_type",
    "placeholder",
    "weak_rules",
    "rules_disagree",
    "doubtful_zero",
    "odd_shape",
    "partial_text",
    "other_label",
    "other_measure",
    "other_subject",
    "moved",
    "not_shown",
    "unsure",
    "schema",
    "ambiguous_date",
    # About a value that is returned
    "approximate",
    "unknown_currency",
    # About the list
    "rows_left_out",
    "unread_rows",
    "other_section",
    "odd_rows",
    "repeated_rows",
    "total_differs",
    "gated",
    "cut_off",
    "unconfirmed_empty",
    "failed_request",
    "not_followed",
    # About where the records came from
    "query_changed",
    "argument_ignored",
    "like_missing_page",
    "guessed",
    "read_by_model",
    "member_note",
]


class Doubt(Value, frozen=True):
    """Code goes by `code`, `field` and `record`. The `message` is for people."""

    code: DoubtCode
    message: str
    field: str | None = None
    record: int | None = None
    """Its index in the answer's records."""


GUESSED = Doubt(
    "guessed",
    "There were no examples, so the fields were worked out from the page. Check them once.",
)


class PlainDoubt(TypedDict):
    """A doubt in a Result. Later releases may add codes."""

    code: str
    message: str
    field: NotRequired[str]
    record: NotRequired[int]
