"""Changes to rows that a person or the patrol asks for."""

import aiosqlite

from tabwright.actors.registry.storage import member_rows, pins
from tabwright.actors.registry.storage.database import transaction
from tabwright.messages.library import BeginChore
from tabwright.messages.member import Member


async def switch_version(db: aiosqlite.Connection, member: str, version: int, kind: str) -> None:
    """Put another version in use, on probation. A dead member stays dead until `revive`."""
    async with transaction(db):
        await pins.check_unpinned(db, member, "put at another version")
        await db.execute(
            """UPDATE members SET version = ?, kind = ?,
                   status = CASE status WHEN 'dead' THEN status ELSE 'probation' END,
                   consecutive_successes = 0, consecutive_failures = 0
               WHERE id = ?""",
            (version, kind, member),
        )


async def merge(db: aiosqlite.Connection, member: Member, into: Member) -> bool:
    async with transaction(db):
        for each in (member, into):
            await member_rows.ensure_row(db, each.id, each.kind)
        cursor = await db.execute(
            """UPDATE members
               SET status_before_merge = status, status = 'dead', died = ?3, merged_into = ?2
               WHERE id = ?1 AND status != 'dead' AND NOT pinned AND name IS NULL
               AND (SELECT status != 'dead' AND NOT pinned FROM members WHERE id = ?2)""",
            (member.id, into.id, member_rows.now()),
        )
        if not cursor.rowcount:
            return False
        await db.executemany(
            "INSERT OR IGNORE INTO keywords VALUES (?, ?, 1)",
            [(into.id, keyword) for keyword in member.keywords],
        )
        return True


async def revive(db: aiosqlite.Connection, member: Member, borrowed_keywords: list[str]) -> None:
    """A merged member gets its earlier status back. One that died restarts on probation."""
    async with transaction(db):
        await db.execute(
            """UPDATE members SET status = coalesce(status_before_merge, 'probation'),
                   consecutive_failures = consecutive_failures * (status_before_merge IS NOT NULL),
                   died = NULL, merged_into = NULL, status_before_merge = NULL
               WHERE id = ? AND status = 'dead'""",
            (member.id,),
        )
        await db.executemany(
            """DELETE FROM keywords WHERE member = ?1 AND keyword = ?2 AND borrowed
               AND NOT (SELECT pinned FROM members WHERE id = ?1)""",
            [(member.merged_into, keyword) for keyword in borrowed_keywords],
        )


async def mark_dead(db: aiosqlite.Connection, member: str) -> None:
    await db.execute(
        "UPDATE members SET status = 'dead', died = ? WHERE id = ?", (member_rows.now(), member)
    )


async def delete(db: aiosqlite.Connection, member: str) -> None:
    async with transaction(db):
        await pins.check_unpinned(db, member, "removed")
        await db.execute("DELETE FROM members WHERE id = ?", (member,))
        await db.execute(
            "UPDATE members SET possible_duplicate_of = NULL WHERE possible_duplicate_of = ?",
            (member,),
        )


async def mark_unexplored(db: aiosqlite.Connection, member: str) -> None:
    await db.execute("UPDATE members SET kind = 'unexplored' WHERE id = ?", (member,))


async def orphans(db: aiosqlite.Connection, delete_them: bool) -> list[str]:
    """The ids that keywords, versions or runs are kept for, though there is no such member."""
    lost = "WHERE member NOT IN (SELECT id FROM members)"
    tables = ("keywords", "versions", "runs")
    rows = await db.execute_fetchall(
        " UNION ".join(f"SELECT member FROM {table} {lost}" for table in tables)
    )
    if rows and delete_them:
        async with transaction(db):
            for table in tables:
                await db.execute(f"DELETE FROM {table} {lost}")
    return [member for (member,) in rows]


async def rounds(db: aiosqlite.Connection, chore: str) -> int:
    ((count,),) = await db.execute_fetchall(
        "SELECT coalesce(max(rounds), 0) FROM chores WHERE name = ?", (chore,)
    )
    return int(count)


async def next_round(db: aiosqlite.Connection, message: BeginChore) -> tuple[int, bool]:
    if message.after is None:
        return await rounds(db, message.chore), False
    async with transaction(db):
        if (count := await rounds(db, message.chore)) != message.after:
            return count, False
        await db.execute("INSERT OR REPLACE INTO chores VALUES (?, ?)", (message.chore, count + 1))
        return count + 1, True
