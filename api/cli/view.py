"""`tabwright view`."""

import webbrowser
from typing import Any

from tabwright.actors.session.discovery import has_display
from tabwright.core.errors import CommandError
from tabwright.core.extras import require
from tabwright.daemon_client.connection import LOST, caller
from tabwright.daemon_client.launcher import connect_or_start


def open_viewer(home: str, flags: dict[str, Any]) -> dict[str, Any]:
    params = {"tab": flags.get("tab"), "session": flags.get("session", {}), **caller()}
    reply_lines = connect_or_start(home).request(
        "POST", "/command", {"method": "view", "params": params}
    )
    reply: dict[str, Any] = next(reply_lines, {"error": LOST})
    if "error" in reply:
        raise CommandError.from_dict(reply["error"])
    opened, printed = reply["result"]["urls"]
    # With no display, Python would start a text browser in this terminal.
    if not flags["no_open"] and has_display():
        webbrowser.open(opened)
    try:
        require("view")
    except CommandError as error:
        return {
            "url": printed,
            "note": f"The live page comes as pictures, not as video. {error.message} {error.hint}",
        }
    return {"url": printed}
