"""Extraction's `Page` over a bare CDP connection, with no engine.

It is enough for saved pages. It takes no input, enters no frame, sees no closed shadow root, keeps
no pace and blocks no request.
"""

import http.client
import json
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass, field
from datetime import datetime

import trio

from tabwright import cdp
from tabwright.core.errors import CommandError
from tabwright.core.js_linker import link, modules_of
from tabwright.messages.tab import Exchange, Loaded

WORLD = "extraction"
STILLNESS = "extraction/js/dom/stillness.js"


@dataclass
class Document:
    url: str = "about:blank"
    status: int = 0
    is_loaded: bool = False
    world: int | None = None
    modules: set = field(default_factory=set)
    requests: dict = field(default_factory=dict)
    """What its scripts have asked for, by id."""
    pending: set = field(default_factory=set)


class CdpPage:
    def __init__(self, channel, frame):
        self._channel, self._frame = channel, frame
        self._document, self._statuses = Document(), {}
        self._changed = trio.Event()

    def now(self):
        return datetime.now().replace(second=0, microsecond=0)

    async def load(self, url):
        before = self._document
        reply = await self._channel.send("Page.navigate", url=url)
        if problem := reply.get("errorText"):
            raise CommandError("network", f"{url} could not be loaded: {problem}.", "")
        await self._until(lambda: self._document is not before and self._document.is_loaded)
        return await self.where()

    async def park(self, origin):
        await self._channel.send("Fetch.enable", patterns=[{"resourceType": "Document"}])
        await self.load(f"{origin}/")
        await self._channel.send("Fetch.disable")

    async def settle(self, quiet, limit):
        with trio.move_on_after(limit):
            while True:
                await self._until(lambda: not self._document.pending)
                asked = len(self._document.requests)
                await self.run(STILLNESS, "stillFor", str(quiet * 1000), (), False)
                if asked == len(self._document.requests):
                    return True
        return False

    async def where(self):
        shown = self._document
        return Loaded(shown.url, shown.status, bool(shown.pending), pending=tuple(shown.pending))

    async def exchanges(self):
        found = []
        for number, sent in list(self._document.requests.items()):
            if self._statuses.get(number) != 200 or number in self._document.pending:
                continue
            reply = (await self._channel.send("Network.getResponseBody", requestId=number))["body"]
            if reply.lstrip().startswith(("{", "[")):
                headers = {name.lower(): value for name, value in sent["headers"].items()}
                body = sent.get("postData", "")
                found.append(Exchange(sent["method"], sent["url"], headers, body, reply))
        return found

    async def run(self, module, function, argument, frame, shadows):
        if frame:
            raise CommandError("site_changed", "A saved page is read without its frames.", "")
        await self._until(lambda: self._document.is_loaded)
        document = self._document
        try:
            return await self._run_in(document, module, function, argument)
        except cdp.CdpError:  # the page has navigated
            with trio.fail_after(30):
                await self._until(lambda: self._document is not document)
            return await self.run(module, function, argument, frame, shadows)

    async def _run_in(self, document, module, function, argument):
        if document.world is None:
            made = await self._channel.send(
                "Page.createIsolatedWorld", frameId=self._frame, worldName=WORLD
            )
            document.world = made["executionContextId"]
        if module not in document.modules:
            await self._evaluate(link(module, document.modules))
            document.modules.update(modules_of(module))
        call = f"tabwright[{json.dumps(module)}].{function}(JSON.parse({json.dumps(argument)}))"
        return await self._evaluate(f"(async () => JSON.stringify(await {call} ?? null))()")

    async def act(self, action, selector, text):
        raise NotImplementedError("A page that needs input belongs in tests/browser.")

    async def confine(self, url, asks):
        pass

    async def await_turn(self, url):
        pass

    async def pause_site(self, url, cause, retry_after):
        pass

    async def follow_events(self):
        while True:
            await self._channel.inbox.wait()
            for _, method, body in self._channel.inbox.drain():
                self._see(method, json.loads(bytes(body)))
            self._changed.set()
            self._changed = trio.Event()

    def _see(self, method, event):
        document = self._document
        match method:
            case "Page.frameNavigated" if event["frame"]["id"] == self._frame:
                frame = event["frame"]  # a document's request has the id of its loader
                self._document = Document(frame["url"], self._statuses.get(frame["loaderId"], 0))
            case "Page.loadEventFired":
                document.is_loaded = True
            case "Network.requestWillBeSent" if event.get("type") in ("XHR", "Fetch"):
                document.requests[event["requestId"]] = event["request"]
                document.pending.add(event["requestId"])
            case "Network.responseReceived":
                self._statuses[event["requestId"]] = event["response"]["status"]
            case "Network.loadingFinished" | "Network.loadingFailed":
                document.pending.discard(event["requestId"])
            case "Fetch.requestPaused":  # only while parking
                self._channel.post(
                    "Fetch.fulfillRequest",
                    requestId=event["requestId"],
                    responseCode=200,
                    responseHeaders=[{"name": "Content-Type", "value": "text/html"}],
                    body="",
                )

    async def _until(self, condition):
        while not condition():
            await self._changed.wait()

    async def _evaluate(self, expression):
        reply = await self._channel.send(
            "Runtime.evaluate",
            expression=expression,
            contextId=self._document.world,
            awaitPromise=True,
        )
        assert "exceptionDetails" not in reply, reply["exceptionDetails"]
        return reply["result"].get("value")


@asynccontextmanager
async def pages_of(port):
    """An `OpenPage` for the browser on this debugging port. Every page is a new tab."""
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=30)) as devtools:
        devtools.request("GET", "/json/version")
        address = json.load(devtools.getresponse())["webSocketDebuggerUrl"]
    async with trio.open_nursery() as tasks:
        connection = await cdp.connect(tasks, address)
        yield lambda kind, url: _new_tab(connection, tasks)
        tasks.cancel_scope.cancel()


@asynccontextmanager
async def _new_tab(connection, tasks):
    browser = connection.browser
    target = await browser.send("Target.createTarget", url="about:blank")
    session = await browser.send("Target.attachToTarget", **target, flatten=True)
    channel = connection.channel(session["sessionId"])
    page, following = CdpPage(channel, target["targetId"]), trio.CancelScope()

    # In the connection's nursery: one of its own would wrap a `CommandError` in a group.
    async def follow_events():
        with following:
            await page.follow_events()

    tasks.start_soon(follow_events)
    try:
        channel.post("Network.enable")
        channel.post("Emulation.setFocusEmulationEnabled", enabled=True)
        # It has to see the page's first change, so it cannot wait until it is called.
        channel.post(
            "Page.addScriptToEvaluateOnNewDocument", source=link(STILLNESS), worldName=WORLD
        )
        await channel.send("Page.enable")
        yield page
    finally:
        following.cancel()
        with trio.move_on_after(10, shield=True):
            await browser.send("Target.closeTarget", **target)
            await channel.wait_closed()
