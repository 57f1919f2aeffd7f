"""Screenshots and PDF files."""

import base64
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext, suppress
from pathlib import Path

import anyio
import msgspec
from anyio import to_thread

from tabwright import cdp
from tabwright.actors.tab.commands.emulation import apply_size
from tabwright.actors.tab.commands.snapshots import Snapshots
from tabwright.actors.tab.page.frames import Frame
from tabwright.actors.tab.page.refusals import refusal
from tabwright.actors.tab.page.state import PageState
from tabwright.core.errors import CommandError
from tabwright.messages.tab_commands import Pdf, Reply, Screenshot, Snap

SCREENSHOTS_KEPT = 100
TALLEST_PICTURE = 16_000

_FORMATS = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".webp": "webp"}
_REF_LINE = re.compile(r' *- (\w+)(?: ("(?:[^"\\]|\\.)*"))?(?: \[[^\]]*\])*? \[ref=(\d+)\]')


async def screenshot(
    page: PageState, snapshots: Snapshots, command: Screenshot, default: Path
) -> Reply:
    path = Path(await anyio.Path(command.path).absolute()) if command.path else default
    if path.suffix.lower() not in _FORMATS:
        raise refusal("invalid_params", f"{path.name} must end in .png, .jpg or .webp.")
    page.wake()
    async with _panes_unrolled(page) if command.full_page else nullcontext():
        reply, data = await _capture(page, snapshots, command, _FORMATS[path.suffix.lower()])
    await to_thread.run_sync(_save, path, data, command.path is None)
    return {"path": str(path), **reply}


async def _capture(
    page: PageState, snapshots: Snapshots, command: Screenshot, form: str
) -> tuple[Reply, str]:
    reply, options = Reply(), dict[str, object](format=form)
    if command.full_page:
        size = (await page.channel.send("Page.getLayoutMetrics"))["cssContentSize"]
        clip = {side: min(size[side], TALLEST_PICTURE) for side in ("width", "height")}
        options |= {"clip": {"x": 0, "y": 0, "scale": 1, **clip}, "captureBeyondViewport": True}
        reply["truncated"] = max(size["width"], size["height"]) > TALLEST_PICTURE
    marked: list[Frame] = []
    try:
        if command.annotate:
            reply["elements"] = await _draw_refs(page, snapshots, command, marked)
        return reply, (await page.channel.send("Page.captureScreenshot", **options))["data"]
    finally:
        for frame in marked:
            with anyio.move_on_after(1, shield=True), suppress(cdp.CdpError, cdp.Disconnected):
                await frame.world.call("labels.erase")


@asynccontextmanager
async def _panes_unrolled(page: PageState) -> AsyncIterator[None]:
    """A pane that fills the window grows with it. One of a fixed height is stretched."""
    world = page.frames.top.world
    if not (window := await world.call("panes.measure")):
        yield
        return
    try:
        if window["hidden"]:
            height = min(window["height"] + window["hidden"], TALLEST_PICTURE)
            await apply_size(page, page.emulation | {"width": window["width"], "height": height})
        await world.call("panes.stretch")
        yield
    finally:
        with anyio.move_on_after(2, shield=True), suppress(cdp.CdpError, cdp.Disconnected):
            await apply_size(page, page.emulation)
            await world.call("panes.restore")


async def pdf(page: PageState, command: Pdf, default: Path) -> Reply:
    path = Path(await anyio.Path(command.path).absolute()) if command.path else default
    if path.suffix.lower() != ".pdf":
        raise refusal("invalid_params", f"{path.name} must end in .pdf.")
    printed = await page.channel.send(
        "Page.printToPDF", printBackground=True, preferCSSPageSize=True
    )
    await to_thread.run_sync(_save, path, printed["data"], command.path is None)
    return {"path": str(path)}


async def _draw_refs(
    page: PageState, snapshots: Snapshots, command: Screenshot, marked: list[Frame]
) -> list[Reply]:
    lines = await snapshots.lines(Snap(tab=command.tab, interactive=True))
    found = {int(m[3]): m for m in map(_REF_LINE.match, lines) if m}
    by_frame: dict[Frame, list[int]] = {}
    for ref in found:
        by_frame.setdefault(page.refs.frame_of(ref), []).append(ref)
    drawn = []
    for frame, refs in by_frame.items():
        marked.append(frame)
        drawn += await frame.world.call(
            "labels.draw", {"refs": refs, "wholePage": command.full_page}
        )
    return [
        {"ref": ref, "role": found[ref][1], "name": msgspec.json.decode(found[ref][2] or '""')}
        for ref in drawn
    ]


def _save(path: Path, encoded: str, prune_old: bool) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(base64.b64decode(encoded))
    except OSError as error:
        raise CommandError(
            "storage", f"The file cannot be saved: {error}", "Give another `path`."
        ) from None
    if prune_old:
        with suppress(OSError):  # another command may be pruning too
            for old in sorted(path.parent.glob(f"*{path.suffix}"), key=lambda p: p.stat().st_mtime)[
                :-SCREENSHOTS_KEPT
            ]:
                old.unlink()
