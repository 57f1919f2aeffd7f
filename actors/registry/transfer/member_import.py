"""Imports exported members and browser-site-scraper folders. The source is only read."""

import os
from collections import defaultdict
from pathlib import Path

from anyio import to_thread
from msgspec.structs import replace

from tabwright.actors.registry.entry import LibraryEntry
from tabwright.actors.registry.files import legacy
from tabwright.actors.registry.files.folders import (
    MANIFEST,
    RECIPE,
    SCRIPT,
    Folder,
    RecipeFolder,
    check_witnesses,
    read_folder,
    read_manifest,
    read_witnesses,
)
from tabwright.actors.registry.files.legacy import Legacy
from tabwright.actors.registry.library import Library
from tabwright.actors.registry.storage import maintenance, pins
from tabwright.actors.registry.storage.new_version import NewVersion
from tabwright.actors.registry.transfer.member_export import copy_files, staged
from tabwright.actors.registry.transfer.redaction import redacted
from tabwright.core.errors import CommandError, invalid
from tabwright.core.member_intent import Intent
from tabwright.core.member_names import ID_RULE, is_id
from tabwright.messages.handwritten import Manifest, Problem
from tabwright.messages.member import Witness

_FIRST_OPEN = "legacy home"
_ANOTHER_ID = "Give it another `id`, or `member remove` the one that is there."

Imported = tuple[list[str], list[Problem]]


async def import_folder(library: Library, given: str, name: str | None) -> Imported:
    path = _folder(given)
    if not os.path.exists(path / legacy.INDEX):  # noqa: ASYNC240 - one look at a local path
        manifest = await _import_member(library, path, name and await library.id_of(name))
        return [manifest.id], await _name_and_pin(library, manifest, path)
    if name:
        raise invalid("`id` is for one member, and this folder lists several.", "Leave it out.")
    return await _import_legacy(library, path)


async def adopt_home(library: Library) -> Imported:
    """Import the home's browser-site-scraper members once. A failure is retried at next start."""
    index = library.home / legacy.INDEX
    if not index.exists():
        return [], []
    try:
        if await library.rows(maintenance.rounds, _FIRST_OPEN) > 0:
            return [], (await _read_legacy(library.home))[1]
        return await _import_legacy(library, library.home, _FIRST_OPEN)
    except CommandError as error:
        return [], [Problem(legacy.INDEX, str(index), error.message)]


def unusable(name: str, obstacle: str, root: Path) -> Problem:
    why = f"{obstacle}, so its pages are explored afresh on first use"
    return Problem(name, str(root / "members" / name), why)


def _folder(given: str) -> Path:
    path = Path(os.path.abspath(os.path.expanduser(given)))
    if path.name in (MANIFEST, RECIPE, legacy.INDEX) and os.path.isfile(path):
        return path.parent
    if not any(os.path.exists(path / file) for file in (MANIFEST, RECIPE, SCRIPT, legacy.INDEX)):
        raise invalid(
            f"{path} is not a folder with {MANIFEST} or {legacy.INDEX}.",
            "Give a folder from `member export`, or browser-site-scraper's own.",
        )
    return path


def _refusal(path: Path, error: Exception) -> CommandError:
    return invalid(f"{path} cannot be imported: {error}.", "Correct it. Nothing was changed.")


def _read(path: Path, name: str | None) -> tuple[Manifest, Folder | None, tuple[Witness, ...]]:
    try:
        manifest = read_manifest(path)
        if not is_id(name := name or manifest.id or path.name):
            raise ValueError(f"{name[:100]!r} is no id, which is {ID_RULE}")
        if manifest.unexplored:
            return replace(manifest, id=name), None, ()
        if any((path / file).is_symlink() for file in (MANIFEST, RECIPE, SCRIPT)):
            raise ValueError("one of its files is a link")
        folder, witnesses = read_folder(name, path), read_witnesses(path)
        manifest_with_id = replace(folder.manifest, id=name)
        check_witnesses(witnesses, manifest_with_id.pattern)
        return manifest_with_id, folder, witnesses
    except (OSError, ValueError) as error:
        raise _refusal(path, error) from None


async def _import_member(library: Library, path: Path, name: str | None) -> Manifest:
    manifest, folder, witnesses = await to_thread.run_sync(_read, path, name)
    if (holder := await library.id_of(manifest.id)) != manifest.id and await library.find(holder):
        raise invalid(f"{manifest.id} is the name of the member {holder}.", _ANOTHER_ID)
    old, target = await library.find(manifest.id), library.home / "members" / manifest.id
    is_row = isinstance(folder, RecipeFolder) and not manifest.searches
    if isinstance(old, LibraryEntry) and isinstance(folder, RecipeFolder) and is_row and old.recipe:
        if (old.member.pattern, set(old.member.fields)) != (manifest.pattern, set(manifest.fields)):
            raise invalid(
                f"{manifest.id} is in the library, for other pages or fields.", _ANOTHER_ID
            )
        if folder.recipe in (old.recipe, redacted(old.recipe, old.witnesses)):
            return manifest
    elif old and not (
        isinstance(old, LibraryEntry) and old.member.origin == "bundled" and not is_row
    ):
        raise invalid(f"{manifest.id} is in the library already.", _ANOTHER_ID)
    if old:
        await library.rows(pins.check_unpinned, manifest.id, "replaced by an import")
    if folder is None:
        await _register_legacy(library, [Legacy(manifest)])
    elif isinstance(folder, RecipeFolder) and is_row:
        await library.save(NewVersion(manifest, folder.recipe, witnesses, "imported"))
    else:
        await to_thread.run_sync(_copy, path, target)
    return manifest


async def _name_and_pin(library: Library, manifest: Manifest, path: Path) -> list[Problem]:
    """A member keeps the name that it has here. A name that cannot be given is only reported."""
    member = (await library.named(manifest.id)).member
    if manifest.pinned:
        await library.rows(pins.set_pinned, member, True)
    if manifest.name and not member.name:
        try:
            await library.rename(member, manifest.name)
        except CommandError as error:
            return [Problem(member.id, str(path), f"it was imported with no name. {error.message}")]
    return []


def _copy(source: Path, target: Path, exclude: tuple[str, ...] = ()) -> None:
    if target.resolve().is_relative_to(source.resolve()):
        raise invalid(f"{source} holds the home itself.", "Give the member a folder of its own.")
    with staged(target) as folder:
        copy_files(source, folder, exclude)


async def _read_legacy(root: Path) -> tuple[list[Legacy], list[Problem]]:
    try:
        return await to_thread.run_sync(legacy.read_legacy, root)
    except (OSError, ValueError) as error:
        raise _refusal(root, error) from None


async def _import_legacy(library: Library, root: Path, once: str = "") -> Imported:
    members, problems = await _read_legacy(root)
    is_home = await to_thread.run_sync(root.samefile, library.home)
    entries, member_files = (await library.everything())[0], library.member_files
    taken = {
        e.member.id
        for e in entries
        if e.row and (e.body or e.row.member.origin == "legacy" or e.member.pinned)
    } | set(() if is_home else member_files.own())
    taken |= {e.member.name for e in entries if e.member.name}
    fresh, notes = [], {}
    for member in members:
        source = root / "members" / (name := member.manifest.id)
        if name in taken:
            if not once:  # with `once`, another process has just imported it
                problems.append(Problem(name, str(source), "its id is in the library already"))
            continue
        if is_home:
            obstacle = member_files.obstacle(name)
        else:
            obstacle = await to_thread.run_sync(_copy_script, root, name, library.home)
        if obstacle and name in member_files.bundled():
            member = Legacy(member.manifest)  # that script's failures are not this member's
            notes[name] = Problem(name, str(source), f"{obstacle}, so the bundled member serves")
        elif obstacle:
            notes[name] = unusable(name, obstacle, root)
        fresh.append(member)
    added = await _register_legacy(library, fresh, once)
    return added, problems + [notes[name] for name in added if name in notes]


def _copy_script(root: Path, name: str, home: Path) -> str:
    """Copy a member's script if it can run here. Otherwise, say why not."""
    source = root / "members" / name
    if source.is_symlink() or (source / SCRIPT).is_symlink():
        return "its script is a link"
    if not (obstacle := legacy.obstacle(source / SCRIPT, root)):
        try:
            _copy(source, home / "members" / name, exclude=(MANIFEST, RECIPE))
        except CommandError as error:
            return error.message
    return obstacle


async def _register_legacy(library: Library, members: list[Legacy], once: str = "") -> list[str]:
    # Only members of the same pages can overlap. The library's come first, the best first.
    by_pages = defaultdict[object, list[tuple[str, Intent]]](list)
    for entry in await library.live():
        by_pages[(intent := entry.profile.intent).pages].append((entry.member.id, intent))
    rows = []
    for member in members:
        name, intent = member.manifest.id, Intent(member.manifest.pattern)
        others = by_pages[intent.pages] if intent.pattern else []
        rows.append(
            (member, next((n for n, i in others if n != name and i.overlaps(intent)), None))
        )
        if member.score.status != "dead":
            others.append((name, intent))
    return await library.rows(legacy.register_members, rows, once)
