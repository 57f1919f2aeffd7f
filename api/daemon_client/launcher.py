"""Starts and stops the daemon of a home."""

import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import filelock

from tabwright.core.errors import CommandError
from tabwright.core.settings_loader import load_settings
from tabwright.daemon_client.connection import DaemonConnection, is_locked

START_SECONDS = 90
STOP_SECONDS = 60


def daemon_status(home: str) -> dict[str, Any]:
    with suppress(OSError):
        for status in DaemonConnection(home).request("GET", "/status"):
            return status
    return {"running": False}


def stop_daemon(home: str) -> dict[str, Any]:
    """Ask the daemon to stop. No pid is signalled, since it may now be another program's."""
    with suppress(OSError):
        list(DaemonConnection(home).request("POST", "/shutdown"))
    deadline = time.monotonic() + STOP_SECONDS
    while is_locked(home):
        if time.monotonic() > deadline:
            raise CommandError("timeout", "The daemon has not stopped.", f"See {home}/daemon.log.")
        time.sleep(0.02)
    return {"running": False}


def connect_or_start(home: str, variables: Mapping[str, str] | None = None) -> DaemonConnection:
    """`variables` go in a new daemon's environment, as other users can read its command line."""
    load_settings(home, None, {})  # makes the home, and reports a bad setting here
    try:
        return _start(home, variables or {})
    except OSError as error:
        hint = "Check the home's permissions and the disk's free space."
        raise CommandError("no_daemon", f"The daemon did not start: {error}", hint) from None


def _start(home: str, variables: Mapping[str, str]) -> DaemonConnection:
    log, daemon = Path(home, "daemon.log"), None
    deadline = time.monotonic() + START_SECONDS
    # One client at a time: the first starts the daemon, and the others find it running.
    with suppress(filelock.Timeout), filelock.FileLock(Path(home, "starting.lock"), START_SECONDS):
        while time.monotonic() < deadline and (daemon is None or daemon.returncode is None):
            if daemon is None and not is_locked(home):
                Path(home, "daemon.json").unlink(missing_ok=True)
                daemon = _spawn(home, log, variables)
                # A host that outlives the daemon must not be left with a zombie.
                threading.Thread(target=daemon.wait, name="tabwright-reaper", daemon=True).start()
            with suppress(OSError):
                return DaemonConnection(home)
            time.sleep(0.02)
    last_log_line = (
        log.read_text(errors="replace").strip().splitlines()[-1:] if log.exists() else []
    )
    with suppress(ValueError, KeyError, TypeError):
        raise CommandError.from_dict(json.loads("".join(last_log_line)))
    hint = f"See {log}." if last_log_line else f"{log} is empty. Check the disk's free space."
    raise CommandError("no_daemon", f"The daemon did not start. {''.join(last_log_line)}", hint)


def _spawn(home: str, log: Path, variables: Mapping[str, str]) -> subprocess.Popen[bytes]:
    environment = os.environ | {**variables, "TABWRIGHT_HOME": home}
    # The daemon runs in the home, so paths that are relative to here are made absolute.
    for name in ("TABWRIGHT_USER_DATA_DIR", "TABWRIGHT_LOG_FILE", "TABWRIGHT_BROWSER"):
        value = environment.get(name, "")
        if os.path.dirname(value) if name == "TABWRIGHT_BROWSER" else value:
            environment[name] = os.path.abspath(os.path.expanduser(value))
    with log.open("ab") as output:  # appending, so that the daemon can empty it when it is full
        output.truncate(0)
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "tabwright.daemon"],
            cwd=home,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
