"""Hands a wall to the person, in a tab that they can view, and notices when they have passed it."""

import shlex
from contextlib import suppress

import anyio

from tabwright.actors.dispatcher.wall_tabs import SECONDS, WallTabs
from tabwright.actors.runtime import Bus
from tabwright.core.errors import CommandError
from tabwright.core.masking import mask_urls
from tabwright.core.pace import is_loopback
from tabwright.core.url_patterns import Location
from tabwright.messages.pace import PauseSite
from tabwright.messages.tab import Connected, Describe, OpenPrompts


class WallHandover:
    def __init__(self, bus: Bus, pause_seconds: float, in_daemon: bool) -> None:
        self._bus, self._pause_seconds, self._in_daemon = bus, pause_seconds, in_daemon
        self._tabs = WallTabs(bus)

    async def met(self, session: str, url: str, error: CommandError) -> CommandError:
        """The same failure, with what the person can do about it."""
        hint, blocked = error.hint, error.code == "blocked"
        is_pause = blocked and not error.debug
        with suppress(CommandError):
            if blocked and not is_pause:
                await self._bus.ask("pacer", PauseSite(url, "blocked"), SECONDS)
            if browser := await self._bus.ask(session, Describe(), SECONDS):
                hint = browser.note or hint
                tab = await self._tabs.at(session, url, browser.headless, may_ask=not is_pause)
                if blocked:
                    tab.paused_until = anyio.current_time() + self._pause_seconds
                hint = self._hint("Pass the check" if blocked else "Log in", tab.id, url, browser)
                if "login" in await self._bus.ask(f"tab/{tab.id}", OpenPrompts(), SECONDS):
                    port = "" if self._in_daemon else f" --port {browser.port}"
                    command = f"tabwright login {shlex.quote(mask_urls(url))}{port}"
                    hint = f"The site asks for a password by HTTP. Run `{command}`. Or: {hint}"
        return CommandError(error.code, error.message, hint, error.debug)

    async def resume(self, session: str, url: str) -> None:
        """End the site's pause if its tab has been closed, or has changed and shows no wall."""
        if not (tab := self._tabs.of(session, url)) or tab.paused_until < anyio.current_time():
            return
        with suppress(CommandError):
            now = await self._tabs.look(tab)
            if now is None or (not now.is_wall and now != tab.seen):
                tab.paused_until = 0
                await self._bus.ask("pacer", PauseSite(url, ""), SECONDS)

    def _hint(self, task: str, tab: str, url: str, browser: Connected) -> str:
        command, how = f"tabwright view --tab {tab}", "To see it, run"
        if not self._in_daemon:  # `view` goes through the daemon, which has a browser of its own
            if is_loopback(browser.host):
                command += f" --port {browser.port}"
            else:
                how = "To see it, attach the daemon to the same browser and run"
        place = "a headless browser" if browser.headless else "the browser's window"
        hint = (
            f"{task} in the tab {tab}, which is open at {Location.of(url).site} in {place}. "
            f"{how} `{command}`. Then repeat the request."
        )
        # The note is very likely the cause, and it ends in a command of its own.
        return f"{hint} {browser.note}" if browser.note else hint
