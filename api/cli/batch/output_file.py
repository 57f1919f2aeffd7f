"""A batch's output file. It grows as outcomes come, and is made anew from the ledger in order."""

import os
import shutil
import time
import zlib
from collections.abc import Callable
from itertools import chain, count
from pathlib import Path
from typing import BinaryIO

from tabwright.bulk.inputs import url_of
from tabwright.bulk.state_file import StateFile
from tabwright.cli.batch.output_formats import FORMATS, Written

_REST_PER_REWRITE = 10
"""New columns force a rewrite. Waiting this many times its length keeps rewrites to a tenth."""


class Output:
    """Writes the output, and detects whether someone else has edited it.

    The ledger's fact `output` lists the states that a killed run may leave the file in. Each is a
    size, the checksum of that many bytes, and text of which any prefix may follow them.
    """

    def __init__(
        self, path: Path, ledger: StateFile, remark: Callable[[str], None], per: str | None = None
    ) -> None:
        self._format, self._per = FORMATS[path.suffix.lower()](), per
        self._path = path.resolve()  # replace a symlink's target, not the link
        self._ledger, self._remark = ledger, remark
        self._size, self._checksum = 0, 0
        self._behind, self._rest_until = False, 0.0

    def add(self, outcome: Written) -> None:
        self._behind |= self._format.widens(outcome)
        if not self._behind:
            text = self._format.lines(outcome)
            self._ledger.note("output", [(self._size, self._checksum, text)])
            with self._path.open("ab") as file:
                self._write(file, text)
        elif time.monotonic() >= self._rest_until:
            self.rewrite()

    def rewrite(self) -> None:
        began, draft = time.monotonic(), self._path.with_name(f"{self._path.name}.batch-new")
        url = url_of(self._ledger.fact("asked"))
        self._format = output_format = type(self._format)(url, self._per)
        for outcome in self._ledger.outcomes():
            output_format.widens(outcome)
        self._size, self._checksum = 0, 0
        try:
            with draft.open("wb") as file:
                for text in chain(
                    [output_format.head()], map(output_format.lines, self._ledger.outcomes())
                ):
                    self._write(file, text)
                file.flush()
                os.fsync(file.fileno())
            known, new = self._ledger.fact("output") or [], (self._size, self._checksum, "")
            if self._path.exists():
                shutil.copymode(self._path, draft)
                if not any(self._file_matches(*old) for old in [(0, 0, ""), *known]):
                    self._back_up("had been edited" if known else "was not written by this batch")
            self._ledger.note("output", [*known, new])
            draft.replace(self._path)
        finally:
            draft.unlink(missing_ok=True)
        self._ledger.note("output", [new])
        now = time.monotonic()
        self._behind, self._rest_until = False, now + _REST_PER_REWRITE * (now - began)

    def _file_matches(self, size: int, checksum: int, following: str) -> bool:
        found, tail = 0, _encoded(following)
        with self._path.open("rb") as file:
            while size and (chunk := file.read(min(size, 2**20))):
                found, size = zlib.crc32(chunk, found), size - len(chunk)
            return not size and found == checksum and tail.startswith(file.read(len(tail) + 1))

    def _back_up(self, why: str) -> None:
        names = (self._path.with_stem(f"{self._path.stem}.edited-{n}") for n in count(1))
        shutil.copy2(self._path, kept := next(name for name in names if not name.exists()))
        self._remark(f"{self._path.name} {why}. That version is now {kept.name}.")

    def _write(self, file: BinaryIO, text: str) -> None:
        file.write(written := _encoded(text))
        self._size, self._checksum = self._size + len(written), zlib.crc32(written, self._checksum)


def _encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")
