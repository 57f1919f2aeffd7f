"""Pins, which keep a member as it is."""

import aiosqlite

from tabwright.actors.registry.storage import member_rows
from tabwright.actors.registry.storage.database import transaction
from tabwright.core.errors import pinned_member
from tabwright.messages.member import Member


async def set_pinned(db: aiosqlite.Connection, member: Member, pinned: bool) -> None:
    """Unpinning moves what runs have found out meanwhile into the member's version."""
    async with transaction(db):
        await member_rows.ensure_row(db, member.id, member.kind)
        await db.execute("UPDATE members SET pinned = ? WHERE id = ?", (pinned, member.id))
        if pinned:
            return
        values = (member.id, member_rows.WHILE_PINNED)
        for version, amended in await db.execute_fetchall(
            "SELECT version, amended FROM members WHERE id = ? AND amended_from = ?", values
        ):
            await db.execute(
                "UPDATE versions SET body = ? WHERE member = ? AND version = ?",
                (amended, member.id, version),
            )
            await db.execute(
                "UPDATE members SET amended = NULL, amended_from = NULL WHERE id = ?", (member.id,)
            )


async def check_unpinned(db: aiosqlite.Connection, member: str, change: str) -> None:
    """Call it in the transaction that makes the change, as another process may pin the member."""
    for (called,) in await db.execute_fetchall(
        "SELECT coalesce(name, id) FROM members WHERE id = ? AND pinned", (member,)
    ):
        raise pinned_member(called, change)
