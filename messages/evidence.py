"""Why a value is believed."""

from typing import TypedDict

from tabwright.messages.base import Value


class Evidence(Value, frozen=True):
    confidence: float | None
    """The probability that the value is right. None if a member's own code or a model gave it."""
    source: str


class PlainEvidence(TypedDict):
    """One value's entry in a Result's `evidence`."""

    confidence: float | None
    source: str
