"""The same crawls by tabwright and by three crawlers. Each one's time has its browser's start."""

import asyncio
import json
import os
from pathlib import Path
from subprocess import DEVNULL, PIPE

from bench import CHROMIUM, LOOPBACK_ONLY, check, new_engine, report, timed
from peers import crawlers_python

SITES = {"a guide": ("/guide/0", "/guide/"), "the manual's C API": ("/c-api/index.html", "/c-api/")}
TARGETS = {"crawl4ai": 5, "Crawlee": 5, "Scrapy": None}


async def crawl(bench):
    site, python = await bench.site(), crawlers_python()
    for title, (start, prefix) in SITES.items():
        ms, urls = await timed(_ours(bench.folder(), site + start, prefix))
        ours = 1000 * len(urls) / ms
        report(f"crawl {title}, {len(urls)} pages", f"{ours:.1f} pages a second")
        for name, target in TARGETS.items():
            folder = bench.folder()
            process = await asyncio.create_subprocess_exec(
                *(python, Path(__file__).with_name("crawlers.py").resolve(), name),
                *(site + start, prefix, CHROMIUM, LOOPBACK_ONLY),
                cwd=folder,
                env=os.environ | {"CRAWL4_AI_BASE_DIRECTORY": str(folder)},
                stdout=PIPE,
                stderr=DEVNULL,
            )
            seconds, got = json.loads((await process.communicate())[0].splitlines()[-1])
            # A peer is credited with all that it read, also a page twice or one that is not ours.
            check(set(urls) - {url.partition("#")[0] for url in got}, set())
            ratio = ours / (rate := len(got) / seconds)
            figures = f"{rate:.1f} pages a second: tabwright is {ratio:.2f}x as fast"
            report(f"  {name}", figures, target and ratio >= target)


async def _ours(home, start, prefix):
    async with new_engine(home) as engine:
        pages = engine.crawl(start, include=f"{prefix}*", concurrency=8)
        return [page.input async for page in pages if page.records[0]["content"]]
