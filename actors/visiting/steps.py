"""Taking a step, as a person would, in a tab that may only read."""

from contextlib import suppress

import anyio

from tabwright.actors.reading.borrowed import BorrowedTab
from tabwright.messages import controls as c
from tabwright.messages.base import Value
from tabwright.messages.errors import CommandError
from tabwright.messages.page import Confine
from tabwright.messages.recipe import Action, Step

APPEAR_SECONDS = 3
REACT_SECONDS = 1.5
FRAME_DEPTH = 3

_MARKED = "[data-tabwright-step]"
_IN_THE_WAY = ("covered", "not_visible")
_UNFIT = (*_IN_THE_WAY, "disabled", "not_applied", "wrong_element", "element_not_found", "detached")


class Control(Value, frozen=True):
    """What `js/control/identity.js` says of one."""

    selector: str
    name: str
    asks: bool
    writes: bool
    secret: bool

    def step(self, action: Action, text: str = "", is_query: bool = False) -> Step:
        return Step(action, self.selector, self.name, text, is_query, self.asks)


class Survey(Value, frozen=True):
    text: int
    shadow_text: int
    frames: list[str]


async def surveys(tab: BorrowedTab) -> dict[tuple[str, ...], Survey]:
    """Of the page and of each frame that it shows, from the top down."""
    found, waiting, before = {}, [tuple[str, ...]()], (tab.frame, tab.shadows)
    while waiting:
        tab.frame, tab.shadows = waiting.pop(0), True
        with anyio.move_on_after(APPEAR_SECONDS + 1), suppress(CommandError):
            found[tab.frame] = survey = await tab.invoke("steps.js", "survey", None, Survey)
            waiting += [(*tab.frame, s) for s in survey.frames if len(tab.frame) < FRAME_DEPTH]
    tab.frame, tab.shadows = before
    return found


async def anywhere(tab: BorrowedTab, function: str, argument: object) -> Control | None:
    """Ask `js/steps.js` for a control in one frame after another. The tab stays in that frame."""
    tab.frame = ()
    if control := await tab.maybe("steps.js", function, argument, Control):
        return control
    for frame, survey in (await surveys(tab)).items():
        tab.frame, tab.shadows = frame, tab.shadows or survey.shadow_text > 0
        if control := await tab.maybe("steps.js", function, argument, Control):
            return control
    tab.frame = ()
    return None


async def clear_banner(tab: BorrowedTab, home: str, function: str = "clear") -> bool:
    await tab.ask(Confine(home, asks=False))
    frame, tab.frame = tab.frame, ()
    try:
        cleared = await tab.invoke("banners.js", function, None, bool)
    finally:
        tab.frame = frame
    await tab.ask(Confine(home, asks=True))  # the page may go on loading
    return cleared


async def take(tab: BorrowedTab, home: str, step: Step, query: str | None) -> None:
    """Returns as soon as the page has had the input."""
    text = (query or "") if step.is_query else step.text
    if step.action == "scroll" and not step.selector:
        await tab.ask(Confine(home, step.asks))
        await tab.ask(c.Scroll(tab=tab.id, direction="up" if text == "up" else "down"))
        return
    for last_try in (False, True):
        control = await _mark(tab, step)
        if control.writes or control.secret:
            raise _cannot(step, "it would change something")
        await tab.invoke("stillness.js", "look", None, type(None))
        await tab.ask(Confine(home, step.asks))
        try:
            for order in _orders(tab.id, step.action, text):
                await tab.ask(order)
            break
        except CommandError as error:
            if error.code not in _UNFIT:
                raise
            if last_try or error.code not in _IN_THE_WAY or not await clear_banner(tab, home):
                raise _cannot(step, error.message.rstrip(".")) from None
    if tab.frame:  # the next step looks from the top, and must not find this one's mark
        with suppress(CommandError):
            await tab.invoke("steps.js", "unmark", None, type(None))


async def reaction(tab: BorrowedTab, quiet: float, step: Step | None, eager: bool = False) -> None:
    """Wait for what a step sets off. If `eager`, another step follows, which waits by itself."""
    typed = step and step.action == "fill"
    await tab.changes_within((0 if typed else 0.3) if eager else REACT_SECONDS)
    await tab.settle(quiet)


async def get_past_banner(tab: BorrowedTab, home: str, quiet: float, query: str | None) -> bool:
    """For a page that lacks its data. Returns whether there was anything to try.

    A search may well find nothing, so that is no reason to consent.
    """
    if tried := await clear_banner(tab, home) or (
        not query and await clear_banner(tab, home, "accept")
    ):
        await reaction(tab, quiet, None, eager=True)
    return tried


def _orders(tab: str, action: Action, text: str) -> list[c.Order]:
    match action:
        case "fill":
            # Some boxes answer only to keys, and typing would search for each start of the text.
            return [c.Fill(tab=tab, selector=_MARKED, text=text), c.Press(tab=tab, key="Shift")]
        case "press":
            return [c.Press(tab=tab, selector=_MARKED, key=text)]
        case "select":
            return [c.Select(tab=tab, selector=_MARKED, value=text)]
        case "scroll":
            return [c.Scroll(tab=tab, selector=_MARKED, direction="up" if text == "up" else "down")]
        case "click" | "hover" | "check" | "uncheck":
            kinds = {"click": c.Click, "hover": c.Hover, "check": c.Check, "uncheck": c.Uncheck}
            return [kinds[action](tab=tab, selector=_MARKED)]
    return []


async def _mark(tab: BorrowedTab, step: Step) -> Control:
    give_up = anyio.current_time() + APPEAR_SECONDS
    aim = {"selector": step.selector, "name": step.name}
    while not (control := await anywhere(tab, "mark", aim)):
        if anyio.current_time() > give_up:
            raise _cannot(step, "the page has no such control, or several")
        await anyio.sleep(0.1)
    return control


def _cannot(step: Step, why: str) -> CommandError:
    return CommandError(
        "site_changed",
        f"The step to {step.action} {step.name or step.selector!r} failed: {why}.",
        "If the site has changed, teach it again.",
    )
