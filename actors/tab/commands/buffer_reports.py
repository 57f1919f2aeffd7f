"""The buffers and the trace as replies: filtered, and with secrets masked."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import anyio

from tabwright import cdp
from tabwright.actors.tab.page.buffers import TEXT_LIMIT
from tabwright.actors.tab.page.state import PageState
from tabwright.core.masking import MASK, mask_headers, mask_text
from tabwright.messages.tab import Buffer, Exchange
from tabwright.messages.tab_commands import Console, Network, Observe, Reply, Trace

BODY_LIMIT = 200_000
BODIES_LIMIT = 5_000_000
EXCHANGES_KEPT = 60

_KEYS: dict[Buffer, str] = {
    "network": "networkRequests",
    "console": "consoleMessages",
    "errors": "jsErrors",
}


async def observe(page: PageState, command: Observe, cursor: int) -> Reply:
    name: Buffer = (
        "network"
        if isinstance(command, Network)
        else "console"
        if isinstance(command, Console)
        else "errors"
    )
    buffers = page.buffers
    since = buffers.last_action if command.since == "last_action" else command.since
    entries = buffers.rings[name].since(since)
    if isinstance(command, Network):
        entries = [entry for entry in entries if _is_wanted(entry, command)]
    reply: Reply = {"dropped": buffers.dropped(name, page.channel.inbox)}
    if command.limit and len(entries) > command.limit:
        # After a cursor, keep the oldest, so that none is skipped. Otherwise keep the newest.
        entries = entries[: command.limit] if since else entries[-command.limit :]
        cursor = entries[-1]["seq"] if since else cursor
        reply["truncated"] = True
    if command.clear:
        buffers.clear(name, page.channel.inbox)
    shown = [_public(entry) for entry in entries]
    if isinstance(command, Network) and command.with_body:
        room = BODIES_LIMIT
        for entry, public in zip(entries, shown, strict=True):
            public |= await _details(entry, min(room, BODY_LIMIT), command.reveal)
            room -= len(public["responseBody"] or "")
    return {
        _KEYS[name]: shown if command.reveal else _masked(shown, buffers.secrets),
        "cursor": cursor,
        **reply,
    }


async def trace(page: PageState, command: Trace) -> Reply:
    tracer = page.tracer
    if command.action == "start":
        page.unmute()
        tracer.start(page.frames.channels)
        await page.channel.send("Runtime.getIsolateId")  # its reply confirms the recorder is set
    elif command.action == "stop":
        tracer.recording = False
    report = tracer.report(with_events=command.action in ("stop", "events"))
    if steps := report.get("traceEvents"):
        shown = [_public(step) | {"requests": [*map(_public, step["requests"])]} for step in steps]
        report["traceEvents"] = _masked(shown, page.buffers.secrets)
    return report


async def exchanges(page: PageState, cursor: int) -> list[Exchange]:
    answered = [
        entry
        for entry in page.buffers.rings["network"].since(cursor)
        if entry["type"] in ("XHR", "Fetch")
        and entry["status"] == 200
        and max(len(entry["url"]), len(entry["_posted"])) < TEXT_LIMIT
    ]
    found = []
    for entry in answered[:EXCHANGES_KEPT]:
        details = await _details(entry, BODIES_LIMIT, reveal=True)
        reply = details["responseBody"] or ""
        if reply.lstrip()[:1] in ("{", "[") and not details["bodyTruncated"]:
            sent = {name.lower(): value for name, value in entry["_sent"].items()}
            found.append(Exchange(entry["method"], entry["url"], sent, entry["_posted"], reply))
    return found


async def reply_of(entry: Reply) -> str:
    return str((await _details(entry, BODIES_LIMIT, reveal=True))["responseBody"] or "")


def _is_wanted(entry: Reply, command: Network) -> bool:
    status = str(command.status or "").lower()
    return (
        (command.filter or "").lower() in entry["url"].lower()
        and (command.http_method or entry["method"]).upper() == entry["method"]
        and str(entry["status"]).startswith(status.rstrip("x"))
    )


def _public(entry: Reply) -> Reply:
    return {name: value for name, value in entry.items() if not name.startswith("_")}


async def _details(entry: Reply, room: int, reveal: bool) -> Reply:
    """A request's headers and bodies. The browser drops response bodies when the page is left."""
    headers = {"requestHeaders": entry["_sent"], "responseHeaders": entry.get("_received", {})}
    details: Reply = headers if reveal else {k: mask_headers(v) for k, v in headers.items()}
    details |= {"requestBody": entry["_posted"] or None, "responseBody": None}
    if entry["_body"] and entry["status"]:
        channel, request = entry["_body"]
        with anyio.move_on_after(2), suppress(cdp.CdpError, cdp.Disconnected):
            body = await channel.send("Network.getResponseBody", requestId=request)
            details |= {"responseBody": body["body"][:room], "base64": body["base64Encoded"]}
            details["bodyTruncated"] = len(body["body"]) > room
    return details


def _masked(value: Any, secrets: Iterable[str]) -> Any:
    if isinstance(value, str):
        for secret in secrets:
            value = value.replace(secret, MASK)
        return mask_text(value)
    if isinstance(value, dict):
        return {name: _masked(inner, secrets) for name, inner in value.items()}
    return [_masked(inner, secrets) for inner in value] if isinstance(value, list) else value
