"""The names that users give to members. No two members have the same."""

import aiosqlite

from tabwright.actors.registry.storage import member_rows
from tabwright.actors.registry.storage.database import transaction
from tabwright.core.member_names import name_taken
from tabwright.messages.member import Member


async def holder(db: aiosqlite.Connection, name: str) -> str | None:
    """The id of the member that has the name."""
    rows = await db.execute_fetchall("SELECT id FROM members WHERE name = ?", (name,))
    return next((member for (member,) in rows), None)


async def rename(db: aiosqlite.Connection, member: Member, name: str | None) -> None:
    async with transaction(db):
        await member_rows.ensure_row(db, member.id, member.kind)
        await assign(db, member.id, name)


async def assign(db: aiosqlite.Connection, member: str, name: str | None) -> None:
    """To give a name, call it in a transaction."""
    if name and (other := await holder(db, name)) and other != member:
        raise name_taken(name, other)
    await db.execute("UPDATE members SET name = ? WHERE id = ?", (name, member))
