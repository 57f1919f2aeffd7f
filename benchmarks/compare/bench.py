"""What a section has to work with, and how two sides are timed."""

import asyncio
import statistics
import sys
import tempfile
import time
from contextlib import AsyncExitStack
from pathlib import Path

from playwright.async_api import async_playwright

import tabwright
from tabwright.actors.session.discovery import find_browser

LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE *.localhost"
CHROMIUM = find_browser(None)
WARM_UP = 5


def new_engine(home):
    settings = {"browser": CHROMIUM, "browser_args": [LOOPBACK_ONLY]}
    return tabwright.Engine(home, {"mode": "launch_headless"}, **settings)


class Bench(AsyncExitStack):
    def __init__(self, corpus):
        super().__init__()
        self.corpus = corpus

    def folder(self):
        return Path(self.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))

    async def process(self, *command, **options):
        process = await asyncio.create_subprocess_exec(*command, **options)
        self.push_async_callback(process.wait)
        self.callback(process.kill)
        return process

    async def site(self):
        script = Path(__file__).with_name("pages.py")
        server = await self.process(
            sys.executable, script, str(self.corpus), stdout=asyncio.subprocess.PIPE
        )
        return f"http://127.0.0.1:{int(await server.stdout.readline())}"

    async def engine(self, home=None):
        return await self.enter_async_context(new_engine(home or self.folder()))

    async def playwright(self):
        driver = await self.enter_async_context(async_playwright())
        browser = await driver.chromium.launch(executable_path=CHROMIUM, args=[LOOPBACK_ONLY])
        self.push_async_callback(browser.close)
        return await browser.new_context(viewport={"width": 1280, "height": 757})


def check(got, wanted):
    if got != wanted:
        raise SystemExit(f"wrong answer: {got!r:.500}, and not {wanted!r:.500}")


async def timed(work):
    began = time.perf_counter()
    answer = await work
    return 1000 * (time.perf_counter() - began), answer


async def medians(rounds, sides, wanted=None, turn=5):
    """Each side is an async function of the round's number. They take turns of a few rounds, with
    a pause between, so that neither pays for what the other's browser is still doing.
    """
    times = [[] for _ in sides]
    for start in range(0, WARM_UP + rounds, turn):
        for side, kept in zip(sides, times, strict=True):
            for n in range(start, start + turn):
                ms, answer = await timed(side(n))
                if wanted:
                    check(answer, wanted(n))
                kept.append(ms)
            await asyncio.sleep(0.2)
    return [statistics.median(kept[WARM_UP:]) for kept in times]


def report(work, figures, met=None):
    print(f"{work:<46}{figures}{'' if met is None else '  met' if met else '  MISSED'}", flush=True)


def report_faster(work, ours, theirs, target=None):
    figures = f"{ours:.2f} ms, Playwright {theirs:.2f} ms: {theirs / ours:.1f}x faster"
    report(
        work,
        figures + (f" (target {target}x)" if target else ""),
        target and theirs / ours >= target,
    )
