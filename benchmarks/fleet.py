"""A fleet under faults, and its cost for each request: `python benchmarks/fleet.py [PAGES]`.

It needs nats-server, and the extra `test`. Each worker has its own home and Chromium.
"""

import os
import shlex
import sqlite3
import statistics
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

import anyio
import psutil

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests/support"))

from browsers import FLAGS, eventually
from fleets import Fleet
from loopback import Site, product

import tabwright
from tabwright.core.settings_loader import load_settings
from tabwright.fleet.submitter import open_submitter

TEACH = ("--example", "name=Item number 0", "--example", "price:=100")
REDESIGNED = "<title>{0} | Shop</title><section><h2 id=what>{0}</h2><b class=cost>{1}</b></section>"


def item(n):
    return [{"name": f"Item number {n}", "price": 100 + n}]


def stock(site, pages, page):
    for n in range(pages):
        site[f"/item/{n}"] = page(f"Item number {n}", f"${100 + n}.00")
    return [site.url(f"/item/{n}") for n in range(pages)]


def versions(worker):
    with closing(sqlite3.connect(worker.home / "library.db")) as db:
        return db.execute("SELECT count(*) FROM versions").fetchone()[0]


def under_faults(fleet, site, pages):
    urls, workers = stock(site, pages, product), [fleet.start_worker() for _ in range(3)]
    fleet.ready()
    began, batch = time.monotonic(), fleet.start_batch(urls, *TEACH)
    faults = (
        lambda: workers[0].kill(),
        lambda: (fleet.kill_server(), time.sleep(2), fleet.serve()),
        lambda: stock(site, pages, REDESIGNED.format),
    )
    for number, fault in enumerate(faults, 1):
        eventually(lambda number=number: batch.count() >= pages * number / 4, 600)
        fault()
    batch.wait()
    seconds, outcomes = time.monotonic() - began, batch.outcomes()
    right = sum(
        (o["input"], o["data"]) == (urls[n], {"results": item(n)}) for n, o in enumerate(outcomes)
    )
    served = Counter(outcome["served_by"] for outcome in outcomes)
    print(
        f"{pages} pages on 3 workers, with one killed, NATS killed and the site redesigned:",
        f"{len(outcomes)} outcomes, {right} right, {served['exploration']} exploration,",
        f"{served['repair']} repair, versions by worker {list(map(versions, workers))},",
        f"{seconds:.0f} s",
    )
    if not right == len(outcomes) == pages or (served["exploration"], served["repair"]) != (1, 1):
        raise SystemExit(batch.said())


async def overhead(fleet, site, rounds=300):
    """One call at a time, in turns: through the fleet, and of an engine in this process."""
    urls, worker = stock(site, rounds, product), fleet.start_worker()
    fleet.ready()
    settings, times = load_settings(None, None, {"nats_url": fleet.url}), ([], [])
    async with open_submitter(settings, "", 0, print) as submitter, tabwright.Engine() as engine:
        for n, url in enumerate(urls):
            request = {"target": {"url": url}} | ({} if n else {"examples": item(0)})
            for call, kept in zip((submitter.once, engine.call), times, strict=True):
                began = time.perf_counter()
                if (await call(request)).records != item(n):
                    raise SystemExit(f"wrong answer for {url}")
                kept.append(1000 * (time.perf_counter() - began))
    remote, local = map(statistics.median, times)
    print(f"one call: {remote:.1f} ms by the fleet, {local:.1f} ms in process")
    worker.terminate()
    worker.wait()


def batch_cost(fleet, site, pages):
    """The processor time that does not spread over more machines."""
    urls = stock(site, pages, product)
    fleet.start_worker()
    fleet.ready()
    server = psutil.Process(fleet.server.pid)
    before, used = sum(server.cpu_times()[:2]), sum(os.times()[2:4])
    fleet.batch(urls, *TEACH)
    own, nats = sum(os.times()[2:4]) - used, sum(server.cpu_times()[:2]) - before
    print(f"CPU time a page: batch {1000 * own / pages:.2f} ms, NATS {1000 * nats / pages:.2f} ms")


def main(pages=5000):
    os.environ["TABWRIGHT_SESSION_MODE"] = "launch_headless"
    os.environ["TABWRIGHT_BROWSER_ARGS"] = shlex.join(FLAGS)
    for run in (
        lambda fleet, site: under_faults(fleet, site, pages),
        lambda fleet, site: anyio.run(overhead, fleet, site),
        lambda fleet, site: batch_cost(fleet, site, pages),
    ):
        with (
            tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
            closing(Site()) as site,
            Fleet(Path(folder)) as fleet,
        ):
            os.environ["TABWRIGHT_HOME"] = f"{folder}/home"
            run(fleet.serve(), site)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
