"""tabwright beside its peers: `python benchmarks/compare [--corpus FOLDER] [SECTION ...]`.

Both sides use the same Chromium, take turns within one run, and have every answer checked. The
peers are installed in benchmarks/.peers on first use, which needs pip, npm and Debian's apt-get.
"""

import argparse
import asyncio
from pathlib import Path

import peers

peers.install()

import controls  # noqa: E402 - these import the peers
import crawling  # noqa: E402
import engine_alone  # noqa: E402
import profiling  # noqa: E402
import reading  # noqa: E402
from bench import Bench  # noqa: E402

SECTIONS = {
    "replay": reading.replay,
    "app": reading.app,
    "learn": reading.learn,
    "batch": reading.batch,
    "crawl": crawling.crawl,
    "snapshot": controls.snapshot,
    "actions": controls.actions,
    "daemon": engine_alone.daemon,
    "resolve": engine_alone.resolve,
    "import": engine_alone.importing,
    "bus": engine_alone.bus,
    "start": engine_alone.start,
}


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=", ".join(SECTIONS))
    parser.add_argument("--corpus", type=Path, help="a folder of */*/case.json, for `learn`")
    parser.add_argument("--profile", choices=profiling.ROUNDS, help="profile this work instead")
    options = parser.parse_args()
    if options.profile:
        async with Bench(None) as bench:
            return await profiling.profile(bench, options.profile)
    if options.corpus and not any(options.corpus.glob("*/*/case.json")):
        parser.error(f"{options.corpus} has no */*/case.json")
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"no such section: {', '.join(unknown)}")
    for name in options.sections or SECTIONS:
        async with Bench(options.corpus) as bench:
            await SECTIONS[name](bench)
    return None


asyncio.run(main())
