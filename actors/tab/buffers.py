"""A tab's recent requests, console messages and errors."""

from collections.abc import Mapping
from typing import Any

from tabwright.actors.runtime import Ring, Seq
from tabwright.messages.masking import mask_urls
from tabwright.messages.page import Buffer, Buffered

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
        self._rings: dict[Buffer, Ring[dict[str, Any]]] = {name: Ring(KEPT) for name in _SOURCES}
        self._unfinished: dict[str, dict[str, Any]] = {}

    def see(self, method: str, event: dict[str, Any]) -> None:
        match method:
            case "Network.requestWillBeSent":
                if redirect := event.get("redirectResponse"):
                    self._unfinished.get(event["requestId"], {})["status"] = redirect["status"]
                request = event["request"]
                self._unfinished[event["requestId"]] = self._add(
                    "network",
                    url=mask_urls(request["url"][:TEXT_LIMIT]),
                    method=request["method"],
                    type=event.get("type", "Other"),
                    status=None,
                )
                if len(self._unfinished) > KEPT:
                    del self._unfinished[next(iter(self._unfinished))]
            case "Network.responseReceived":
                self._unfinished.get(event["requestId"], {})["status"] = event["response"]["status"]
            case "Network.loadingFinished":
                self._unfinished.pop(event["requestId"], None)
            case "Network.loadingFailed":
                self._unfinished.pop(event["requestId"], {})["failure"] = event["errorText"]
            case "Runtime.consoleAPICalled":
                text = " ".join(map(_show, event["args"]))
                self._add("console", level=event["type"], text=text[:TEXT_LIMIT])
            case "Runtime.exceptionThrown":
                details = event["exceptionDetails"]
                text = _show(details["exception"]) if "exception" in details else details["text"]
                self._add("errors", text=mask_urls(text[:TEXT_LIMIT]))

    def read(self, name: Buffer, since: int, lost: Mapping[str, int]) -> Buffered:
        """`lost` counts, by CDP method, the events that never got this far."""
        ring = self._rings[name]
        entries = [dict(entry) for entry in ring.since(since)]
        return Buffered(entries, ring.dropped + lost.get(_SOURCES[name], 0))

    def _add(self, name: Buffer, /, **entry: Any) -> dict[str, Any]:
        entry["seq"] = self._seq.next()
        self._rings[name].add(entry["seq"], entry)
        return entry


def _show(remote: dict[str, Any]) -> str:
    if remote["type"] == "string":
        return str(remote["value"])
    if "description" in remote:
        return str(remote["description"])
    return (
        {True: "true", False: "false", None: "null"}[remote["value"]]
        if "value" in remote
        else "undefined"
    )
