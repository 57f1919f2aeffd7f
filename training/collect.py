"""Runs a collector over many sites, in a browser for each core."""

import os
import pickle
import tempfile
from collections.abc import Awaitable, Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from itertools import repeat
from pathlib import Path
from typing import Any

import trio
from browsers import chromium
from cdp_page import pages_of
from loopback import Site

from tabwright.extraction.driver import PageDriver
from training.sites import LabelledSite
from training.visit import Visit

Collector = Callable[[Visit], Awaitable[list[Any]]]


def collect(collector: Collector, sites: list[LabelledSite], cache: Path) -> list[list[Any]]:
    """By site. What `cache` already has is not collected again."""
    (folder := cache / collector.__name__).mkdir(parents=True, exist_ok=True)
    files = [folder / f"{s.kind} {s.name} {s.changed} {s.variant}.pickle" for s in sites]
    if left := [pair for pair in zip(sites, files, strict=True) if not pair[1].exists()]:
        cores = min(os.cpu_count() or 1, len(left))
        with ProcessPoolExecutor(cores) as pool:
            list(pool.map(_in_browser, repeat(collector), [left[n::cores] for n in range(cores)]))
    return [pickle.loads(file.read_bytes()) for file in files]


def _in_browser(collector: Collector, work: list[tuple[LabelledSite, Path]]) -> None:
    async def run(port: int) -> None:
        # All sites take turns on one origin, which spares the browser a process for each.
        with closing(Site()) as server:
            async with pages_of(port) as open_page, open_page("render", "") as page:
                for site, file in work:
                    found = await collector(Visit(site, server, PageDriver(page)))
                    await trio.Path(file).write_bytes(pickle.dumps(found))

    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile,
        chromium(Path(profile)) as port,
    ):
        trio.run(run, port)
