"""The SQLite file in which a batch or a crawl keeps its state, so that it can be resumed."""

import json
import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tabwright.core.errors import CommandError, usage_error

START_OVER = "Choose another --out, or add --restart to throw the outcomes away."


class StateFile(ABC):
    def __init__(
        self, path: Path | None, what: str, application_id: int, version: int, tables: Sequence[str]
    ) -> None:
        """SQLite's `application_id` tells this file from any other database."""
        self._db = db = sqlite3.connect(path or "", timeout=2, isolation_level=None)
        try:
            # Held until the process ends, however it does, so that no two runs share an output.
            db.execute("PRAGMA locking_mode = EXCLUSIVE")
            with self.transaction():
                if not self._one("SELECT count(*) FROM sqlite_master"):
                    for table in tables:
                        db.execute(table)
                    db.execute("CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL)")
                    db.execute(f"PRAGMA application_id = {application_id}")
                    db.execute(f"PRAGMA user_version = {version}")
                if self._one("PRAGMA application_id") != application_id:
                    raise usage_error(f"{path} is not a {what}'s state.", "Choose another --out.")
                if self._one("PRAGMA user_version") > version:
                    raise usage_error(f"{path} is from a later tabwright.", "Upgrade tabwright.")
            db.execute("PRAGMA journal_mode = WAL")
            db.execute("PRAGMA synchronous = NORMAL")
        except sqlite3.Error as error:
            db.close()
            if error.sqlite_errorname.startswith("SQLITE_BUSY"):
                message = f"Another {what} is writing to this output."
                raise CommandError("busy", message, "Wait, or choose another --out.") from None
            raise usage_error(f"{path}: {error}.", "Move it, or choose another --out.") from None
        except CommandError:
            db.close()
            raise

    def close(self) -> None:
        self._db.close()

    def fact(self, name: str) -> Any:
        return json.loads(self._one("SELECT value FROM facts WHERE name = ?", name) or "null")

    def note(self, name: str, value: object) -> None:
        self._db.execute("REPLACE INTO facts VALUES (?, ?)", (name, json.dumps(value)))

    @abstractmethod
    def outcomes(self) -> Iterator[dict[str, Any]]:
        """As the output has them."""

    def _one(self, query: str, *values: object) -> Any:
        return (self._db.execute(query, values).fetchone() or [None])[0]

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        self._db.execute("BEGIN EXCLUSIVE")
        with self._db:
            yield self._db
