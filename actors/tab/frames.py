"""A tab's frames. Those of another site live in other processes, behind channels of their own."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import anyio

from tabwright import cdp
from tabwright.actors.tab.world import World
from tabwright.messages.errors import CommandError

NODES_REVEALED = 3000
MAX_DEPTH = 8

_CLICKS = {"click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup"}


@dataclass(frozen=True)
class Frame:
    """One document of one frame, and the way up from it."""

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


async def reveal(world: World, listeners: bool) -> None:
    """Show the world what scripts cannot see: closed shadow roots, and who listens for clicks."""
    send = world.channel.send
    objects: list[dict[str, Any]] = []

    async def resolve(node: int) -> None:
        with suppress(cdp.CdpError, cdp.Disconnected):  # it has gone since
            found = await send(
                "DOM.resolveNode",
                backendNodeId=node,
                executionContextId=world.context,
                objectGroup=group,
            )
            if "objectId" in found["object"]:
                objects.append({"objectId": found["object"]["objectId"]})

    with world.objects() as group:
        document, nodes = await world.remote("tree.theDocument", group), []
        # The markup is far cheaper to get than the tree, and says whether the tree is needed.
        markup = await send("DOM.getOuterHTML", objectId=document, includeShadowDOM=True)
        if 'shadowrootmode="closed"' in markup["outerHTML"]:
            nodes += await _closed_roots(world.channel, {"objectId": document})
        if listeners:
            nodes += await _listening(world.channel, document)
        fresh = [node for node in dict.fromkeys(nodes) if node not in world.revealed][
            :NODES_REVEALED
        ]
        if fresh:
            async with anyio.create_task_group() as tasks:
                for node in fresh:
                    tasks.start_soon(resolve, node)
            await world.remote("tree.reveal", group, objects)
            world.revealed.update(fresh)


async def _listening(channel: cdp.Channel, document: str) -> list[int]:
    """Asked of the page's own world, and in no object group.

    Otherwise Chrome wraps the page's handlers for the isolated world, which corrupts the renderer.
    """
    node = (await channel.send("DOM.describeNode", objectId=document))["node"]["backendNodeId"]
    own = (await channel.send("DOM.resolveNode", backendNodeId=node))["object"]["objectId"]
    try:
        found = await channel.send(
            "DOMDebugger.getEventListeners", objectId=own, depth=-1, pierce=True
        )
    finally:
        channel.post("Runtime.releaseObject", objectId=own)
    return [
        each["backendNodeId"]
        for each in found["listeners"]
        if each["type"] in _CLICKS and "backendNodeId" in each
    ]


async def _closed_roots(channel: cdp.Channel, start: dict[str, Any]) -> list[int]:
    """In slices, because the browser refuses to send a deeply nested answer."""
    described = await channel.send("DOM.describeNode", **start, depth=40, pierce=True)
    roots = []
    for node in _nodes(described["node"]):
        if node.get("shadowRootType") == "closed":
            roots.append(node["backendNodeId"])
        if node.get("childNodeCount") and "children" not in node:
            roots += await _closed_roots(channel, {"backendNodeId": node["backendNodeId"]})
    return roots


def _nodes(node: dict[str, Any]) -> Iterator[dict[str, Any]]:
    yield node
    for inner in (*node.get("shadowRoots", ()), *node.get("children", ())):
        if inner.get("shadowRootType") != "user-agent":
            yield from _nodes(inner)
