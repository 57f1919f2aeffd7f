"""Whether a page's title repeats its heading, and the name, number or day in its address."""

import re
import unicodedata
from urllib.parse import parse_qsl, unquote, urlsplit

from tabwright.extraction.sheet import Facts

_DAY = re.compile(r"\d{4}-\d\d-0?(\d\d?)")
_NUMBER = re.compile(r"(?!(?:19|20)\d\d$)[1-9]\d{2,}")
"""No title has such a number by chance, unlike a year or a small one."""


def echoes_address(url: str, facts: Facts) -> bool:
    """For the taught page: all of the address's last part is in the title or heading."""
    terms = _terms(_last_part(url, url))
    return bool(terms) and all(re.search(term, _plain(facts.names)) for term in terms)


def lacks_echo(url: str, taught_url: str, facts: Facts) -> bool:
    """For another page: none of that same part is."""
    terms, names = _terms(_last_part(url, taught_url)), _plain(facts.names)
    # A title in another script has an address that only sounds like it.
    is_latin = all(char.isascii() for char in names if char.isalpha())
    return bool(terms) and is_latin and not any(re.search(term, names) for term in terms)


def heading_share(facts: Facts) -> float | None:
    """How much of the heading the title has. A notice seldom gets a title of its own."""
    words, title = re.findall(r"\w{3,}", _plain(facts.heading)), _plain(facts.title)
    return sum(word in title for word in words) / len(words) if words else None


def _last_part(url: str, taught_url: str) -> str:
    parts = urlsplit(url)
    if taught := parse_qsl(urlsplit(taught_url).query):
        return dict(parse_qsl(parts.query)).get(taught[-1][0], "")
    return re.sub(r"\.\w{2,5}$", "", unquote(parts.path.rstrip("/").rpartition("/")[2]))


def _terms(part: str) -> list[str]:
    """Patterns. A word goes by its first letters, since an address may abbreviate it."""
    if day := _DAY.fullmatch(part):
        return [rf"(?<!\d)0?{day[1]}(?!\d)"]
    if _NUMBER.fullmatch(part):
        return [rf"(?<!\d){part}(?!\d)"]
    return [word[:3] for word in re.findall(r"(?<![^\W_])[a-z]{3,}(?![^\W_])", _plain(part))]


def _plain(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(char for char in letters if not unicodedata.combining(char))
