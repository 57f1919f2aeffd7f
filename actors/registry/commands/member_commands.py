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
    """As it would come over a wire, with lists for tuples."""
    return msgspec.json.decode(msgspec.json.encode(reply), type=Reply)


async def listing(library: Library) -> Reply:
    held, problems = await library.everything()
    waiting = [
        unusable(holding.member.id, holding.obstacle, library.home)
        for holding in held
        if holding.obstacle and holding.member.status != "dead"
    ]
    return plain(
        {
            "members": [holding.member for holding in held],
            "problems": [*problems, *library.left_out, *waiting],
        }
    )


async def show(library: Library, order: MemberShow) -> Reply:
    held = await library.named(order.id)
    recipe, witnesses = held.recipe, held.witnesses
    versions = [
        {"version": row["version"], "created": row["created"], "follows": row["follows"]}
        for row in await library.rows(member_rows.versions, order.id)
    ]
    shown: dict[str, object] = {
        "members": [held.member],
        "file": held.file.path if held.file and held.body is None else None,
        "versions": versions,
        "history": await library.rows(member_rows.history, order.id),
        "recipe": recipe if order.witnesses or not recipe else redacted(recipe, witnesses),
        "witnesses": witnesses if order.witnesses else [{"url": w.url} for w in witnesses],
        "problems": [unusable(order.id, held.obstacle, library.home)] if held.obstacle else [],
    }
    return plain(shown)


async def rollback(library: Library, order: MemberRollback) -> None:
    held = await library.named(order.id)
    rows = {row["version"]: row for row in await library.rows(member_rows.versions, order.id)}
    recipes = {version: decoded(row["body"]) for version, row in rows.items()}
    if isinstance(held.file, RecipeFolder):
        recipes.setdefault(1, held.file.recipe)
    now = held.member.version
    # What it followed, which after an earlier rollback is not the next lower number.
    before = rows.get(now, {}).get("follows") or max((v for v in recipes if v < now), default=None)
    wanted = before if order.version is None else order.version
    if wanted is None or wanted not in recipes:
        known = ", ".join(map(str, sorted(recipes)))
        raise invalid(
            f"{order.id} has no {'earlier version' if wanted is None else f'version {wanted}'}.",
            f"Its versions are {known}." if known else "Only recipes have versions.",
        )
    if not (recipe := recipes[wanted]):
        raise invalid(f"Version {wanted} of {order.id} cannot be read.", "Give another `version`.")
    if wanted != now:
        await library.rows(maintenance.switch, order.id, wanted, kind_of(recipe))


async def revive(library: Library, name: str) -> None:
    member = (await library.named(name)).member
    if member.status != "dead":
        raise invalid(f"{name} is not dead: its status is {member.status}.", "Nothing is needed.")
    still_lent = {
        keyword
        for other in (await library.everything())[0]
        if other.member.merged_into == member.merged_into and other.member.id != name
        for keyword in other.member.keywords
    }
    await library.rows(
        maintenance.revive, member, [k for k in member.keywords if k not in still_lent]
    )


async def remove(library: Library, name: str) -> Path:
    """Returns where it has been kept. If it cannot be kept, it is not removed."""
    found = await library.find(name)
    kept, folder = (
        member_export.unused(library.home / "removed", name),
        library.home / "members" / name,
    )
    if isinstance(found, Problem) and name in library.shelf.own():
        await to_thread.run_sync(_move, folder, kept)
    else:
        held = await library.named(name)
        _check_removable(held)
        # What was taught over a folder goes first, and the folder then serves again.
        has_folder = held.body is None or held.member.origin == "legacy"
        await to_thread.run_sync(member_export.export, held, kept, True)
        if has_folder and (name in library.shelf.own() or is_id(name)):
            await to_thread.run_sync(_move, folder, kept / ".original")
    await library.rows(maintenance.delete, name)
    return kept


def _check_removable(held: LibraryEntry) -> None:
    if isinstance(held.file, Adapter):
        raise invalid(f"{held.member.id} is an adapter's file.", f"Delete {held.file.path}.")
    if held.member.origin == "bundled":
        raise invalid(
            f"{held.member.id} is bundled with tabwright.",
            f"To replace it, put your own in members/{held.member.id} in the home.",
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
