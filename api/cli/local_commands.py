"""What a command line does when no daemon takes it: explain, run by itself, or start one."""

import os
import sys
from pathlib import Path
from typing import Any

from tabwright.cli.output import printout
from tabwright.cli.output.printout import Printout
from tabwright.cli.output.terminal_text import print_note
from tabwright.cli.syntax.parser import HelpRequested, Invocation, parse
from tabwright.core.errors import CommandError
from tabwright.core.extras import require
from tabwright.core.settings_loader import load_settings
from tabwright.daemon_client.connection import DaemonConnection
from tabwright.daemon_client.launcher import connect_or_start, daemon_status, stop_daemon


def without_daemon(words: list[str], home: str) -> Printout | DaemonConnection:
    try:
        invocation = parse(words, Path.cwd(), os.environ)
        return _run_here(invocation, home) or connect_or_start(home)
    except HelpRequested as text:
        return printout.of_text(str(text))
    except CommandError as error:
        return printout.of_error(error, words)


def _run_here(invocation: Invocation, home: str) -> Printout | None:
    failed, plain = False, not invocation.json and invocation.jq is None
    match invocation.method:
        case "daemon start":
            reply = _start(home, invocation.params)
        case "daemon status":
            reply = daemon_status(home)
            failed = not reply["running"]
        case "daemon stop":
            reply = stop_daemon(home)
        case "doctor":
            from tabwright.cli.doctor import run_checks

            reply = {"findings": run_checks(daemon_status(home))}
            failed = any(finding["state"] == "problem" for finding in reply["findings"])
        case "demo":
            from tabwright.demo import run_demo, serve_shop

            if "serve" in invocation.params:
                serve_shop(invocation.params["serve"])
            reply = run_demo(print if plain else lambda _: None)
            if plain:
                return printout.of_text("")
        case "batch":
            from tabwright.cli.batch import run_batch

            reply = run_batch(home, invocation.params)
        case "crawl":
            from tabwright.cli.crawl import run_crawl

            reply = run_crawl(home, invocation.params)
        case "worker" | "fleet status":
            require("fleet")
            reply = _in_fleet(invocation, home)
        case "view":
            from tabwright.cli.view import open_viewer

            reply = open_viewer(home, invocation.params)
        case "login":
            from tabwright.cli.login import log_in

            reply = log_in(home, invocation.params)
        case "mcp":
            require("mcp")
            from tabwright.mcp import serve

            serve(home, invocation.params.get("tools"), invocation.params.get("members"))
            return printout.of_text("")
        case "serve":
            from tabwright.serve import serve as serve_members

            serve_members(load_settings(home, None, {}), invocation.params, print_note)
            return printout.of_text("")
        case "skill install":
            from tabwright.skill import install

            reply = install(invocation.params.get("path"), invocation.params["force"])
        case _:
            return None
    if plain and "hub" in reply:
        from tabwright.hub.startup import status_lines

        reply |= status_lines(reply["hub"])
    width = os.get_terminal_size().columns if sys.stdout.isatty() else 0
    printed = printout.of_reply(invocation, reply, width)
    return printed | {"status": 1} if failed else printed


def _start(home: str, flags: dict[str, Any]) -> dict[str, Any]:
    given = {"hub_url": flags.get("hub"), "hub_token": flags.get("hub_token")}
    settings = load_settings(home, None, given)
    if flags or settings.hub_url:
        from tabwright.hub.startup import join

        return join(home, settings)
    connect_or_start(home).close()
    return daemon_status(home)


def _in_fleet(invocation: Invocation, home: str) -> dict[str, Any]:
    import anyio

    from tabwright.fleet.presence import status
    from tabwright.fleet.worker import work

    settings = load_settings(home, None, {"nats_url": invocation.params.get("nats")})
    if invocation.method == "fleet status":
        return anyio.run(status, settings, print_note)
    labels = tuple(dict.fromkeys(invocation.params.get("label", ())))
    return anyio.run(work, settings, labels, print_note)
