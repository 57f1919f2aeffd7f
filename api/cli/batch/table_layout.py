"""Works out, from a file's first lines, where its header and its URLs are."""

import csv
import io
import re
from dataclasses import dataclass

from tabwright.cli.batch.entries import LINK_NAMES, as_url, key_of, trimmed
from tabwright.core.errors import usage_error

DELIMITERS = "\t,;|，；"

_ESCAPE = "\0"
"""No line has one of its own: `lines_of` refuses those."""
_REQUEST_NAMES = ("query", "text", "member")

Rows = list[list[str]]


@dataclass(frozen=True)
class Layout:
    start: int
    """How many lines come before the inputs."""
    header: tuple[str, ...] = ()
    delimiter: str | None = None
    """None if each line is one value."""
    urls: int | None = 0
    """The column that has them, if any does."""
    is_inferred: bool = False
    """The header has no name that we know, so it could be an input that went wrong."""


def cells_of(record: str, delimiter: str) -> list[str]:
    escaped = io.StringIO(_escape_stray_quotes(record, delimiter))
    rows = csv.reader(escaped, delimiter=delimiter, escapechar=_ESCAPE, skipinitialspace=True)
    return [trimmed(cell) for cell in next(rows, None) or [""]]


def _escape_stray_quotes(record: str, delimiter: str) -> str:
    """`"red" kettle` is a search for a phrase, and the csv module would drop its quotes."""
    start, end = (rf"(?{side}![^{re.escape(delimiter)}])" for side in ("<", ""))
    opening = rf'{start} *(?:("(?:[^"]|"")*+")\s*?{end}|(?="))'
    return re.sub(opening, lambda quote: quote[1] or _ESCAPE, record)


def is_blank(line: str) -> bool:
    """A spreadsheet saves an empty row as its delimiters."""
    return not trimmed(line).strip(f'{DELIMITERS}" ')


def is_comment(line: str) -> bool:
    """A column may be called `#`, and a failed cell `#N/A`."""
    return bool(re.match(r'"?#(?![,;\t|"]|[A-Z/0]+[!?,;\t]|N/A)', trimmed(line)))


def layout_of(sample: list[str], column: str | None, is_table: bool) -> Layout:
    ways = {
        mark: [
            [] if is_blank(x) or is_comment(x) else cells_of(x.strip("\n"), mark) for x in sample
        ]
        for mark in DELIMITERS
    }
    lines = range(len(sample))
    first = next((n for n in lines if any(any(map(as_url, r[n])) for r in ways.values())), None)
    wanted = (key_of(column),) if column else (*LINK_NAMES, *_REQUEST_NAMES)
    named = [
        (_width(rows[n]), n, mark)
        for n in lines[:first]
        for mark, rows in ways.items()
        if any(key_of(cell) in wanted for cell in rows[n])
    ]
    if column and not named:
        raise usage_error(f"No header has a column {column!r}.", "Check --column against the file.")
    # With no name that we know, a header is what has as many cells as every row of a URL.
    widths = {mark: {len(r) for r in rows if any(map(as_url, r))} for mark, rows in ways.items()}
    alike = [
        (_width(rows[n]), n, mark)
        for n in lines[: first or 0]
        for mark, rows in ways.items()
        if (is_table or mark == "\t") and widths[mark] == {len(rows[n])} and _width(rows[n]) > 1
    ]
    keys = {way: {key_of(cell) for cell in ways[way[2]][way[1]]} for way in named}
    # Under a header with `query`, a line such as "chain, link" is a query.
    top = min((way[1] for way in named if "query" in keys[way]), default=len(sample))
    named = [way for way in named if way[1] <= top or "url" in keys[way]]

    def rank(way: tuple[int, int, str]) -> tuple[int, ...]:
        return way[0], -way[1], len(ways[way[2]][way[1]])

    def names_the_urls(at: int, mark: str) -> bool:
        header, rows = ways[mark][at], ways[mark][at + 1 :]
        return widths[mark] == {len(header)} and any(
            key_of(name) in wanted and row[n:] and as_url(row[n])
            for n, name in enumerate(header)
            for row in rows
        )

    if found := named or alike:
        if named and alike and max(alike)[0] > max(named)[0]:
            _, at, mark = max(named, key=rank)
            if not (column or at == top or names_the_urls(at, mark)):
                found = alike  # "Links" was only the title
        _, at, mark = max(found, key=rank)
        header = ways[mark][at]
        urls = _url_column(header, ways[mark][at + 1 :], column, at + 1)
        return Layout(at + 1, tuple(header), mark if header[1:] else None, urls, found is alike)
    if first is None:
        raise usage_error(
            f"No URL is in the first {len(sample)} lines.",
            "Give one URL on each line, or a header row with a column `url` or `query`.",
        )
    # What comes before is a title, unless it is a URL that went wrong.
    start = next((n for n in lines[:first] if _is_mistyped(sample[n])), first)
    return Layout(start)


def _is_mistyped(line: str) -> bool:
    return bool(re.search(r"//|^ht|^www|^/|\.[a-z]+/", trimmed(line))) and not is_comment(line)


def _width(row: list[str]) -> int:
    return sum(map(bool, row))


def _url_column(header: list[str], rows: Rows, column: str | None, line: int) -> int | None:
    keys = [key_of(name) for name in header]
    found = [n for n, key in enumerate(keys) if key == key_of(column or "url")]
    if not found:
        cells = {
            n: [row[n] for row in rows if row[n:] and as_url(row[n])]
            for n, key in enumerate(keys)
            if key not in _REQUEST_NAMES
        }
        found = [n for n in cells if keys[n] in LINK_NAMES or any("/" in c for c in cells[n])]
        # Beside queries, one brand such as "Amazon.com" does not make a column of sites.
        share = 0.5 if "query" in keys else 0
        filled = {n: sum(any(row[n : n + 1]) for row in rows) for n in cells}
        found = found or [n for n in cells if len(cells[n]) > share * filled[n]]
    if len(found) > 1:
        names = " and ".join(repr(header[n]) for n in found)
        raise usage_error(
            f"Line {line}: the URLs could be in {names}.",
            "Choose with --column NAME, or call just one of them `url`.",
        )
    return found[0] if found else None
