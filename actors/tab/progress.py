"""How far a tab's page has loaded, as its events tell it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

import anyio

# Requests whose answers may still change what the page says.
_FEEDING = {"Document", "XHR", "Fetch", "Script"}


@dataclass
class Document:
    loader: str = ""
    url: str = "about:blank"
    status: int = 0
    parsed: bool = True
    loaded: bool = True
    awaited: set[str] = field(default_factory=set)
    failed: int = 0


class Progress:
    def __init__(self, frame: str) -> None:
        self.frame = frame
        self.document = Document()
        self.requests: dict[str, str] = {}
        """The main frame's unfinished requests, and the loader of each."""
        self.activity = 0
        """Grows whenever one of those begins or ends."""
        self.statuses: dict[str, int] = {}
        self._changed = anyio.Event()

    def see(self, method: str, event: dict[str, Any]) -> None:
        match method:
            case "Page.frameNavigated" if event["frame"]["id"] == self.frame:
                frame = event["frame"]
                loader, restored = frame["loaderId"], event["type"] == "BackForwardCacheRestore"
                url = frame.get("unreachableUrl") or frame["url"] + frame.get("urlFragment", "")
                status = self.statuses.get(loader, 0)
                self.document = Document(loader, url, status, parsed=restored, loaded=restored)
                self.statuses = {loader: status}
                self.requests = {k: v for k, v in self.requests.items() if v == loader}
            case "Page.navigatedWithinDocument" if event["frameId"] == self.frame:
                self.document.url = event["url"]
            case "Page.domContentEventFired":
                self.document.parsed = True
            case "Page.loadEventFired":
                self.document.loaded = True
            case "Page.frameStoppedLoading" if event["frameId"] == self.frame:
                self.document.parsed = self.document.loaded = True
            case "Network.requestWillBeSent" if event.get("frameId") == self.frame:
                # A worker's script is asked for here, but ends in the worker's own session.
                if event.get("type") in _FEEDING and event["loaderId"]:
                    self.requests[event["requestId"]] = event["loaderId"]
                    self.activity += 1
                    own = (
                        urlsplit(event["request"]["url"]).netloc
                        == urlsplit(self.document.url).netloc
                    )
                    if own and event["type"] in ("XHR", "Fetch"):
                        self.document.awaited.add(event["requestId"])
            case "Network.responseReceived" if event.get("frameId") == self.frame:
                status = event["response"]["status"]
                if event["type"] == "Document":
                    self.statuses[event["loaderId"]] = status
                elif event["requestId"] in self.document.awaited and (
                    status == 429 or status >= 500
                ):
                    self.document.failed = status
            case "Network.loadingFinished" | "Network.loadingFailed":
                self.document.awaited.discard(event["requestId"])
                self.activity += self.requests.pop(event["requestId"], None) is not None
            case _:
                return
        self._changed.set()
        self._changed = anyio.Event()

    async def until(self, condition: Callable[[], object]) -> None:
        while not condition():
            await self._changed.wait()
