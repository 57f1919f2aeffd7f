"""Members as rows.

A row whose current version has no body holds only run counts: a file defines that member.
"""

import sqlite3
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

import aiosqlite
import msgspec

from tabwright.actors.registry.keywords import word_starts
from tabwright.actors.registry.member_status import next_status
from tabwright.actors.registry.storage.database import transaction
from tabwright.core.settings import Settings
from tabwright.messages.library import Amend, CountRun
from tabwright.messages.member import WITNESSES_KEPT, Member, Witness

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
_COUNT = """
    UPDATE members SET success_count = success_count + ?2, fail_count = fail_count + 1 - ?2,
        last_success = CASE WHEN ?2 THEN ?3 ELSE last_success END,
        last_failure = CASE WHEN ?2 THEN last_failure ELSE ?3 END,
        last_run_ms = ?4, last_run_version = ?5,
"""
_COUNT_ANY = f"""{_COUNT} status = ?6, consecutive_successes = ?7, consecutive_failures = ?8
    WHERE id = ?1"""
_COUNT_TRUSTED = f"""{_COUNT}
        consecutive_successes = consecutive_successes + 1, consecutive_failures = 0
    WHERE id = ?1 AND version = ?5 AND status = 'trusted'"""
# From each word start, add one character at a time while some keyword has that prefix.
_KEYWORDS_AT = """
    WITH RECURSIVE piece (word, rest) AS (
        SELECT substr(value, 1, 1), substr(value, 2) FROM json_each(?)
        UNION ALL
        SELECT word || substr(rest, 1, 1), substr(rest, 2) FROM piece WHERE rest != '' AND EXISTS (
            SELECT 1 FROM keywords WHERE keyword > word AND keyword < word || char(1114111)
        )
    )
    SELECT member FROM piece CROSS JOIN keywords ON keyword = word
"""
_LONGEST_LOOKED_UP = 500
"""For a longer text, it is quicker to go through all the keywords."""

WHILE_PINNED = "pinned"
"""In `amended_from`, in place of a file's digest: the amendment is of a pinned, stored version."""


class MemberRow(msgspec.Struct, frozen=True):
    member: Member
    body: str | None
    witnesses: str
    intent: str
    amended: str | None = None
    amended_from: str | None = None


async def everything(db: aiosqlite.Connection) -> list[MemberRow]:
    return await _select(db, "ORDER BY m.id")


async def by_id(db: aiosqlite.Connection, member: str) -> list[MemberRow]:
    return await _select(db, "WHERE m.id = ?", member)


async def by_host(db: aiosqlite.Connection, host: str, also: tuple[str, ...]) -> list[MemberRow]:
    """The members of this host and of the domains above it, and those with these ids."""
    labels = host.split(".")
    hosts = [".".join(labels[start:]) for start in range(len(labels))]
    return await _select(db, f"WHERE host {_AMONG} OR m.id {_AMONG}", as_json(hosts), as_json(also))


async def by_keyword(db: aiosqlite.Connection, text: str, also: list[str]) -> list[MemberRow]:
    if len(text) > _LONGEST_LOOKED_UP:
        members, given = "SELECT member FROM keywords WHERE instr(?, keyword)", text
    else:
        members, given = _KEYWORDS_AT, as_json([text[start:] for start in word_starts(text)])
    return await _select(db, f"WHERE m.id IN ({members}) OR m.id {_AMONG}", given, as_json(also))


async def versions(db: aiosqlite.Connection, member: str) -> list[dict[str, Any]]:
    """Oldest first."""
    rows = await db.execute_fetchall(
        """SELECT version, follows, created, cause, body FROM versions
           WHERE member = ? ORDER BY version""",
        (member,),
    )
    return [dict(row) for row in rows]


async def witnesses(db: aiosqlite.Connection, member: str, version: int) -> str:
    """As JSON, like `MemberRow.witnesses`."""
    ((found,),) = await db.execute_fetchall(
        """SELECT json_group_array(json(body)) FROM witnesses
           WHERE member = ? AND version = ? AND json_valid(body)""",
        (member, version),
    )
    return str(found)


async def history(db: aiosqlite.Connection, member: str) -> list[dict[str, Any]]:
    """The last runs that `count` was told of, oldest first. The trigger `keep_runs` writes them."""
    rows = await db.execute_fetchall(
        "SELECT at, ok, ms, version FROM runs WHERE member = ? ORDER BY number", (member,)
    )
    return [dict(row) | {"ok": bool(row["ok"])} for row in rows]


async def amend(db: aiosqlite.Connection, message: Amend) -> None:
    """A pinned version stays as it is, and its amendment is kept in the member's row."""
    values = (as_json(message.recipe), message.member, message.version)
    cursor = await db.execute(
        """UPDATE versions SET body = ?1 WHERE member = ?2 AND version = ?3
           AND NOT (SELECT pinned FROM members WHERE id = ?2)""",
        values,
    )
    if not cursor.rowcount:
        await db.execute(
            """UPDATE members SET amended = ?1, amended_from = ?4
               WHERE id = ?2 AND version = ?3 AND pinned""",
            (*values, WHILE_PINNED),
        )


async def amend_file(db: aiosqlite.Connection, message: Amend) -> None:
    """Keep the amended recipe in the member's row, since a hand-written file is never edited."""
    async with transaction(db):
        await ensure_row(db, message.member, "recipe")
        await db.execute(
            "UPDATE members SET amended = ?, amended_from = ? WHERE id = ?",
            (as_json(message.recipe), message.digest, message.member),
        )


async def ensure_row(db: aiosqlite.Connection, member: str, kind: str) -> None:
    """Give a member its row, if it has none."""
    await db.execute(
        """INSERT INTO members (id, kind, status, version, host, pattern, fields,
                                many, description, read_only, created, origin)
           VALUES (?, ?, 'probation', 1, '', '', '[]', 0, '', 0, ?, 'home')
           ON CONFLICT (id) DO NOTHING""",
        (member, kind, now()),
    )


async def count(
    db: aiosqlite.Connection, run: CountRun, settings: Settings, is_file: bool
) -> str | None:
    """Count a run. Returns the member's new status, if the run changed it."""
    parameters = (run.member, run.success, now(), run.ms, run.version)
    async with transaction(db):
        if is_file:
            await ensure_row(db, run.member, run.kind)
        rows = await db.execute_fetchall("SELECT * FROM members WHERE id = ?", (run.member,))
        for row in rows:
            successes, failures = row["consecutive_successes"], row["consecutive_failures"]
            if row["version"] == run.version:  # a replaced version's run leaves the streaks alone
                successes, failures = (successes + 1, 0) if run.success else (0, failures + 1)
            status = next_status(row["status"], successes, failures, settings)
            await db.execute(_COUNT_ANY, (*parameters, status, successes, failures))
            if run.witness:
                await add_witness(db, run.member, run.version, run.witness)
            if status != row["status"]:
                return status
    return None


async def count_together(
    db: aiosqlite.Connection, runs: list[tuple[CountRun, str]], settings: Settings
) -> None:
    """Count successes of trusted members together. Each comes with its time."""
    async with transaction(db):
        rows = await db.execute_fetchall(
            f"SELECT id, version FROM members WHERE status = 'trusted' AND id {_AMONG}",
            (as_json({run.member for run, _ in runs}),),
        )
        trusted = set(map(tuple, rows))
        await db.executemany(
            _COUNT_TRUSTED, [(r.member, True, at, r.ms, r.version) for r, at in runs]
        )
    for run, _ in runs:
        if (run.member, run.version) not in trusted:  # another process has changed it since
            await count(db, run, settings, is_file=False)


async def retire(db: aiosqlite.Connection, member: str) -> bool:
    cursor = await db.execute(
        """UPDATE members SET status = 'dead', died = ?
           WHERE id = ? AND status = 'degraded' AND NOT pinned""",
        (now(), member),
    )
    return cursor.rowcount > 0


async def add_witness(
    db: aiosqlite.Connection, member: str, version: int, witness: Witness
) -> None:
    """Does nothing unless the version is stored and has room for another witness."""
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


async def _select(db: aiosqlite.Connection, clause: str, *values: object) -> list[MemberRow]:
    return [_member_row(row) for row in await db.execute_fetchall(_SELECT + clause, values)]


def _member_row(row: sqlite3.Row) -> MemberRow:
    columns = dict(row)
    columns |= {name: msgspec.json.decode(row[name]) for name in ("fields", "keywords")}
    member = msgspec.convert(columns, Member, strict=False)
    return MemberRow(
        member, row["body"], row["witnesses"], row["intent"], row["amended"], row["amended_from"]
    )


def as_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
