"""Checks a caller's request, and puts it in the one form that the actors use."""

import difflib
import re
from typing import Any
from urllib.parse import urlsplit

import msgspec

from tabwright.actors.dispatcher.schemas import schema_of
from tabwright.core.errors import invalid
from tabwright.core.limits import REQUEST_BYTES, TOO_DEEP, check_nesting
from tabwright.core.masking import mask_urls
from tabwright.core.url_patterns import Location
from tabwright.extraction.learn.examples import as_example
from tabwright.messages.job import Job, Wanted
from tabwright.messages.request import Request

_SHAPE = 'A request looks like {"target": {"url": "https://…"}, "fields": ["title"]}.'
_URL_HINT = "Give a whole http or https address, such as https://example.org/page."


def parse_request(given: Any) -> Request:
    """A private copy, made through JSON: the caller may go on changing what it passed."""
    try:
        encoded = msgspec.json.encode(given)
        if len(encoded) > REQUEST_BYTES:
            raise invalid("The request is larger than 1 MiB.", "Two examples are enough.")
        check_nesting(encoded)
        return msgspec.json.decode(encoded, type=Request)
    except RecursionError:
        raise invalid(f"The request is malformed: {TOO_DEEP}.", _SHAPE) from None
    except (TypeError, ValueError, msgspec.MsgspecError) as error:
        hint = _SHAPE
        if unknown := re.search(r"unknown field `(.*)`$", str(error)):
            close = difflib.get_close_matches(unknown[1], Request.__struct_fields__, 1)
            hint = f"Did you mean `{close[0]}`?" if close else hint
        raise invalid(f"The request is malformed: {error}", hint) from None


def make_job(request: Request, session: str) -> Job:
    url = request.target.url if request.target else None
    url = None if url is None else checked_url(url, "target.url")
    text, query = (request.text or "").strip(), (request.query or "").strip() or None
    if url is None and request.examples_url is None and not (text or request.member):
        raise invalid("The request names no page: it needs `target.url`.", _SHAPE)
    wanted = _wanted(request)
    examples = tuple(as_example(record, wanted) for record in request.examples or ())
    examples_url = url
    if request.examples_url is not None:
        examples_url = checked_url(request.examples_url, "examples_url")
        if not examples:
            raise invalid(
                "`examples_url` was given without `examples`.", "Add the records it shows."
            )
        if url and Location.of(url).site != Location.of(examples_url).site:
            raise invalid(
                "`examples_url` is on another site than the target.", "Teach each site by itself."
            )
    if examples and examples_url is None:
        raise invalid("The examples belong to no page.", "Add `target.url` or `examples_url`.")
    if len(examples) > 1 and request.many is False:
        raise invalid(
            "`many` is false, but there are several examples.", "Give one, or drop `many`."
        )
    return Job(
        session=session,
        url=url or examples_url,
        text=text,
        query=query,
        wanted=wanted,
        schema=request.schema,
        examples=examples,
        examples_url=examples_url if examples else None,
        many=True if len(examples) > 1 else request.many,
        max_results=request.max_results,
        strict=bool(request.strict),
        member=request.member,
        name=request.name,
        args=request.args or {},
        request=msgspec.to_builtins(request),
    )


def checked_url(url: str, key: str) -> str:
    url = url.strip()
    shown = repr(mask_urls(url)[:200])
    try:
        parts = urlsplit(url)
        host, _ = parts.hostname, parts.port
    except ValueError:
        raise invalid(f"`{key}` is not a URL: {shown}.", _URL_HINT) from None
    if parts.scheme not in ("http", "https"):
        raise invalid(f"`{key}` must be an http or https URL, not {shown}.", _URL_HINT)
    # A browser reads a backslash as a slash, and so would go to another host than this one.
    if (
        not (host or "").strip(".")
        or re.search(r"[\s\\*%<>^|]", parts.netloc.rpartition("@")[2])
        or "\\" in parts.netloc
    ):
        raise invalid(f"`{key}` has no valid host: {shown}.", _URL_HINT)
    return parts.geturl()


def _wanted(request: Request) -> tuple[Wanted, ...]:
    described = {f.name: f for f in schema_of(request.schema).wanted} if request.schema else {}
    if not all(name.strip() for name in request.fields or ()):
        raise invalid("`fields` has an empty name.", 'Name each field, as in ["title", "price"].')
    required = [name for name, field in described.items() if field.required]
    names = dict.fromkeys([*(request.fields or described), *required])
    return tuple(described.get(name) or Wanted(name) for name in names)
