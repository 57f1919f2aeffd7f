"""Finds, marks and replaces the search term in a URL."""

import codecs
import re
from urllib.parse import quote, quote_plus, unquote_plus, urlsplit

QUERY_MARK = "{query}"
"""Stands for the search term in an address."""

_SEARCH_NAME = re.compile(r"[qsk]|wd|kw|text|.*(query|search|keyword|term).*", re.IGNORECASE)


def _codec(charset: str) -> str:
    """UTF-8 if no charset is given, or one that Python lacks."""
    try:
        return codecs.lookup(charset).name
    except LookupError:
        return "utf-8"


def _decodes_to(piece: str, query: str, charset: str) -> bool:
    """Whether `piece` is the term. Forms encode it in the page's charset, scripts in UTF-8."""
    texts = (unquote_plus(piece, codec).casefold() for codec in {"utf-8", _codec(charset)})
    return any(query.casefold().split() in (text.split(), text.split("-")) for text in texts)


def encoded(query: str, charset: str) -> str:
    try:
        return quote_plus(query, encoding=_codec(charset))
    except UnicodeError:  # the charset cannot encode the term, so use UTF-8 as a script would
        return quote_plus(query)


def _parameters_with(url: str, query: str, charset: str) -> list[str]:
    pairs = (pair.partition("=") for pair in urlsplit(url).query.split("&"))
    return [name for name, _, value in pairs if _decodes_to(value, query, charset)]


def query_parameter(url: str, query: str, charset: str = "") -> str:
    """The name of the parameter that holds the term. Empty if none does, or if it is unclear."""
    names = _parameters_with(url, query, charset)
    names = names if len(names) == 1 else list(filter(_SEARCH_NAME.fullmatch, names))
    return names[0] if names else ""


def has_query(url: str, query: str, charset: str = "", parameter: str = "") -> bool:
    """Whether the URL holds the term. If the URL has `parameter`, only that is looked at."""
    parts, parameters = urlsplit(url), _parameters_with(url, query, charset)
    if parameter and f"&{parameter}=" in f"&{parts.query}":
        return parameter in parameters
    pieces = f"{parts.path}/{parts.fragment}".replace("=", "/").replace("&", "/").split("/")
    return bool(parameters) or any(_decodes_to(piece, query, charset) for piece in pieces)


def with_query(url: str, parameter: str, query: str, charset: str) -> str:
    """The other parameters stay exactly as they are written."""
    parts = urlsplit(without_query(url, parameter))
    pairs = filter(None, (f"{parameter}={encoded(query, charset)}", parts.query))
    return parts._replace(query="&".join(pairs)).geturl()


def without_query(url: str, parameter: str) -> str:
    parts = urlsplit(url)
    kept = [pair for pair in parts.query.split("&") if pair and pair.partition("=")[0] != parameter]
    return parts._replace(query="&".join(kept)).geturl()


def query_in(url: str, parameter: str, charset: str) -> str | None:
    pairs = (pair.partition("=") for pair in urlsplit(url).query.split("&"))
    found = next((value for name, _, value in pairs if name == parameter), "")
    return unquote_plus(found, _codec(charset)) or None


def mark_query(url: str, query: str, charset: str) -> str:
    """The URL with `QUERY_MARK` in place of the term. Empty if the URL lacks the term."""
    start = len("/".join(url.split("/")[:3]))
    pieces = re.split(r"([/?&=#])", url[start:])
    found = [
        QUERY_MARK if _decodes_to(piece, query, charset) and following != "=" else piece
        for piece, following in zip(pieces, [*pieces[1:], ""], strict=True)
    ]
    return url[:start] + "".join(found) if found != pieces else ""


def fill_query(address: str, query: str, charset: str) -> str:
    path, mark, rest = address.partition("?")
    in_path = path.replace(QUERY_MARK, quote(query, safe="", errors="replace"))
    return in_path + mark + rest.replace(QUERY_MARK, encoded(query, charset).replace("+", "%20"))
