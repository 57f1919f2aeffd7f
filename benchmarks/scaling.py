"""Time and memory at ten times the usual page, list and library: `python benchmarks/scaling.py`.

An argument multiplies both sizes. The exit status is 1 if anything grows faster than its input.
"""

import itertools
import json
import sqlite3
import sys
import tempfile
import threading
import time
import tracemalloc
from contextlib import closing, contextmanager, suppress
from functools import partial

import psutil
from rigged import LOOPBACK_ONLY
from workload import expect, record, serving

import tabwright

USUAL = {"page": 200, "rows": 100, "feed": 100, "library": 100}
"""Kilobytes, rows of HTML, rows that come from JSON, and members."""
USUAL |= {"nested": 30, "siblings": 100, "crawl": 30, "watch": 100}
"""Records within a record, links to pages of a kind, pages to crawl, and watched records."""
MOST = 12
"""Ten, and a fifth for noise."""
FLOOR_MB = 10
"""A renderer's size differs by about this much from run to run, so less counts as this."""

ROW = "<tr class=item><td class=name><a href=/item/{price}>{name}</a><td class=price>${price}"
CARD = """<section class="card c{n}"><h3><a href="/story/{n}">Story {n}</a></h3><p>{text}</p>
<ul><li><span>Rating</span> <b>{n}.5</b><li><a href="/tag/{n}">More like it</a></ul></section>"""


def rows(size, n):
    return [record(10**6 * n + row) for row in range(size)]


def page(size, kind, n):
    match kind.partition("-")[0]:
        case "nested":
            inner = "".join(ROW.format(**r) for r in rows(size, n))
            return f"<title>Thread</title><h1>Item {n}</h1><h2>Offers</h2><table>{inner}</table>"
        case "siblings" | "crawl" if n == 1 or kind != "crawl":
            links = "".join(f"<li><a href=/{kind}/{m}>See {m}</a>" for m in range(2, size + 2))
            return f"{page(size, 'item', n)}<aside><ul>{links}</ul></aside>"
        case "rows" | "watch":
            return f"<title>All</title><table>{''.join(ROW.format(**r) for r in rows(size, n))}"
        case "api":
            return json.dumps({"items": rows(size, n)})
        case "feed":
            row = ROW.replace("{", "${r.")
            draw = f"all.innerHTML = d.items.map(r => `{row}`).join('')"
            return f"""<title>All</title><table id=all></table>
                <script>fetch('/api/{n}').then(r => r.json()).then(d => {{ {draw} }})</script>"""
    cards = 4 * size if kind.startswith("page") else 0
    filler = "".join(CARD.format(n=card, text="Some words. " * 5) for card in range(cards))
    main = "<main><h1 class=name>{name}</h1><p class=price>${price}</p></main>".format(**record(n))
    return f"<title>Shop</title>{main}<div>{filler}</div>"


def stock(home, member, count):
    """Copies of a member, five to a site."""
    with closing(sqlite3.connect(f"{home}/library.db")) as db, db:
        for table, key in (("members", "id"), ("versions", "member"), ("witnesses", "member")):
            db.execute(f"CREATE TEMP TABLE one AS SELECT * FROM {table} WHERE {key} = ?", [member])
            for n in range(count):
                db.execute(f"UPDATE one SET {key} = ?", [f"copy-{n}"])
                if table == "members":
                    host = f"site{n // 5}.example"
                    values = [host, f"{host}/kind{n % 5}/*"]
                    db.execute("UPDATE one SET host = ?, pattern = ?, intent = id", values)
                db.execute(f"INSERT INTO {table} SELECT * FROM one")
            db.execute("DROP TABLE one")


@contextmanager
def largest_renderer():
    """Yields a list that ends up with the megabytes of each look."""
    seen, done = [0], threading.Event()

    def watch():
        while not done.wait(0.02):
            for process in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    line = " ".join(process.cmdline())
                    if "--type=renderer" in line and "webui" not in line:
                        seen.append(process.memory_info().rss / 1e6)

    (thread := threading.Thread(target=watch)).start()
    try:
        yield seen
    finally:
        done.set()
        thread.join()


def cost(work, rounds, blank):
    """The best time of some rounds, and the memory of one more, since watching slows it."""
    times = []
    for _ in range(rounds):
        began = time.perf_counter()
        work()
        times.append(1000 * (time.perf_counter() - began))
    tracemalloc.start()
    with largest_renderer() as seen:
        work()
    peak = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    return min(times), peak, max(max(seen) - blank, FLOOR_MB)


def measure(what, size):
    with (
        tempfile.TemporaryDirectory() as home,
        serving(partial(page, size)) as origin,
        tabwright.CapabilityEngine(
            home, {"mode": "launch_headless"}, browser_args=[LOOPBACK_ONLY], timeout=600
        ) as engine,
    ):
        numbers, kinds = itertools.count(1001), (f"{what}-{letter}" for letter in "abcdefgh")

        def read(kind, teach=False):
            n = next(numbers)
            shown = rows(size, n) if kind.startswith(("rows", "feed")) else [record(n)]
            right = [{kind: one["name"], "price": one["price"]} for one in shown]
            if kind.startswith("nested"):
                right = [{kind: f"Item {n}", "offers": rows(size, n)}]
            examples = [
                r | ({"offers": r["offers"][:2]} if "offers" in r else {}) for r in right[:2]
            ]
            request = {"target": {"url": f"{origin}/{kind}/{n}"}}
            result = engine.call(request | {"examples": examples if teach else None})
            expect((result.error, result.served_by), (None, "exploration" if teach else "member"))
            expect(result.records == right, True)
            return result.member

        with largest_renderer() as blank:
            member = read("small", teach=True)
        works = {
            "learn": (lambda: read(next(kinds), teach=True), 3),
            "replay": (lambda: read(f"{what}-a"), 10),
        }
        if what == "crawl":

            def crawl():
                reply = engine.command("crawl", url=f"{origin}/crawl/1", max_pages=1000)
                expect((reply["succeeded"], reply["complete"]), (size + 1, True))

            works = {"crawl": (crawl, 2)}
        if what == "watch":
            request = {"target": {"url": f"{origin}/watch/1"}, "examples": rows(size, 1)[:2]}
            engine.command("watch_add", name="all", request=request, key="name")
            expect(len(engine.command("watch_run", name="all")["added"]), size)
            works = {
                "run": (
                    lambda: expect(engine.command("watch_run", name="all")["complete"], True),
                    10,
                )
            }
        if what == "library":
            stock(home, member, size)
            expect(len(engine.command("member_list")["members"]) > size, True)
            works |= {
                name: (partial(engine.command, name), 3) for name in ("member_list", "patrol")
            }
        return {name: cost(*work, max(blank)) for name, work in works.items()}


def main(factor=1):
    print(f"{'':32}{'ms':>24}{'engine MB':>24}{'renderer MB':>24}")
    faults = []
    for what, usual in USUAL.items():
        size = usual * factor
        small, large = measure(what, size), measure(what, 10 * size)
        for name in small:
            pairs = list(zip(small[name], large[name], strict=True))
            cells = (f"{one:.1f} > {ten:.1f} ({ten / one:.1f}x)" for one, ten in pairs)
            label = f"{what} {size} > {10 * size}, {name}"
            print(f"{label:32}" + "".join(f"{cell:>24}" for cell in cells), flush=True)
            faults += [label] * any(ten > MOST * one for one, ten in pairs)
    if faults:
        sys.exit(f"faster than linear: {'; '.join(faults)}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
