"""A request's path when its member is an adapter or a script."""

import json
from itertools import takewhile
from typing import Any

from msgspec.structs import replace

from tabwright.actors.runtime import Bus
from tabwright.actors.runtime.stopwatch import Stopwatch
from tabwright.core.deadline import time_left
from tabwright.core.errors import CommandError, Debug, Trait, has_trait, invalid
from tabwright.core.masking import mask_urls
from tabwright.messages.base import Record
from tabwright.messages.commands import SiteRun
from tabwright.messages.handwritten import Adapter, CodeResult, Script
from tabwright.messages.job import Job
from tabwright.messages.library import CountRun
from tabwright.messages.work import Answer, RunCode


def without_tab(adapter: Adapter, order: SiteRun) -> SiteRun:
    """On a command line, `--tab` comes among the adapter's words. It may have a `tab` itself."""
    words = order.site_args
    if isinstance(words, dict) or "tab" in adapter.args:
        return order
    for at, word in enumerate(takewhile("--".__ne__, words)):
        if word.startswith("--tab="):
            return replace(order, tab=word[6:], site_args=words[:at] + words[at + 1 :])
        if word == "--tab" and words[at + 1 :]:
            return replace(order, tab=words[at + 1], site_args=words[:at] + words[at + 2 :])
    return order


def bind_arguments(adapter: Adapter, given: dict[str, Any] | list[str]) -> dict[str, str]:
    """Adapters take strings. A list is as on a command line: by position, or `--name VALUE`."""
    usage = f"It takes: {', '.join(adapter.args) or 'no arguments'}."
    named: dict[str, Any] = {} if isinstance(given, list) else dict(given)
    loose: list[str] = []
    words = list(given) if isinstance(given, list) else []
    while words:
        if (word := words.pop(0)) == "--":
            loose, words = loose + words, []
        elif word.startswith("--"):
            name, equals, value = word[2:].partition("=")
            bare = not equals and (not words or words[0].startswith("--"))
            named[name] = value if equals else "true" if bare else words.pop(0)
        else:
            loose.append(word)
    free = [name for name in adapter.args if name not in named]
    if len(loose) > len(free):
        raise invalid(
            f"{adapter.name} was given too many arguments.", f"{usage} Quote one that has spaces."
        )
    # Older adapters declare no arguments, and may still read some.
    if adapter.args and (unknown := [name for name in named if name not in adapter.args]):
        raise invalid(f"{adapter.name} has no argument {unknown[0]!r}.", usage)
    defaults = {name: arg.default for name, arg in adapter.args.items()}
    values = (
        defaults
        | {k: v for k, v in named.items() if v is not None}
        | dict(zip(free, loose, strict=False))
    )
    if missing := [n for n, arg in adapter.args.items() if arg.required and values[n] is None]:
        raise invalid(f"{adapter.name} needs {', '.join(missing)}.", adapter.example or usage)
    return {
        k: v if isinstance(v, str) else json.dumps(v) for k, v in values.items() if v is not None
    }


async def run_counted(
    bus: Bus, session: str, code: Adapter | Script, given: dict[str, Any], tab: str | None = None
) -> CodeResult:
    """Run it once, and never again by ourselves: it may have changed something."""
    member, kind = (code.name, "adapter") if isinstance(code, Adapter) else (code.id, "script")
    watch = Stopwatch()
    try:
        data = await bus.ask("runner", RunCode(session, code, given, tab), time_left())
    except CommandError as error:
        # With code, `script_failed` is about our own look at the page, and not about its rules.
        if has_trait(error.code, Trait.MEMBER_FAULT) and error.code != "script_failed":
            await bus.ask("registry", CountRun(member, 1, False, watch.ms, kind=kind), time_left())
        raise
    await bus.ask("registry", CountRun(member, 1, True, watch.ms, kind=kind), time_left())
    return data


def _records_of(data: Any) -> list[Record]:
    if isinstance(data, dict) and isinstance(data.get("results"), list):
        data = data["results"]
    items = data if isinstance(data, list) else [] if data is None else [data]
    return [item if isinstance(item, dict) else {"value": item} for item in items]


async def answer_by_code(bus: Bus, job: Job, code: Adapter | Script) -> Answer:
    given = job.request
    if isinstance(code, Adapter):
        if job.query and "query" not in code.args:
            raise invalid(f"{code.name} takes no `query`.", f"Give `args`: {', '.join(code.args)}.")
        given = bind_arguments(code, {**({"query": job.query} if job.query else {}), **job.args})
    result = await run_counted(bus, job.session, code, given)
    if result.data is None:
        raise CommandError(
            "member_error", "The member reported success, but gave no data.", "Correct its file."
        )
    return code_answer(result, job.url or "")


def code_answer(result: CodeResult, url: str) -> Answer:
    return Answer(
        url,
        _records_of(result.data),
        result.debug or Debug(mask_urls(url)),
        result.doubts,
        result.remarks,
        result.complete,
        result.total,
    )
