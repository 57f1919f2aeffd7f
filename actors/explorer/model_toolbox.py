"""Carries out a model's browser tools, within limits that no prompt can lift."""

import base64
import json
from contextlib import suppress
from typing import Any
from urllib.parse import urljoin, urlsplit

import anyio
import msgspec
from msgspec.structs import replace

from tabwright.actors.explorer import model_tools
from tabwright.actors.runtime.tab_lease import LeasedTab
from tabwright.core.errors import CommandError
from tabwright.core.masking import mask_text
from tabwright.core.url_patterns import Location
from tabwright.extraction.check import walls
from tabwright.extraction.driver import PageDriver
from tabwright.extraction.learn.from_examples import QUIET_SECONDS, surfaces
from tabwright.extraction.navigate.steps import (
    Control,
    await_reaction,
    clear_banner,
    in_any_frame,
    take_step,
)
from tabwright.extraction.values.types import convert
from tabwright.messages import tab_commands as c
from tabwright.messages.demonstration import ControlDetails, Demonstration
from tabwright.messages.recipe import Action, Step

VIEW_CHARS = 8000
WAIT_SECONDS = 5

_Described = tuple[Control, ControlDetails]


class Refused(Exception):
    """A tool call was refused. The model is told why, and may try something else."""


class Toolbox:
    def __init__(self, leased: LeasedTab, tab: PageDriver, url: str, home: str) -> None:
        """`tab` is the driver of `leased`. It has loaded `url`, and landed on `home`."""
        self._leased = leased
        self._tab, self._url, self._home = tab, url, home
        self._states: list[tuple[str, int]] = []
        """The page's URL and a hash of its text, before each step."""
        self._taken: list[tuple[Step, ControlDetails]] = []
        self._last_used: _Described | None = None
        self.pictures: list[str] = []
        """Screenshots that the model has yet to be shown, as data URLs."""

    @property
    def shown(self) -> Demonstration:
        steps, details = (
            tuple(pair[0] for pair in self._taken),
            tuple(pair[1] for pair in self._taken),
        )
        return Demonstration(self._url, steps, details)

    async def view(self) -> str:
        return await self.use(model_tools.ExtractContent())

    async def use(self, tool: model_tools.ModelTool) -> str:
        tab = self._leased
        match tool:
            case model_tools.Navigate(url=url):
                await self._navigate(url)
            case model_tools.ClickTool():
                await self._act_on(await self._control(tool), "click")
            case model_tools.HoverTool():
                await self._act_on(await self._control(tool), "hover")
            case model_tools.TypeTool(text=text):
                await self._act_on(control := await self._control(tool), "fill", text)
                if tool.submit:
                    await self._act_on(control, "press", "Enter")
            case model_tools.SelectTool(value=value):
                await self._act_on(await self._control(tool), "select", value)
            case model_tools.PressTool(key=key, ref=None, selector=None) if self._last_used:
                await self._act_on(self._last_used, "press", key)
            case model_tools.PressTool(key=key):
                await self._act_on(await self._control(tool), "press", key)
            case model_tools.ScrollTool(direction=direction):
                await self._act(Step("scroll", text=direction), ControlDetails())
            case model_tools.WaitForSelector(selector=selector):
                await tab.ask(
                    c.Wait(tab=tab.id, selector=selector, timeout=WAIT_SECONDS), WAIT_SECONDS
                )
            case model_tools.ExtractContent(selector=selector, offset=offset):
                snap = c.Snap(
                    tab=tab.id,
                    compact=True,
                    links=True,
                    selector=selector,
                    offset=offset,
                    max_chars=VIEW_CHARS,
                )
                return _as_text(await tab.ask(snap))
            case model_tools.GetPageSource(selector=selector):
                return _as_text(
                    await tab.ask(c.Source(tab=tab.id, selector=selector, max_chars=2 * VIEW_CHARS))
                )
            case model_tools.ScreenshotAnnotated():
                reply = await tab.ask(c.Screenshot(tab=tab.id, annotate=True))
                picture = base64.b64encode(await _read_and_delete(reply.pop("path"))).decode()
                self.pictures.append(f"data:image/png;base64,{picture}")
                return _as_text(reply)
            case model_tools.GetDebugSnapshot():
                reply = await tab.ask(c.Inspect(tab=tab.id))
                if path := reply.pop("screenshot_path", None):
                    await _read_and_delete(path)
                return _as_text(reply)
        return await self.view()

    async def check(self, items: list[Any]) -> None:
        """Refuse values that the page does not have."""
        tab = self._tab
        walls.check_status((await tab.where()).status, facts := await tab.facts())
        walls.check_login_page(facts)
        walls.check_signs(facts)
        values = [
            (text, type(item) in (int, float))
            for item in items
            if (text := convert(item, "string"))
        ]
        if not values:
            raise Refused("The records have no values.")
        for surface in await surfaces(tab):
            tab.frame, tab.shadows = surface
            arguments = {"values": values, "shadows": tab.shadows}
            values = await tab.invoke(
                "learn/induce.js", "absent", arguments, list[tuple[str, bool]]
            )
        tab.frame, tab.shadows = (), False
        if values:
            listed = ", ".join(repr(text[:80]) for text, _ in values[:5])
            raise Refused(f"These values are not on the page: {listed}.")

    async def _navigate(self, given: str) -> None:
        tab = self._tab
        try:
            url = urljoin((await tab.where()).url, given.strip())
            parts = urlsplit(url)
            plain = parts.scheme in ("http", "https") and not {"@", "\\"} & set(parts.netloc)
            allowed = plain and Location.of(self._home).shares_site(Location.of(url))
        except ValueError:
            allowed = False
        if not allowed and given != self._url:
            raise Refused("That address is not on the site.")
        if url in (self._url, self._home):
            await tab.load(self._home, QUIET_SECONDS)
            self._taken, self._states = [], []
        elif link := await tab.invoke_optional(
            "navigate/steps.js", "linkTo", url, tuple[Control, ControlDetails]
        ):
            await self._act_on(link, "click")  # unlike a fixed URL, this suits sibling pages too
        else:
            await tab.page.confine(self._home, asks=False)
            await tab.load(url, QUIET_SECONDS)
            self._taken, self._states = [(Step("open", text=url), ControlDetails())], [("", 0)]
        await clear_banner(tab, self._home)

    async def _control(self, tool: model_tools.OnControl) -> _Described:
        if (tool.ref is None) == (tool.selector is None):
            raise Refused("Name one element, by `ref` or by `selector`.")
        tab, named = self._tab, json.dumps({"ref": tool.ref, "selector": tool.selector})

        async def find() -> _Described | None:  # the tab actor owns refs, so this uses its JS
            found = await tab.page.run(
                "actors/tab/js/identity.js", "named", named, tab.frame, tab.shadows
            )
            return msgspec.json.decode(found, type=_Described) if found != "null" else None

        described = await in_any_frame(tab, find)
        tab.frame = ()
        if described is None:
            raise Refused("The page has no such element now. Read it again.")
        if described[0].writes or described[0].secret:
            raise Refused("Exploring only reads, and never logs in.")
        return described

    async def _act_on(self, control: _Described, action: Action, text: str = "") -> None:
        await self._act(control[0].step(action, text), control[1])
        self._last_used = control

    async def _act(self, step: Step, details: ControlDetails) -> None:
        tab, before = self._tab, await self._state()
        try:
            await take_step(tab, self._home, step, None)
            await await_reaction(tab, QUIET_SECONDS, step, eager=True)
        finally:
            tab.frame = ()
        if blocked := (await tab.where()).blocked:
            if await self._state() == before:
                raise Refused(f"Exploring only reads, on one site, so {blocked} was stopped.")
            # The page may show the blocked change as if it had been made, so reload it.
            await tab.load(self._home, QUIET_SECONDS)
            self._taken, self._states = [], []
            raise Refused(
                f"Exploring only reads, so {blocked} was stopped. You are back at the start."
            )
        last = self._taken[-1][0] if self._taken else None
        if last and step.action == "click" and last == replace(step, action="hover"):
            del self._taken[-1], self._states[-1]  # a click moves the pointer there anyway
        self._taken.append((step, details))
        self._states.append(before)
        if (after := await self._state())[0] != before[0] and after in self._states:
            del (
                self._taken[(start := self._states.index(after)) :],
                self._states[start:],
            )  # back at an earlier page, so drop the detour

    async def _state(self) -> tuple[str, int]:
        texts = await self._tab.invoke("read/sheet.js", "shortTexts", False, list[str])
        return (await self._tab.where()).url, hash(tuple(texts))


def _as_text(reply: dict[str, Any]) -> str:
    kept = {key: value for key, value in reply.items() if key not in ("tab", "seq", "cursor")}
    lines = (
        f"{key}: {value if isinstance(value, str) else msgspec.json.encode(value).decode()}"
        for key, value in kept.items()
    )
    return mask_text("\n".join(lines))


async def _read_and_delete(path: str) -> bytes:
    try:
        return await anyio.Path(path).read_bytes()
    except OSError as error:
        raise CommandError("storage", f"The screenshot cannot be read: {error}", "") from None
    finally:
        with suppress(OSError), anyio.CancelScope(shield=True):
            await anyio.Path(path).unlink()
