"""Filling in forms. Each command reads the field back, and fails if the page did not take it."""

import os
from collections.abc import Callable
from typing import Any

import anyio

from tabwright.actors.tab import keyboard
from tabwright.actors.tab.elements import Element, find, is_named
from tabwright.actors.tab.page import Page
from tabwright.actors.tab.pointer import aim, press_on
from tabwright.actors.tab.refusals import refusal
from tabwright.messages.controls import (
    Check,
    Fill,
    OnElement,
    Press,
    Reply,
    Select,
    Type,
    Uncheck,
    Upload,
)
from tabwright.messages.masking import MASK

READ_BACK_SECONDS = 0.6
CHOOSER_SECONDS = 2

State = dict[str, Any]


async def _control(page: Page, order: OnElement) -> Element:
    element = await find(page, order)
    return Element(element.frame, await element.call("fields.controlOf"))


async def _read_back(page: Page, element: Element, took: Callable[[State], bool]) -> State | None:
    """The field's state if the page did not take the change. None if it did, or moved on."""
    give_up = anyio.current_time() + READ_BACK_SECONDS
    while state := await page.unless_it_leaves(lambda: element.call("fields.settled")):
        if took(state):
            break
        if anyio.current_time() > give_up:
            refused: State = state
            return refused
        await anyio.sleep(0.03)
    return None


def _holds(value: str, text: str, whole: bool) -> bool:
    """Whether a field has the text, allowing for a mask that adds separators, as in (555) 123."""
    value, text = (" ".join(each.split()) for each in (value, text))
    if not whole and text in value:
        return True
    kept = "".join(c for c in value if c.isalnum() or c in text)
    return value == text or (bool(text) and (kept == text if whole else text in kept))


async def _prepare(page: Page, order: Fill | Type) -> tuple[Element, State]:
    element = await _control(page, order)
    await aim(element)
    field: State = await element.call("fields.prepare", replace=isinstance(order, Fill))
    if field["secret"]:
        page.buffers.keep_secret(order.text)
    page.tracer.amend(text=MASK if field["secret"] else order.text)
    return element, field


def _not_taken(state: State, field: State) -> Exception:
    now = "another value" if field["secret"] else repr(state["value"][:200])
    return refusal("not_applied", f"The page did not take the text as given: the field has {now}.")


async def fill(page: Page, order: Fill) -> Reply:
    element, field = await _prepare(page, order)
    page.committed = True
    if field["picked"]:
        await element.call("fields.pick", text=order.text)
    elif order.text:
        await page.channel.send("Input.insertText", text=order.text)
    else:
        await keyboard.press(page.channel, keyboard.parse_chord("Delete"))
    text = order.text.lower() if field["picked"] else order.text
    if state := await _read_back(
        page,
        element,
        lambda s: _holds(s["value"].lower() if field["picked"] else s["value"], text, True),
    ):
        raise _not_taken(state, field)
    return {}


async def type_text(page: Page, order: Type) -> Reply:
    element, field = await _prepare(page, order)
    text, enter, rest = order.text.replace("\r\n", "\n").partition("\n")
    page.begun = True
    await keyboard.type_text(page.channel, text)

    def took(state: State) -> bool:
        # A row of one-digit boxes passes the focus on, and the rest of the text with it.
        return state["value"] != field["value"] and (
            _holds(state["value"], text, False) or not state["focused"]
        )

    # Checked before Enter, which may well send the text away and clear the field.
    page.committed = not enter
    if text and (state := await _read_back(page, element, took)):
        raise _not_taken(state, field)
    if enter:
        page.committed = not rest
        await keyboard.type_text(page.channel, enter + rest)
        await page.unless_it_leaves(lambda: element.call("fields.settled"))
    return {}


async def press(page: Page, order: Press) -> Reply:
    keys = keyboard.parse_chord(order.key)
    if is_named(order):
        await (await find(page, order)).call("fields.focus")
    page.committed = True
    await keyboard.press(page.channel, keys)
    await page.unless_it_leaves(lambda: page.frames.top.world.call("tree.nextTask"))
    return {}


async def check(page: Page, order: Check | Uncheck) -> Reply:
    element, wanted = await _control(page, order), isinstance(order, Check)
    if await element.call("fields.isChecked") != wanted:
        await press_on(page, element)
        if await _read_back(page, element, lambda state: state["checked"] == wanted):
            raise refusal("not_applied", f"It was clicked, but is still {'un' * wanted}checked.")
    return {}


async def select(page: Page, order: Select) -> Reply:
    element = await _control(page, order)
    await aim(element)
    page.committed = True
    values = [order.value] if isinstance(order.value, str) else order.value
    chosen = await element.call("fields.choose", values=values)
    if state := await _read_back(page, element, lambda state: state["selected"] == chosen):
        raise refusal("not_applied", f"The page put the list back to {state['selected']}.")
    return {"selected": chosen}


async def upload(page: Page, order: Upload) -> Reply:
    files = [os.fspath(await anyio.Path(path).absolute()) for path in order.paths]
    for file in files:
        if not await anyio.Path(file).is_file() or not os.access(file, os.R_OK):
            raise refusal("invalid_params", f"{file} is not a file that can be read.")
    element = await _control(page, order)
    world = element.frame.world
    with world.objects() as group:
        if takes := await element.call("fields.takesFiles"):
            node = {
                "objectId": await world.remote("find.elementOf", group, [{"value": element.handle}])
            }
        else:
            chooser = await _open_chooser(page, element)
            takes = "one" if chooser["mode"] == "selectSingle" else "many"
            node = {"backendNodeId": chooser["backendNodeId"]}
        if takes == "one" and len(files) > 1:
            raise refusal("wrong_element", "This field takes one file.")
        page.committed = True
        await world.channel.send("DOM.setFileInputFiles", files=files, **node)
    return {}


async def _open_chooser(page: Page, element: Element) -> State:
    """Catch the file chooser that a button opens. At other times the user's own still appear."""
    channel, happenings = element.frame.world.channel, page.happenings
    happenings.file_chooser = None
    await channel.send("Page.setInterceptFileChooserDialog", enabled=True)
    try:
        await press_on(page, element)
        await page.until(lambda: happenings.file_chooser, CHOOSER_SECONDS)
    finally:
        channel.post("Page.setInterceptFileChooserDialog", enabled=False)
    if not (chooser := page.happenings.file_chooser) or "backendNodeId" not in chooser:
        raise refusal("wrong_element", "It is no file field, and clicking it opened none.")
    return chooser
