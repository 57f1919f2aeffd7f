"""One run of a batch: from its flags to its summary."""

import shutil
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import ExitStack, aclosing, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import anyio

from tabwright.bulk.inputs import Plain, as_plain, teaching_request, url_of
from tabwright.bulk.retries import Retrier
from tabwright.bulk.scheduler import Scheduler, Task
from tabwright.bulk.site_queue import NotAsked, site_of
from tabwright.bulk.state_file import START_OVER
from tabwright.bulk.task_groups import until_signal
from tabwright.cli.batch import progress
from tabwright.cli.batch.argument_columns import argument_names
from tabwright.cli.batch.callers import daemon_for, opened
from tabwright.cli.batch.input_file import entries_of
from tabwright.cli.batch.ledger import (
    AFTER_THE_REST,
    FIRST,
    SETTLED,
    Ledger,
    PendingInput,
)
from tabwright.cli.batch.output_file import Output
from tabwright.cli.batch.output_formats import FORMATS
from tabwright.cli.output.terminal_text import print_note
from tabwright.core.errors import CommandError, Trait, has_trait, usage_error
from tabwright.core.extras import require
from tabwright.core.lessons import after_teaching
from tabwright.core.settings import Settings
from tabwright.core.settings_loader import load_settings
from tabwright.messages.request import sends_write


def run_batch(home: str, flags: dict[str, Any]) -> dict[str, Any]:
    settings = load_settings(home, None, {"nats_url": flags.get("nats") or None})
    out = Path(flags["out"])
    if "nats" in flags:
        require("fleet")
    state = out.with_name(f"{out.name}.batch")
    _check_paths(flags["file"], out, state, flags["restart"])
    is_new = not state.exists()
    try:
        with closing(Ledger(state)) as ledger:
            output = Output(out, ledger, print_note, flags.get("row_per"))
            try:
                # Removing the output starts over, but not if that would write everything again.
                is_dropped = not (out.exists() or ledger.fact("has_written"))
                _load(ledger, settings, flags, fresh=flags["restart"] or is_dropped)
            except BaseException:
                if is_new:
                    ledger.close()
                    state.unlink()
                raise
            ledger.reopen(flags["retry_failed"])
            output.rewrite()
            try:
                loop = "asyncio" if "nats" in flags else "trio"  # nats-py needs asyncio
                asked = anyio.run(_run, ledger, output, settings, flags, backend=loop)
            finally:
                output.rewrite()
            return _summary(ledger, out) | asked
    except (OSError, sqlite3.Error) as error:
        hint = "Close it if it is open, or make room. The same command then goes on from here."
        raise CommandError("unwritable", f"{out} cannot be written: {error}", hint) from None


def _check_paths(file: str, out: Path, state: Path, restart: bool) -> None:
    if out.suffix.lower() not in FORMATS:
        raise usage_error(f"--out cannot be {out.name!r}.", "End its name with .jsonl or .csv.")
    if not out.parent.is_dir() or (out.exists() and not out.is_file()):
        raise usage_error(f"--out: {out} is not a file in a folder that exists.", "Choose another.")
    if file != "-" and not Path(file).exists():
        raise usage_error(f"There is no file {file}.", "Give a file of URLs, or - for stdin.")
    if out.exists() and file != "-" and out.samefile(file):
        raise usage_error("--out is the input file.", "Choose another.")
    if out.exists() and out.stat().st_size and not (state.exists() or restart):
        raise usage_error(f"{out} exists, and has no {state.name} to go on from.", START_OVER)


def _load(ledger: Ledger, settings: Settings, flags: dict[str, Any], fresh: bool) -> None:
    def site(given: Any) -> str:
        return ascii(site_of(settings, url_of(shared | as_plain(given))))

    shared = flags["request"]
    asked = {key: value for key, value in shared.items() if key not in ("session", "timeout")}
    with _as_file(flags["file"]) as path:
        arguments = argument_names(settings, flags)
        entries = entries_of(
            path, flags.get("encoding"), flags.get("column"), print_note, arguments
        )
        ledger.load(entries, asked, site, fresh)


@contextmanager
def _as_file(name: str) -> Iterator[Path]:
    """A pipe can be read only once, so it is copied."""
    if name != "-" and (Path(name).is_file() or Path(name).is_dir()):
        yield Path(name)
        return
    with TemporaryDirectory() as folder, ExitStack() as stack:
        pipe = sys.stdin.buffer if name == "-" else stack.enter_context(open(name, "rb"))
        with (path := Path(folder, "input")).open("wb") as copy:
            shutil.copyfileobj(pipe, copy)
        yield path


async def _run(
    ledger: Ledger, output: Output, settings: Settings, flags: dict[str, Any]
) -> dict[str, Any]:
    daemon = daemon_for("batch", settings, flags)
    async with opened(ledger, daemon, settings, flags) as (retrier, concurrency, store):
        if flags["request"].get("write"):  # in the file's order, and with one at most in doubt
            concurrency = flags.get("concurrency") or 1
        return await _work(ledger, output, settings, flags["request"], retrier, concurrency, store)


async def _work(
    ledger: Ledger,
    output: Output,
    settings: Settings,
    shared: Plain,
    retrier: Retrier,
    concurrency: int,
    store: str | None,
) -> dict[str, Any]:
    """`store` identifies the fleet's member store. It is None for a local run."""
    tally, asked = ledger.tally(), 0
    teaching, store_changed = None, ledger.fact("store") != store
    if not tally.get("pending"):
        shared = after_teaching(shared)
    elif ledger.fact("taught"):
        if not (store_changed and teaching_request(shared)):  # else `Scheduler` teaches it
            teaching = ledger.fact("lesson") if store_changed else None
            shared = after_teaching(shared)
    elif (
        shared.get("examples")
        and not teaching_request(shared)
        and (line := ledger.bad_first_line())
    ):
        # The next page may well show the same values, as those of a related item.
        message = f"The examples are of the first input, and line {line} cannot be read."
        raise usage_error(message, "Correct it, or name their page with --examples-url.")

    def before_call(task: Task[PendingInput]) -> None:
        if sends_write(task.request):
            ledger.record_sending(task.input.position)

    async with until_signal() as (tasks, interrupted):
        scheduler = Scheduler[PendingInput](
            retrier,
            settings,
            concurrency,
            tasks.start_soon,
            lambda p: as_plain(p.input),
            before_call=before_call,
        )
        with progress.shown(tally) as advance:
            if teaching:
                await scheduler.teach(teaching)
            async with aclosing(scheduler.outcomes(ledger.pending(), shared, False)) as outcomes:
                async for task, result in outcomes:
                    again = SETTLED
                    if isinstance(result, NotAsked):
                        again = FIRST
                    elif has_trait(result.reason, Trait.NOT_THE_PAGE):
                        wrote = await retrier.may_have_written(task.request, result)
                        again = SETTLED if wrote else AFTER_THE_REST
                    if not asked:
                        _note_teaching_request(ledger, shared, task.request, store)
                    output.add(ledger.record(task.input.position, result, again))
                    asked += 1
                    advance(result.reason is None)
    return {"asked": asked, "interrupted": interrupted.is_set()}


def _note_teaching_request(ledger: Ledger, shared: Plain, first: Plain, store: str | None) -> None:
    """Record how the examples were taught.

    A batch resumed on another store must teach again, or its fields would be guessed.
    """
    if not ledger.fact("taught"):
        ledger.note("lesson", first if shared.get("examples") else None)
    ledger.note("store", store)
    ledger.note("taught", True)


def _summary(ledger: Ledger, out: Path) -> dict[str, Any]:
    tally = ledger.tally()
    inputs, succeeded, pending = (
        sum(tally.values()),
        tally.pop("success", 0),
        tally.pop("pending", 0),
    )
    failures = []
    for reason, count in tally.items():
        line, result = ledger.first_failure(reason)
        first = {"line": line, "error": result["error"], "hint": result["hint"]}
        failures.append({"reason": reason, "count": count, **first})
    return {
        "out": str(out),
        "inputs": inputs,
        "succeeded": succeeded,
        "failed": sum(tally.values()),
        "pending": pending,
        "again": ledger.count_again(),
        "failures": failures,
        "incomplete": ledger.count_incomplete(),
        "doubts": ledger.doubts(),
    }
