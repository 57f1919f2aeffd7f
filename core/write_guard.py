"""Which requests would change something on a site. It is a best effort."""

import re
from urllib.parse import parse_qsl, urlsplit

from tabwright.core.masking import mask_urls
from tabwright.core.url_patterns import Location

# For addresses. `WRITES` in extraction/js/navigate/control_words.js is for a control's label.
_VERB = "log[-_]?o(?:ut|ff)|sign[-_]?o(?:ut|ff)|delete|remove|destroy|unsubscribe|deactivate|revoke"
# These make another word of a verb: remover, deleted. Other letters are the verb's object, as in
# `deleteitem`.
_ENDING = r"(?:e?[rds]|e?rs|ing|able|ermen|rious(?:ly)?)(?![a-z])"
_CHANGE = re.compile(
    rf"(?:[a-z]+[-_])?(?:{_VERB})(?!{_ENDING})(?:[-_](?:from[-_])?)?[a-z]*(?:\.\w+)?", re.IGNORECASE
)
_ACTION = re.compile(r"action|do|op|cmd|act|task|mode|_method", re.IGNORECASE)
_GRAPH = re.compile(r'"query"\s*:\s*"(?:\s|\\[nrt])*(query\b|mutation\b|\{)')


def is_same_site(site_url: str, url: str) -> bool:
    return url.startswith("http") and Location.of(site_url).shares_site(Location.of(url))


def names_a_change(url: str) -> bool:
    parts = urlsplit(url)
    names, pairs = parts.path.split("/"), parse_qsl(parts.query, keep_blank_values=True)
    names += [value for name, value in pairs if _ACTION.fullmatch(name)]
    # A parameter such as `removeDuplicates` is only an option.
    return any(_CHANGE.fullmatch(name) for name in names) or any(
        re.fullmatch(_VERB, name, re.IGNORECASE) for name, _ in pairs
    )


def writes(site_url: str, method: str, url: str, body: str, may_post: bool) -> bool:
    """`may_post` says that the page is loading, searching or paging."""
    if names_a_change(url) and not names_a_change(site_url):  # a list may be about deleting
        return True
    if method != "POST":
        return method not in ("GET", "HEAD", "OPTIONS")
    if operations := _GRAPH.findall(body):  # a GraphQL body says whether it reads or writes
        return "mutation" in operations
    return not may_post


def block_reason(
    site_url: str, method: str, url: str, body: str, is_page: bool, may_post: bool
) -> str:
    """Why a confined tab's request must be stopped, or "" if it may go."""
    if is_page and not is_same_site(site_url, url):
        return f"a move to another site, {urlsplit(url).hostname}"
    if writes(site_url, method, url, body, may_post):
        return f"{method} {mask_urls(url)[:200]}"
    return ""
