"""A batch's output file. It grows as outcomes come, and is made anew from the ledger in order."""

import os
import shutil
import time
import zlib
from itertools import chain, count
from pathlib import Path
from typing import BinaryIO

from tabwright.batch.forms import FORMS, Written
from tabwright.batch.ledger import Ledger

_REST_PER_REWRITE = 10
"""New columns make the file be written again, but that may take only a tenth of the time."""


class Output:
    def __init__(self, path: Path, ledger: Ledger) -> None:
        self._path, self._ledger = path, ledger
        self._form = FORMS[path.suffix.lower()]()
        self._size, self._sum = 0, 0
        self._behind, self._rest_until = False, 0.0

    def keep_if_edited(self) -> Path | None:
        """Copy aside a file that is not as the last run left it, as it is about to be replaced."""
        size, checksum, ended = self._ledger.fact("written") or (0, 0, True)
        if not self._path.exists() or not (actual := self._path.stat().st_size):
            return None
        if actual == size or (actual > size and not ended):  # a kill may cut a line short
            with self._path.open("rb") as file:
                found = 0
                while size > 0 and (chunk := file.read(min(size, 2**20))):
                    found, size = zlib.crc32(chunk, found), size - len(chunk)
            if found == checksum:
                return None
        names = (self._path.with_stem(f"{self._path.stem}.edited-{n}") for n in count(1))
        return Path(shutil.copy2(self._path, next(name for name in names if not name.exists())))

    def add(self, outcome: Written) -> None:
        self._behind |= self._form.widens(outcome)
        if not self._behind:
            with self._path.open("ab") as file:
                self._write(file, self._form.lines(outcome))
            self._ledger.note("written", (self._size, self._sum, False))
        elif time.monotonic() >= self._rest_until:
            self.rewrite()

    def rewrite(self, ended: bool = False) -> None:
        began, draft = time.monotonic(), self._path.with_name(f"{self._path.name}.batch-new")
        self._form = form = type(self._form)()
        for outcome in self._ledger.outcomes():
            form.widens(outcome)
        self._size, self._sum = 0, 0
        try:
            with draft.open("wb") as file:
                for text in chain([form.head()], map(form.lines, self._ledger.outcomes())):
                    self._write(file, text)
                file.flush()
                os.fsync(file.fileno())
            if self._path.exists():
                shutil.copymode(self._path, draft)
            self._ledger.note("written", (0, 0, False))  # true of both files, should we die here
            draft.replace(self._path)
        finally:
            draft.unlink(missing_ok=True)
        self._ledger.note("written", (self._size, self._sum, ended))
        now = time.monotonic()
        self._behind, self._rest_until = False, now + _REST_PER_REWRITE * (now - began)

    def _write(self, file: BinaryIO, text: str) -> None:
        file.write(written := text.encode(errors="backslashreplace"))
        self._size, self._sum = self._size + len(written), zlib.crc32(written, self._sum)
