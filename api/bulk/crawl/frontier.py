"""A crawl's state on disk: every address that it has met, and each outcome."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from tabwright.bulk.state_file import StateFile
from tabwright.messages.request import Result

FORMAT = 1
SAMPLES = 3

_TABLES = (
    # `state` is pending, taken, done, to_call, calling, alias, or the reason for leaving it out.
    """CREATE TABLE pages (
        id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, url TEXT NOT NULL, kind TEXT NOT NULL,
        state TEXT NOT NULL, depth INTEGER NOT NULL, is_inbred INTEGER NOT NULL DEFAULT 0,
        title TEXT, likeness TEXT, canonical TEXT
    )""",
    "CREATE INDEX by_state ON pages (state, id)",
    "CREATE INDEX by_likeness ON pages (likeness) WHERE likeness IS NOT NULL",
    "CREATE TABLE families (name TEXT PRIMARY KEY, barren INTEGER NOT NULL)",
    """CREATE TABLE outcomes (
        page INTEGER NOT NULL UNIQUE, url TEXT NOT NULL, reason TEXT, result TEXT NOT NULL
    )""",
    "CREATE TABLE again (page INTEGER PRIMARY KEY, state TEXT NOT NULL)",
    "CREATE TABLE files (name TEXT PRIMARY KEY COLLATE NOCASE, url TEXT NOT NULL UNIQUE)",
)
_WORK = ("pending", "taken", "done", "to_call", "calling", "alias")


class Page(NamedTuple):
    id: int
    url: str
    kind: str
    """`page`, `sitemap`, or `call` once it has been visited and waits for its records."""
    depth: int
    is_inbred: bool
    """A page of its own family led to it."""
    canonical: str | None
    """Not None once its canonical address has been looked at, and found to be another page."""


class Frontier(StateFile):
    def __init__(self, path: Path | None) -> None:
        """With no path, it is a temporary file."""
        super().__init__(path, "crawl", 0x74776372, FORMAT, _TABLES)

    def reopen(self) -> None:
        """What a killed run had in hand, and what failed for a cause that may pass, is to do."""
        with self.transaction() as db:
            db.execute("UPDATE pages SET state = 'pending' WHERE state = 'taken'")
            db.execute("UPDATE pages SET state = 'to_call' WHERE state = 'calling'")
            db.execute("UPDATE pages SET state = again.state FROM again WHERE page = id")
            db.execute("DELETE FROM outcomes WHERE page IN (SELECT page FROM again)")
            db.execute("DELETE FROM again")

    def clear(self) -> None:
        with self.transaction() as db:
            for table in ("pages", "families", "outcomes", "again", "files"):
                db.execute(f"DELETE FROM {table}")
            db.execute("DELETE FROM facts WHERE name != 'output'")

    def state_of(self, key: str) -> tuple[str, int] | None:
        """With its depth."""
        row: tuple[str, int] | None = self._db.execute(
            "SELECT state, depth FROM pages WHERE key = ?", (key,)
        ).fetchone()
        return row

    def put(
        self, key: str, url: str, kind: str, state: str, depth: int, is_inbred: bool = False
    ) -> None:
        self._db.execute(
            """INSERT INTO pages (key, url, kind, state, depth, is_inbred) VALUES (?, ?, ?, ?, ?, ?)
               ON CONFLICT DO UPDATE SET state = excluded.state, depth = excluded.depth""",
            (key, url, kind, state, depth, is_inbred),
        )

    def take(self, may_visit: bool) -> Page | None:
        for state, taken in (("to_call", "calling"), ("pending", "taken"))[: 1 + may_visit]:
            for row in self._db.execute(
                """UPDATE pages SET state = ? WHERE id = (SELECT min(id) FROM pages WHERE state = ?)
                   RETURNING id, url, iif(state = 'calling', 'call', kind), depth, is_inbred,
                       canonical""",
                (taken, state),
            ).fetchall():
                return Page(*row)
        return None

    def mark(self, page: Page, state: str, **columns: str) -> None:
        names = "".join(f", {name} = :{name}" for name in columns)
        values = {"state": state, "id": page.id, **columns}
        self._db.execute(f"UPDATE pages SET state = :state{names} WHERE id = :id", values)

    def has_like(self, likeness: str) -> bool:
        return bool(self._one("SELECT 1 FROM pages WHERE likeness = ?", likeness))

    def aliases(self) -> list[tuple[Page, str, str | None]]:
        """Some pages that name another as canonical, each with its title and with that one's."""
        rows = self._db.execute(
            """SELECT own.id, own.url, own.kind, own.depth, own.is_inbred, own.canonical, own.title,
                   iif(other.state IN ('done', 'to_call', 'calling'), other.title, NULL)
               FROM pages own LEFT JOIN pages other ON other.key = own.canonical
               WHERE own.state = 'alias' LIMIT 500"""
        )
        return [(Page(*row[:6]), row[6], row[7]) for row in rows]

    def barren(self, family: str, more: int = 0) -> int:
        if more:
            self._db.execute(
                "INSERT INTO families VALUES (?, ?) ON CONFLICT DO UPDATE SET barren = barren + ?",
                (family, more, more),
            )
        return int(self._one("SELECT barren FROM families WHERE name = ?", family) or 0)

    def record(self, page: Page, url: str, result: Result) -> None:
        values = (page.id, url, result.reason, json.dumps(result.to_dict()))
        self._db.execute("REPLACE INTO outcomes VALUES (?, ?, ?, ?)", values)

    def repeat(self, page: Page) -> None:
        """In the next run."""
        state = "to_call" if page.kind == "call" else "pending"
        self._db.execute("REPLACE INTO again VALUES (?, ?)", (page.id, state))

    def outcomes(self) -> Iterator[dict[str, Any]]:
        rows = self._db.execute("SELECT url, result FROM outcomes ORDER BY rowid")
        return ({"input": url, **json.loads(result)} for url, result in rows)

    def file_for(self, url: str, names: Iterator[str]) -> str:
        """The name that the page's file has had, or else the first of these that is free."""
        while not (name := self._one("SELECT name FROM files WHERE url = ?", url)):
            self._db.execute("INSERT OR IGNORE INTO files VALUES (?, ?)", (next(names), url))
        return str(name)

    def count(self, *states: str) -> int:
        marks = ", ".join("?" * len(states))
        return int(
            self._one(
                f"SELECT count(*) FROM pages WHERE kind = 'page' AND state IN ({marks})", *states
            )
        )

    def summary(self) -> dict[str, Any]:
        def grouped(table: str, column: str, where: str) -> list[dict[str, Any]]:
            groups = (
                f"SELECT {column}, count(*) FROM {table} WHERE {where} GROUP BY 1 ORDER BY 2 DESC"
            )
            samples = f"SELECT url FROM {table} WHERE {column} = ? AND {where} LIMIT {SAMPLES}"
            return [
                {
                    "reason": reason,
                    "count": count,
                    "urls": [url for (url,) in self._db.execute(samples, (reason,))],
                }
                for reason, count in self._db.execute(groups).fetchall()
            ]

        return {
            "visited": self.count("done", "to_call", "calling"),
            "succeeded": self._one("SELECT count(*) FROM outcomes WHERE reason IS NULL"),
            "failures": grouped("outcomes", "reason", "reason IS NOT NULL"),
            "left_out": grouped("pages", "state", f"kind = 'page' AND state NOT IN {_WORK}"),
            "pending": self.count("pending", "taken", "to_call", "calling", "alias"),
            "again": self._one("SELECT count(*) FROM again"),
            "warnings": self.fact("warnings") or [],
        }
