"""The `tabwright` command.

Agents run it hundreds of times, so the usual path only hands the words to the daemon and prints
what comes back. Everything else is imported when it is needed.
"""

import os
import sys

from tabwright.cli.client import run_line


def main(arguments: list[str] | None = None) -> int:
    words = sys.argv[1:] if arguments is None else arguments
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace", encoding=None if stream.isatty() else "utf-8")
    try:
        if not words:
            from tabwright.cli.console import run_console

            return run_console()
        status: int = run_line(words)["status"]
        return status
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
