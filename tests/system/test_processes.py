"""Several processes on one home, and processes that are killed."""

import json
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing, contextmanager

import browsers
import pytest
from loopback import KETTLE, LAMP, own, records

import tabwright

CALLS = """
import json, sys, anyio, tabwright

async def main(request, count):
    async with tabwright.Engine() as engine:
        print("ready", flush=True)
        sys.stdin.readline()
        results = []

        async def call():
            results.append((await engine.call(request)).to_dict())

        async with anyio.create_task_group() as tasks:
            for _ in range(count):
                tasks.start_soon(call)
        print(json.dumps(results), flush=True)
        sys.stdin.readline()

anyio.run(main, json.loads(sys.argv[1]), int(sys.argv[2]), backend=sys.argv[3])
"""

# Dies, with no chance to clean up, just before the given statement of a save.
DYING = """
import os, sqlite3, psutil
connect = sqlite3.connect

def doomed(*arguments, **options):
    db, saving = connect(*arguments, **options), []
    def watch(statement):
        if "INSERT INTO members" in statement:
            saving.append(True)
        if saving and %r in statement:
            psutil.Process().kill()
    db.set_trace_callback(watch)
    return db

sqlite3.connect = doomed
"""


@contextmanager
def caller(request, count=1, backend="asyncio", prelude=""):
    command = [
        sys.executable,
        "-P",
        "-c",
        prelude + CALLS,
        json.dumps(request),
        str(count),
        backend,
    ]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:
        assert process.stdout.readline() == "ready\n"
        yield process


def go(process):
    print(file=process.stdin, flush=True)
    return process


def results(process):
    return json.loads(process.stdout.readline())


def test_taught_under_asyncio_and_replayed_under_trio_by_a_new_process(browser, shop):
    with caller(shop.request("/item/1", examples=[KETTLE])) as process:
        (taught,) = results(go(process))
    with caller(shop.request("/item/2"), backend="trio") as process:
        (replayed,) = results(go(process))
    assert (taught["served_by"], replayed["served_by"]) == ("exploration", "member")
    assert replayed["data"] == {"results": [LAMP]}
    assert replayed["seq"] > taught["seq"]


def test_thirty_first_calls_from_three_processes_make_one_member(browser, shop):
    request = shop.request("/item/1", examples=[KETTLE])
    with ExitStack() as stack:
        processes = [
            stack.enter_context(caller(request, 10, b)) for b in ("asyncio", "trio", "asyncio")
        ]
        answers = [result for process in [*map(go, processes)] for result in results(process)]
    assert [result["data"] for result in answers] == [{"results": [KETTLE]}] * 30
    assert sorted(result["served_by"] for result in answers) == ["exploration"] + ["member"] * 29
    assert len({result["seq"] for result in answers}) == 30
    with tabwright.CapabilityEngine() as engine:
        (member,) = own(engine.command("member_list"))
    assert (member["version"], member["success_count"], member["fail_count"]) == (1, 29, 0)


@pytest.mark.parametrize("statement", ["INSERT INTO versions", "INTO witnesses", "COMMIT"])
def test_a_kill_during_a_save_leaves_a_whole_library(shop, home, statement):
    with tabwright.CapabilityEngine() as engine:
        before = engine.call(shop.request("/item/1", examples=[{"name": "Blue kettle"}]))
    with caller(shop.request("/item/1", examples=[KETTLE]), prelude=DYING % statement) as process:
        assert go(process).wait(60) != 0
    with closing(sqlite3.connect(home / "library.db")) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        tables = ("members", "versions", "witnesses")
        assert [db.execute(f"SELECT count(*) FROM {t}").fetchone() for t in tables] == [(1,)] * 3
    with tabwright.CapabilityEngine() as engine:
        after = engine.call(shop.request("/item/2"))
    assert records(after) == [{"name": "Desk lamp"}]
    assert after.seq > before.seq


def test_a_killed_explorers_turn_passes_to_the_next_process(browser, shop):
    page, asked = shop.pages["/item/1"], shop.stall("/item/1")
    request = shop.request("/item/1", examples=[KETTLE], session={"mode": "launch_headless"})
    with caller(request) as process:
        go(process)
        assert asked.wait(60)
        process.kill()
    shop["/item/1"] = page
    with tabwright.CapabilityEngine() as engine:
        assert records(engine.call(request)) == [KETTLE]


def test_a_killed_engine_leaves_no_browser_and_the_next_start_clears_its_profile(shop, home):
    with caller(shop.request("/item/1", examples=[KETTLE])) as process:
        results(go(process))
        assert browsers.processes_using(home)
        process.kill()
    if sys.platform != "win32":
        browsers.eventually(lambda: not browsers.processes_using(home))
    with tabwright.CapabilityEngine() as engine:
        assert records(engine.call(shop.request("/item/2"))) == [LAMP]
    assert browsers.processes_using(home) == []
    assert list((home / "throwaway").iterdir()) == []
