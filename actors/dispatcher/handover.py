"""Hands a wall to the person, in a tab of their window, and notices when they have passed it."""

from contextlib import suppress

import anyio
import msgspec

from tabwright.actors.reading import walls
from tabwright.actors.reading.sheet import Facts
from tabwright.actors.runtime import Bus
from tabwright.messages.controls import Open
from tabwright.messages.errors import CommandError
from tabwright.messages.pace import Hold
from tabwright.messages.page import Adopt, Describe, Invoke, Where
from tabwright.messages.patterns import Place

SECONDS = 5
TABS_OPENED = 10


class Handover:
    def __init__(self, bus: Bus) -> None:
        self._bus, self._opening = bus, anyio.Lock()
        self._tabs: dict[tuple[str, str], str] = {}
        """By session and site, so that many callers at one wall open one tab."""

    async def met(self, session: str, url: str, error: CommandError) -> CommandError:
        """The same failure, with what the person can do about it."""
        hint = error.hint
        with suppress(CommandError):
            if error.code == "blocked" and error.debug:  # else this is the pause itself
                await self._bus.ask("pacer", Hold(url, "blocked"), SECONDS)
            browser = await self._bus.ask(session, Describe(), SECONDS)
            if browser and browser.note:  # very likely the cause
                hint = browser.note
            elif browser and not browser.headless and (tab := await self._tab(session, url)):
                task = "Log in" if error.code == "login_required" else "Pass the check"
                hint = (
                    f"{task} in the tab {tab}, which is open at {Place.of(url).site} in the "
                    "browser's window. Then repeat the request."
                )
        return CommandError(error.code, error.message, hint, error.debug)

    async def resume(self, session: str, url: str) -> None:
        """End the site's pause if its tab no longer shows a wall."""
        if not (self._tabs and (tab := self._tabs.get((session, Place.of(url).site)))):
            return
        with suppress(CommandError):
            if await self._bus.ask(session, Adopt(tab), SECONDS):
                said = await self._bus.ask(f"tab/{tab}", Invoke("read.js", "describe", "false"), 1)
                facts = msgspec.json.decode(said, type=Facts)
                walls.check_status((await self._bus.ask(f"tab/{tab}", Where(), 1)).status, facts)
                walls.check_signs(facts)
            self._tabs.pop((session, Place.of(url).site), None)
            await self._bus.ask("pacer", Hold(url, ""), SECONDS)

    async def _tab(self, session: str, url: str) -> str | None:
        async with self._opening:
            key = (session, Place.of(url).site)
            if key not in self._tabs and len(self._tabs) < TABS_OPENED:
                self._tabs[key] = (await self._bus.ask(session, Open(url=url), 2 * SECONDS))["tab"]
            return self._tabs.get(key)
