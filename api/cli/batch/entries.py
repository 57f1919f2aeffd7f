"""One input of a batch, as it was read."""

import difflib
import re
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from tabwright.cli.batch.argument_columns import ArgumentNames
from tabwright.core.errors import CommandError
from tabwright.core.url_patterns import with_scheme
from tabwright.messages.request import Request

URL_NAMES = ("url", "urls", "target", "target.url", "target_url")
LINK_NAMES = ("url", "link", "links", "href", "website", "网址", "链接")

_BLANKS = re.compile(r"^[\s\u200b-\u200f\u2060\ufeff]+|[\s\u200b-\u200f\u2060\ufeff]+$")
_HOST = re.compile(
    r"(//)?(localhost|[0-9]+(\.[0-9]+){3}|\[[0-9a-f:]+\]|([\w-]+\.)+([^\W\d_]{2,}|xn--\w+))"
    r"(:[0-9]+)?([/?#]|$)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class InputEntry:
    line: int
    input: Any
    """A URL or a request. With a `fault`, the line's own content."""
    row: dict[str, Any] = field(default_factory=dict)
    """The other columns, which the output repeats."""
    fault: str | None = None


def trimmed(text: str) -> str:
    return _BLANKS.sub("", text)


def key_of(name: str) -> str:
    """A request's key, however a header spells it."""
    key = re.sub(r"[\s-]+", "_", trimmed(name).casefold().removesuffix(":"))
    return "url" if key in URL_NAMES else {"maxresults": "max_results"}.get(key, key)


def as_url(text: str) -> str | None:
    """The URL that a person means by this, or None if it is not plainly one."""
    text = trimmed(text)
    if text[:1] + text[-1:] in ('""', "''", "<>"):
        text = trimmed(text[1:-1])
    if not re.match("https?://", text, re.IGNORECASE):
        if not _HOST.match(text):
            return None
        text = with_scheme(text.removeprefix("//"))
    try:
        parts = urlsplit(text)
    except ValueError:
        return None
    is_several = re.search(r"[,;|]https?://", parts.netloc + parts.path) or "\n" in text
    return None if is_several or not parts.hostname or re.search(r"\s", parts.netloc) else text


def of_url(line: int, text: str) -> InputEntry:
    url = as_url(text)
    if url and not re.search(r"\s", url):
        return InputEntry(line, url)
    why = "has a space: write %20 for it, and nothing after the URL" if url else "is not a URL"
    return InputEntry(line, trimmed(text), fault=f"{trimmed(text)[:100]!r} {why}")


def of_keys(line: int, given: dict[str, Any], row: dict[str, Any]) -> InputEntry:
    """`given` has a request's keys, and `url` for its target. None stands for a blank."""
    request = {key: value for key, value in given.items() if value is not None}
    if isinstance(target := request.pop("url", None), dict):
        target = {key_of(key): value for key, value in target.items()}
        target = target["url"] if set(target) == {"url"} else target
    # With neither a URL nor a query, a request would read some other page, and succeed.
    if given.keys() & {"url", "query"} and not (target or request.get("query")):
        return InputEntry(line, request, row, f"it has no {'URL' if 'url' in given else 'query'}")
    if target is None:
        return InputEntry(line, request, row, None if request else "it has no URL")
    if not (isinstance(target, str) and (url := as_url(target))):
        return InputEntry(line, target, row, f"{str(target)[:100]!r} is not a URL")
    return InputEntry(line, {"target": {"url": url}, **request} if request else url, row)


def of_json(line: int, value: object, column: str | None, names: ArgumentNames) -> InputEntry:
    if isinstance(value, str):
        return of_url(line, value)
    if not isinstance(value, dict):
        return InputEntry(line, value, fault="it is neither a URL nor a request")
    given: dict[str, Any] = {}
    row: dict[str, Any] = {}
    has_page = any(key_of(name) in (key_of(column or "url"), "query") for name in value)
    own = [
        name
        for name in value
        if name in names.known or key_of(name) not in ("url", *Request.__struct_fields__)
    ]
    try:
        arguments = {} if "args" in value else names.of_header(own, has_page)
    except CommandError as error:
        return InputEntry(line, value, fault=error.message.rstrip("."))
    if arguments:
        given["args"] = {arguments[name]: value[name] for name in arguments}
    for name, inner in value.items():
        key = key_of(name)
        if name in arguments:
            continue
        if key == key_of(column or "url"):
            key = "url"
        elif key == "url":
            row[name] = inner
            continue
        if key in given:
            return InputEntry(line, value, fault=f"it has `{key}` twice")
        if key in ("url", *Request.__struct_fields__):
            given[key] = inner
        elif close := difflib.get_close_matches(key, Request.__struct_fields__, 1, 0.82):
            return InputEntry(
                line, value, fault=f"`{name}` is not a key of a request: `{close[0]}` is"
            )
        else:
            row[name] = inner
    if column:
        given.setdefault("url", None)
    for name, inner in row.items() if "url" not in given else ():
        is_link = "query" not in given and "://" in str(inner) and as_url(str(inner))
        if is_link or key_of(name) in LINK_NAMES:
            return InputEntry(
                line, value, fault=f"it has no `url`: for `{name}`, add --column {name}"
            )
    return of_keys(line, given, row)
