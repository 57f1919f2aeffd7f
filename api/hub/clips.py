"""The command table as the clip `browser`, and the library as one clip for each platform."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal

from tabwright import __version__
from tabwright.access.restrictions import INSTALLERS, STATE_FILES
from tabwright.core.url_patterns import Location, parse_pattern
from tabwright.hub import schemas
from tabwright.messages.commands import COMMANDS
from tabwright.messages.tab_commands import Reply

BROWSER = "browser"


@dataclass(frozen=True)
class ClipCommand:
    """One command of a clip, and the method, adapter or member that `runs` it."""

    kind: Literal["method", "adapter", "member"]
    runs: str
    description: str
    input: str
    output: str

    def method_and_params(self, given: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        match self.kind:
            case "adapter":
                return "site_run", {"siteName": self.runs, "siteArgs": given}
            case "member":
                return "member_run", {"id": self.runs, "request": given}
        return self.runs, given


@dataclass(frozen=True)
class Clip:
    alias: str
    domain: str
    commands: dict[str, ClipCommand] = field(default_factory=dict)

    def on_the_wire(self) -> dict[str, Any]:
        commands = [
            {"name": name, "description": c.description, "input": c.input, "output": c.output}
            for name, c in self.commands.items()
        ]
        return {
            "alias": self.alias,
            "package": "tabwright",
            "version": __version__,
            "domain": self.domain,
            "commands": commands,
            "has_web": self.alias == BROWSER,
        }


@cache
def browser_clip(trusted: bool) -> Clip:
    commands = {
        method: ClipCommand(
            "method",
            method,
            command.summary,
            json.dumps(schemas.command_input(command, trusted)),
            json.dumps(schemas.command_output(command)),
        )
        for method, command in COMMANDS.items()
        if method not in (*INSTALLERS, *STATE_FILES)
    }
    return Clip(BROWSER, BROWSER, commands)


def platform_clips(sites: list[Reply], members: list[Reply], trusted: bool) -> dict[str, Clip]:
    """One clip for each platform, from the replies of `site_list` and `member_list`."""
    clips: dict[str, Clip] = {}
    for platform, domain, name, clip_command in (*_adapters(sites), *_members(members, trusted)):
        alias = alias_of(platform)
        clips.setdefault(alias, Clip(alias, domain)).commands.setdefault(name, clip_command)
    return clips


def alias_of(platform: str) -> str:
    """The platform's name as the hub would rewrite it, since the hub calls the clip by that."""
    if not platform.isascii():
        platform = f"xn-{platform.encode('punycode').decode()}"
    alias = "-".join(re.findall("[a-z0-9]+", platform.lower())) or "site"
    return f"{alias}-site" if alias == BROWSER else alias


def _adapters(sites: list[Reply]) -> Iterator[tuple[str, str, str, ClipCommand]]:
    for site in sites:
        platform, _, name = site["name"].partition("/")
        takes, gives = json.dumps(schemas.adapter_input(site["args"])), json.dumps(schemas.REPLY)
        clip_command = ClipCommand("adapter", site["name"], site["description"], takes, gives)
        yield platform, site["domain"], name or platform, clip_command


def _members(members: list[Reply], trusted: bool) -> Iterator[tuple[str, str, str, ClipCommand]]:
    takes, gives = json.dumps(schemas.member_input(trusted)), json.dumps(schemas.RESULT)
    for member in sorted(members, key=lambda member: member["id"]):
        if member["kind"] in ("adapter", "unexplored") or member["status"] == "dead":
            continue
        facts = {"Pages": member["pattern"], "Fields": ", ".join(member["fields"])}
        about = [member["description"].rstrip("."), *(f"{k}: {v}" for k, v in facts.items() if v)]
        clip_command = ClipCommand(
            "member", member["id"], ". ".join(filter(None, about)), takes, gives
        )
        for word in filter(None, (member["id"], member["name"])):
            yield *_platform(member), word, clip_command


def _platform(member: Reply) -> tuple[str, str]:
    """`arxiv` for export.arxiv.org, which is how adapters name their platforms too."""
    try:
        host = parse_pattern(member["pattern"]).host
    except ValueError:
        return member["id"], ""
    domain = Location(host, None, ()).domain
    return domain.partition(".")[0] or host, domain or host
