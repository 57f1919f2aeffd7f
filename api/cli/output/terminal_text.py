"""Replies as text. Control characters are escaped, so that a page cannot control the terminal."""

import io
import json
import sys
from collections.abc import Sequence
from typing import Any

from tabwright.cli.output.member_details import member_details
from tabwright.core.terminal import escape_controls

UNWRAPPED = 1_000_000

_TABLES = {
    "members": (
        "id",
        "name",
        "kind",
        "status",
        "pinned",
        "version",
        "pattern",
        "fields",
        "success_count",
        "fail_count",
    ),
    "tabs": ("tab", "title", "url"),
    "sites": ("name", "domain", "description"),
    "sessions": ("port", "mode", "headless", "started_by"),
    "watches": ("name", "key", "every", "notify", "next_run", "failures", "unsent"),
    "actors": (),
    "workers": (),
    "queues": (),
    "elements": (),
    "findings": (),
    "checkups": (),
    "networkRequests": ("seq", "method", "status", "type", "url", "failure"),
    "consoleMessages": ("seq", "level", "text"),
    "jsErrors": ("seq", "text", "url", "line"),
}
_HIDDEN_IF_UNSET = {"members": ("name", "pinned")}
_BARE = ("snapshot", "html", "content", "value", "result")
_STDERR_KEYS = ("note", "dropped", "truncated")


def print_note(text: str) -> None:
    print(f"note: {escape_controls(text)}", file=sys.stderr, flush=True)


def as_json(value: Any) -> str:
    return escape_controls(json.dumps(value, ensure_ascii=False, indent=2))


def as_json_line(value: Any) -> str:
    """Some readers of lines also break at the two Unicode separators."""
    text = escape_controls(json.dumps(value, ensure_ascii=False))
    return text.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")


def table(rows: Sequence[dict[str, Any]], width: int, columns: Sequence[str] = ()) -> str:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    def cell(value: Any) -> Text:
        items = value if isinstance(value, list) else [] if value is None else [value]
        return Text(escape_controls(", ".join(map(_text, items))))

    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name in (columns := columns or list(rows[0])):
        grid.add_column(cell(name), overflow="fold")
    for row in rows:
        grid.add_row(*(cell(row.get(name)) for name in columns))
    Console(file=(out := io.StringIO()), width=width, color_system=None).print(grid)
    return "\n".join(line.rstrip() for line in out.getvalue().splitlines())


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def for_people(method: str, reply: dict[str, Any], width: int) -> tuple[str, str]:
    """What goes to stdout, and what goes beside it on stderr."""
    if "served_by" in reply:
        records = reply["data"]["results"] if reply["data"] else []
        evidence = [
            {"record": at, "field": name, **each}
            for at, own in enumerate(reply.get("evidence") or ())
            for name, each in own.items()
        ]
        tables = (table(rows, width) for rows in (records, evidence) if rows)
        return "\n\n".join(tables), outcome(reply)
    if method == "site_info":
        return as_json(reply["sites"][0]), ""
    rest = {key: value for key, value in reply.items() if key not in ("seq", "nextOffset")}
    stderr_lines = [
        f"problem: {p['name']}: {p['error']} ({p['path']})" for p in rest.pop("problems", ())
    ]
    if method == "member_show":
        return escape_controls("\n".join(member_details(reply))), escape_controls(
            "\n".join(stderr_lines)
        )
    if login := rest.pop("login", None):
        command = f"tabwright login --tab {reply['tab']}"
        stderr_lines.append(f"{login['code']}: The site asks for a password. Run `{command}`.")
    if method == "read" and rest.pop("truncated"):
        stderr_lines.append(f"Cut short. Go on with --offset {reply['nextOffset']}")
    if method == "site_run":
        del rest["complete"], rest["total"]
        rest["note"] = " ".join(doubt["message"] for doubt in rest.pop("doubts"))
    stderr_lines += [
        f"{key}: {_text(value)}" for key in _STDERR_KEYS if (value := rest.pop(key, None))
    ]
    parts = []
    for key in [key for key in rest if key in _TABLES]:
        rows = rest.pop(key)
        if rows and "responseBody" in rows[0]:
            parts.append(as_json(rows))
        elif rows:
            unset = [c for c in _HIDDEN_IF_UNSET.get(key, ()) if not any(r.get(c) for r in rows)]
            parts.append(table(rows, width, [c for c in _TABLES[key] if c not in unset]))
        else:
            stderr_lines.append(f"No {key}.")
    parts += map(_step, rest.pop("traceEvents", ()))
    bare = next((key for key in _BARE if key in rest), None)
    if bare:
        value = rest.pop(bare)
        parts.append(value if isinstance(value, str) else as_json(value))
    if method not in ("network", "console", "errors"):
        rest.pop("cursor", None)
    if method not in ("open", "tab_new"):
        rest.pop("tab", None)
    facts = [f"{key}: {_text(value)}" for key, value in rest.items()]
    if bare and bare != "snapshot":  # so that the value can be piped as it is
        stderr_lines, facts = stderr_lines + facts, []
    shown = "\n".join([*facts, *parts]) if facts or parts or stderr_lines else "ok"
    return escape_controls(shown), escape_controls("\n".join(stderr_lines))


def _step(step: dict[str, Any]) -> str:
    detail = {k: v for k, v in step.items() if k not in ("seq", "by", "action", "requests")}
    requests = (f"\n    {r['method']} {r['url']} -> {r['status']}" for r in step["requests"])
    return f"{step['seq']} {step['by']} {step['action']} {_text(detail)}{''.join(requests)}"


def outcome(result: dict[str, Any]) -> str:
    if result["status"] == "success":
        verb = "Learned" if result["served_by"] == "exploration" else "Served by"
        note = f"\nnote: {result['note']}" if result["note"] else ""
        stated = "" if result["total"] is None else f": the page states {result['total']}"
        extent = "" if result["complete"] else f". There may be more records{stated}"
        return escape_controls(f"{verb} {result['member']}{extent}{note}")
    error = {"code": result["reason"], "message": result["error"]}
    return error_text(
        error | {"hint": result["hint"], "debug": result["debug"], "outline": result["outline"]}
    )


def batch_summary(reply: dict[str, Any]) -> str:
    lines = [f"{reply['succeeded']} of {reply['inputs']} succeeded: {reply['out']}"]
    if reply["incomplete"]:
        lines.append(f"{reply['incomplete']} may have more records than were read.")
    for doubt in reply["doubts"]:
        lines.append(
            "{count} with the doubt {code}, the first on line {line}: {message}".format_map(doubt)
        )
    for failure in reply["failures"]:
        lines.append("{count} {reason}, the first on line {line}: {error}".format_map(failure))
        lines.append(f"  hint: {failure['hint']}")
    if reply["again"]:
        lines.append(f"Run the same command again for the {reply['again']} that are left.")
    elif not reply["asked"]:
        lines.append("Nothing was left to ask. To get it all afresh, add --restart.")
    return escape_controls("\n".join(lines))


def error_text(error: dict[str, Any]) -> str:
    lines = [f"error ({error['code']}): {error['message']}", f"hint: {error['hint']}"]
    if (page := error.get("debug")) and page["body_excerpt"]:
        lines.append(f"page: {page['title']} | {page['body_excerpt'][:200]}")
    for found in error.get("outline") or ():
        kind = f"a list of {found['count']}" if found["many"] else "one record"
        lines.append(f"candidate, {kind}: {_text(found['examples'])}")
    return escape_controls("\n".join(lines))


def event_line(event: dict[str, Any]) -> str:
    shown = dict(event["detail"])
    if event["kind"] == "call_finished":
        shown["path"] = ">".join(role["actor"] for role in shown["path"])
    detail = " ".join(f"{key}={_text(value)}" for key, value in shown.items() if value)
    return escape_controls(f"{event['seq']} {event['actor']} {event['kind']} {detail}".rstrip())
