"""Answers a request that has `follow`: a list, and then the page that each record links to."""

import math
from contextlib import aclosing
from typing import Any

import anyio
import msgspec
from msgspec.structs import replace

from tabwright.bulk.inputs import Plain
from tabwright.bulk.retries import LocalRetrier
from tabwright.bulk.scheduler import Scheduler
from tabwright.bulk.site_queue import NotAsked
from tabwright.bulk.task_groups import task_group
from tabwright.core.errors import CommandError, invalid
from tabwright.core.masking import mask_urls
from tabwright.core.write_guard import names_a_change
from tabwright.messages.base import Record
from tabwright.messages.bulk import Caller
from tabwright.messages.doubt import PlainDoubt
from tabwright.messages.request import Follow, Request, Result, failed, strictly

DEEPEST = 2
RETRIES = 2


async def followed(caller: Caller, request: Request) -> Result:
    follow = request.follow
    assert follow
    retrier, rows = LocalRetrier(caller.command, RETRIES), None
    deadline = anyio.current_time() + (request.timeout or math.inf)
    try:
        _check(request, follow)
        rows = await retrier.once(msgspec.to_builtins(replace(request, follow=None, strict=None)))
        if rows.data is None:
            return rows
        links = _links(rows.records, follow.field)
        pages = await _pages(caller, retrier, request, links, deadline)
    except CommandError as error:
        return failed(error, rows.seq if rows else 0, False, rows.member if rows else None)
    result = _merged(rows, links, pages, follow)
    return strictly(result) if request.strict else result


def names_of(request: Request | Follow) -> list[str]:
    """The fields that it names, without those of the pages that it follows."""
    lessons = [request.examples or [], *(page.examples for page in request.example_pages or ())]
    shown = [name for lesson in lessons for record in lesson for name in record]
    asked = request.fields or (request.schema or {}).get("properties") or shown
    return list(dict.fromkeys(asked))


def _check(request: Request, follow: Follow) -> None:
    if request.write:
        raise invalid("`follow` does not go with `write`.", "Read the page by a second request.")
    outer: Request | Follow = request
    for _ in range(DEEPEST):
        if (inner := outer.follow) and (names := names_of(outer)) and inner.field not in names:
            message = f"`follow.field` is {inner.field!r}, and the fields are {', '.join(names)}."
            raise invalid(message, "Ask for the field that has the link too.")
        outer = inner or outer
    if follow.follow and follow.follow.follow:
        raise invalid("`follow` is nested more than once.", "Use `crawl`, or a second request.")


def _links(records: list[Record], field: str) -> list[str | None]:
    values = [record.get(field) for record in records]
    links = [
        v if isinstance(v, str) and v.startswith(("http://", "https://")) else None for v in values
    ]
    if records and not any(links):
        has = f"is {str(values[0])[:80]!r}" if field in records[0] else "is no field of the records"
        hint = "Name a field that has a link. To teach one, give an address as its example."
        raise invalid(f"`follow.field` has no link: `{field}` {has}.", hint)
    return links


async def _pages(
    caller: Caller,
    retrier: LocalRetrier,
    request: Request,
    links: list[str | None],
    deadline: float,
) -> dict[str, Result]:
    """By each link that was asked in time. Raises if the examples cannot be taught."""
    shared: Plain = msgspec.to_builtins(request.follow)
    del shared["field"]
    shared |= {"many": False} if "member" not in shared else {}
    shared |= {
        k: v for k in ("session", "explain") if (v := msgspec.to_builtins(getattr(request, k)))
    }
    urls = [url for url in dict.fromkeys(links) if url and not names_a_change(url)]
    pages: dict[str, Result] = {}
    settings = caller.settings
    with anyio.CancelScope(deadline=deadline):
        async with task_group() as tasks:
            flow = Scheduler[str](
                retrier, settings, settings.max_tabs, tasks.start_soon, _request_for, True
            )
            async with aclosing(flow.outcomes(urls, shared, ordered=False)) as outcomes:
                async for task, result in outcomes:
                    if result.reason == "invalid_request" and not result.debug and not pages:
                        raise invalid(f"In `follow`: {result.error}", result.hint or "")
                    pages[task.input] = result
                    caller.publish("following", done=len(pages), pages=len(urls))
    return pages


def _request_for(url: str) -> Plain:
    return {"target": {"url": url}}


def _merged(
    rows: Result, links: list[str | None], pages: dict[str, Result], follow: Follow
) -> Result:
    found = {url: page for url, page in pages.items() if page.data and len(page.records) == 1}
    names = [*names_of(follow), *(names_of(follow.follow) if follow.follow else ())]
    blank = dict.fromkeys([*names, *(name for page in found.values() for name in page.records[0])])
    records, evidence, doubts = [], [], list[PlainDoubt]()
    for at, (row, url) in enumerate(zip(rows.records, links, strict=True)):
        own: dict[str, Any]
        if page := found.get(url or ""):
            more, own = blank | page.records[0], (page.evidence or [{}])[0]
            doubts += [_about(d, at) for d in page.doubts if _top(d.get("field")) not in row]
        else:
            why = _why_not(url, pages.get(url or ""), follow.field)
            more, own = blank, {name: {"confidence": 0, "source": why} for name in blank}
            doubts.append(
                {"code": "not_followed", "message": f"In record {at}, {why}", "record": at}
            )
        records.append(row | {name: value for name, value in more.items() if name not in row})
        if rows.evidence:
            evidence.append(
                rows.evidence[at] | {k: v for k, v in own.items() if _top(k) not in row}
            )
    doubts = [
        d
        for at, d in enumerate(doubts)
        if d not in rows.doubts and ("record" in d or d not in doubts[:at])
    ]
    said = [doubt["message"] for doubt in doubts]
    note = [
        *filter(None, [rows.note]),
        *said[:5],
        *[f"And {len(said) - 5} more doubts."] * (len(said) > 5),
    ]
    return replace(
        rows,
        data={"results": records},
        doubts=[*rows.doubts, *doubts],
        evidence=evidence if rows.evidence is not None else None,
        note=" ".join(note) or None,
        complete=rows.complete and all(url in found and found[url].complete for url in links),
        seq=max([rows.seq, *(page.seq for page in pages.values())]),
    )


def _top(path: str | None) -> str:
    return (path or "").partition(".")[0]


def _about(doubt: PlainDoubt, at: int) -> PlainDoubt:
    """A doubt about a followed page, as one about the list's record."""
    if doubt["code"] == "guessed":
        return doubt
    message = doubt["message"].removeprefix("In record 0, ")
    return doubt | {"record": at, "message": f"In record {at}, {message}"}


def _why_not(url: str | None, page: Result | None, field: str) -> str:
    if url is None:
        return f"`{field}` has no link to follow."
    if page is None:
        cause = "it looks like an action" if names_a_change(url) else "the time ran out"
        return f"{mask_urls(url)} was not read: {cause}."
    if page.data is not None:
        return f"{mask_urls(url)} gave {len(page.records)} records, and not one."
    hint = (
        f" {page.hint}"
        if page.reason in ("login_required", "blocked") and not isinstance(page, NotAsked)
        else ""
    )
    return f"{mask_urls(url)} was not read ({page.reason}): {page.error}{hint}"
