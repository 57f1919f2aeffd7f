"""The whole library: the database and the shelf, seen as one."""

from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import replace as with_changes
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

import aiosqlite
from anyio import to_thread
from msgspec.structs import replace

from tabwright.actors.registry import catalogue, holdings, saving, store
from tabwright.actors.registry.folders import Folder, Written
from tabwright.actors.registry.holdings import Holding
from tabwright.actors.registry.naming import intent_of
from tabwright.actors.registry.resolving import plain_text
from tabwright.actors.registry.shelf import Shelf
from tabwright.messages.code import Problem
from tabwright.messages.errors import invalid
from tabwright.messages.intents import Intent
from tabwright.messages.library import Resolve
from tabwright.messages.member import Member
from tabwright.messages.patterns import Place, parse_pattern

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
        self.home, self.shelf = home, Shelf(home)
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

    async def everything(self) -> tuple[list[Holding], list[Problem]]:
        """The user's own members first."""
        entries = await self.rows(store.everything)
        own = self.shelf.own()
        found = self._joined(entries, own, self.shelf.bundled())
        adapters, problems = await to_thread.run_sync(self.shelf.adapters)
        scores = {entry.member.id: entry for entry in entries}
        found += [holdings.of_adapter(a, scores.get(a.name)) for a in adapters.values()]
        found.sort(key=lambda holding: holding.member.origin == "bundled")
        return found, [*(p for p in own.values() if isinstance(p, Problem)), *problems]

    async def near(self, wish: Resolve) -> list[Holding]:
        """Those that may fit, and others."""
        own, bundled = self.shelf.own(), self.shelf.bundled()
        if wish.url:
            entries = await self.rows(store.by_host, Place.of(wish.url).host, [*own, *bundled])
        else:
            entries = await self.rows(store.by_keyword, plain_text(wish.text), [*own, *bundled])
        return self._joined(entries, own, bundled)

    async def find(self, member: str) -> Holding | Problem | None:
        entries = await self.rows(store.by_id, member)
        entry, own = entries[0] if entries else None, self.shelf.own().get(member)
        if found := self._holding(entry, own, self.shelf.bundled().get(member)):
            return found
        if isinstance(own, Problem):
            return own
        adapters, problems = await to_thread.run_sync(self.shelf.adapters)
        if member in adapters:
            return holdings.of_adapter(adapters[member], entry)
        return next((problem for problem in problems if problem.name == member), None)

    async def named(self, member: str) -> Holding:
        if isinstance(found := await self.find(member), Problem):
            raise catalogue.unreadable(found)
        if found is None:
            raise invalid(f"There is no member {member[:100]!r}.", "Run `tabwright member list`.")
        return found

    async def save(self, new: saving.Arrival) -> Member:
        about = new.manifest
        old = await self.find(about.id) if about.id else None
        over_file = isinstance(old, Holding) and isinstance(old.file, Written)
        if isinstance(old, Holding) and over_file:  # it goes on covering what the folder did
            kept = old.manifest
            about = replace(kept, keywords=(*kept.keywords, *about.keywords))
        live = await self.live(Resolve(new.recipe.url))
        place = Place.of(new.recipe.url)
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
        return await self.rows(saving.save, new, over_file, heirs, like)

    async def live(self, wish: Resolve | None = None) -> list[Holding]:
        """The most successful first."""
        found = await self.near(wish) if wish else (await self.everything())[0]
        found.sort(key=lambda held: (-held.member.success_count, held.member.id))
        return [held for held in found if held.member.status != "dead"]

    def _joined(self, entries: list[store.Entry], own: Files, bundled: Files) -> list[Holding]:
        rows = {entry.member.id: entry for entry in entries}
        found = (
            self._holding(rows.get(name), own.get(name), bundled.get(name))
            for name in dict.fromkeys([*rows, *own, *bundled])
        )
        return [holding for holding in found if holding]

    def _holding(
        self,
        entry: store.Entry | None,
        own: Folder | Problem | None,
        bundled: Folder | Problem | None,
    ) -> Holding | None:
        """A stored version comes before a folder in the home, and that before a bundled one."""
        obstacle = ""
        is_legacy = entry and entry.member.origin == "legacy" and not isinstance(own, Written)
        if entry and is_legacy and (obstacle := self.shelf.obstacle(entry.member.id)):
            own = None
        # A broken override must not quietly give way to the member that it replaces.
        file = own or bundled
        if entry and entry.body is not None:
            return Holding(entry.member, entry, None if isinstance(file, Problem) else file)
        if isinstance(file, Folder):
            return holdings.of_folder(file, entry, bundled=not own)
        return holdings.unexplored(entry, obstacle) if entry and obstacle else None


def overlapping(intent: Intent, live: list[Holding]) -> list[str]:
    return [held.member.id for held in live if intent.overlaps(held.profile.intent)]
