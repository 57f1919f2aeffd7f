"""A private Chromium for a test, and ways to look at it that do not go through tabwright."""

import http.client
import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import closing, contextmanager, suppress

import psutil
from loopback import RESOLVER

from tabwright.actors.session.discovery import find_browser

PROGRAM = os.environ.get("TABWRIGHT_BROWSER")
HEADLESS_SHELL = None if PROGRAM else shutil.which("chromium-headless-shell")
"""Chromium without its user interface, in which a tab costs about half as much."""
FLAGS = [
    RESOLVER,
    "--disable-gpu",
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
]


def eventually(condition, seconds=30):
    """Wait for another process to get somewhere."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def processes_using(folder):
    """The live processes whose command line names a folder that the test made."""
    return [
        process
        for process in psutil.process_iter(["cmdline"])
        if f"--user-data-dir={folder}" in " ".join(process.info["cmdline"] or ())
    ]


def kill_all(folder):
    for process in processes_using(folder):
        with suppress(psutil.Error):
            process.kill()


def pages(port):
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
        connection.request("GET", "/json/list")
        return [t["url"] for t in json.load(connection.getresponse()) if t["type"] == "page"]


def users_tab(port, url):
    """Open a tab in front, as the user would."""
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        connection.request("PUT", f"/json/new?{url}")
        return json.load(connection.getresponse())["id"][-4:].lower()


@contextmanager
def chromium(profile, port=0, flags=(), program=PROGRAM):
    """Yields the debugging port."""
    root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    command = [find_browser(program), "--headless", "--no-first-run", "--window-size=1280,900"]
    command += [
        *FLAGS,
        *flags,
        *root,
        f"--remote-debugging-port={port}",
        f"--user-data-dir={profile}",
    ]
    profile.mkdir(parents=True, exist_ok=True)
    log = profile / "output.log"
    with log.open("wb") as output:
        process = subprocess.Popen(
            [*command, "about:blank"],
            stdout=output,
            stderr=output,
            env=os.environ | {"HOME": str(profile)},
        )
    try:
        said = eventually(lambda: log.read_text().partition("on ws://127.0.0.1:")[2], 60)
        port = int(said.partition("/")[0])
        eventually(lambda: pages(port))
        yield port
    finally:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(10)
        kill_all(profile)
        process.wait()
