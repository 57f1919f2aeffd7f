"""All that a tab knows of its page, kept up to date from the page's events."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

import anyio
import msgspec

from tabwright import cdp
from tabwright.actors.runtime import Seq
from tabwright.actors.tab.page.announcements import Announcements
from tabwright.actors.tab.page.buffers import Buffers
from tabwright.actors.tab.page.flood_meter import NOISY, FloodMeter
from tabwright.actors.tab.page.frames import Frames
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
        self.buffers = Buffers(seq)
        self.happenings = Announcements()
        self.tracer = Tracer(seq, self.progress)
        self.gate = RequestGate(channel, frame)
        self.crashed = False
        self.begun = False
        """Some of the action in progress has reached the page, so it must not be tried again."""
        self.committed = False
        """All of it has."""
        self.interruptible: set[anyio.CancelScope] = set()
        """Work that a dialog, a crash or the tab's end would otherwise leave hanging."""
        self._checks: dict[anyio.CancelScope, Document] = {}
        self._flows: dict[cdp.Channel, FloodMeter] = {}
        self._awake = False
        self._stirred = anyio.Event()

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
        # The renderer takes commands in order, so this answer stands for all. Navigating before
        # it comes can crash the renderer.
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
        """
        if not self._awake:
            self._awake = True
            self.channel.post("Page.startScreencast", maxWidth=8, maxHeight=8, everyNthFrame=10**9)

    def catch_up(self) -> None:
        for channel, method, body in self.channel.inbox.drain():
            event = msgspec.json.decode(body)
            if method in NOISY and not self._is_news(channel, event["timestamp"]):
                continue
            if channel is self.channel:
                self.progress.see(method, event)
                self.gate.see(method, event)
            if child := self.frames.see(channel, method, event):
                self._listen(child)
                child.post("Page.enable")
                self.tracer.install(child)
            if self.kind != "fetch" and (request := self.buffers.see(channel, method, event)):
                self.tracer.caused(request)
            self.tracer.see(method, event)
            self.happenings.see(method, event)
            match method:
                case "Page.frameNavigated" if event["frame"]["id"] == self.progress.frame:
                    self.unmute()
                case "Page.javascriptDialogOpening" if self.kind != "user":  # nobody is there
                    self.happenings.dialog = None
                    channel.post(
                        "Page.handleJavaScriptDialog", accept=event["type"] == "beforeunload"
                    )
                case "Page.javascriptDialogOpening":
                    self.interrupt()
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
        self.stir()

    def _is_news(self, channel: cdp.Channel, at: float) -> bool:
        """Also stops a flood, which would fill the connection that all tabs share."""
        if (flow := self._flows.get(channel)) is None:
            self._flows = {known: f for known, f in self._flows.items() if not known.closed}
            flow = self._flows[channel] = FloodMeter()
        if not flow.admits(at):
            return False
        if flow.is_flood and not flow.muted:
            flow.muted = True
            channel.post("Runtime.disable")
            self.tracer.bind(channel)
        elif flow.is_hopeless:
            self.let_go(channel)
        return True

    def unmute(self) -> list[cdp.Channel]:
        muted = [channel for channel, flow in self._flows.items() if flow.muted]
        for channel in muted:
            self._flows[channel] = FloodMeter(known_through=self._flows[channel].newest)
            channel.post("Runtime.enable")
        return muted

    async def hear_what_was_missed(self) -> None:
        with anyio.move_on_after(2), suppress(cdp.Disconnected, cdp.CdpError):
            for channel in self.unmute():
                await channel.send("Runtime.getIsolateId")  # by its answer, they have come
        self.catch_up()

    def let_go(self, channel: cdp.Channel) -> None:
        """Stop hearing from it. The browser does this by itself, so it works on a hung page."""
        if not channel.closed:
            owner = channel.connection.browser if channel is self.channel else self.channel
            owner.post("Target.detachFromTarget", sessionId=channel.session_id)
            channel.close()

    def interrupt(self) -> None:
        for scope in self.interruptible:
            scope.cancel()

    def stir(self) -> None:
        if self._stirred.statistics().tasks_waiting:
            self._stirred.set()
            self._stirred = anyio.Event()

    async def until(self, condition: Callable[[], object], seconds: float | None = None) -> bool:
        if condition():
            return True
        with anyio.move_on_after(seconds):
            while not condition():
                await self._stirred.wait()
        return bool(condition())

    async def unless_it_leaves(self, work: Callable[[], Awaitable[T]]) -> T | None:
        """Check on an action, unless that sent the page elsewhere, or took its frame away."""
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
