"""The engine's own logger. It neither reads nor changes the host's logging set-up."""

import logging
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import TextIO

import structlog
from structlog.typing import EventDict, FilteringBoundLogger

from tabwright.actors.runtime.bus import current_call
from tabwright.actors.runtime.seq import Seq
from tabwright.core.errors import CommandError
from tabwright.core.masking import mask_urls
from tabwright.core.settings import Settings

LOG_BYTES = 5 * 2**20


def rotate(path: str | os.PathLike[str]) -> None:
    """Move the lines of a full log to `PATH.1`, in place of the older ones.

    The file itself stays, since other processes may be appending to it. A link is left alone.
    """
    with suppress(OSError):
        if os.lstat(path).st_size > LOG_BYTES:
            with suppress(OSError):  # with no room for a copy, emptying it matters all the more
                shutil.copy(path, f"{path}.1")
            os.truncate(path, 0)


class _LineWriter:
    """Writes lines, and never lets a full disk or a closed stream fail the work being logged."""

    def __init__(self, file: TextIO | None) -> None:
        self._file = file
        self._path = file and os.path.abspath(file.name)

    def write(self, line: str) -> None:
        with suppress(OSError, ValueError):
            print(line, file=self._file or sys.stderr, flush=True)
        if self._path:
            rotate(self._path)

    debug = info = warning = error = write


@contextmanager
def open_log(settings: Settings, seq: Seq) -> Iterator[FilteringBoundLogger]:
    def stamp(_logger: object, _method: str, line: EventDict) -> EventDict:
        masked = {k: mask_urls(v) if isinstance(v, str) else v for k, v in line.items()}
        return {"seq": seq.last, "call": current_call.get()} | masked

    with ExitStack() as stack:
        file = None
        if settings.log_file:
            try:
                file = stack.enter_context(open(settings.log_file, "a", encoding="utf-8"))
            except OSError as error:
                raise CommandError(
                    "invalid_settings", f"Cannot write the log: {error}", "Change `log_file`."
                ) from None
        level = logging.getLevelNamesMapping()[settings.log_level.upper()]
        yield structlog.make_filtering_bound_logger(level)(
            _LineWriter(file),  # type: ignore[call-arg]
            [
                structlog.processors.add_log_level,
                structlog.processors.TimeStamper("iso"),
                structlog.processors.format_exc_info,
                stamp,
                structlog.processors.JSONRenderer(),
            ],
            {},
        )
