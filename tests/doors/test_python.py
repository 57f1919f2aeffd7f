"""The Python doors, and the settings that they read."""

import asyncio
import json
import logging
import os
import subprocess
import sys
import threading
from contextlib import aclosing

import anyio
import browsers
import pytest
import structlog
from loopback import KETTLE, LAMP, records

import tabwright
from tabwright.actors.system.root import running
from tabwright.core.settings import Settings
from tabwright.core.settings_loader import load_settings

pytestmark = pytest.mark.headless_shell


backends = pytest.mark.parametrize("backend", ["asyncio", "trio"])


@backends
def test_a_cancelled_call_frees_its_tab(browser, shop, backend):
    asked = shop.stall("/item/3")

    async def main():
        async with tabwright.Engine(max_tabs=1) as engine:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(engine.call, shop.request("/item/3", examples=[KETTLE]))
                await anyio.to_thread.run_sync(asked.wait, 30)
                tasks.cancel_scope.cancel()
            return await engine.call(shop.request("/item/1", examples=[KETTLE], timeout=20))

    assert records(anyio.run(main, backend=backend)) == [KETTLE]


@backends
def test_the_hosts_exception_comes_out_as_it_is_and_nothing_stays(shop, home, backend):
    async def main():
        async with tabwright.Engine() as engine:
            await engine.call(shop.request("/item/1", examples=[KETTLE]))
            raise KeyError("mine")

    with pytest.raises(KeyError, match="mine"):
        anyio.run(main, backend=backend)
    assert browsers.processes_using(home) == []
    assert [t.name for t in threading.enumerate() if "tabwright" in t.name] == []


@backends
def test_closing_ends_calls_and_listeners(browser, shop, backend):
    asked, results, events = shop.stall("/item/3"), [], []

    async def main():
        async def call():
            results.append(await engine.call(shop.request("/item/3", examples=[KETTLE])))

        async def listen():
            events.extend([event async for event in engine.events()])

        engine = tabwright.Engine()
        async with anyio.create_task_group() as tasks, engine:
            tasks.start_soon(listen)
            tasks.start_soon(call)
            await anyio.to_thread.run_sync(asked.wait, 30)

    anyio.run(main, backend=backend)
    assert [result.status for result in results] == ["fail"]
    assert events[0].kind == "call_started"


async def test_events_tell_a_calls_story_in_order(taught):
    events = []
    async with aclosing(taught.events(since=0)) as stream:
        async for event in stream:
            events.append(event)
            if event.kind == "call_finished":
                break
    kinds = [
        "call_started",
        "exploring",
        "browser_connected",
        "self_test",
        "self_test",  # of an address that no page has
        "member_saved",
        "call_finished",
    ]
    assert [event.kind for event in events] == kinds
    assert sorted({event.seq for event in events}) == [event.seq for event in events]
    assert len({event.call for event in events}) == 1
    end = events[-1].detail
    assert (end["records"], end["error"]) == (1, None)
    path = {stop["actor"]: stop for stop in end["path"]}
    assert list(path)[:3] == ["dispatcher", "registry", "explorer"]
    assert path["tab"]["messages"] > path["distiller"]["messages"] == 1
    assert 0 < path["tab"]["ms"] < path["dispatcher"]["ms"] <= end["ms"]


async def test_a_call_that_is_refused_or_cancelled_starts_and_finishes_too(home):
    (home / "members/slow").mkdir(parents=True)
    (home / "members/slow/script.py").write_text("import time\ndef run(input): time.sleep(60)")
    async with running(Settings(home=str(home))) as system:
        await system.call({"target": {"url": "ftp://shop.localhost/?token=hunter2"}})
        async with anyio.create_task_group() as calls:
            calls.start_soon(system.call, {"member": "slow", "query": "tea"})
            while not any(
                actor["actor"] == "runner" and actor["working"]
                for actor in system.supervisor.actor_stats()
            ):
                await anyio.sleep(0.01)
            calls.cancel_scope.cancel()
    events = [event for event in system.bus.recent_events(0) if event.kind.startswith("call_")]
    assert [event.kind for event in events] == ["call_started", "call_finished"] * 2
    _, refused, asked, cancelled = (event.detail for event in events)
    assert "token=***" in refused["error"]
    assert asked == {"url": None, "member": "slow", "query": "tea"}
    assert (cancelled["status"], cancelled["records"]) == ("cancelled", None)
    assert [stop["actor"] for stop in cancelled["path"]] == ["dispatcher", "registry", "runner"]
    assert not system.bus._call_paths


async def test_commands_return_dicts_or_raise(taught, shop):
    reply = await taught.command("call", **shop.request("/item/2"))
    assert json.loads(json.dumps(reply))["data"] == {"results": [LAMP]}
    for method, params, code in (
        ("fly", {}, "unknown_method"),
        ("member_list", {"x": 1}, "invalid_params"),
    ):
        with pytest.raises(tabwright.CommandError) as raised:
            await taught.command(method, **params)
        assert (raised.value.code, bool(raised.value.hint)) == (code, True)


async def test_a_request_may_be_typed(taught, shop):
    request = tabwright.Request(target=tabwright.Target(shop.url("/item/2")), fields=["name"])
    assert records(await taught.call(request)) == [{"name": "Desk lamp"}]


def test_the_blocking_engine_needs_no_with_and_cleans_up_at_exit(shop, home):
    request = shop.request("/item/1", examples=[KETTLE])
    code = f"import tabwright; print(tabwright.CapabilityEngine().call({request}).status)"
    done = subprocess.run(
        [sys.executable, "-P", "-c", code], capture_output=True, text=True, timeout=90
    )
    assert (done.stdout, done.stderr) == ("success\n", "")
    assert list((home / "throwaway").iterdir()) == []


def test_capability_call(browser, shop):
    request = shop.request("/item/1", examples=[KETTLE])
    good = asyncio.run(
        tabwright.capability_call(skill_name="browser-site-scraper", request=request)
    )
    bad = asyncio.run(tabwright.capability_call(skill_name="other", request=request))
    assert (good["status"], good["data"]) == ("success", {"results": [KETTLE]})
    assert (bad["status"], bad["reason"]) == ("fail", "invalid_request")
    assert (
        set(bad)
        == set(good)
        == {
            *[
                "status",
                "data",
                "reason",
                "error",
                "hint",
                "note",
                "debug",
                "member",
                "served_by",
                "seq",
                "outline",
                "complete",
                "total",
                "doubts",
                "evidence",
            ]
        }
    )


def test_the_hosts_logging_is_left_alone(tmp_path):
    handlers = list(logging.root.handlers)
    with tabwright.CapabilityEngine(log_level="info", log_file=tmp_path / "log") as engine:
        engine.call({})
    _, finished = (tmp_path / "log").read_text().splitlines()
    assert json.loads(finished)["reason"] == "invalid_request"
    assert (logging.root.handlers, structlog.is_configured()) == (handlers, False)


def test_arguments_beat_variables_which_beat_the_file(home, monkeypatch):
    home.mkdir(mode=0o755)
    (home / "config.toml").write_text("timeout = 1\nmax_tabs = 1\ntrust_after = 1", "utf-8-sig")
    monkeypatch.setenv("TABWRIGHT_MAX_TABS", "2")
    monkeypatch.setenv("TABWRIGHT_TRUST_AFTER", "2")
    settings = load_settings(None, None, {"trust_after": 3})
    assert (settings.timeout, settings.max_tabs, settings.trust_after) == (1, 2, 3)
    assert os.name == "nt" or home.stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize(
    ("config", "arguments", "named"),
    [
        ("timeout = [", {}, "config.toml"),
        ("timeuot = 3", {}, "timeuot"),
        ("", {"max_tabs": 0}, "max_tabs"),
        ("", {"browser_args": "'open"}, "browser_args"),
        ("", {"session": {"mode": "magic"}}, "session"),
    ],
)
def test_a_bad_setting_is_named(home, config, arguments, named):
    home.mkdir()
    (home / "config.toml").write_text(config)
    with pytest.raises(tabwright.CommandError, match=named):
        tabwright.Engine(**arguments)
