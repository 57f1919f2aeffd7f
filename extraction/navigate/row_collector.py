"""Collects a list's rows over its pages, without duplicates."""

import re

from msgspec.structs import replace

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
        self._repeats: list[tuple[int, list[Vote]]] = []
        """Rows without links that equal an earlier page's, each with its would-be index."""
        self._pinned = [row.text for row in first.identities]
        self._unread: dict[str, None] = {}
        self._odd: dict[str, None] = {}
        self._last = first
        self.add(first)

    def __len__(self) -> int:
        return len(self._rows)

    def add(self, reading: Verdict, turned: bool = False) -> int:
        """Add the rows of one reading, and return how many are new. `turned` is for a new page."""
        count, all_keys, indexes = len(self._rows), set(), {}
        rows = list(zip(reading.rows, reading.identities, strict=True))
        completed = self._completed_rows(rows)
        repeats = []
        for at, (row, identity) in enumerate(rows):
            text, links = identity.text, identity.links
            values = repr([vote.value for vote in row])
            keys = {(values, part) for part in (text, links) if part}
            index = completed.get(identity.node, self._indexes.get((text, links)) if text else None)
            if turned and not links and keys & self._seen and self._pinned[at : at + 1] != [text]:
                repeats.append((len(self._rows), row))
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
            self._unread |= dict.fromkeys(reading.sheet.account.unread)
            self._odd |= dict.fromkeys(reading.sheet.account.odd)
            self._last = reading
            # Where most rows come again, the page has only grown, or been drawn anew.
            self._repeats += repeats if 2 * len(repeats) < len(rows) else []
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
        first, rows, repeats = self._first, list(self._rows), self._repeats
        start, end = first.sheet.account, self._last.sheet.account
        stated = end.first + end.shown - start.first if start.first else start.total
        if stated == len(rows) + len(repeats):
            for index, row in reversed(repeats):
                rows.insert(index, row)
        # A count that equals the first page's, of a list that went on, was only that page's.
        is_outgrown = not start.first and start.total == len(first.rows) < len(rows)
        account = replace(
            start,
            total=None if is_outgrown else start.total,
            pages_left=end.pages_left,
            withheld=end.withheld,
            unread=tuple(self._unread),
            odd=tuple(self._odd),
            repeats=0 if stated == len(rows) else len(repeats),
        )
        sheet = replace(first.sheet, account=account, next_page=None)
        return verdict_of_rows(first.template, sheet, rows, self._skipped, [])


def _value_count(row: list[Vote]) -> int:
    return sum(vote.value is not None for vote in row)


def _words_within(part: str, whole: str) -> bool:
    return set(re.findall(r"\w+", part)) <= set(re.findall(r"\w+", whole))
