"""The console: the same commands as the command line, at a prompt or from a pipe."""

import os
import re
import shlex
import sys
from contextlib import suppress
from typing import Any

from prompt_toolkit import PromptSession
from prompt_toolkit.history import FileHistory

from tabwright.cli.client import ask, emit, run_line
from tabwright.cli.completion import Completions
from tabwright.cli.output.printout import of_error
from tabwright.core.errors import CommandError, usage_error
from tabwright.core.home import find_home
from tabwright.core.masking import mask_text
from tabwright.daemon_client.connection import DaemonConnection
from tabwright.daemon_client.launcher import connect_or_start

_GREETING = "tabwright. `help` lists commands, Tab completes, Ctrl-C cancels, Ctrl-D leaves."


class _ConsoleHistory(FileHistory):
    def store_string(self, string: str) -> None:
        """Text typed into a page may be a password, so such lines stay out of the history."""
        if (
            not re.search(
                r"(^|\s)(fill([-_]form)?|type|dialog|--hub-token|--write)([\s=]|$)", string
            )
            and mask_text(string) == string
        ):
            super().store_string(string)


def run_console() -> int:
    if sys.stdin.isatty():
        return _run_prompt()
    # As a script would: go on after a failure, and end with the last failure's status.
    status = 0
    for line in sys.stdin:
        if (printout := _run(line.lstrip("\ufeff"))) is None:
            break
        status = printout["status"] or status
    return status


def _run_prompt() -> int:
    home, completions = find_home(), Completions()
    try:
        connect_or_start(home).close()
    except CommandError as error:
        return int(emit(of_error(error, []))["status"])
    for words in (["member", "list"], ["site", "list"]):
        with suppress(OSError):
            completions.learn(
                ask(DaemonConnection(home), words, console=True).get("seen", {}), words
            )
    print(_GREETING)
    history = _ConsoleHistory(os.path.join(home, "console-history"))
    prompt: PromptSession[str] = PromptSession(
        "tabwright> ", history=history, completer=completions, complete_while_typing=False
    )
    while True:
        try:
            line = prompt.prompt()
        except KeyboardInterrupt:
            continue
        except EOFError:
            return 0
        try:
            if (printout := _run(line)) is None:
                return 0
            completions.learn(printout.get("seen", {}), line.split())
        except KeyboardInterrupt:  # the connection closes, and the daemon drops the command
            print("\nCancelled.", file=sys.stderr)


def _run(line: str) -> dict[str, Any] | None:
    """None if the line says to leave."""
    try:
        words = [] if line.lstrip().startswith("#") else shlex.split(line)
    except ValueError as error:
        return emit(of_error(usage_error(f"{error}.", "Quote as in a shell."), []))
    words = words[words[:1] == ["tabwright"] :]  # so that a hint can be pasted
    if words in (["exit"], ["quit"]):
        return None
    return run_line(words, console=True) if words else {"status": 0}
