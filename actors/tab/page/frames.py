"""A tab's frames. Those of another site live in other processes, behind channels of their own."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import anyio

from tabwright import cdp
from tabwright.actors.tab.page.isolated_world import World
from tabwright.core.errors import CommandError

MAX_DEPTH = 8


@dataclass(frozen=True)
class Frame:
    """One document of one frame, with a link to its parent."""

    id: str
    world: World
    parent: "Frame | None" = None
    owner: int = 0
    """The handle of its `iframe` element, in the parent."""
    depth: int = 0


class Frames:
    def __init__(self, channel: cdp.Channel, main: str) -> None:
        self._main = main
        self._channels = {main: channel}
        self._worlds: dict[str, World] = {}

    @property
    def channels(self) -> list[cdp.Channel]:
        return list(self._channels.values())

    @property
    def top(self) -> Frame:
        return Frame(self._main, self._world(self._main, self._channels[self._main]))

    def is_current(self, frame: Frame) -> bool:
        return self._worlds.get(frame.id) is frame.world and not frame.world.channel.closed

    def see(self, channel: cdp.Channel, method: str, event: dict[str, Any]) -> cdp.Channel | None:
        """Returns the channel of a frame that has just been attached."""
        match method:
            case "Page.frameNavigated":
                self._worlds.pop(event["frame"]["id"], None)
                if event["frame"]["id"] == self._main:
                    self._worlds.clear()
            case "Page.frameDetached":
                self._worlds.pop(event["frameId"], None)
            case "Target.attachedToTarget":
                child = channel.connection.channel(event["sessionId"], channel.inbox)
                self._channels[event["targetInfo"]["targetId"]] = child
                return child
            case "Target.detachedFromTarget":
                self._channels = {
                    frame: own
                    for frame, own in self._channels.items()
                    if not own.closed or frame == self._main
                }
        return None

    async def child(self, parent: Frame, owner: int) -> Frame | None:
        """The frame in an `iframe` element."""
        world = parent.world
        with world.objects() as group:
            element = await world.remote("find.elementOf", group, [{"value": owner}])
            described = await world.channel.send("DOM.describeNode", objectId=element)
        if not (frame := described["node"].get("frameId")) or parent.depth >= MAX_DEPTH:
            return None
        channel = self._channels.get(frame, world.channel)
        return Frame(frame, self._world(frame, channel), parent, owner, parent.depth + 1)

    async def below(self, parent: Frame) -> list[Frame]:
        """Every visible frame under this one. One that is going away is passed over."""
        found = []
        for owner in await parent.world.call("find.frameOwners"):
            with anyio.move_on_after(2), suppress(cdp.CdpError, cdp.Disconnected, CommandError):
                if child := await self.child(parent, owner):
                    found += [child, *await self.below(child)]
        return found

    def _world(self, frame: str, channel: cdp.Channel) -> World:
        if frame not in self._worlds or self._worlds[frame].channel is not channel:
            self._worlds[frame] = World(channel, frame, frame == self._main)
        return self._worlds[frame]
