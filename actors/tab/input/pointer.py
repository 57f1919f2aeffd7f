"""Real mouse input, at a point where a hit test finds the element."""

from tabwright.actors.tab.input import keyboard
from tabwright.actors.tab.input.elements import Element, find, find_and_call, is_named
from tabwright.actors.tab.page.frames import Frame
from tabwright.actors.tab.page.refusals import refusal
from tabwright.actors.tab.page.state import PageState
from tabwright.core.errors import CommandError
from tabwright.messages.tab_commands import AtPoint, Click, Hover, Reply, Scroll

DOWNLOAD_SECONDS = 3

_BUTTONS = {"left": 1, "right": 2, "middle": 4}
_DIRECTIONS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}

Point = dict[str, float]


async def _in_tab(frame: Frame, point: Point) -> Point:
    while frame.parent:
        point = await frame.parent.world.call("aim.throughFrame", {"handle": frame.owner, **point})
        frame = frame.parent
    return point


async def locate(
    page: PageState, command: AtPoint, enabled: bool = True
) -> tuple[Element, Point, Reply]:
    """The command's element and point. For a bare point, the reply says what is there."""
    if (command.x is None) != (command.y is None):
        raise refusal("invalid_params", "Give both `x` and `y`.")
    if command.x is None or command.y is None:
        return (element := await find(page, command)), await aim(element, enabled), {}
    point, top = {"x": command.x, "y": command.y}, page.frames.top
    if not is_named(command):
        found = await top.world.call("aim.at", point)
        return Element(top, found["handle"]), point, {"hit": found["hit"]}
    element = await find(page, command)
    return element, await _in_tab(element.frame, await element.call("aim.aimWithin", **point)), {}


async def aim(
    element: Element, enabled: bool = True, for_keys: bool = False, may_scroll: bool = True
) -> Point:
    """A point of the tab at which the element is, with nothing over it in any frame."""

    async def attempt(centre: bool) -> Point:
        point: Point = await element.call(
            "aim.aim", enabled=enabled, centre=centre, forKeys=for_keys, stays=not may_scroll
        )
        return await _in_tab(element.frame, point)

    try:
        return await attempt(centre=False)
    except CommandError:
        if element.frame.parent is None or not may_scroll:
            raise
    # In view within its frame, but not within the tab. Scrolling carries on through the parents.
    return await attempt(centre=True)


async def press_on(page: PageState, element: Element) -> None:
    point = await aim(element)
    await element.call("aim.guard")
    await _press(page, element, point)


async def _press(
    page: PageState,
    element: Element,
    point: Point,
    button: str = "left",
    count: int = 1,
    modifiers: int = 0,
) -> None:
    channel, mouse = page.channel, "Input.dispatchMouseEvent"
    page.committed = True
    # Not awaited: a move alone is delayed until the next frame, but a press flushes it.
    channel.post(mouse, type="mouseMoved", **point)
    for number in range(1, count + 1):
        click = {"button": button, "clickCount": number, "modifiers": modifiers}
        try:
            await channel.send(
                mouse, type="mousePressed", buttons=_BUTTONS[button], **click, **point
            )
            # A click needs its press and its release on one element, so follow that if it moves.
            if number == 1 and (
                moved := await page.unless_navigating(lambda: element.frame.world.call("aim.drift"))
            ):
                point = {"x": point["x"] + moved[0], "y": point["y"] + moved[1]}
        except BaseException:
            channel.post(mouse, type="mouseReleased", **click, **point)  # never leave it held down
            raise
        await channel.send(mouse, type="mouseReleased", **click, **point)
    try:
        download = await page.unless_navigating(lambda: element.frame.world.call("aim.outcome"))
    except CommandError as error:
        page.committed = (
            error.code != "covered"
        )  # the guard blocked a covered click, so it may be repeated
        raise
    if download:
        await page.until(lambda: page.announcements.download, DOWNLOAD_SECONDS)


async def click(page: PageState, command: Click) -> Reply:
    keys, reply = keyboard.modifier_keys(command.modifiers), Reply()
    if command.x is None and command.y is None:
        element, ready = await find_and_call(page, command, "aim.ready")
        point = ready["point"] if ready else await aim(element)
    else:
        (element, point, reply), ready = await locate(page, command), None
    # A bare point is meant whatever comes to be there, a frame included.
    if not ready:
        await element.call("aim.unguard" if reply else "aim.guard")
    with keyboard.held_down(page.channel, keys) as modifiers:
        await _press(page, element, point, command.button, command.count, modifiers)
    return reply


async def hover(page: PageState, command: Hover) -> Reply:
    keys = keyboard.modifier_keys(command.modifiers)
    _, point, reply = await locate(page, command, enabled=False)
    page.committed = True
    with keyboard.held_down(page.channel, keys) as modifiers:
        await page.channel.send(
            "Input.dispatchMouseEvent", type="mouseMoved", modifiers=modifiers, **point
        )
    return reply


async def scroll(page: PageState, command: Scroll) -> Reply:
    element = await find(page, command) if is_named(command) else None
    world = (element.frame if element else page.frames.top).world
    x, y = (way * command.pixels for way in _DIRECTIONS[command.direction])
    page.committed = True
    position: Reply | None = await world.call(
        "aim.scroll", {"handle": element.handle if element else None, "x": x, "y": y}
    )
    if position:
        return position
    # Nothing has a scroll bar. A map or a frame may still answer to the wheel.
    point = await aim(element, enabled=False) if element else await world.call("aim.middle")
    await page.channel.send(
        "Input.dispatchMouseEvent", type="mouseWheel", deltaX=x, deltaY=y, **point
    )
    return {
        "moved": False,
        "note": "Nothing has a scroll bar that way, so only the wheel was turned.",
    }
