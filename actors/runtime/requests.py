"""Checks a request and an address as a caller gave them."""

import difflib
import re
from typing import Any
from urllib.parse import urlsplit

import msgspec

from tabwright.core.errors import invalid
from tabwright.core.limits import REQUEST_BYTES, TOO_DEEP, check_nesting
from tabwright.core.masking import mask_urls
from tabwright.messages.request import Request

SHAPE = 'A request looks like {"target": {"url": "https://…"}, "fields": ["title"]}.'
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
        raise invalid(f"The request is malformed: {TOO_DEEP}.", SHAPE) from None
    except (TypeError, ValueError, msgspec.MsgspecError) as error:
        hint = SHAPE
        if unknown := re.search(r"unknown field `(.*)`$", str(error)):
            close = difflib.get_close_matches(unknown[1], Request.__struct_fields__, 1)
            hint = f"Did you mean `{close[0]}`?" if close else hint
        raise invalid(f"The request is malformed: {error}", hint) from None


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
