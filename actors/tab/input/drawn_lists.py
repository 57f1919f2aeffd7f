"""Chooses from a list that a page draws itself, as a person would: open it, look, and click."""

import json
import re
from contextlib import suppress
from typing import Any

import anyio

from tabwright.actors.tab.input import keyboard
from tabwright.actors.tab.input.elements import Element
from tabwright.actors.tab.input.pointer import press_on
from tabwright.actors.tab.input.read_back import GONE, SECONDS
from tabwright.actors.tab.page.refusals import refusal
from tabwright.actors.tab.page.state import PageState
from tabwright.core.deadline import Patience
from tabwright.core.errors import CommandError, Trait, has_trait
from tabwright.messages.tab_commands import Reply

OPEN_SECONDS = 0.4
SUGGEST_SECONDS = 1.5
LOAD_SECONDS = 6
LABELS_LISTED = 20

Sight = dict[str, Any]


class DrawnList:
    def __init__(self, page: PageState, control: Element) -> None:
        self._page, self._control = page, control
        self._seen: dict[str, None] = {}
        self._typed_over: tuple[Element, str] | None = None

    async def choose(self, value: str) -> tuple[str, Reply]:
        """The option's label, and what to add to the reply."""
        page, control = self._page, self._control
        if not await control.call("lists.begin"):
            raise refusal("wrong_element", "It is no list, combobox or field with suggestions.")
        sight = await self._look(value)
        if not sight["labels"] or (
            sight["option"] is None and await control.call("lists.isCollapsed")
        ):
            await press_on(page, Element(control.frame, await control.call("lists.opener")))
            is_typed_in = await control.call("lists.filter") == control.handle
            sight = await self._await(value, 0.1 if is_typed_in else OPEN_SECONDS, "labels")
        page.begun = True
        if sight["option"] is None and (field := await control.call("lists.filter")):
            sight = await self._by_typing(Element(control.frame, field), value)
        if sight["option"] is None:
            sight = await self._by_scrolling(value)
        if sight["option"] is None:
            raise await self._given_up(value, sight)
        if sight["is_chosen"]:
            return sight["labels"][0], {}
        return await self._click(value, sight)

    async def _look(self, value: str, loosely: bool = False) -> Sight:
        sight: Sight = await self._control.call("lists.look", value=value, loosely=loosely)
        self._seen |= dict.fromkeys(sight["labels"])
        return sight

    async def _await(self, value: str, seconds: float, wanted: str) -> Sight:
        """Longer while the page waits for an answer."""
        patience = Patience()
        while not (sight := await self._look(value))[wanted]:
            self._page.catch_up()
            if patience.has_run_out(LOAD_SECONDS if self._page.progress.requests else seconds):
                break
            await anyio.sleep(0.03)
        return sight

    async def _by_typing(self, field: Element, value: str) -> Sight:
        """A label such as "Paris, France" may be found only by its start."""
        for text in dict.fromkeys([value, re.split(r"\s*[,(]", value)[0] or value]):
            before = await field.call("fields.prepare", replace=True)
            self._typed_over = self._typed_over or (field, before["value"])
            await self._page.channel.send("Input.insertText", text=text[:-1])
            await keyboard.type_text(self._page.channel, text[-1:])
            if (sight := await self._await(value, SUGGEST_SECONDS, "option"))["labels"]:
                break
        return sight if sight["option"] is not None else await self._look(value, loosely=True)

    async def _by_scrolling(self, value: str) -> Sight:
        sight, to_start = await self._await(value, OPEN_SECONDS, "labels"), True
        while sight["option"] is None and await self._control.call(
            "lists.scroll", toStart=to_start
        ):
            sight, to_start = await self._look(value), False
        return sight if sight["option"] is not None else await self._look(value, loosely=True)

    async def _click(self, value: str, sight: Sight) -> tuple[str, Reply]:
        page, control = self._page, self._control
        patience = Patience()
        while True:
            try:
                await press_on(page, Element(control.frame, sight["option"]))
                break
            except CommandError as error:  # the list may be sliding open, or be drawn anew
                if patience.has_run_out(SUGGEST_SECONDS) or not has_trait(
                    error.code, Trait.ELEMENT_NOT_READY
                ):
                    raise
            await anyio.sleep(0.05)
            again = await self._look(value, loosely=True)
            sight = sight if again["option"] is None else again
        label, patience = sight["labels"][0], Patience()
        about = {"option": sight["option"], "label": label, "wasTyped": bool(self._typed_over)}
        while not (
            is_taken := await page.unless_navigating(lambda: control.call("lists.isTaken", **about))
        ):
            if is_taken is None:
                return label, GONE
            if patience.has_run_out(SECONDS):
                raise refusal(
                    "not_applied",
                    f"{label!r} was clicked, and the list does not show it as chosen.",
                )
            await anyio.sleep(0.03)
        return label, {}

    async def _given_up(self, value: str, sight: Sight) -> CommandError:
        """Leaves the list as it was."""
        if self._typed_over:
            field, text = self._typed_over
            with suppress(CommandError):
                await field.call("fields.prepare", replace=True)
                await keyboard.press_key(self._page.channel, "Backspace")
                await self._page.channel.send("Input.insertText", text=text)
        # With no list open, Escape would close the dialog that the field is in.
        if sight["labels"] and await self._control.call("lists.isExpanded"):
            await keyboard.press_key(self._page.channel, "Escape")
        labels = sight["labels"] or list(self._seen)
        listed = ", ".join(
            json.dumps(label, ensure_ascii=False) for label in labels[:LABELS_LISTED]
        )
        shown = (
            f"The list has {listed}{', and more' * bool(labels[LABELS_LISTED:])}."
            if labels
            else "No options came."
        )
        return refusal("no_such_option", f"{value!r} is not plainly one option. {shown}")
