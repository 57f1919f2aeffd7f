"""A member of the library, and what is known of it."""

from typing import Literal

from tabwright.messages.base import Record, Value
from tabwright.messages.recipe import Recipe

Health = Literal["probation", "trusted", "degraded", "dead"]

WITNESSES_KEPT = 3


class Surroundings(Value, frozen=True):
    """The text on either side of a value."""

    before: str = ""
    after: str = ""


class Witness(Value, frozen=True):
    """A request that worked, its first records, and the surroundings of the first one's values."""

    url: str
    query: str | None
    records: list[Record]
    surroundings: dict[str, Surroundings]


class Draft(Value, frozen=True):
    """What the distiller hands in to be saved."""

    pattern: str
    keywords: tuple[str, ...]
    description: str
    recipe: Recipe
    witness: Witness


class Member(Value, frozen=True):
    """A library entry, as `member_list` shows it."""

    id: str
    kind: str
    status: Health
    version: int
    pattern: str
    fields: tuple[str, ...]
    many: bool | None
    keywords: tuple[str, ...]
    description: str
    route: str
    read_only: bool
    success_count: int
    fail_count: int
    consecutive_successes: int
    consecutive_failures: int
    created: str | None
    last_success: str | None
    last_failure: str | None
