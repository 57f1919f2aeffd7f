"""Replies as text. What a page wrote stays text: it cannot steer the terminal."""

import io
import json
import re
from collections.abc import Sequence
from typing import Any

from tabwright.cli.grammar import usage_error
from tabwright.messages.errors import CommandError

UNWRAPPED = 1_000_000

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_MEMBER_COLUMNS = ("id", "status", "version", "pattern", "fields", "success_count", "fail_count")


def harmless(text: str) -> str:
    """Control characters as JSON would escape them, so that JSON stays valid and equal."""
    return _CONTROLS.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def as_json(value: Any) -> str:
    return harmless(json.dumps(value, ensure_ascii=False, indent=2))


def compile_jq(expression: str) -> Any:
    import jq

    try:
        return jq.compile(expression)
    except ValueError as error:
        raise usage_error(f"--jq: {str(error).splitlines()[0]}", "Check the expression.") from None


def through_jq(program: Any, reply: dict[str, Any]) -> str:
    """Strings come out bare, as with `jq -r`. So do integers too long for jq to keep whole."""

    def keep_digits(digits: str) -> int | str:
        return int(digits) if abs(int(digits)) <= 2**53 else digits

    try:
        values = program.input_value(json.loads(json.dumps(reply), parse_int=keep_digits)).all()
    except ValueError as error:
        raise usage_error(f"--jq: {error}", "Run with --json to see the reply's shape.") from None
    return "\n".join(harmless(v) if isinstance(v, str) else as_json(v) for v in values)


def table(rows: Sequence[dict[str, Any]], width: int, columns: Sequence[str] = ()) -> str:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    def cell(value: Any) -> Text:
        items = value if isinstance(value, list) else [] if value is None else [value]
        return Text(harmless(", ".join(map(str, items))))

    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name in (columns := columns or list(rows[0])):
        grid.add_column(cell(name), overflow="fold")
    for row in rows:
        grid.add_row(*(cell(row.get(name)) for name in columns))
    Console(file=(out := io.StringIO()), width=width, color_system=None).print(grid)
    return "\n".join(line.rstrip() for line in out.getvalue().splitlines())


def for_people(method: str, reply: dict[str, Any], width: int) -> str:
    if method == "member_list":
        return table(reply["members"], width, _MEMBER_COLUMNS) if reply["members"] else ""
    return table(reply["data"]["results"], width) if reply["data"] else ""


def remarks(method: str, reply: dict[str, Any]) -> str:
    """What belongs beside a reply, on stderr."""
    if method == "member_list":
        return "" if reply["members"] else "No members yet. Teach one: tabwright call --help"
    if reply["status"] == "success":
        verb = "Learned" if reply["served_by"] == "exploration" else "Served by"
        lines = [f"{verb} {reply['member']}", reply["note"] and f"note: {reply['note']}"]
    else:
        page = reply["debug"]
        lines = [
            f"error ({reply['reason']}): {reply['error']}",
            f"hint: {reply['hint']}",
            page
            and page["body_excerpt"]
            and f"page: {page['title']} | {page['body_excerpt'][:200]}",
        ]
    return harmless("\n".join(filter(None, lines)))


def complaint(error: CommandError) -> str:
    return harmless(f"error ({error.code}): {error.message}\nhint: {error.hint}")
