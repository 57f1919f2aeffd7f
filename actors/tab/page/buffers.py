"""A tab's recent requests, console messages and errors, unmasked."""

import json
from collections import Counter, deque
from typing import Any
from urllib.parse import quote, quote_plus

from tabwright import cdp
from tabwright.actors.runtime import Ring, Seq
from tabwright.messages.tab import Buffer
from tabwright.messages.tab_commands import Reply

KEPT = 1000
TEXT_LIMIT = 10_000

_SOURCES: dict[Buffer, str] = {
    "network": "Network.requestWillBeSent",
    "console": "Runtime.consoleAPICalled",
    "errors": "Runtime.exceptionThrown",
}


class Buffers:
    def __init__(self, seq: Seq) -> None:
        self._seq = seq
        self.rings: dict[Buffer, Ring[Reply]] = {name: Ring(KEPT) for name in _SOURCES}
        self.last_action = 0
        self.secrets: deque[str] = deque(maxlen=80)
        """Passwords that the agent has typed, in each form that they may travel in."""
        self._requests: dict[str, Reply] = {}
        self._dropped_before_clear: Counter[str] = Counter()

    def add_secret(self, text: str) -> None:
        if len(text) >= 4:  # a shorter one would be found everywhere
            self.secrets += {text, quote(text, safe=""), quote_plus(text), json.dumps(text)[1:-1]}

    def dropped(self, name: Buffer, inbox: cdp.Inbox) -> int:
        """How many entries were lost, including the events that the full inbox dropped."""
        return (
            self.rings[name].dropped
            + inbox.dropped[_SOURCES[name]]
            - self._dropped_before_clear[name]
        )

    def clear(self, name: Buffer, inbox: cdp.Inbox) -> None:
        self.rings[name] = Ring(KEPT)
        self._dropped_before_clear[name] = inbox.dropped[_SOURCES[name]]

    def see(self, channel: cdp.Channel, method: str, event: dict[str, Any]) -> Reply | None:
        """Returns the entry of a request that has just begun. Its `_` keys are for `withBody`."""
        match method:
            case "Network.requestWillBeSent":
                return self._begin(channel, event)
            case "Network.requestWillBeSentExtraInfo":  # only this has the cookies
                self._request(event)["_sent"] = event["headers"]
            case "Network.responseReceived":
                response = event["response"]
                self._request(event).update(
                    status=response["status"],
                    mimeType=response["mimeType"],
                    _received=response["headers"],
                )
            case "Network.loadingFailed":
                cors = event.get("corsErrorStatus")
                self._request(event)["failure"] = (
                    f"CORS: {cors['corsError']}" if cors else event["errorText"]
                )
            case "Runtime.consoleAPICalled":
                text = " ".join(map(_show, event["args"]))
                self._add("console", {"level": event["type"], "text": text[:TEXT_LIMIT]})
            case "Runtime.exceptionThrown":
                details = event["exceptionDetails"]
                text = _show(details["exception"]) if "exception" in details else details["text"]
                place = {
                    "url": details.get("url", "")[:TEXT_LIMIT],
                    "line": details["lineNumber"] + 1,
                }
                self._add("errors", {"text": text[:TEXT_LIMIT], **place})
        return None

    def _request(self, event: dict[str, Any]) -> Reply:
        """A request's entry. Its events arrive in any order, so any of them may create it."""
        if len(self._requests) > KEPT:
            del self._requests[next(iter(self._requests))]
        return self._requests.setdefault(event["requestId"], {})

    def _begin(self, channel: cdp.Channel, event: dict[str, Any]) -> Reply:
        if redirect := event.get("redirectResponse"):  # the next hop has the same id
            hop = self._requests.pop(event["requestId"], {})
            hop.update(status=redirect["status"], _received=redirect["headers"], _body=None)
        request, entry = event["request"], self._request(event)
        entry.setdefault("_sent", request["headers"])
        entry.update(
            url=request["url"][:TEXT_LIMIT],
            method=request["method"],
            type=event.get("type", "Other"),
            status=None,
            _posted=request.get("postData", "")[:TEXT_LIMIT],
            _body=(channel, event["requestId"]),
        )
        return self._add("network", entry)

    def _add(self, name: Buffer, entry: Reply) -> Reply:
        entry["seq"] = self._seq.next()
        self.rings[name].add(entry["seq"], entry)
        return entry


def _show(remote: dict[str, Any]) -> str:
    if remote["type"] == "string":
        return str(remote["value"])
    if (preview := remote.get("preview")) and remote.get("subtype") in (None, "array"):
        listed = remote.get("subtype") == "array"
        parts = [
            ("" if listed else f"{p['name']}: ") + p.get("value", "…")
            for p in preview["properties"]
        ]
        inner = ", ".join(parts + ["…"] * preview["overflow"])
        return f"[{inner}]" if listed else f"{{{inner}}}"
    if "description" in remote:
        return str(remote["description"])
    return json.dumps(remote["value"]) if "value" in remote else "undefined"
