"""Works out, from a file's first lines, where its header and its URLs are."""

import csv
import io
import re
from dataclasses import dataclass, field, replace

from tabwright.cli.batch.argument_columns import ArgumentNames
from tabwright.cli.batch.entries import LINK_NAMES, as_url, key_of, trimmed
from tabwright.core.errors import usage_error

DELIMITERS = "\t,;|，；"

_ESCAPE = "\0"
"""NUL is safe as the escape character, since `lines_of` refuses a line that has one."""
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
    """The index of the URL column, if there is one."""
    is_inferred: bool = False
    """The header has no known column name, so it could also be a malformed input."""
    arguments: dict[str, str] = field(default_factory=dict)
    """The argument that a column gives, by its name in the header."""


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


def layout_of(
    sample: list[str], column: str | None, is_table: bool, names: ArgumentNames
) -> Layout:
    if found := _of_arguments(sample, column, names) or _of_pages(sample, column, is_table):
        return found
    if names.known:
        message = f"No header has an argument of the member: {', '.join(names.known)}."
        raise usage_error(message, "Add a header row that names them.")
    if not (names.needs_no_page and is_table):
        raise usage_error(
            f"No URL is in the first {len(sample)} lines.",
            "Give one URL on each line, or a header row with a column `url` or `query`.",
        )
    at = next(n for n, line in enumerate(sample) if not (is_blank(line) or is_comment(line)))
    delimiter = max(",;\t", key=lambda each: len(cells_of(sample[at].strip("\n"), each)))
    header = tuple(cells_of(sample[at].strip("\n"), delimiter))
    return Layout(at + 1, header, delimiter, None, True, names.of_header(header, has_page=False))


def _of_arguments(sample: list[str], column: str | None, names: ArgumentNames) -> Layout | None:
    """The first line that names an argument is the header, if no URL comes before it."""
    for at, line in enumerate(sample):
        found = []
        for delimiter in () if is_blank(line) or is_comment(line) else f",{DELIMITERS}":
            header = tuple(cells_of(line.strip("\n"), delimiter))
            if any(map(as_url, header)):
                return None
            has_page = any(key_of(c) in (key_of(column or "url"), "query") for c in header)
            if arguments := replace(names, needs_no_page=False).of_header(header, has_page):
                found.append(Layout(at + 1, header, delimiter, arguments=arguments))
        if found:
            best = max(found, key=lambda layout: (len(layout.arguments), len(layout.header)))
            keys = [None if c in best.arguments else key_of(c) for c in best.header]
            wanted = [key_of(column)] if column else LINK_NAMES
            urls = next((keys.index(key) for key in wanted if key in keys), None)
            if column and urls is None:
                raise usage_error(f"No header has a column {column!r}.", "Check --column.")
            return replace(best, urls=urls)
    return None


def _of_pages(sample: list[str], column: str | None, is_table: bool) -> Layout | None:
    splits = {
        delimiter: [
            [] if is_blank(x) or is_comment(x) else cells_of(x.strip("\n"), delimiter)
            for x in sample
        ]
        for delimiter in DELIMITERS
    }
    lines = range(len(sample))
    first = next((n for n in lines if any(any(map(as_url, r[n])) for r in splits.values())), None)
    wanted = (key_of(column),) if column else (*LINK_NAMES, *_REQUEST_NAMES)
    named = [
        (_width(rows[n]), n, delimiter)
        for n in lines[:first]
        for delimiter, rows in splits.items()
        if any(key_of(cell) in wanted for cell in rows[n])
    ]
    if column and not named:
        raise usage_error(f"No header has a column {column!r}.", "Check --column against the file.")
    # With no known column name, the header is a line with as many cells as every row with a URL.
    widths = {
        delimiter: {len(r) for r in rows if any(map(as_url, r))}
        for delimiter, rows in splits.items()
    }
    alike = [
        (_width(rows[n]), n, delimiter)
        for n in lines[: first or 0]
        for delimiter, rows in splits.items()
        if (is_table or delimiter == "\t")
        and widths[delimiter] == {len(rows[n])}
        and _width(rows[n]) > 1
    ]
    keys = {choice: {key_of(cell) for cell in splits[choice[2]][choice[1]]} for choice in named}
    # Under a header with `query`, a line such as "chain, link" is a query.
    top = min((choice[1] for choice in named if "query" in keys[choice]), default=len(sample))
    named = [choice for choice in named if choice[1] <= top or "url" in keys[choice]]

    def rank(choice: tuple[int, int, str]) -> tuple[int, ...]:
        return choice[0], -choice[1], len(splits[choice[2]][choice[1]])

    def names_the_urls(at: int, delimiter: str) -> bool:
        header, rows = splits[delimiter][at], splits[delimiter][at + 1 :]
        return widths[delimiter] == {len(header)} and any(
            key_of(name) in wanted and row[n:] and as_url(row[n])
            for n, name in enumerate(header)
            for row in rows
        )

    if found := named or alike:
        if named and alike and max(alike)[0] > max(named)[0]:
            _, at, delimiter = max(named, key=rank)
            if not (column or at == top or names_the_urls(at, delimiter)):
                found = alike  # "Links" was only the title
        _, at, delimiter = max(found, key=rank)
        header = splits[delimiter][at]
        urls = _url_column(header, splits[delimiter][at + 1 :], column, at + 1)
        return Layout(
            at + 1, tuple(header), delimiter if header[1:] else None, urls, found is alike
        )
    if first is None:
        return None
    # Lines before the first URL are a title, unless they look like a mistyped URL.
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
