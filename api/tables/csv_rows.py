"""Nested records as the flat rows of a table."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

Row = dict[str, Any]


def rows_of(record: Row, per: str | None = None) -> Iterator[Row]:
    """An object is spread over dotted columns. `per` is the dotted path of a list to give a row
    for each item of. A record whose list is empty keeps one row.
    """
    row = _spread(record)
    paths = (name for name in row if per and f"{per}.".startswith(f"{name}."))
    name = next((name for name in paths if isinstance(row[name], list)), None)
    if name is None:
        yield row
        return
    for item in row[name] or [None]:
        is_last = name == per and not isinstance(item, dict)
        yield from rows_of(row | {name: item}, None if is_last else per)


def _spread(record: Row) -> Row:
    row: Row = {}
    for name, value in record.items():
        inner = _spread(value) if isinstance(value, dict) else {}
        columns = {f"{name}.{key}": each for key, each in inner.items()}
        # It stays one cell of JSON if the record has a field of such a name itself.
        row |= columns if columns and columns.keys().isdisjoint(record) else {name: value}
    return row


class Columns:
    """The columns of some rows. An object that is null in one row has no column of its own."""

    def __init__(self, rows: Iterable[Row] = ()) -> None:
        self._has_value: dict[str, bool] = {}
        self.names: Sequence[str] = ()
        self.add(rows)

    def add(self, rows: Iterable[Row]) -> None:
        before = dict(self._has_value)
        for row in rows:
            for name, value in row.items():
                self._has_value[name] = self._has_value.get(name) or value is not None
        if self._has_value != before:
            self.names = [
                name
                for name, has_value in self._has_value.items()
                if has_value or not any(other.startswith(f"{name}.") for other in self._has_value)
            ]
