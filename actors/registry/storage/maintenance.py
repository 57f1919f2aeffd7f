"""Changes to rows that a person or the patrol asks for."""

import aiosqlite

from tabwright.actors.registry.storage import member_rows
from tabwright.actors.registry.storage.database import transaction
from tabwright.messages.library import Round
from tabwright.messages.member import Member


async def switch(db: aiosqlite.Connection, member: str, version: int, kind: str) -> None:
    """Its record was earned by another version. Only `revive` brings back one that is dead."""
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
            await member_rows.keep_score(db, each.id, each.kind)
        cursor = await db.execute(
            """UPDATE members
               SET status_before_merge = status, status = 'dead', died = ?3, merged_into = ?2
               WHERE id = ?1 AND status != 'dead'
               AND (SELECT status FROM members WHERE id = ?2) != 'dead'""",
            (member.id, into.id, member_rows.now()),
        )
        if not cursor.rowcount:
            return False
        await db.executemany(
            "INSERT OR IGNORE INTO keywords VALUES (?, ?, 1)",
            [(into.id, keyword) for keyword in member.keywords],
        )
        return True


async def revive(db: aiosqlite.Connection, member: Member, takes_back: list[str]) -> None:
    """One that was merged is as it was before. One that died starts again."""
    async with transaction(db):
        await db.execute(
            """UPDATE members SET status = coalesce(status_before_merge, 'probation'),
                   consecutive_failures = consecutive_failures * (status_before_merge IS NOT NULL),
                   died = NULL, merged_into = NULL, status_before_merge = NULL
               WHERE id = ? AND status = 'dead'""",
            (member.id,),
        )
        await db.executemany(
            "DELETE FROM keywords WHERE member = ? AND keyword = ? AND borrowed",
            [(member.merged_into, keyword) for keyword in takes_back],
        )


async def kill(db: aiosqlite.Connection, member: str) -> None:
    await db.execute(
        "UPDATE members SET status = 'dead', died = ? WHERE id = ?", (member_rows.now(), member)
    )


async def delete(db: aiosqlite.Connection, member: str) -> None:
    async with transaction(db):
        await db.execute("DELETE FROM members WHERE id = ?", (member,))
        await db.execute(
            "UPDATE members SET possible_duplicate_of = NULL WHERE possible_duplicate_of = ?",
            (member,),
        )


async def give_up_script(db: aiosqlite.Connection, member: str) -> None:
    await db.execute("UPDATE members SET kind = 'unexplored' WHERE id = ?", (member,))


async def strays(db: aiosqlite.Connection, sweep: bool) -> list[str]:
    """The ids that keywords, versions or runs are kept for, though there is no such member."""
    lost = "WHERE member NOT IN (SELECT id FROM members)"
    tables = ("keywords", "versions", "runs")
    rows = await db.execute_fetchall(
        " UNION ".join(f"SELECT member FROM {table} {lost}" for table in tables)
    )
    if rows and sweep:
        async with transaction(db):
            for table in tables:
                await db.execute(f"DELETE FROM {table} {lost}")
    return [member for (member,) in rows]


async def rounds(db: aiosqlite.Connection, chore: str) -> int:
    ((count,),) = await db.execute_fetchall(
        "SELECT coalesce(max(rounds), 0) FROM chores WHERE name = ?", (chore,)
    )
    return int(count)


async def next_round(db: aiosqlite.Connection, order: Round) -> tuple[int, bool]:
    if order.after is None:
        return await rounds(db, order.chore), False
    async with transaction(db):
        if (count := await rounds(db, order.chore)) != order.after:
            return count, False
        await db.execute("INSERT OR REPLACE INTO chores VALUES (?, ?)", (order.chore, count + 1))
        return count + 1, True
