"""The rows of a list, gathered over its pages, each once."""

from tabwright.actors.reading.judging import Verdict, tallied
from tabwright.actors.reading.voting import Vote


class Haul:
    """Rows with the same values may be different things, so a row is a repeat only if its text or
    its links are the same too. Twins that the site shows side by side are both kept.
    """

    def __init__(self, first: Verdict) -> None:
        self._first = first
        self._rows: list[list[Vote]] = []
        self._places: dict[tuple[str, str], int] = {}
        self._seen: set[tuple[str, str]] = set()
        self._skipped = 0
        self.add(first)

    def __len__(self) -> int:
        return len(self._rows)

    def add(self, view: Verdict) -> int:
        """Returns how many of its rows are new."""
        count, marks, places = len(self._rows), set(), {}
        for row, (text, links) in zip(view.rows, view.identities, strict=True):
            values = repr([ballot.value for ballot in row])
            own = {(values, part) for part in (text, links) if part}
            if (place := self._places.get((text, links))) is not None and text:
                self._rows[place] = max(row, self._rows[place], key=_filled)  # a picture came late
            elif not own & self._seen:
                places[text, links] = len(self._rows)
                self._rows.append(row)
            marks |= own
        self._seen |= marks
        self._places |= places
        if len(self._rows) > count:
            self._skipped += view.skipped
        return len(self._rows) - count

    @property
    def verdict(self) -> Verdict:
        first = self._first
        return tallied(first.template, first.sheet, self._rows, self._skipped, [])


def _filled(row: list[Vote]) -> int:
    return sum(ballot.value is not None for ballot in row)
