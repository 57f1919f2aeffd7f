"""The registry actor."""

import sqlite3
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager, closing
from functools import lru_cache
from typing import Any, TypeVar

import anyio
import msgspec
from anyio import to_thread

from tabwright.actors.registry import catalogue, database, leases, paces, store
from tabwright.actors.registry.resolving import plain_text, rank
from tabwright.actors.registry.shelf import Shelf
from tabwright.actors.runtime import Actor
from tabwright.actors.runtime.bridge import AsyncioThread
from tabwright.messages.base import Message
from tabwright.messages.code import Adapter, Script
from tabwright.messages.commands import MemberList, SiteInfo, SiteList, SiteSearch
from tabwright.messages.controls import Reply
from tabwright.messages.errors import CommandError, invalid
from tabwright.messages.library import (
    Amend,
    Claim,
    CodeMatch,
    Count,
    Disclaim,
    FindAdapter,
    Match,
    Resolve,
    Retire,
    Save,
)
from tabwright.messages.member import Witness
from tabwright.messages.pace import Pause, Reserve
from tabwright.messages.patterns import Place
from tabwright.messages.recipe import Recipe

SEQ_BLOCK = 2**24

T = TypeVar("T")


@lru_cache(maxsize=256)
def _recipe(body: str) -> Recipe:
    return msgspec.json.decode(body, type=Recipe)


class Registry(Actor):
    @asynccontextmanager
    async def lifespan(self) -> AsyncIterator[None]:
        self._path = self.settings.home_path / database.FILE_NAME
        self._shelf = Shelf(self.settings.home_path)
        self._held: set[tuple[str, str]] = set()
        self._turn = anyio.Lock(fast_acquire=True)
        with closing(AsyncioThread()) as self._loop:
            self._db = await self._run(database.open_library(self._path))
            try:
                await self._top_up_seq()
                yield
            finally:
                await self._run(self._db.close())

    async def background(self) -> None:
        while True:
            await anyio.sleep(leases.LEASE_SECONDS / 4)
            try:
                async with self._turn:
                    await self._top_up_seq()
                    if self._held:
                        await self._run(leases.renew(self._db, list(self._held)))
            except CommandError as error:
                self.log.warning("upkeep_failed", error=error.message)

    async def receive(self, message: Message[Any]) -> object:
        async with self._turn:  # one connection, so one transaction at a time
            return await self._answer(message)

    async def _answer(self, message: Message[Any]) -> object:
        match message:
            case Resolve():
                return await self._resolve(message)
            case Save():
                member = await self._run(store.save(self._db, message))
                self.publish("member_saved", member=member.id, version=member.version)
                return member
            case Amend():
                await self._run(store.amend(self._db, message))
            case Count():
                if status := await self._run(store.count(self._db, message, self.settings)):
                    self.publish("member_status", member=message.member, status=status)
            case Retire(member_id):
                if await self._run(store.retire(self._db, member_id)):
                    self.publish("member_status", member=member_id, status="dead")
            case Claim(name, holder, shared):
                if got := await self._run(leases.claim(self._db, name, holder, shared)):
                    self._held.add((name, holder))
                return got
            case Disclaim(name, holder):
                self._held.discard((name, holder))
                return await self._run(leases.disclaim(self._db, name, holder))
            case Reserve() | Pause():
                return await self._run(paces.keep(self._db, message))
            case MemberList():
                return await self._list()
            case SiteList() | SiteSearch() | SiteInfo():
                return catalogue.describe_sites(
                    message, *await to_thread.run_sync(self._shelf.adapters)
                )
            case FindAdapter(name):
                return catalogue.find_adapter(name, *await to_thread.run_sync(self._shelf.adapters))
            case _:
                return await super().receive(message)
        return None

    async def _list(self) -> Reply:
        scripts, bad_scripts = self._shelf.scripts()
        adapters, bad_adapters = await to_thread.run_sync(self._shelf.adapters)
        written = await self._scored([*scripts.values(), *adapters.values()])
        learned = await self._run(store.everything(self._db))
        members = [entry.member for entry in learned] + [match.member for match in written]
        reply: Reply = msgspec.json.decode(
            msgspec.json.encode({"members": members, "problems": bad_scripts + bad_adapters})
        )
        return reply

    async def _scored(self, codes: list[Adapter | Script]) -> list[CodeMatch]:
        scores = await self._run(store.scores(self._db)) if codes else {}
        return [CodeMatch(catalogue.as_member(code, scores), code) for code in codes]

    async def _named(self, member: str) -> Match | CodeMatch:
        scripts, problems = self._shelf.scripts()
        if member in scripts:
            return (await self._scored([scripts[member]]))[0]
        if entries := await self._run(store.by_id(self._db, member)):
            return self._match(entries[0], certain=True)
        adapters, bad_adapters = await to_thread.run_sync(self._shelf.adapters)
        if member in adapters:
            return (await self._scored([adapters[member]]))[0]
        if broken := next((p for p in problems + bad_adapters if p.name == member), None):
            raise catalogue.unreadable(broken)
        raise invalid(f"There is no member {member!r}.", "Run `tabwright member list`.")

    async def _resolve(self, wish: Resolve) -> list[Match | CodeMatch]:
        if wish.member is not None:
            return [await self._named(wish.member)]
        learned = await self._run(
            store.by_host(self._db, Place.of(wish.url).host)
            if wish.url
            else store.by_keyword(self._db, plain_text(wish.text))
        )
        written = await self._scored([*self._shelf.scripts()[0].values()])
        entries: list[store.Entry | CodeMatch] = [*written, *learned]
        ranked = [(fit, entry) for entry in entries if (fit := rank(entry.member, wish))]
        ranked.sort(key=lambda pair: pair[0], reverse=True)
        if wish.url is None and ranked:
            # With no page to try them on, only the keyword can tell members apart.
            ranked = [pair for pair in ranked if pair[0][:3] == ranked[0][0][:3]]
        return [
            e if isinstance(e, CodeMatch) else self._match(e, bool(fit[0])) for fit, e in ranked
        ]

    def _match(self, entry: store.Entry, certain: bool) -> Match:
        try:
            recipe = _recipe(entry.body)
        except msgspec.DecodeError as error:
            raise CommandError(
                "library_too_new",
                f"The recipe of {entry.member.id} cannot be read: {error}",
                "Upgrade tabwright: a newer one probably saved it.",
            ) from None
        witnesses = msgspec.json.decode(entry.witnesses, type=tuple[Witness, ...])
        return Match(entry.member, recipe, certain, witnesses)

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
