"""The browser's tabs as one connection knows them: their ids, and their actors."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import anyio
import msgspec

from tabwright import cdp
from tabwright.actors.runtime import Context
from tabwright.actors.session.discovery import no_browser
from tabwright.actors.session.tab_ids import TabIds
from tabwright.core.errors import CommandError
from tabwright.messages.tab import PopupOpened, TabKind
from tabwright.messages.tab_commands import Reply

TARGET_SECONDS = 20
CLOSE_SECONDS = 3
CLOSE_AGAIN_SECONDS = 1
"""Chrome forgets to close a tab whose document is replaced meanwhile, so it is asked again. Not
sooner: it ends a hung tab half a second after the latest request."""


@dataclass(eq=False)
class BrowserTarget:
    id: str
    target_id: str
    kind: TabKind
    channel: cdp.Channel | None = None
    """None until a command needs the tab: a user may have hundreds, some of them hung."""
    opened: bool = False
    """Whether a command opened the tab, and not the user or a page."""

    @property
    def address(self) -> str:
        return f"tab/{self.id}"

    @property
    def attached(self) -> bool:
        return self.channel is not None and not self.channel.closed


class Targets:
    def __init__(self, context: Context, connection: cdp.Connection, ids: TabIds) -> None:
        self._context, self._connection, self._ids = context, connection, ids
        self._send = connection.browser.send
        self._known: dict[str, BrowserTarget] = {}
        self._attaching = anyio.Lock(fast_acquire=True)
        self._opening = 0

    async def watch(self) -> None:
        """Until the connection ends: tell tabs of their popups, and forget those that close."""
        browser = self._connection.browser
        browser.post("Target.setDiscoverTargets", discover=True, filter=[{"type": "page"}])
        while not browser.closed:
            await browser.inbox.wait()
            for _, method, body in browser.inbox.drain():
                event = msgspec.json.decode(body)
                if method == "Target.targetDestroyed":
                    self._known.pop(event["targetId"], None)
                elif method == "Target.targetCreated":
                    await self._announce(event["targetInfo"])

    async def _announce(self, info: dict[str, Any]) -> None:
        if (opener := self._known.get(info.get("openerId", ""))) and opener.attached:
            popup = self._target_for(info["targetId"])
            with anyio.move_on_after(2), suppress(CommandError, cdp.CdpError, cdp.Disconnected):
                await self.attach(popup)  # at once: a dialog that opens first could not be answered
                await self._context.bus.tell(opener.address, PopupOpened(popup.id, info["url"]))

    def _target_for(self, target_id: str) -> BrowserTarget:
        if target_id not in self._known:
            self._known[target_id] = BrowserTarget(self._ids.new(target_id), target_id, "user")
        return self._known[target_id]

    async def listed(self) -> list[Reply]:
        """The user's and the agent's tabs, but not those that members work in.

        They are in the order in which they were first seen, as the browser's own is random.
        """
        infos = (await self._send("Target.getTargets"))["targetInfos"]
        pages = {
            self._target_for(info["targetId"]): info
            for info in infos
            if info["type"] == "page" and not info.get("subtype")
        }
        return [
            {"tab": target.id, "url": page["url"], "title": page["title"]}
            for target in self._known.values()
            if target.kind == "user" and (page := pages.get(target))
        ]

    async def find(self, tab: str) -> BrowserTarget | None:
        await self.listed()
        return next((t for t in self._known.values() if t.id == tab and t.kind == "user"), None)

    async def open(self) -> BrowserTarget:
        """Open a tab for a command. Such tabs stay until closed, so their number is limited."""
        limit = self._context.settings.max_open_tabs
        if self._opening + sum(target.opened for target in self._known.values()) >= limit:
            raise CommandError(
                "too_many_tabs",
                f"{limit} tabs that commands opened are still open.",
                "Close some, or raise `max_open_tabs`.",
            )
        self._opening += 1
        try:
            target = await self.create("user")
        finally:
            self._opening -= 1
        target.opened = True
        return target

    async def create(self, kind: TabKind) -> BrowserTarget:
        problem = "it did not answer"
        # Shielded, or a tab could come to exist whose id nobody has learned.
        with anyio.move_on_after(TARGET_SECONDS, shield=True):
            try:
                target = self._target_for(await self._new_target(kind))
                target.kind = kind
                await self.attach(target)
            except (cdp.CdpError, cdp.Disconnected) as error:
                problem = str(error) or "it has gone"
            else:
                return target
        raise no_browser(
            f"The browser could not open a tab: {problem}.",
            "Try again. If the browser is hung, restart it.",
        )

    async def _new_target(self, kind: TabKind) -> str:
        create = partial(self._send, "Target.createTarget", url="about:blank", background=True)
        if kind == "fetch":
            # A hidden target cannot render, but is in no tab strip and ends with this client.
            # A browser may refuse one, as Chrome does with no tab open. An ordinary tab serves too.
            with suppress(cdp.CdpError):
                return str((await create(hidden=True))["targetId"])
        return str((await create())["targetId"])

    async def attach(self, target: BrowserTarget) -> None:
        async with self._attaching:
            if not target.attached:
                supervisor = self._context.supervisor
                await supervisor.stop(target.address)
                reply = await self._send(
                    "Target.attachToTarget", targetId=target.target_id, flatten=True
                )
                target.channel = self._connection.channel(reply["sessionId"])
                supervisor.spawn(target.address, target.channel, target.target_id, target.kind)

    async def close(self, target: BrowserTarget) -> bool:
        """Returns whether the browser has confirmed that the tab is closed."""
        closed = False
        with (
            anyio.move_on_after(CLOSE_SECONDS, shield=True),
            suppress(cdp.CdpError, cdp.Disconnected),
        ):
            while not closed:
                self._connection.browser.post("Target.closeTarget", targetId=target.target_id)
                with anyio.move_on_after(CLOSE_AGAIN_SECONDS):
                    while await self._exists(target):  # noqa: ASYNC110 - it takes a moment to go
                        await anyio.sleep(0.01)
                    closed = True
        self._known.pop(target.target_id, None)
        if target.channel:
            target.channel.close()
        return closed

    async def _exists(self, target: BrowserTarget) -> bool:
        infos = (await self._send("Target.getTargets"))["targetInfos"]
        return any(info["targetId"] == target.target_id for info in infos)

    async def close_own(self) -> None:
        async with anyio.create_task_group() as closings:
            for target in [t for t in self._known.values() if t.kind != "user"]:
                closings.start_soon(self.close, target)
