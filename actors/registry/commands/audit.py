"""Where the files and the database disagree. Mending changes rows only, and never a file."""

from tabwright.actors.registry.entry import LibraryEntry, decoded
from tabwright.actors.registry.library import Library
from tabwright.actors.registry.storage import maintenance, member_rows
from tabwright.actors.registry.storage.new_version import kind_of
from tabwright.messages.library import Inconsistency
from tabwright.messages.member import Member


async def audit(library: Library, mend: bool) -> list[Inconsistency]:
    # The rows first: one that another process adds meanwhile must not look as if it had no file.
    entries = await library.rows(member_rows.everything)
    holdings, problems = await library.everything()
    held, own = {h.member.id: h for h in holdings}, library.shelf.own()
    broken = {problem.name for problem in problems}
    flaws = [Inconsistency(p.name, f"{p.path}: {p.error}.") for p in (*problems, *library.left_out)]
    for member in (entry.member for entry in entries):
        holding = held.get(member.id)
        if holding is None and not member.pattern and member.id not in broken:
            if mend:
                await library.rows(maintenance.delete, member.id)
            detail = "The database has its score, but its file is gone."
            flaws.append(Inconsistency(member.id, detail, "dropped the score" if mend else None))
        elif holding is None or (holding.body is not None and holding.recipe is None):
            if member.id not in broken and (holding is None or member.status != "dead"):
                action = await _restore(library, member, holding) if mend else None
                flaws.append(
                    Inconsistency(member.id, f"Version {member.version} cannot be read.", action)
                )
        elif holding.obstacle and member.kind == "script" and member.status != "dead":
            if mend:
                await library.rows(maintenance.give_up_script, member.id)
            detail = f"The database has it as a script, but {holding.obstacle}."
            flaws.append(Inconsistency(member.id, detail, "marked as unexplored" if mend else None))
        elif member.id in own and holding.body and await _merely_shares_id(library, member):
            detail = "Its folder is not used, since the database has that id too. Rename one."
            flaws.append(Inconsistency(member.id, detail))
    for stray in await library.rows(maintenance.strays, mend):
        detail = "The database has versions or keywords for it, but no such member."
        flaws.append(Inconsistency(stray, detail, "dropped them" if mend else None))
    return flaws


async def _merely_shares_id(library: Library, member: Member) -> bool:
    """One that was taught over its folder has that as its version 1."""
    versions = await library.rows(member_rows.versions, member.id)
    return member.origin != "legacy" and any(row["version"] == 1 for row in versions)


async def _restore(library: Library, member: Member, holding: LibraryEntry | None) -> str:
    versions = await library.rows(member_rows.versions, member.id)
    for row in reversed(versions):
        if recipe := decoded(row["body"]):
            await library.rows(maintenance.switch, member.id, row["version"], kind_of(recipe))
            return f"went to version {row['version']}"
    if holding:  # a newer tabwright may be able to read it
        await library.rows(maintenance.kill, member.id)
        return "marked as dead"
    await library.rows(maintenance.delete, member.id)
    return "dropped it, as it has no recipe"
