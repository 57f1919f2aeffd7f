"""Commands that only look: get, source, debug and wait."""

import fnmatch
import re
from contextlib import suppress
from pathlib import Path

import anyio
import msgspec

from tabwright import cdp
from tabwright.actors.tab.commands.pictures import screenshot
from tabwright.actors.tab.commands.snapshots import Snapshots
from tabwright.actors.tab.input.elements import Element, find, is_named, require, search
from tabwright.actors.tab.page.hidden_nodes import reveal_roots
from tabwright.actors.tab.page.refusals import refusal
from tabwright.actors.tab.page.state import PageState
from tabwright.core.deadline import time_left
from tabwright.core.errors import CommandError, Debug, timed_out
from tabwright.extraction.sheet import Facts
from tabwright.messages.tab_commands import Get, Reply, Screenshot, Source, Wait

VALUE_LIMIT = 1_000_000


async def get(page: PageState, command: Get) -> Reply:
    if command.attribute.lower() in ("markdown", "md"):
        hint = "Use `read`, with this tab and a `selector` if you like."
        raise CommandError("invalid_params", "`get` gives no Markdown.", hint)
    world, handle = page.frames.top.world, None
    if is_named(command):
        element = await find(page, command, strict=False)
        world, handle = element.frame.world, element.handle
        if command.attribute == "box":
            return {"value": await _box_of(element)}
    elif command.attribute in ("url", "title"):
        return {"value": (await world.call("content.whereabouts"))[command.attribute]}
    elif command.attribute not in ("text", "html"):
        raise refusal("invalid_params", f"`get {command.attribute}` needs a `ref` or a `selector`.")
    if command.attribute == "text":
        await reveal_roots(world)
    value = await world.call(
        "content.get", {"handle": handle, "attribute": command.attribute, "reveal": command.reveal}
    )
    if value and len(value) > VALUE_LIMIT:
        return {"value": value[:VALUE_LIMIT], "truncated": True}
    return {"value": value}


async def _box_of(element: Element) -> dict[str, float]:
    """In the tab's viewport."""
    box: dict[str, float] = await element.call("aim.boxOf")
    frame = element.frame
    while frame.parent:
        outer = await frame.parent.world.call("aim.frameCorner", frame.owner)
        box |= {axis: box[axis] + outer[axis] for axis in "xy"}
        frame = frame.parent
    return {key: round(value, 1) for key, value in box.items()}


async def source(page: PageState, command: Source) -> Reply:
    element = await require(page, command.selector) if command.selector is not None else None
    world = (element.frame if element else page.frames.top).world
    html = await world.call(
        "content.get",
        {
            "handle": element.handle if element else None,
            "attribute": "html",
            "reveal": command.reveal,
        },
    )
    return {"html": html[: command.max_chars], "truncated": len(html) > command.max_chars}


async def _debug_facts(page: PageState) -> Debug:
    described = await page.frames.top.world.invoke(
        "extraction/js/read/sheet.js", "pageFacts", "null"
    )
    return msgspec.json.decode(described, type=Facts).debug


async def debug(page: PageState, snapshots: Snapshots, tab: str, default: Path) -> Reply:
    html = await source(page, Source(tab=tab, max_chars=4000))
    picture = await screenshot(page, snapshots, Screenshot(tab=tab), default)
    seen = msgspec.structs.asdict(await _debug_facts(page))
    return seen | {"html_excerpt": html["html"], "screenshot_path": picture["path"]}


async def wait(page: PageState, command: Wait) -> Reply:
    left = time_left()
    with anyio.move_on_after(left - min(0.5, left / 5)):
        while True:
            with suppress(cdp.CdpError):  # the page is navigating, which may be what is awaited
                if await _is_wait_over(page, command):
                    where: Reply = await page.frames.top.world.call("content.whereabouts")
                    return where
            await anyio.sleep(0.05)
    awaited = {
        name: value for name in ("selector", "text", "url") if (value := getattr(command, name))
    }
    what = " and ".join(
        f"the {name} {value!r} to be {command.state}" for name, value in awaited.items()
    )
    seen = None
    with anyio.move_on_after(min(0.4, left / 6)), suppress(cdp.CdpError):
        seen = await _debug_facts(page)
    raise timed_out(f"waiting for {what or 'the page to load'}", seen)


async def _is_wait_over(page: PageState, command: Wait) -> bool:
    present, top, states = command.state in ("visible", "attached"), page.frames.top, []
    if command.url is not None:
        url = (await top.world.call("content.whereabouts"))["url"]
        states.append(
            fnmatch.fnmatchcase(url, "*" + re.sub(r"[?[]", r"[\g<0>]", command.url) + "*")
        )
    if command.selector is not None:
        element = await search(page, command.selector)
        states.append(
            element is not None and (element.visible or command.state in ("attached", "detached"))
        )
    if command.text is not None:
        states.append(await _shows(page, command.text))
    if not states:
        return page.progress.document.loaded and not page.progress.navigating
    return all(state == present for state in states)


async def _shows(page: PageState, text: str) -> bool:
    top = page.frames.top
    if await top.world.call("find.showsText", text):
        return True
    for frame in (top, *await page.frames.below(top)):
        await reveal_roots(frame.world)
        if await frame.world.call("find.showsText", text):
            return True
    return False
