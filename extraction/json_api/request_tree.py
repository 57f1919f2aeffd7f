"""A request as a tree, so that each of its parts has a path."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import parse_qs, quote, unquote, urlencode, urlsplit

import msgspec

from tabwright.core.url_patterns import origin_of
from tabwright.messages.recipe import Path
from tabwright.messages.tab import Exchange

Tree = dict[str, Any]

# The browser sets these itself.
_AUTOMATIC = re.compile(
    r":.*|sec-.*|accept-(encoding|language)|cache-control|connection|content-length|cookie|dnt"
    r"|host|if-.*|origin|pragma|priority|referer|user-agent|traceparent|tracestate|baggage|sentry-.*"
)
_DEPTH = 30


def parsed(text: str) -> Any:
    """None if it is not JSON."""
    try:
        return msgspec.json.decode(text)
    except (msgspec.MsgspecError, RecursionError):
        return None


def tree_of(exchange: Exchange) -> Tree | None:
    """None for a request that cannot be put together again."""
    url, media = urlsplit(exchange.url), exchange.headers.get("content-type", "")
    tree: Tree = {
        "method": exchange.method,
        "origin": origin_of(exchange.url),
        "cookies": "cookie" in exchange.headers,
        "path": [unquote(segment) for segment in url.path.split("/")],
        "query": _pairs(url.query),
        "header": {k: v for k, v in exchange.headers.items() if not _AUTOMATIC.fullmatch(k)},
    }
    if isinstance(body := parsed(exchange.body), dict | list):
        tree["json"] = body
    elif "urlencoded" in media:
        tree["form"] = _pairs(exchange.body)
    elif exchange.body or "multipart" in media:
        return None
    reads = exchange.method in ("GET", "POST") and not re.search(r'"\s*mutation\b', exchange.body)
    return tree if reads else None


def fetch_arguments(tree: Tree, referrer: str) -> dict[str, Any]:
    """The argument of `request` in `js/json_api/request.js`."""
    path = "/".join(quote(str(segment), safe="@:,+=$!*'();") for segment in tree["path"])
    query, body = _joined(tree["query"]), None
    if "json" in tree:
        body = msgspec.json.encode(tree["json"]).decode()
    elif "form" in tree:
        body = _joined(tree["form"])
    return {
        "url": f"{tree['origin']}{path}{'?' if query else ''}{query}",
        "method": tree["method"],
        "headers": tree["header"],
        "body": body,
        "cookies": tree["cookies"],
        "referrer": referrer,
    }


def leaves(value: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    if not isinstance(value, dict | list):
        yield path, value
    elif len(path) < _DEPTH:
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(inner, (*path, key))


def follow(value: Any, path: Path) -> Any:
    """None where the path leads nowhere."""
    for key in path:
        if isinstance(value, dict):
            value = value.get(key)
        elif isinstance(value, list) and isinstance(key, int) and -len(value) <= key < len(value):
            value = value[key]
        else:
            return None
    return value


def put(tree: Any, path: Path, value: Any) -> Any:
    """A copy of the tree with `value` at `path`."""
    if not path:
        return value
    key, inner = path[0], put(follow(tree, path[:1]), path[1:], value)
    if isinstance(key, str):
        return {**(tree if isinstance(tree, dict) else {}), key: inner}
    items = tree if isinstance(tree, list) else []
    return [*items[:key], inner, *items[key + 1 :]]


def without(tree: Tree, path: Path) -> Tree:
    """A copy of the tree without the last named key of `path`."""
    end = max(at for at, key in enumerate(path) if isinstance(key, str))
    rest = {k: v for k, v in (follow(tree, path[:end]) or {}).items() if k != path[end]}
    copy: Tree = put(tree, path[:end], rest)
    return copy


def name_of(path: Path) -> str:
    return next((key for key in reversed(path) if isinstance(key, str)), "")


def address_parts(url: str, query: str | None, entered: dict[str, str]) -> dict[str, str]:
    """What tells a page from its siblings, other than the search term.

    That is the parts of its URL, and the arguments that steps have `entered` on it.
    """
    parts = urlsplit(url)
    found = {"origin": origin_of(url)} | {f"={name}": v for name, v in entered.items() if v}
    route, _, route_query = parts.fragment.partition("?")
    for mark, path, pairs in (("", parts.path, parts.query), ("#", route, route_query)):
        found |= {f"{mark}/{n}": unquote(s) for n, s in enumerate(path.split("/")) if s}
        found |= {f"{mark}?{name}": ",".join(vs) for name, vs in parse_qs(pairs).items()}
    return {key: value for key, value in found.items() if value != query or key[0] == "="}


def _pairs(text: str) -> dict[str, list[Any]]:
    """A value that is a JSON object, as GraphQL's variables are, is taken apart too."""
    return {
        name: [inner if isinstance(inner := parsed(value), dict) else value for value in values]
        for name, values in parse_qs(text, keep_blank_values=True).items()
    }


def _joined(pairs: dict[str, list[Any]]) -> str:
    flat = [
        (name, msgspec.json.encode(value).decode() if isinstance(value, dict) else value)
        for name, values in pairs.items()
        for value in values
    ]
    return urlencode(flat, quote_via=quote)
