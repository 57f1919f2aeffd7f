"""Reads a browser-site-scraper folder, and makes rows of its members. It writes no file."""

import ast
import sys
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any, get_args

import aiosqlite
import msgspec
from msgspec import Meta

from tabwright.actors.registry.files.folders import SCRIPT, read_json
from tabwright.actors.registry.keywords import plain_text
from tabwright.actors.registry.storage import member_rows
from tabwright.actors.registry.storage.database import transaction
from tabwright.core.member_names import ID_RULE, is_id
from tabwright.core.url_patterns import parse_pattern
from tabwright.messages.base import Value
from tabwright.messages.handwritten import Manifest, Problem
from tabwright.messages.member import Health

INDEX, SCORES = "_index.json", "registry.json"

_Count = Annotated[int, Meta(ge=0, le=2**53)] | None


class _LegacyMatch(Value, frozen=True):
    domain_pattern: str | None = None
    keyword: list[str] | str | None = None


class _IndexEntry(Value, frozen=True):
    member_id: str
    description: str | None = None
    match: _LegacyMatch | None = None


class _Index(Value, frozen=True):
    members: list[Any]


class _Scores(Value, frozen=True):
    members: dict[str, Any] = {}


class Score(Value, frozen=True):
    status: str | None = None
    success_count: _Count = None
    fail_count: _Count = None
    consecutive_failures: _Count = None
    last_success: str | float | None = None
    last_failure: str | float | None = None


class Legacy(Value, frozen=True):
    manifest: Manifest
    score: Score = Score()


def read_legacy(root: Path) -> tuple[list[Legacy], list[Problem]]:
    """A bad entry becomes a `Problem`. An unreadable file raises ValueError or OSError."""
    index = read_json(root / INDEX, _Index)
    scores = read_json(root / SCORES, _Scores) if (root / SCORES).exists() else _Scores()
    found: dict[str, Legacy] = {}
    problems = []
    for number, entry in enumerate(index.members, 1):
        name = f"entry {number}"
        try:
            listed = msgspec.convert(entry, _IndexEntry)
            if not is_id(name := listed.member_id):
                raise ValueError(f"an id is {ID_RULE}")
            if name in found:
                raise ValueError("an earlier entry has the same id")
            score = msgspec.convert(scores.members.get(name) or {}, Score, strict=False)
            times = {key: _time(getattr(score, key)) for key in ("last_success", "last_failure")}
            found[name] = Legacy(_manifest(listed), msgspec.structs.replace(score, **times))
        except ValueError as error:
            problems.append(Problem(name[:100], str(root / INDEX), f"it is left out: {error}"))
    return list(found.values()), problems


def _manifest(listed: _IndexEntry) -> Manifest:
    match = listed.match or _LegacyMatch()
    if pattern := (match.domain_pattern or "").strip():
        parse_pattern(pattern)
    words = [match.keyword] if isinstance(match.keyword, str) else match.keyword or []
    return Manifest(
        id=listed.member_id,
        description=listed.description or "",
        pattern=pattern,
        keywords=tuple(filter(None, map(plain_text, words))),
    )


def _time(given: str | float | None) -> str | None:
    """As ISO 8601 in UTC. A time with no zone is local, as browser-site-scraper wrote it here."""
    if not given:
        return None
    try:
        if isinstance(given, str):
            moment = datetime.fromisoformat(given)
        else:
            moment = datetime.fromtimestamp(given, UTC)
        return moment.astimezone(UTC).isoformat(timespec="seconds")
    except (ValueError, OverflowError, OSError):
        raise ValueError(f"{given!r} in {SCORES} is not an ISO 8601 time, or seconds") from None


def obstacle(script: Path, root: Path) -> str:
    """Why a script cannot run here, or "" if it can. The script is parsed, and never run."""
    if not script.is_file():
        return f"it has no {SCRIPT}"
    try:
        tree = ast.parse(script.read_bytes())
    except (OSError, SyntaxError, ValueError, RecursionError) as error:
        return f"its script cannot be read: {error}"
    if missing := sorted({n for n in _imports(tree) if not _is_importable(n, script.parent, root)}):
        return f"its script imports {', '.join(missing)}, which tabwright does not have"
    names = {
        getattr(node, key, None) for node in ast.walk(tree) for key in ("name", "asname", "id")
    }
    return "" if "run" in names else "its script has no `run`"


def _imports(node: ast.AST) -> Iterator[str]:
    """The top-level modules that the code imports, except where it catches ImportError."""
    if isinstance(node, ast.Import):
        yield from (alias.name.partition(".")[0] for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        yield "." * node.level + (node.module or "").partition(".")[0]
    optional = node.body if isinstance(node, ast.Try) and _catches_import_error(node) else []
    for child in ast.iter_child_nodes(node):
        if child not in optional:
            yield from _imports(child)


def _catches_import_error(node: ast.Try) -> bool:
    caught = " ".join(ast.unparse(handler.type) for handler in node.handlers if handler.type)
    return "ImportError" in caught or "ModuleNotFoundError" in caught


def _is_importable(module: str, folder: Path, root: Path) -> bool:
    def holds(place: Path) -> bool:
        return (place / f"{module}.py").is_file() or (place / module).is_dir()

    if module.startswith("."):
        return False
    if module in sys.stdlib_module_names or holds(folder):
        return True
    with suppress(ImportError, ValueError):
        return not holds(root) and find_spec(module) is not None
    return False


async def register_members(
    db: aiosqlite.Connection, members: list[tuple[Legacy, str | None]], once: str = ""
) -> list[str]:
    """Add rows for the members, each paired with a live one that it overlaps. Returns new ids.

    `once` names a chore that runs only once for a home, so that a removed member stays removed.
    """
    added: list[str] = []
    async with transaction(db):
        if once:
            cursor = await db.execute("INSERT OR IGNORE INTO chores VALUES (?, 1)", (once,))
            if not cursor.rowcount:
                return added
        for legacy, duplicate_of in members:
            manifest, score = legacy.manifest, legacy.score
            status = score.status if score.status in get_args(Health) else "probation"
            await member_rows.ensure_row(db, manifest.id, "script")
            # A row with only a file's run counts may exist already. Those counts are added to.
            cursor = await db.execute(
                """UPDATE members SET origin = 'legacy', status = ?, host = ?, pattern = ?,
                       description = ?, success_count = success_count + ?,
                       fail_count = fail_count + ?, consecutive_failures = ?,
                       last_success = coalesce(last_success, ?),
                       last_failure = coalesce(last_failure, ?), possible_duplicate_of = ?
                   WHERE id = ? AND host = '' AND origin != 'legacy' AND NOT pinned""",
                (
                    status,
                    manifest.pattern and parse_pattern(manifest.pattern).host,
                    manifest.pattern,
                    manifest.description,
                    score.success_count or 0,
                    score.fail_count or 0,
                    score.consecutive_failures or 0,
                    score.last_success,
                    score.last_failure,
                    duplicate_of,
                    manifest.id,
                ),
            )
            if cursor.rowcount:
                await member_rows.add_keywords(db, manifest.id, manifest.keywords)
                added.append(manifest.id)
    return added
