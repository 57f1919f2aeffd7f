"""What the engine's own tabs do with a request: let it through, fake it, or stop it."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from tabwright import cdp
from tabwright.actors.tab.page.idle_connections import close_idle_connections
from tabwright.actors.tab.page.load_progress import LoadProgress
from tabwright.actors.tab.page.write_gate import WriteGate
from tabwright.core.js_linker import inline
from tabwright.core.limits import PAGE_BYTES
from tabwright.core.write_guard import block_reason, is_same_site

_SHOWABLE = re.compile(r"text/(html|plain|xml)|application/(xhtml\+xml|xml|json)|$", re.IGNORECASE)


class RequestGate:
    """Answers the `Fetch` domain's events, without waiting on anything. A write is only held."""

    def __init__(self, channel: cdp.Channel, progress: LoadProgress) -> None:
        self._channel, self._frame, self._parks = channel, progress.frame, False
        self._progress = progress
        self.write: WriteGate | None = None
        self.held: list[Callable[[], object]] = []
        """Each lets a write go on."""
        self.refused: str | None = None
        """The media type of the last page that was stopped for being a file."""
        self.oversized = False
        """A page was stopped for its size. The tab is then of no more use."""
        self._document, self._size = "", 0
        self.blocked = ""
        """The last request that was stopped because it would write, or leave the site."""
        self._confined_to, self._may_post = "", True

    def open(self) -> None:
        kinds = ("Document", "XHR", "Fetch", "Ping") if self._confined_to else ("Document",)
        patterns = [{"resourceType": kind} for kind in kinds]
        self._channel.post("Fetch.enable", patterns=patterns, handleAuthRequests=True)

    def confine(self, site_url: str, may_post: bool) -> None:
        was_unconfined = not self._confined_to
        self._confined_to, self._may_post, self.blocked = site_url, may_post, ""
        if was_unconfined:
            self.open()
            # What a service worker sends, and what a new window does, would pass unseen.
            self._channel.post("Network.setBypassServiceWorker", bypass=True)
        self._channel.post(
            "Runtime.evaluate",
            expression=f"{inline('actors/tab/js/confine.js', 'keepWindowsShut')}()",
        )

    def release(self) -> None:
        self.write = None
        if self._confined_to:
            self._confined_to, self.blocked = "", ""
            self.open()
            self._channel.post("Network.setBypassServiceWorker", bypass=False)

    async def send_held(self) -> None:
        await close_idle_connections(self._channel.connection)
        while self.held:
            self.held.pop(0)()

    @contextmanager
    def parking(self) -> Iterator[None]:
        """During the block, every document is served empty, and the site gets no request for it."""
        self._parks = True
        try:
            yield
        finally:
            self._parks = False

    def see(self, method: str, event: dict[str, Any]) -> None:
        post = self._channel.post
        if self.write:
            self.write.see(method, event)
        if method == "Fetch.authRequired":
            # A password prompt in a background tab would hang the call; a 401 can be reported.
            proxy = event["authChallenge"].get("source") == "Proxy"
            answer = {"response": "Default" if proxy else "CancelAuth"}
            post(
                "Fetch.continueWithAuth", requestId=event["requestId"], authChallengeResponse=answer
            )
        elif method == "Page.frameNavigated" and event["frame"]["id"] == self._frame:
            self._may_post = True  # a new page may POST as part of its own loading
        elif method == "Fetch.requestPaused":
            command, params = self._decide(event)
            go_on = partial(post, command, requestId=event["requestId"], **params)
            if self.write and self.write.take_departure():
                self.held.append(go_on)
            else:
                go_on()
        elif method == "Network.dataReceived" and event["requestId"] == self._document:
            self._size += event["dataLength"]
            self.oversized = self._size > PAGE_BYTES

    def _decide(self, event: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        if self._parks:
            headers = [{"name": "Content-Type", "value": "text/html"}]
            return "Fetch.fulfillRequest", {
                "responseCode": 200,
                "responseHeaders": headers,
                "body": "",
            }
        is_page = event["frameId"] == self._frame and event["resourceType"] == "Document"
        if self._confined_to and not {"responseStatusCode", "responseErrorReason"} & set(event):
            request = event["request"]
            sent = request["method"], request["url"], request.get("postData", "")
            admitted = self.write and self.write.admits(event, self._progress.document.url)
            if admitted is False:
                return "Fetch.failRequest", {"errorReason": "Aborted"}
            if not admitted and (
                what := block_reason(
                    self._confined_to, *sent, is_page=is_page, may_post=self._may_post
                )
            ):
                if is_page or (
                    event["resourceType"] != "Ping" and is_same_site(self._confined_to, sent[1])
                ):
                    self.blocked = what
                return "Fetch.failRequest", {"errorReason": "Aborted"}
        if not is_page or "responseErrorReason" in event:
            return "Fetch.continueRequest", {}
        if "responseStatusCode" not in event:
            # As a reload does: a page from the cache could be yesterday's data.
            asked = event["request"]["headers"] | {"Cache-Control": "max-age=0"}
            headers = [{"name": name, "value": value} for name, value in asked.items()]
            return "Fetch.continueRequest", {"headers": headers, "interceptResponse": True}
        given = {h["name"].lower(): h["value"] for h in event.get("responseHeaders", ())}
        media = given.get("content-type", "")
        attached = given.get("content-disposition", "").lower().startswith("attachment")
        if 200 <= event["responseStatusCode"] < 300 and (attached or not _SHOWABLE.match(media)):
            self.refused = media or "an attachment"  # or it would land in the user's downloads
            return "Fetch.failRequest", {"errorReason": "Aborted"}
        self._document, self._size = event.get("networkId", ""), 0
        declared = given.get("content-length", "")
        if re.fullmatch("[0-9]{1,20}", declared) and int(declared) > PAGE_BYTES:
            self.oversized = True
            return "Fetch.failRequest", {"errorReason": "Aborted"}
        return "Fetch.continueRequest", {}
