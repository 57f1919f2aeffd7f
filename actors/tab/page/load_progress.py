"""How far a tab's page has loaded, as its events tell it."""

from collections import deque
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from tabwright.messages.tab import OWN_REQUEST

# Requests whose answers may still change what the page says.
_CONTENT_REQUEST_TYPES = {"Document", "XHR", "Fetch", "Script"}


@dataclass
class Document:
    loader: str = ""
    url: str = "about:blank"
    status: int = 0
    parsed: bool = True
    loaded: bool = True
    awaited: set[str] = field(default_factory=set)
    failed: int = 0
    failed_url: str = ""
    refusals: int = 0
    error: str = ""
    """Why the browser shows its error page in place of this one."""


class LoadProgress:
    def __init__(self, frame: str) -> None:
        self.frame = frame
        self.document = Document()
        self.requests: dict[str, str] = {}
        """The main frame's unfinished requests, and the loader of each."""
        self.activity = 0
        """Grows whenever one of `requests` begins or ends."""
        self.statuses: dict[str, int] = {}
        self.committed: deque[str] = deque(maxlen=16)
        """The loaders of the latest documents."""
        self.requested = False
        """The page has asked to navigate, which may yet come to nothing."""
        self.navigating = False
        self.arrivals = 0
        """Grows with each new document, and each move within one."""
        self.retry_after = ""
        """The `Retry-After` header of the last 429 or 503."""
        self._error = ""

    def see(self, method: str, event: dict[str, Any]) -> None:
        match method:
            case "Page.frameNavigated" if event["frame"]["id"] == self.frame:
                frame = event["frame"]
                loader, restored = frame["loaderId"], event["type"] == "BackForwardCacheRestore"
                url = frame.get("unreachableUrl") or frame["url"] + frame.get("urlFragment", "")
                status = self.statuses.get(loader, 0)
                self.committed.append(loader)
                self.document = Document(loader, url, status, parsed=restored, loaded=restored)
                if "unreachableUrl" in frame and not status:
                    self.document.error = self._error or "it could not be reached"
                self.arrivals += 1
                self.requested = self.navigating = False
                self.statuses = dict([*self.statuses.items()][-4:])
                self.requests = {k: v for k, v in self.requests.items() if v == loader}
            case "Page.navigatedWithinDocument" if event["frameId"] == self.frame:
                self.document.url = event["url"]
                self.arrivals += 1
                self.requested = self.navigating = False
            case "Page.frameRequestedNavigation" if event["frameId"] == self.frame:
                self.requested = event["disposition"] == "currentTab"
            case "Page.frameStartedNavigating" if event["frameId"] == self.frame:
                self.requested, self.navigating = False, True
            case "Page.downloadWillBegin":
                self.requested = self.navigating = False
            case "Page.javascriptDialogClosed" if not event["result"]:
                self.requested = self.navigating = False
            case "Page.domContentEventFired":
                self.document.parsed = True
            case "Page.loadEventFired":
                self.document.loaded = True
            case "Page.frameStoppedLoading" if event["frameId"] == self.frame:
                self.document.parsed = self.document.loaded = True
                self.navigating = False
            case "Network.requestWillBeSent" if event.get("frameId") == self.frame:
                # A worker's script is asked for here, but ends in the worker's own session.
                if event.get("type") in _CONTENT_REQUEST_TYPES and event["loaderId"]:
                    self.requests[event["requestId"]] = event["loaderId"]
                    self.activity += 1
                    own = (
                        urlsplit(event["request"]["url"]).netloc
                        == urlsplit(self.document.url).netloc
                    )
                    is_ours = event["request"].get("urlFragment") == OWN_REQUEST
                    if own and not is_ours and event["type"] in ("XHR", "Fetch"):
                        self.document.awaited.add(event["requestId"])
            case "Network.responseReceived" if event.get("frameId") == self.frame:
                status = event["response"]["status"]
                if status in (429, 503):
                    headers = {k.lower(): v for k, v in event["response"]["headers"].items()}
                    self.retry_after = headers.get("retry-after", "")
                if event["type"] == "Document":
                    self.statuses[event["loaderId"]] = status
                elif event["requestId"] in self.document.awaited:
                    self.document.refusals += status >= 400 and status != 404
                    if status == 429 or status >= 500:
                        self.document.failed = status
                        self.document.failed_url = event["response"]["url"]
            case "Network.loadingFinished" | "Network.loadingFailed":
                if event.get("type") == "Document":
                    self._error = event["errorText"]
                elif event["requestId"] in self.document.awaited:
                    self.document.refusals += "errorText" in event and not event.get("canceled")
                self.document.awaited.discard(event["requestId"])
                self.activity += self.requests.pop(event["requestId"], None) is not None
