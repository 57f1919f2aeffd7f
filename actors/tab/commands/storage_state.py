"""A site's cookies and local storage as a file, in the format of Playwright's `storageState`."""

import json
import os
import re
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

import anyio
import msgspec
from anyio import to_thread

from tabwright import cdp
from tabwright.actors.tab.page.refusals import refusal
from tabwright.actors.tab.page.state import PageState
from tabwright.core.errors import CommandError
from tabwright.core.limits import COMMAND_BYTES
from tabwright.core.url_patterns import Location, plain_host
from tabwright.messages.base import Value
from tabwright.messages.tab_commands import Reply, StateLoad, StateSave

_SET_ITEMS = "for (const {name, value} of %s) localStorage.setItem(name, value); location.origin"


class _Cookie(Value, frozen=True, rename="camel"):
    name: str
    value: str
    domain: str
    path: str = "/"
    expires: float = -1
    http_only: bool = False
    secure: bool = False
    same_site: Literal["Strict", "Lax", "None"] = "Lax"


class _Item(Value, frozen=True):
    name: str
    value: str


class _Origin(Value, frozen=True, rename="camel"):
    origin: str
    local_storage: list[_Item] = []


class _State(Value, frozen=True):
    cookies: list[_Cookie]
    origins: list[_Origin] = []


async def save(page: PageState, command: StateSave) -> Reply:
    top = page.frames.top
    if not (url := (await top.world.call("content.whereabouts"))["url"]).startswith("http"):
        raise refusal("invalid_params", "The tab shows no site. Open one in it first.")
    here = Location.of(url)

    def is_own(host: str) -> bool:
        other = Location(plain_host(host.lstrip(".")), here.port, ())
        return here.shares_site(other)

    # A partitioned cookie belongs to the site that framed this one.
    every = (await page.channel.send("Storage.getCookies"))["cookies"]
    cookies = [each for each in every if is_own(each["domain"]) and "partitionKey" not in each]
    stores = [
        await frame.world.call("content.storage") for frame in (top, *await page.frames.below(top))
    ]
    origins = {
        each["origin"]: each
        for each in stores
        if each and each["localStorage"] and is_own(Location.of(each["origin"]).host)
    }
    state = msgspec.convert({"cookies": cookies, "origins": list(origins.values())}, _State)
    path = Path(await anyio.Path(command.path).absolute())
    await to_thread.run_sync(_write, path, msgspec.json.format(msgspec.json.encode(state)))
    return {"path": str(path), "cookies": len(state.cookies), "origins": len(state.origins)}


def _write(path: Path, data: bytes) -> None:
    """In one step, and for its owner alone, whatever file was there."""
    try:
        descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=".state-")
        try:
            with open(descriptor, "wb") as file:
                file.write(data + b"\n")
            os.replace(draft, path)
        finally:
            Path(draft).unlink(missing_ok=True)
    except (OSError, ValueError) as error:
        message = f"The state cannot be saved: {error}"
        raise CommandError("storage", message, "Give another `path`.") from None


def _read(path: Path) -> _State:
    try:
        if not path.is_file() or path.stat().st_size > COMMAND_BYTES:
            raise ValueError("it is no file of up to 64 MiB")
        state = msgspec.convert(json.loads(path.read_bytes()), _State)
        for each in state.origins:
            if not re.fullmatch(r"https?://[^/\s@]+", each.origin):
                raise ValueError(f"{each.origin[:80]!r} is no origin")
    except (OSError, ValueError, RecursionError) as error:
        raise refusal("invalid_params", f"{path} is no state file: {error}.") from None
    return state


async def load(page: PageState, command: StateLoad) -> Reply:
    state = await to_thread.run_sync(_read, Path(command.path))
    cookies: list[dict[str, Any]] = msgspec.to_builtins(state.cookies)
    for cookie in cookies:
        if cookie["expires"] < 0:  # it lasts for the browser's session
            del cookie["expires"]
    try:
        await page.channel.send("Storage.setCookies", cookies=cookies)
    except cdp.CdpError as error:
        raise refusal(
            "invalid_params", f"The browser refused the file's cookies: {error}."
        ) from None
    for origin in state.origins:
        await _store(page.channel.connection, origin)
    return {"cookies": len(cookies), "origins": len(state.origins)}


async def _store(connection: cdp.Connection, origin: _Origin) -> None:
    """In a tab of its own, on an empty document of that origin. The site is asked for nothing."""
    browser = connection.browser
    with anyio.CancelScope(shield=True):
        created = await browser.send("Target.createTarget", url="about:blank", background=True)
    try:
        attached = await browser.send(
            "Target.attachToTarget", targetId=created["targetId"], flatten=True
        )
        channel = connection.channel(attached["sessionId"])
        channel.post("Network.enable")
        channel.post("Network.setBypassServiceWorker", bypass=True)
        await channel.send("Fetch.enable")
        with channel.sending("Page.navigate", url=f"{origin.origin}/") as navigation:
            await _answer_blank(channel)
            await navigation.result()
        script = _SET_ITEMS % json.dumps(msgspec.to_builtins(origin.local_storage))
        reply = await channel.send("Runtime.evaluate", expression=script)
        if "exceptionDetails" in reply:
            raise refusal(
                "not_applied", f"The browser did not take the storage of {origin.origin}."
            )
    finally:
        with anyio.move_on_after(2, shield=True), suppress(cdp.CdpError, cdp.Disconnected):
            await browser.send("Target.closeTarget", targetId=created["targetId"])


async def _answer_blank(channel: cdp.Channel) -> None:
    while not channel.closed:
        await channel.inbox.wait()
        for _, method, body in channel.inbox.drain():
            if method == "Fetch.requestPaused":
                request = msgspec.json.decode(body)["requestId"]
                headers = [{"name": "Content-Type", "value": "text/html"}]
                channel.post(
                    "Fetch.fulfillRequest",
                    requestId=request,
                    responseCode=200,
                    responseHeaders=headers,
                    body="",
                )
                return
