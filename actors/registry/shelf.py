"""The hand-written members on disk. A file is read again when it has changed."""

import os
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from tabwright.actors.registry.adapters import folders, parse_adapter
from tabwright.actors.registry.resolving import plain_text
from tabwright.messages.code import MANIFEST_FORMAT, Adapter, Manifest, Problem, Script
from tabwright.messages.patterns import parse_pattern

T = TypeVar("T")


class Shelf:
    def __init__(self, home: Path) -> None:
        self._home = home
        self._script_folders = (Path(str(files("tabwright.members"))), home / "members")
        self._read: dict[Path, tuple[object, Any]] = {}

    def adapters(self) -> tuple[dict[str, Adapter], list[Problem]]:
        found: dict[str, Adapter] = {}
        problems: list[Problem] = []
        for folder in folders(self._home):
            for path in sorted(folder.glob("[!.]*/[!._]*.js")):
                name = f"{path.parent.name}/{path.stem}"
                read = self._cached(name, path, path.with_name("_helper.js"), _read_adapter)
                if isinstance(read, Problem):
                    problems.append(read)
                # A broken override must not quietly give way to the adapter that it replaces.
                elif not any(problem.name == read.name for problem in problems):
                    found.setdefault(read.name, read)
        return found, problems

    def scripts(self) -> tuple[dict[str, Script], list[Problem]]:
        """Those in the home override the bundled ones."""
        found: dict[str, Script | Problem] = {}
        for folder in self._script_folders:
            for name in sorted(_names(folder)):
                if (path := folder / name / "script.py").is_file():
                    found[name] = self._cached(
                        name, path, path.with_name("member.json"), _read_script
                    )
        scripts = {name: read for name, read in found.items() if isinstance(read, Script)}
        return scripts, [read for read in found.values() if isinstance(read, Problem)]

    def _cached(
        self, name: str, path: Path, beside: Path, read: Callable[[str, Path, Path], T]
    ) -> T | Problem:
        stamp = (_stamp(path), _stamp(beside))
        if path not in self._read or self._read[path][0] != stamp:
            try:
                self._read[path] = (stamp, read(name, path, beside))
            except (OSError, ValueError) as error:
                self._read[path] = (stamp, Problem(name, str(path), str(error)))
        result: T | Problem = self._read[path][1]
        return result


def _names(folder: Path) -> list[str]:
    try:
        return [name for name in os.listdir(folder) if not name.startswith((".", "_"))]
    except OSError:
        return []


def _stamp(path: Path) -> object:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def _read_adapter(name: str, path: Path, helper: Path) -> Adapter:
    shared = helper.read_text(encoding="utf-8-sig") if helper.exists() else ""
    return parse_adapter(path.read_text(encoding="utf-8-sig"), name, str(path), shared)


def _read_script(name: str, path: Path, described: Path) -> Script:
    manifest = Manifest()
    if described.exists():
        try:
            manifest = msgspec.json.decode(described.read_text(encoding="utf-8-sig"), type=Manifest)
        except ValueError as error:
            raise ValueError(f"{described.name}: {error}") from None
    if manifest.format > MANIFEST_FORMAT:
        raise ValueError(f"{described.name} has format {manifest.format}, for a newer tabwright")
    if manifest.pattern:
        parse_pattern(manifest.pattern)
    keywords = tuple(filter(None, map(plain_text, manifest.keywords)))
    return Script(name, str(path), msgspec.structs.replace(manifest, keywords=keywords))
