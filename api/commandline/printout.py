"""What a command line prints, and how it exits."""

from typing import Any

from tabwright.commandline import show
from tabwright.commandline.grammar import Invocation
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
        "stdout": show.as_json({"error": error.to_dict()}) if "--json" in words else "",
        "stderr": show.complaint(error.to_dict()),
        "status": _EXIT_STATUS.get(error.code, 1),
    }


def of_reply(invocation: Invocation, reply: dict[str, Any], width: int) -> Printout:
    if "served_by" in reply and reply["status"] != "success":
        stdout = show.as_json(reply) if invocation.json else ""
        return {
            "stdout": stdout,
            "stderr": show.outcome(reply),
            "status": _EXIT_STATUS.get(reply["reason"], 1),
        }
    status = int(invocation.method == "member_test" and reply["state"] in ("broken", "unknown"))
    if invocation.jq is not None:  # an expression can run for ever, so never in the daemon
        return of_text("") | {"jq": invocation.jq, "reply": reply, "status": status}
    if invocation.json:
        return of_text(show.as_json(reply)) | {"status": status}
    stdout, stderr = show.for_people(invocation.method, reply, width or show.UNWRAPPED)
    return {"stdout": stdout, "stderr": stderr, "status": status}
