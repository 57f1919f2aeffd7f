"""From a request's wish to the members that are offered for it."""

from urllib.parse import urlsplit

from msgspec.structs import replace

from tabwright.actors.reading.queries import filled
from tabwright.actors.registry.holdings import Holding
from tabwright.actors.registry.library import Library
from tabwright.actors.registry.resolving import mentions, plain_text, rank
from tabwright.messages.code import Detour
from tabwright.messages.errors import invalid
from tabwright.messages.library import CodeMatch, Match, Resolve
from tabwright.messages.patterns import Place, parse_pattern, with_scheme


async def resolve(library: Library, wish: Resolve) -> list[Match | CodeMatch]:
    if wish.member is not None:
        held = await library.named(wish.member)
        if held.member.kind == "unexplored":
            return [_afresh(held, wish)]
        return [_to_search(held, wish) or held.match(certain=True)]
    near = await library.near(wish)
    ranked = _ranked([held for held in near if held.member.kind != "unexplored"], wish)
    if wish.url is None:
        if not ranked:
            return [_afresh(held, wish) for _, held in _ranked(near, wish)[:1]]
        # With no page to try them on, only the keyword can tell members apart.
        ranked = [pair for pair in ranked if pair[0][:3] == ranked[0][0][:3]]
        if wish.query and any(held.searches for _, held in ranked):
            ranked = [pair for pair in ranked if _may_search(pair[1])]
        if len(ranked) == 1 and ranked[0][1].searches and not wish.query:
            raise invalid(f"{ranked[0][1].member.id} needs a search term.", "Add `query`.")
        return [_to_search(held, wish) or held.match(certain=True) for _, held in ranked]
    if not (ranked and ranked[0][0][0]):
        for held in near:
            detour = _to_search(held, wish)
            if detour and rank(held.member, replace(wish, url=_search_page(held, wish))):
                return [detour]
    return [held.match(bool(fit[0])) for fit, held in ranked]


def _ranked(near: list[Holding], wish: Resolve) -> list[tuple[tuple[int, ...], Holding]]:
    ranked = [(fit, held) for held in near if (fit := rank(held.member, wish))]
    # Where all else is equal, what a person wrote comes first.
    return sorted(ranked, key=lambda pair: (pair[0], pair[1].body is None), reverse=True)


def _may_search(held: Holding) -> bool:
    return bool(held.searches) or held.profile.intent.searches is not False


def _to_search(held: Holding, wish: Resolve) -> CodeMatch | None:
    """For a `query` with no page, or with only the site's front page."""
    if not (held.searches and wish.query):
        return None
    if wish.url:
        place = Place.of(wish.url)
        is_front = not (place.segments or urlsplit(wish.url).query)
        if not (is_front and parse_pattern(held.member.pattern).covers_site(place)):
            return None
    url = _search_page(held, wish)
    return None if url == wish.url else CodeMatch(held.member, Detour(url, held.member.id))


def _search_page(held: Holding, wish: Resolve) -> str:
    # To search for the word "news" is not to ask for the news search.
    text = plain_text(wish.text).replace(plain_text(wish.query or ""), " ", 1)
    word = max((w for w in held.searches if w and mentions(text, w)), key=len, default="")
    page = urlsplit(filled(held.searches[word], wish.query or "", ""))
    if wish.url:
        page = page._replace(scheme=urlsplit(wish.url).scheme, netloc=urlsplit(wish.url).netloc)
    return page.geturl()


def _afresh(held: Holding, wish: Resolve) -> CodeMatch:
    """It has nothing to run, so the request goes on as one for its page."""
    member = held.member
    pattern = parse_pattern(member.pattern) if member.pattern else None
    if wish.url:
        if pattern and not pattern.covers_site(Place.of(wish.url)):
            raise invalid(
                f"{member.id} is for {member.pattern}, not for this site.", "Leave `member` out."
            )
        return CodeMatch(member, Detour(wish.url))
    if not (pattern and wish.query):
        raise invalid(
            f"{member.id} must be explored afresh, since {held.obstacle}.", "Add `target.url`."
        )
    site = Place(pattern.host, pattern.port, ()).site
    return CodeMatch(member, Detour(with_scheme(f"{site}/")))
