"""Controlling the browser: snapshots and actions."""

import asyncio
import statistics

import trio
from agent_browser import start_agent_browser
from bench import WARM_UP, check, medians, new_engine, report, report_faster, timed


async def snapshot(bench):
    site, engine = await bench.site(), await bench.engine()
    page = await (await bench.playwright()).new_page()
    for name, path, last in (
        ("stdtypes.html", "/library/stdtypes.html", "Recommended configuration"),
        ("a 2,000-row table", "/table", "Item 1999"),
    ):
        tab, sizes = await engine.open(site + path), {}
        await page.goto(site + path)

        async def ours(_, tab=tab, sizes=sizes, last=last):
            text = (await tab.snap(max_chars=10**8))["snapshot"]
            sizes["ours"] = len(text)
            return last in text

        async def theirs(_, sizes=sizes, last=last):
            sizes["theirs"] = len(text := await page.locator("body").aria_snapshot())
            return last in text

        report_faster(f"snapshot of {name}", *await medians(10, [ours, theirs], lambda _: True), 4)
        lengths = "{ours:,} characters, Playwright {theirs:,}".format_map(sizes)
        report("  its length", lengths, sizes["ours"] <= sizes["theirs"])


async def actions(bench, rounds=295):
    url = f"{await bench.site()}/form"
    tab, page = await (await bench.engine()).open(url), await (await bench.playwright()).new_page()
    await page.goto(url)
    other = await start_agent_browser(bench, url)

    async def evaluate(script):
        return (await tab.eval(script))["result"]

    readers = [evaluate, page.evaluate, lambda script: other("evaluate", script=script)]
    works = {
        "eval": [lambda n, read=read: read(f"{n} * 2") for read in readers],
        "click": [
            lambda _: tab.click(selector="button"),
            lambda _: page.click("button"),
            lambda _: other("click", selector="button"),
        ],
        "fill": [
            lambda n: tab.fill(text=f"Name {n}", selector="input"),
            lambda n: page.fill("input", f"Name {n}"),
            lambda n: other("fill", selector="input", value=f"Name {n}"),
        ],
    }
    for name, sides in works.items():
        wanted = (lambda n: 2 * n) if name == "eval" else None
        ours, theirs, others = await medians(rounds, sides, wanted, turn=15)
        report_faster(name, ours, theirs, 1.5)
        report("  agent-browser", f"{others:.2f} ms")
    ours = await asyncio.to_thread(trio.run, _eval_under_trio, bench.folder(), url, rounds)
    report("eval under trio, with no thread to cross", f"{ours:.2f} ms")
    state = "[document.querySelector('button').textContent, document.querySelector('input').value]"
    for read in readers:
        check(await read(state), [str(WARM_UP + rounds), f"Name {WARM_UP + rounds - 1}"])


async def _eval_under_trio(home, url, rounds):
    async with new_engine(home) as engine:
        tab, times = await engine.open(url), []
        for n in range(WARM_UP + rounds):
            ms, reply = await timed(tab.eval(f"{n} * 2"))
            check(reply["result"], 2 * n)
            times.append(ms)
    return statistics.median(times[WARM_UP:])
