"""`point`: what is at a place of the page, and what a drop-down offers that no picture shows."""

import json
from datetime import datetime
from typing import Any

import msgspec
from anyio import to_thread

from tabwright.actors.tab.page.state import PageState
from tabwright.core.errors import CommandError
from tabwright.messages.tab_commands import Point, Reply


async def point(page: PageState, command: Point) -> Reply:
    top = page.frames.top
    if command.choices:
        for frame in (top, *await page.frames.below(top)):
            if choices := await frame.world.call("lists.nativeList"):
                return {"choices": choices}
        return {"choices": None}
    if page.emulation.keys() - {"color_scheme"}:
        message = "This tab has been given another viewport, so its picture cannot be pointed at."
        raise CommandError("unsupported", message, "Run `viewport --reset`.")
    asked = json.dumps(msgspec.structs.asdict(command))
    reply: Reply = json.loads(
        await top.world.invoke("extraction/js/learn/pointing.js", "point", asked)
    )
    if command.values and (pointed := reply["pointed"]):
        place = {key: pointed[key] for key in ("element", "box", "row", "is_frame")}
        reply["pointed"] = place | {"values": await to_thread.run_sync(_values, pointed)}
    return reply


def _values(pointed: Reply) -> list[dict[str, Any]]:
    from tabwright.extraction.learn.pointed_values import Pointed, values_of

    now = datetime.now().replace(second=0, microsecond=0)
    return values_of(msgspec.convert(pointed, Pointed), now)
