"""Builds a request from one input and the options that all inputs share."""

from collections.abc import Mapping
from typing import Any

import msgspec

from tabwright.core.errors import invalid
from tabwright.core.lessons import LESSON_KEYS
from tabwright.core.member_names import check_name
from tabwright.core.url_patterns import with_scheme
from tabwright.messages.request import Follow, Request

Input = str | Request | Mapping[str, Any]
Plain = dict[str, Any]

_TAUGHT_WITH = (*LESSON_KEYS, "fields", "schema", "many", "text", "args", "session", "timeout")


def as_plain(given: object) -> Plain:
    if isinstance(given, str):
        return {"target": {"url": with_scheme(given.strip())}}
    if isinstance(given, Request):
        given = {k: v for k, v in msgspec.structs.asdict(given).items() if v is not None}
    if isinstance(given, Mapping):
        # Copy: inputs are read ahead, and their source may reuse one dict for all of them.
        request = {k: dict(v) if isinstance(v, Mapping) else v for k, v in given.items()}
        if isinstance(request.get("follow"), Follow):
            request["follow"] = msgspec.to_builtins(request["follow"])
        return _with_target(request) if "url" in request else request
    raise invalid(f"An input is a URL or a request, not {type(given).__name__}.", "Correct it.")


def _with_target(request: Plain) -> Plain:
    url = request.pop("url")
    if request.get("target") is not None:
        raise invalid("An input has both `url` and `target`.", "Give one of them.")
    if isinstance(url, str):
        url = with_scheme(url.strip()) if url.strip() else None
    if url is not None:
        return request | {"target": {"url": url}}
    # With neither a URL nor a query, a request would read some other page, and succeed.
    if not request.get("query"):
        raise invalid("An input's `url` is blank.", "Correct it.")
    return request


def merged(shared: Plain, own: Plain) -> Plain:
    """An input's keys come before the shared ones, and so does each of its arguments."""
    if isinstance(shared.get("args"), Mapping) and isinstance(own.get("args"), Mapping):
        own = own | {"args": {**shared["args"], **own["args"]}}
    return shared | own


def url_of(request: Plain) -> str:
    """The request's URL. Empty if it has none or is malformed, which the engine will report."""
    target = request.get("target")
    url = target.get("url") if isinstance(target, Mapping) else getattr(target, "url", None)
    return url if isinstance(url, str) else ""


def teaching_request(shared: Plain) -> Plain | None:
    """The request that teaches the shared examples, if they name a page of their own."""
    pages = shared.get("example_pages")
    if not (shared.get("examples_url") if shared.get("examples") else pages):
        return None
    # The inputs give the name, since another member may answer them than the one that is taught.
    if isinstance(name := shared.get("name"), str):
        check_name(name)
    teaching = {key: shared[key] for key in _TAUGHT_WITH if key in shared}
    url = teaching.pop("examples_url", None)
    return teaching | {"target": {"url": url}} if url else teaching


def has_lesson(request: Plain) -> bool:
    """Whether it has examples of its own page, or examples for the pages that it follows."""
    follow = request.get("follow")
    follows = isinstance(follow, dict) and (has_lesson(follow) or follow.get("example_pages"))
    return bool(request.get("examples") or follows)
