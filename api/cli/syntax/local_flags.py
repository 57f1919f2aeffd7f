"""The commands that are not in the table: they run in the client, and not in the daemon."""

import argparse
from collections.abc import Callable
from typing import Any

from tabwright.core.settings import MOST_AT_ONCE

MOST_IN_A_FLEET = 1000
SERVE_PORT = 19825

LOCAL = {
    "batch": "Get data for every URL or request of a file. Run it again to resume.",
    "crawl": "Get a site's pages as Markdown, or their records. Run it again to resume.",
    "worker": "Take calls from a fleet's queue on NATS, until it is stopped.",
    "fleet status": "Show a fleet's workers, queues and rates.",
    "view": "Open the viewer: live tabs to watch and take over, the members, and activity.",
    "mcp": "Serve the tools to an MCP client, over stdio.",
    "serve": "Offer some members over HTTP, with OpenAPI, until it is stopped.",
    "skill install": "Install the Agent Skill, which teaches a coding agent to use tabwright.",
    "daemon start": "Start the daemon. A command that needs it does that too.",
    "daemon stop": "Stop the daemon, and the browser that it started.",
    "daemon status": "Say whether the daemon is running.",
    "demo": "Learn a small shop on this machine, and replay it.",
    "doctor": "Check the browser, ports, profile and home.",
}
LOCAL_POSITIONALS = {"batch": "file", "crawl": "url"}

BATCH_FLAGS = (
    "file",
    "out",
    "concurrency",
    "retries",
    "retry_failed",
    "restart",
    "column",
    "encoding",
    "nats",
    "label",
    "row_per",
)
"""The rest spell out the request that all inputs share."""
SCOPE_FLAGS = ("url", "include", "exclude", "match", "depth", "sitemap", "robots")
CRAWL_FLAGS = (*SCOPE_FLAGS, "max_pages", *BATCH_FLAGS)

_CRAWL_EPILOG = """\
  tabwright crawl https://docs.example/ --out manual
  tabwright crawl https://shop.example/ --match '/item/*' --fields name,price --out items.csv

Examples are those of --examples-url, or else of the first page that matches.
"""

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


def _label(text: str) -> str:
    if not (0 < len(label := " ".join(text.split())) <= 200 and label.isprintable()):
        raise argparse.ArgumentTypeError("must be from 1 to 200 printable characters")
    return label


def check_batch(flags: dict[str, Any], parser: argparse.ArgumentParser) -> None:
    if "row_per" in flags and not flags["out"].lower().endswith(".csv"):
        parser.error("--row-per needs a .csv file for --out.")
    if "nats" in flags:
        if "session" in flags or "port" in flags:
            parser.error(
                "--session and --port do not go with --nats: a worker has its own browser."
            )
    elif "label" in flags:
        parser.error("--label needs --nats.")
    elif flags.get("concurrency", 1) > MOST_AT_ONCE:
        parser.error(f"--concurrency must be from 1 to {MOST_AT_ONCE}, unless with --nats.")


def _add_batch_flags(parser: argparse.ArgumentParser) -> None:
    add, parser.epilog = parser.add_argument, _BATCH_EPILOG
    add("-o", "--out", required=True, metavar="FILE", help="a .jsonl or .csv file")
    add("--retry-failed", action="store_true", help="repeat every input that has failed")
    add("--column", metavar="NAME", help="the column that has the URLs")
    add("--encoding", metavar="NAME", help="such as gbk, if it is not UTF-8 or UTF-16")
    add("--url", help="the page for inputs that have none, such as queries")


def _add_crawl_flags(parser: argparse.ArgumentParser) -> None:
    add, parser.epilog = parser.add_argument, _CRAWL_EPILOG
    add(
        "-o",
        "--out",
        required=True,
        metavar="FILE",
        help="a .jsonl or .csv file, or a folder for .md files",
    )
    add(
        "--include",
        action="append",
        metavar="GLOB",
        help="visit only such paths, or also this site",
    )
    add("--exclude", action="append", metavar="GLOB", help="do not visit such paths")
    add("--match", action="append", metavar="GLOB", help="write out only such paths")
    add("--depth", type=_between(0, 10**6), metavar="N", help="the most links to follow in a row")
    add("--max-pages", type=_between(1, 10**9), metavar="N", help="the most pages to visit")
    for flag, what in (("sitemap", "read the sitemaps"), ("robots", "obey robots.txt")):
        add(f"--{flag}", action="store_const", const=True, help=f"{what}, as by default")
        add(f"--no-{flag}", dest=flag, action="store_const", const=False, help=f"do not {what}")


def add_local_flags(parser: argparse.ArgumentParser, name: str) -> None:
    add = parser.add_argument
    match name:
        case "batch" | "crawl":
            (_add_batch_flags if name == "batch" else _add_crawl_flags)(parser)
            add(
                "--concurrency",
                type=_between(1, MOST_IN_A_FLEET),
                metavar="N",
                help=f"calls at once; by default, max_tabs, or {MOST_AT_ONCE} with --nats",
            )
            add(
                "--retries",
                type=_between(0, 100),
                default=2,
                metavar="N",
                help="for a fault that may pass; by default, 2",
            )
            add("--restart", action="store_true", help="throw away the outcomes so far")
            add(
                "--nats",
                nargs="?",
                const="",
                metavar="URL",
                help="have a fleet make the calls; by default, at nats_url",
            )
            add("--label", type=_label, help="what a worker must have, with --nats")
        case "worker" | "fleet status":
            add("--nats", metavar="URL", help="the server; by default, nats_url")
            if name == "worker":
                add("--label", type=_label, action="append", help="what it has; may be repeated")
        case "daemon start":
            add("--hub", metavar="URL", help="offer the browser and the library on this Pinix Hub")
            add("--hub-token", metavar="TOKEN", help="or set TABWRIGHT_HUB_TOKEN")
        case "demo":
            add(
                "--serve",
                type=_between(0, 65535),
                metavar="PORT",
                help="only keep the shop open on this port, to try commands on",
            )
        case "view":
            add("--tab", help="the tab to show first")
            add("--no-open", action="store_true", help="only print the link")
        case "mcp":
            add(
                "--tools",
                metavar="SET",
                help="default, data, all, or names with commas between them",
            )
            add("--members", metavar="A,B", help="offer each as a tool; alone, unless with --tools")
        case "serve":
            add("--members", required=True, metavar="A,B", help="their names or ids")
            add(
                "--host", default="127.0.0.1", help="the address to listen on; by default, loopback"
            )
            add(
                "--port",
                type=_between(0, 65535),
                default=SERVE_PORT,
                help=f"by default, {SERVE_PORT}; 0 takes a free one",
            )
            add(
                "--token-file",
                metavar="FILE",
                help="made if absent; by default, serve.token in the home",
            )
        case "skill install":
            add("--path", metavar="FOLDER", help="the agent's folder of skills")
            add("--force", action="store_true", help="replace a copy that has been edited")
