"""When two addresses are one page, and what an address alone says against visiting it."""

import re
from urllib.parse import parse_qsl, unquote, unquote_plus, urlencode, urlsplit, urlunsplit

from tabwright.core.masking import mask_urls
from tabwright.core.url_patterns import Location
from tabwright.core.write_guard import names_a_change

LONGEST_ADDRESS = 2000
MOST_SEGMENTS = 20
MOST_REPEATS = 3

_TRACKING = re.compile(
    r"utm_\w+|(gcl|dcl|fbcl|mscl?k|ycl|ttcl|twcl|igsh)id|[gw]braid|mc_[ce]id|_ga|_gl|_hs(enc|mi)"
    r"|mkt_tok|ref_src|spm|phpsessid|jsessionid",
    re.IGNORECASE,
)
_PREFERENCE = re.compile(r"lang|locale|set_?lang\w*|theme|skin|useskin|style|whitespace|currency")
"""A site may store these for its user, and they show nothing new."""
_ACTION = re.compile(
    r"add[-_]?to[-_]?\w+|(up|down|un)?vote|un(follow|like|star|watch)|toggle\w*|mark[-_]?(as[-_]?)?read"
    r"|_?(wp)?nonce|sesskey",
    re.IGNORECASE,
)
_FILE = re.compile(
    r"\.(pdf|zip|t?gz|bz2|xz|zst|7z|rar|tar|bundle|exe|msi|dmg|pkg|deb|rpm|apk|iso|whl|jar|epub|docx?"
    r"|xlsx?|pptx?|od[tsp]|png|jpe?g|gif|webp|avif|svg|ico|mp[34]|m4a|wav|ogg|webm|mov|avi|woff2?)$",
    re.IGNORECASE,
)
_DATED = re.compile(
    r"(?<!\d)(19|2\d)\d\d[-/]\d\d?([-/]\d\d?)?(?=/?($|[?&]))|[?&](year|month|week|day|date)=\d"
)


def cleaned(url: str) -> str:
    """Without its fragment and its tracking parameters."""
    parts = urlsplit(url)
    kept = (
        p
        for p in parts.query.split("&")
        if p and not _TRACKING.fullmatch(unquote_plus(p.partition("=")[0]))
    )
    path = re.sub(r"(?i);jsessionid=[^/]*", "", parts.path) or "/"
    return urlunsplit((parts.scheme, parts.netloc, path, "&".join(kept), ""))


def key_of(url: str) -> str:
    """The same for every spelling of an address that `cleaned` has given."""
    parts = urlsplit(url)
    pairs = sorted(
        parse_qsl(parts.query, keep_blank_values=True, encoding="latin-1"), key=lambda pair: pair[0]
    )
    path = re.sub(r"%[0-9a-fA-F]{2}", _plainest, parts.path)
    return f"{Location.of(url).site}{path}?{urlencode(pairs)}"


def _plainest(escape: re.Match[str]) -> str:
    plain = unquote(escape[0])
    return plain if re.fullmatch(r"[\w.~-]", plain, re.ASCII) else escape[0].upper()


def place_of(url: str) -> str:
    """The same for addresses that may well be one page: /a, /a/, /a/index.html and /a?x=1."""
    path = re.sub(r"/(index|default)\.\w+$|/$", "", urlsplit(url).path)
    return Location.of(url).site + path


def family_of(url: str) -> str:
    """Pages of one family can lead to each other without end. Empty for an ordinary address."""
    if _DATED.search(url):
        return f"dates {Location.of(url).site}{re.split('[0-9]', urlsplit(url).path)[0]}"
    return place_of(url) if urlsplit(url).query else ""


def objection_to(url: str) -> str:
    """The key of the reason in the summary, or an empty text."""
    parts = urlsplit(url)
    segments, pairs = Location.of(url).segments, parse_qsl(parts.query, keep_blank_values=True)
    words = [*segments[-1:], *(word for pair in pairs for word in pair)]
    if names_a_change(url) or any(map(_ACTION.fullmatch, words)):
        return "action"
    # An address with a token of its own is there to do something in the user's name.
    if (
        mask_urls(f"?{parts.query}") != f"?{parts.query}"
        and re.search("(?i)csrf|xsrf|token", parts.query)
        and not re.search("(?i)page|next|cursor|continu", parts.query)
    ):
        return "action"
    if any(_PREFERENCE.fullmatch(name) for name, _ in pairs):
        return "preference"
    if _FILE.search(parts.path):
        return "download"
    repeats = max((segments.count(s) for s in segments if not s.isdecimal()), default=0)
    is_endless = (
        len(url) > LONGEST_ADDRESS or len(segments) > MOST_SEGMENTS or repeats > MOST_REPEATS
    )
    return "endless" if is_endless else ""
