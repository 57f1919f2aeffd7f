"""Attaches to or launches the browser that a session's mode calls for, and disconnects from it."""

import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

import anyio
import trio
from anyio import to_thread

from tabwright import cdp
from tabwright.actors.runtime import Context
from tabwright.actors.runtime.locks import REGISTRY_SECONDS, exclusively, new_holder
from tabwright.actors.session import discovery, launcher, snaps
from tabwright.actors.session.discovery import no_browser
from tabwright.core.errors import CommandError
from tabwright.core.masking import mask_urls
from tabwright.core.settings import DEFAULT_CDP_HOST, DEFAULT_CDP_PORT, Mode, Session
from tabwright.messages.library import AcquireLock, ReleaseLock
from tabwright.messages.tab import Connected

CONNECT_SECONDS = 10
CONSENT_SECONDS = 120


def _not_running() -> CommandError:
    return no_browser("The browser is not running.", "Any command that opens a page starts it.")


@contextmanager
def _usable_profile() -> Iterator[None]:
    try:
        yield
    except (OSError, RuntimeError, ValueError) as error:
        raise no_browser(
            f"The browser's profile folder cannot be used: {error}",
            "Check `user_data_dir`, and the disk's free space.",
        ) from None


class Browser:
    """Opened once and closed once. After a browser dies, the session makes another of these."""

    connection: cdp.Connection
    endpoint: str
    mode: Mode
    description: Connected

    def __init__(self, context: Context, spec: Session, nursery: trio.Nursery) -> None:
        self._bus, self._settings = context.bus, context.settings
        self._spec, self._nursery = spec, nursery
        self._holder = new_holder()
        self.asks_consent = False
        """The person must allow each connection to this browser."""
        self._connected = False
        self._process: subprocess.Popen[bytes] | None = None
        self._throwaway: launcher.Throwaway | None = None
        self._shared: Path | None = None

    @property
    def alive(self) -> bool:
        return hasattr(self, "description") and not self.connection.browser.closed

    async def open(self, launch: bool, attach: bool) -> None:
        """Connect as the mode says, in the ways allowed. Call `close` even if this fails."""
        self.mode = self._spec.mode or "auto"
        if self.mode in ("attach", "auto"):
            self.mode, must = "attach", self.mode == "attach" or bool(self._spec.url)
            if attach and await self._attach(required=must):
                return
            self.mode = "launch_headed" if discovery.has_display() else "launch_headless"
            if must:
                raise _not_running()
        if self.mode == "launch_headed" and not discovery.has_display():
            raise no_browser(
                "There is no display for a browser window.",
                "Use the session mode launch_headless, or set DISPLAY.",
            )
        profiles = await to_thread.run_sync(snaps.profiles_folder, self._settings)
        if folder := self._spec.user_data_dir:
            with _usable_profile():
                path = await (await anyio.Path(folder).expanduser()).resolve()
            snaps.check_profile(self._settings, Path(path))
            await self._join_shared(Path(path), launch)
        elif self.mode == "launch_headed":
            await self._join_shared(profiles / "profile", launch)
        elif not launch:
            raise _not_running()
        else:
            with anyio.CancelScope(shield=True), _usable_profile():
                self._throwaway = profile = await to_thread.run_sync(launcher.Throwaway, profiles)
            await self._launch(profile.path)

    async def close(self, force: bool) -> bool:
        """End the browser if it is ours alone, or with `force`. Returns whether it has ended."""
        with anyio.CancelScope(shield=True):
            if self._throwaway:
                await self._quit(self._throwaway.path)
                await to_thread.run_sync(self._throwaway.discard)
            elif self._shared:
                await self._leave_shared(self._shared)
            if force:
                await self._quit(self._shared)
            ended = not self.alive
            if self._connected:
                self.connection.close()
            self._release_process()
        return ended

    async def _attach(self, required: bool) -> bool:
        host, port = self._spec.host or DEFAULT_CDP_HOST, self._spec.port or DEFAULT_CDP_PORT
        url = self._spec.url or discovery.http_url(host, port)
        try:
            urlsplit(url)
        except ValueError as error:
            hint = "Give one such as http://127.0.0.1:9222."
            raise no_browser(f"{mask_urls(url)} is no browser's address: {error}", hint) from None
        found: tuple[str, bool] | None = (url, False)
        if not url.startswith("ws"):
            found = await to_thread.run_sync(
                discovery.ask_endpoint, url, self._spec.user_data_dir, abandon_on_cancel=True
            )
        if found:
            endpoint, self.asks_consent = found
            if self.asks_consent:
                self._bus.publish("session", "consent_needed", {})
            await self._connect(endpoint, CONSENT_SECONDS if self.asks_consent else CONNECT_SECONDS)
        elif required:
            raise no_browser(
                f"No browser answers at {mask_urls(url)}.",
                discovery.attach_hint(port),
            )
        return bool(found)

    async def _join_shared(self, profile: Path, launch: bool) -> None:
        """One browser runs on a lasting profile, for all the engines that want it."""
        async with exclusively(self._bus, f"launch {profile}"):
            if endpoint := launcher.logged_endpoint(profile):
                with suppress(CommandError):
                    await self._connect(endpoint, CONNECT_SECONDS)
            if not (self._connected or launch):
                raise _not_running()
            self._shared = profile
            claim = AcquireLock(f"browser {profile}", self._holder, shared=True)
            await self._bus.ask("registry", claim, REGISTRY_SECONDS)
            if not self._connected:
                await self._launch(profile)

    async def _leave_shared(self, profile: Path) -> None:
        with anyio.move_on_after(launcher.START_SECONDS), suppress(CommandError):
            async with exclusively(self._bus, f"launch {profile}"):
                disclaim = ReleaseLock(f"browser {profile}", self._holder)
                others = await self._bus.ask("registry", disclaim, REGISTRY_SECONDS)
                if not others:
                    await self._quit(profile)

    async def _launch(self, profile: Path) -> None:
        ours = profile == snaps.profiles_folder(self._settings) / "profile"
        own = launcher.keep_session_cookies(profile) if ours else []
        command = launcher.command_line(
            discovery.find_browser(self._settings.browser),
            profile,
            port=(self._spec.port or 0) if self._spec.mode != "auto" else 0,
            headless=self.mode == "launch_headless",
            throwaway=self._throwaway is not None,
            extra=[*own, *self._settings.browser_args],
        )
        self._process = launcher.start(command, profile)
        endpoint = await launcher.wait_for_endpoint(self._process, profile)
        await self._connect(endpoint, CONNECT_SECONDS)

    async def _connect(self, endpoint: str, seconds: float) -> None:
        try:
            with anyio.fail_after(seconds):
                self.connection = await cdp.connect(self._nursery, endpoint)
                self._connected = True
                version = await self.connection.browser.send("Browser.getVersion")
        except (cdp.Disconnected, cdp.CdpError, TimeoutError) as error:
            raise no_browser(
                f"The browser at {mask_urls(endpoint)} did not accept the connection. {error}",
                "If it shows a request to allow debugging, allow it. Otherwise restart it.",
            ) from None
        self.connection.version = discovery.checked_version(version["product"])
        self.endpoint = endpoint
        address, headless = urlsplit(endpoint), "Headless" in version["userAgent"]
        port, note = address.port or (443 if address.scheme == "wss" else 80), None
        if headless and self.mode == "attach" and self._spec.mode == "auto":
            note = (
                f"The browser found on port {port} is headless, so it is probably a leftover "
                f"without your logins. To close it: tabwright session close {port} --force"
            )
        starter: Literal["user", "tabwright"] = "user" if self.mode == "attach" else "tabwright"
        self.description = Connected(
            self.mode, address.hostname or "", port, headless, starter, note
        )

    async def _quit(self, profile: Path | None) -> None:
        """Ask the browser to close before killing it, so that it saves its cookies.

        Unless we are connected, what runs on the profile may be the user's, and is left alone.
        """
        if self.alive:
            with anyio.move_on_after(2), suppress(cdp.Disconnected, cdp.CdpError):
                await self.connection.browser.send("Browser.close")
            if profile:
                await to_thread.run_sync(launcher.end_processes, profile, launcher.STOP_SECONDS)
            with anyio.move_on_after(launcher.STOP_SECONDS):
                await self.connection.browser.wait_closed()
        if self._process:
            self._process.kill()
            await to_thread.run_sync(self._process.wait)

    def _release_process(self) -> None:
        process, self._process = self._process, None
        if process and process.stdin:
            process.stdin.close()
            if process.poll() is None:  # other engines still use it; reap it when they are done
                threading.Thread(target=process.wait, daemon=True).start()
