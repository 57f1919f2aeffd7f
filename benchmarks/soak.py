"""A long run of mixed work, and what it leaves behind: `python benchmarks/soak.py [CALLS [TABS]]`.

The first tenth is the warm-up. The exit status is 1 for a wrong answer, a leak, or memory growth.
"""

import json
import random
import sys
import time
from collections import Counter
from contextlib import suppress
from http.client import HTTPConnection
from pathlib import Path

import trio
from rigged import rigged_daemon
from service import Service
from workload import Workload, page, serving

from tabwright.actors.runtime.log import LOG_BYTES

MIX = {
    "item": 450,
    "list": 200,
    "app": 250,
    "missing": 40,
    "malformed": 40,
    "drawn": 15,
    "script": 5,
    "served": 30,
    "watch": 5,
    "crawl": 3,
    "write": 4,
    "served_write": 1,
}
CALLERS = 4
IDLE_SECONDS = 3
GROWTH = 0.10
DATABASE_MB = 6
"""SQLite lets its WAL grow to 4 MB before it starts the file again."""


def pages(port):
    connection = HTTPConnection("127.0.0.1", port)
    connection.request("GET", "/json/list")
    return sum(
        target["type"] in ("page", "other") for target in json.load(connection.getresponse())
    )


def browser_mb(daemon):
    """Without the pages of its program files, whose share depends on what else is running."""
    total = 0
    for process in daemon.descendants():
        with suppress(OSError, IndexError):
            rollup = Path(f"/proc/{process.pid}/smaps_rollup").read_text()
            total += int(rollup.partition("Pss_Anon:")[2].split()[0])
    return total * 1024 / 1e6


def processes(daemon):
    """Chrome starts some of its services, one process each, only after minutes."""
    return sum("--type=utility" not in " ".join(each.cmdline()) for each in daemon.descendants())


async def census(daemon):
    """At rest, once the warm tabs have been closed for being idle."""
    process, home = daemon.process, daemon.home
    await trio.sleep(3 * IDLE_SECONDS)
    sizes = {"daemon MB": process.memory_info().rss / 1e6, "browser MB": browser_mb(daemon)}
    descriptors = process.num_fds()  # first, as a command's socket closes after its reply
    await daemon.order("count_tasks", str(home / "tasks"))
    (session,) = (await daemon.command("session_list"))["sessions"]
    counts = {
        "tabs": pages(session["port"]),
        "actors": len((await daemon.command("actors"))["actors"]),
        "tasks": int((home / "tasks").read_text()),
        "descriptors": descriptors,
        "processes": processes(daemon),
    }
    for name, files in (("database MB", "library.db*"), ("logs MB", "**/*.log*")):
        sizes[name] = sum(path.stat().st_size for path in home.glob(files)) / 1e6
    return sizes, counts


async def work_through(work, jobs):
    async def caller():
        while jobs:
            name, n = jobs.pop()
            await getattr(work, name)(n)

    async with trio.open_nursery() as callers:
        for _ in range(CALLERS):
            callers.start_soon(caller)


async def soak(daemon, origin, service, calls, tabs):
    chance, work = random.Random(0), Workload(daemon.home, daemon.command, origin, service)
    await work.teach()
    done, censuses, began = Counter(), [], time.monotonic()
    for tenth in range(10):
        names = chance.choices(list(MIX), list(MIX.values()), k=calls // 10) + ["tab"] * (
            tabs // 10
        )
        chance.shuffle(names)
        await work_through(work, [(name, chance.randrange(1, 10**6)) for name in names])
        done.update(names)
        if tenth in (0, 4, 9):
            sizes, counts = await census(daemon)
            censuses.append(sizes | counts)
            shown = ", ".join(f"{name} {round(n, 1)}" for name, n in censuses[-1].items())
            print(f"after {done.total() - done['tab']} calls and {done['tab']} tabs: {shown}")
    print(f"all right in {time.monotonic() - began:.0f} s: {dict(done)}")
    print(f"writes, each sent once: {dict(work.check_writes())}")
    warm, end = censuses[0], censuses[-1]
    faults = [name for name in counts if end[name] > warm[name]]
    for name in ("daemon MB", "browser MB"):
        print(f"{name} after the warm-up: {(growth := end[name] / warm[name] - 1):+.1%}")
        faults += [name] * (growth >= GROWTH)
    faults += ["database"] * (end["database MB"] > DATABASE_MB)
    faults += ["logs"] * (end["logs MB"] > 2.1 * LOG_BYTES / 1e6)
    return faults


def main(calls=10_000, tabs=500):
    with (
        serving(page) as origin,
        rigged_daemon(log_level="debug", tab_idle_seconds=IDLE_SECONDS) as daemon,
    ):
        service = Service(daemon.home, origin)
        try:
            faults = trio.run(soak, daemon, origin, service, calls, tabs)
        finally:
            service.stop()
    if faults:
        sys.exit(f"grew too much: {', '.join(faults)}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
