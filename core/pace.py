"""Finds the rate limit that applies to a URL."""

import ipaddress
from contextlib import suppress

from tabwright.core.settings import Settings
from tabwright.core.url_patterns import Location, plain_host


def pace_of(settings: Settings, url: str) -> tuple[str, float] | None:
    """The key that the site's callers share, and the seconds between requests. None if unpaced."""
    try:
        location = Location.of(url)
    except ValueError:  # the browser will refuse it
        return None
    if not location.host:
        return None
    named = {plain_host(host): gap for host, gap in settings.site_paces.items()}
    if hosts := [host for host in named if f".{location.host}".endswith(f".{host}")]:
        return (host := max(hosts, key=len)), named[host]
    return None if is_loopback(location.host) else (location.domain or location.host, settings.pace)


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return f".{host}".endswith(".localhost")
