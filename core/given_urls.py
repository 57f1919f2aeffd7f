"""Checks an address as a caller gave it."""

import re
from urllib.parse import urlsplit

from tabwright.core.errors import invalid
from tabwright.core.masking import mask_urls

_URL_HINT = "Give a whole http or https address, such as https://example.org/page."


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
