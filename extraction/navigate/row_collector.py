"""The rows of a list, gathered over its pages, each once."""

import re

from tabwright.extraction.read.verdict import Verdict, verdict_of_rows
from tabwright.extraction.read.votes import Vote
from tabwright.extraction.sheet import Identity


class RowCollector:
    """Rows with the same values may be different things, so a row is a repeat only if its text or
    its links are the same too. Twins that the site shows side by side are both kept.
    """

    def __init__(self, first: Verdict) -> None:
        self._first = first
        self._rows: list[list[Vote]] = []
        self._places: dict[tuple[str, str], int] = {}
        self._nodes: dict[str, tuple[int, Identity]] = {}
        """The place and the identity of the row that each element last showed."""
        self._seen: set[tuple[str, str]] = set()
        self._skipped = 0
        self.add(first)

    def __len__(self) -> int:
        return len(self._rows)

    def add(self, view: Verdict) -> int:
        """Returns how many of its rows are new."""
        count, marks, places = len(self._rows), set(), {}
        rows = list(zip(view.rows, view.identities, strict=True))
        grown = self._grown(rows)
        for row, identity in rows:
            text, links = identity.text, identity.links
            values = repr([ballot.value for ballot in row])
            own = {(values, part) for part in (text, links) if part}
            place = grown.get(identity.node, self._places.get((text, links)) if text else None)
            if place is not None:
                self._rows[place] = max(row, self._rows[place], key=_filled)  # a part came late
            elif not own & self._seen:
                place = len(self._rows)
                self._rows.append(row)
            if place is None:
                self._nodes.pop(identity.node, None)
            else:
                places[text, links] = place
                if identity.node:
                    self._nodes[identity.node] = (place, identity)
            marks |= own
        self._seen |= marks
        self._places |= places
        if len(self._rows) > count:
            self._skipped += view.skipped
        return len(self._rows) - count

    def _grown(self, rows: list[tuple[list[Vote], Identity]]) -> dict[str, int]:
        """The places of the rows that were read before the page had drawn all of them.

        A list may also reuse its elements for other records. Then some value changes, and no
        element of that view says which row it is.
        """
        grown = {}
        for row, identity in rows:
            if not (known := self._nodes.get(identity.node)):
                continue
            place, was = known
            before = self._rows[place]
            if any(a.value not in (None, b.value) for a, b in zip(before, row, strict=True)):
                return {}
            fuller = _filled(row) > _filled(before) and _within(was.links, identity.links)
            if fuller or _within(was.text, identity.text):
                grown[identity.node] = place
        return grown

    @property
    def verdict(self) -> Verdict:
        first = self._first
        return verdict_of_rows(first.template, first.sheet, self._rows, self._skipped, [])


def _filled(row: list[Vote]) -> int:
    return sum(ballot.value is not None for ballot in row)


def _within(part: str, whole: str) -> bool:
    return set(re.findall(r"\w+", part)) <= set(re.findall(r"\w+", whole))
