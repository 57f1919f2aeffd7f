"""Hand-written members as the library shows them."""

import difflib
from typing import Any

import msgspec

from tabwright.messages.code import Adapter, Problem, Script
from tabwright.messages.commands import SiteInfo, SiteList, SiteSearch
from tabwright.messages.controls import Reply
from tabwright.messages.errors import CommandError
from tabwright.messages.member import Member

_NEVER_RUN = {
    "status": "probation",
    "success_count": 0,
    "fail_count": 0,
    "consecutive_successes": 0,
    "consecutive_failures": 0,
    "created": None,
    "last_success": None,
    "last_failure": None,
}


def as_member(code: Adapter | Script, scores: dict[str, dict[str, Any]]) -> Member:
    """What the file says, with the score that the database keeps for it."""
    if isinstance(code, Script):
        own = msgspec.structs.asdict(code.manifest) | {"id": code.id, "kind": "script"}
    else:
        own = {"id": code.name, "kind": "adapter", "pattern": code.domain, "many": None}
        own |= {
            "fields": (),
            "keywords": (),
            "description": code.description,
            "read_only": code.read_only,
        }
    kept = {name: scores.get(own["id"], _NEVER_RUN)[name] for name in _NEVER_RUN}
    return msgspec.convert(own | kept | {"version": 1, "route": own["kind"]}, Member)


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
    order: SiteList | SiteSearch | SiteInfo, adapters: dict[str, Adapter], problems: list[Problem]
) -> Reply:
    if isinstance(order, SiteInfo):
        return {"sites": [_shown(find_adapter(order.site_name, adapters, problems))]}
    words = order.query.casefold().split() if isinstance(order, SiteSearch) else []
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
