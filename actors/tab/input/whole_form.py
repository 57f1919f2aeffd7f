"""`fill_form`: sets controls of any kind in turn, and then reads them all back."""

import json
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from tabwright.actors.tab.input import forms, text_entry
from tabwright.actors.tab.input.elements import Element, find_named, with_retries
from tabwright.actors.tab.input.read_back import remember
from tabwright.actors.tab.page.refusals import refusal
from tabwright.actors.tab.page.state import PageState
from tabwright.core.errors import CommandError
from tabwright.messages import tab_commands as c

_TRUTH = {
    "true": True,
    "yes": True,
    "on": True,
    "1": True,
    "false": False,
    "no": False,
    "off": False,
    "0": False,
}


async def fill_form(page: PageState, command: c.FillForm) -> c.Reply:
    if any((field.ref is None) == (field.selector is None) for field in command.fields):
        raise refusal("invalid_params", "Give each of `fields` a `ref` or a `selector`.")
    earlier, notes, last = await page.entries.undone(), [], None
    for done, field in enumerate(command.fields):
        page.begun = page.committed = False
        try:
            last, reply = await with_retries(page, partial(_set, page, command.tab, field))
        except CommandError as error:
            page.committed = False
            message = f"{_name(field)}: {error.message} The {done} before it were set."
            raise CommandError(error.code, message, error.hint) from None
        notes += [f"{_name(field)}: {reply['note']}"] if "note" in reply else []
    page.begun = True
    if last:  # a page checks a field when it is left
        await page.unless_navigating(partial(last.call, "fields.blur"))
    undone = await page.entries.undone()
    own = {(field.ref, field.selector) for field in command.fields}
    if lost := [each for each in undone if (each.get("ref"), each.get("selector")) in own]:
        listed = "; ".join(f"{e.get('selector') or e['ref']} has {e['value']!r}" for e in lost)
        raise refusal(
            "not_applied", f"All were set, and the page has since changed some: {listed}."
        )
    more = {"note": " ".join(notes), "reverted": earlier + undone}
    return {"filled": len(command.fields)} | {key: value for key, value in more.items() if value}


def _name(field: c.FormField) -> str:
    return field.selector or f"Ref {field.ref}"


async def _set(page: PageState, tab: str, field: c.FormField) -> tuple[Element, c.Reply]:
    named: dict[str, Any] = {"tab": tab, "ref": field.ref, "selector": field.selector}
    element, value = await find_named(page, c.OnElement(**named)), field.value
    element = Element(element.frame, await element.call("fields.controlOf"))
    kind = await element.call("fields.kindOf")
    text = value if isinstance(value, str) else json.dumps(value)

    async def take(
        action: Callable[[PageState, Any], Awaitable[c.Reply]], step: c.Action, **detail: object
    ) -> c.Reply:
        page.tracer.step("agent", type(step).__name__.lower(), **detail)
        return await action(page, step)

    if kind == "file":
        raise refusal("wrong_element", "A file field takes `upload`.")
    if kind == "box":
        if (wanted := _TRUTH.get(text.casefold())) is None:
            raise refusal("invalid_params", "A box or a radio button takes true or false.")
        reply = await take(forms.check, step := (c.Check if wanted else c.Uncheck)(**named))
        await remember(page, element, step)
        return element, reply
    if kind == "list" or isinstance(value, list) or (kind == "autocomplete" and text):
        chosen = value if isinstance(value, list) else text
        try:
            return element, await take(forms.select, c.Select(**named, value=chosen), value=chosen)
        except CommandError as error:
            if kind != "autocomplete" or isinstance(value, list) or error.code != "no_such_option":
                raise
            page.tracer.amend(error=error.code)
        await take(text_entry.fill, c.Fill(**named, text=text))
        return element, {"note": "No option fits, so it was only typed."}
    return element, await take(text_entry.fill, c.Fill(**named, text=text))
