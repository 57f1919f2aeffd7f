"""Enters what a visit has found in the frontier: where it ended, and the links that it has."""

from collections import OrderedDict
from contextlib import suppress
from urllib.parse import urlsplit

from tabwright.bulk.crawl import addresses
from tabwright.bulk.crawl.frontier import Frontier, Page
from tabwright.bulk.crawl.scope import Scope
from tabwright.core.masking import mask_urls
from tabwright.core.url_patterns import Location
from tabwright.messages.visit import Link, Visited

MOST_BARREN = 200
MOST_BARREN_DATES = 50
"""So many pages of a family may lead only to each other. Then it is taken to have no end."""
MOST_SITEMAPS = 1000
WARNINGS_KEPT = 20
LINKS_REMEMBERED = 5000

_BY_LINK = {"acts": "action", "download": "download", "nofollow": "nofollow"}
_OF_ONE_LINK = ("action", "download", "nofollow", "depth", "endless")
"""Another link to the same address may not have these against it."""
_READ = ("done", "to_call", "calling", "duplicate", "alias")


class Discovery:
    def __init__(self, frontier: Frontier, scope: Scope) -> None:
        self._frontier, self._scope = frontier, scope
        self._home: str = frontier.fact("home") or Location.of(scope.url).site
        self._settled: OrderedDict[str, None] = OrderedDict()
        """Links that need no look, as most of a page's are those of the site's menus."""

    def start(self) -> None:
        url = addresses.cleaned(self._scope.url)
        if not self._frontier.state_of(key := addresses.key_of(url)):
            self._frontier.put(key, url, "page", "pending", 0)

    def add_sitemap(self, url: str, is_declared: bool = True) -> None:
        """Its depth says whether the site has named it, so that it is missed."""
        with suppress(ValueError):
            key, count = f"sitemap {addresses.key_of(url)}", self._frontier.fact("sitemaps") or 0
            if count == MOST_SITEMAPS:
                self.warn(f"Only the first {MOST_SITEMAPS} sitemaps were read.")
            elif url.startswith("http") and not self._frontier.state_of(key):
                self._frontier.put(key, url, "sitemap", "pending", is_declared)
                self._frontier.note("sitemaps", count + 1)

    def warn(self, text: str) -> None:
        known = self._frontier.fact("warnings") or []
        self._frontier.note(
            "warnings", list(dict.fromkeys([*known, mask_urls(text)]))[:WARNINGS_KEPT]
        )

    def from_sitemap(self, page: Page, seen: Visited) -> None:
        if seen.problem and (page.depth or seen.links):
            self.warn(f"{len(seen.links)} addresses were read from {page.url}: {seen.problem}.")
        for link in seen.links:
            if seen.is_index:
                self.add_sitemap(link.url)
            else:
                self._add(link, 1, "")

    def from_page(self, page: Page, seen: Visited) -> str | None:
        """The page's own address, unless it is one that has been read or is not to be."""
        frontier, url = self._frontier, addresses.cleaned(seen.url)
        if page.depth == 0:
            self._home = Location.of(url).site
            frontier.note("home", self._home)
        if state := "download" if seen.is_file else self._after_redirect(page, url):
            frontier.mark(page, state)
            return None
        family = addresses.family_of(url)
        new = [self._add(link, page.depth + 1, family) for link in seen.links]
        if family and page.is_inbred and not any(own is not None and own != family for own in new):
            frontier.barren(family, 1)
        likeness = f"{addresses.place_of(url)} {seen.title} {seen.digest}"
        if frontier.has_like(likeness):
            frontier.mark(page, "duplicate")
        elif page.canonical is None and (canonical := self._canonical(page, url, seen)):
            frontier.mark(page, "alias", title=seen.title, canonical=canonical)
        else:
            frontier.mark(page, "done", title=seen.title, likeness=likeness, url=url)
            return url
        return None

    def _after_redirect(self, page: Page, url: str) -> str:
        if (key := addresses.key_of(url)) == addresses.key_of(page.url):
            return ""
        if page.depth and (objection := self._scope.objection_to(url, self._home)):
            return objection
        state, _ = self._frontier.state_of(key) or ("", 0)
        if state in (*_READ, "taken"):
            return "duplicate"
        self._frontier.put(key, url, "redirected", "duplicate", page.depth)
        return ""

    def _canonical(self, page: Page, url: str, seen: Visited) -> str | None:
        """The key of the other page that this one says it is a copy of."""
        with suppress(ValueError):
            canonical = (
                addresses.cleaned(seen.canonical) if seen.canonical.startswith("http") else url
            )
            key = addresses.key_of(canonical)
            is_paged = "page" in urlsplit(url).query.lower()
            if key not in map(addresses.key_of, (url, page.url)) and not is_paged:
                self._add(Link(canonical), max(page.depth, 1), "")
                state, _ = self._frontier.state_of(key) or ("", 0)
                return key if state in ("pending", "taken", "done", "to_call", "calling") else None
        return None

    def settle_aliases(self) -> bool:
        """A page whose canonical one is missing, or has another title, is read after all."""
        with self._frontier.transaction():
            for page, title, other in (aliases := self._frontier.aliases()):
                is_copy = other is not None and (title in other or other in title)
                self._frontier.mark(page, "duplicate" if is_copy else "pending")
        return bool(aliases)

    def is_endless(self, page: Page) -> bool:
        family = addresses.family_of(page.url) if page.is_inbred else ""
        most = MOST_BARREN_DATES if family.startswith("dates ") else MOST_BARREN
        return bool(family) and self._frontier.barren(family) >= most

    def _add(self, link: Link, depth: int, source: str) -> str | None:
        """The family of the page, if it is a new one to visit. `source` is that of the link's."""
        if link.url in self._settled:
            return None
        try:
            url = addresses.cleaned(link.url)
            key, family = addresses.key_of(url), addresses.family_of(url)
        except ValueError:
            return None
        state, known_depth = self._frontier.state_of(key) or ("", depth)
        if state and (state not in _OF_ONE_LINK or link.kind):
            if state == "pending" and depth < known_depth:
                self._frontier.put(key, url, "page", state, depth)
            elif self._scope.depth is None and state not in _OF_ONE_LINK:
                self._settled[link.url] = None
                if len(self._settled) > LINKS_REMEMBERED:
                    self._settled.popitem(last=False)
            return None
        is_inbred = bool(family) and family == source
        if state == "endless" and is_inbred:
            return None
        objection = self._objection(url, link, depth)
        self._frontier.put(key, url, "page", objection or "pending", depth, is_inbred)
        return None if objection else family

    def _objection(self, url: str, link: Link, depth: int) -> str:
        by_link = (
            ""
            if link.kind == "nofollow" and not self._scope.robots
            else _BY_LINK.get(link.kind, "")
        )
        is_too_deep = self._scope.depth is not None and depth > self._scope.depth
        own = addresses.objection_to(url)
        return self._scope.objection_to(url, self._home) or own or by_link or "depth" * is_too_deep
