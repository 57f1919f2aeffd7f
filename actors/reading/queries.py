"""A search term in a URL."""

from contextlib import suppress
from urllib.parse import quote_plus, unquote_plus, urlsplit


def _is(encoded: str, query: str, charset: str) -> bool:
    wanted = query.casefold().split()
    for encoding in {"utf-8", charset or "gb18030"}:
        with suppress(LookupError):
            text = unquote_plus(encoded, encoding).casefold()
            if wanted in (text.split(), text.split("-")):
                return True
    return False


def query_parameter(url: str, query: str, charset: str = "") -> str:
    """The name of the parameter that holds the term, or nothing."""
    pairs = (pair.partition("=") for pair in urlsplit(url).query.split("&"))
    return next((name for name, _, value in pairs if _is(value, query, charset)), "")


def has_query(url: str, query: str, charset: str = "") -> bool:
    parts = urlsplit(url)
    places = f"{parts.path}/{parts.fragment}".replace("=", "/").replace("&", "/").split("/")
    return bool(query_parameter(url, query, charset)) or any(_is(p, query, charset) for p in places)


def with_query(url: str, parameter: str, query: str, charset: str) -> str:
    """The other parameters stay exactly as they are written."""
    parts = urlsplit(url)
    try:
        value = quote_plus(query, encoding=charset or "utf-8", errors="strict")
    except (LookupError, UnicodeError):
        value = quote_plus(query)
    pairs = [
        pair for pair in parts.query.split("&") if pair and pair.partition("=")[0] != parameter
    ]
    return parts._replace(query="&".join([f"{parameter}={value}", *pairs])).geturl()
