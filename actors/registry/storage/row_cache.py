"""Rows that have been read, kept until any process writes to the library."""

import sqlite3
from pathlib import Path
from typing import Any

KEPT = 256


class RowCache:
    """Reading rows takes four changes of thread. Asking whether they still hold takes none."""

    def __init__(self, path: Path) -> None:
        # It never waits for a lock, so it may be used on the actors' loop.
        self._watch = sqlite3.connect(path, timeout=0, isolation_level=None)
        self._version: int | None = None
        self._rows: dict[object, Any] = {}

    def current(self) -> dict[object, Any]:
        """Rows that are read after this call may be added to what it returns."""
        try:
            ((version,),) = self._watch.execute("PRAGMA data_version").fetchall()
        except sqlite3.Error:
            version = None
        if version is None or version != self._version or len(self._rows) > KEPT:
            self._version, self._rows = version, {}
        return self._rows

    def close(self) -> None:
        self._watch.close()
