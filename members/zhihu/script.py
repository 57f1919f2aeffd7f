"""Zhihu's search. The page signs its request for the results, so this reads the reply it gets."""

import asyncio
import html
import json
import re
import time
from typing import Any
from urllib.parse import parse_qs, urlencode, urlsplit

from tabwright import CommandError, Tab

SEARCH = "https://www.zhihu.com/search?type=content"
API = "/search_v3"
ASKS_WITHIN_SECONDS = 5
ANSWERS_WITHIN_SECONDS = 15

_REFUSALS = {
    401: ("login_required", "Log in to zhihu.com in the browser that tabwright uses."),
    403: ("blocked", "Open zhihu.com in the browser that tabwright uses, and pass its check."),
    429: ("rate_limited", "Wait, then try again more slowly."),
}
_CHANGED = "Zhihu may have changed. Put a corrected copy in members/zhihu in the home."
_PAGES = {
    "question": "https://www.zhihu.com/question/{}",
    "answer": "https://www.zhihu.com/answer/{}",
    "article": "https://zhuanlan.zhihu.com/p/{}",
    "zvideo": "https://www.zhihu.com/zvideo/{}",
    "topic": "https://www.zhihu.com/topic/{}",
    "people": "https://www.zhihu.com/people/{}",
    "pin": "https://www.zhihu.com/pin/{}",
}

Json = dict[str, Any]


class Stop(Exception):
    """Its arguments are a reason, what happened, and a hint."""


async def run(input: Json, page: Tab) -> Json:
    address = urlsplit((input.get("target") or {}).get("url") or SEARCH)
    given = parse_qs(address.query)
    if not (query := (input.get("query") or given.get("q", [""])[0]).strip()):
        return _failure(Stop("invalid_request", "there is no search term", "Add `query`."))
    await page.open(address._replace(query=urlencode(given | {"q": [query]}, True)).geturl())
    records: dict[str, Json] = {}
    cursor, ended = 0, False
    try:
        while True:
            reply, cursor = await _next_reply(page, query, cursor)
            before, ended = len(records), (reply.get("paging") or {}).get("is_end") is True
            records |= {record["url"]: record for record in _records(reply)}
            if ended or len(records) >= (input.get("max_results") or 1):
                break
            if len(records) == before:
                raise Stop("no_results", "its reply has no results, and is not the last", _CHANGED)
            await page.scroll("down", 10**6)
        note = "" if records else "Zhihu's reply says that there are no results."
    except Stop as stop:
        if not records:
            return _failure(stop)
        note = f"Cut off after {len(records)} records, and there may be more: {stop.args[1]}."
    data = {"results": list(records.values())}
    return {"status": "success", "data": data, "note": note, "complete": ended}


def _failure(stop: Stop) -> Json:
    return {"status": "fail", **dict(zip(("reason", "error", "hint"), stop.args, strict=True))}


async def _next_reply(page: Tab, query: str, cursor: int) -> tuple[Json, int]:
    began = time.monotonic()
    while True:
        requests = (await page.network(since=cursor, filter=API, reveal=True))["networkRequests"]
        asked = next((r for r in requests if _is_for(r, query)), None)
        waited = time.monotonic() - began
        if asked and (reply := await _reply_to(page, asked)) is not None:
            return reply, asked["seq"]
        if asked and waited > ANSWERS_WITHIN_SECONDS:
            raise Stop("network", "Zhihu did not answer its page", "Try again later.")
        if not asked and (waited > ASKS_WITHIN_SECONDS or await _was_sent_away(page)):
            raise Stop("no_results", "the page did not ask for results", _CHANGED)
        await asyncio.sleep(0.05)


def _is_for(request: Json, query: str) -> bool:
    terms = parse_qs(urlsplit(request["url"]).query).get("q", [""])
    return request["method"] == "GET" and terms[0].split() == query.split()


async def _was_sent_away(page: Tab) -> bool:
    try:
        path = urlsplit((await page.get("url"))["value"]).path
    except CommandError:  # it is between two documents
        return False
    if "unhuman" in path:
        raise Stop(_REFUSALS[403][0], "Zhihu shows its check for robots", _REFUSALS[403][1])
    return bool(path.rstrip("/") != "/search")


async def _reply_to(page: Tab, request: Json) -> Json | None:
    """None while it is on its way."""
    if failure := request.get("failure"):
        raise Stop("network", f"the page's request failed: {failure}", "Try again later.")
    if not (status := request["status"]):
        return None
    if status != 200:
        reason, hint = _REFUSALS.get(status, ("network", "Try again later."))
        raise Stop(reason, f"Zhihu answered its page with HTTP {status}", hint)
    since = request["seq"] - 1
    if replies := (await page.command("replies", since=since, filter=request["url"]))["replies"]:
        try:
            reply = json.loads(replies[0]["text"])
        except ValueError:
            reply = None
        if isinstance(reply, dict) and isinstance(reply.get("data"), list):
            return reply
    else:
        bodies = await page.network(since=since, limit=1, with_body=True)
        # JSON that has come in since the look above is for the next look.
        body = bodies["networkRequests"][0]["responseBody"]
        if body is None or body.lstrip().startswith(("{", "[")):
            return None
    raise Stop("site_changed", "Zhihu's reply is not a list of results", _CHANGED)


def _records(reply: Json) -> list[Json]:
    """The other entries are adverts and suggestions."""
    entries = [entry for entry in reply["data"] if isinstance(entry, dict)]
    results = [entry for entry in entries if entry.get("type") == "search_result"]
    records = [r for r in map(_record, results) if r["title"] and r["url"]]
    unknown = [e for e in entries if isinstance(e.get("object"), dict) and "highlight" in e]
    if not records and (results or unknown):
        raise Stop("site_changed", "no result in Zhihu's reply can be read", _CHANGED)
    return records


def _record(result: Json) -> Json:
    thing, marked = result.get("object") or {}, result.get("highlight") or {}
    question = thing.get("question") or {}
    title = thing.get("title") or question.get("name") or marked.get("title") or thing.get("name")
    excerpt = thing.get("excerpt") or marked.get("description") or thing.get("description")
    return {
        "title": _text(title),
        "url": _link(thing, question),
        "type": thing.get("type"),
        "excerpt": _text(excerpt),
        "author": _text((thing.get("author") or {}).get("name")),
        "votes": thing.get("voteup_count"),
    }


def _link(thing: Json, question: Json) -> str | None:
    """The reply's own addresses are mostly the API's, which a person cannot open."""
    kind, number = thing.get("type"), thing.get("url_token") or thing.get("id")
    if kind == "answer" and number and question.get("id"):
        return f"https://www.zhihu.com/question/{question['id']}/answer/{number}"
    return _PAGES[kind].format(number) if kind in _PAGES and number else thing.get("url")


def _text(marked_up: object) -> str | None:
    """Only Zhihu's own marks go. A title may well be about `<div>`."""
    text = re.sub(r"</?em>", "", marked_up) if isinstance(marked_up, str) else ""
    return " ".join(html.unescape(text).split()) or None
