"""The hand-written members on disk. A file is read again when it has changed."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeVar

from tabwright.actors.registry.files import legacy
from tabwright.actors.registry.files.adapters import folders, parse_adapter
from tabwright.actors.registry.files.folders import MANIFEST, RECIPE, SCRIPT, Folder, read_folder
from tabwright.messages.handwritten import Adapter, Problem

T = TypeVar("T")


class MemberFiles:
    def __init__(self, home: Path) -> None:
        self._home = home
        self._bundle = Path(str(files("tabwright.members")))
        self._bundled: dict[str, Folder | Problem] | None = None
        self._cache: dict[str, tuple[object, Any]] = {}

    def adapters(self) -> tuple[dict[str, Adapter], list[Problem]]:
        found: dict[str, Adapter] = {}
        problems: list[Problem] = []
        for folder in folders(self._home):
            for path in sorted(folder.glob("[!.]*/[!._]*.js")):
                name = f"{path.parent.name}/{path.stem}"
                parts = (path, path.with_name("_helper.js"))
                read = self._cached(str(path), parts, partial(_read_adapter, name, *parts))
                if isinstance(read, Problem):
                    problems.append(read)
                # A broken override must not quietly give way to the adapter that it replaces.
                elif not any(problem.name == read.name for problem in problems):
                    found.setdefault(read.name, read)
        return found, problems

    def bundled(self) -> dict[str, Folder | Problem]:
        if self._bundled is None:  # they change only with the program itself
            self._bundled = self._folders(self._bundle)
        return self._bundled

    def own(self) -> dict[str, Folder | Problem]:
        """The member folders in the home."""
        return self._folders(self._home / "members")

    def own_folder(self, name: str) -> Folder | Problem | None:
        """Like `own().get(name)`, without looking at every folder."""
        parent = self._home / "members"
        if name.startswith((".", "_")) or os.path.basename(name) != name or not name:
            return None
        if not os.path.lexists(os.path.join(parent, name)):
            return None
        # Where the file system ignores case, `Shop` would open the folder `shop`.
        is_other = os.path.lexists(os.path.join(parent, name.swapcase())) and name not in _names(
            parent
        )
        return None if is_other else self._folder(parent, name)

    def has_recipe(self, member: str) -> bool:
        parents = (self._home / "members", self._bundle)
        return any(os.path.isfile(os.path.join(parent, member, RECIPE)) for parent in parents)

    def obstacle(self, member: str) -> str:
        """Why the script of a member from browser-site-scraper cannot run here, if so."""
        script = self._home / "members" / member / SCRIPT
        return self._cached(str(script), [script], lambda: legacy.obstacle(script, self._home))

    def _folders(self, parent: Path) -> dict[str, Folder | Problem]:
        found = {name: self._folder(parent, name) for name in sorted(_names(parent))}
        return {name: read for name, read in found.items() if read}

    def _folder(self, parent: Path, name: str) -> Folder | Problem | None:
        folder = os.path.join(parent, name)  # strings, as this runs for every call
        parts = [os.path.join(folder, file) for file in (SCRIPT, RECIPE, MANIFEST)]
        return self._cached(folder, parts, partial(_read_folder, name, folder))

    def _cached(self, key: str, parts: Sequence[str | Path], read: Callable[[], T]) -> T:
        stamp = [_stamp(part) for part in parts]
        if key not in self._cache or self._cache[key][0] != stamp:
            self._cache[key] = (stamp, read())
        result: T = self._cache[key][1]
        return result


def _names(folder: Path) -> list[str]:
    try:
        return [name for name in os.listdir(folder) if not name.startswith((".", "_"))]
    except OSError:
        return []


def _stamp(path: str | Path) -> object:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def _read_adapter(name: str, path: Path, helper: Path) -> Adapter | Problem:
    try:
        shared = helper.read_text(encoding="utf-8-sig") if helper.is_file() else ""
        return parse_adapter(path.read_text(encoding="utf-8-sig"), name, str(path), shared)
    except (OSError, ValueError) as error:
        return Problem(name, str(path), str(error))


def _read_folder(name: str, path: str) -> Folder | Problem | None:
    folder = Path(path)
    try:
        if not any((folder / file).exists() for file in (SCRIPT, RECIPE, MANIFEST)):
            return None
        return read_folder(name, folder)
    except (OSError, ValueError) as error:
        return Problem(name, path, str(error))
