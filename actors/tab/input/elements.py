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

PATIENCE_SECONDS = 1.5
"""Enough for an animation or a re-render, while a real obstacle is still a prompt error."""


@dataclass(frozen=True)
class Element:
    frame: Frame
    handle: int
    visible: bool = True

    async def call(self, name: str, **more: object) -> Any:
        return await self.frame.world.call(
            name, {"handle": self.handle, **more} if more else self.handle
        )


def is_named(order: OnElement) -> bool:
    return order.ref is not None or order.selector is not None


async def find(page: PageState, order: OnElement, strict: bool = True) -> Element:
    element = await _named(page, order, strict)
    if page.tracer.recording and page.tracer.agent_is_acting:
        page.tracer.amend(_control=await element.call("identity.byHandle"))
    return element


async def at_once(
    page: PageState, order: OnElement, name: str, **more: object
) -> tuple[Element, dict[str, Any] | None]:
    """Find the element and, in the top document, also call `name` on it.

    Calls are most of an action's time, so where it can, one call does both.
    """
    top = page.frames.top
    is_plain = order.selector is not None and order.ref is None and not page.tracer.recording
    if is_plain and (done := await top.world.call(name, {"selector": order.selector, **more})):
        return Element(top, done["handle"]), done
    if (element := await find(page, order)).frame.parent:
        return element, None
    done = await element.frame.world.call(name, {"handle": element.handle, **more})
    return Element(element.frame, done["handle"]), done


async def _named(page: PageState, order: OnElement, strict: bool) -> Element:
    if (order.ref is None) == (order.selector is None):
        raise refusal("invalid_params", "Name one element, by `ref` or by `selector`.")
    if order.selector is not None:
        return await require(page, order.selector, strict)
    if not (number := re.fullmatch(r"(?:@|ref=)?([0-9]{1,15})", str(order.ref).strip())):
        raise refusal("invalid_params", f"{order.ref!r} is not a ref. Give CSS as `selector`.")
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


async def patiently(page: PageState, attempt: Callable[[], Awaitable[T]], acts: bool = True) -> T:
    """Try again for a moment while the page may still be getting ready, and nothing was done."""
    give_up = anyio.current_time() + PATIENCE_SECONDS
    while True:
        late = anyio.current_time() > give_up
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
