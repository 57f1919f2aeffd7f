"""Saves a refined recipe: a new version that leaves all else about its member as it is."""

import aiosqlite

from tabwright.actors.registry.storage import member_rows
from tabwright.actors.registry.storage.database import transaction
from tabwright.actors.registry.storage.new_version import add_version
from tabwright.messages.member import Member
from tabwright.messages.recipe import Recipe

REFINEMENTS_KEPT = 10
"""Of one member. Its versions of any other cause are all kept."""


async def save(db: aiosqlite.Connection, member: str, old: int, recipe: Recipe) -> Member | None:
    """None unless the member is alive, not pinned, and at the stored version `old`."""
    async with transaction(db):
        rows = await member_rows.by_id(db, member)
        if not rows or rows[0].body is None:
            return None
        now = rows[0].member
        if now.version != old or now.pinned or now.status == "dead":
            return None
        ((new,),) = await db.execute_fetchall(
            "SELECT max(version) + 1 FROM versions WHERE member = ?", (member,)
        )
        await add_version(db, member, new, recipe, "refined", old)
        values = (member, old, new)
        await db.execute(
            """INSERT INTO witnesses SELECT member, ?3, url, body, created FROM witnesses
               WHERE member = ?1 AND version = ?2""",
            values,
        )
        await db.execute("UPDATE members SET version = ?3 WHERE id = ?1 AND version = ?2", values)
        # Not shared with a fleet: it would put the member on probation at every other worker.
        await db.execute(
            "UPDATE shared SET version = ?3 WHERE member = ?1 AND version = ?2", values
        )
        await _drop_oldest(db, member)
        return (await member_rows.by_id(db, member))[0].member


async def _drop_oldest(db: aiosqlite.Connection, member: str) -> None:
    """A version that followed a dropped one then follows what that did, so it can roll back."""
    for version, follows in await db.execute_fetchall(
        """SELECT version, follows FROM versions WHERE member = ? AND cause = 'refined'
           ORDER BY version DESC LIMIT -1 OFFSET ?""",
        (member, REFINEMENTS_KEPT),
    ):
        await db.execute(
            "UPDATE versions SET follows = ? WHERE member = ? AND follows = ?",
            (follows, member, version),
        )
        await db.execute("DELETE FROM versions WHERE member = ? AND version = ?", (member, version))
