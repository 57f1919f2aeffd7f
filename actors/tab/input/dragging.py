"""Dragging with the mouse, which a page may turn into the browser's own drag and drop."""

import math
import re
from contextlib import suppress
from functools import partial

import anyio

from tabwright.actors.tab.input import keyboard
from tabwright.actors.tab.input.elements import Element, find_named
from tabwright.actors.tab.input.pointer import Point, aim, locate
from tabwright.actors.tab.page.refusals import refusal
from tabwright.actors.tab.page.state import PageState
from tabwright.core.errors import CommandError
from tabwright.messages.tab_commands import Drag, OnElement, Reply

STEPS = 12
START_PIXELS = 6
"""A page or the browser takes a move of less for a click."""
LINGER_SECONDS = 0.12
"""Sortable lists look for the pointer on a timer."""


async def drag(page: PageState, command: Drag) -> Reply:
    if command.to is None and not (command.dx or command.dy):
        raise refusal("invalid_params", "Say where to: `to`, or `dx` and `dy`.")
    keys, target = keyboard.modifier_keys(command.modifiers), None
    if command.to is not None:
        is_ref = re.fullmatch(r"(@|ref=)?[0-9]+", to := str(command.to).strip())
        named = OnElement(
            tab=command.tab, ref=to if is_ref else None, selector=None if is_ref else to
        )
        await aim(target := await find_named(page, named), enabled=False)
    source, start, reply = await locate(page, command)
    frames = dict.fromkeys([source.frame, *([target.frame] if target else [])])
    for frame in frames:
        await frame.world.call("dragging.begin", source.handle if frame is source.frame else 0)
    beyond = [0.0, 0.0]
    if target and command.dx is None and command.dy is None:
        own = source.handle if source.frame == target.frame else None
        beyond = await target.call("dragging.overshoot", source=own)
    offset = {"x": beyond[0] + (command.dx or 0), "y": beyond[1] + (command.dy or 0)}
    requests = page.progress.activity
    with keyboard.held_down(page.channel, keys) as modifiers:
        await _Gesture(page, modifiers, start).perform(target, offset)
    outcomes = [
        await page.unless_navigating(
            partial(frame.world.call, "dragging.outcome", source.handle * (frame is source.frame))
        )
        for frame in frames
    ]
    if {None, "changed"} & set(outcomes) or page.progress.activity != requests:
        return reply
    if "selected" in outcomes and target is None:
        return reply | {"note": "It only selected text."}
    raise refusal("not_applied", "It was dragged, and nothing on the page has changed.")


class _Gesture:
    def __init__(self, page: PageState, modifiers: int, start: Point) -> None:
        self._page, self._modifiers, self._start, self._at = page, modifiers, start, start
        self._has_entered = False

    async def perform(self, target: Element | None, offset: Point) -> None:
        page, channel, start = self._page, self._page.channel, self._start
        # The target is found before anything moves, unless it is out of view.
        end = await _if_in_view(target) if target else start
        page.begun, page.announcements.drag = True, None
        channel.post("Input.setInterceptDrags", enabled=True)
        channel.post("Input.dispatchMouseEvent", type="mouseMoved", **start)
        try:
            await self._mouse("mousePressed", buttons=1, clickCount=1)
            towards = _sum(end, offset) if end else _sum(start, {"x": 0, "y": 4 * START_PIXELS})
            distance = math.dist(start.values(), towards.values())
            await self._move_to(_between(start, towards, min(1, START_PIXELS / (distance or 1))))
            if end is None and target:
                towards = _sum(await aim(target, enabled=False), offset)
            origin = self._at
            for step in range(1, STEPS + 1):
                await self._move_to(_between(origin, towards, step / STEPS))
            await anyio.sleep(LINGER_SECONDS)
            await self._move_to(towards)
            page.committed = True
            if self._has_entered:
                await self._native("drop")
        except BaseException:
            if self._has_entered:
                data = page.announcements.drag
                channel.post("Input.dispatchDragEvent", type="dragCancel", data=data, **self._at)
            raise
        finally:
            release = {"type": "mouseReleased", "button": "left", "modifiers": self._modifiers}
            channel.post("Input.dispatchMouseEvent", **release, clickCount=1, **self._at)
            channel.post("Input.setInterceptDrags", enabled=False)

    async def _move_to(self, point: Point) -> None:
        self._at, page = point, self._page
        page.catch_up()
        if not page.announcements.drag:
            await self._mouse("mouseMoved", buttons=1)
            return
        if not self._has_entered:
            self._has_entered = True
            await self._native("dragEnter")
        await self._native("dragOver")
        await page.unless_navigating(lambda: page.frames.top.world.call("tree.nextFrame"))

    async def _mouse(self, kind: str, **more: int) -> None:
        await self._page.channel.send(
            "Input.dispatchMouseEvent",
            type=kind,
            button="left",
            modifiers=self._modifiers,
            **self._at,
            **more,
        )

    async def _native(self, kind: str) -> None:
        data = self._page.announcements.drag
        await self._page.channel.send(
            "Input.dispatchDragEvent", type=kind, data=data, modifiers=self._modifiers, **self._at
        )


async def _if_in_view(target: Element) -> Point | None:
    with suppress(CommandError):
        return await aim(target, enabled=False, may_scroll=False)
    return None


def _sum(point: Point, offset: Point) -> Point:
    return {axis: point[axis] + offset[axis] for axis in "xy"}


def _between(start: Point, end: Point, share: float) -> Point:
    return {axis: start[axis] + (end[axis] - start[axis]) * share for axis in "xy"}
