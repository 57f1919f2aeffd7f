"""Lets a member's write leave the tab at most once, and sees what becomes of it."""

from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from tabwright import cdp
from tabwright.core.field_text import carries
from tabwright.core.masking import mask_urls
from tabwright.core.url_shapes import has_shape
from tabwright.core.write_guard import writes
from tabwright.messages.demonstration import GuardWrite, WriteProgress

REPLY_KEPT = 1_000_000


class WriteGate:
    def __init__(self, guard: GuardWrite) -> None:
        self._guard, self._unsent = guard, list(range(len(guard.requests)))
        self.is_open = False
        self._progress, self._request, self._has_body = WriteProgress(), "", False
        self._passed: set[str] = set()
        self._departs = False

    def admits(self, event: dict[str, Any], page: str) -> bool | None:
        """None for a request that is none of the guarded ones."""
        request, network_id = event["request"], event.get("networkId", "")
        method, url, body = request["method"], request["url"], request.get("postData", "")
        if network_id in self._passed:  # a redirect, which is the site's own doing
            return True if method != "GET" else None
        known = self._guard.requests
        fitting = [
            at
            for at, each in enumerate(known)
            if each.method == method and has_shape(url, each.shape, page)
        ]
        if method == "GET" and not fitting:
            # The page that asks "Delete this?" has the address that its form is sent to.
            is_question = known[0].method != "GET" and has_shape(url, known[0].shape, url)
            return True if is_question and event["resourceType"] == "Document" else None
        if not fitting or not (method == "GET" or writes(page, method, url, body, False)):
            return None
        is_hidden = request.get("hasPostData") and not body  # as one that has a file is
        has_values = is_hidden or all(carries(url, body, text) for text in self._guard.values)
        if not self.is_open:
            is_page = method == "GET" and not self._guard.values
            return False if has_values and not is_page else None
        # Before the write, only it and what goes with it; after it, nothing twice.
        slot = next((at for at in fitting if at in self._unsent and (at or has_values)), None)
        if slot is None:
            why = f"{method} {mask_urls(url)[:200]} did not have the text that was typed"
            self._progress = replace(self._progress, stopped=why)
            return False
        self._unsent.remove(slot)
        self._passed.add(network_id)
        if slot == 0:
            self._departs = True
            self._request, self._has_body = network_id, event["resourceType"] != "Document"
        self._progress = replace(self._progress, is_sent=True, has_left=0 not in self._unsent)
        return True

    def take_departure(self) -> bool:
        """Whether the request that was just admitted is the write."""
        departs, self._departs = self._departs, False
        return departs

    def accepts(self, dialog: dict[str, Any]) -> bool:
        if self.is_open and self._guard.accepts_dialog and dialog["type"] == "confirm":
            return True
        self._progress = replace(self._progress, dialog=dialog["message"][:400])
        return False

    def see(self, method: str, event: dict[str, Any]) -> None:
        if not self._request or event.get("requestId") != self._request:
            return
        now = self._progress
        match method:
            case "Network.requestWillBeSent" if "redirectResponse" in event:
                self._progress = replace(
                    now, status=now.status or event["redirectResponse"]["status"]
                )
            case "Network.responseReceived":
                self._progress = replace(now, status=now.status or event["response"]["status"])
            case "Network.loadingFinished":
                self._progress = replace(now, reply="")
            case "Network.loadingFailed":
                self._progress = replace(now, reply="", failure=event["errorText"])

    async def progress(self, channel: cdp.Channel) -> WriteProgress:
        if self._has_body and self._progress.reply is not None:
            self._has_body = False
            with suppress(cdp.CdpError):  # the browser drops it when the page is left
                got = await channel.send("Network.getResponseBody", requestId=self._request)
                self._progress = replace(self._progress, reply=got["body"][:REPLY_KEPT])
        return self._progress
