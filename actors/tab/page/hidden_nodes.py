"""Hands the isolated world what scripts cannot see: closed shadow roots and click listeners."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from typing import Any, TypeVar

import anyio

from tabwright import cdp
from tabwright.actors.tab.page.isolated_world import World

T = TypeVar("T")

NODES_REVEALED = 3000
SHADOW_MARKUP_SINCE = 140
"""An older Chrome ignores `includeShadowDOM`."""

_CLICKS = {"click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup"}


async def reveal_roots(world: World) -> None:
    with world.objects() as group:
        document = {"objectId": await world.remote("tree.theDocument", group)}
        markup = await world.channel.send("DOM.getOuterHTML", **document, includeShadowDOM=True)
        await _reveal_closed_roots(world, document, markup)


async def with_all_revealed(world: World, look: Callable[[], Awaitable[T]]) -> T:
    """Run `look` while the markup is fetched, and again if that shows new closed shadow roots."""
    with world.objects() as group:
        document = {"objectId": await world.remote("tree.theDocument", group)}
        await _reveal(world, await _click_listeners(world.channel, document["objectId"]))
        with world.channel.sending("DOM.getOuterHTML", **document, includeShadowDOM=True) as markup:
            seen = await look()
            has_more = await _reveal_closed_roots(world, document, await markup.result())
        return await look() if has_more else seen


async def _reveal_closed_roots(
    world: World, document: dict[str, str], markup: dict[str, Any]
) -> bool:
    """The markup is far cheaper to get than the tree, and says whether the tree is needed."""
    is_silent = world.channel.connection.version < SHADOW_MARKUP_SINCE
    may_have_any = is_silent or 'shadowrootmode="closed"' in markup["outerHTML"]
    return may_have_any and await _reveal(world, await _closed_roots(world.channel, document))


async def _reveal(world: World, nodes: list[int]) -> bool:
    """Returns whether any was new."""
    fresh = [node for node in dict.fromkeys(nodes) if node not in world.revealed][:NODES_REVEALED]
    if not fresh:
        return False
    objects: list[dict[str, Any]] = []

    async def resolve(node: int) -> None:
        with suppress(cdp.CdpError, cdp.Disconnected):  # it has gone since
            found = await world.channel.send(
                "DOM.resolveNode",
                backendNodeId=node,
                executionContextId=world.context,
                objectGroup=group,
            )
            if "objectId" in found["object"]:
                objects.append({"objectId": found["object"]["objectId"]})

    with world.objects() as group:
        async with anyio.create_task_group() as tasks:
            for node in fresh:
                tasks.start_soon(resolve, node)
        await world.remote("tree.reveal", group, objects)
    world.revealed.update(fresh)
    return True


async def _click_listeners(channel: cdp.Channel, document: str) -> list[int]:
    """The nodes with click listeners, queried in the page's own world and in no object group.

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
    """Reads the tree 40 levels at a time, as the browser refuses to send a deeply nested reply."""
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
