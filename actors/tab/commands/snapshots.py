"""Snapshots: all frames in one text, within a budget, whole or as what changed."""

import difflib
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import anyio

from tabwright import cdp
from tabwright.actors.tab.input.elements import require
from tabwright.actors.tab.page.frames import Frame
from tabwright.actors.tab.page.hidden_nodes import with_all_revealed
from tabwright.actors.tab.page.isolated_world import World
from tabwright.actors.tab.page.refusals import refusal
from tabwright.actors.tab.page.state import PageState
from tabwright.core.errors import CommandError
from tabwright.messages.tab_commands import Reply, Snap

FRAME_SECONDS = 3
ALIGNED_LINES = 2000
"""Aligning two lists takes quadratic time, so longer changes are compared as sets."""
BASELINES_KEPT = 8
CHANGES_SHOWN = 8000
_NOTICE_ROOM = 90


@dataclass(frozen=True)
class _Snapshot:
    world: World
    lines: list[str]
    text: str


class Snapshots:
    def __init__(self, page: PageState) -> None:
        self._page = page
        self._last: dict[tuple[object, ...], _Snapshot] = {}
        """The latest snapshot with each set of options."""
        self._lock = anyio.Lock(fast_acquire=True)

    async def snap(self, command: Snap) -> Reply:
        top = self._page.frames.top
        options = (
            command.interactive,
            command.compact,
            command.max_depth,
            command.selector,
            command.links,
            command.reveal,
        )
        kept = [item for item in self._last.items() if item[1].world is top.world]
        self._last = dict(kept[-BASELINES_KEPT:])
        last = self._last.get(options)
        # An `offset` reads the last snapshot, so no line is lost or doubled if the page changes.
        if not (command.offset and last):
            lines = await self.lines(command)
            text = _changes(last.lines, lines) if command.diff and last else "\n".join(lines)
            self._last.pop(options, None)
            last = self._last[options] = _Snapshot(top.world, lines, text)
        if command.offset > len(last.text):
            raise refusal("invalid_params", f"`offset` is past the end, at {len(last.text)}.")
        where: Reply = await top.world.call("content.whereabouts")
        return where | _portion(last.text, command.offset, command.max_chars)

    async def before_action(self, tab: str) -> _Snapshot:
        return _Snapshot(self._page.frames.top.world, await self.lines(Snap(tab=tab)), "")

    async def changes_since(self, tab: str, before: _Snapshot | None) -> Reply:
        """After a navigation, the new page."""
        lines = await self.lines(Snap(tab=tab))
        text = "\n".join(lines)
        if before and before.world is self._page.frames.top.world:
            text = _changes(before.lines, lines)
        if len(text) <= CHANGES_SHOWN:
            return {"snapshot": text}
        start = text[:CHANGES_SHOWN].rpartition("\n")[0]
        return {"snapshot": f"{start}\n[Cut. Use `snap` for the rest]", "truncated": True}

    async def lines(self, command: Snap) -> list[str]:
        async with self._lock:  # one snapshot at a time, or two would issue the same refs
            if command.selector is None:
                return await self._lines_of_frame(
                    self._page.frames.top, None, command, command.max_depth
                )
            root = await require(self._page, command.selector)
            return await self._lines_of_frame(root.frame, root.handle, command, command.max_depth)

    async def _lines_of_frame(
        self, frame: Frame, root: int | None, command: Snap, depth: int | None
    ) -> list[str]:
        refs = self._page.refs
        options = {
            "root": root,
            "maxDepth": depth,
            "reveal": command.reveal,
            "links": command.links,
        }
        options |= {"interactive": command.interactive, "compact": command.compact}

        async def take() -> Any:
            try:
                taken = await frame.world.call("snapshot.snapshot", {"next": refs.next, **options})
            except anyio.get_cancelled_exc_class():
                refs.issued(frame, refs.next + 10**6)  # the page may yet hand out numbers from here
                raise
            refs.issued(frame, taken["next"])
            return taken

        taken = await with_all_revealed(frame.world, take)
        lines: list[str] = taken["lines"]
        added = 0
        for index, level, owner in taken["frames"]:
            inner = ["- text: (this frame did not answer)"]
            with (
                anyio.move_on_after(FRAME_SECONDS),
                suppress(cdp.CdpError, cdp.Disconnected, CommandError),
            ):
                child = await self._page.frames.child(frame, owner)
                inner = (
                    await self._lines_of_frame(child, None, command, depth and depth - level)
                    if child
                    else []
                )
            lines[index + added + 1 : index + added + 1] = ["  " * level + line for line in inner]
            added += len(inner)
        return lines


def _portion(text: str, offset: int, budget: int) -> Reply:
    if len(text) - offset <= budget:
        return {"snapshot": text[offset:], "truncated": False}
    end = offset + budget - _NOTICE_ROOM
    if (line_end := text.rfind("\n", offset, end)) > offset:
        end = line_end
    following = end + (text[end] == "\n")
    notice = f"[Cut at {following} of {len(text)} characters. Go on with --offset {following}]"
    return {"snapshot": f"{text[offset:end]}\n{notice}", "truncated": True, "nextOffset": following}


def _changes(old: list[str], new: list[str]) -> str:
    """Removed lines have a `-` before them, and added lines a `+`. The focus is no change."""
    old, new = (
        [line.replace(" [focused] [ref=", " [ref=") for line in side] for side in (old, new)
    )
    if old == new:
        return "[No changes]"
    pairs = zip(old, new, strict=False)
    same = next((n for n, (a, b) in enumerate(pairs) if a != b), min(len(old), len(new)))
    old, new = old[same:], new[same:]
    while old and new and old[-1] == new[-1]:
        del old[-1], new[-1]
    if len(old) + len(new) <= ALIGNED_LINES:
        changed = list(difflib.unified_diff(old, new, n=0, lineterm=""))[2:]
        return "\n".join(f"{line[0]} {line[1:].lstrip(' -')}" for line in changed if line[0] != "@")
    sides = (("-", Counter(old) - Counter(new)), ("+", Counter(new) - Counter(old)))
    changed = [f"{sign} {line.lstrip(' -')}" for sign, side in sides for line in side.elements()]
    return "\n".join(changed) or "[The same lines, in another order]"
