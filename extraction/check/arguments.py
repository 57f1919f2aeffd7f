"""What an answer itself shows of whether the site took an argument."""

from collections.abc import Sequence

from tabwright.core.field_text import letters, words
from tabwright.extraction.read.blanks import parts_of
from tabwright.extraction.read.parameters import spellings
from tabwright.extraction.read.starting_point import starting_point
from tabwright.extraction.values.comparison import same
from tabwright.messages.base import Record
from tabwright.messages.recipe import Parameter
from tabwright.messages.work import Run

SHORTEST_PART = 3
"""A shorter value is in too many texts by chance."""


def all_have(
    records: Sequence[Record], field: str, parameter: Parameter, value: str, wholly: bool
) -> bool:
    """Whether every record has the value in this field, or as an item of it."""
    texts = spellings(parameter, value)

    def has(own: object) -> bool:
        if isinstance(own, list):
            return any(map(has, own))
        if own is None or isinstance(own, dict) or not value.strip():
            return False
        if any(same(text, own, "") for text in texts):
            return True
        is_telling = len(letters(value)) >= SHORTEST_PART or not value.isascii()
        return (
            not wholly
            and is_telling
            and any(
                all(word in str(own).casefold() for word in words(text) or [text]) for text in texts
            )
        )

    return all(has(record.get(field)) for record in records)


def is_in_address(run: Run, name: str, landed: str) -> bool:
    """False if the value was asked for in the query, and the site's redirect has dropped it."""
    recipe, asked = run.recipe, dict(parts_of(starting_point(run)[0]))
    keys = (b.at for b in (*recipe.blanks, *recipe.shortcut_blanks) if name in b.names)
    now = dict(parts_of(landed))
    return all(
        now.get(key) == asked[key] for key in keys if isinstance(key, str) and asked.get(key)
    )
