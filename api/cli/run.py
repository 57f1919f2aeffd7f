"""Runs one command line."""

import io
import os
import shutil
import sys

from tabwright.cli import show
from tabwright.cli.grammar import parse
from tabwright.messages.errors import CommandError

_EXIT_STATUS = {
    "usage": 2,
    "invalid_request": 2,
    "invalid_settings": 2,
    "no_browser": 69,
    "blocked": 75,
    "rate_limited": 75,
    "login_required": 77,
}


def run(words: list[str]) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    try:
        return _run(words or ["--help"])
    except CommandError as error:
        if "--json" in words:
            print(
                show.as_json({"error": {k: getattr(error, k) for k in ("code", "message", "hint")}})
            )
        print(show.complaint(error), file=sys.stderr)
        return _EXIT_STATUS.get(error.code, 1)
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1


def _run(words: list[str]) -> int:
    invocation = parse(words)
    program = None if invocation.jq is None else show.compile_jq(invocation.jq)
    if invocation.method == "demo":
        from tabwright.demo import run_demo

        plain = not (invocation.json or program)
        reply = run_demo(print if plain else lambda _: None)
        text, remarks = "", ""
    else:
        from tabwright.engine import CapabilityEngine

        with CapabilityEngine() as engine:
            reply = engine.command(invocation.method, **invocation.params)
        width = shutil.get_terminal_size().columns if sys.stdout.isatty() else show.UNWRAPPED
        text = (
            "" if invocation.json or program else show.for_people(invocation.method, reply, width)
        )
        remarks = show.remarks(invocation.method, reply)
    failed = reply.get("status", "success") != "success"
    if program and not failed:
        text = show.through_jq(program, reply)
    elif invocation.json:
        text = show.as_json(reply)
    if text:
        print(text, flush=True)
    if remarks and (failed or not (invocation.json or program)):
        print(remarks, file=sys.stderr)
    return _EXIT_STATUS.get(reply["reason"], 1) if failed else 0
