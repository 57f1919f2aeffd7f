"""Members as rows."""

import hashlib
import re
import sqlite3
from datetime import UTC, datetime
from typing import Any

import aiosqlite
import msgspec

from tabwright.actors.registry.database import transaction
from tabwright.actors.registry.lifecycle import next_status
from tabwright.messages.library import Amend, Count, Save
from tabwright.messages.member import WITNESSES_KEPT, Member, Witness
from tabwright.messages.patterns import parse_pattern
from tabwright.messages.settings import Settings

_SELECT = """
    SELECT m.*, v.body, json_extract(v.body, '$.route') AS route,
        (SELECT json_group_array(keyword) FROM keywords WHERE member = m.id) AS keywords,
        (SELECT json_group_array(json(body)) FROM witnesses
         WHERE member = m.id AND version = m.version) AS witnesses
    FROM members m JOIN versions v ON v.member = m.id AND v.version = m.version
"""


class Entry(msgspec.Struct, frozen=True):
    member: Member
    body: str
    witnesses: str


async def everything(db: aiosqlite.Connection) -> list[Entry]:
    return await _select(db, "ORDER BY m.id")


async def by_id(db: aiosqlite.Connection, member: str) -> list[Entry]:
    return await _select(db, "WHERE m.id = ?", member)


async def by_host(db: aiosqlite.Connection, host: str) -> list[Entry]:
    """The members of this host and of the domains above it."""
    labels = host.split(".")
    hosts = [".".join(labels[start:]) for start in range(len(labels))]
    return await _select(db, "WHERE host IN (SELECT value FROM json_each(?))", _json(hosts))


async def by_keyword(db: aiosqlite.Connection, text: str) -> list[Entry]:
    return await _select(
        db, "WHERE m.id IN (SELECT member FROM keywords WHERE instr(?, keyword))", text
    )


async def scores(db: aiosqlite.Connection) -> dict[str, dict[str, Any]]:
    """Those of the hand-written members that have been run."""
    return {
        row["id"]: dict(row)
        for row in await db.execute_fetchall("SELECT * FROM members WHERE host = ''")
    }


async def save(db: aiosqlite.Connection, order: Save) -> Member:
    """Add a member, or a version of the one that it replaces or that has the same intent."""
    draft, now = order.draft, _now()
    template = draft.recipe.template
    fields = [field.name for field in template.fields]
    many = template.records is not None
    host = parse_pattern(draft.pattern).host
    member = order.replaces or _name(host, draft.pattern, [sorted(fields), many, _way(order)])
    kind = "playbook" if draft.recipe.route == "model" else "recipe"
    async with transaction(db):
        await db.execute(
            """INSERT INTO members (id, kind, status, version, host, pattern, fields, many,
                                    description, read_only, created)
               VALUES (?1, ?8, 'probation', 1, ?2, ?3, ?4, ?5, ?6, 1, ?7)
               ON CONFLICT (id) DO UPDATE SET status = 'probation', kind = ?8,
                   version = (SELECT max(version) + 1 FROM versions WHERE member = ?1),
                   consecutive_successes = 0, consecutive_failures = 0""",
            (member, host, draft.pattern, _json(fields), many, draft.description, now, kind),
        )
        ((version,),) = await db.execute_fetchall(
            "SELECT version FROM members WHERE id = ?", (member,)
        )
        await db.execute(
            "INSERT INTO versions VALUES (?, ?, ?, ?)", (member, version, _json(draft.recipe), now)
        )
        await db.executemany(
            "INSERT OR IGNORE INTO keywords VALUES (?, ?)", [(member, k) for k in draft.keywords]
        )
        await _add_witness(db, member, version, draft.witness)
        return (await by_id(db, member))[0].member


async def amend(db: aiosqlite.Connection, order: Amend) -> None:
    await db.execute(
        "UPDATE versions SET body = ? WHERE member = ? AND version = ?",
        (_json(order.recipe), order.member, order.version),
    )


async def count(db: aiosqlite.Connection, run: Count, settings: Settings) -> str | None:
    """Count a run. Returns the member's new status, if the run changed it."""
    async with transaction(db):
        if run.kind != "recipe":  # its file says what it is, and this row only keeps its score
            await db.execute(
                """INSERT OR IGNORE INTO members (id, kind, status, version, host, pattern, fields,
                                                  many, description, read_only, created)
                   VALUES (?, ?, 'probation', 1, '', '', '[]', 0, '', 0, ?)""",
                (run.member, run.kind, _now()),
            )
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
                       last_failure = CASE WHEN ?5 THEN last_failure ELSE ?6 END
                   WHERE id = ?1""",
                (run.member, status, successes, failures, run.success, _now()),
            )
            if run.witness:
                await _add_witness(db, run.member, run.version, run.witness)
            if status != row["status"]:
                return status
    return None


async def retire(db: aiosqlite.Connection, member: str) -> bool:
    cursor = await db.execute(
        "UPDATE members SET status = 'dead' WHERE id = ? AND status = 'degraded'", (member,)
    )
    return cursor.rowcount > 0


async def _add_witness(
    db: aiosqlite.Connection, member: str, version: int, witness: Witness
) -> None:
    await db.execute(
        """INSERT OR IGNORE INTO witnesses SELECT ?1, ?2, ?3, ?4, ?5
           WHERE (SELECT count(*) FROM witnesses WHERE member = ?1 AND version = ?2) < ?6""",
        (member, version, witness.url, _json(witness), _now(), WITNESSES_KEPT),
    )


async def _select(db: aiosqlite.Connection, clause: str, *values: object) -> list[Entry]:
    return [_entry(row) for row in await db.execute_fetchall(_SELECT + clause, values)]


def _entry(row: sqlite3.Row) -> Entry:
    columns = dict(row)
    columns |= {name: msgspec.json.decode(row[name]) for name in ("fields", "keywords")}
    return Entry(msgspec.convert(columns, Member, strict=False), row["body"], row["witnesses"])


def _way(order: Save) -> object:
    """What sets a member apart from another with the same pages and fields."""
    recipe = order.draft.recipe
    layout = recipe.url if order.beside or recipe.is_pinned else ""
    steps = [(step.action, step.name, step.is_query or step.text) for step in recipe.steps]
    return [layout, steps] if steps else layout


def _name(host: str, pattern: str, intent: object) -> str:
    """The same intent always gets the same id, so that two processes cannot save it twice."""
    digest = hashlib.sha256(_json([pattern, intent]).encode()).hexdigest()
    words = re.findall(r"[a-z0-9]+", f"{host} {pattern.partition('/')[2]}".lower())
    return f"{'-'.join(words)[:48].rstrip('-')}-{digest[:8]}"


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
