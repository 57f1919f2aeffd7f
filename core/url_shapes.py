"""The shape of an address that a form leads to, by which another such address is recognised.

A shape is a site and a path. In it, `*` stands for any segment, and `=` for one that the address
of the form's own page has too.
"""

import re
from collections.abc import Iterable
from urllib.parse import quote, unquote

from tabwright.core.field_text import letters
from tabwright.core.url_patterns import Location


def shape_of(url: str, page: str, values: Iterable[str]) -> str:
    """`values` are the arguments, which a segment may be made of."""
    location, own, typed = Location.of(url), Location.of(page).segments, set(map(letters, values))
    segments = (
        "*"
        if re.search(r"\d", segment) or letters(segment) in typed
        else "="
        if segment in own
        else quote(segment, safe="")
        for segment in location.segments
    )
    return "/".join([location.site, *segments])


def has_shape(url: str, shape: str, page: str, loosely: bool = False) -> bool:
    """With `loosely`, a segment that the shape spells out may be any."""
    (site, *wanted), location, own = shape.split("/"), Location.of(url), Location.of(page).segments
    return (
        site == location.site
        and len(wanted) == len(location.segments)
        and all(
            segment in own if mark == "=" else loosely or mark == "*" or unquote(mark) == segment
            for mark, segment in zip(wanted, location.segments, strict=True)
        )
    )
