"""The commands that are not in the table: they run in the client, and not in the daemon."""

import argparse

LOCAL = {
    "mcp": "Serve the tools to an MCP client, over stdio.",
    "skill install": "Install the Agent Skill, which teaches a coding agent to use tabwright.",
    "daemon start": "Start the daemon. Any other command does that too.",
    "daemon stop": "Stop the daemon, and the browser that it started.",
    "daemon status": "Say whether the daemon is running.",
    "demo": "Learn a small shop on this machine, and replay it.",
    "doctor": "Check the browser, ports, profile and home.",
}


def add_local_flags(parser: argparse.ArgumentParser, name: str) -> None:
    add = parser.add_argument
    match name:
        case "mcp":
            add("--tools", metavar="SET", help="default, all, or names with commas between them")
        case "skill install":
            add("--path", metavar="FOLDER", help="the agent's folder of skills")
            add("--force", action="store_true", help="replace a copy that has been edited")
