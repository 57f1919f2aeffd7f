"""What a command line prints, and how it exits."""

from itertools import pairwise
from typing import Any

from tabwright.cli.output import reports, terminal_text
from tabwright.cli.syntax.bb_browser import jq_subject
from tabwright.cli.syntax.parser import Invocation
from tabwright.core.errors import CommandError, error_kind, usage_error
from tabwright.tables.csv_lines import csv_line
from tabwright.tables.csv_rows import Columns, rows_of

Printout = dict[str, Any]
"""`stdout`, `stderr` and `status`; with `jq`, also the `reply`, which the client then filters."""


def of_text(text: str) -> Printout:
    return {"stdout": text, "stderr": "", "status": 0}


def of_error(error: CommandError, words: list[str]) -> Printout:
    return {
        "stdout": terminal_text.as_json({"error": error.to_dict()}) if _wants_json(words) else "",
        "stderr": terminal_text.error_text(error.to_dict()),
        "status": error_kind(error.code).exit_status,
    }


def _wants_json(words: list[str]) -> bool:
    return bool({"--json", "--format=json"} & set(words)) or ("--format", "json") in pairwise(words)


def of_reply(invocation: Invocation, reply: dict[str, Any], width: int) -> Printout:
    if "served_by" in reply and reply["status"] != "success":
        stdout = terminal_text.as_json(reply) if invocation.json else ""
        return {
            "stdout": stdout,
            "stderr": terminal_text.outcome(reply),
            "status": error_kind(reply["reason"]).exit_status,
        }
    status = int(invocation.method == "member_test" and reply["state"] in ("broken", "unknown"))
    if invocation.method == "batch":
        statuses = [error_kind(failure["reason"]).exit_status for failure in reply["failures"]]
        status = (
            130 if reply["interrupted"] else max((s if s > 2 else 1 for s in statuses), default=0)
        )
    if invocation.method == "crawl":
        reasons = [each["reason"] for each in reply["failures"] if not reply["succeeded"]]
        is_unfinished = reply["again"] or (reply["pending"] and reply["warnings"])
        status = (
            130
            if reply["interrupted"]
            else max([int(bool(is_unfinished)), *(error_kind(r).exit_status for r in reasons)])
        )
    if invocation.method == "watch_run":
        failures = (run for run in reply.get("runs", [reply]) if run["status"] != "success")
        status = max((error_kind(run["reason"]).exit_status for run in failures), default=0)
    if invocation.jq is not None:  # an expression can run for ever, so never in the daemon
        subject = jq_subject(invocation.jq, reply) if invocation.method == "site_run" else reply
        return of_text("") | {"jq": invocation.jq, "reply": subject, "status": status}
    if invocation.json:
        return of_text(terminal_text.as_json(reply)) | {"status": status}
    if invocation.method == "batch":
        return {"stdout": "", "stderr": terminal_text.batch_summary(reply), "status": status}
    if invocation.method == "crawl":
        return {"stdout": "", "stderr": reports.crawl_summary(reply), "status": status}
    if invocation.method in ("watch_run", "watch_changes"):
        stdout, stderr = reports.watch_runs(reply.get("runs", [reply]))
        return {"stdout": stdout, "stderr": stderr, "status": status}
    if invocation.format in ("jsonl", "csv"):
        stdout = _records(reply["data"]["results"], invocation.format, invocation.row_per)
        return {"stdout": stdout, "stderr": terminal_text.outcome(reply), "status": status}
    stdout, stderr = terminal_text.for_people(
        invocation.method, reply, width or terminal_text.UNWRAPPED
    )
    return {"stdout": stdout, "stderr": stderr, "status": status}


def _records(records: list[dict[str, Any]], form: str, per: str | None) -> str:
    if form == "jsonl" or not records:
        return "\n".join(map(terminal_text.as_json_line, records))
    names = Columns(rows := [row for record in records for row in rows_of(record, per)]).names
    if per and not any(
        f"{name}.".startswith(f"{per}.") or per.startswith(f"{name}.") for name in names
    ):
        raise usage_error(
            f"--row-per: there is no field {per!r}.", f"There are {', '.join(names)}."
        )
    return "\n".join(map(csv_line, [names, *(map(row.get, names) for row in rows)]))
