"""A search term in a URL."""

import re
from contextlib import suppress
from urllib.parse import quote, quote_plus, unquote_plus, urlsplit

QUERY_MARK = "{query}"
"""Stands for the search term in an address."""

_SEARCH_NAME = re.compile(r"[qsk]|wd|kw|text|.*(query|search|keyword|term).*", re.IGNORECASE)


def _is(encoded: str, query: str, charset: str) -> bool:
    wanted = query.casefold().split()
    for encoding in {"utf-8", charset or "gb18030"}:
        with suppress(LookupError):
            text = unquote_plus(encoded, encoding).casefold()
            if wanted in (text.split(), text.split("-")):
                return True
    return False


def _holders(url: str, query: str, charset: str) -> list[str]:
    pairs = (pair.partition("=") for pair in urlsplit(url).query.split("&"))
    return [name for name, _, value in pairs if _is(value, query, charset)]


def query_parameter(url: str, query: str, charset: str = "") -> str:
    """The name of the parameter that holds the term. Nothing if none does, or if it is unclear."""
    names = _holders(url, query, charset)
    names = names if len(names) == 1 else list(filter(_SEARCH_NAME.fullmatch, names))
    return names[0] if names else ""


def has_query(url: str, query: str, charset: str = "", parameter: str = "") -> bool:
    """With a `parameter` that the URL has, the term counts only there."""
    parts, holders = urlsplit(url), _holders(url, query, charset)
    if parameter and f"&{parameter}=" in f"&{parts.query}":
        return parameter in holders
    places = f"{parts.path}/{parts.fragment}".replace("=", "/").replace("&", "/").split("/")
    return bool(holders) or any(_is(place, query, charset) for place in places)


def with_query(url: str, parameter: str, query: str, charset: str) -> str:
    """The other parameters stay exactly as they are written."""
    parts = urlsplit(without_query(url, parameter))
    pairs = filter(None, (f"{parameter}={_encoded(query, charset)}", parts.query))
    return parts._replace(query="&".join(pairs)).geturl()


def without_query(url: str, parameter: str) -> str:
    parts = urlsplit(url)
    kept = [pair for pair in parts.query.split("&") if pair and pair.partition("=")[0] != parameter]
    return parts._replace(query="&".join(kept)).geturl()


def query_in(url: str, parameter: str, charset: str) -> str | None:
    pairs = (pair.partition("=") for pair in urlsplit(url).query.split("&"))
    found = next((value for name, _, value in pairs if name == parameter), "")
    with suppress(LookupError):
        return unquote_plus(found, charset or "utf-8") or None
    return None


def mark_query(url: str, query: str, charset: str) -> str:
    """The URL with `QUERY_MARK` in place of the term. Nothing if it does not have the term."""
    start = len("/".join(url.split("/")[:3]))
    pieces = re.split(r"([/?&=#])", url[start:])
    found = [
        QUERY_MARK if _is(piece, query, charset) and following != "=" else piece
        for piece, following in zip(pieces, [*pieces[1:], ""], strict=True)
    ]
    return url[:start] + "".join(found) if found != pieces else ""


def fill_query(address: str, query: str, charset: str) -> str:
    path, mark, rest = address.partition("?")
    in_path = path.replace(QUERY_MARK, quote(query, safe="", errors="replace"))
    return in_path + mark + rest.replace(QUERY_MARK, _encoded(query, charset).replace("+", "%20"))


def _encoded(query: str, charset: str) -> str:
    try:
        return quote_plus(query, encoding=charset or "utf-8", errors="strict")
    except (LookupError, UnicodeError):
        return quote_plus(query)
