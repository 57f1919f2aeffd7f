"""Performs a recipe's steps with real input, in a tab that is confined to reading."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

import anyio
from msgspec.structs import replace

from tabwright.core.deadline import Patience
from tabwright.core.errors import CommandError, Trait, has_trait
from tabwright.extraction.driver import PageDriver
from tabwright.extraction.read.parameters import (
    NoSuchOption,
    no_such_option,
    options_named,
    typed_part,
)
from tabwright.messages.base import Value
from tabwright.messages.recipe import Action, Option, Step

T = TypeVar("T")

APPEAR_SECONDS = 3
REACT_SECONDS = 1.5
FRAME_DEPTH = 3

_MARKED = "[data-tabwright-step]"
_ENTERS = ("fill", "select")


class StepFailed(CommandError):
    cause = ""
    """The code of the action's own error."""


class Control(Value, frozen=True):
    """A control, as `identify` in `js/navigate/controls.js` describes it."""

    selector: str
    name: str
    asks: bool
    writes: bool
    secret: bool

    def step(self, action: Action, text: str = "", is_query: bool = False) -> Step:
        return Step(action, self.selector, self.name, text, is_query, self.asks)


class FrameSize(Value, frozen=True):
    text: int
    shadow_text: int
    frames: list[str]


async def frame_sizes(tab: PageDriver) -> dict[tuple[str, ...], FrameSize]:
    """The amount of text in the page and in each visible frame, from the top down."""
    found, waiting, before = {}, [tuple[str, ...]()], (tab.frame, tab.shadows)
    while waiting:
        tab.frame, tab.shadows = waiting.pop(0), True
        with anyio.move_on_after(APPEAR_SECONDS + 1), suppress(CommandError):
            found[tab.frame] = size = await tab.invoke(
                "navigate/steps.js", "frameSize", None, FrameSize
            )
            waiting += [(*tab.frame, s) for s in size.frames if len(tab.frame) < FRAME_DEPTH]
    tab.frame, tab.shadows = before
    return found


async def in_any_frame(tab: PageDriver, find: Callable[[], Awaitable[T | None]]) -> T | None:
    """Look for a control in one frame after another. The tab stays in the frame that has it."""
    tab.frame = ()
    if control := await find():
        return control
    for frame, size in (await frame_sizes(tab)).items():
        tab.frame, tab.shadows = frame, tab.shadows or size.shadow_text > 0
        if control := await find():
            return control
    tab.frame = ()
    return None


async def clear_banner(tab: PageDriver, home: str, function: str = "clear") -> bool:
    await tab.page.confine(home, asks=False)
    frame, tab.frame = tab.frame, ()
    try:
        cleared = await tab.invoke("navigate/banners.js", function, None, bool)
    finally:
        tab.frame = frame
    await tab.page.confine(home, asks=True)  # the page may go on loading
    return cleared


async def take_step(
    tab: PageDriver, home: str, step: Step, query: str | None, for_write: bool = False
) -> None:
    """Returns once the input is sent, without waiting for the page to react.

    With `for_write`, it may type a password, or use a control that is named for a change.
    """
    if step.is_query:
        is_cut = step.partly and step.action == "fill"
        step = replace(step, text=typed_part(query or "") if is_cut else query or "")
    text = step.text
    if step.first and not step.among:
        await _await_results(tab)
    if step.action == "scroll" and not step.selector:
        await tab.page.confine(home, step.asks)
        await tab.page.act("scroll", None, text)
        return
    for last_try in (False, True):
        control = await mark(tab, step)
        if (control.writes or control.secret) and not for_write:
            raise step_failed(step, "it would change something")
        if (
            for_write
            and step.name
            and control.name != step.name
            and step.action in _ENTERS
            and not step.row
        ):
            raise step_failed(step, f"the control is now called {control.name!r}")
        if step.action == "select" and (step.argument or step.is_query):
            text = await _option_value(tab, step)
        await tab.invoke("dom/stillness.js", "resetChanges", None, type(None))
        await tab.page.confine(home, step.asks)
        try:
            await tab.page.act(step.action, _MARKED, text)
            if step.action == "fill":
                # Some boxes react only to key events, and typing would search for every prefix.
                await tab.page.act("press", None, "Shift")
            break
        except CommandError as error:
            if error.code == "no_such_option" and (step.argument or step.is_query):
                raise _not_offered(step, error.message) from None
            if not (
                has_trait(error.code, Trait.ELEMENT_UNUSABLE) or error.code == "no_such_option"
            ):
                raise
            if (
                last_try
                or not has_trait(error.code, Trait.ELEMENT_OBSTRUCTED)
                or not await clear_banner(tab, home)
            ):
                raise step_failed(step, error.message.rstrip("."), error.code) from None
    if tab.frame:  # the next step searches from the top frame, and must not find this mark
        with suppress(CommandError):
            await tab.invoke("navigate/steps.js", "unmark", None, type(None))


async def await_reaction(
    tab: PageDriver, quiet: float, step: Step | None, eager: bool = False
) -> None:
    """Wait for the page to react to a step. `eager` waits less, for when another wait follows."""
    typed = step and step.action == "fill"
    await tab.changes_within((0 if typed else 0.3) if eager else REACT_SECONDS)
    await tab.settle(quiet)


async def get_past_banner(tab: PageDriver, home: str, quiet: float, query: str | None) -> bool:
    """Clear, or else accept, a cookie banner that may hide the data. True if there was one.

    A search never accepts, since its data may be missing only because it found nothing.
    """
    if tried := await clear_banner(tab, home) or (
        not query and await clear_banner(tab, home, "accept")
    ):
        await await_reaction(tab, quiet, None, eager=True)
    return tried


async def mark(tab: PageDriver, step: Step, seconds: float = APPEAR_SECONDS) -> Control:
    patience = Patience()
    find = partial(tab.invoke_optional, "navigate/steps.js", "mark", step, Control)
    while not (control := await in_any_frame(tab, find)):
        # A choice is given up sooner, as it is usually the argument that is wrong.
        is_idle = (step.among or step.row or step.first) and not (await tab.where()).pending
        if patience.has_run_out(seconds / 2 if is_idle else seconds):
            raise await _not_found(tab, step)
        await anyio.sleep(0.1)
    return control


async def _not_found(tab: PageDriver, step: Step) -> CommandError:
    """It is the argument that is wrong, if the page has its like."""
    if step.is_query or step.first:
        return _not_offered(step, "The page offers nothing, or nothing that is plainly it.")
    if step.among or step.row:
        offered, fitting = await tab.invoke(
            "navigate/steps.js", "alternatives", step, tuple[list[str], list[str]]
        )
        if step.among and (offered or step.partly):
            return no_such_option(step.argument, step.text, fitting or offered, len(fitting))
        if step.row and (offered or (await tab.facts()).empty) and len(fitting) != 1:
            count = f"{len(fitting)} rows hold" if fitting else "No row holds"
            return CommandError(
                "invalid_request" if fitting else "not_found",
                f"{count} {step.row.text[:80]!r} for `{step.row.argument}`.",
                "Give a value that one row has. Further pages of the list are not looked at.",
                (await tab.facts()).debug,
            )
    return step_failed(step, "the page has no such control, or several")


def _not_offered(step: Step, why: str) -> CommandError:
    if step.argument:
        error = NoSuchOption(
            "invalid_request", f"`{step.argument}`: {why}", "Give one of its options."
        )
        error.name = step.argument
        return error
    message = f"There is nothing to {step.action} for this query. {why}"
    return CommandError(
        "no_results", message, "Check in a browser that the site has anything for it."
    )


async def _await_results(tab: PageDriver) -> None:
    """The first of a list that is yet to be replaced, or of mere suggestions, is not a result."""
    await tab.changes_within(0.5)
    await tab.settle(0.2)
    if (facts := await tab.facts()).empty:
        raise CommandError(
            "not_found", f"The page says {facts.empty!r}.", "Try another query.", facts.debug
        )


async def options_at(tab: PageDriver, selector: str) -> tuple[Option, ...]:
    return await tab.invoke("navigate/choices.js", "optionsAt", selector, tuple[Option, ...])


async def _option_value(tab: PageDriver, step: Step) -> str:
    """A list that depends on an earlier step may be filled in late."""
    if (
        await tab.invoke_optional("navigate/choices.js", "nativeOptions", _MARKED, list[Option])
        is None
    ):
        return step.text
    while not (found := options_named(options := await options_at(tab, _MARKED), step.text)):
        if not await tab.changes_within(0.3) and await tab.page.settle(0, 0.2):
            break
        await tab.await_quiet(0.1, APPEAR_SECONDS)
        if options == await options_at(tab, _MARKED):
            break
    if len(found) != 1 and step.is_query:
        raise _not_offered(step, "It is not one of the list's options.")
    if len(found) != 1:
        raise no_such_option(step.argument, step.text, (o.label for o in options), len(found))
    return found[0].value or ""


def step_failed(step: Step, why: str, cause: str = "") -> StepFailed:
    error = StepFailed(
        "site_changed",
        f"The step to {step.action} {step.name or step.argument or step.selector!r} failed: {why}.",
        "If the site has changed, teach it again.",
    )
    error.cause = cause
    return error
