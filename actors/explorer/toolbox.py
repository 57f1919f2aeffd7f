"""Carries out a model's browser tools, within limits that no prompt can lift."""

import base64
from contextlib import suppress
from typing import Any
from urllib.parse import urljoin, urlsplit

import anyio
import msgspec

from tabwright.actors.explorer import tools
from tabwright.actors.explorer.studying import QUIET_SECONDS, surfaces
from tabwright.actors.reading import walls
from tabwright.actors.reading.borrowed import BorrowedTab
from tabwright.actors.reading.values import convert, items_of
from tabwright.actors.visiting.steps import Control, anywhere, clear_banner, reaction, take
from tabwright.messages import controls as c
from tabwright.messages.base import Record
from tabwright.messages.errors import CommandError
from tabwright.messages.masking import mask_text
from tabwright.messages.page import Confine
from tabwright.messages.patterns import Place
from tabwright.messages.recipe import Step

VIEW_CHARS = 8000
WAIT_SECONDS = 5


class Refused(Exception):
    """The model is told, and may try something else."""


class Toolbox:
    def __init__(self, tab: BorrowedTab, url: str, home: str) -> None:
        """The tab has loaded `url`, which led to `home`."""
        self._tab, self._url, self._home = tab, url, home
        self._states: list[tuple[str, int]] = []
        """What the page was like before each step."""
        self.steps: list[Step] = []
        self.pictures: list[str] = []
        """Screenshots that the model has yet to be shown, as data URLs."""

    async def view(self) -> str:
        return await self.use(tools.ExtractContent())

    async def use(self, tool: tools.Tool) -> str:
        tab = self._tab
        match tool:
            case tools.Navigate(url=url):
                await self._navigate(url)
            case tools.Click():
                await self._act((await self._control(tool)).step("click"))
            case tools.Type(text=text):
                control = await self._control(tool)
                await self._act(control.step("fill", text))
                if tool.submit:
                    await self._act(control.step("press", "Enter"))
            case tools.Scroll(direction=direction):
                await self._act(Step("scroll", text=direction))
            case tools.WaitForSelector(selector=selector):
                await tab.ask(
                    c.Wait(tab=tab.id, selector=selector, timeout=WAIT_SECONDS), WAIT_SECONDS
                )
            case tools.ExtractContent(selector=selector, offset=offset):
                snap = c.Snap(
                    tab=tab.id, compact=True, selector=selector, offset=offset, max_chars=VIEW_CHARS
                )
                return _told(await tab.ask(snap))
            case tools.GetPageSource(selector=selector):
                return _told(
                    await tab.ask(c.Source(tab=tab.id, selector=selector, max_chars=2 * VIEW_CHARS))
                )
            case tools.ScreenshotAnnotated():
                reply = await tab.ask(c.Screenshot(tab=tab.id, annotate=True))
                picture = base64.b64encode(await _taken(reply.pop("path"))).decode()
                self.pictures.append(f"data:image/png;base64,{picture}")
                return _told(reply)
            case tools.GetDebugSnapshot():
                reply = await tab.ask(c.Inspect(tab=tab.id))
                if path := reply.pop("screenshot_path", None):
                    await _taken(path)
                return _told(reply)
        return await self.view()

    async def check(self, records: list[Record]) -> None:
        """Refuse values that the page does not have."""
        tab = self._tab
        walls.check_status((await tab.where()).status, facts := await tab.facts())
        walls.check_login_page(facts)
        walls.check_signs(facts)
        given = (value for record in records for value in record.values())
        items = [item for v in given for item in items_of(v)]
        if any(isinstance(item, dict | list) for item in items):
            raise Refused("A value is text, a number, or a list of those.")
        values = [
            (text, type(item) in (int, float))
            for item in items
            if (text := convert(item, "string"))
        ]
        if not values:
            raise Refused("The records have no values.")
        for surface in await surfaces(tab):
            tab.frame, tab.shadows = surface
            order = {"values": values, "shadows": tab.shadows}
            values = await tab.invoke("induce.js", "absent", order, list[tuple[str, bool]])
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
            allowed = plain and Place.of(self._home).shares_site(Place.of(url))
        except ValueError:
            allowed = False
        if not allowed and given != self._url:
            raise Refused("That address is not on the site.")
        if url in (self._url, self._home):
            await tab.load(self._home, QUIET_SECONDS)
            self.steps, self._states = [], []
        elif link := await tab.maybe("steps.js", "linkTo", url, Control):
            await self._act(link.step("click"))  # a link is there on sibling pages too
        else:
            await tab.ask(Confine(self._home, asks=False))
            await tab.load(url, QUIET_SECONDS)
            self.steps, self._states = [Step("open", text=url)], [("", 0)]
        await clear_banner(tab, self._home)

    async def _control(self, tool: tools.Click | tools.Type) -> Control:
        if (tool.ref is None) == (tool.selector is None):
            raise Refused("Name one element, by `ref` or by `selector`.")
        control = await anywhere(self._tab, "meant", {"ref": tool.ref, "selector": tool.selector})
        self._tab.frame = ()
        if control is None:
            raise Refused("The page has no such element now. Read it again.")
        if control.writes or control.secret:
            raise Refused("Exploring only reads, and never logs in.")
        return control

    async def _act(self, step: Step) -> None:
        tab, before = self._tab, await self._state()
        try:
            await take(tab, self._home, step, None)
            await reaction(tab, QUIET_SECONDS, step, eager=True)
        finally:
            tab.frame = ()
        if blocked := (await tab.where()).blocked:
            if await self._state() == before:
                raise Refused(f"Exploring only reads, on one site, so {blocked} was stopped.")
            # The page may now show the change as made, so nothing of it can be trusted.
            await tab.load(self._home, QUIET_SECONDS)
            self.steps, self._states = [], []
            raise Refused(
                f"Exploring only reads, so {blocked} was stopped. You are back at the start."
            )
        self.steps.append(step)
        self._states.append(before)
        if (after := await self._state())[0] != before[0] and after in self._states:
            del (
                self.steps[(start := self._states.index(after)) :],
                self._states[start:],
            )  # a dead end

    async def _state(self) -> tuple[str, int]:
        texts = await self._tab.invoke("read.js", "remarks", False, list[str])
        return (await self._tab.where()).url, hash(tuple(texts))


def _told(reply: dict[str, Any]) -> str:
    kept = {key: value for key, value in reply.items() if key not in ("tab", "seq", "cursor")}
    lines = (
        f"{key}: {value if isinstance(value, str) else msgspec.json.encode(value).decode()}"
        for key, value in kept.items()
    )
    return mask_text("\n".join(lines))


async def _taken(path: str) -> bytes:
    try:
        return await anyio.Path(path).read_bytes()
    except OSError as error:
        raise CommandError("storage", f"The screenshot cannot be read: {error}", "") from None
    finally:
        with suppress(OSError), anyio.CancelScope(shield=True):
            await anyio.Path(path).unlink()
