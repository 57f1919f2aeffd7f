"""The commands that are not in the table: they run in the client, and not in the daemon."""

import argparse
from collections.abc import Callable

from tabwright.messages.settings import MOST_AT_ONCE

LOCAL = {
    "batch": "Get data for every URL or request of a file. Run it again to resume.",
    "view": "Open the viewer: live tabs to watch and take over, the members, and activity.",
    "mcp": "Serve the tools to an MCP client, over stdio.",
    "skill install": "Install the Agent Skill, which teaches a coding agent to use tabwright.",
    "daemon start": "Start the daemon. A command that needs it does that too.",
    "daemon stop": "Stop the daemon, and the browser that it started.",
    "daemon status": "Say whether the daemon is running.",
    "demo": "Learn a small shop on this machine, and replay it.",
    "doctor": "Check the browser, ports, profile and home.",
}
LOCAL_POSITIONALS = {"batch": "file"}

BATCH_FLAGS = (
    "file",
    "out",
    "concurrency",
    "retries",
    "retry_failed",
    "restart",
    "column",
    "encoding",
)
"""The rest spell out the request that all inputs share."""

_BATCH_EPILOG = """\
FILE has a URL on each line, or is CSV or TSV with a header, or JSON Lines; - is stdin.

  tabwright batch urls.txt --out items.csv --example name="Blue kettle" --example price:=24.5

Examples are those of the first input, or of --examples-url.
"""


def _between(least: int, most: int) -> Callable[[str], int]:
    def count(text: str) -> int:
        if not least <= int(text) <= most:
            raise argparse.ArgumentTypeError(f"must be from {least} to {most}")
        return int(text)

    return count


def add_local_flags(parser: argparse.ArgumentParser, name: str) -> None:
    add = parser.add_argument
    match name:
        case "batch":
            parser.epilog = _BATCH_EPILOG
            add("-o", "--out", required=True, metavar="FILE", help="a .jsonl or .csv file")
            add(
                "--concurrency",
                type=_between(1, MOST_AT_ONCE),
                metavar="N",
                help="calls at once; by default, max_tabs",
            )
            add(
                "--retries",
                type=_between(0, 100),
                default=2,
                metavar="N",
                help="for a fault that may pass; by default, 2",
            )
            add("--retry-failed", action="store_true", help="repeat every input that has failed")
            add("--restart", action="store_true", help="throw away the outcomes so far")
            add("--column", metavar="NAME", help="the column that has the URLs")
            add("--encoding", metavar="NAME", help="such as gbk, if it is not UTF-8 or UTF-16")
            add("--url", help="the page for inputs that have none, such as queries")
        case "daemon start":
            add("--hub", metavar="URL", help="offer the browser and the library on this Pinix Hub")
            add("--hub-token", metavar="TOKEN", help="or set TABWRIGHT_HUB_TOKEN")
        case "view":
            add("--tab", help="the tab to show first")
            add("--no-open", action="store_true", help="only print the link")
        case "mcp":
            add("--tools", metavar="SET", help="default, all, or names with commas between them")
        case "skill install":
            add("--path", metavar="FOLDER", help="the agent's folder of skills")
            add("--force", action="store_true", help="replace a copy that has been edited")
