"""A batch's state: each input, and its outcome once it has one. The output is a copy of this."""

import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from tabwright.bulk.state_file import START_OVER, StateFile
from tabwright.cli.batch.entries import InputEntry
from tabwright.core.errors import invalid, unconfirmed, usage_error
from tabwright.messages.request import Result, failed

FORMAT = 1
_PAGE_SIZE = 500
_ENTRIES = """(
    position INTEGER PRIMARY KEY, line INTEGER NOT NULL, input TEXT NOT NULL, nth INTEGER NOT NULL,
    row TEXT NOT NULL, site TEXT NOT NULL,
    reason TEXT, result TEXT, again INTEGER NOT NULL DEFAULT 0
)"""
SETTLED, AFTER_THE_REST, FIRST = range(3)
"""`again`: whether the next run repeats an input that failed, and when."""


class PendingInput(NamedTuple):
    position: int
    input: Any


class Ledger(StateFile):
    def __init__(self, path: Path) -> None:
        super().__init__(path, "batch", 0x74776274, FORMAT, [f"CREATE TABLE entries {_ENTRIES}"])

    def load(
        self, entries: Iterable[InputEntry], asked: Any, site_of: Callable[[Any], str], fresh: bool
    ) -> None:
        """Load the input file as it is now. An input that was there before keeps its outcome."""
        db = self._db
        with self.transaction():
            if not fresh and (changed := self.fact("asked") != asked):
                tally = self.tally()
                if done := tally.get("success", 0) + tally.get("unconfirmed", 0):
                    message = f"The output has {done} outcomes of a request with other flags."
                    raise usage_error(message, START_OVER)
                fresh = changed
            if fresh:
                db.execute("DELETE FROM entries")
                db.execute("DELETE FROM facts WHERE name IN ('taught', 'has_written')")
            self.note("asked", asked)
            db.execute(f"CREATE TEMP TABLE listed {_ENTRIES}")
            db.executemany(
                "INSERT INTO listed VALUES (NULL, ?, ?, 0, ?, ?, ?, ?, 0)",
                (_listed(entry, site_of) for entry in entries),
            )
            db.execute("CREATE INDEX known ON entries (input, nth)")
            db.execute(f"CREATE TABLE latest {_ENTRIES}")
            db.execute("""
                INSERT INTO latest SELECT new.position, new.line, new.input, new.turn, new.row,
                    new.site, coalesce(new.reason, old.reason), coalesce(new.result, old.result),
                    coalesce(old.again, 0)
                FROM (SELECT *, row_number() OVER (PARTITION BY input ORDER BY position) AS turn
                    FROM listed) AS new
                LEFT JOIN entries AS old ON old.input = new.input AND old.nth = new.turn
                    AND '?' NOT IN (old.site, new.site)""")
            count = "SELECT count(*) FROM {} WHERE result IS NOT NULL AND reason IS NULL"
            if lost := self._one(count.format("entries")) - self._one(count.format("latest")):
                message = f"The output has {lost} outcomes whose inputs are not in this file."
                raise usage_error(message, START_OVER)
            if not self._one("SELECT count(*) FROM latest"):
                raise usage_error("The file has no inputs.", "Give one URL on each line.")
            db.execute("DROP TABLE listed")
            db.execute("DROP TABLE entries")
            db.execute("ALTER TABLE latest RENAME TO entries")

    def reopen(self, all_failed: bool) -> None:
        """Clear the failures that are to be retried.

        An unreadable line, with site `?`, is not. Nor is what may have been written.
        """
        which = "reason != 'unconfirmed' AND site != '?'" if all_failed else "again"
        self._db.execute(f"UPDATE entries SET result = NULL, reason = NULL WHERE {which}")

    def pending(self) -> Iterator[PendingInput]:
        """The sites take turns, so that a file that is sorted by site keeps them all busy."""
        db, last = self._db, 0
        db.execute("DROP TABLE IF EXISTS temp.queue")
        db.execute(f"""
            CREATE TEMP TABLE queue AS SELECT position, input FROM entries WHERE result IS NULL
            ORDER BY row_number() OVER (
                PARTITION BY site ORDER BY again = {AFTER_THE_REST}, position), position""")
        page = f"SELECT rowid, * FROM queue WHERE rowid > ? ORDER BY rowid LIMIT {_PAGE_SIZE}"
        while rows := db.execute(page, (last,)).fetchall():
            yield from (PendingInput(position, json.loads(given)) for _, position, given in rows)
            last = rows[-1][0]

    def bad_first_line(self) -> int | None:
        line: int | None = self._one("SELECT line FROM entries WHERE position = 1 AND site = '?'")
        return line

    def record(self, position: int, result: Result, again: int) -> dict[str, Any]:
        """Returns the outcome, as the output has it."""
        (row,) = self._db.execute(
            "UPDATE entries SET reason = ?, result = ?, again = ? WHERE position = ? "
            "RETURNING input, row, result",
            (result.reason, json.dumps(result.to_dict()), again, position),
        ).fetchall()
        return _outcome(*row)

    def record_sending(self, position: int) -> None:
        """Until the real outcome replaces this, a write is unconfirmed, even by a power cut."""
        self._db.execute("PRAGMA synchronous = FULL")
        error = unconfirmed("The batch ended while it was being sent.")
        self.record(position, failed(error, 0, exploring=False), SETTLED)
        self.note("has_written", True)

    def outcomes(self) -> Iterator[dict[str, Any]]:
        query = "SELECT input, row, result FROM entries WHERE result IS NOT NULL ORDER BY position"
        return (_outcome(*row) for row in self._db.execute(query))

    def tally(self) -> dict[str, int]:
        """The number of inputs by state: `success`, `pending`, or the reason for failing."""
        return dict(
            self._db.execute("""
                SELECT coalesce(reason, iif(result IS NULL, 'pending', 'success')), count(*)
                FROM entries GROUP BY 1 ORDER BY 2 DESC""")
        )

    def first_failure(self, reason: str) -> tuple[int, dict[str, Any]]:
        query = "SELECT line, result FROM entries WHERE reason = ? ORDER BY position"
        line, result = self._db.execute(query, (reason,)).fetchone()
        return line, json.loads(result)

    def doubts(self) -> list[dict[str, Any]]:
        """For each code, how many successes have that doubt, and the first of them."""
        rows = self._db.execute("""
            SELECT json_extract(value, '$.code'), count(DISTINCT position), min(line),
                json_extract(value, '$.message')
            FROM entries, json_each(result, '$.doubts') WHERE reason IS NULL
            GROUP BY 1 ORDER BY 2 DESC""")
        return [dict(zip(("code", "count", "line", "message"), row, strict=True)) for row in rows]

    def count_incomplete(self) -> int:
        query = "SELECT count(*) FROM entries WHERE json_extract(result, '$.complete') = 0"
        return int(self._one(query))

    def count_again(self) -> int:
        return int(self._one("SELECT count(*) FROM entries WHERE again OR result IS NULL"))


def _listed(entry: InputEntry, site_of: Callable[[Any], str]) -> tuple[object, ...]:
    start = (entry.line, json.dumps(entry.input), json.dumps(entry.row))
    if entry.fault is None:
        return (*start, site_of(entry.input), None, None)
    error = invalid(f"Line {entry.line}: {entry.fault}.", "Correct it, and run the batch again.")
    return (*start, "?", error.code, json.dumps(failed(error, 0, exploring=False).to_dict()))


def _outcome(given: str, row: str, result: str) -> dict[str, Any]:
    others = {} if row == "{}" else {"row": json.loads(row)}
    outcome = {"input": json.loads(given), **others, **json.loads(result)}
    if "doubts" not in outcome:  # an earlier release stored it
        outcome |= {"complete": None, "total": None, "doubts": []}
    return outcome | {"evidence": outcome.get("evidence")}
