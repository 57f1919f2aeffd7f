"""The command line's side: starts a daemon for a hub, and tells how that went."""

import time
from typing import Any

from tabwright.core.errors import CommandError
from tabwright.core.extras import require
from tabwright.core.settings import Settings
from tabwright.daemon_client.launcher import connect_or_start, daemon_status
from tabwright.hub.address import address_of

WAIT_SECONDS = 60

_AGAIN = "run `tabwright daemon stop`, and start it again"


def join(home: str, settings: Settings) -> dict[str, Any]:
    """The daemon's status, once it is on the hub. A running daemon is kept, as it has the tabs."""
    address = address_of(settings)
    require("hub")
    variables = {"TABWRIGHT_HUB_URL": address.url, "TABWRIGHT_HUB_TOKEN": address.token}
    connect_or_start(home, variables).close()
    deadline = time.monotonic() + WAIT_SECONDS
    while (status := daemon_status(home))["running"] and time.monotonic() < deadline:
        hub = status.get("hub", {})
        if hub.get("url") != address.url:
            where = f"for the hub {hub['url']}" if "url" in hub else "with no hub"
            message = f"The daemon is running already, {where}."
            raise CommandError("daemon_running", message, f"To change that, {_AGAIN}.")
        if hub["state"] == "connected":
            return status
        if error := hub["error"]:
            goes_on = " and keeps trying" if hub["state"] == "retrying" else ""
            hint = (
                f"{error['hint']} The daemon runs{goes_on}. To change its hub or token, {_AGAIN}."
            )
            raise CommandError(error["code"], error["message"], hint)
        time.sleep(0.05)
    raise CommandError("no_daemon", "The daemon did not join the hub.", f"See {home}/daemon.log.")


def status_lines(hub: dict[str, Any]) -> dict[str, str]:
    """The status's `hub`, as lines for a person."""
    lines = {
        "hub": f"{hub['state']} ({hub['url']}, as {hub['name']})" if "url" in hub else hub["state"],
        "clips": ", ".join(hub["clips"]),
        "clips whose names are taken": ", ".join(hub["left_out"]),
        "hub error": hub["error"] and f"{hub['error']['message']} {hub['error']['hint']}",
    }
    return {key: line for key, line in lines.items() if line}
