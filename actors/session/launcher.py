"""Starting a browser, and making sure that it ends."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import anyio
import filelock
import psutil

from tabwright.actors.session.discovery import no_browser

START_SECONDS = 45
STOP_SECONDS = 5
LOG_NAME = "tabwright-browser.log"

_FLAGS = (
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--hide-crash-restore-bubble",
)
_HEADLESS = (
    "--headless",
    "--window-size=1280,900",
    # The address bar is unseen when headless, and loading its pop-ups is two thirds of start-up.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup",
)
_THROWAWAY = ("--disable-background-networking", "--disable-component-update", "--disable-sync")
# Otherwise an elevated Chrome, and Edge, start another process, and the one that we watch exits.
_WINDOWS = ("--do-not-de-elevate", "--edge-skip-compat-layer-relaunch")

# Chrome exits when its debugging pipe (descriptors 3 and 4) closes. With our end of the pipe on
# its standard input, it ends with this process, however that ends.
_TETHER = ("/bin/sh", "-c", 'exec "$@" --remote-debugging-pipe 3<&0 4>/dev/null </dev/null', "sh")


def command_line(
    program: str, profile: Path, port: int, headless: bool, throwaway: bool, extra: Sequence[str]
) -> list[str]:
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0  # Chrome cannot sandbox root
    return [
        *(_TETHER if throwaway and os.name == "posix" else ()),
        program,
        f"--remote-debugging-port={port}",
        f"--user-data-dir={profile}",
        *_FLAGS,
        *(_HEADLESS if headless else ()),
        *(_THROWAWAY if throwaway else ()),
        *(_WINDOWS if sys.platform == "win32" else ()),
        *(("--no-sandbox",) if as_root else ()),
        *extra,
        "about:blank",
    ]


def keep_session_cookies(profile: Path) -> list[str]:
    """The flags that make logins last even where the site's cookie has no expiry.

    Chrome keeps such cookies only when it restores the last session. With that session's tabs
    forgotten first, no old page is loaded again.
    """
    if not processes_on(profile):
        shutil.rmtree(profile / "Default" / "Sessions", ignore_errors=True)
    return ["--restore-last-session"]


def start(command: Sequence[str], profile: Path) -> subprocess.Popen[bytes]:
    try:
        profile.mkdir(mode=0o700, parents=True, exist_ok=True)
        with (profile / LOG_NAME).open("wb") as log:
            return subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=log, stderr=log, start_new_session=True
            )
    except OSError as error:
        raise no_browser(
            f"The browser could not be started: {error}", "Check its path and its profile folder."
        ) from None


def logged_endpoint(profile: Path) -> str | None:
    """Where a browser that was started by `start` said that it listens."""
    found = re.search(r"DevTools listening on (ws://\S+)\s", _output(profile))
    return found[1] if found else None


async def wait_for_endpoint(process: subprocess.Popen[bytes], profile: Path) -> str:
    with anyio.move_on_after(START_SECONDS):
        while process.poll() is None:
            if endpoint := logged_endpoint(profile):
                return endpoint
            await anyio.sleep(0.02)
    raise no_browser(
        f"The browser did not start. {_output(profile)[-600:].strip()}".strip(),
        "If another browser has this profile open, close it. Chrome 136 and later also refuse "
        "to be debugged on their default profile: give another `user_data_dir`.",
    )


def processes_on(profile: Path) -> list[psutil.Process]:
    # Chrome's children rewrite their arguments as one string, so search the joined line.
    return [
        process
        for process in psutil.process_iter(["cmdline"])
        if f" --user-data-dir={profile} " in f" {' '.join(process.info['cmdline'] or ())} "
    ]


def end_processes(profile: Path, grace: float) -> None:
    """Wait for the processes that run on this profile, and end those that stay."""
    found = processes_on(profile)
    for process in _survivors(found, grace):
        with suppress(psutil.Error):
            process.kill()
    _survivors(found, STOP_SECONDS)


def _survivors(processes: list[psutil.Process], seconds: float) -> list[psutil.Process]:
    def runs(process: psutil.Process) -> bool:
        with suppress(psutil.Error):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        return False

    deadline = time.monotonic() + seconds
    while (processes := list(filter(runs, processes))) and time.monotonic() < deadline:
        time.sleep(0.02)
    return processes


def _output(profile: Path) -> str:
    with suppress(OSError), (profile / LOG_NAME).open(errors="replace") as log:
        return log.read(2**16)
    return ""


class Throwaway:
    """A profile that is locked while in use, so that a later start can tell an abandoned one."""

    def __init__(self, home: Path) -> None:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        sweep(home)
        with filelock.FileLock(home / "throwaway.lock"):
            (home / "throwaway").mkdir(exist_ok=True)
            self.path = Path(tempfile.mkdtemp(dir=home / "throwaway"))
            self._lock = _lock(self.path)

    def discard(self) -> None:
        _discard(self.path, self._lock)


def sweep(home: Path) -> None:
    """End the browsers of throwaway profiles whose owners have died, and remove the profiles."""
    if not (home / "throwaway").is_dir():
        return
    with filelock.FileLock(home / "throwaway.lock"):
        for profile in filter(Path.is_dir, home.glob("throwaway/*")):
            with suppress(filelock.Timeout, FileNotFoundError):
                _discard(profile, _lock(profile))


def _lock(profile: Path) -> filelock.BaseFileLock:
    lock = filelock.FileLock(profile / "owner.lock", thread_local=False)
    lock.acquire(blocking=False)
    return lock


def _discard(profile: Path, lock: filelock.BaseFileLock) -> None:
    end_processes(profile, grace=0)
    lock.release()
    shutil.rmtree(profile, ignore_errors=True)
