"""Finding an installed browser, and one that is already running."""

import http.client
import json
import os
import re
import shutil
import sys
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import urlsplit

from tabwright.core.errors import CommandError

PROBE_SECONDS = 3
LOWEST_VERSION = 126

_PROGRAMS = (
    "google-chrome",
    "google-chrome-stable",
    "chromium",
    "chromium-browser",
    "chrome",
    "microsoft-edge",
    "microsoft-edge-stable",
    "msedge",
)
_LINUX = ("/opt/google/chrome/chrome", "/snap/bin/chromium", "/opt/microsoft/msedge/msedge")
_MAC = ("Google Chrome", "Chromium", "Microsoft Edge")
_WINDOWS = (("Google/Chrome", "chrome"), ("Chromium", "chrome"), ("Microsoft/Edge", "msedge"))


def no_browser(message: str, hint: str) -> CommandError:
    return CommandError("no_browser", message, hint)


def checked_version(product: str) -> int:
    """The major version in a text such as "Chrome/126.0.6478.0", or 0. Raises if it is too old."""
    found = re.search(r"(\d+)\.\d+\.\d+\.\d+", product)
    if found and int(found[1]) < LOWEST_VERSION:
        raise no_browser(
            f"The browser has version {found[1]}, and tabwright needs {LOWEST_VERSION} or later.",
            "Update it, or set TABWRIGHT_BROWSER to a newer one.",
        )
    return int(found[1]) if found else 0


def attach_hint(port: int) -> str:
    return (
        f"To attach, start Chrome with --remote-debugging-port={port} and a --user-data-dir of its "
        "own (Chrome 136 and later ignore the port on the default profile), or allow debugging at "
        "chrome://inspect/#remote-debugging. Or use the session mode launch_headed."
    )


def http_url(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def usual_places(platform: str, environment: Mapping[str, str], home: Path) -> Iterator[Path]:
    """Where installers put a browser without putting it on PATH."""
    if platform == "darwin":
        for name in _MAC:
            for root in (Path("/Applications"), home / "Applications"):
                yield root / f"{name}.app/Contents/MacOS/{name}"
    elif platform == "win32":
        for folder, name in _WINDOWS:
            for variable in ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA"):
                if variable in environment:
                    yield Path(environment[variable], folder, "Application", f"{name}.exe")
    else:
        yield from map(Path, _LINUX)


def find_browser(named: str | None) -> str:
    if named:
        if found := shutil.which(os.path.expanduser(named)):
            return found
        raise no_browser(
            f"The browser {named!r} is not a program that can be run.",
            "Correct TABWRIGHT_BROWSER or the `browser` setting, or leave it unset.",
        )
    for candidate in (*_PROGRAMS, *usual_places(sys.platform, os.environ, Path.home())):
        if found := shutil.which(str(candidate)):
            return found
    raise no_browser(
        "No Chrome, Chromium or Edge was found.",
        "Install one, or set TABWRIGHT_BROWSER to its path.",
    )


def has_display() -> bool:
    return sys.platform in ("darwin", "win32") or bool(
        os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    )


def default_profiles(platform: str, environment: Mapping[str, str], home: Path) -> list[Path]:
    if platform == "darwin":
        root = home / "Library/Application Support"
        return [root / name for name in ("Google/Chrome", "Chromium", "Microsoft Edge")]
    if platform == "win32":
        root = Path(environment.get("LOCALAPPDATA", home))
        return [root / folder / "User Data" for folder, _ in _WINDOWS]
    root = Path(environment.get("XDG_CONFIG_HOME") or home / ".config")
    names = ("google-chrome", "chromium", "microsoft-edge")
    return [*(root / name for name in names), home / "snap/chromium/common/chromium"]


def profile_endpoint(profile: Path) -> str | None:
    """The address that a browser on this profile last listened at. It may be gone since."""
    with suppress(OSError, ValueError):
        port, path = (profile / "DevToolsActivePort").read_text(encoding="ascii").split()
        return f"ws://127.0.0.1:{int(port)}{path}"
    return None


def ask_endpoint(url: str, profile: str | None = None) -> tuple[str, bool] | None:
    """The WebSocket address of the browser at an HTTP URL, and whether it will ask consent.

    `http.client` is used because it never goes through a proxy.
    """
    parts = urlsplit(url)
    secure = parts.scheme == "https"
    client = http.client.HTTPSConnection if secure else http.client.HTTPConnection
    try:
        with closing(client(parts.hostname or "", parts.port, timeout=PROBE_SECONDS)) as server:
            server.request("GET", "/json/version")
            response = server.getresponse()
            if response.status != 404:
                path = urlsplit(json.loads(response.read(2**16))["webSocketDebuggerUrl"]).path
                return f"{'wss' if secure else 'ws'}://{parts.netloc}{path}", False
    except (OSError, ValueError, KeyError, TypeError, http.client.HTTPException):
        return None
    # Debugging turned on at chrome://inspect serves no HTTP, so read the address from the profile.
    profiles = (
        [Path(profile)] if profile else default_profiles(sys.platform, os.environ, Path.home())
    )
    for endpoint in filter(None, map(profile_endpoint, profiles)):
        if urlsplit(endpoint).port == parts.port:
            return endpoint, True
    return None
