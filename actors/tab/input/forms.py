"""Filling in forms. Each command reads the field back, and fails if the page did not take it."""

import os
import re
from collections.abc import Callable
from functools import partial
from typing import Any

import anyio

from tabwright.actors.tab.input import keyboard
from tabwright.actors.tab.input.elements import Element, find, find_and_call, is_named
from tabwright.actors.tab.input.pointer import aim, press_on
from tabwright.actors.tab.page.refusals import refusal
from tabwright.actors.tab.page.state import PageState
from tabwright.core.field_text import holds
from tabwright.core.masking import MASK
from tabwright.messages.tab_commands import (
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

READ_BACK_SECONDS = 0.6
CHOOSER_SECONDS = 2

State = dict[str, Any]


async def _control(page: PageState, command: OnElement) -> Element:
    element = await find(page, command)
    return Element(element.frame, await element.call("fields.controlOf"))


async def _read_back(
    page: PageState,
    element: Element,
    took: Callable[[State], bool],
    error_message: Callable[[State], str],
) -> Reply:
    """Fail unless the page takes the change. If the field has gone, say that it was not checked."""
    deadline = anyio.current_time() + READ_BACK_SECONDS
    while state := await page.unless_navigating(lambda: element.call("fields.settled")):
        if took(state):
            return {}
        if anyio.current_time() > deadline:
            raise refusal("not_applied", error_message(state))
        await anyio.sleep(0.03)
    return {"note": "The field left the page at once, so it could not be read back."}


async def _prepare(page: PageState, command: Fill | Type) -> tuple[Element, State]:
    replace = isinstance(command, Fill)
    element, ready = await find_and_call(page, command, "fields.ready", replace=replace)
    if not ready:
        element = Element(element.frame, await element.call("fields.controlOf"))
        await aim(element, for_keys=True)
    field: State = ready or await element.call("fields.prepare", replace=replace)
    if field["secret"]:
        page.buffers.add_secret(command.text)
    page.tracer.amend(text=MASK if field["secret"] else command.text)
    return element, field


def _not_taken(field: State, state: State) -> str:
    now = "another value" if field["secret"] else repr(state["value"][:200])
    return f"The page did not take the text as given: the field has {now}."


async def write(page: PageState, command: Fill | Type) -> Reply:
    element, field = await _prepare(page, command)
    if isinstance(command, Type) and not field["picked"]:
        return await _type(page, element, field, command.text)
    page.committed = True
    if field["picked"]:
        await element.call("fields.pick", text=command.text)
    elif command.text:
        await page.channel.send("Input.insertText", text=command.text)
    else:
        await keyboard.press(page.channel, keyboard.parse_chord("Delete"))
    return await _read_back(
        page,
        element,
        lambda state: holds(state["value"], command.text),
        partial(_not_taken, field),
    )


async def _type(page: PageState, element: Element, field: State, text: str) -> Reply:
    """Type line by line, since Enter may submit the text and clear the field."""

    def took(line: str, state: State) -> bool:
        # A row of one-digit boxes passes the focus on, and the rest of the text with it.
        return state["value"] != field["value"] and holds(
            state["value"], line[:1] if field["oneDigit"] else line, False
        )

    page.begun, reply = True, {}
    pieces = re.findall(r"\n|[^\n]+", text.replace("\r\n", "\n"))
    for number, piece in enumerate(pieces, 1):
        page.committed = number == len(pieces) and piece == "\n"
        await keyboard.type_text(page.channel, piece)
        page.committed = number == len(pieces)
        if piece != "\n":
            reply = await _read_back(
                page, element, partial(took, piece), partial(_not_taken, field)
            )
        elif state := await page.unless_navigating(lambda: element.call("fields.settled")):
            field["value"] = state["value"]
        elif number < len(pieces):
            raise refusal("not_applied", "Enter took the field away, so the rest was not typed.")
    return reply


async def press(page: PageState, command: Press) -> Reply:
    keys = keyboard.parse_chord(command.key)
    if is_named(command):
        await (await find(page, command)).call("fields.focus")
    elif page.tracer.recording:
        page.tracer.amend(_form=await page.frames.top.world.call("identity.formInFocus"))
    page.committed = True
    await keyboard.press(page.channel, keys)
    await page.unless_navigating(lambda: page.frames.top.world.call("tree.nextTask"))
    return {}


async def check(page: PageState, command: Check | Uncheck) -> Reply:
    element, wanted = await _control(page, command), isinstance(command, Check)
    if await element.call("fields.isChecked") != wanted:
        await press_on(page, element)
        still = f"It was clicked, but is still {'un' * wanted}checked."
        return await _read_back(
            page, element, lambda state: state["checked"] == wanted, lambda _: still
        )
    return {}


async def select(page: PageState, command: Select) -> Reply:
    element = await _control(page, command)
    await aim(element)
    page.committed = True
    values = [command.value] if isinstance(command.value, str) else command.value
    chosen = await element.call("fields.choose", values=values)
    return {"selected": chosen} | await _read_back(
        page,
        element,
        lambda state: state["selected"] == chosen,
        lambda state: f"The page put the list back to {state['selected']}.",
    )


async def upload(page: PageState, command: Upload) -> Reply:
    files = [os.fspath(await anyio.Path(path).absolute()) for path in command.paths]
    for file in files:
        if not await anyio.Path(file).is_file() or not os.access(file, os.R_OK):
            raise refusal("invalid_params", f"{file} is not a file that can be read.")
    element = await _control(page, command)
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


async def _open_chooser(page: PageState, element: Element) -> State:
    """Intercept the file chooser that a click opens. The user's own choosers still appear later."""
    channel, announcements = element.frame.world.channel, page.announcements
    announcements.file_chooser = None
    await channel.send("Page.setInterceptFileChooserDialog", enabled=True)
    try:
        await press_on(page, element)
        await page.until(lambda: announcements.file_chooser, CHOOSER_SECONDS)
    finally:
        channel.post("Page.setInterceptFileChooserDialog", enabled=False)
    if not (chooser := page.announcements.file_chooser) or "backendNodeId" not in chooser:
        raise refusal("wrong_element", "It is no file field, and clicking it opened none.")
    return chooser
