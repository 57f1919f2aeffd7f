"""URL patterns: which pages a member covers.

A pattern is `host[:port][/path]`.

- Hosts compare by whole labels. `example.org` covers itself and `www.example.org`;
  `*.example.org` covers every subdomain too.
- With no port, the pattern covers the scheme's default port.
- In a path, `*` stands for any characters within one segment, and a last segment `**` for any
  number of segments. A pattern with no path covers every path.
- A `*` straight after the host means any port and path. It never extends the host.
"""

import ipaddress
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any
from urllib.parse import unquote, urlsplit

_DEFAULT_PORTS = {"http": 80, "https": 443}
_SYNTAX = re.compile(
    r"""(?:(?:https?|\*)://)?(?P<subdomains>\*\.?)?
        (?P<host>\[[0-9a-f:.]+\]|[^\s*/:@?#\[\]]+)
        (?::(?P<port>[0-9]{1,5}))?(?P<anything>\*)?(?P<path>/.*)?""",
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
_WORD = re.compile(r"[^\W\d_]+(?:[-_][^\W\d_]+)?(?:\.[a-z]{2,5})?")


def plain_host(host: str) -> str:
    """One spelling for each host: lower case, ASCII, and no `www.` or final dot."""
    host = host.lower().strip("[]").rstrip(".")
    if not host.isascii():
        with suppress(UnicodeError):
            host = host.encode("idna").decode()
    return host.removeprefix("www.")


@dataclass(frozen=True, slots=True)
class Location:
    """The parts of a URL that patterns look at."""

    host: str
    port: int | None
    segments: tuple[str, ...]

    @staticmethod
    @lru_cache(maxsize=32)  # one call asks about its URL a dozen times
    def of(url: str) -> "Location":
        parts = urlsplit(url)
        port = None if parts.port == _DEFAULT_PORTS.get(parts.scheme) else parts.port
        return Location(plain_host(parts.hostname or ""), port, _segments(parts.path))

    def is_kin(self, other: "Location") -> bool:
        """Whether the hosts are the same, or one is a subdomain of the other."""
        return f".{self.host}".endswith(f".{other.host}") or other.host.endswith(f".{self.host}")

    def shares_site(self, other: "Location") -> bool:
        """Whether the two have one port and one registered domain."""
        return self.port == other.port and (
            self.host == other.host or (bool(self.domain) and self.domain == other.domain)
        )

    @property
    def domain(self) -> str:
        """`arxiv.org` for `export.arxiv.org`. Empty for an IP address."""
        with suppress(ValueError):
            ipaddress.ip_address(self.host)
            return ""
        return str(_suffixes().privatesuffix(self.host) or "")

    @property
    def site(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return host if self.port is None else f"{host}:{self.port}"


@dataclass(frozen=True, slots=True)
class Pattern:
    host: str
    subdomains: bool
    port: int | None
    any_port: bool
    segments: tuple[str, ...]

    def covers_site(self, location: Location) -> bool:
        host = location.host == self.host or (
            self.subdomains and location.host.endswith(f".{self.host}")
        )
        return host and (self.any_port or location.port == self.port)

    def covers(self, location: Location) -> bool:
        wanted, actual = self.segments, location.segments
        if wanted[-1:] == ("**",):
            wanted = wanted[:-1]
            actual = actual[: len(wanted)]
        return (
            self.covers_site(location)
            and len(wanted) == len(actual)
            and all(map(_segment_fits, wanted, actual))
        )

    @property
    def narrowness(self) -> int:
        return sum("*" not in segment for segment in self.segments) - self.subdomains


@lru_cache(maxsize=4096)
def parse_pattern(text: str) -> Pattern:
    match = _SYNTAX.fullmatch(text.strip())
    if not match or not plain_host(match["host"]):
        raise ValueError(f"{text!r} is not a pattern such as example.org/items/*")
    return Pattern(
        host=plain_host(match["host"]),
        subdomains=bool(match["subdomains"]),
        port=int(match["port"]) if match["port"] else None,
        any_port=bool(match["anything"]) and not match["port"],
        segments=_segments(match["path"]) if match["path"] else ("**",),
    )


def sibling_pattern(url: str, many: bool) -> str:
    """A pattern for the pages that are probably of the same kind as this one.

    A first segment that is a plain word is kept, as in `/product/123`. If it is the only segment,
    it is kept for a list (`/search`) but not for a single record (`/lasagne`).
    """
    location = Location.of(url)
    segments = ["*"] * len(location.segments)
    if segments and _WORD.fullmatch(first := location.segments[0]) and (many or len(segments) > 1):
        segments[0] = first
    return f"{location.site}/{'/'.join(segments)}"


def origin_of(url: str) -> str:
    """The URL's origin, without any user name or password."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"


def with_scheme(address: str) -> str:
    """Add a scheme to a typed address: https, or http for localhost, which rarely has TLS."""
    if re.match(r"[a-z][a-z+.-]*:(?![0-9]+(/|$))", address, re.IGNORECASE):
        return address
    local = re.match(r"(([\w-]+\.)*localhost|127(\.[0-9]+){3}|\[::1\])([:/]|$)", address)
    return f"{'http' if local else 'https'}://{address}"


@cache
def _suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList()


def _segments(path: str) -> tuple[str, ...]:
    return tuple(unquote(segment) for segment in path.split("/") if segment)


def _segment_fits(wanted: str, actual: str) -> bool:
    first, *rest = wanted.split("*")
    if not rest:
        return wanted == actual
    if not actual.startswith(first):
        return False
    position = len(first)
    for piece in rest[:-1]:
        if (position := actual.find(piece, position)) < 0:
            return False
        position += len(piece)
    return actual[position:].endswith(rest[-1])
