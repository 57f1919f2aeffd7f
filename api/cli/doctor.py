"""`tabwright doctor`: what would stop tabwright from working here, and what to do about each."""

import socket
import sqlite3
import subprocess
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import psutil

from tabwright.actors.registry.storage.database import check_sqlite
from tabwright.actors.session import discovery, launcher, snaps
from tabwright.core.errors import CommandError
from tabwright.core.settings import DEFAULT_CDP_HOST, DEFAULT_CDP_PORT, Settings
from tabwright.core.settings_loader import load_settings
from tabwright.python.engine import CapabilityEngine

Finding = tuple[str, str, str]
"""Its state (ok, note or problem), what was found, and the advice."""


def run_checks(daemon: dict[str, Any]) -> list[dict[str, str]]:
    keys = ("check", "state", "detail", "advice")
    try:
        settings = load_settings(None, None, {})
    except CommandError as error:
        return [dict(zip(keys, ("settings", "problem", error.message, error.hint), strict=True))]
    checks: dict[str, Callable[[], Iterator[Finding]]] = {
        "sqlite": _sqlite,
        "home": lambda: _home(settings),
        "browser": lambda: _browser(settings),
        "debugging port": lambda: _debugging_port(settings),
        "profile": lambda: _profile(settings),
        "daemon": lambda: _daemon(settings, daemon),
    }
    findings = []
    for name, check in checks.items():
        try:
            findings += [(name, *finding) for finding in check()]
        except CommandError as error:
            findings.append((name, "problem", error.message, error.hint))
    return [dict(zip(keys, finding, strict=True)) for finding in findings]


def _sqlite() -> Iterator[Finding]:
    check_sqlite()
    yield "ok", f"SQLite {sqlite3.sqlite_version}", ""


def _home(settings: Settings) -> Iterator[Finding]:
    with CapabilityEngine(settings.home) as engine:
        library = engine.command("member_list")
    yield "ok", f"{settings.home} has {len(library['members'])} members.", ""
    for problem in library["problems"]:
        yield "note", f"{problem['path']}: {problem['error']}", "Correct or remove the file."


def _browser(settings: Settings) -> Iterator[Finding]:
    if settings.session_mode == "attach":
        yield "ok", "None is needed here, since the session mode is attach.", ""
        return
    program, version = discovery.find_browser(settings.browser), ""
    if psutil.POSIX:  # on Windows, --version would open a window
        with suppress(OSError, subprocess.TimeoutExpired):
            version = subprocess.run(
                [program, "--version"], capture_output=True, text=True, timeout=20
            ).stdout
    discovery.checked_version(version)
    yield "ok", f"{program} {version.strip()}", ""
    if not discovery.has_display() and settings.session_mode != "launch_headless":
        state = "problem" if settings.session_mode == "launch_headed" else "note"
        yield (
            state,
            "There is no display, so no window can open.",
            "To log in by hand, set DISPLAY.",
        )


def _is_taken(host: str, port: int) -> bool:
    with suppress(OSError), socket.create_connection((host, port), timeout=1):
        return True
    return False


def _debugging_port(settings: Settings) -> Iterator[Finding]:
    if settings.session_mode.startswith("launch") or settings.cdp_url:
        yield "ok", "It is not looked for: the settings say which browser to use.", ""
        return
    host, port = settings.cdp_host or DEFAULT_CDP_HOST, settings.cdp_port or DEFAULT_CDP_PORT
    state = "problem" if settings.session_mode == "attach" else "note"
    if discovery.ask_endpoint(discovery.http_url(host, port), settings.user_data_dir):
        yield "ok", f"A browser answers at {host}:{port}, and will be attached to.", ""
    elif _is_taken(host, port):
        yield state, f"Something else than a browser has {host}:{port}.", "Set TABWRIGHT_CDP_PORT."
    else:
        yield state, f"No browser answers at {host}:{port}.", discovery.attach_hint(port)


def _profile(settings: Settings) -> Iterator[Finding]:
    profile = (
        Path(settings.user_data_dir).expanduser()
        if settings.user_data_dir
        else snaps.profiles_folder(settings) / "profile"
    )
    snaps.check_profile(settings, profile.resolve())
    users, endpoint = launcher.processes_on(profile), launcher.logged_endpoint(profile)
    if users and not (endpoint and _is_taken("127.0.0.1", urlsplit(endpoint).port or 0)):
        yield "problem", f"A browser that tabwright did not start has {profile} open.", "Close it."
    else:
        state = (
            "is in use" if users else "is ready" if profile.exists() else "is made on first need"
        )
        yield "ok", f"{profile} {state}.", ""


def _daemon(settings: Settings, daemon: dict[str, Any]) -> Iterator[Finding]:
    if daemon["running"]:
        yield "ok", f"Process {daemon['pid']} listens on port {daemon['port']}.", ""
    elif settings.daemon_port and _is_taken("127.0.0.1", settings.daemon_port):
        yield "note", f"Port {settings.daemon_port} is taken.", "None: a free port will be used."
    else:
        yield "ok", "It is not running, and starts with the first command.", ""
