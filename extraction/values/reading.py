"""What a text comes to as a date, a duration or an amount of money."""

from typing import NamedTuple

from tabwright.messages.doubt import DoubtCode


class Reading(NamedTuple):
    text: str = ""
    """Empty if it gives no value."""
    doubt: DoubtCode | None = "wrong_type"
    options: tuple[str, ...] = ()
    """What an ambiguous text may mean."""
    is_relative: bool = False
