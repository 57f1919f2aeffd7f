"""Checks that a page with records is the one that was asked for."""

import hashlib
import re
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from msgspec.structs import replace

from tabwright.core.masking import mask_urls
from tabwright.core.url_patterns import Location, parse_pattern, sibling_pattern
from tabwright.extraction.check import walls
from tabwright.extraction.check.title_echo import heading_share, lacks_echo
from tabwright.extraction.read.starting_point import query_of, starting_point
from tabwright.extraction.sheet import Facts
from tabwright.extraction.values.comparison import mentions
from tabwright.messages.base import Record
from tabwright.messages.doubt import Doubt
from tabwright.messages.recipe import MissingPage
from tabwright.messages.work import Answer, Run

NONSENSE = "zqxjvkwq"
NO_NUMBER = "987654321"
TITLED_SHARE = 0.3

_AS_MISSING = "The site gives this same page for an address that does not exist."
_ID_KEY = re.compile(r"(\w*[_-])?(id|sku|slug|item|product|category|cat|tag|user|name)|\w+Id")


def id_in(url: str, many: bool) -> str:
    """The part of an address that tells the page from others of its kind, or ""."""
    for key, value in parse_qsl(urlsplit(url).query):
        if _ID_KEY.fullmatch(key):
            return value
    pattern = parse_pattern(sibling_pattern(url, many))
    segments = zip(Location.of(url).segments, pattern.segments, strict=True)
    varying = [segment for segment, wanted in segments if wanted == "*"]
    return next((s for s in varying if s.isdigit()), varying[-1]) if varying else ""


def missing_address(url: str, many: bool) -> str | None:
    """An address of the same kind that no page has."""
    if not (own := id_in(url, many)):
        return None
    other = re.sub(r"\d+", NO_NUMBER, own) if re.search(r"\d", own) else f"{NONSENSE}-{own}"
    parts = urlsplit(url)
    pairs = parse_qsl(parts.query, keep_blank_values=True)
    if any(value == own and _ID_KEY.fullmatch(key) for key, value in pairs):
        query = urlencode([(key, other if value == own else value) for key, value in pairs])
        return parts._replace(query=query).geturl()
    path = "/".join(
        quote(other) if unquote(segment) == own else segment for segment in parts.path.split("/")
    )
    return parts._replace(path=path).geturl()


def missing_page(
    heading: str, records: list[Record], asked: str, taught: Answer, own: str
) -> MissingPage | None:
    """`asked` and `own` are the ids or queries of the two pages. None if the site ignores them."""
    name = _digest(heading, asked)
    name = "" if name == _digest(taught.heading, own) else name
    if not records:
        return MissingPage(heading=name) if name else None
    values = _digest(records[:10], asked)
    if records == taught.records or values == _digest(taught.records[:10], own):
        return None
    return MissingPage(values, name)


def taught_page_as_missing(heading: str, records: list[Record]) -> MissingPage:
    return MissingPage(taught=_digest((heading, records[:10]), NONSENSE))


def _digest(value: object, asked: str) -> str:
    """Without the id or query, which a page may repeat."""
    spellings = r"[\s_+-]".join(map(re.escape, re.split(r"[\s_+-]", asked)))
    plain = re.sub(rf"(?<!\w){spellings}(?!\w)", "", str(value), flags=re.IGNORECASE)
    return hashlib.sha256(plain.encode(errors="replace")).hexdigest()[:12]


def check_page(run: Run, facts: Facts, is_read: bool) -> None:
    """Raise if the page is plainly another one. `is_read` says that the rules found its fields."""
    recipe, url = run.recipe, starting_point(run)[0]
    if query_of(run):
        return
    walls.check_notice(facts, recipe.usual_signs)
    if recipe.canonical and facts.canonical.startswith("http") and not recipe.steps:
        named = urlsplit(facts.canonical)
        if Location.of(url).segments and not (named.path.strip("/") or named.query):
            raise walls.wall("not_found", "The site gives its front page for this address.", facts)
    if recipe.missing and not is_read and _has_missing_heading(run, facts):
        raise walls.wall("not_found", _AS_MISSING, facts)


def identified(run: Run, facts: Facts, answer: Answer) -> Answer:
    """Raise if the records are those of another page or search. If they may be, add a doubt."""
    query = query_of(run)
    doubt = _about_query(run, facts, answer, query) if query else _about_page(run, facts, answer)
    return replace(answer, doubts=(*answer.doubts, doubt)) if doubt else answer


def identity_doubts(answer: Answer) -> list[Doubt]:
    return [d for d in answer.doubts if d.code in ("like_missing_page", "query_changed")]


def identified_as(first_page: Answer, whole: Answer) -> Answer:
    """What was in doubt about the first page's identity holds for the whole list."""
    doubts = tuple(dict.fromkeys((*whole.doubts, *identity_doubts(first_page))))
    return replace(whole, doubts=doubts, stated=first_page.stated)


def _own_id(run: Run) -> str:
    return id_in(starting_point(run)[0], bool(run.recipe.template.records))


def _has_missing_heading(run: Run, facts: Facts) -> bool:
    missing, own = run.recipe.missing, _own_id(run)
    return bool(missing and own and _digest(facts.names, own) == missing.heading)


def _about_page(run: Run, facts: Facts, answer: Answer) -> Doubt | None:
    recipe = run.recipe
    if recipe.missing and recipe.missing.records and (own := _own_id(run)):
        same_records = _digest(answer.records[:10], own) == recipe.missing.records
        same_heading = _has_missing_heading(run, facts)
        if same_records and (same_heading or not recipe.template.records):
            raise walls.wall("not_found", _AS_MISSING, facts)
        if same_records or same_heading:
            message = "The page is much like the site's answer for an address that does not exist."
            return Doubt("like_missing_page", message)
    if (
        recipe.missing
        and recipe.missing.taught
        and recipe.missing == taught_page_as_missing(facts.names, answer.records)
        and _own_id(run) != id_in(recipe.url, bool(recipe.template.records))
    ):
        message = "This is the page that was taught, which the site also gives for a missing one."
        return Doubt("like_missing_page", message)
    if (
        recipe.echoes
        and not (recipe.query_parameter or recipe.steps)
        and lacks_echo(run.url, recipe.url, facts)
    ):
        message = "The page's title does not name what its address asks for, as it used to."
        return Doubt("like_missing_page", message)
    if recipe.titled and (share := heading_share(facts)) is not None and share < TITLED_SHARE:
        message = f"The heading {facts.heading[:80]!r} is not in the title, and may be a notice."
        return Doubt("like_missing_page", message)
    is_named = recipe.canonical and facts.canonical and not recipe.steps
    if is_named and not _has_id(facts.canonical, _own_id(run)):
        message = f"The page says that it is another one, {mask_urls(facts.canonical)}."
        return Doubt("like_missing_page", message)
    return None


def _has_id(url: str, own: str) -> bool:
    parts = urlsplit(url)
    place = unquote(f"{parts.path}?{parts.query}")
    return bool(re.search(rf"(?<!\d){re.escape(own)}(?!\d)", place, re.IGNORECASE))


def _about_query(run: Run, facts: Facts, answer: Answer, query: str) -> Doubt | None:
    missing = run.recipe.missing
    is_default = missing and _digest(answer.records[:10], query) == missing.records
    if is_default and not mentions(answer.records[0], query):
        message = "The site gives these same records for nonsense, so it has found nothing."
        raise walls.wall("not_found", message, facts)
    if facts.reworded and "reworded" not in run.recipe.usual_signs:
        message = f"The site may have searched for other words. It says {facts.reworded!r}."
        return Doubt("query_changed", message)
    if (
        run.recipe.echoes
        and not facts.echoes
        and not all(mentions(r, query) for r in answer.records)
    ):
        message = "The page does not repeat the query, as it used to. It may have ignored it."
        return Doubt("query_changed", message)
    return None


def names_no_other(facts: Facts) -> bool:
    """Whether the page has no canonical address, or has its own and is not the front page."""
    if not facts.canonical.startswith("http"):
        return not facts.canonical
    here, named = Location.of(facts.url), Location.of(facts.canonical)
    return bool(here.segments) and here.segments == named.segments
