"""A request in the one form that the actors use."""

from typing import Any

from tabwright.messages.base import INSIDE, Record, Value
from tabwright.messages.recipe import Kind


class Wanted(Value, frozen=True):
    """A field that was asked for. `kind` is None where the request does not say."""

    name: str
    kind: Kind | None = None
    is_list: bool | None = None
    required: bool = False
    fields: "tuple[Wanted, ...]" = ()
    """Those of an object, or of each object in a list."""


class Lesson(Value, frozen=True):
    url: str
    examples: tuple[Record, ...]


class Job(Value, frozen=True, kw_only=True):
    """A request that has been checked and put in one form."""

    session: str
    """The address of the session actor."""
    url: str | None = None
    text: str = ""
    query: str | None = None
    wanted: tuple[Wanted, ...] = ()
    schema: dict[str, Any] | None = None
    examples: tuple[Record, ...] = ()
    """Flat, as an `Answer`'s records are."""
    examples_url: str | None = None
    more_lessons: tuple[Lesson, ...] = ()
    """The `example_pages` other than the one that `examples` are of."""
    many: bool | None = None
    max_results: int | None = None
    strict: bool = False
    explain: bool = False
    min_confidence: float = 0
    member: str | None = None
    """An id or a name."""
    name: str | None = None
    """The name to give the member that answers."""
    args: dict[str, Any] = {}
    write: bool = False
    dry_run: bool = False
    request: dict[str, Any] = {}
    """The request in the form that a script member receives."""

    @property
    def all_examples(self) -> tuple[Record, ...]:
        return (*self.examples, *(e for lesson in self.more_lessons for e in lesson.examples))

    @property
    def names(self) -> tuple[str, ...]:
        """The fields that were asked for, then those that only the examples have."""
        shown = (name for record in self.all_examples for name in record)
        paths = [*(field.name for field in self.wanted), *shown]
        return tuple(dict.fromkeys(path.partition(INSIDE)[0] for path in paths))
