"""The whole library: the database and the shelf, seen as one."""

from collections.abc import Awaitable, Callable, Coroutine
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
from tabwright.actors.registry.storage import member_rows, new_version
from tabwright.core.errors import invalid
from tabwright.core.intents import Intent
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
    ) -> None:
        self.home, self.shelf = home, MemberFiles(home)
        self._db, self._run = db, run
        self.left_out: list[Problem] = []
        """What could not be taken from the home's own browser-site-scraper files."""

    async def rows(
        self,
        work: Callable[Concatenate[aiosqlite.Connection, P], Coroutine[Any, Any, T]],
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> T:
        result: T = await self._run(work(self._db, *args, **kwargs))
        return result

    async def everything(self) -> tuple[list[LibraryEntry], list[Problem]]:
        """The user's own members first."""
        entries = await self.rows(member_rows.everything)
        own = self.shelf.own()
        found = self._joined(entries, own, self.shelf.bundled())
        adapters, problems = await to_thread.run_sync(self.shelf.adapters)
        scores = {entry.member.id: entry for entry in entries}
        found += [of_adapter(a, scores.get(a.name)) for a in adapters.values()]
        found.sort(key=lambda holding: holding.member.origin == "bundled")
        return found, [*(p for p in own.values() if isinstance(p, Problem)), *problems]

    async def near(self, url: str | None, text: str = "") -> list[LibraryEntry]:
        """All folders, and the members of the URL's host or else with a keyword in `text`."""
        own, bundled = self.shelf.own(), self.shelf.bundled()
        if url:
            entries = await self.rows(member_rows.by_host, Location.of(url).host, [*own, *bundled])
        else:
            entries = await self.rows(member_rows.by_keyword, plain_text(text), [*own, *bundled])
        return self._joined(entries, own, bundled)

    async def find(self, member: str) -> LibraryEntry | Problem | None:
        entries = await self.rows(member_rows.by_id, member)
        entry, own = entries[0] if entries else None, self.shelf.own().get(member)
        if found := self._holding(entry, own, self.shelf.bundled().get(member)):
            return found
        if isinstance(own, Problem):
            return own
        adapters, problems = await to_thread.run_sync(self.shelf.adapters)
        if member in adapters:
            return of_adapter(adapters[member], entry)
        return next((problem for problem in problems if problem.name == member), None)

    async def named(self, member: str) -> LibraryEntry:
        if isinstance(found := await self.find(member), Problem):
            raise site_commands.unreadable(found)
        if found is None:
            raise invalid(f"There is no member {member[:100]!r}.", "Run `tabwright member list`.")
        return found

    async def save(self, new: new_version.NewVersion) -> Member:
        about = new.manifest
        old = await self.find(about.id) if about.id else None
        over_file = isinstance(old, LibraryEntry) and isinstance(old.file, RecipeFolder)
        if isinstance(old, LibraryEntry) and over_file:  # it goes on covering what the folder did
            kept = old.manifest
            about = replace(kept, keywords=(*kept.keywords, *about.keywords))
        live = await self.live(new.recipe.url)
        place = Location.of(new.recipe.url)
        heirs = [
            held.member.id
            for held in live
            if held.member.kind == "unexplored"
            and held.member.pattern
            and parse_pattern(held.member.pattern).covers(place)
        ]
        like = overlapping(
            intent_of(about.pattern, new.recipe, about.beside, about.description), live
        )
        new = with_changes(new, manifest=about)
        return await self.rows(new_version.save, new, over_file, heirs, like)

    async def live(self, url: str | None = None) -> list[LibraryEntry]:
        """The most successful first."""
        found = await self.near(url) if url else (await self.everything())[0]
        found.sort(key=lambda held: (-held.member.success_count, held.member.id))
        return [held for held in found if held.member.status != "dead"]

    def _joined(
        self, entries: list[member_rows.MemberRow], own: Files, bundled: Files
    ) -> list[LibraryEntry]:
        rows = {entry.member.id: entry for entry in entries}
        found = (
            self._holding(rows.get(name), own.get(name), bundled.get(name))
            for name in dict.fromkeys([*rows, *own, *bundled])
        )
        return [holding for holding in found if holding]

    def _holding(
        self,
        entry: member_rows.MemberRow | None,
        own: Folder | Problem | None,
        bundled: Folder | Problem | None,
    ) -> LibraryEntry | None:
        """A stored version comes before a folder in the home, and that before a bundled one."""
        obstacle = ""
        is_legacy = entry and entry.member.origin == "legacy" and not isinstance(own, RecipeFolder)
        if entry and is_legacy and (obstacle := self.shelf.obstacle(entry.member.id)):
            own = None
        # A broken override must not quietly give way to the member that it replaces.
        file = own or bundled
        if entry and entry.body is not None:
            return LibraryEntry(entry.member, entry, None if isinstance(file, Problem) else file)
        if isinstance(file, Folder):
            return of_folder(file, entry, bundled=not own)
        return unexplored(entry, obstacle) if entry and obstacle else None


def overlapping(intent: Intent, live: list[LibraryEntry]) -> list[str]:
    return [held.member.id for held in live if intent.overlaps(held.profile.intent)]
