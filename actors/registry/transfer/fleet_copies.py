"""Members to and from a fleet. Only stored, read-only recipes that need no model are shared."""

from contextlib import suppress

import aiosqlite
from msgspec.structs import replace

from tabwright.actors.registry.entry import LibraryEntry
from tabwright.actors.registry.files.folders import RecipeFolder, check_witnesses, completed
from tabwright.actors.registry.library import Library
from tabwright.actors.registry.storage.new_version import NewVersion
from tabwright.actors.registry.transfer.redaction import redacted
from tabwright.core.errors import CommandError, invalid
from tabwright.core.member_names import is_id
from tabwright.messages.fleet import MemberCopy, Shared, StampedCopy, Unshared
from tabwright.messages.member import Member


async def unshared(
    library: Library, message: Unshared, witnesses: bool
) -> tuple[int, MemberCopy] | None:
    if not await library.rows(_needs_sharing, message):
        return None
    entry = await library.find(message.member)
    if not (isinstance(entry, LibraryEntry) and entry.body and (recipe := entry.recipe)):
        return None
    manifest = replace(entry.manifest, searches={}, example={})
    if not witnesses:
        recipe = redacted(recipe, entry.witnesses, for_fleet=True)
    copy = MemberCopy(manifest, recipe, entry.witnesses if witnesses else (), entry.member.name)
    return entry.member.version, copy


async def import_copy(library: Library, stamped: StampedCopy) -> Member | None:
    manifest, recipe = stamped.copy.manifest, stamped.copy.recipe
    if await library.rows(_has_stamp, manifest.id, stamped.stamp):
        return None
    try:
        if not (is_id(manifest.id) and manifest.read_only) or recipe.route == "model":
            raise ValueError("it is not a recipe that only reads")
        manifest = completed(manifest, recipe)
        check_witnesses(stamped.copy.witnesses, manifest.pattern)
        if (old := await library.find(manifest.id)) and not (
            isinstance(old, LibraryEntry)
            and (old.file is None or isinstance(old.file, RecipeFolder))
            and (old.member.pattern, set(old.member.fields))
            == (manifest.pattern, set(manifest.fields))
        ):
            raise ValueError("this home has another member of that id")
        if await library.id_of(manifest.id) != manifest.id:
            raise ValueError("this home has a member of that name")
    except ValueError as error:
        raise invalid(f"The fleet's {manifest.id[:100]!r} was left out: {error}.", "") from None
    member = await library.save(NewVersion(manifest, recipe, stamped.copy.witnesses, "imported"))
    await library.rows(mark_shared, Shared(member.id, member.version, stamped.stamp))
    if stamped.copy.name and not member.name:
        with suppress(CommandError):  # the name is taken here, and the member serves without it
            await library.rename(member, stamped.copy.name)
    return member


async def mark_shared(db: aiosqlite.Connection, shared: Shared) -> None:
    await db.execute(
        "REPLACE INTO shared SELECT id, ?, ? FROM members WHERE id = ?",
        (shared.version, shared.stamp, shared.member),
    )


async def _needs_sharing(db: aiosqlite.Connection, message: Unshared) -> bool:
    query = """
        SELECT 1 FROM members m JOIN versions v ON v.member = m.id AND v.version = m.version
        WHERE id = ? AND kind = 'recipe' AND read_only AND status IN ('probation', 'trusted')
            AND (? OR NOT EXISTS (
                SELECT 1 FROM shared WHERE member = m.id AND version = m.version))"""
    return bool(await db.execute_fetchall(query, (message.member, message.is_absent)))


async def _has_stamp(db: aiosqlite.Connection, member: str, stamp: str) -> bool:
    query = "SELECT 1 FROM shared WHERE member = ? AND stamp = ?"
    return bool(await db.execute_fetchall(query, (member, stamp)))
