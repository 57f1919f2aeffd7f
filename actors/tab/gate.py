"""What the engine's own tabs do with a document request: let it through, fake it, or stop it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from tabwright import cdp

_SHOWABLE = re.compile(r"text/(html|plain|xml)|application/(xhtml\+xml|xml|json)|$", re.IGNORECASE)


class Gate:
    """Answers the `Fetch` domain's events, without waiting on anything."""

    def __init__(self, channel: cdp.Channel, frame: str) -> None:
        self._channel, self._frame, self._parks = channel, frame, False
        self.refused: str | None = None
        """The media type of the last page that was stopped for being a file."""

    def open(self) -> None:
        self._channel.post(
            "Fetch.enable", patterns=[{"resourceType": "Document"}], handleAuthRequests=True
        )

    @contextmanager
    def parking(self) -> Iterator[None]:
        """Meanwhile, every document is an empty one, and the site is not asked for it."""
        self._parks = True
        try:
            yield
        finally:
            self._parks = False

    def see(self, method: str, event: dict[str, Any]) -> None:
        post = self._channel.post
        if method == "Fetch.authRequired":
            # A password prompt in a background tab would hang the call; a 401 can be reported.
            proxy = event["authChallenge"].get("source") == "Proxy"
            answer = {"response": "Default" if proxy else "CancelAuth"}
            post(
                "Fetch.continueWithAuth", requestId=event["requestId"], authChallengeResponse=answer
            )
        elif method == "Fetch.requestPaused":
            command, params = self._decide(event)
            post(command, requestId=event["requestId"], **params)

    def _decide(self, event: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        if self._parks:
            headers = [{"name": "Content-Type", "value": "text/html"}]
            return "Fetch.fulfillRequest", {
                "responseCode": 200,
                "responseHeaders": headers,
                "body": "",
            }
        if event["frameId"] != self._frame or "responseErrorReason" in event:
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
        return "Fetch.continueRequest", {}
