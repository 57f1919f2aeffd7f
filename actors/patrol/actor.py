"""The patrol actor."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from datetime import UTC, datetime
from typing import Any

import anyio
import msgspec
from msgspec.structs import asdict, replace

from tabwright.actors.patrol import findings
from tabwright.actors.patrol.findings import PatrolFinding
from tabwright.actors.runtime import Actor
from tabwright.actors.runtime.locks import REGISTRY_SECONDS, exclusively
from tabwright.actors.runtime.session_address import session_for
from tabwright.core.deadline import time_left
from tabwright.core.errors import CommandError, Trait, has_trait, invalid
from tabwright.core.settings import Session
from tabwright.messages.base import Message, ReplyT
from tabwright.messages.commands import COMMANDS, Call, MemberTest, Patrol
from tabwright.messages.library import Audit, BeginChore, ListProfiles, Merge, Profile, RemoveDead
from tabwright.messages.member import WITNESSES_KEPT
from tabwright.messages.request import Result, error_of
from tabwright.messages.tab_commands import Reply
from tabwright.messages.work import Checkup, Examine


class PatrolActor(Actor):
    concurrency = 16

    @asynccontextmanager
    async def lifespan(self) -> AsyncIterator[None]:
        # An engine that only reports must not use up the turn of one that runs the canary.
        self._chore = "canary" if self.settings.patrol_canary else "patrol"
        self._rounds, _ = await self._ask_registry(BeginChore(self._chore))
        self._due = anyio.current_time() + self.settings.patrol_seconds
        yield

    async def background(self) -> None:
        """Of the engines on one home, the first to wake patrols, and the others skip that round."""
        while seconds := self.settings.patrol_seconds:
            await anyio.sleep_until(self._due)
            self._due = anyio.current_time() + seconds
            try:
                self._rounds, is_ours = await self._ask_registry(
                    BeginChore(self._chore, self._rounds)
                )
                if not is_ours:
                    self.publish("patrol_skipped")
                    continue
                with anyio.move_on_after(COMMANDS["patrol"].seconds):
                    await self._patrol(Patrol(canary=self.settings.patrol_canary))
            except CommandError as error:
                self.log.warning("patrol_failed", error=error.message)

    async def receive(self, message: Message[Any]) -> object:
        match message:
            case Patrol():
                return await self._patrol(message)
            case MemberTest():
                (profile,) = await self._ask_registry(ListProfiles(message.id))
                return {"id": profile.member.id, **asdict(await self._test(profile, message))}
        return await super().receive(message)

    async def _patrol(self, command: Patrol) -> Reply:
        changes_library = (
            command.merge_duplicates or command.fix_inconsistencies or command.apply_cleanup
        )
        # A mere report takes no lock, so it need not wait for another process's canary.
        async with (
            exclusively(self.bus, "patrol") if changes_library or command.canary else nullcontext()
        ):
            found, checkups = await self._inspect(command)
        for finding in found:
            self.publish(
                "patrol_finding",
                finding=finding.kind,
                member=finding.member_id,
                detail=finding.detail,
                action=finding.action,
            )
        self.publish("patrol_finished", findings=len(found), examined=len(checkups))
        reply: Reply = {"findings": msgspec.to_builtins(found)}
        if command.canary:
            reply["checkups"] = [{"member_id": m, **asdict(c)} for m, c in checkups.items()]
        return reply

    async def _inspect(self, command: Patrol) -> tuple[list[PatrolFinding], dict[str, Checkup]]:
        inconsistencies = await self._ask_registry(Audit(command.fix_inconsistencies))
        found = [
            PatrolFinding("inconsistency", f.member, f.detail, f.action) for f in inconsistencies
        ]
        profiles, now = await self._ask_registry(ListProfiles()), datetime.now(UTC)
        for finding, better in findings.duplicates(profiles):
            if command.merge_duplicates and await self._ask_registry(
                Merge(finding.member_id, better)
            ):
                finding = replace(finding, action=f"merged into {better}")
            found.append(finding)
        # These profiles predate the merge, so no member is merged and removed in one patrol.
        for finding in findings.expired(profiles, self.settings, now):
            found.append(await self._remove_expired(finding) if command.apply_cleanup else finding)
        if command.merge_duplicates:
            profiles = await self._ask_registry(ListProfiles())
        found += findings.stale(profiles, self.settings, now)
        checkups = await self._canary(profiles, command.session) if command.canary else {}
        for member, checkup in checkups.items():
            if checkup.state in ("repaired", "broken"):
                is_repaired = checkup.state == "repaired"
                action = f"repaired as version {checkup.version}" if is_repaired else None
                found.append(PatrolFinding("drift", member, checkup.detail, action))
        reported = {finding.member_id for finding in found if finding.kind == "drift"}
        rest = [p.member for p in profiles if p.member.id not in reported]
        found += findings.drifting(rest, self.settings)
        return found, checkups

    async def _remove_expired(self, finding: PatrolFinding) -> PatrolFinding:
        try:
            folder = await self._ask_registry(RemoveDead(finding.member_id))
        except CommandError as error:
            return replace(finding, detail=f"{finding.detail} It stays: {error.message}")
        return replace(finding, action=folder and f"exported to {folder}, and removed")

    async def _canary(self, profiles: list[Profile], wanted: Session | None) -> dict[str, Checkup]:
        checkups = {}
        for member in (profile.member for profile in profiles if profile.witnesses):
            if member.kind != "recipe" or not member.read_only or member.status == "dead":
                continue
            # Allow one call's timeout for each witness, and one for the repair.
            seconds = self.settings.timeout * (WITNESSES_KEPT + 1)
            examine = Examine(member.id, self._session(wanted), repair=True)
            try:
                checkup = await self.bus.ask("dispatcher", examine, seconds)
            except CommandError as error:
                checkup = Checkup("unknown", error.message, member.version)
            checkups[member.id] = checkup
            self.publish("member_examined", member=member.id, state=checkup.state)
        return checkups

    async def _test(self, profile: Profile, command: MemberTest) -> Checkup:
        """Test a member on its witnesses. With none, or with a request, use an ordinary run."""
        member = profile.member
        if member.kind == "unexplored":
            return Checkup("unknown", "It has nothing to run until it has been explored.", 1)
        if profile.witnesses and member.read_only and not command.request:
            examine = Examine(member.id, self._session(command.session), repair=False)
            return await self.bus.ask("dispatcher", examine, time_left())
        if not command.request and (profile.example is None or not member.read_only):
            why = "has no example request" if member.read_only else "may change something"
            raise invalid(
                f"{member.id} {why}, so it is not run unasked.", "Give the test a `request`."
            )
        request = {"session": command.session, **(command.request or profile.example or {})}
        call = Call(request | {"member": member.id})
        result = await self.bus.ask("dispatcher", call, time_left())
        (after,) = await self._ask_registry(ListProfiles(member.id))
        return _checkup(result, after.member.version)

    def _session(self, wanted: Session | None) -> str:
        return session_for(self.context.supervisor, self.settings.session(wanted))

    async def _ask_registry(self, message: Message[ReplyT]) -> ReplyT:
        return await self.bus.ask("registry", message, REGISTRY_SECONDS)


def _checkup(result: Result, version: int) -> Checkup:
    if result.reason == "invalid_request" or has_trait(result.reason, Trait.BROWSER_GONE):
        raise error_of(result)
    if result.data is None:
        detail = f"{result.reason}: {result.error}"
        return Checkup(
            "broken" if has_trait(result.reason, Trait.MEMBER_FAULT) else "unknown", detail, version
        )
    detail = f"Records: {len(result.data['results'])}. {result.note or ''}".strip()
    return Checkup("healthy" if result.served_by == "member" else "repaired", detail, version)
