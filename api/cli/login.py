"""`tabwright login`, which asks for the password so that it is on no command line."""

import getpass
import sys
from typing import Any

from tabwright.core.errors import CommandError, usage_error
from tabwright.daemon_client.connection import LOST, caller
from tabwright.daemon_client.launcher import connect_or_start


def log_in(home: str, flags: dict[str, Any]) -> dict[str, Any]:
    if not flags.keys() & {"url", "tab"}:
        raise usage_error("URL is missing.", "Give the page that asks for the password, or --tab.")
    try:
        username = flags.get("username") or _line("User name: ")
        password = getpass.getpass("Password: ") if sys.stdin.isatty() else _line("")
    except EOFError:
        raise usage_error("No password was given.", "Type it, or pipe it in.") from None
    params = flags | {"username": username, "password": password}
    relayed = {"method": "relay", "params": {"method": "login", "params": params, **caller()}}
    lines = connect_or_start(home).request("POST", "/command", relayed)
    reply = next((line for line in lines if "progress" not in line), {"error": LOST})
    if "error" in reply:
        raise CommandError.from_dict(reply["error"])
    result: dict[str, Any] = reply["result"]
    return result


def _line(prompt: str) -> str:
    if sys.stdin.isatty():
        print(prompt, end="", file=sys.stderr, flush=True)
    return input().removesuffix("\r")
