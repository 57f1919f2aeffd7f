"""A connection to the browser that a session's mode calls for, and the right way to leave it."""

import subprocess
import threading
import uuid
from contextlib import suppress
from pathlib import Path

import anyio
import trio
from anyio import to_thread

from tabwright import cdp
from tabwright.actors.runtime import Context
from tabwright.actors.runtime.claims import REGISTRY_SECONDS, exclusively
from tabwright.actors.session import discovery, launcher
from tabwright.actors.session.discovery import no_browser
from tabwright.messages.errors import CommandError
from tabwright.messages.library import Claim, Disclaim
from tabwright.messages.masking import mask_urls
from tabwright.messages.request import Mode, Session
from tabwright.messages.settings import DEFAULT_CDP_HOST, DEFAULT_CDP_PORT

CONNECT_SECONDS = 10
CONSENT_SECONDS = 120


class Browser:
    """Opened once and closed once. After a browser dies, the session makes another of these."""

    connection: cdp.Connection
    mode: Mode
    endpoint: str

    def __init__(self, context: Context, spec: Session, nursery: trio.Nursery) -> None:
        self._bus, self._settings = context.bus, context.settings
        self._spec, self._nursery = spec, nursery
        self._holder = uuid.uuid4().hex
        self._connected = False
        self._process: subprocess.Popen[bytes] | None = None
        self._throwaway: launcher.Throwaway | None = None
        self._shared: Path | None = None

    @property
    def alive(self) -> bool:
        return self._connected and not self.connection.browser.closed

    async def open(self) -> None:
        """Connect, starting a browser if the mode says so. Call `close` even if this fails."""
        self.mode = self._spec.mode or "auto"
        if self.mode in ("attach", "auto"):
            if await self._attach(required=self.mode == "attach" or bool(self._spec.url)):
                self.mode = "attach"
                return
            self.mode = "launch_headed" if discovery.has_display() else "launch_headless"
        if self.mode == "launch_headed" and not discovery.has_display():
            raise no_browser(
                "There is no display for a browser window.",
                "Use the session mode launch_headless, or set DISPLAY.",
            )
        if folder := self._spec.user_data_dir:
            await self._share(Path(await (await anyio.Path(folder).expanduser()).resolve()))
        elif self.mode == "launch_headed":
            await self._share(self._settings.home_path / "profile")
        else:
            with anyio.CancelScope(shield=True):
                home = self._settings.home_path
                self._throwaway = profile = await to_thread.run_sync(launcher.Throwaway, home)
            await self._launch(profile.path)

    async def close(self) -> None:
        with anyio.CancelScope(shield=True):
            if self._throwaway:
                await self._quit(self._throwaway.path)
                await to_thread.run_sync(self._throwaway.discard)
            elif self._shared:
                await self._leave(self._shared)
            if self._connected:
                self.connection.close()
            self._let_go()

    async def _attach(self, required: bool) -> bool:
        host, port = self._spec.host or DEFAULT_CDP_HOST, self._spec.port or DEFAULT_CDP_PORT
        url = self._spec.url or f"http://{f'[{host}]' if ':' in host else host}:{port}"
        found: tuple[str, bool] | None = (url, False)
        if not url.startswith("ws"):
            found = await to_thread.run_sync(
                discovery.ask_endpoint, url, self._spec.user_data_dir, abandon_on_cancel=True
            )
        if found:
            endpoint, asks_consent = found
            await self._connect(endpoint, CONSENT_SECONDS if asks_consent else CONNECT_SECONDS)
        elif required:
            raise no_browser(
                f"No browser answers at {mask_urls(url)}.",
                f"Start Chrome with --remote-debugging-port={port} and a --user-data-dir of its "
                "own (Chrome 136 and later ignore the port on the default profile); or allow "
                "debugging at chrome://inspect/#remote-debugging; or use the session mode "
                "launch_headed.",
            )
        return bool(found)

    async def _share(self, profile: Path) -> None:
        """One browser runs on a lasting profile, for all the engines that want it."""
        async with exclusively(self._bus, f"launch {profile}"):
            if endpoint := launcher.logged_endpoint(profile):
                with suppress(CommandError):
                    await self._connect(endpoint, CONNECT_SECONDS)
            self._shared = profile
            claim = Claim(f"browser {profile}", self._holder, shared=True)
            await self._bus.ask("registry", claim, REGISTRY_SECONDS)
            if not self._connected:
                await self._launch(profile)

    async def _leave(self, profile: Path) -> None:
        with anyio.move_on_after(launcher.START_SECONDS), suppress(CommandError):
            async with exclusively(self._bus, f"launch {profile}"):
                disclaim = Disclaim(f"browser {profile}", self._holder)
                others = await self._bus.ask("registry", disclaim, REGISTRY_SECONDS)
                if not others:
                    await self._quit(profile)

    async def _launch(self, profile: Path) -> None:
        command = launcher.command_line(
            discovery.find_browser(self._settings.browser),
            profile,
            port=(self._spec.port or 0) if self._spec.mode != "auto" else 0,
            headless=self.mode == "launch_headless",
            throwaway=self._throwaway is not None,
            extra=self._settings.browser_args,
        )
        self._process = launcher.start(command, profile)
        endpoint = await launcher.wait_for_endpoint(self._process, profile)
        await self._connect(endpoint, CONNECT_SECONDS)

    async def _connect(self, endpoint: str, seconds: float) -> None:
        try:
            with anyio.fail_after(seconds):
                self.connection = await cdp.connect(self._nursery, endpoint)
        except (cdp.Disconnected, TimeoutError) as error:
            raise no_browser(
                f"The browser at {mask_urls(endpoint)} did not accept the connection. {error}",
                "If it shows a request to allow debugging, allow it. Otherwise restart it.",
            ) from None
        self.endpoint, self._connected = endpoint, True

    async def _quit(self, profile: Path) -> None:
        """Ask first, so that the browser writes its cookies out.

        Unless we are connected, what runs on the profile may be the user's, and is left alone.
        """
        if self.alive:
            with anyio.move_on_after(2), suppress(cdp.Disconnected, cdp.CdpError):
                await self.connection.browser.send("Browser.close")
            await to_thread.run_sync(launcher.end_processes, profile, launcher.STOP_SECONDS)
        if self._process:
            self._process.kill()
            await to_thread.run_sync(self._process.wait)

    def _let_go(self) -> None:
        process, self._process = self._process, None
        if process and process.stdin:
            process.stdin.close()
            if process.poll() is None:  # other engines still use it; reap it when they are done
                threading.Thread(target=process.wait, daemon=True).start()
