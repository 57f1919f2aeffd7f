"""Reads a field back after an action, and fails if the page did not take the change."""

from collections.abc import Callable
from functools import partial
from typing import Any

import anyio

from tabwright.actors.tab.input.elements import Element
from tabwright.actors.tab.page.refusals import refusal
from tabwright.actors.tab.page.state import PageState
from tabwright.core.deadline import Patience
from tabwright.messages.tab_commands import OnElement, Reply

SECONDS = 0.6
GONE = {"note": "The field left the page at once, so it could not be read back."}

State = dict[str, Any]


async def read_back(
    page: PageState,
    element: Element,
    took: Callable[[State], bool],
    error_message: Callable[[State], str],
) -> Reply:
    """If the field has gone, the reply says that it was not checked."""
    patience = Patience()
    while state := await page.unless_navigating(lambda: element.call("fields.settled")):
        if took(state):
            return {}
        if patience.has_run_out(SECONDS):
            raise refusal("not_applied", error_message(state))
        await anyio.sleep(0.03)
    return GONE


async def remember(page: PageState, element: Element, command: OnElement, label: str = "") -> None:
    """A member's own tab has no reader for its replies."""
    if page.kind == "user":
        note = partial(page.entries.remember, element.frame, element.handle, command, label)
        await page.unless_navigating(note)
