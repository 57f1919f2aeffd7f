"""What may be wrong with, or missing from, an answer that is still worth returning."""

from typing import Literal

from tabwright.messages.base import Value

DoubtCode = Literal[
    # About one field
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
    "schema",
    # About the records
    "rows_left_out",
    "cut_off",
    "max_results",
    "empty",
    "failed_request",
    # About where they came from
    "guessed",
    "read_by_model",
    "member_note",
    "taught_steps",
    "default_page",
]


class Doubt(Value, frozen=True):
    """Code tests `code` and `field`. `message` is for people, and goes into a Result's `note`."""

    code: DoubtCode
    message: str
    field: str | None = None
