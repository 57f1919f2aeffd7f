"""Members as rows.

A row whose current version has no body keeps only a score: a file says what that member is.
"""

import sqlite3
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

import aiosqlite
import msgspec

from tabwright.actors.registry.database import transaction
from tabwright.actors.registry.lifecycle import next_status
from tabwright.messages.library import Amend, Count
from tabwright.messages.member import WITNESSES_KEPT, Member, Witness
from tabwright.messages.settings import Settings

_SELECT = """
    SELECT m.*, v.body,
        coalesce(CASE WHEN json_valid(v.body) THEN json_extract(v.body, '$.route') END, '')
            AS route,
        (SELECT json_group_array(keyword) FROM keywords WHERE member = m.id) AS keywords,
        (SELECT json_group_array(json(body)) FROM witnesses
         WHERE member = m.id AND version = m.version AND json_valid(body)) AS witnesses
    FROM members m LEFT JOIN versions v ON v.member = m.id AND v.version = m.version
"""
_AMONG = "IN (SELECT value FROM json_each(?))"


class Entry(msgspec.Struct, frozen=True):
    member: Member
    body: str | None
    witnesses: str
    intent: str


async def everything(db: aiosqlite.Connection) -> list[Entry]:
    return await _select(db, "ORDER BY m.id")


async def by_id(db: aiosqlite.Connection, member: str) -> list[Entry]:
    return await _select(db, "WHERE m.id = ?", member)


async def by_host(db: aiosqlite.Connection, host: str, also: list[str]) -> list[Entry]:
    """The members of this host and of the domains above it, and those with these ids."""
    labels = host.split(".")
    hosts = [".".join(labels[start:]) for start in range(len(labels))]
    return await _select(db, f"WHERE host {_AMONG} OR m.id {_AMONG}", as_json(hosts), as_json(also))


async def by_keyword(db: aiosqlite.Connection, text: str, also: list[str]) -> list[Entry]:
    clause = f"WHERE m.id IN (SELECT member FROM keywords WHERE instr(?, keyword)) OR m.id {_AMONG}"
    return await _select(db, clause, text, as_json(also))


async def versions(db: aiosqlite.Connection, member: str) -> list[dict[str, Any]]:
    """Oldest first."""
    rows = await db.execute_fetchall(
        "SELECT version, follows, created, body FROM versions WHERE member = ? ORDER BY version",
        (member,),
    )
    return [dict(row) for row in rows]


async def history(db: aiosqlite.Connection, member: str) -> list[dict[str, Any]]:
    """The last runs that `count` was told of, oldest first. The trigger `keep_runs` writes them."""
    rows = await db.execute_fetchall(
        "SELECT at, ok, ms, version FROM runs WHERE member = ? ORDER BY number", (member,)
    )
    return [dict(row) | {"ok": bool(row["ok"])} for row in rows]


async def amend(db: aiosqlite.Connection, order: Amend) -> None:
    await db.execute(
        "UPDATE versions SET body = ? WHERE member = ? AND version = ?",
        (as_json(order.recipe), order.member, order.version),
    )


async def keep_score(db: aiosqlite.Connection, member: str, kind: str) -> None:
    """Give a member its row, if it has none."""
    await db.execute(
        """INSERT INTO members (id, kind, status, version, host, pattern, fields,
                                many, description, read_only, created, origin)
           VALUES (?, ?, 'probation', 1, '', '', '[]', 0, '', 0, ?, 'home')
           ON CONFLICT (id) DO NOTHING""",
        (member, kind, now()),
    )


async def count(
    db: aiosqlite.Connection, run: Count, settings: Settings, is_file: bool
) -> str | None:
    """Count a run. Returns the member's new status, if the run changed it."""
    async with transaction(db):
        if is_file:
            await keep_score(db, run.member, run.kind)
        rows = await db.execute_fetchall("SELECT * FROM members WHERE id = ?", (run.member,))
        for row in rows:
            successes, failures = row["consecutive_successes"], row["consecutive_failures"]
            if row["version"] == run.version:  # a replaced version says nothing of this one
                successes, failures = (successes + 1, 0) if run.success else (0, failures + 1)
            status = next_status(row["status"], successes, failures, settings)
            await db.execute(
                """UPDATE members SET status = ?2,
                       consecutive_successes = ?3, consecutive_failures = ?4,
                       success_count = success_count + ?5, fail_count = fail_count + 1 - ?5,
                       last_success = CASE WHEN ?5 THEN ?6 ELSE last_success END,
                       last_failure = CASE WHEN ?5 THEN last_failure ELSE ?6 END,
                       last_run_ms = ?7, last_run_version = ?8
                   WHERE id = ?1""",
                (run.member, status, successes, failures, run.success, now(), run.ms, run.version),
            )
            if run.witness:
                await add_witness(db, run.member, run.version, run.witness)
            if status != row["status"]:
                return status
    return None


async def retire(db: aiosqlite.Connection, member: str) -> bool:
    cursor = await db.execute(
        "UPDATE members SET status = 'dead', died = ? WHERE id = ? AND status = 'degraded'",
        (now(), member),
    )
    return cursor.rowcount > 0


async def add_witness(
    db: aiosqlite.Connection, member: str, version: int, witness: Witness
) -> None:
    """Only a stored version has any."""
    await db.execute(
        """INSERT OR IGNORE INTO witnesses SELECT ?1, ?2, ?3, ?4, ?5
           FROM versions WHERE member = ?1 AND version = ?2
           AND (SELECT count(*) FROM witnesses WHERE member = ?1 AND version = ?2) < ?6""",
        (member, version, witness.url, as_json(witness), now(), WITNESSES_KEPT),
    )


async def add_keywords(db: aiosqlite.Connection, member: str, keywords: Iterable[str]) -> None:
    await db.executemany(
        """INSERT INTO keywords VALUES (?, ?, 0)
           ON CONFLICT (member, keyword) DO UPDATE SET borrowed = 0""",
        [(member, keyword) for keyword in keywords],
    )


async def _select(db: aiosqlite.Connection, clause: str, *values: object) -> list[Entry]:
    return [_entry(row) for row in await db.execute_fetchall(_SELECT + clause, values)]


def _entry(row: sqlite3.Row) -> Entry:
    columns = dict(row)
    columns |= {name: msgspec.json.decode(row[name]) for name in ("fields", "keywords")}
    member = msgspec.convert(columns, Member, strict=False)
    return Entry(member, row["body"], row["witnesses"], row["intent"])


def as_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
