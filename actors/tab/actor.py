"""The tab actor."""

from contextlib import suppress
from typing import Any

import anyio
import msgspec

from tabwright import cdp
from tabwright.actors.runtime import Actor, Context
from tabwright.actors.runtime.bus import stopped
from tabwright.actors.tab.buffers import Buffers
from tabwright.actors.tab.gate import Gate
from tabwright.actors.tab.linker import link
from tabwright.actors.tab.progress import Progress
from tabwright.actors.tab.world import WORLD, World
from tabwright.messages.base import Message
from tabwright.messages.errors import CommandError, invalid
from tabwright.messages.masking import mask_urls
from tabwright.messages.page import (
    Invoke,
    Load,
    Loaded,
    Park,
    ReadBuffer,
    Settle,
    TabKind,
    Where,
)


class TabActor(Actor):
    concurrency = 64

    def __init__(self, context: Context, channel: cdp.Channel, frame: str, kind: TabKind) -> None:
        super().__init__(context)
        self._channel, self._frame = channel, frame
        self._progress = Progress(frame)
        self._buffers = Buffers(self.bus.seq)
        self._gate = Gate(channel, frame, parks=kind == "fetch")
        self._world = World(channel, frame)
        self._parked = ""
        self._kind = kind
        self._ready = anyio.Event()

    async def _set_up(self) -> None:
        channel = self._channel
        channel.post("Inspector.enable")
        channel.post("Network.enable")
        self._gate.open()
        if self._kind == "fetch":
            channel.post("Network.setBypassServiceWorker", bypass=True)
        else:
            channel.post("Runtime.enable")
            channel.post(
                "Page.addScriptToEvaluateOnNewDocument",
                source=link("stillness.js"),
                worldName=WORLD,
            )
            # Without this, a background tab gets no frames, and so no lazily rendered content.
            channel.post("Emulation.setFocusEmulationEnabled", enabled=True)
        # The renderer takes commands in order, so this answer stands for all. Navigating before
        # it comes can crash the renderer.
        with suppress(cdp.Disconnected, cdp.CdpError):
            await channel.send("Page.enable")
        self._ready.set()

    async def background(self) -> None:
        await self._set_up()
        while not self._channel.closed:
            await self._channel.inbox.wait()
            self._catch_up()
        self.context.supervisor.cancel(self.context.address)

    async def receive(self, message: Message[Any]) -> object:
        if not self._ready.is_set():
            await self._ready.wait()
        self._catch_up()
        try:
            match message:
                case Load(url):
                    return await self._load(url)
                case Park(origin):
                    if origin != self._parked:
                        self._parked = ""
                        await self._load(f"{origin}/")
                        self._parked = origin
                    return None
                case Settle(quiet, limit):
                    return await self._settle(quiet, limit)
                case Invoke(module, function, argument):
                    return await self._invoke(module, function, argument)
                case Where():
                    return self._where()
                case ReadBuffer(name, since):
                    return self._buffers.read(name, since, self._channel.inbox.dropped)
        except cdp.Disconnected:
            raise stopped(self.context.address) from None
        return await super().receive(message)

    def _catch_up(self) -> None:
        for _, method, body in self._channel.inbox.drain():
            event = msgspec.json.decode(body)
            self._progress.see(method, event)
            self._buffers.see(method, event)
            self._gate.see(method, event)
            match method:
                case "Page.frameNavigated" if event["frame"]["id"] == self._frame:
                    self._world = World(self._channel, self._frame)
                case "Page.javascriptDialogOpening":
                    leaving = event["type"] == "beforeunload"
                    self._channel.post("Page.handleJavaScriptDialog", accept=leaving)
                case "Inspector.targetCrashed":
                    self._channel.close()

    def _where(self) -> Loaded:
        document = self._progress.document
        return Loaded(document.url, document.status, bool(document.awaited), document.failed)

    async def _load(self, url: str) -> Loaded:
        progress, before = self._progress, self._progress.document
        self._gate.refused = None
        try:
            reply = await self._channel.send("Page.navigate", url=url)
        except cdp.CdpError as error:
            raise invalid(f"The browser refused {mask_urls(url)}: {error}", "Check it.") from None
        self._catch_up()
        if self._gate.refused or reply.get("isDownload"):
            raise CommandError(
                "unsupported",
                f"{mask_urls(url)} is a file ({self._gate.refused or 'a download'}), not a page.",
                "Give the address of a web page.",
            )
        if problem := reply.get("errorText"):
            if (status := progress.statuses.get(reply.get("loaderId", ""), 0)) >= 400:
                return Loaded(url, status)
            raise CommandError(
                "network",
                f"{mask_urls(url)} could not be loaded: {problem}.",
                "Check the address, and that the site can be reached from this machine.",
            )
        if "loaderId" in reply:  # else only the fragment changed
            await progress.until(
                lambda: progress.document is not before and progress.document.parsed
            )
        return self._where()

    async def _settle(self, quiet: float, limit: float) -> bool:
        progress = self._progress
        with anyio.move_on_after(limit):
            while True:
                await progress.until(lambda: progress.document.loaded and not progress.requests)
                before = (progress.document, progress.activity)
                await self._invoke("stillness.js", "stillFor", str(quiet * 1000))
                self._catch_up()
                if before == (progress.document, progress.activity):
                    return True
        return False

    async def _invoke(self, module: str, function: str, argument: str) -> str:
        """If the page moves on meanwhile, ask the document that it moved to."""
        progress = self._progress
        while True:
            await progress.until(lambda: progress.document.parsed)
            world = self._world
            try:
                return await world.invoke(module, function, argument)
            except cdp.CdpError as error:
                with anyio.move_on_after(2):
                    await progress.until(lambda: self._world is not world)  # noqa: B023
                if self._world is world:
                    raise CommandError(
                        "script_failed", f"The page cannot be read: {error}", "Try again."
                    ) from None
