"""Finds where the files and the database disagree. A fix changes rows only, never a file."""

from tabwright.actors.registry.entry import LibraryEntry, decoded
from tabwright.actors.registry.library import Library
from tabwright.actors.registry.storage import maintenance, member_rows, pins
from tabwright.actors.registry.storage.new_version import kind_of
from tabwright.messages.library import Inconsistency
from tabwright.messages.member import Member


async def audit(library: Library, fix: bool) -> list[Inconsistency]:
    # Rows first, or a member that another process adds meanwhile would seem to lack its file.
    rows = await library.rows(member_rows.everything)
    entries, problems = await library.everything()
    by_id, own = {e.member.id: e for e in entries}, library.member_files.own()
    broken = {problem.name for problem in problems}
    found = [Inconsistency(p.name, f"{p.path}: {p.error}.") for p in (*problems, *library.left_out)]
    for member in (row.member for row in rows):
        entry, may_fix = by_id.get(member.id), fix and not member.pinned
        if entry and member.name != member.id and (member.name in by_id or member.name in broken):
            detail = f"Its name {member.name} is also another member's id. Rename it."
            found.append(Inconsistency(member.id, detail))
        if entry is None and not member.pattern and member.id not in broken:
            if fix:  # a pin goes with the score, as there is no member left to keep or to unpin
                await library.rows(pins.set_pinned, member, False)
                await library.rows(maintenance.delete, member.id)
            detail = "The database has its score, but its file is gone."
            found.append(Inconsistency(member.id, detail, "dropped the score" if fix else None))
        elif entry is None or (entry.body is not None and entry.recipe is None):
            if member.id not in broken and (entry is None or member.status != "dead"):
                action = await _restore(library, member, entry) if may_fix else None
                found.append(
                    Inconsistency(member.id, f"Version {member.version} cannot be read.", action)
                )
        elif entry.obstacle and member.kind == "script" and member.status != "dead":
            if may_fix:
                await library.rows(maintenance.mark_unexplored, member.id)
            detail = f"The database has it as a script, but {entry.obstacle}."
            found.append(
                Inconsistency(member.id, detail, "marked as unexplored" if may_fix else None)
            )
        elif member.id in own and entry.body and await _merely_shares_id(library, member):
            detail = "Its folder is not used, since the database has that id too. Rename one."
            found.append(Inconsistency(member.id, detail))
    for orphan in await library.rows(maintenance.orphans, fix):
        detail = "The database has versions or keywords for it, but no such member."
        found.append(Inconsistency(orphan, detail, "dropped them" if fix else None))
    return found


async def _merely_shares_id(library: Library, member: Member) -> bool:
    """Whether a stored member and the folder of the same id are unrelated.

    A member taught over its folder has the folder as version 1, so stores no version 1.
    """
    versions = await library.rows(member_rows.versions, member.id)
    return member.origin != "legacy" and any(row["version"] == 1 for row in versions)


async def _restore(library: Library, member: Member, entry: LibraryEntry | None) -> str:
    versions = await library.rows(member_rows.versions, member.id)
    for row in reversed(versions):
        if recipe := decoded(row["body"]):
            await library.rows(
                maintenance.switch_version, member.id, row["version"], kind_of(recipe)
            )
            return f"went to version {row['version']}"
    if entry:  # a newer tabwright may be able to read it
        await library.rows(maintenance.mark_dead, member.id)
        return "marked as dead"
    await library.rows(maintenance.delete, member.id)
    return "dropped it, as it has no recipe"
