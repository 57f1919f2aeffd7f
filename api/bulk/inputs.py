"""Builds a request from one input and the options that all inputs share."""

from collections.abc import Mapping
from typing import Any

import msgspec

from tabwright.core.errors import invalid
from tabwright.core.member_names import check_name
from tabwright.core.url_patterns import with_scheme
from tabwright.messages.request import Request

Input = str | Request | Mapping[str, Any]
Plain = dict[str, Any]

LESSON_KEYS = ("examples", "examples_url", "example_pages")
_TAUGHT_WITH = (*LESSON_KEYS, "fields", "schema", "many", "text", "session", "timeout")


def as_plain(given: object) -> Plain:
    if isinstance(given, str):
        return {"target": {"url": with_scheme(given.strip())}}
    if isinstance(given, Request):
        return {k: v for k, v in msgspec.structs.asdict(given).items() if v is not None}
    if isinstance(given, Mapping):
        # Copy: inputs are read ahead, and their source may reuse one dict for all of them.
        request = {k: dict(v) if isinstance(v, Mapping) else v for k, v in given.items()}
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


def after_teaching(shared: Plain) -> Plain:
    """The shared options with the examples replaced by their field names.

    The examples' values may well be out of date by the last input.
    """
    rest = {k: v for k, v in shared.items() if k not in LESSON_KEYS}
    pages = msgspec.to_builtins(shared.get("example_pages") or [])
    lessons = [shared.get("examples") or [], *(page["examples"] for page in pages)]
    if not (examples := [record for lesson in lessons for record in lesson]):
        return shared
    if not (rest.get("fields") or rest.get("schema")):
        rest["fields"] = list(dict.fromkeys(name for record in examples for name in record))
    return rest | {"many": True} if max(map(len, lessons)) > 1 else rest
