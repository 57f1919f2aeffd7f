"""Date pickers that a page draws itself."""

import datetime
import re

import anyio

from tabwright.actors.tab.input import keyboard
from tabwright.actors.tab.input.elements import Element
from tabwright.actors.tab.input.pointer import press_on
from tabwright.actors.tab.input.read_back import read_back
from tabwright.actors.tab.page.refusals import refusal
from tabwright.actors.tab.page.state import PageState
from tabwright.core.deadline import Patience
from tabwright.core.errors import CommandError, Trait, has_trait
from tabwright.messages.tab_commands import Reply

OPEN_SECONDS = 1.5
MOST_MONTHS = 240

_DATE = re.compile(r"(?=.*\d{4})\W*\w{1,9}[-/., ]+\w{1,9}[-/., ]+\d{1,4}\b.{0,12}")


async def commit(page: PageState, element: Element, text: str) -> bool:
    """A picker reads a typed date only once its field is left. False if this is no picker."""
    if not (_DATE.fullmatch(text) and await element.call("calendar.isOpen")):
        return False
    await keyboard.press_key(page.channel, "Tab")
    await element.call("fields.blur")
    return True


async def pick(page: PageState, field: Element, text: str) -> Reply:
    """For a field that cannot be typed in: open its calendar, turn to the month, click the day."""
    try:
        date = datetime.date.fromisoformat(text.strip())
    except ValueError:
        message = "The field is read-only. If it opens a calendar, give a date as 2026-03-31."
        raise refusal("disabled", message) from None
    await press_on(page, field)
    wanted, left = {"year": date.year, "month": date.month, "day": date.day}, None
    patience = Patience()
    while left != 0:
        step = await field.call("calendar.nextClick", **wanted)
        is_late = patience.has_run_out(OPEN_SECONDS)
        if step and (step["handle"] is None or abs(step["ahead"]) > MOST_MONTHS):
            raise refusal("not_applied", f"The calendar does not offer {date}.")
        if (
            step
            and step["ahead"] != left
            and await _clicked(page, Element(field.frame, step["handle"]), is_late)
        ):
            left, patience = step["ahead"], Patience()
        elif is_late:
            message = (
                "The calendar does not turn."
                if step
                else "The field is read-only, and opens no calendar."
            )
            raise refusal("not_applied" if step else "disabled", message)
        else:
            await anyio.sleep(0.02)
    values = []

    def took(state: dict[str, str]) -> bool:
        values.append(state["value"])
        return date.day in map(int, re.findall(r"\d+", state["value"]))

    reply = await read_back(page, field, took, lambda state: f"The field has {state['value']!r}.")
    return reply or {"value": values[-1]}


async def _clicked(page: PageState, element: Element, is_last_try: bool) -> bool:
    """A calendar that is sliding into place is not ready."""
    try:
        await press_on(page, element)
    except CommandError as error:
        if is_last_try or not has_trait(error.code, Trait.ELEMENT_NOT_READY):
            raise
        return False
    return True
