"""One page of a crawl. It travels as a request, so that every way to an engine takes it."""

from typing import Literal

from tabwright.core.settings import Seconds, Session
from tabwright.messages.base import Message, Value
from tabwright.messages.request import Target


class Visit(Value, frozen=True, kw_only=True):
    kind: Literal["page", "robots", "sitemap"] = "page"
    content: bool = False
    """Also give the page as Markdown."""
    plain: tuple[str, ...] = ()
    """The signatures of pages that rendering is known to add nothing to."""
    render: bool = False
    """Do not try without rendering."""
    is_start: bool = False
    """It may redirect to another site."""
    delay: float = 0
    """The seconds to leave between fetching it and rendering it."""


class VisitRequest(Value, frozen=True, kw_only=True):
    """The private request that has the key `visit`. Its one record is a `Visited`."""

    target: Target
    visit: Visit
    session: Session | None = None
    timeout: Seconds | None = None


class Link(Value, frozen=True, array_like=True):
    url: str
    kind: Literal["", "unnamed", "acts", "download", "nofollow"] = ""


class Visited(Value, frozen=True, kw_only=True):
    url: str
    """Where it was, after redirects."""
    title: str = ""
    content: str = ""
    links: list[Link] = []
    canonical: str = ""
    digest: str = ""
    """Of its text."""
    signature: str = ""
    """Of its scripts, if it has any and was fetched."""
    needs_rendering: bool | None = None
    """None unless it was both fetched and rendered."""
    is_file: bool = False
    is_index: bool = False
    """It is a sitemap of sitemaps."""
    problem: str = ""
    """Why not all of a sitemap could be read."""


class VisitPage(Message[Visited], frozen=True):
    session: str
    url: str
    visit: Visit
