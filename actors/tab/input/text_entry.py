"""Puts text into a field, a masked input, an editor or a slider."""

import re
from collections.abc import Awaitable
from functools import partial

import anyio

from tabwright.actors.tab.input import calendars, keyboard
from tabwright.actors.tab.input.elements import Element, find_and_call
from tabwright.actors.tab.input.pointer import aim
from tabwright.actors.tab.input.read_back import SECONDS, State, read_back, remember
from tabwright.actors.tab.page.refusals import refusal
from tabwright.actors.tab.page.state import PageState
from tabwright.core.deadline import Patience
from tabwright.core.errors import CommandError
from tabwright.core.field_text import holds
from tabwright.core.masking import MASK
from tabwright.messages.tab_commands import Fill, Reply, Type

LONGEST_MASKED = 60
SLIDER_PRESSES = 2000


async def fill(page: PageState, command: Fill) -> Reply:
    element, field = await _prepare(page, command)
    text = command.text
    if field["kind"] == "read-only":
        reply = await calendars.pick(page, element, text)
    else:
        page.committed = not command.submit
        page.begun = True
        if field["kind"] == "slider":
            reply = await _slide(page, element, text)
        elif field["kind"] == "editor":
            reply = await _paste(page, element, text)
        else:
            reply = await _insert(page, element, field, text)
    if command.submit:
        page.tracer.step("agent", "press", key="Enter", _form=await _form(page))
        page.committed = True
        await keyboard.press_key(page.channel, "Enter")
        await page.unless_navigating(lambda: page.frames.top.world.call("tree.nextTask"))
    elif field["kind"] != "editor":
        await remember(page, element, command)
    return reply


async def _form(page: PageState) -> object:
    return page.tracer.recording and await page.frames.top.world.call("identity.formInFocus")


async def _prepare(page: PageState, command: Fill | Type) -> tuple[Element, State]:
    replace = isinstance(command, Fill)
    element, ready = await find_and_call(page, command, "fields.ready", replace=replace)
    if not ready:
        element = Element(element.frame, await element.call("fields.controlOf"))
        await aim(Element(element.frame, await element.call("fields.surfaceOf")), for_keys=True)
    field: State = ready or await element.call("fields.prepare", replace=replace)
    if field["secret"]:
        page.buffers.add_secret(command.text)
    page.tracer.amend(text=MASK if field["secret"] else command.text)
    return element, field


def _not_taken(field: State, state: State) -> str:
    now = "another value" if field["secret"] else repr(state["value"][:200])
    return f"The page did not take the text as given: the field has {now}."


async def _replace_selection(page: PageState, text: str) -> None:
    if text:
        await page.channel.send("Input.insertText", text=text)
    else:
        await keyboard.press_key(page.channel, "Delete")


async def _insert(page: PageState, element: Element, field: State, text: str) -> Reply:
    def check() -> Awaitable[Reply]:
        return read_back(
            page, element, lambda state: holds(state["value"], text), partial(_not_taken, field)
        )

    if field["picked"]:
        await element.call("fields.pick", text=text)
        return await check()
    if field["kind"] == "rich":  # an editor selects also what it has not drawn
        await keyboard.press_key(page.channel, "ControlOrMeta+a")
    await _replace_selection(page, text)
    try:
        reply = await check()
    except CommandError as error:
        if error.code != "not_applied" or not text:
            raise
        if field["kind"] == "rich":
            return await _paste(page, element, text)
        if len(text) > LONGEST_MASKED or "\n" in text:
            raise
        # A mask may listen only to keys.
        try:
            await element.call("fields.prepare", replace=True)
        except CommandError:
            raise error from None
        await keyboard.press_key(page.channel, "Backspace")
        await keyboard.type_text(page.channel, text)
        reply = await check()
    if not reply and field["kind"] == "plain" and await calendars.commit(page, element, text):
        return await check()
    return reply


async def _paste(page: PageState, element: Element, text: str) -> Reply:
    """Typing would make an editor indent lines and close brackets."""
    world, channel = element.frame.world, page.channel
    await keyboard.press_key(channel, "ControlOrMeta+a")
    if not (text and await world.call("clipboard.paste", text)):
        await _replace_selection(page, text)
    patience = Patience()
    while True:
        await keyboard.press_key(channel, "ControlOrMeta+a")
        held = await world.call("clipboard.copy")
        if (is_taken := held.split() == text.split()) or patience.has_run_out(SECONDS):
            break
        await anyio.sleep(0.05)
    # Only now: an editor may drop a paste that is under way when the selection moves.
    await keyboard.press_key(channel, "ArrowRight")
    if not is_taken:
        raise refusal("not_applied", f"The editor did not take the text: it has {held[:200]!r}.")
    return {}


async def _slide(page: PageState, element: Element, text: str) -> Reply:
    """By the arrow keys, which every ARIA slider takes."""
    if not re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", text.strip()):
        raise refusal("invalid_params", "A slider takes a number.")
    wanted, now = float(text), (await element.call("fields.settled"))["number"]
    for _ in range(SLIDER_PRESSES):
        if now is None or abs(now - wanted) < 1e-9:
            break
        await keyboard.press_key(page.channel, "ArrowUp" if wanted > now else "ArrowDown")
        before, now = now, (await element.call("fields.settled"))["number"]
        if now == before:  # it may say so only in its next frame
            await anyio.sleep(0.1)
            now = (await element.call("fields.settled"))["number"]
        if now is None or now == before or (now - wanted) * (before - wanted) < 0:
            break
    if now is None or abs(now - wanted) >= 1e-9:
        raise refusal("not_applied", f"The slider does not stop at {text}: it is at {now}.")
    return {}


async def type_text(page: PageState, command: Type) -> Reply:
    element, field = await _prepare(page, command)
    if field["kind"] == "read-only":
        raise refusal("disabled", "The field is read-only.")
    if field["picked"]:
        page.committed = True
        return await _insert(page, element, field, command.text)
    if field["kind"] == "editor":
        page.committed = True
        await keyboard.type_text(page.channel, command.text)
        return {"note": "An editor may add to what is typed, so it was not read back."}
    return await _type(page, element, field, command.text)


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
            reply = await read_back(page, element, partial(took, piece), partial(_not_taken, field))
        elif state := await page.unless_navigating(lambda: element.call("fields.settled")):
            field["value"] = state["value"]
        elif number < len(pieces):
            raise refusal("not_applied", "Enter took the field away, so the rest was not typed.")
    return reply
