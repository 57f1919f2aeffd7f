"""The library's file: opening it, migrating it, and transactions on it."""

import asyncio
import os
import sqlite3
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import aiosqlite

from tabwright.core.errors import CommandError

FILE_NAME = "library.db"
BUSY_SECONDS = 20

# Entry n takes a library from `user_version` n to n + 1. Released entries are never edited.
MIGRATIONS: tuple[tuple[str, ...], ...] = (
    (
        """CREATE TABLE members (
            id TEXT PRIMARY KEY,
            kind TEXT NOT NULL,
            status TEXT NOT NULL,
            version INTEGER NOT NULL,
            host TEXT NOT NULL,
            pattern TEXT NOT NULL,
            fields TEXT NOT NULL,
            many INTEGER NOT NULL,
            description TEXT NOT NULL,
            read_only INTEGER NOT NULL,
            success_count INTEGER NOT NULL DEFAULT 0,
            fail_count INTEGER NOT NULL DEFAULT 0,
            consecutive_successes INTEGER NOT NULL DEFAULT 0,
            consecutive_failures INTEGER NOT NULL DEFAULT 0,
            created TEXT NOT NULL,
            last_success TEXT,
            last_failure TEXT
        )""",
        "CREATE INDEX members_by_host ON members (host)",
        """CREATE TABLE keywords (
            member TEXT NOT NULL REFERENCES members ON DELETE CASCADE,
            keyword TEXT NOT NULL,
            PRIMARY KEY (member, keyword)
        )""",
        """CREATE TABLE versions (
            member TEXT NOT NULL REFERENCES members ON DELETE CASCADE,
            version INTEGER NOT NULL,
            body TEXT NOT NULL,
            created TEXT NOT NULL,
            PRIMARY KEY (member, version)
        )""",
        """CREATE TABLE witnesses (
            member TEXT NOT NULL,
            version INTEGER NOT NULL,
            url TEXT NOT NULL,
            body TEXT NOT NULL,
            created TEXT NOT NULL,
            PRIMARY KEY (member, version, url),
            FOREIGN KEY (member, version) REFERENCES versions ON DELETE CASCADE
        )""",
        """CREATE TABLE leases (
            name TEXT NOT NULL,
            holder TEXT NOT NULL,
            expires REAL NOT NULL,
            PRIMARY KEY (name, holder)
        )""",
        "CREATE TABLE seq (reserved INTEGER NOT NULL)",
        "INSERT INTO seq VALUES (0)",
    ),
    (
        """CREATE TABLE paces (
            site TEXT PRIMARY KEY,
            free_at REAL NOT NULL,
            paused_for TEXT NOT NULL
        )""",
        "ALTER TABLE members ADD COLUMN origin TEXT NOT NULL DEFAULT 'learned'",
        "ALTER TABLE members ADD COLUMN intent TEXT NOT NULL DEFAULT ''",
        "UPDATE members SET intent = id WHERE host != ''",
        "ALTER TABLE members ADD COLUMN died TEXT",
        "ALTER TABLE members ADD COLUMN merged_into TEXT",
        "ALTER TABLE members ADD COLUMN status_before_merge TEXT",
        "ALTER TABLE members ADD COLUMN possible_duplicate_of TEXT",
        "ALTER TABLE keywords ADD COLUMN borrowed INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE versions ADD COLUMN follows INTEGER",
        "CREATE TABLE chores (name TEXT PRIMARY KEY, rounds INTEGER NOT NULL)",
    ),
    (
        "CREATE INDEX keywords_by_word ON keywords (keyword)",
        "ALTER TABLE members ADD COLUMN last_run_ms INTEGER",
        "ALTER TABLE members ADD COLUMN last_run_version INTEGER",
        """CREATE TABLE runs (
            member TEXT NOT NULL REFERENCES members ON DELETE CASCADE,
            number INTEGER NOT NULL,
            at TEXT NOT NULL,
            ok INTEGER NOT NULL,
            ms INTEGER NOT NULL,
            version INTEGER NOT NULL,
            PRIMARY KEY (member, number)
        ) WITHOUT ROWID""",
        """CREATE TABLE shared (
            member TEXT PRIMARY KEY REFERENCES members ON DELETE CASCADE,
            version INTEGER NOT NULL,
            stamp TEXT NOT NULL
        )""",
        # A trigger, since each separate statement costs every replay a trip to the database thread.
        """CREATE TRIGGER keep_runs AFTER UPDATE OF last_run_ms ON members BEGIN
            INSERT INTO runs VALUES (
                new.id,
                coalesce((SELECT max(number) FROM runs WHERE member = new.id), 0) + 1,
                CASE new.fail_count WHEN old.fail_count
                    THEN new.last_success ELSE new.last_failure END,
                new.fail_count = old.fail_count,
                new.last_run_ms,
                new.last_run_version
            );
            DELETE FROM runs WHERE member = new.id
                AND number <= (SELECT max(number) FROM runs WHERE member = new.id) - 100;
        END""",
    ),
    (
        # What runs have found out about a recipe in a folder, and a digest of that recipe.
        "ALTER TABLE members ADD COLUMN amended TEXT",
        "ALTER TABLE members ADD COLUMN amended_from TEXT",
    ),
    (
        "ALTER TABLE members ADD COLUMN name TEXT",
        "CREATE UNIQUE INDEX members_by_name ON members (name)",
        "ALTER TABLE members ADD COLUMN pinned INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE versions ADD COLUMN cause TEXT NOT NULL DEFAULT 'taught'",
        # Earlier formats did not record causes. Each statement overrules those before it.
        """UPDATE versions SET cause = 'guessed'
           WHERE CASE WHEN json_valid(body) THEN json_extract(body, '$.guessed') END""",
        # Only a repair adds a layout, or finds a witness's very records again on its page.
        """UPDATE versions SET cause = 'repaired'
           WHERE CASE WHEN json_valid(body) THEN json_array_length(body, '$.variants') END
           OR EXISTS (
               SELECT 1 FROM witnesses new JOIN witnesses old USING (member, url)
               WHERE new.member = versions.member AND new.version = versions.version
               AND old.version = coalesce(versions.follows, versions.version - 1)
               AND new.rowid = (
                   SELECT min(rowid) FROM witnesses
                   WHERE member = versions.member AND version = versions.version)
               AND CASE WHEN json_valid(new.body) AND json_valid(old.body) THEN
                   json_extract(new.body, '$.records') = json_extract(old.body, '$.records')
               END)""",
        # Every version that was learned here was saved with a witness.
        """UPDATE versions SET cause = 'imported'
           WHERE NOT EXISTS (
               SELECT 1 FROM witnesses
               WHERE member = versions.member AND version = versions.version)
           OR (member, version) IN (
               SELECT id, min(v.version) FROM members JOIN versions v ON v.member = id
               WHERE origin = 'imported' GROUP BY id)""",
    ),
    (
        """CREATE TABLE watches (
            name TEXT PRIMARY KEY, body TEXT NOT NULL, due REAL NOT NULL, known TEXT
        )""",
        """CREATE TABLE watch_runs (
            watch TEXT NOT NULL REFERENCES watches ON DELETE CASCADE,
            seq INTEGER NOT NULL,
            has_changes INTEGER NOT NULL,
            body TEXT NOT NULL,
            PRIMARY KEY (watch, seq)
        )""",
        """CREATE TABLE notices (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            watch TEXT NOT NULL REFERENCES watches ON DELETE CASCADE,
            url TEXT NOT NULL,
            title TEXT NOT NULL,
            body TEXT NOT NULL
        )""",
    ),
)


@asynccontextmanager
async def transaction(db: aiosqlite.Connection) -> AsyncIterator[None]:
    """Takes the write lock at the start, so that what the block reads cannot change under it."""
    await db.execute("BEGIN IMMEDIATE")
    try:
        yield
        await db.commit()
    except BaseException:
        await db.rollback()
        raise


def check_sqlite() -> None:
    if sqlite3.sqlite_version_info < (3, 35):  # for RETURNING
        raise CommandError(
            "storage",
            f"This Python has SQLite {sqlite3.sqlite_version}, and tabwright needs 3.35 or later.",
            "Use a Python that brings its own, such as one from python.org, uv or conda.",
        )


async def open_library(path: Path) -> aiosqlite.Connection:
    check_sqlite()
    if not os.path.exists(path):  # noqa: ASYNC240 - this loop serves only the library
        # Create the file here, as SQLite would make it readable to all. An existing file must not
        # be opened: closing any descriptor of it would drop this process's locks on it.
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
    db = await aiosqlite.connect(path, timeout=BUSY_SECONDS, isolation_level=None)
    try:
        db.row_factory = sqlite3.Row
        _check_version(path, await _version(db))
        await _use_wal(db)
        await db.execute("PRAGMA foreign_keys = ON")
        await db.execute("PRAGMA synchronous = NORMAL")
        async with transaction(db):
            _check_version(path, version := await _version(db))
            for number, statements in enumerate(MIGRATIONS[version:], version + 1):
                for statement in statements:
                    await db.execute(statement)
                await db.execute(f"PRAGMA user_version = {number}")
    except BaseException:
        await db.close()
        raise
    return db


async def reserve_seq(db: aiosqlite.Connection, size: int) -> range:
    # Synced in full: a reservation lost to a power cut would let `seq` go back.
    await db.execute("PRAGMA synchronous = FULL")
    try:
        async with transaction(db):
            await db.execute("UPDATE seq SET reserved = reserved + ?", (size,))
            ((end,),) = await db.execute_fetchall("SELECT reserved FROM seq")
    finally:
        await db.execute("PRAGMA synchronous = NORMAL")
    return range(end - size + 1, end + 1)


async def _version(db: aiosqlite.Connection) -> int:
    ((version,),) = await db.execute_fetchall("PRAGMA user_version")
    return int(version)


def _check_version(path: Path, version: int) -> None:
    if version > len(MIGRATIONS):
        raise CommandError(
            "library_too_new",
            f"{path} has format {version}, and this tabwright reads up to {len(MIGRATIONS)}.",
            "Upgrade tabwright, or use another home. The file has not been changed.",
        )


async def _use_wal(db: aiosqlite.Connection) -> None:
    """SQLite does not wait for a lock when it changes the journal mode, so wait here."""
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            await db.execute_fetchall("PRAGMA journal_mode = WAL")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            await asyncio.sleep(0.02)
        else:
            return
