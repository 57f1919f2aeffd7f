"""Other browsers and systems than the one that the tests run on, by stand-ins."""

import asyncio
import json
import os
import shlex
import signal
import sqlite3
import sys
from functools import partial
from pathlib import Path

import browsers
import pytest
import trio
import trio_websocket
from acting import refused
from loopback import KETTLE, LAMP, product, records

import tabwright
from tabwright.actors.session import discovery, launcher, snaps
from tabwright.cli.doctor import run_checks
from tabwright.core.settings_loader import load_settings
from tabwright.core.stop_signals import stop_signals

posix = pytest.mark.skipif(os.name != "posix", reason="the stand-in is a shell script")


def program(path, script):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return str(path)


@pytest.fixture
def snap(tmp_path):
    """As under snapd's `home` interface, a hidden folder at the top of the home is out of reach."""
    real = shlex.quote(discovery.find_browser(browsers.PROGRAM))
    rule = 'case "$*" in *"--user-data-dir=$HOME/."*) echo "Permission denied"; exit 21;; esac'
    (tmp_path / "chromium").symlink_to(program(tmp_path / "usr/snap", f'{rule}\nexec {real} "$@"'))
    return str(tmp_path / "chromium")


@posix
async def test_a_snap_gets_a_profile_that_it_can_use(snap, shop, tmp_path):
    request = shop.request("/item/1", examples=[KETTLE])
    async with tabwright.Engine(tmp_path / ".local/share/tabwright", browser=snap) as engine:
        assert records(await engine.call(request)) == [KETTLE]
        assert browsers.processes_using(tmp_path / "snap/chromium/common")
        hidden = await engine.call(request | {"session": {"user_data_dir": "~/.profiles/work"}})
    assert (hidden.reason, "snap/chromium/common" in hidden.hint) == ("no_browser", True)


@posix
def test_ubuntus_wrapper_is_a_snap_too_and_a_visible_home_stays_in_use(tmp_path):
    wrapper = program(tmp_path / "chromium-browser", 'set -e\nexec /snap/bin/chromium "$@"')
    one, other, visible = (
        snaps.profiles_folder(load_settings(tmp_path / name, None, {"browser": wrapper}))
        for name in (".one", ".other", "visible")
    )
    assert one != other
    assert one.is_relative_to(tmp_path / "snap/chromium/common")
    assert visible == tmp_path / "visible"


async def test_every_route_goes_through_the_browsers_proxy(site):
    site["http://shop.example/item/1"] = product("Blue kettle", "$24.50")
    site["http://shop.example/item/2"] = product("Desk lamp", "$1,089.00")
    flags = [*browsers.FLAGS, f"--proxy-server=http://127.0.0.1:{site.port}"]
    async with tabwright.Engine(browser_args=flags, pace=0) as engine:
        first = {"target": {"url": "http://shop.example/item/1"}, "examples": [KETTLE]}
        assert records(await engine.call(first)) == [KETTLE]
        second = {"target": {"url": "http://shop.example/item/2"}}
        assert records(await engine.call(second)) == [LAMP]


async def test_a_browser_that_is_too_old_is_refused_by_its_version():
    async def answer(request):
        socket = await request.accept()
        asked = json.loads(await socket.get_message())
        version = {"product": "HeadlessChrome/123.0.6312.0", "userAgent": ""}
        await socket.send_message(json.dumps({"id": asked["id"], "result": version}))
        await trio.sleep_forever()

    async with trio.open_nursery() as tasks:
        server = await tasks.start(
            partial(trio_websocket.serve_websocket, answer, "127.0.0.1", 0, None)
        )
        async with tabwright.Engine(session={"url": f"ws://127.0.0.1:{server.port}/"}) as engine:
            error = await refused(engine.command("tab_list"))
        tasks.cancel_scope.cancel()
    assert (error.code, error.message) == (
        "no_browser",
        "The browser has version 123, and tabwright needs 126 or later.",
    )


@posix
def test_doctor_names_an_old_browser_and_an_old_sqlite(tmp_path, monkeypatch):
    monkeypatch.setenv("TABWRIGHT_BROWSER", program(tmp_path / "old", "echo Chromium 120.0.6099.2"))
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    findings = run_checks({"running": False})
    problems = {f["check"]: f["detail"] for f in findings if f["state"] == "problem"}
    assert "needs 126" in problems["browser"]
    assert "needs 3.35" in problems["sqlite"]


@pytest.mark.parametrize("platform", ["win32", "linux"])
def test_on_windows_the_browser_is_told_not_to_relaunch_itself(platform, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        words = launcher.command_line("chrome", Path("p"), 0, False, False, ())
    flags = {"--do-not-de-elevate", "--edge-skip-compat-layer-relaunch"}
    assert flags & set(words) == (flags if platform == "win32" else set())


def test_signals_arrive_on_a_loop_that_takes_no_handlers():
    class AsOnWindows(asyncio.SelectorEventLoop):
        add_signal_handler = asyncio.AbstractEventLoop.add_signal_handler

    async def main():
        before = signal.getsignal(signal.SIGINT)
        with stop_signals() as signals:
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.raise_signal(number)
                assert await anext(signals) == number
        assert signal.getsignal(signal.SIGINT) is before

    with asyncio.Runner(loop_factory=AsOnWindows) as runner:
        runner.run(main())
