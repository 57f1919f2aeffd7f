"""A member of the library, and what is known of it."""

from typing import Any, Literal

from tabwright.messages.base import Record, Value
from tabwright.messages.recipe import Recipe

Health = Literal["probation", "trusted", "degraded", "dead"]
Cause = Literal["taught", "guessed", "refined", "repaired", "imported"]
"""Why a version was saved."""

WITNESSES_KEPT = 3


class Surroundings(Value, frozen=True):
    """The text on either side of a value."""

    before: str = ""
    after: str = ""


class Spot(Value, frozen=True, omit_defaults=True):
    """A place where a page showed a value, described by nearby text, which survives a redesign."""

    before: tuple[str, ...]
    after: tuple[str, ...]
    """The starts of the texts on either side, nearest first, with `#` for each number."""
    size: int
    """How many texts the place holds."""
    reader: dict[str, Any]
    """The keys of a `Rule` that extract the value from those texts."""
    heading: bool = False
    titled: bool = False
    """The page's title had the value too."""
    peers: bool = False
    """The place is a list's first item, and its siblings are the others."""


Places = tuple[dict[str, tuple[Spot, ...]], ...]
"""By record and field."""


class Witness(Value, frozen=True):
    """A request that worked, its first records, and where their values were."""

    url: str
    query: str | None
    records: list[Record]
    surroundings: dict[str, Surroundings] = {}
    """Only in witnesses of the first format, which have no `places`."""
    places: Places = ()
    weakness: str = ""
    layout: str = ""
    args: dict[str, str] = {}


class Draft(Value, frozen=True):
    """What is handed in to be saved. A refinement needs only the recipe."""

    recipe: Recipe
    pattern: str = ""
    keywords: tuple[str, ...] = ()
    description: str = ""
    witnesses: tuple[Witness, ...] = ()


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
    origin: Literal["learned", "imported", "legacy", "home", "bundled"] = "learned"
    """`legacy` came from browser-site-scraper. `home` and `bundled` are files."""
    died: str | None = None
    merged_into: str | None = None
    possible_duplicate_of: str | None = None
    name: str | None = None
    """What its user calls it. It works wherever the id does."""
    pinned: bool = False
    """Nothing may change it. Its runs are still counted."""
