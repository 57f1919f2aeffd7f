"""Writes members' folders. A folder appears whole or not at all, and replaces nothing."""

import itertools
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
from msgspec.structs import replace

from tabwright.actors.registry.entry import LibraryEntry
from tabwright.actors.registry.files.folders import MANIFEST, RECIPE, WITNESSES
from tabwright.actors.registry.member_ids import folder_name
from tabwright.actors.registry.transfer.redaction import redacted
from tabwright.core.errors import CommandError, invalid
from tabwright.messages.handwritten import MANIFEST_FORMAT, Adapter, Script

_FORMAT_BEFORE_NAMES = 2


def export(entry: LibraryEntry, target: Path, witnesses: bool) -> None:
    if isinstance(entry.file, Adapter):
        raise invalid(f"{entry.member.id} is an adapter, and one file.", f"Copy {entry.file.path}.")
    with staged(target) as folder:
        if recipe := entry.recipe:
            _write(folder / RECIPE, recipe if witnesses else redacted(recipe, entry.witnesses))
        elif entry.body is not None:
            if not witnesses:
                raise invalid(
                    f"The recipe of {entry.member.id} cannot be read, so no value can be left out.",
                    "Add `witnesses` to export it as it is.",
                )
            (folder / RECIPE).write_text(entry.body, encoding="utf-8")
        elif isinstance(entry.file, Script):
            copy_files(Path(entry.file.path).parent, folder)
        if witnesses and entry.witnesses:
            _write(folder / WITNESSES, entry.witnesses)
        _write(folder / MANIFEST, _manifest(entry))


def destination(member: str, given: str | None, home: Path) -> Path:
    """The folder to export to. As with `cp`, a non-empty folder gets a subfolder."""
    if given is None:
        return unused_path(home / "exports", member)
    path = Path(os.path.abspath(os.path.expanduser(given)))
    if os.path.isdir(path) and not os.path.exists(path / MANIFEST) and not _is_free(path):
        path /= folder_name(member)
    if not _is_free(path):
        raise invalid(f"{path} is there already.", "Give another `path`, or remove that.")
    return path


def unused_path(parent: Path, member: str) -> Path:
    name = folder_name(member)
    names = itertools.chain([name], (f"{name}-{number}" for number in itertools.count(2)))
    return next(parent / name for name in names if not os.path.lexists(parent / name))


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        # The dot hides the scratch folder from `MemberFiles`, which may be listing its parent.
        with tempfile.TemporaryDirectory(prefix=".", dir=target.parent) as scratch:
            (folder := Path(scratch) / "member").mkdir(mode=0o700)
            yield folder
            if target.is_dir():  # fill it in place: it may be somebody's working directory
                if not _is_free(target):
                    raise FileExistsError("it is there already")
                for file in folder.iterdir():
                    file.rename(target / file.name)
            else:
                folder.rename(target)
    except (OSError, ValueError) as error:
        raise CommandError(
            "storage",
            f"{target} cannot be written: {error}",
            "Check the path, its permissions and the disk's free space.",
        ) from None


def copy_files(source: Path, target: Path, exclude: tuple[str, ...] = ()) -> None:
    """Plain files only. A link could bring in any file of the machine."""
    for path in sorted(source.iterdir()):
        if path.is_symlink() or path.name.startswith(".") or path.name in (*exclude, "__pycache__"):
            continue
        if path.is_file():
            shutil.copyfile(path, target / path.name)
        elif path.is_dir():
            (target / path.name).mkdir()
            copy_files(path, target / path.name)


def _is_free(path: Path) -> bool:
    try:
        return not os.listdir(path)
    except (OSError, ValueError):
        return not os.path.lexists(path)


def _manifest(entry: LibraryEntry) -> dict[str, object]:
    """In the oldest format that holds it, so that as many releases as possible can read it."""
    member = entry.member
    stated = msgspec.to_builtins(
        replace(entry.manifest, name=member.name or "", pinned=member.pinned)
    )
    file_format = MANIFEST_FORMAT if member.name or member.pinned else _FORMAT_BEFORE_NAMES
    return {"format": file_format, "id": member.id, **stated}


def _write(path: Path, value: object) -> None:
    path.write_bytes(msgspec.json.format(msgspec.json.encode(value), indent=2) + b"\n")
