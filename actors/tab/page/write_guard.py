"""Which requests would change something on a site. It is a best effort."""

import re
from urllib.parse import parse_qsl, urlsplit

from tabwright.core.masking import mask_urls
from tabwright.core.url_patterns import Location

_VERBS = (
    "log[-_]?o(?:ut|ff)|sign[-_]?o(?:ut|ff)|delete|remove|destroy|unsubscribe|deactivate|revoke"
)
_VERB = re.compile(rf"(?:[a-z]+[-_])?(?:{_VERBS})(?:[-_]?[a-z]+)?(?:\.\w+)?", re.IGNORECASE)
_ACTION = re.compile(r"action|do|op|cmd|act|task|mode|_method", re.IGNORECASE)
_GRAPH = re.compile(r'"query"\s*:\s*"(?:\s|\\[nrt])*(query\b|mutation\b|\{)')


def is_own(home: str, url: str) -> bool:
    return url.startswith("http") and Location.of(home).shares_site(Location.of(url))


def _names_a_change(url: str) -> bool:
    parts = urlsplit(url)
    words, pairs = parts.path.split("/"), parse_qsl(parts.query, keep_blank_values=True)
    words += [value for name, value in pairs if _ACTION.fullmatch(name)]
    # A parameter such as `removeDuplicates` is only an option.
    words += [name for name, _ in pairs if re.fullmatch(_VERBS, name, re.IGNORECASE)]
    return any(_VERB.fullmatch(word) and "deleted" not in word.lower() for word in words)


def writes(home: str, method: str, url: str, body: str, may_post: bool) -> bool:
    """`may_post` says that the page is loading, searching or paging."""
    if _names_a_change(url) and not _names_a_change(home):  # a list may be about deleting
        return True
    if method != "POST":
        return method not in ("GET", "HEAD", "OPTIONS")
    if operations := _GRAPH.findall(body):  # GraphQL says for itself which it is
        return "mutation" in operations
    return not may_post


def objection(home: str, method: str, url: str, body: str, is_page: bool, may_post: bool) -> str:
    """What is wrong with a confined tab's request, if anything is."""
    if is_page and not is_own(home, url):
        return f"a move to another site, {urlsplit(url).hostname}"
    if writes(home, method, url, body, may_post):
        return f"{method} {mask_urls(url)[:200]}"
    return ""
