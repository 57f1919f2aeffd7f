"""Runs a crawl to a file or a folder, from where it was left."""

import sqlite3
import time
from contextlib import aclosing, closing
from pathlib import Path
from typing import Any

import anyio
import msgspec

from tabwright.bulk.crawl.crawler import OPTIONS, Crawler, check_crawl
from tabwright.bulk.crawl.frontier import Frontier
from tabwright.bulk.crawl.scope import Scope
from tabwright.bulk.state_file import START_OVER
from tabwright.bulk.task_groups import until_signal
from tabwright.cli.batch import progress
from tabwright.cli.batch.callers import daemon_for, opened
from tabwright.cli.batch.output_file import Output
from tabwright.cli.batch.output_formats import FORMATS
from tabwright.cli.crawl.markdown_folder import MarkdownFolder
from tabwright.cli.output.terminal_text import print_note
from tabwright.cli.syntax.local_flags import SCOPE_FLAGS
from tabwright.core.errors import CommandError, usage_error
from tabwright.core.extras import require
from tabwright.core.settings import Settings
from tabwright.core.settings_loader import load_settings

COUNT_SECONDS = 0.5


def run_crawl(home: str, flags: dict[str, Any]) -> dict[str, Any]:
    settings = load_settings(home, None, {"nats_url": flags.get("nats") or None})
    if "nats" in flags:
        require("fleet")
    scope = Scope.checked(**{key: flags[key] for key in SCOPE_FLAGS if key in flags})
    check_crawl(flags["request"], flags.get("max_pages"))
    asked = {key: value for key, value in flags["request"].items() if key not in OPTIONS}
    out = Path(flags["out"]).absolute()
    state = out.with_name(f"{out.name}.crawl")
    _check_out(out, bool(asked), state.exists() or flags["restart"])
    try:
        with closing(Frontier(state)) as frontier:
            _load(
                frontier,
                asked | {"scope": msgspec.to_builtins(scope)},
                flags["restart"] or not out.exists(),
            )
            output: Output | MarkdownFolder = MarkdownFolder(out, frontier)
            if out.suffix.lower() in FORMATS:
                output = Output(out, frontier, print_note, flags.get("row_per"))
            frontier.reopen()
            output.rewrite()
            loop = "asyncio" if "nats" in flags else "trio"  # nats-py needs asyncio
            try:
                summary = anyio.run(_run, frontier, scope, output, settings, flags, backend=loop)
            finally:
                output.rewrite()
            return {"out": str(out), **summary}
    except (OSError, sqlite3.Error) as error:
        hint = "Close it if it is open, or make room. The same command then goes on from here."
        raise CommandError("unwritable", f"{out} cannot be written: {error}", hint) from None


def _check_out(out: Path, has_request: bool, may_exist: bool) -> None:
    is_file = out.suffix.lower() in FORMATS
    if not is_file and (has_request or (out.suffix[1:].isalpha() and not out.is_dir())):
        choices = "" if has_request else ", or name a folder"
        raise usage_error(
            f"--out cannot be {out.name!r}.", f"End its name with .jsonl or .csv{choices}."
        )
    if not out.parent.is_dir() or (out.exists() and out.is_file() != is_file):
        raise usage_error(
            f"--out: {out} cannot be written to.", "Choose another, in a folder that exists."
        )
    has_content = out.exists() and (out.stat().st_size if is_file else any(out.iterdir()))
    if has_content and not may_exist:
        raise usage_error(f"{out} exists, and has no {out.name}.crawl to go on from.", START_OVER)


def _load(frontier: Frontier, asked: dict[str, Any], fresh: bool) -> None:
    asked = msgspec.json.decode(msgspec.json.encode(asked))
    if not fresh and frontier.fact("asked") != asked:
        if done := frontier.summary()["succeeded"]:
            raise usage_error(
                f"The output has {done} pages of a crawl with other flags.", START_OVER
            )
        fresh = True
    if fresh:
        frontier.clear()
    frontier.note("asked", asked)


async def _run(
    frontier: Frontier,
    scope: Scope,
    output: Output | MarkdownFolder,
    settings: Settings,
    flags: dict[str, Any],
) -> dict[str, Any]:
    crawler = Crawler(frontier, scope, flags["request"], flags.get("max_pages"))
    counts, counted_at = (0, 1), 0.0

    daemon = daemon_for("crawl", settings, flags)
    async with opened(frontier, daemon, settings, flags) as (retrier, concurrency, store):
        if frontier.fact("store") != store:  # the member that was taught is elsewhere
            frontier.note("store", store)
            frontier.note("taught", False)
        async with until_signal() as (tasks, interrupted):
            with progress.shown({"pending": 1}) as advance:
                async with aclosing(
                    crawler.outcomes(retrier, settings, concurrency, tasks.start_soon)
                ) as outcomes:
                    async for url, result in outcomes:
                        output.add({"input": url, **result.to_dict()})
                        if time.monotonic() - counted_at > COUNT_SECONDS:
                            done, counted_at = frontier.count("done"), time.monotonic()
                            counts = done, done + frontier.count("pending", "taken", "to_call")
                        advance(result.reason is None, counts)
    summary = crawler.summary() | {"interrupted": interrupted.is_set()}
    await daemon.summarise(summary)
    return summary
