"""The summary of a crawl and the runs of a watch, for people."""

import json
from collections.abc import Iterator
from typing import Any

from tabwright.core.terminal import escape_controls

_LEFT_OUT = {
    "other_site": "are on another site",
    "excluded": "do not fit --include and --exclude",
    "robots": "are forbidden by robots.txt",
    "nofollow": "are marked nofollow",
    "action": "look like actions",
    "preference": "would set a preference",
    "download": "are files",
    "no_page": "lead to a file, an action or another site",
    "duplicate": "are another address of a page",
    "depth": "are beyond --depth",
    "endless": "are past the limit for calendars and parameters",
    "max_pages": "are beyond --max-pages",
}


def crawl_summary(reply: dict[str, Any]) -> str:
    lines = [f"{reply['succeeded']} pages are in {reply['out']}, of {reply['visited']} visited."]
    for each in reply["failures"]:
        lines.append(f"{each['count']} failed as {each['reason']}, such as {each['urls'][0]}")
    for each in reply["left_out"]:
        sample = "".join(f", such as {url}" for url in each["urls"][:1])
        lines.append(f"Left out: {each['count']} that {_LEFT_OUT[each['reason']]}{sample}")
    lines += [f"warning: {text}" for text in reply["warnings"]]
    is_cut = any(each["reason"] == "max_pages" for each in reply["left_out"])
    if left := reply["again"] + reply["pending"] * (not is_cut):
        lines.append(f"Run the same command again for the {left} that are left.")
    return escape_controls("\n".join(lines))


def watch_runs(runs: list[dict[str, Any]]) -> tuple[str, str]:
    """The changes, for stdout, and what stood in the way. With neither, cron sends no mail."""
    changes = (line for run in runs for line in _changes(run))
    troubles = (line for run in runs for line in _troubles(run))
    return escape_controls("\n".join(changes)), escape_controls("\n".join(troubles))


def _changes(run: dict[str, Any]) -> Iterator[str]:
    for part in ("added", "removed", "changed"):
        for record in run[part]:
            yield f"{run['at']} {run['name']} {part} {json.dumps(record, ensure_ascii=False)}"


def _troubles(run: dict[str, Any]) -> Iterator[str]:
    if run["reason"]:
        words = filter(None, (run["error"] or run["note"], run["hint"]))
        yield f"{run['at']} {run['name']} could not tell ({run['reason']}): {' '.join(words)}"
    yield from (f"warning: {text}" for text in run.get("warnings", ()))
