"""The whole library: the database and the member files, seen as one."""

from collections.abc import Awaitable, Callable, Coroutine, Hashable
from dataclasses import replace as with_changes
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

import aiosqlite
from anyio import to_thread
from msgspec.structs import replace

from tabwright.actors.registry.commands import site_commands
from tabwright.actors.registry.entry import LibraryEntry, of_adapter, of_folder, unexplored
from tabwright.actors.registry.files.folders import Folder, RecipeFolder
from tabwright.actors.registry.files.member_files import MemberFiles
from tabwright.actors.registry.keywords import plain_text
from tabwright.actors.registry.member_ids import intent_of
from tabwright.actors.registry.storage import member_rows, names, new_version
from tabwright.actors.registry.storage.row_cache import RowCache
from tabwright.core.errors import invalid
from tabwright.core.member_intent import Intent
from tabwright.core.member_names import check_name, name_taken
from tabwright.core.url_patterns import Location, parse_pattern
from tabwright.messages.handwritten import Problem
from tabwright.messages.member import Member

P = ParamSpec("P")
T = TypeVar("T")

Files = dict[str, Folder | Problem]


class Library:
    def __init__(
        self,
        home: Path,
        db: aiosqlite.Connection,
        run: Callable[[Coroutine[Any, Any, Any]], Awaitable[Any]],
        cache: RowCache,
    ) -> None:
        self.home, self.member_files = home, MemberFiles(home)
        self._db, self._run, self._cache = db, run, cache
        self.left_out: list[Problem] = []
        """The entries of the home's browser-site-scraper files that could not be imported."""

    async def rows(
        self,
        work: Callable[Concatenate[aiosqlite.Connection, P], Coroutine[Any, Any, T]],
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> T:
        result: T = await self._run(work(self._db, *args, **kwargs))
        return result

    async def _read(self, query: Callable[..., Coroutine[Any, Any, T]], *args: Hashable) -> T:
        known, key = self._cache.current(), (query, *args)
        if key not in known:
            known[key] = await self.rows(query, *args)
        result: T = known[key]
        return result

    async def everything(self) -> tuple[list[LibraryEntry], list[Problem]]:
        """All members, the user's before the bundled ones, and the files that cannot be used."""
        rows = await self.rows(member_rows.everything)
        own = self.member_files.own()
        found = self._joined(rows, own, self.member_files.bundled())
        adapters, problems = await to_thread.run_sync(self.member_files.adapters)
        scores = {row.member.id: row for row in rows}
        found += [of_adapter(a, scores.get(a.name)) for a in adapters.values()]
        found.sort(key=lambda entry: entry.member.origin == "bundled")
        return found, [*(p for p in own.values() if isinstance(p, Problem)), *problems]

    async def near(self, url: str | None, text: str = "") -> list[LibraryEntry]:
        """All folders, and the members of the URL's host or else with a keyword in `text`."""
        own, bundled = self.member_files.own(), self.member_files.bundled()
        if url:
            rows = await self._read(member_rows.by_host, Location.of(url).host, (*own, *bundled))
        else:
            rows = await self.rows(member_rows.by_keyword, plain_text(text), [*own, *bundled])
        return self._joined(rows, own, bundled)

    async def find(self, member: str) -> LibraryEntry | Problem | None:
        """By its id only."""
        rows = await self._read(member_rows.by_id, member)
        row, own = rows[0] if rows else None, self.member_files.own_folder(member)
        if found := self._entry_of(row, own, self.member_files.bundled().get(member)):
            return found
        if isinstance(own, Problem):
            return own
        adapters, problems = await to_thread.run_sync(self.member_files.adapters)
        if member in adapters:
            return of_adapter(adapters[member], row)
        return next((problem for problem in problems if problem.name == member), None)

    async def id_of(self, member: str) -> str:
        """The id that a name stands for. Any other text is taken for an id, and ids come first."""
        holder = await self._read(names.holder, member)
        return holder if holder and not await self._has_id(member) else member

    async def namesake(self, name: str) -> Member | None:
        """The member that keeps any other from having this name. Raises if it can be no name."""
        check_name(name)
        found = await self.find(member := await self.id_of(name))
        if isinstance(found, Problem):
            raise name_taken(name, member)
        if found is None and member != name:  # the file of the member that had it is gone
            await self.rows(names.assign, member, None)
        return found.member if found else None

    async def rename(self, member: Member, name: str | None) -> None:
        if name is not None and (other := await self.namesake(name)) and other.id != member.id:
            raise name_taken(name, other.id)
        await self.rows(names.rename, member, name)

    async def named(self, member: str) -> LibraryEntry:
        """By its id or its name."""
        if isinstance(found := await self.find(await self.id_of(member)), Problem):
            raise site_commands.unreadable(found)
        if found is None:
            raise invalid(f"There is no member {member[:100]!r}.", "Run `tabwright member list`.")
        return found

    async def save(self, new: new_version.NewVersion) -> Member:
        manifest = new.manifest
        old = await self.find(manifest.id) if manifest.id else None
        over_file = isinstance(old, LibraryEntry) and isinstance(old.file, RecipeFolder)
        if isinstance(old, LibraryEntry) and over_file:  # keep the folder's pattern and keywords
            kept = old.manifest
            manifest = replace(kept, keywords=(*kept.keywords, *manifest.keywords))
        live = await self.live(new.recipe.url)
        location = Location.of(new.recipe.url)
        unexplored_ids = [
            entry.member.id
            for entry in live
            if entry.member.kind == "unexplored"
            and not entry.member.pinned
            and entry.member.pattern
            and parse_pattern(entry.member.pattern).covers(location)
        ]
        overlaps = overlapping(
            intent_of(manifest.pattern, new.recipe, manifest.beside, manifest.description), live
        )
        new = with_changes(new, manifest=manifest)
        return await self.rows(new_version.save, new, over_file, unexplored_ids, overlaps)

    async def live(self, url: str | None = None) -> list[LibraryEntry]:
        """The members that are not dead, the most successful first."""
        found = await self.near(url) if url else (await self.everything())[0]
        found.sort(key=lambda entry: (-entry.member.success_count, entry.member.id))
        return [entry for entry in found if entry.member.status != "dead"]

    async def _has_id(self, member: str) -> bool:
        """Quicker than `find`, as it leaves out adapters: no name has the form PLATFORM/NAME."""
        return (
            self.member_files.own_folder(member) is not None
            or member in self.member_files.bundled()
            or any(row.member.pattern for row in await self.rows(member_rows.by_id, member))
        )

    def _joined(
        self, rows: list[member_rows.MemberRow], own: Files, bundled: Files
    ) -> list[LibraryEntry]:
        by_id = {row.member.id: row for row in rows}
        found = (
            self._entry_of(by_id.get(name), own.get(name), bundled.get(name))
            for name in dict.fromkeys([*by_id, *own, *bundled])
        )
        return [entry for entry in found if entry]

    def _entry_of(
        self,
        row: member_rows.MemberRow | None,
        own: Folder | Problem | None,
        bundled: Folder | Problem | None,
    ) -> LibraryEntry | None:
        """A stored version comes before a folder in the home, and that before a bundled one."""
        obstacle = ""
        is_legacy = row and row.member.origin == "legacy" and not isinstance(own, RecipeFolder)
        if row and is_legacy and (obstacle := self.member_files.obstacle(row.member.id)):
            own = None
        # A broken override must not quietly give way to the member that it replaces.
        file = own or bundled
        if row and row.body is not None:
            return LibraryEntry(row.member, row, None if isinstance(file, Problem) else file)
        if isinstance(file, Folder):
            return of_folder(file, row, bundled=not own)
        return unexplored(row, obstacle) if row and obstacle else None


def overlapping(intent: Intent, live: list[LibraryEntry]) -> list[str]:
    return [entry.member.id for entry in live if intent.overlaps(entry.profile.intent)]
