"""The watcher actor."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import anyio
import msgspec
from anyio import to_thread
from msgspec.structs import replace

from tabwright.actors.runtime import Actor, current_call
from tabwright.actors.runtime.locks import REGISTRY_SECONDS, exclusively
from tabwright.actors.watcher import notices
from tabwright.actors.watcher.comparison import Changes, compared
from tabwright.actors.watcher.definition import refused, watch_of
from tabwright.core.errors import CommandError, invalid
from tabwright.core.lessons import after_teaching
from tabwright.core.masking import mask_urls
from tabwright.core.settings import Session
from tabwright.core.timestamps import timestamp
from tabwright.messages import watches as w
from tabwright.messages.activity import Batch
from tabwright.messages.base import Message
from tabwright.messages.commands import COMMANDS, Call
from tabwright.messages.library import ListProfiles
from tabwright.messages.request import Result, failed, has_follow
from tabwright.messages.tab_commands import Reply

LOOK_SECONDS = 10
"""Another process may add a watch, so the timer looks this often."""
RESEND_SECONDS = 60
RUN_SECONDS = COMMANDS["watch_run"].seconds - 60


class Watcher(Actor):
    concurrency = 16

    @asynccontextmanager
    async def lifespan(self) -> AsyncIterator[None]:
        self._epoch = time.time() - anyio.current_time()
        self._running: set[str] = set()
        self._resend_at: dict[str, float] = {}
        yield

    def _now(self) -> float:
        """By the loop's clock, unless that stood still while the machine slept."""
        return max(time.time(), self._epoch + anyio.current_time())

    async def background(self) -> None:
        """The patrol's setting turns this timer off too."""
        wait: float = LOOK_SECONDS
        async with anyio.create_task_group() as tasks:
            while self.settings.patrol_seconds:
                await anyio.sleep(wait)
                wait = LOOK_SECONDS
                try:
                    watches = await self._store(w.ListWatches())
                except CommandError as error:
                    self.log.warning("watches_not_read", error=error.message)
                    continue
                for watch, due, unsent in watches:
                    is_due = (left := due - self._now()) <= 0
                    wait = wait if is_due else min(wait, left)
                    must_resend = unsent and self._resend_at.get(watch.name, 0) <= self._now()
                    if (is_due or must_resend) and watch.name not in self._running:
                        self._running.add(watch.name)
                        tasks.start_soon(self._on_timer, watch, due if is_due else None)

    async def _on_timer(self, watch: w.Watch, due: float | None) -> None:
        try:
            if due is None:
                await self._send(watch.name)
            elif await self._store(w.TakeTurn(watch.name, due, self._now() + watch.every)):
                with self.bus.serving(f"c{self.bus.seq.next()}"):
                    await self._run(watch.name, None)
        except CommandError as error:
            self.log.warning("watch_failed", watch=watch.name, error=error.message)
        finally:
            self._running.discard(watch.name)

    async def receive(self, message: Message[Any]) -> object:
        match message:
            case w.WatchAdd():
                return await self._add(watch_of(message))
            case w.WatchRun(name=None):
                names = [watch.name for watch, _, _ in await self._store(w.ListWatches())]
                return {"runs": [await self._run(name, message.session) for name in names]}
            case w.WatchRun(name=str(name)):
                return await self._run(name, message.session)
            case w.WatchChanges(name=name, since=since):
                return {"runs": await self._store(w.ListRuns(name, since))}
            case w.WatchList(name=wanted):
                return {
                    "watches": [_shown(*row) for row in await self._store(w.ListWatches(wanted))]
                }
            case w.WatchRemove(name=name):
                await self._store(w.RemoveWatch(name))
                return {"name": name}
        return await super().receive(message)

    async def _add(self, watch: w.Watch) -> Reply:
        for url in watch.notify:
            if await to_thread.run_sync(notices.service_for, url) is None:
                hint = "Give a webhook's https address, or one of apprise's, such as mailto://…"
                raise refused(
                    f"`notify` has an address that cannot be used: {notices.masked(url)}.", hint
                )
        await self._check_reads_only(watch)
        await self._store(w.AddWatch(watch, due := self._now() + watch.every))
        return {"watches": [_shown(watch, due, 0)]}

    async def _check_reads_only(self, watch: w.Watch) -> None:
        request: Any = watch.request
        while request:
            if name := request.get("member"):
                (profile,) = await self.bus.ask("registry", ListProfiles(name), REGISTRY_SECONDS)
                if not profile.member.read_only:
                    raise invalid(
                        f"{name} may change something, so no watch runs it.",
                        "Watch a member that only reads.",
                    )
            request = request.get("follow")

    async def _run(self, name: str, session: Session | None) -> Reply:
        async with exclusively(self.bus, f"watch {name}"):
            ((watch, _, _),) = await self._store(w.ListWatches(name))
            result, changes = await self._result(watch, session), None
            try:
                if result.data is not None:
                    changes = compared(await self._store(w.GetKnown(name)), result, watch.key)
            except CommandError as error:
                result = failed(error, result.seq, False, result.member)
            # Engines that share a home count in blocks of their own, so one may be behind another.
            seq = max(self.bus.seq.next(), watch.last.get("seq", 0) + 1)
            run: Reply = {
                "name": name,
                "seq": seq,
                "at": timestamp(self._now()),
                **_report(result, changes),
            }
            is_blind = changes is None or any(d["code"] != "guessed" for d in result.doubts)
            after = replace(
                watch,
                request=watch.request if changes is None else after_teaching(watch.request),
                failures=watch.failures + 1 if is_blind else 0,
                last={key: run[key] for key in ("seq", "at", "status", "reason", "complete")},
            )
            told = list(notices.notices_for(watch, after, run))
            await self._store(
                w.SaveRun(after, run, changes and changes.known, told, self._now() + watch.every)
            )
        counts = {part: len(run[part]) for part in ("added", "removed", "changed")}
        self.publish("watch_ran", watch=name, reason=run["reason"], **counts)
        return run | {"warnings": await self._send(name)}

    async def _result(self, watch: w.Watch, session: Session | None) -> Result:
        request = {"session": msgspec.to_builtins(session), **watch.request}
        try:
            await self._check_reads_only(watch)
            address = "bulk" if has_follow(request) else "dispatcher"
            batch = Batch(f"watch {watch.name}", "watch", watch.name)
            with self.bus.journal.within(current_call.get(), batch):
                return await self.bus.ask(address, Call(request), RUN_SECONDS)
        except CommandError as error:
            return failed(error, self.bus.seq.next(), exploring=False)

    async def _send(self, name: str) -> list[str]:
        """A notice is deleted after it has gone, so a crash may repeat it and cannot lose it."""
        dead: dict[str, None] = {}
        async with exclusively(self.bus, f"notices {name}"):
            for notice in await self._store(w.ListNotices(name)):
                if notice.url not in dead and await to_thread.run_sync(
                    notices.send, notice, abandon_on_cancel=True
                ):
                    await self._store(w.NoticeSent(notice.id))
                else:
                    dead[notice.url] = None
        self._resend_at[name] = self._now() + RESEND_SECONDS * bool(dead)
        for url in dead:
            self.log.warning("notice_not_sent", watch=name, to=notices.masked(url))
        return [
            f"A notice could not be sent to {notices.masked(url)}. It will be tried again."
            for url in dead
        ]

    async def _store(self, message: w.StoreMessage) -> Any:
        return await self.bus.ask("registry", message, REGISTRY_SECONDS)


def _report(result: Result, changes: Changes | None) -> Reply:
    changes = changes or Changes([], [], [], [], False)
    reason: str | None = result.reason
    note = result.note
    if not (reason or changes.is_sure):
        reason = "doubtful" if result.doubts else "incomplete"
        cause = note or "The list may go on: give the request a larger `max_results`."
        note = f"It could not tell whether records were removed or changed. {cause}"
    return {
        "status": result.status,
        "reason": reason,
        "complete": changes.is_sure,
        **{part: getattr(changes, part) for part in ("added", "removed", "changed")},
        "error": result.error,
        "hint": result.hint,
        "note": note,
    }


def _shown(watch: w.Watch, due: float, unsent: int) -> Reply:
    return {
        "name": watch.name,
        "request": _masked(watch.request),
        "key": list(watch.key),
        "every": watch.every,
        "notify": list(map(notices.masked, watch.notify)),
        "next_run": timestamp(due),
        "last_run": watch.last or None,
        "failures": watch.failures,
        "unsent": unsent,
    }


def _masked(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _masked(inner) for name, inner in value.items()}
    return mask_urls(value) if isinstance(value, str) else value
