"""Members to and from a fleet. Only a stored recipe that reads, and needs no model, travels."""

import aiosqlite
from msgspec.structs import replace

from tabwright.actors.registry.entry import LibraryEntry
from tabwright.actors.registry.files.folders import RecipeFolder, check_witnesses, completed
from tabwright.actors.registry.library import Library
from tabwright.actors.registry.member_ids import is_id
from tabwright.actors.registry.storage.new_version import NewVersion
from tabwright.actors.registry.transfer.redaction import redacted
from tabwright.core.errors import invalid
from tabwright.messages.fleet import MemberCopy, Shared, StampedCopy, Unshared
from tabwright.messages.member import Member


async def unshared(
    library: Library, asked: Unshared, witnesses: bool
) -> tuple[int, MemberCopy] | None:
    if not await library.rows(_is_due, asked):
        return None
    held = await library.find(asked.member)
    if not (isinstance(held, LibraryEntry) and held.body and (recipe := held.recipe)):
        return None
    about = replace(held.manifest, searches={}, example={})
    if witnesses:
        return held.member.version, MemberCopy(about, recipe, held.witnesses)
    return held.member.version, MemberCopy(about, redacted(recipe, held.witnesses, for_fleet=True))


async def take_in(library: Library, stamped: StampedCopy) -> Member | None:
    about, recipe = stamped.copy.manifest, stamped.copy.recipe
    if await library.rows(_has_come, about.id, stamped.stamp):
        return None
    try:
        if not (is_id(about.id) and about.read_only) or recipe.route == "model":
            raise ValueError("it is not a recipe that only reads")
        about = completed(about, recipe)
        check_witnesses(stamped.copy.witnesses, about.pattern)
        if (old := await library.find(about.id)) and not (
            isinstance(old, LibraryEntry)
            and (old.file is None or isinstance(old.file, RecipeFolder))
            and (old.member.pattern, set(old.member.fields)) == (about.pattern, set(about.fields))
        ):
            raise ValueError("this home has another member of that id")
    except ValueError as error:
        raise invalid(f"The fleet's {about.id[:100]!r} was left out: {error}.", "") from None
    member = await library.save(NewVersion(about, recipe, stamped.copy.witnesses, "imported"))
    await library.rows(mark, Shared(member.id, member.version, stamped.stamp))
    return member


async def mark(db: aiosqlite.Connection, shared: Shared) -> None:
    await db.execute(
        "REPLACE INTO shared SELECT id, ?, ? FROM members WHERE id = ?",
        (shared.version, shared.stamp, shared.member),
    )


async def _is_due(db: aiosqlite.Connection, asked: Unshared) -> bool:
    query = """
        SELECT 1 FROM members m JOIN versions v ON v.member = m.id AND v.version = m.version
        WHERE id = ? AND kind = 'recipe' AND read_only AND status IN ('probation', 'trusted')
            AND (? OR NOT EXISTS (
                SELECT 1 FROM shared WHERE member = m.id AND version = m.version))"""
    return bool(await db.execute_fetchall(query, (asked.member, asked.is_absent)))


async def _has_come(db: aiosqlite.Connection, member: str, stamp: str) -> bool:
    query = "SELECT 1 FROM shared WHERE member = ? AND stamp = ?"
    return bool(await db.execute_fetchall(query, (member, stamp)))
