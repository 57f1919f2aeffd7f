"""The page that is shown. Its pictures and its input have a CDP connection each, so that a key
never waits behind a frame. They share one where the person must allow each connection.
"""

import base64
import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import anyio
import msgspec
import trio
from anyio.abc import TaskGroup

from tabwright import cdp
from tabwright.access.restrictions import shows_web
from tabwright.core.errors import CommandError
from tabwright.streamer.input_forwarder import InputForwarder

FRAME_SECONDS = 1 / 25
QUIET_SECONDS = 0.4
CONSENT_SECONDS = 120

_SCREENCAST = {"format": "jpeg", "quality": 85, "maxWidth": 1920, "maxHeight": 1200}


class _CaptureRefused(Exception):
    pass


class Screen:
    def __init__(
        self,
        nursery: trio.Nursery,
        show: Callable[[bytes], None],
        tell: Callable[[dict[str, Any]], None],
        refuse: Callable[[], None] | None,
        connections: int,
    ) -> None:
        """With `refuse`, only web pages are shown, and `refuse` is called for any other page."""
        self._nursery, self._show, self._tell, self._refuse = nursery, show, tell, refuse
        self._endpoint, self._wanted_connections = "", connections
        self._connections: list[cdp.Connection] = []
        self._channels: list[cdp.Channel] = []
        self._forwarder: InputForwarder | None = None
        self._capturing = anyio.CancelScope()
        self.size = (0.0, 0.0)
        """The page's size in the last picture. Zero until there is a picture."""

    async def show(self, cdp_url: str) -> None:
        """Show the page at `cdp_url`. If that fails, the previous page is still shown.

        The URL is a page's own, or a browser's followed by `#` and a target's id.
        """
        endpoint, _, target = cdp_url.partition("#")
        kept = bool(target) and endpoint == self._endpoint
        kept = kept and not any(c.browser.closed for c in self._connections)
        connections = self._connections if kept else []
        try:
            with anyio.fail_after(CONSENT_SECONDS):
                while len(connections) < self._wanted_connections:
                    connections.append(await cdp.connect(self._nursery, endpoint))
                channels = [await _attach(connections[at], target) for at in (0, -1)]
        except BaseException as error:
            for connection in () if kept else connections:
                connection.close()
            if not isinstance(error, cdp.Disconnected | cdp.CdpError | TimeoutError):
                raise
            message = f"The page cannot be reached. {error}".strip()
            raise CommandError("tab_closed", message, "Choose another tab.") from None
        await self._leave(keep_connections=kept)
        self._endpoint, self._connections, self._channels = endpoint, connections, channels
        self._capturing = anyio.CancelScope()
        self._forwarder = InputForwarder(self._nursery, channels[1])
        self._nursery.start_soon(self._capture, channels[0], target, self._capturing)

    def post(self, method: str, params: dict[str, Any]) -> None:
        """Input that was aimed at the last page's picture must not land on this one."""
        if self._forwarder and all(self.size):
            self._forwarder.post(method, params)

    async def close(self) -> None:
        await self._leave(keep_connections=False)
        self._connections, self._channels, self._endpoint = [], [], ""

    async def _leave(self, keep_connections: bool) -> None:
        self._capturing.cancel()
        self.size = (0, 0)
        forwarder, self._forwarder = self._forwarder, None
        if forwarder:
            await forwarder.cancel_drag()
        for channel in self._channels:
            if keep_connections:
                browser = channel.connection.browser
                browser.post("Target.detachFromTarget", sessionId=channel.session_id)
            else:
                channel.connection.close()

    async def _capture(self, channel: cdp.Channel, target: str, scope: anyio.CancelScope) -> None:
        with scope:
            async with anyio.create_task_group() as tasks:
                with suppress(_CaptureRefused):
                    await self._pass_on_events(channel, target, tasks)
                tasks.cancel_scope.cancel()

    async def _pass_on_events(self, channel: cdp.Channel, target: str, tasks: TaskGroup) -> None:
        channel.post("Page.enable")
        channel.post("Inspector.enable")
        if self._refuse:
            # A crashed page has no frames. Its next address is checked when it navigates.
            with suppress(cdp.Disconnected, cdp.CdpError):
                self._check((await channel.send("Page.getFrameTree"))["frameTree"]["frame"])
        tasks.start_soon(_start_screencast, channel)
        timeout, is_second_look = math.inf, False
        while not channel.closed:
            with anyio.move_on_after(timeout) as quiet:
                await channel.inbox.wait()
            if quiet.cancelled_caught:
                # A browser without `sendLastFrame` may have dropped the last change.
                channel.post("Page.stopScreencast")
                tasks.start_soon(_start_screencast, channel)
                timeout, is_second_look = math.inf, True
            for _, method, body in channel.inbox.drain():
                event = msgspec.json.decode(body)
                if method == "Page.screencastFrame":
                    self._picture(event)
                    timeout = math.inf if is_second_look else QUIET_SECONDS
                    is_second_look = False
                    await anyio.sleep(FRAME_SECONDS)
                    channel.post("Page.screencastFrameAck", sessionId=event["sessionId"])
                elif method == "Page.frameNavigated":
                    self._check(event["frame"])
                elif notice := _notice_of(method, event, target):
                    self._tell(notice)
        self.size = (0, 0)
        self._tell({"type": "page_closed"})

    def _check(self, frame: dict[str, Any]) -> None:
        url = frame.get("unreachableUrl") or frame["url"]
        if self._refuse and "parentId" not in frame and not shows_web(url):
            self.size = (0, 0)
            self._refuse()
            raise _CaptureRefused

    def _picture(self, frame: dict[str, Any]) -> None:
        self.size = (frame["metadata"]["deviceWidth"], frame["metadata"]["deviceHeight"])
        self._show(base64.b64decode(frame["data"]))


async def _attach(connection: cdp.Connection, target: str) -> cdp.Channel:
    if not target:
        return connection.browser
    reply = await connection.browser.send("Target.attachToTarget", targetId=target, flatten=True)
    return connection.channel(reply["sessionId"])


async def _start_screencast(channel: cdp.Channel) -> None:
    """Run it as a task: a page that shows a dialog does not answer until that is closed."""
    with suppress(cdp.Disconnected, cdp.CdpError):
        await channel.send(
            "Page.startScreencast", **_SCREENCAST, maxFramesInFlight=1, sendLastFrame=True
        )


def _notice_of(method: str, event: dict[str, Any], target: str) -> dict[str, Any] | None:
    match method:
        case "Page.frameStartedLoading" | "Page.frameStoppedLoading" if event["frameId"] == target:
            return {"type": "loading", "loading": method == "Page.frameStartedLoading"}
        case "Page.loadEventFired" | "Page.navigatedWithinDocument":
            return {"type": "moved"}
        case "Page.windowOpen":
            return {"type": "popup"}
        case "Page.javascriptDialogOpening":
            texts = {key: event.get(key, "")[:2000] for key in ("type", "message", "defaultPrompt")}
            return {"type": "dialog", "dialog": texts}
        case "Page.javascriptDialogClosed":
            return {"type": "dialog", "dialog": None}
        case "Inspector.targetCrashed":
            return {"type": "page_crashed"}
    return None
