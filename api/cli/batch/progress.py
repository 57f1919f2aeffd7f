"""Shows how far a batch is: a bar on a terminal, and now and then a line in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import progress
from rich.console import Console

LOG_SECONDS = 30


@contextmanager
def shown(tally: dict[str, int]) -> Iterator[Callable[..., None]]:
    """Yields what to call for each outcome, with whether it is a success.

    A crawl adds how many pages it has visited, and how many it knows of.
    """
    total = sum(tally.values())
    done = total - tally.get("pending", 0)
    failed, logged = done - tally.get("success", 0), time.monotonic()
    bar = progress.Progress(
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TextColumn("{task.fields[failed]} failed"),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        disable=not sys.stderr.isatty(),
    )
    task = bar.add_task("", total=total, completed=done, failed=failed)

    def advance(succeeded: bool, counts: tuple[int, int] | None = None) -> None:
        nonlocal done, failed, logged, total
        (done, total), failed = counts or (done + 1, total), failed + (not succeeded)
        bar.update(task, completed=done, total=total, failed=failed)
        if bar.disable and time.monotonic() - logged > LOG_SECONDS:
            logged = time.monotonic()
            print(f"{done}/{total}, {failed} failed", file=sys.stderr, flush=True)

    with bar:
        yield advance
