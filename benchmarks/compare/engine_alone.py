"""What has no peer: the command line, the daemon's memory, resolving, the bus and a cold start."""

import asyncio
import json
import os
import shlex
import shutil
import sqlite3
import statistics
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import psutil
import trio
from bench import CHROMIUM, LOOPBACK_ONLY, Bench, check, medians, report, timed
from reading import item

from tabwright.actors.system.root import running
from tabwright.core.settings_loader import load_settings
from tabwright.messages.job import Job
from tabwright.messages.library import Resolve
from tabwright.messages.pace import AwaitTurn


async def daemon(bench):
    site = await bench.site()
    environment = os.environ | {
        "TABWRIGHT_HOME": str(bench.folder()),
        "TABWRIGHT_SESSION_MODE": "launch_headless",
        "TABWRIGHT_DAEMON_PORT": "0",
        "TABWRIGHT_BROWSER": CHROMIUM,
        "TABWRIGHT_BROWSER_ARGS": shlex.quote(LOOPBACK_ONLY),
    }
    program = shutil.which("tabwright", path=Path(sys.executable).parent)

    def run(*words):
        return subprocess.check_output(words, env=environment, text=True).strip()

    process = psutil.Process(json.loads(run(program, "daemon", "start", "--json"))["pid"])
    bench.callback(run, program, "daemon", "stop")
    tab = json.loads(run(program, "open", f"{site}/form", "--json"))["tab"]
    run(program, "call", f"{site}/item/0", "--example", "name=Item 0", "--example", "price:=100")

    async def command(n):
        check(run(program, "eval", f"{n} * 2", "--tab", tab), str(2 * n))

    async def bare(_):
        run(sys.executable, "-c", "pass")

    ours, python = await medians(40, [command, bare])
    figures = f"{ours:.1f} ms, python -c pass {python:.1f} ms: {ours / python:.1f}x (target 3x)"
    report("a warm command, whole process", figures, ours <= 3 * python)
    size = process.memory_info().rss / 1e6
    report("the daemon's memory, idle after that", f"{size:.0f} MB (target 70)", size <= 70)


def _multiply(library, count):
    """Copies of the one member, ten to a site, each with a keyword of its own."""
    with closing(sqlite3.connect(library)) as db, db:
        db.row_factory = sqlite3.Row
        rows = {
            t: dict(db.execute(f"SELECT * FROM {t}").fetchone())
            for t in ("members", "versions", "witnesses")
        }
        rows["keywords"] = {"borrowed": 0}
        for n in range(count):
            name, host = f"copy-{n}", f"shop{n // 10}.example"
            own = {"id": name, "intent": name, "member": name, "host": host, "keyword": f"shop{n}"}
            own["pattern"] = f"{host}/kind{'abcdefghij'[n % 10]}/*"
            rows["keywords"] |= {"member": name, "keyword": own["keyword"]}
            for table, row in rows.items():
                marks = ", ".join("?" * len(row))
                values = [own.get(column, value) for column, value in row.items()]
                db.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks})", values)


async def _ask_many(home, address, message_of, rounds, at_once=1):
    """The answers' times in ms, and the last answer."""
    times, answers = [], [None]

    async def ask(system):
        for n in range(rounds):
            began = time.perf_counter()
            answers[0] = await system.bus.ask(address, message_of(n), 10)
            times.append(1000 * (time.perf_counter() - began))

    async with running(load_settings(home, None, {})) as system, trio.open_nursery() as nursery:
        for _ in range(at_once):
            nursery.start_soon(ask, system)
    return times, answers[0]


async def resolve(bench):
    site, homes = await bench.site(), {count: bench.folder() for count in (100, 10_000)}
    for count, home in homes.items():
        async with Bench(None) as own:
            await (await own.engine(home)).call(
                {"target": {"url": f"{site}/item/0"}, "examples": item(0)}
            )
        _multiply(home / "library.db", count - 1)
    for how, wish in (
        ("URL", lambda n: Resolve(Job(session="", url=f"https://shop{n % 8}.example/kindc/1"))),
        (
            "keyword",
            lambda n: Resolve(
                Job(session="", text=f"get the price of a kettle from shop{n % 8 * 10 + 2}")
            ),
        ),
    ):
        figures = []
        for home in homes.values():
            times, found = await asyncio.to_thread(trio.run, _ask_many, home, "registry", wish, 400)
            check([match.member.id for match in found.matches], ["copy-72"])
            figures.append(statistics.median(times))
        few, many = figures
        text = f"{many:.2f} ms, with 100 {few:.2f} ms: {many / few:.1f}x (target 2x)"
        report(f"resolving by {how} among 10,000 members", text, many <= 2 * few)


async def importing(bench):
    """A folder of browser-site-scraper, with ten members to a site."""
    times = []
    for count in (200, 2000):
        root = bench.folder()
        members = [
            {"member_id": f"m{n}", "match": {"domain_pattern": f"shop{n // 10}.example/k{n}/*"}}
            for n in range(count)
        ]
        (root / "_index.json").write_text(json.dumps({"members": members}))
        for member in members:
            (folder := root / "members" / member["member_id"]).mkdir(parents=True)
            (folder / "script.py").write_text("def run(input):\n    return {}\n")
        async with Bench(None) as own:
            ms, reply = await timed((await own.engine()).command("member_import", path=root))
        check(len(reply["members"]), count)
        times.append(ms)
    few, many = times
    figures = f"{many:.0f} ms, and 200 take {few:.0f} ms: {many / few:.1f}x (target 12x)"
    report("importing 2,000 members", figures, many <= 12 * few)


async def bus(bench):
    rounds, askers = 2000, 16
    message = AwaitTurn("http://127.0.0.1/")  # the pacer has nothing to do for it
    asking = (_ask_many, bench.folder(), "pacer", lambda _: message, rounds, askers)
    ms, _ = await timed(asyncio.to_thread(trio.run, *asking))
    report("the bus", f"{1000 * rounds * askers / ms:,.0f} asks a second, each with its answer")


async def start(bench):
    """Without the imports, which this process has done."""
    url = f"{await bench.site()}/form"

    async def ours(own):
        return (await (await (await own.engine()).open(url)).get("title"))["value"]

    async def theirs(own):
        await (page := await (await own.playwright()).new_page()).goto(url)
        return await page.title()

    times = {ours: [], theirs: []}
    for side in [ours, theirs] * 5:
        async with Bench(None) as own:
            ms, title = await timed(side(own))
        check(title, "Form")
        times[side].append(ms)
    figures = "{:.0f} ms, Playwright {:.0f} ms".format(*map(statistics.median, times.values()))
    report("from no browser to a loaded page", figures)
