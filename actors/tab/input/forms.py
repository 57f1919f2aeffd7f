"""Keys, boxes, lists and files. A command fails if the page did not take its change."""

import os

import anyio

from tabwright.actors.tab.input import keyboard
from tabwright.actors.tab.input.drawn_lists import DrawnList
from tabwright.actors.tab.input.elements import Element, find, is_named
from tabwright.actors.tab.input.pointer import aim, press_on
from tabwright.actors.tab.input.read_back import State, read_back, remember
from tabwright.actors.tab.page.refusals import refusal
from tabwright.actors.tab.page.state import PageState
from tabwright.messages.tab_commands import (
    Check,
    OnElement,
    Press,
    Reply,
    Select,
    Uncheck,
    Upload,
)

CHOOSER_SECONDS = 2


async def _control(page: PageState, command: OnElement) -> Element:
    element = await find(page, command)
    return Element(element.frame, await element.call("fields.controlOf"))


async def press(page: PageState, command: Press) -> Reply:
    keys = keyboard.parse_chord(command.key)
    if is_named(command):
        await (await find(page, command)).call("fields.focus")
    elif page.tracer.recording:
        page.tracer.amend(_form=await page.frames.top.world.call("identity.formInFocus"))
    page.committed = True
    for _ in range(command.repeat):
        await keyboard.press(page.channel, keys)
    await page.unless_navigating(lambda: page.frames.top.world.call("tree.nextTask"))
    return {}


async def check(page: PageState, command: Check | Uncheck) -> Reply:
    element, wanted = await _control(page, command), isinstance(command, Check)
    if await element.call("fields.isChecked") != wanted:
        await press_on(page, element)
        still = f"It was clicked, but is still {'un' * wanted}checked."
        return await read_back(
            page, element, lambda state: state["checked"] == wanted, lambda _: still
        )
    return {}


async def select(page: PageState, command: Select) -> Reply:
    element = await _control(page, command)
    values = [command.value] if isinstance(command.value, str) else command.value
    if not await element.call("fields.isNativeList"):
        if not (values and all(values)):
            raise refusal("invalid_params", "Give the label of an option.")
        made = [await DrawnList(page, element).choose(value) for value in values]
        if await page.unless_navigating(lambda: element.call("lists.shows", label=made[-1][0])):
            await remember(page, element, command, made[-1][0])
        return {"selected": [label for label, _ in made]} | made[-1][1]
    await aim(element)
    page.committed = True
    chosen = await element.call("fields.choose", values=values)
    reply = await read_back(
        page,
        element,
        lambda state: state["selected"] == chosen,
        lambda state: f"The page put the list back to {state['selected']}.",
    )
    await remember(page, element, command)
    return {"selected": chosen} | reply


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
