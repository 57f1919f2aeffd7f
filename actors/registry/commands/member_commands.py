"""The `member` commands that show, roll back, revive and remove."""

import os
import shutil
from dataclasses import replace as with_changes
from pathlib import Path
from typing import Any

import msgspec
from anyio import to_thread
from msgspec.structs import replace

from tabwright.actors.registry.entry import LibraryEntry, decoded
from tabwright.actors.registry.files.folders import RecipeFolder
from tabwright.actors.registry.library import Library
from tabwright.actors.registry.signatures import signature
from tabwright.actors.registry.storage import maintenance, member_rows, pins
from tabwright.actors.registry.storage.new_version import kind_of
from tabwright.actors.registry.transfer import member_export
from tabwright.actors.registry.transfer.member_import import unusable
from tabwright.actors.registry.transfer.redaction import redacted
from tabwright.core.errors import CommandError, invalid
from tabwright.core.member_names import is_id
from tabwright.messages.commands import MemberShow
from tabwright.messages.handwritten import Adapter, Problem
from tabwright.messages.member import Member
from tabwright.messages.recipe import Recipe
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
    member = entry.member
    rows = await library.rows(member_rows.versions, member.id)
    version = member.version if command.version is None else command.version
    if version != member.version:
        entry = await _at_version(library, entry, rows, version)
    recipe, witnesses = entry.recipe, entry.witnesses
    versions = [{k: row[k] for k in ("version", "created", "follows", "cause")} for row in rows]
    shown: dict[str, object] = {
        "members": [member],
        "version": version,
        "file": entry.file.path if entry.file and entry.body is None else None,
        **signature(entry),
        "versions": versions,
        "history": await library.rows(member_rows.history, member.id),
        "recipe": recipe if command.witnesses or not recipe else redacted(recipe, witnesses),
        "witnesses": witnesses if command.witnesses else [{"url": w.url} for w in witnesses],
        "problems": [unusable(member.id, entry.obstacle, library.home)] if entry.obstacle else [],
    }
    return plain(shown)


async def _at_version(
    library: Library, entry: LibraryEntry, rows: list[dict[str, Any]], version: int
) -> LibraryEntry:
    """The entry as it would be with that version's recipe and witnesses."""
    _recipe_of(entry.member.id, _recipes(entry, rows), version)
    body = next((row["body"] for row in rows if row["version"] == version), None)
    witnesses = await library.rows(member_rows.witnesses, entry.member.id, version)
    return with_changes(entry, row=entry.row and replace(entry.row, body=body, witnesses=witnesses))


async def rollback(library: Library, entry: LibraryEntry, version: int | None) -> None:
    member, current = entry.member.id, entry.member.version
    rows = await library.rows(member_rows.versions, member)
    recipes = _recipes(entry, rows)
    if version is None:
        # The one that the current version replaced. After a rollback, it may not be the next lower.
        follows = next((row["follows"] for row in rows if row["version"] == current), None)
        version = follows or max((v for v in recipes if v < current), default=None)
    recipe = _recipe_of(member, recipes, version)
    if version is not None and version != current:
        await library.rows(maintenance.switch_version, member, version, kind_of(recipe))


def _recipes(entry: LibraryEntry, rows: list[dict[str, Any]]) -> dict[int, Recipe | None]:
    """By version. None for one that cannot be read."""
    in_file = {1: entry.file.recipe} if isinstance(entry.file, RecipeFolder) else {}
    return in_file | {row["version"]: decoded(row["body"]) for row in rows}


def _recipe_of(member: str, recipes: dict[int, Recipe | None], version: int | None) -> Recipe:
    if version is None or version not in recipes:
        known = ", ".join(map(str, sorted(recipes)))
        raise invalid(
            f"{member} has no {'earlier version' if version is None else f'version {version}'}.",
            f"Its versions are {known}." if known else "Only recipes have versions.",
        )
    if not (recipe := recipes[version]):
        raise invalid(f"Version {version} of {member} cannot be read.", "Give another `version`.")
    return recipe


async def revive(library: Library, member: Member) -> None:
    if member.status != "dead":
        raise invalid(
            f"{member.id} is not dead: its status is {member.status}.", "Nothing is needed."
        )
    still_borrowed = {
        keyword
        for other in (await library.everything())[0]
        if other.member.merged_into == member.merged_into and other.member.id != member.id
        for keyword in other.member.keywords
    }
    await library.rows(
        maintenance.revive, member, [k for k in member.keywords if k not in still_borrowed]
    )


async def remove(library: Library, name: str) -> Path:
    """Returns the folder of the member's backup. If the backup fails, nothing is removed."""
    await library.rows(pins.check_unpinned, name, "removed")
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
