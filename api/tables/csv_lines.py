"""Rows as CSV, in which no cell is a formula."""

import csv
import io
import json
import re
from collections.abc import Iterable

from tabwright.core.terminal import escape_controls

_SIGN = "[-+=@＝＋－＠]"
# Where the list separator is a semicolon or a tab, a cell also starts after one, quoted or not.
_FORMULA = re.compile(rf"""^(?=[\s"]*{_SIGN})|(?<=[;\t\n])(?="*{_SIGN})""")
_NUMBER = re.compile(r"[-+]?[0-9]+([.,][0-9]+)*")


def csv_line(values: Iterable[object]) -> str:
    """One row as CSV, without the line ending."""
    csv.writer(line := io.StringIO()).writerow(map(_cell, values))
    return line.getvalue().removesuffix("\r\n")


def _cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, int | float):
        return json.dumps(value)
    text = escape_controls(
        value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    )
    return text if _NUMBER.fullmatch(text) else _FORMULA.sub("'", text)
