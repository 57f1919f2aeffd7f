"""What a command line prints, and how it exits."""

from itertools import pairwise
from typing import Any

from tabwright.commandline import show
from tabwright.commandline.grammar import Invocation
from tabwright.commandline.spreadsheet import csv_line
from tabwright.messages.errors import CommandError

Printout = dict[str, Any]
"""`stdout`, `stderr` and `status`; with `jq`, also the `reply`, which the client then filters."""

_EXIT_STATUS = {
    **dict.fromkeys(
        ("usage", "invalid_request", "invalid_params", "invalid_settings", "missing_tab"), 2
    ),
    "no_browser": 69,
    "blocked": 75,
    "rate_limited": 75,
    "login_required": 77,
}


def of_text(text: str) -> Printout:
    return {"stdout": text, "stderr": "", "status": 0}


def of_error(error: CommandError, words: list[str]) -> Printout:
    return {
        "stdout": show.as_json({"error": error.to_dict()}) if _wants_json(words) else "",
        "stderr": show.complaint(error.to_dict()),
        "status": _EXIT_STATUS.get(error.code, 1),
    }


def _wants_json(words: list[str]) -> bool:
    return bool({"--json", "--format=json"} & set(words)) or ("--format", "json") in pairwise(words)


def of_reply(invocation: Invocation, reply: dict[str, Any], width: int) -> Printout:
    if "served_by" in reply and reply["status"] != "success":
        stdout = show.as_json(reply) if invocation.json else ""
        return {
            "stdout": stdout,
            "stderr": show.outcome(reply),
            "status": _EXIT_STATUS.get(reply["reason"], 1),
        }
    status = int(invocation.method == "member_test" and reply["state"] in ("broken", "unknown"))
    if invocation.method == "batch":
        statuses = [_EXIT_STATUS.get(failure["reason"], 1) for failure in reply["failures"]]
        status = (
            130 if reply["interrupted"] else max((s if s > 2 else 1 for s in statuses), default=0)
        )
    if invocation.jq is not None:  # an expression can run for ever, so never in the daemon
        return of_text("") | {"jq": invocation.jq, "reply": reply, "status": status}
    if invocation.json:
        return of_text(show.as_json(reply)) | {"status": status}
    if invocation.method == "batch":
        return {"stdout": "", "stderr": show.batch_summary(reply), "status": status}
    if invocation.format in ("jsonl", "csv"):
        stdout = _records(reply["data"]["results"], invocation.format)
        return {"stdout": stdout, "stderr": show.outcome(reply), "status": status}
    stdout, stderr = show.for_people(invocation.method, reply, width or show.UNWRAPPED)
    return {"stdout": stdout, "stderr": stderr, "status": status}


def _records(records: list[dict[str, Any]], form: str) -> str:
    if form == "jsonl" or not records:
        return "\n".join(map(show.as_json_line, records))
    names = list(dict.fromkeys(name for record in records for name in record))
    return "\n".join(map(csv_line, [names, *(map(record.get, names) for record in records)]))
