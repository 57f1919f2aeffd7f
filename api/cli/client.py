"""Runs one command line through the daemon, and prints what comes back."""

from __future__ import annotations

import os
import sys

from tabwright import __version__
from tabwright.core.home import find_home
from tabwright.daemon_client.connection import LOST, DaemonConnection, caller

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_LOCAL = (
    "batch",
    "crawl",
    "daemon",
    "demo",
    "doctor",
    "fleet",
    "login",
    "mcp",
    "serve",
    "skill",
    "view",
    "worker",
)


def run_line(words: list[str], console: bool = False) -> dict[str, Any]:
    """Returns the printout, which has been printed."""
    home = find_home()
    name = next(
        (w for n, w in enumerate(words) if w[:1] != "-" and words[n - 1 : n] != ["--jq"]), ""
    )
    try:
        connection = None if name in _LOCAL else DaemonConnection(home)
    except OSError:
        connection = None
    if connection is None:
        from tabwright.cli.local_commands import without_daemon

        outcome = without_daemon(words, home)
        if isinstance(outcome, dict):
            return emit(outcome)
        connection = outcome
    if connection.daemon_info.get("version") != __version__:
        print(
            "note: the daemon is of another version. Run `tabwright daemon stop`.", file=sys.stderr
        )
    return emit(ask(connection, words, console))


def ask(connection: DaemonConnection, words: list[str], console: bool) -> dict[str, Any]:
    line = {
        "words": words,
        **caller(),
        "width": os.get_terminal_size().columns if sys.stdout.isatty() else 0,
        "console": console,
    }
    error = LOST
    for part in connection.request("POST", "/command", {"method": "cli", "params": line}):
        if "result" in part:
            printout: dict[str, Any] = part["result"]
            return printout
        if "printout" in part:
            emit(part["printout"])
        elif part.get("progress") and sys.stderr.isatty():
            print(part["progress"], "...", file=sys.stderr, flush=True)
        error = part.get("error", error)
    from tabwright.cli.output.printout import of_error
    from tabwright.core.errors import CommandError

    return of_error(CommandError.from_dict(error), words)


def emit(printout: dict[str, Any]) -> dict[str, Any]:
    if "jq" in printout:
        from tabwright.cli.output.jq_filter import filtered

        printout = printout | filtered(printout["jq"], printout["reply"])
    for name in ("stdout", "stderr"):
        if printout[name]:
            print(printout[name], file=getattr(sys, name), flush=True)
    return printout
