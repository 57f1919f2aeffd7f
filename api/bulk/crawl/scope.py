"""Which pages a crawl is asked to visit, and to return."""

import fnmatch
import re
from collections.abc import Iterable
from typing import Any, Self
from urllib.parse import unquote, urlsplit

import msgspec

from tabwright.core.errors import invalid
from tabwright.core.given_urls import checked_url
from tabwright.core.url_patterns import Location, plain_host, with_scheme
from tabwright.messages.base import Value

_GLOB_HINT = "Give a path such as /docs/*, or for another site https://other.example/*."


class Scope(Value, frozen=True, kw_only=True):
    url: str
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    match: tuple[str, ...] = ()
    depth: int | None = None
    sitemap: bool = True
    robots: bool = True

    @classmethod
    def checked(cls, url: str, **given: Any) -> Self:
        """Raises `invalid_request`."""
        for name in ("include", "exclude", "match"):
            own = given.get(name) or ()
            given[name] = [own] if isinstance(own, str) else own
        try:
            scope = msgspec.convert({"url": url, **given}, cls)
        except msgspec.ValidationError as error:
            raise invalid(f"The crawl is malformed: {error}", "Correct it.") from None
        if (scope.depth or 0) < 0:
            raise invalid("`depth` is below 0.", "With 0, only the first page is read.")
        for name in ("include", "exclude", "match"):
            for glob in getattr(scope, name):
                _check_glob(name, glob)
        return msgspec.structs.replace(scope, url=checked_url(with_scheme(url.strip()), "url"))

    def objection_to(self, url: str, home: str) -> str:
        """`home` is the site that the start is on, after its redirects."""
        is_home = Location.of(url).site == home
        own = [glob for glob in self.include if "://" not in glob]
        if not (is_home or _fits(url, (glob for glob in self.include if "://" in glob))):
            return "other_site"
        if _fits(url, self.exclude) or (is_home and own and not _fits(url, self.include)):
            return "excluded"
        return ""

    def is_wanted(self, url: str) -> bool:
        return not self.match or _fits(url, self.match)


def _check_glob(name: str, glob: str) -> None:
    problem = ""
    if not glob.strip():
        problem = "is empty"
    elif not re.fullmatch(r"([^\[]|\[[^\]]+\])*", glob):
        problem = "has a [ that is not closed"
    elif re.search(r"^\^|\$$|\\[dw.]|\(.*\|.*\)", glob):
        problem = "looks like a regular expression"
    elif re.search(r"\{.*,.*\}", glob):
        problem = "has braces, in place of a glob for each choice"
    if problem:
        raise invalid(f"In `{name}`, the glob {glob[:100]!r} {problem}.", _GLOB_HINT)


def _fits(url: str, globs: Iterable[str]) -> bool:
    parts = urlsplit(url)
    path = unquote(parts.path)
    for glob in globs:
        if "://" in glob:
            site, slash, rest = glob.partition("://")[2].partition("/")
            if not fnmatch.fnmatchcase(Location.of(url).site, plain_host(site)):
                continue
            glob = slash + rest or "*"
        glob = unquote(glob if glob[0] in "/*" else f"/{glob}")
        if any(fnmatch.fnmatchcase(own, glob) for own in (path, f"{path}?{unquote(parts.query)}")):
            return True
    return False
