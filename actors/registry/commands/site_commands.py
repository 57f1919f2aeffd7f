"""Site adapters as the `site` commands show them."""

import difflib

import msgspec

from tabwright.core.errors import CommandError
from tabwright.messages.commands import SiteInfo, SiteList, SiteSearch
from tabwright.messages.handwritten import Adapter, Problem
from tabwright.messages.tab_commands import Reply


def unreadable(problem: Problem) -> CommandError:
    return CommandError(
        "member_error", f"{problem.path} cannot be used: {problem.error}.", "Correct the file."
    )


def find_adapter(name: str, adapters: dict[str, Adapter], problems: list[Problem]) -> Adapter:
    if name in adapters:
        return adapters[name]
    if broken := next((problem for problem in problems if problem.name == name), None):
        raise unreadable(broken)
    close = difflib.get_close_matches(name[:100], adapters, 3)
    hint = "Run `tabwright site list`. `tabwright site update` fetches the shared collection."
    raise CommandError(
        "unknown_site",
        f"There is no adapter {name!r}.",
        f"Did you mean {', '.join(close)}?" if close else hint,
    )


def describe_sites(
    command: SiteList | SiteSearch | SiteInfo, adapters: dict[str, Adapter], problems: list[Problem]
) -> Reply:
    if isinstance(command, SiteInfo):
        return {"sites": [_shown(find_adapter(command.site_name, adapters, problems))]}
    words = command.query.casefold().split() if isinstance(command, SiteSearch) else []
    sites = [
        _shown(adapter)
        for _, adapter in sorted(adapters.items())
        if all(
            word in f"{adapter.name} {adapter.domain} {adapter.description}".casefold()
            for word in words
        )
    ]
    return {"sites": sites, "problems": msgspec.to_builtins(problems)}


def _shown(adapter: Adapter) -> Reply:
    plain = {
        name: getattr(adapter, name)
        for name in ("name", "description", "domain", "example", "path")
    }
    return plain | {"args": msgspec.to_builtins(adapter.args), "readOnly": adapter.read_only}
