"""An engine's events as lines of progress."""

from typing import Any

from tabwright.core.terminal import escape_controls


def progress_line(event: dict[str, Any]) -> str:
    """Empty for an event that is of no interest to a person who is waiting."""
    lines = {
        "browser_connected": "Connected to the browser",
        "consent_needed": "Chrome is asking whether to allow debugging. Allow it in its window",
        "exploring": "Exploring {url}",
        "self_test": "Tested the {route} route",
        "repairing": "Repairing {member}",
        "paging": "Page {pages}: {records} records",
        "following": "Followed {done} of {pages} links",
        "crawling": "Crawled {pages} pages",
        "watch_ran": "{watch}: {added} added, {removed} removed, {changed} changed",
        "member_examined": "{member} is {state}",
        "model_step": "The model calls {tool}",
    }
    return escape_controls(lines.get(event["kind"], "").format_map(event["detail"]))
