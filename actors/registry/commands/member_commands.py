"""The `member` commands that show, roll back, revive and remove."""

import os
import shutil
from pathlib import Path

import msgspec
from anyio import to_thread

from tabwright.actors.registry.entry import LibraryEntry, decoded
from tabwright.actors.registry.files.folders import RecipeFolder
from tabwright.actors.registry.library import Library
from tabwright.actors.registry.member_ids import is_id
from tabwright.actors.registry.storage import maintenance, member_rows
from tabwright.actors.registry.storage.new_version import kind_of
from tabwright.actors.registry.transfer import member_export
from tabwright.actors.registry.transfer.member_import import unusable
from tabwright.actors.registry.transfer.redaction import redacted
from tabwright.core.errors import CommandError, invalid
from tabwright.messages.commands import MemberRollback, MemberShow
from tabwright.messages.handwritten import Adapter, Problem
from tabwright.messages.tab_commands import Reply


def plain(reply: dict[str, object]) -> Reply:
    """The reply after a round trip through JSON, so with lists for tuples."""
    return msgspec.json.decode(msgspec.json.encode(reply), type=Reply)


async def listing(library: Library) -> Reply:
    entries, problems = await library.everything()
    unexplored = [
        unusable(entry.member.id, entry.obstacle, library.home)
        for entry in entries
        if entry.obstacle and entry.member.status != "dead"
    ]
    return plain(
        {
            "members": [entry.member for entry in entries],
            "problems": [*problems, *library.left_out, *unexplored],
        }
    )


async def show(library: Library, command: MemberShow) -> Reply:
    entry = await library.named(command.id)
    recipe, witnesses = entry.recipe, entry.witnesses
    versions = [
        {"version": row["version"], "created": row["created"], "follows": row["follows"]}
        for row in await library.rows(member_rows.versions, command.id)
    ]
    shown: dict[str, object] = {
        "members": [entry.member],
        "file": entry.file.path if entry.file and entry.body is None else None,
        "versions": versions,
        "history": await library.rows(member_rows.history, command.id),
        "recipe": recipe if command.witnesses or not recipe else redacted(recipe, witnesses),
        "witnesses": witnesses if command.witnesses else [{"url": w.url} for w in witnesses],
        "problems": [unusable(command.id, entry.obstacle, library.home)] if entry.obstacle else [],
    }
    return plain(shown)


async def rollback(library: Library, command: MemberRollback) -> None:
    entry = await library.named(command.id)
    rows = {row["version"]: row for row in await library.rows(member_rows.versions, command.id)}
    recipes = {version: decoded(row["body"]) for version, row in rows.items()}
    if isinstance(entry.file, RecipeFolder):
        recipes.setdefault(1, entry.file.recipe)
    current = entry.member.version
    # The version that the current one replaced. After a rollback, that may not be the next lower.
    before = rows.get(current, {}).get("follows") or max(
        (v for v in recipes if v < current), default=None
    )
    wanted = before if command.version is None else command.version
    if wanted is None or wanted not in recipes:
        known = ", ".join(map(str, sorted(recipes)))
        raise invalid(
            f"{command.id} has no {'earlier version' if wanted is None else f'version {wanted}'}.",
            f"Its versions are {known}." if known else "Only recipes have versions.",
        )
    if not (recipe := recipes[wanted]):
        raise invalid(
            f"Version {wanted} of {command.id} cannot be read.", "Give another `version`."
        )
    if wanted != current:
        await library.rows(maintenance.switch_version, command.id, wanted, kind_of(recipe))


async def revive(library: Library, name: str) -> None:
    member = (await library.named(name)).member
    if member.status != "dead":
        raise invalid(f"{name} is not dead: its status is {member.status}.", "Nothing is needed.")
    still_borrowed = {
        keyword
        for other in (await library.everything())[0]
        if other.member.merged_into == member.merged_into and other.member.id != name
        for keyword in other.member.keywords
    }
    await library.rows(
        maintenance.revive, member, [k for k in member.keywords if k not in still_borrowed]
    )


async def remove(library: Library, name: str) -> Path:
    """Returns the folder of the member's backup. If the backup fails, nothing is removed."""
    found = await library.find(name)
    kept, folder = (
        member_export.unused_path(library.home / "removed", name),
        library.home / "members" / name,
    )
    if isinstance(found, Problem) and name in library.member_files.own():
        await to_thread.run_sync(_move, folder, kept)
    else:
        entry = await library.named(name)
        _check_removable(entry)
        # For a member taught over a folder, only the stored versions go: the folder serves again.
        has_folder = entry.body is None or entry.member.origin == "legacy"
        await to_thread.run_sync(member_export.export, entry, kept, True)
        if has_folder and (name in library.member_files.own() or is_id(name)):
            await to_thread.run_sync(_move, folder, kept / ".original")
    await library.rows(maintenance.delete, name)
    return kept


def _check_removable(entry: LibraryEntry) -> None:
    if isinstance(entry.file, Adapter):
        raise invalid(f"{entry.member.id} is an adapter's file.", f"Delete {entry.file.path}.")
    if entry.member.origin == "bundled":
        raise invalid(
            f"{entry.member.id} is bundled with tabwright.",
            f"To replace it, put your own in members/{entry.member.id} in the home.",
        )


def _move(folder: Path, target: Path) -> None:
    try:
        if os.path.lexists(folder):
            target.parent.mkdir(exist_ok=True)
            shutil.move(folder, target)
    except OSError as error:
        raise CommandError(
            "storage", f"{folder} cannot be moved: {error}", "Check its permissions."
        ) from None
