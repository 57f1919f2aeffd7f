"""Finding the element that a command names, in whichever frame it is."""

import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

import anyio

from tabwright import cdp
from tabwright.actors.tab.page.frames import Frame
from tabwright.actors.tab.page.hidden_nodes import reveal_roots
from tabwright.actors.tab.page.refusals import refusal
from tabwright.actors.tab.page.state import PageState
from tabwright.core.errors import CommandError, Trait, has_trait
from tabwright.messages.tab_commands import OnElement

T = TypeVar("T")

RETRY_SECONDS = 1.5
"""Long enough for an animation or a re-render, short enough that a real failure is prompt."""


@dataclass(frozen=True)
class Element:
    frame: Frame
    handle: int
    visible: bool = True

    async def call(self, name: str, **more: object) -> Any:
        return await self.frame.world.call(
            name, {"handle": self.handle, **more} if more else self.handle
        )


def is_named(command: OnElement) -> bool:
    return command.ref is not None or command.selector is not None


async def find(page: PageState, command: OnElement, strict: bool = True) -> Element:
    element = await find_named(page, command, strict)
    if page.tracer.recording and page.tracer.agent_is_acting:
        page.tracer.amend(**await element.call("identity.traced"))
    return element


async def find_and_call(
    page: PageState, command: OnElement, name: str, **more: object
) -> tuple[Element, dict[str, Any] | None]:
    """Find the element and, in the top document, also call `name` on it.

    Round trips to the page are most of an action's time, so one call does both where it can.
    """
    top = page.frames.top
    is_plain = command.selector is not None and command.ref is None and not page.tracer.recording
    if is_plain and (done := await top.world.call(name, {"selector": command.selector, **more})):
        return Element(top, done["handle"]), done
    if (element := await find(page, command)).frame.parent:
        return element, None
    done = await element.frame.world.call(name, {"handle": element.handle, **more})
    return Element(element.frame, done["handle"]), done


async def find_named(page: PageState, command: OnElement, strict: bool = True) -> Element:
    if (command.ref is None) == (command.selector is None):
        raise refusal("invalid_params", "Name one element, by `ref` or by `selector`.")
    if command.selector is not None:
        return await require(page, command.selector, strict)
    if not (number := re.fullmatch(r"(?:@|ref=)?([0-9]{1,15})", str(command.ref).strip())):
        raise refusal("invalid_params", f"{command.ref!r} is not a ref. Give CSS as `selector`.")
    frame = page.refs.frame_of(int(number[1]))
    return Element(frame, await frame.world.call("find.byRef", int(number[1])))


async def require(page: PageState, selector: str, strict: bool = False) -> Element:
    if element := await search(page, selector, strict):
        return element
    raise refusal("element_not_found", f"Nothing matches {selector!r}.")


async def search(page: PageState, selector: str, strict: bool = False) -> Element | None:
    """The top document comes first. Closed shadow roots come last, as finding them is slow."""

    async def in_frame(frame: Frame) -> Element | None:
        found = await frame.world.call("find.bySelector", {"selector": selector, "strict": strict})
        return Element(frame, **found) if found else None

    top = page.frames.top
    if element := await in_frame(top):
        return element
    frames = await page.frames.below(top)
    for frame, closed in [*((f, False) for f in frames), *((f, True) for f in (top, *frames))]:
        with suppress(cdp.CdpError, cdp.Disconnected):
            if closed:
                await reveal_roots(frame.world)
            if element := await in_frame(frame):
                return element
    return None


async def with_retries(
    page: PageState, attempt: Callable[[], Awaitable[T]], acts: bool = True
) -> T:
    """Retry briefly while the element is not ready, unless input has already reached the page."""
    deadline = anyio.current_time() + RETRY_SECONDS
    while True:
        late = anyio.current_time() > deadline
        try:
            return await attempt()
        except CommandError as error:
            if (
                late
                or (acts and (page.begun or page.committed))
                or not has_trait(error.code, Trait.ELEMENT_NOT_READY)
            ):
                raise
        except cdp.CdpError:  # the document was replaced under us
            if late or (acts and (page.begun or page.committed)):
                raise
        await anyio.sleep(0.05)
        page.catch_up()
