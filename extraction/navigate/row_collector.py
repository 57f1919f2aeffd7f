"""Collects a list's rows over its pages, without duplicates."""

import re

from tabwright.extraction.read.verdict import Verdict, verdict_of_rows
from tabwright.extraction.read.votes import Vote
from tabwright.extraction.sheet import Identity


class RowCollector:
    """Rows with equal values may be different things, so a row is a duplicate only if its text or
    its links are equal too. Equal rows that appear in the same reading are all kept.
    """

    def __init__(self, first: Verdict) -> None:
        self._first = first
        self._rows: list[list[Vote]] = []
        self._indexes: dict[tuple[str, str], int] = {}
        self._nodes: dict[str, tuple[int, Identity]] = {}
        """For each element, the index and identity of the row that it last showed."""
        self._seen: set[tuple[str, str]] = set()
        self._skipped = 0
        self.add(first)

    def __len__(self) -> int:
        return len(self._rows)

    def add(self, reading: Verdict) -> int:
        """Add the rows of one reading, and return how many are new."""
        count, all_keys, indexes = len(self._rows), set(), {}
        rows = list(zip(reading.rows, reading.identities, strict=True))
        completed = self._completed_rows(rows)
        for row, identity in rows:
            text, links = identity.text, identity.links
            values = repr([vote.value for vote in row])
            keys = {(values, part) for part in (text, links) if part}
            index = completed.get(identity.node, self._indexes.get((text, links)) if text else None)
            if index is not None:
                self._rows[index] = max(row, self._rows[index], key=_value_count)  # the fuller one
            elif not keys & self._seen:
                index = len(self._rows)
                self._rows.append(row)
            if index is None:
                self._nodes.pop(identity.node, None)
            else:
                indexes[text, links] = index
                if identity.node:
                    self._nodes[identity.node] = (index, identity)
            all_keys |= keys
        self._seen |= all_keys
        self._indexes |= indexes
        if len(self._rows) > count:
            self._skipped += reading.skipped
        return len(self._rows) - count

    def _completed_rows(self, rows: list[tuple[list[Vote], Identity]]) -> dict[str, int]:
        """By element, the indexes of rows that were read earlier while only partly drawn.

        A virtual list reuses its elements for other records. If any value has changed, that is
        assumed, and no element is matched to an earlier row.
        """
        completed = {}
        for row, identity in rows:
            if not (known := self._nodes.get(identity.node)):
                continue
            index, old_identity = known
            before = self._rows[index]
            if any(a.value not in (None, b.value) for a, b in zip(before, row, strict=True)):
                return {}
            fuller = _value_count(row) > _value_count(before) and _words_within(
                old_identity.links, identity.links
            )
            if fuller or _words_within(old_identity.text, identity.text):
                completed[identity.node] = index
        return completed

    @property
    def verdict(self) -> Verdict:
        first = self._first
        return verdict_of_rows(first.template, first.sheet, self._rows, self._skipped, [])


def _value_count(row: list[Vote]) -> int:
    return sum(vote.value is not None for vote in row)


def _words_within(part: str, whole: str) -> bool:
    return set(re.findall(r"\w+", part)) <= set(re.findall(r"\w+", whole))
