"""One stream to the hub: it registers, and then answers the hub until either side leaves."""

import time
from collections.abc import Collection
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NoReturn

import trio
from structlog.typing import FilteringBoundLogger

from tabwright.actors.system.root import System
from tabwright.core.errors import CommandError
from tabwright.core.settings import MOST_AT_ONCE, Settings
from tabwright.hub.address import HubAddress
from tabwright.hub.clips import BROWSER, Clip, browser_clip, platform_clips
from tabwright.hub.invocation import as_hub_error, invoke
from tabwright.hub.web import web_file

if TYPE_CHECKING:
    from tabwright.hub.channel import HubChannel

REGISTER_SECONDS = 10
PING_SECONDS = 15
SILENCE_SECONDS = 45
LIBRARY_SECONDS = 5
"""How often the library is polled: another process or an editor changes it with no event here."""


class HubStream:
    def __init__(
        self,
        system: System,
        settings: Settings,
        log: FilteringBoundLogger,
        channel: "HubChannel",
        left_out: Collection[str],
    ) -> None:
        self._system, self._settings, self._log = system, settings, log
        self._channel, self._left_out = channel, left_out
        self._cursor = system.bus.seq.last
        self._running = 0
        self.clips = {BROWSER: browser_clip(settings.trust_remote)}

    async def register(self, address: HubAddress) -> None:
        self.clips = await self._current_clips()
        clips = [clip.on_the_wire() for clip in self.clips.values()]
        kind = ""
        with trio.move_on_after(REGISTER_SECONDS) as waiting:
            await self._channel.send("register", provider_name=address.name, clips=clips)
            while kind != "register_response":
                kind, answer = await self._channel.receive()
        if waiting.cancelled_caught:
            raise self._channel.failure(f"no answer came in {REGISTER_SECONDS} s")
        if not answer["accepted"]:
            raise CommandError(
                "hub_refused",
                f"The hub {address.url} refused the daemon: {address.quoted(answer['message'])}.",
                "A hub takes one `browser` clip, and one provider of each `hub_name`.",
            )

    async def serve(self) -> NoReturn:
        """Raises why the stream ended, once the commands that were running are cancelled."""
        failure = self._channel.failure(f"it was silent for {SILENCE_SECONDS} s")
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._ping)
            nursery.start_soon(self._follow_library)
            try:
                while True:
                    nursery.cancel_scope.deadline = trio.current_time() + SILENCE_SECONDS
                    await self._answer(nursery, *await self._channel.receive())
            except CommandError as error:
                failure = error
                nursery.cancel_scope.cancel()
        raise failure

    async def _answer(self, nursery: trio.Nursery, kind: str, request: dict[str, Any]) -> None:
        if kind == "get_clip_web_command":
            await self._channel.send(
                "get_clip_web_result", request_id=request["request_id"], **web_file(request)
            )
        elif kind == "invoke_command" and self._running < MOST_AT_ONCE:
            self._running += 1
            nursery.start_soon(self._invoke, request)
        elif kind == "invoke_command":
            busy = CommandError("busy", f"{MOST_AT_ONCE} commands are running.", "Try again.")
            await self._finish(request, error=as_hub_error(busy))

    async def _invoke(self, request: dict[str, Any]) -> None:
        try:
            output = await invoke(self._system, self._settings, self.clips, request)
            await self._finish(request, output=output)
        except CommandError as error:
            await self._finish(request, error=as_hub_error(error))
        except Exception as crash:  # one caller's input must not end the others' commands
            self._log.error("invoke_crashed", exc_info=crash)
            unknown = CommandError("crashed", "The command crashed.", "See the daemon's log.")
            await self._finish(request, error=as_hub_error(unknown))
        finally:
            self._running -= 1

    async def _finish(self, request: dict[str, Any], **outcome: object) -> None:
        await self._channel.send(
            "invoke_result", request_id=request["request_id"], done=True, **outcome
        )

    async def _ping(self) -> None:
        while True:
            await self._channel.send("ping", sent_at_unix_ms=time.time_ns() // 10**6)
            await trio.sleep(PING_SECONDS)

    async def _follow_library(self) -> None:
        while True:
            with trio.move_on_after(LIBRARY_SECONDS):
                await self._member_event()
            before, self.clips = self.clips, await self._current_clips()
            # A changed clip is removed first: not every hub lets an alias be added twice.
            for alias in dict.fromkeys([*before, *self.clips]):
                old, new = before.get(alias), self.clips.get(alias)
                if old and old != new:
                    await self._channel.send("clip_removed", name=alias)
                if new and old != new:
                    await self._channel.send("clip_added", clip=new.on_the_wire())

    async def _member_event(self) -> None:
        while events := await self._system.events_after(self._cursor):
            self._cursor = events[-1].seq
            if any(event.actor == "registry" for event in events):
                return
        await trio.sleep_forever()

    async def _current_clips(self) -> dict[str, Clip]:
        """A library that cannot be read just now leaves the clips as they are."""
        with suppress(CommandError):
            sites = (await self._system.command("site_list", {}))["sites"]
            members = (await self._system.command("member_list", {}))["members"]
            found = platform_clips(sites, members, self._settings.trust_remote)
            kept = {alias: clip for alias, clip in found.items() if alias not in self._left_out}
            return {BROWSER: self.clips[BROWSER], **kept}
        return self.clips
