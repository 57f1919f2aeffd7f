"""The registry actor."""

import sqlite3
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager, closing
from typing import Any, TypeVar

import anyio
from anyio import to_thread
from msgspec.structs import replace

from tabwright.actors.registry.commands import member_commands, site_commands
from tabwright.actors.registry.commands.audit import audit
from tabwright.actors.registry.entry import LibraryEntry
from tabwright.actors.registry.library import Library
from tabwright.actors.registry.member_selection import select_member, similar_members
from tabwright.actors.registry.storage import (
    database,
    leases,
    maintenance,
    member_rows,
    paces,
    pins,
    refinements,
    watch_rows,
)
from tabwright.actors.registry.storage.new_version import NewVersion
from tabwright.actors.registry.storage.row_cache import RowCache
from tabwright.actors.registry.transfer import fleet_copies, member_export, member_import
from tabwright.actors.runtime import Actor
from tabwright.actors.runtime.bridge import AsyncioThread
from tabwright.core.errors import CommandError
from tabwright.core.member_names import name_taken
from tabwright.messages import commands
from tabwright.messages.base import Message
from tabwright.messages.commands import SiteInfo, SiteList, SiteSearch
from tabwright.messages.fleet import ImportCopy, Shared, Unshared
from tabwright.messages.handwritten import Manifest
from tabwright.messages.library import (
    AcquireLock,
    Amend,
    Audit,
    BeginChore,
    CountRun,
    FindAdapter,
    FindNamesake,
    FindSimilar,
    GetMember,
    ListProfiles,
    Merge,
    ReleaseLock,
    RemoveDead,
    Resolve,
    Retire,
    Save,
)
from tabwright.messages.member import Member
from tabwright.messages.pace import ReserveTurn, StorePause
from tabwright.messages.tab_commands import Reply
from tabwright.messages.watches import StoreMessage

SEQ_BLOCK = 2**24
COUNT_SECONDS = 0.25

T = TypeVar("T")


class Registry(Actor):
    @asynccontextmanager
    async def lifespan(self) -> AsyncIterator[None]:
        self._path = self.settings.home_path / database.FILE_NAME
        self._held_leases: set[tuple[str, str]] = set()
        self._lock = anyio.Lock(fast_acquire=True)
        self._uncounted: list[tuple[CountRun, str]] = []
        self._has_uncounted = anyio.Event()
        with closing(AsyncioThread()) as self._loop:
            self._db = await self._run(database.open_library(self._path))
            try:
                with closing(RowCache(self._path)) as cache:
                    self._library = Library(self.settings.home_path, self._db, self._run, cache)
                    self._member_files = self._library.member_files
                    await self._top_up_seq()
                    await self._adopt_home()
                    yield
            finally:
                await self._write_counts()
                await self._run(self._db.close())

    async def background(self) -> None:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(self._keep_up)
            while True:
                await self._has_uncounted.wait()
                await anyio.sleep(COUNT_SECONDS)
                self._has_uncounted = anyio.Event()
                async with self._lock:
                    await self._write_counts()

    async def _keep_up(self) -> None:
        while True:
            await anyio.sleep(leases.LEASE_SECONDS / 4)
            try:
                async with self._lock:
                    await self._top_up_seq()
                    if self._held_leases:
                        await self._run(leases.renew(self._db, list(self._held_leases)))
            except CommandError as error:
                self.log.warning("upkeep_failed", error=error.message)

    async def receive(self, message: Message[Any]) -> object:
        if isinstance(message, CountRun) and message.can_wait:
            self._uncounted.append((message, member_rows.now()))
            self._has_uncounted.set()
            return None
        async with self._lock:  # one connection, so one transaction at a time
            if not isinstance(message, Resolve | ReserveTurn):  # the others may read the counts
                await self._write_counts()
            return await self._answer(message)

    async def _answer(self, message: Message[Any]) -> object:
        match message:
            case Resolve(job) if job.member is not None:
                return select_member([await self._library.named(job.member)], message)
            case Resolve(job):
                return select_member(await self._library.near(job.url, job.text), message)
            case FindSimilar(job, url):
                return similar_members(await self._library.near(url), job, url)
            case GetMember(name):
                return (await self._library.named(name)).match(certain=True)
            case FindNamesake():
                return await self._namesake(message)
            case Save():
                return await self._save(message)
            case Amend():
                await self._amend(message)
            case CountRun():
                await self._count(message)
            case Retire(member_id):
                if await self._run(member_rows.retire(self._db, member_id)):
                    self.publish("member_status", member=member_id, status="dead")
            case AcquireLock(name, holder, shared):
                if is_claimed := await self._run(leases.claim(self._db, name, holder, shared)):
                    self._held_leases.add((name, holder))
                return is_claimed
            case ReleaseLock(name, holder):
                self._held_leases.discard((name, holder))
                return await self._run(leases.disclaim(self._db, name, holder))
            case ReserveTurn() | StorePause():
                return await self._run(paces.update_pace(self._db, message))
            case StoreMessage():
                return await self._library.rows(watch_rows.answer, message)
            case Unshared():
                witnesses = self.settings.fleet_share_witnesses
                return await fleet_copies.unshared(self._library, message, witnesses)
            case Shared():
                await self._library.rows(fleet_copies.mark_shared, message)
            case ImportCopy(stamped):
                if member := await fleet_copies.import_copy(self._library, stamped):
                    self.publish("member_received", member=member.id, version=member.version)
            case SiteList() | SiteSearch() | SiteInfo() | FindAdapter():
                return await self._answer_about_adapters(message)
            case _:
                return await self._answer_maintenance(message)
        return None

    async def _answer_about_adapters(
        self, message: SiteList | SiteSearch | SiteInfo | FindAdapter
    ) -> object:
        found = await to_thread.run_sync(self._member_files.adapters)
        if isinstance(message, FindAdapter):
            return site_commands.find_adapter(await self._library.id_of(message.name), *found)
        if isinstance(message, SiteInfo):
            message = replace(message, site_name=await self._library.id_of(message.site_name))
        return site_commands.describe_sites(message, *found)

    async def _answer_maintenance(self, message: Message[Any]) -> object:
        """Answer the patrol's messages."""
        library = self._library
        match message:
            case ListProfiles(None):
                return [entry.profile for entry in (await library.everything())[0]]
            case ListProfiles(str(name)):
                return [(await library.named(name)).profile]
            case Audit(fix):
                return await audit(library, fix)
            case Merge():
                return await self._merge(message)
            case RemoveDead(name):
                found = await library.find(name)
                is_dead = isinstance(found, LibraryEntry) and found.member.status == "dead"
                return await self._remove(name) if is_dead else None
            case BeginChore():
                return await library.rows(maintenance.next_round, message)
        return await self._answer_member_command(message)

    async def _answer_member_command(self, message: Message[Any]) -> object:
        library = self._library
        match message:
            case commands.MemberList():
                return await member_commands.listing(library)
            case commands.MemberShow():
                return await member_commands.show(library, message)
            case commands.MemberName(id=given, name=name):
                member = (await library.named(given)).member
                await library.rename(member, name)
                return await self._changed(member.id, "member_named", "name")
            case commands.MemberPin(id=given, pinned=pinned):
                member = (await library.named(given)).member
                await library.rows(pins.set_pinned, member, pinned)
                return await self._changed(member.id, "member_pinned", "pinned")
            case commands.MemberExport(id=given, path=path, witnesses=witnesses):
                entry = await library.named(given)
                target = member_export.destination(entry.member.id, path, library.home)
                await to_thread.run_sync(member_export.export, entry, target, witnesses)
                return {"id": entry.member.id, "path": str(target)}
            case commands.MemberImport(path=path, id=name):
                names, problems = await member_import.import_folder(library, path, name)
                self.publish("members_imported", members=names)
                members = [(await library.named(each)).member for each in names]
                return member_commands.plain({"members": members, "problems": problems})
            case commands.MemberRollback(id=given, version=version):
                entry = await library.named(given)
                await member_commands.rollback(library, entry, version)
                return await self._changed(
                    entry.member.id, "member_rolled_back", "version", "status"
                )
            case commands.MemberRevive(id=given):
                member = (await library.named(given)).member
                await member_commands.revive(library, member)
                return await self._changed(member.id, "member_revived", "version", "status")
            case commands.MemberRemove(id=given):
                member_id = await library.id_of(given)
                return {"id": member_id, "path": await self._remove(member_id)}
        return await super().receive(message)

    async def _namesake(self, message: FindNamesake) -> Member | None:
        found = await self._library.namesake(message.name)
        if found and message.member and await self._library.id_of(message.member) != found.id:
            raise name_taken(message.name, found.id)
        return found

    async def _amend(self, message: Amend) -> None:
        """The call's answer is valid without the amendment, so a full disk must not fail it."""
        try:
            await self._library.rows(
                member_rows.amend_file if message.digest else member_rows.amend, message
            )
        except CommandError as error:
            self.log.warning("amendment_not_saved", member=message.member, error=error.message)

    async def _count(self, run: CountRun) -> None:
        """The run is over, and may have changed something, so a full disk must not fail it."""
        is_file = run.kind != "recipe" or self._member_files.has_recipe(run.member)
        try:
            if status := await self._library.rows(member_rows.count, run, self.settings, is_file):
                self.publish("member_status", member=run.member, status=status)
        except CommandError as error:
            self.log.warning("run_not_counted", member=run.member, error=error.message)

    async def _write_counts(self) -> None:
        runs, self._uncounted = self._uncounted, []
        try:
            if runs:
                await self._library.rows(member_rows.count_together, runs, self.settings)
        except CommandError as error:
            self.log.warning("run_not_counted", member=runs[0][0].member, error=error.message)

    async def _save(self, message: Save) -> Member | None:
        is_refined = message.cause == "refined"
        if member := await (self._refine(message) if is_refined else self._save_draft(message)):
            self.publish(
                "member_saved", member=member.id, version=member.version, cause=message.cause
            )
        return member

    async def _refine(self, message: Save) -> Member | None:
        """The call's answer is valid without the refinement, so a full disk must not fail it."""
        member, version = message.replaces, message.version
        assert member is not None
        assert version is not None
        try:
            return await self._library.rows(refinements.save, member, version, message.draft.recipe)
        except CommandError as error:
            self.log.warning("refinement_not_saved", member=member, error=error.message)
            return None

    async def _save_draft(self, message: Save) -> Member:
        draft = message.draft
        manifest = Manifest(
            id=message.replaces or "",
            description=draft.description,
            pattern=draft.pattern,
            keywords=draft.keywords,
            read_only=not draft.recipe.write,
            beside=message.beside,
        )
        return await self._library.save(
            NewVersion(manifest, draft.recipe, draft.witnesses, message.cause, message.name)
        )

    async def _merge(self, message: Merge) -> bool:
        entry, into = [await self._library.find(name) for name in (message.member, message.into)]
        if not (isinstance(entry, LibraryEntry) and isinstance(into, LibraryEntry)):
            return False
        if merged := await self._library.rows(maintenance.merge, entry.member, into.member):
            self.publish("member_status", member=message.member, status="dead")
        return merged

    async def _remove(self, name: str) -> str:
        kept = str(await member_commands.remove(self._library, name))
        self.publish("member_removed", member=name, path=kept)
        return kept

    async def _changed(self, member_id: str, event: str, *keys: str) -> Reply:
        member = (await self._library.named(member_id)).member
        self.publish(event, member=member_id, **{key: getattr(member, key) for key in keys})
        return member_commands.plain({"members": [member]})

    async def _adopt_home(self) -> None:
        names, problems = await member_import.adopt_home(self._library)
        # The problems of imported members are reported from their library entries instead.
        self._library.left_out = [problem for problem in problems if problem.name not in names]
        if names:
            self.publish("members_imported", members=names)
            for problem in problems:
                self.log.warning("legacy_member", member=problem.name, problem=problem.error)

    async def _top_up_seq(self) -> None:
        if self.bus.seq.remaining < SEQ_BLOCK // 2:
            self.bus.seq.extend(await self._run(database.reserve_seq(self._db, SEQ_BLOCK)))

    async def _run(self, work: Coroutine[Any, Any, T]) -> T:
        try:
            return await self._loop.run(work)
        except (sqlite3.DatabaseError, OSError) as error:
            raise CommandError(
                "storage",
                f"The library {self._path} cannot be used: {error}",
                "Check the disk's free space and the file's permissions. If the file is damaged, "
                "move it aside and a new one is made.",
            ) from None
