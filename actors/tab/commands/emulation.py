"""`viewport`: the size, density and colour scheme that a page is shown with."""

from typing import Any

from tabwright.actors.tab.page.state import PageState
from tabwright.messages.tab_commands import Reply, Viewport

_KEYS = ("width", "height", "scale", "mobile", "color_scheme")


async def viewport(page: PageState, command: Viewport) -> Reply:
    given = {key: value for key in _KEYS if (value := getattr(command, key)) is not None}
    wanted, send = ({} if command.reset else page.emulation) | given, page.channel.send
    page.wake()
    await apply_size(page, wanted)
    await send("Emulation.setTouchEmulationEnabled", enabled=wanted.get("mobile", False))
    scheme = {"name": "prefers-color-scheme", "value": wanted.get("color_scheme", "")}
    await send("Emulation.setEmulatedMedia", features=[scheme])
    page.emulation = wanted
    shown: Reply = await page.frames.top.world.call("content.viewport")
    return shown | {"mobile": wanted.get("mobile", False)}


async def apply_size(page: PageState, wanted: dict[str, Any]) -> None:
    if not wanted.keys() - {"color_scheme"}:
        await page.channel.send("Emulation.clearDeviceMetricsOverride")
        return
    await page.channel.send(
        "Emulation.setDeviceMetricsOverride",  # a zero leaves the browser's own
        width=wanted.get("width", 0),
        height=wanted.get("height", 0),
        deviceScaleFactor=wanted.get("scale", 0),
        mobile=wanted.get("mobile", False),
    )
