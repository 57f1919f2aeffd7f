"""All that a tab knows of its page, kept up to date from the page's events."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, TypeVar

import anyio
import msgspec

from tabwright import cdp
from tabwright.actors.runtime import Seq
from tabwright.actors.tab.page.announcements import Announcements
from tabwright.actors.tab.page.buffers import Buffers
from tabwright.actors.tab.page.entries import Entries
from tabwright.actors.tab.page.flood_meter import NOISY, FloodMeter
from tabwright.actors.tab.page.frames import Frames
from tabwright.actors.tab.page.http_login import HttpLogin
from tabwright.actors.tab.page.isolated_world import WORLD
from tabwright.actors.tab.page.load_progress import Document, LoadProgress
from tabwright.actors.tab.page.refs import Refs
from tabwright.actors.tab.page.request_gate import RequestGate
from tabwright.actors.tab.trace.tracer import Tracer
from tabwright.core.js_linker import link
from tabwright.messages.tab import TabKind

T = TypeVar("T")


class PageState:
    def __init__(self, channel: cdp.Channel, frame: str, kind: TabKind, seq: Seq) -> None:
        self.channel, self.kind = channel, kind
        self.progress = LoadProgress(frame)
        self.frames = Frames(channel, frame)
        self.refs = Refs(self.frames)
        self.entries = Entries(self.frames)
        self.emulation: dict[str, Any] = {}
        """What `viewport` has set."""
        self.buffers = Buffers(seq)
        self.announcements = Announcements()
        self.tracer = Tracer(seq, self.progress)
        self.gate = RequestGate(channel, self.progress)
        self.login = HttpLogin(channel, frame)
        self.crashed = False
        self.begun = False
        """Some of the action in progress has reached the page, so it must not be tried again."""
        self.committed = False
        """The whole action has reached the page."""
        self.interruptible: set[anyio.CancelScope] = set()
        """Work that a dialog, a crash or the tab's end would otherwise leave hanging."""
        self._checks: dict[anyio.CancelScope, Document] = {}
        self._flood_meters: dict[cdp.Channel, FloodMeter] = {}
        self._awake = False
        self._changed = anyio.Event()

    async def set_up(self) -> None:
        channel = self.channel
        channel.post("Inspector.enable")
        if self.kind != "fetch":
            self._listen(channel)
            # Without this, a background tab gets no frames, and so no lazily rendered content.
            channel.post("Emulation.setFocusEmulationEnabled", enabled=True)
        if self.kind == "render":
            self.gate.open()
            channel.post(
                "Page.addScriptToEvaluateOnNewDocument",
                source=link("extraction/js/dom/stillness.js"),
                worldName=WORLD,
            )
        # The renderer handles commands in order, so this reply confirms all the earlier ones.
        # Navigating before it comes can crash the renderer.
        with suppress(cdp.Disconnected, cdp.CdpError):
            await channel.send("Page.enable")

    def _listen(self, channel: cdp.Channel) -> None:
        channel.post("Network.enable")
        channel.post("Runtime.enable")
        frames = [{"type": "iframe"}]
        channel.post(
            "Target.setAutoAttach",
            autoAttach=True,
            waitForDebuggerOnStart=False,
            flatten=True,
            filter=frames,
        )

    def wake(self) -> None:
        """Keep a background tab drawing. Otherwise input and screenshots wait seconds for a frame.

        A screencast does that without bringing it to the front. This one sends next to nothing.
        The browser refuses it during a navigation, so it counts once an event has confirmed it.
        """
        if not self._awake:
            self.channel.post("Page.startScreencast", maxWidth=8, maxHeight=8, everyNthFrame=10**9)

    def catch_up(self) -> None:
        for channel, method, body in self.channel.inbox.drain():
            event = msgspec.json.decode(body)
            if method in NOISY and not self._is_new_message(channel, event["timestamp"]):
                continue
            if channel is self.channel:
                self.progress.see(method, event)
                (self.login if self.kind == "user" else self.gate).see(method, event)
            if child := self.frames.see(channel, method, event):
                self._listen(child)
                child.post("Page.enable")
                self.tracer.install(child)
            if self.kind != "fetch" and (request := self.buffers.see(channel, method, event)):
                self.tracer.caused(request)
            self.tracer.see(method, event)
            self.announcements.see(method, event)
            match method:
                case "Page.frameNavigated" if event["frame"]["id"] == self.progress.frame:
                    self.unmute()
                case "Page.javascriptDialogOpening" if self.kind != "user":  # no one to answer
                    self.announcements.dialog = None
                    accept = event["type"] == "beforeunload" or bool(
                        self.gate.write and self.gate.write.accepts(event)
                    )
                    channel.post("Page.handleJavaScriptDialog", accept=accept)
                case "Page.javascriptDialogOpening":
                    self.interrupt()
                case "Page.screencastVisibilityChanged":
                    self._awake = True
                case "Inspector.targetCrashed" if channel is self.channel:
                    self.crashed, self._awake = True, False
                    self.interrupt()
                    if self.kind != "user":
                        channel.close()
        for scope, document in self._checks.items():
            if self.progress.navigating or self.progress.document is not document:
                scope.cancel()
        if self.gate.oversized:
            self.interrupt()
        self.notify()

    def _is_new_message(self, channel: cdp.Channel, at: float) -> bool:
        """False for a repeated message.

        Also mutes a flood, which would fill the shared connection.
        """
        if (meter := self._flood_meters.get(channel)) is None:
            self._flood_meters = {
                known: f for known, f in self._flood_meters.items() if not known.closed
            }
            meter = self._flood_meters[channel] = FloodMeter()
        now = anyio.current_time() * 1000
        if not meter.admits(at, now):
            return False
        if meter.is_flood and not meter.muted:
            meter.mute(now)
            channel.post("Runtime.disable")
            self.tracer.bind(channel)
        elif meter.is_endless:
            self.detach(channel)
        return True

    def unmute(self) -> list[cdp.Channel]:
        muted = [channel for channel, meter in self._flood_meters.items() if meter.muted]
        for channel in muted:
            self._flood_meters[channel] = FloodMeter(
                known_through=self._flood_meters[channel].newest
            )
            channel.post("Runtime.enable")
        return muted

    async def replay_muted_messages(self) -> None:
        with anyio.move_on_after(2), suppress(cdp.Disconnected, cdp.CdpError):
            for channel in self.unmute():
                await channel.send("Runtime.getIsolateId")  # the messages precede its reply
        self.catch_up()

    def detach(self, channel: cdp.Channel) -> None:
        """Detach from a target. The browser process does that, so it works on a hung page."""
        if not channel.closed:
            owner = channel.connection.browser if channel is self.channel else self.channel
            owner.post("Target.detachFromTarget", sessionId=channel.session_id)
            channel.close()

    def interrupt(self) -> None:
        for scope in self.interruptible:
            scope.cancel()

    def notify(self) -> None:
        if self._changed.statistics().tasks_waiting:
            self._changed.set()
            self._changed = anyio.Event()

    async def until(self, condition: Callable[[], object], seconds: float | None = None) -> bool:
        if condition():
            return True
        with anyio.move_on_after(seconds):
            while not condition():
                await self._changed.wait()
        return bool(condition())

    async def unless_navigating(self, work: Callable[[], Awaitable[T]]) -> T | None:
        """Run a check that follows an action. None if the page navigated, or the frame is gone."""
        outcome = None
        with anyio.CancelScope() as scope, suppress(cdp.CdpError, cdp.Disconnected):
            self._checks[scope] = self.progress.document
            try:
                if not self.progress.navigating:
                    outcome = await work()
            finally:
                del self._checks[scope]
        if self.channel.closed:
            raise cdp.Disconnected
        return outcome
