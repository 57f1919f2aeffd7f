"""Reads a batch's file: URLs as text, a table of them, or requests as JSON."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from tabwright.cli.batch.argument_columns import ArgumentNames
from tabwright.cli.batch.entries import (
    InputEntry,
    as_url,
    key_of,
    of_json,
    of_keys,
    of_url,
    trimmed,
)
from tabwright.cli.batch.input_header import (
    DELIMITERS,
    Layout,
    cells_of,
    is_blank,
    is_comment,
    layout_of,
)
from tabwright.core.errors import CommandError, usage_error
from tabwright.core.text_files import lines_of, parse_json

SAMPLE_LINES = 200

Lines = Iterator[tuple[int, str]]
Remark = Callable[[str], None]

_NO_ARGUMENTS = ArgumentNames()
_FENCE = re.compile(r"(`{3,}|~{3,}) ?[\w-]*")
_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_COLUMNS: dict[str, Callable[[str], Any]] = {
    "query": str,
    "text": str,
    "member": str,
    "fields": lambda cell: [name.strip() for name in re.split("[,;]", cell) if name.strip()],
    "max_results": lambda cell: int(cell.removesuffix(".0")),
    "many": lambda cell: _BOOLEANS[cell.casefold()],
}


def entries_of(
    path: Path,
    encoding: str | None,
    column: str | None,
    remark: Remark,
    names: ArgumentNames = _NO_ARGUMENTS,
) -> Iterator[InputEntry]:
    """A bad line is an entry with a fault. A file that cannot be read raises `CommandError`."""
    try:
        with path.open("rb") as file:
            if file.read(4) in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
                raise usage_error("This is a workbook or an archive.", "Save the sheet as CSV.")
        lines = enumerate(_without_fences(lines_of(path, encoding)), 1)
        sample = list(islice(lines, SAMPLE_LINES))
        texts = [text for _, text in sample]
        start = next((trimmed(t) for t in texts if not (is_blank(t) or is_comment(t))), None)
        if start is None:
            raise usage_error("It has no inputs.", "Give one URL on each line.")
        if start.startswith("{\\rtf"):
            raise usage_error("This is rich text.", "Save it as plain text.")
        if re.match(r'\{|\[\s*($|[\["{])', start) or path.suffix.lower() in (".jsonl", ".ndjson"):
            yield from _json(chain(sample, lines), start, column, names)
            return
        is_table = path.suffix.lower() in (".csv", ".tsv")
        layout = layout_of(texts, column, is_table, names)
        if layout.arguments and (
            kept := [n for n in names.known if n not in layout.arguments.values()]
        ):
            remark(f"No column gives {', '.join(kept)}.")
        for number, text in sample[: layout.start - bool(layout.header)]:
            if not (is_blank(text) or is_comment(text)):
                remark(f"Line {number} is taken for a title: {trimmed(text)[:60]!r}")
        if layout.is_inferred:
            text = trimmed(texts[layout.start - 1])
            remark(f"Line {layout.start} is taken for the header: {text[:60]!r}")
        rest = chain(sample[layout.start :], lines)
        if layout.delimiter:
            yield from _table(rest, layout, layout.delimiter, remark)
        else:
            yield from _list(rest, layout, is_table, remark)
    except CommandError as error:
        raise usage_error(f"{path.name}: {error.message}", error.hint) from None
    except UnicodeError as error:
        hint = "Name its encoding, as in --encoding gbk or --encoding cp1252, or save it as UTF-8."
        raise usage_error(f"{path.name}: {error}.", hint) from None
    except (OSError, LookupError, csv.Error) as error:
        raise usage_error(f"{path.name} cannot be read: {error}", "Check the file.") from None


def _without_fences(lines: Iterable[str]) -> Iterator[str]:
    """Markdown's fences become blank lines, but for those that open within a quoted cell."""
    is_fenced = is_quoted = False
    for line in lines:
        if _FENCE.fullmatch(trimmed(line)) and (is_fenced or not is_quoted):
            is_fenced = not is_fenced
            yield "\n"
        else:
            is_quoted ^= line.count('"') % 2 == 1
            yield line


def _json(
    lines: Lines, start: str, column: str | None, names: ArgumentNames
) -> Iterator[InputEntry]:
    if start == "{" or start.startswith("["):  # one document, whose items are counted as lines
        try:
            whole = parse_json("".join(text for _, text in lines))
        except UnicodeError:
            raise
        except (ValueError, RecursionError) as error:
            raise usage_error(f"{error}.", "Give an array, or one request on each line.") from None
        items = whole if isinstance(whole, list) else [whole]
        yield from (of_json(number, item, column, names) for number, item in enumerate(items, 1))
        return
    for number, line in lines:
        if (text := trimmed(line)) and not text.startswith(("#", "// ")):
            try:
                yield of_json(number, parse_json(text.removesuffix(",")), column, names)
            except (ValueError, RecursionError) as error:
                fault = f"it is not JSON: {getattr(error, 'msg', error)}"
                yield (
                    of_url(number, text) if as_url(text) else InputEntry(number, text, fault=fault)
                )


def _list(lines: Lines, layout: Layout, is_table: bool, remark: Remark) -> Iterator[InputEntry]:
    for number, line in _records(lines, layout, ",") if is_table else lines:
        text = trimmed(line)
        if is_blank(text) or (is_comment(text) and layout.urls is not None):
            continue
        if is_table or "\t" in text:
            text = trimmed(text.strip(DELIMITERS))
        if text[:1] == '"' and len(cells := cells_of(text, ",")) == 1:
            text = cells[0]
        elif not layout.header and re.search("[,;\t]" if is_table else "\t", text):
            raise usage_error(
                f"Line {number} has several cells, and no header says which is the URL.",
                "Add a header row with `url`. If the line is one URL, name the file .txt.",
            )
        if layout.header and text == layout.header[0]:
            remark(f"Line {number} is taken for the header again.")
        elif layout.urls is None:
            yield _row(number, [text], layout)
        else:
            yield of_url(number, text)


def _table(lines: Lines, layout: Layout, delimiter: str, remark: Remark) -> Iterator[InputEntry]:
    keys = [
        key
        for name in layout.header
        if (key := key_of(name)) in _COLUMNS and name not in layout.arguments
    ]
    if twice := [key for key in keys if keys.count(key) > 1]:
        raise usage_error(f"Line {layout.start} has `{twice[0]}` twice.", "Rename one column.")
    for number, text in _records(lines, layout, delimiter):
        if tuple(cells := cells_of(text, delimiter)) == layout.header:
            remark(f"Line {number} is taken for the header again.")
        else:
            yield _row(number, cells, layout)


def _records(lines: Lines, layout: Layout, delimiter: str) -> Lines:
    """Joins the lines that a quoted cell spans."""
    record_lines: list[tuple[int, str]] = []

    def is_skipped(text: str) -> bool:
        could_be_a_row = layout.urls is None or (layout.delimiter and delimiter in text)
        return is_blank(text) or (is_comment(text) and not could_be_a_row)

    def feed() -> Iterator[str]:
        for number, text in lines:
            if record_lines or not is_skipped(text):
                record_lines.append((number, text))
                yield text
        if record_lines:
            raise _unclosed(record_lines[0][0])

    for found in csv.reader(feed(), delimiter=delimiter, skipinitialspace=True):
        number, record = record_lines[0][0], "".join(text for _, text in record_lines)
        if record_lines[1:]:  # a stray quote would otherwise swallow the rows up to the next one
            cells = [trimmed(cell) for cell in found]
            urls = {_url_in(text, layout, delimiter) for _, text in record_lines[1:]}
            if urls - {None, *cells} or cells != cells_of(record, delimiter):
                raise _unclosed(number)
        yield number, record
        record_lines.clear()


def _url_in(line: str, layout: Layout, delimiter: str) -> str | None:
    """The line's URL, if it would do as a row by itself."""
    if layout.arguments and layout.urls is None:
        return None
    cells, at = cells_of(line, delimiter), layout.urls or 0
    return cells[at] if len(cells) == len(layout.header) and as_url(cells[at]) else None


def _unclosed(line: int) -> CommandError:
    return usage_error(f"Line {line} opens a quote that is not closed.", 'Write "" for a quote.')


def _row(line: int, cells: list[str], layout: Layout) -> InputEntry:
    width = len(layout.header)
    if any(cells[width:]):
        fault = f"it has {len(cells)} cells and the header {width}: quote a cell that has a"
        return InputEntry(
            line, (layout.delimiter or "").join(cells), fault=f"{fault} separator in it"
        )
    given: dict[str, Any] = {}
    row: dict[str, Any] = {}
    for at, (name, cell) in enumerate(zip(layout.header, cells + [""] * width, strict=False)):
        key = "url" if at == layout.urls else key_of(name)
        if name in layout.arguments:
            given.setdefault("args", {})[layout.arguments[name]] = cell
        elif at != layout.urls and key not in _COLUMNS:
            if name or cell:
                row[name if name and name not in row else f"column {at + 1}"] = cell
        else:
            try:
                given[key] = _COLUMNS.get(key, str)(cell) if cell else None
            except (ValueError, KeyError):
                return InputEntry(line, cell, fault=f"{cell[:100]!r} is no value for `{key}`")
    return of_keys(line, given, row)
