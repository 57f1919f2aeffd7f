"""Puts arguments into an address."""

import re
from collections.abc import Iterator
from urllib.parse import quote, unquote, unquote_plus, urlsplit

from tabwright.core.errors import invalid
from tabwright.core.search_urls import encoded
from tabwright.core.url_patterns import Location, sibling_pattern
from tabwright.core.write_guard import names_a_change
from tabwright.extraction.read.parameters import site_value, with_defaults
from tabwright.messages.recipe import Blank, Recipe

LONGEST_PART = 2000
FRAGMENT = "#"


def parts_of(url: str, charset: str = "") -> Iterator[tuple[int | str, str]]:
    """Each place that a blank can be at, and its text."""
    parts = urlsplit(url)
    yield from enumerate(unquote(segment) for segment in parts.path.split("/") if segment)
    for key, _, value in (pair.partition("=") for pair in parts.query.split("&") if pair):
        text = unquote_plus(value)
        yield (
            unquote_plus(key),
            unquote_plus(value, charset) if "\ufffd" in text and charset else text,
        )
    if parts.fragment:
        yield FRAGMENT, unquote(parts.fragment)


def filled_address(
    url: str, recipe: Recipe, blanks: tuple[Blank, ...], args: dict[str, str]
) -> str:
    """The blanks that have none of `args` stay as they are."""
    known = {parameter.name: parameter for parameter in recipe.parameters}
    values, result = with_defaults(recipe, args), url
    for blank in (blank for blank in blanks if args.keys() & blank.names):
        given = {name: site_value(known[name], values[name]) for name in blank.names}
        text = "".join(given[p] or "" if at % 2 else p for at, p in enumerate(blank.pieces))
        if len(text) > LONGEST_PART:
            message = f"The argument `{blank.names[0]}` has more than {LONGEST_PART} characters."
            raise invalid(message, "Send less.")
        if isinstance(blank.at, int):
            result = _with_segment(result, blank.at, text, blank.names[0])
        elif blank.at == FRAGMENT:
            own = {name: quote(text or "", safe="") for name, text in given.items()}
            pieces = (own[p] if at % 2 else p for at, p in enumerate(blank.pieces))
            result = urlsplit(result)._replace(fragment="".join(pieces)).geturl()
        else:
            value = None if None in given.values() else encoded(text, recipe.charset)
            result = _with_pair(result, blank.at, value)
    # In the query it is a search for "delete". Only in the path, or as an action, is it an order.
    if result != url and names_a_change(result) and not names_a_change(url) and not recipe.write:
        raise invalid("An argument makes an address that would change something.", "Correct it.")
    return result


def _with_segment(url: str, at: int, text: str, name: str) -> str:
    if not text.strip() or {".", ".."} & set(re.split(r"[/\\]", text)):
        raise invalid(f"The argument `{name}` cannot be {text[:80]!r}.", "It is part of a path.")
    parts = urlsplit(url)
    segments = parts.path.split("/")
    places = [place for place, segment in enumerate(segments) if segment]
    if at >= len(places):
        raise invalid(f"`target.url` has no place for `{name}`.", "Leave `target.url` out.")
    segments[places[at]] = quote(text, safe="@:,+=")
    return parts._replace(path="/".join(segments)).geturl()


def _with_pair(url: str, key: str, value: str | None) -> str:
    parts = urlsplit(url)
    pairs = [pair for pair in parts.query.split("&") if pair]
    keys = [unquote_plus(pair.partition("=")[0]) for pair in pairs]
    at = keys.index(key) if key in keys else len(pairs)
    pairs[at : at + 1] = [] if value is None else [f"{quote(key, safe='[]')}={value}"]
    return parts._replace(query="&".join(pairs)).geturl()


def pattern_of(recipe: Recipe) -> str:
    """The pages that the recipe is for. One that writes is held to more of its address."""
    site, *segments = sibling_pattern(recipe.url, recipe.is_list).split("/")
    own = Location.of(recipe.url).segments
    if recipe.write and own and own[-1].isalpha():  # `new` or `edit` says what the form does
        segments[-1] = own[-1]
    free = {blank.at for blank in recipe.blanks}
    return "/".join([site, *("*" if at in free else own for at, own in enumerate(segments))])
