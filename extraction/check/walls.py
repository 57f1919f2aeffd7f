"""Detects walls: error, login and challenge pages, and redirects, shown in place of the data."""

import re
from urllib.parse import parse_qs, unquote_plus, urlsplit

from tabwright.core.errors import CommandError
from tabwright.core.masking import mask_urls
from tabwright.core.url_patterns import Location, parse_pattern, sibling_pattern
from tabwright.extraction.check import wall_phrases
from tabwright.extraction.sheet import Facts, Sheet, failed_request
from tabwright.messages.tab import Loaded

_LOGIN_ADDRESS = re.compile(
    r"(?<![a-z-])(log[-_]?[io]n|sign[-_]?in|sso|o?auth2?|authorize|passport)(?![a-z-])",
    re.IGNORECASE,
)
_CHALLENGE_ADDRESS = re.compile(
    r"captcha|challenge|/sorry/|/unhuman|/blocked|/verify", re.IGNORECASE
)
_HINTS = {
    "login_required": "Log in to the site in the browser that tabwright uses, then try again. "
    "The session mode launch_headed opens a window and keeps its logins.",
    "blocked": "Open the page in the browser that tabwright uses, pass the check by hand, and try "
    "again.",
    "rate_limited": "Wait, then try again more slowly.",
    "not_found": "Check the address.",
    "network": "The site is in trouble. Try again later.",
}


def wall(code: str, message: str, facts: Facts) -> CommandError:
    return CommandError(code, message, _HINTS[code], facts.debug)


def marks_of(facts: Facts) -> tuple[str, ...]:
    """The features that the page shares with walls. Many ordinary pages have them too."""
    marks = {
        "login": facts.password,
        "challenge": facts.challenge,
        "empty": facts.empty,
        "words": _wall_phrase(facts),
        "notice": _notice(facts),
        "reworded": facts.reworded,
    }
    return tuple(name for name, present in marks.items() if present)


def signs_of(facts: Facts) -> set[str]:
    """The login and challenge marks of a page that has little other content."""
    thin = {"login": facts.prose < 800, "challenge": facts.prose < 1200 and facts.links < 40}
    return {mark for mark in marks_of(facts) if thin.get(mark)}


def check_status(status: int, facts: Facts) -> None:
    if status < 400:
        return
    code = {401: "login_required", 403: "blocked", 429: "rate_limited", 451: "blocked"}.get(status)
    if status == 403 and (facts.password or (_wall_phrase(facts) or ("",))[0] == "login_required"):
        code = "login_required"
    elif status in (404, 410):
        code = "not_found"
    elif code is None:
        code = "blocked" if "challenge" in signs_of(facts) else "network"
    raise wall(code, f"{mask_urls(facts.url)} answered with HTTP {status}.", facts)


def check_requests(page: Loaded | Sheet, facts: Facts) -> None:
    """For a page whose data is missing or weak: raise if its own request for data failed."""
    if page.failed_request:
        code = "rate_limited" if page.failed_request == 429 else "network"
        raise wall(code, failed_request(page), facts)


def check_signs(facts: Facts, usual: tuple[str, ...] = ()) -> None:
    """Raise if the page looks like a wall. For pages with no firm data to rule that out."""
    signs = signs_of(facts) - set(usual)
    if "login" in signs:
        raise wall("login_required", "The site shows a login form in place of the page.", facts)
    if "challenge" in signs:
        raise wall("blocked", "The site shows a CAPTCHA or a bot check.", facts)
    for code, notice in wall_phrases.HEADINGS.items():
        for text in (facts.heading, facts.title):
            if facts.prose < 1200 and notice.fullmatch(text):
                raise wall(code, f"The site says {text!r}.", facts)
    if (
        facts.prose < 500
        and facts.links < 12
        and "words" not in usual
        and (phrase := _wall_phrase(facts))
    ):
        raise wall(phrase[0], f"The site says {phrase[1]!r}.", facts)


def check_notice(facts: Facts, usual: tuple[str, ...]) -> None:
    """Raise if the heading is a notice, however well the rules read the page around it."""
    if "notice" not in usual and (code := _notice(facts)):
        raise wall(code, f"The site says {facts.heading!r}.", facts)


def _notice(facts: Facts) -> str | None:
    heading = facts.heading.replace("\u2019", "'") if facts.prose < 1200 else ""
    return next((code for code, n in wall_phrases.NOTICES.items() if n.fullmatch(heading)), None)


def _wall_phrase(facts: Facts) -> tuple[str, str] | None:
    """The error code and text of a wall phrase on the page, unless the URL has that phrase too."""
    text, asked = f"{facts.title} {facts.excerpt[:300]}", unquote_plus(facts.url).casefold()
    for code, phrase in wall_phrases.PHRASES.items():
        if (found := phrase.search(text.replace("\u2019", "'"))) and found[
            0
        ].casefold() not in asked:
            return code, found[0]
    return None


def check_login_page(facts: Facts) -> None:
    """Raise for a login page, however much text it has. For pages that no example confirms."""
    heading = facts.heading if len(facts.heading) < 30 else ""
    named = wall_phrases.LOGIN.search(f"{facts.title} {heading}") or _is_login_address(facts.url)
    if facts.password and named:
        raise wall("login_required", "This is the site's login page.", facts)


def check_login_redirect(asked: str, facts: Facts) -> None:
    if _moved(asked, facts.url) and (
        "login" in signs_of(facts)
        or (_is_login_address(facts.url) and not _is_login_address(asked))
    ):
        raise wall("login_required", "The site redirected to its login page.", facts)
    here, there = (_CHALLENGE_ADDRESS.search(url.partition("?")[0]) for url in (asked, facts.url))
    if there and not here and facts.prose < 1200:
        raise wall("blocked", "The site redirected to a bot check.", facts)


def check_redirect(asked: str, facts: Facts, lands: str) -> None:
    """Raise if the site redirected to an unrelated page, whose data is not the requested data."""
    check_login_redirect(asked, facts)
    if _is_same_page(asked, facts.url) or (
        lands and parse_pattern(lands).covers(Location.of(facts.url))
    ):
        return
    check_signs(facts)
    raise wall("not_found", f"The site redirected to another page, {mask_urls(facts.url)}.", facts)


def landing_pattern(asked: str, landed: str, many: bool) -> str:
    """The pattern of the landing page if it is unrelated to the URL, as a short link's is."""
    return "" if _is_same_page(asked, landed) else sibling_pattern(landed, many)


def _moved(asked: str, landed: str) -> bool:
    here, there = Location.of(asked), Location.of(landed)
    return (here.host, here.segments) != (there.host, there.segments)


def _is_same_page(asked: str, landed: str) -> bool:
    """Whether `landed` is `asked` or a longer form of it, as with a slug or a language added."""
    if asked == landed:
        return True
    here, there = Location.of(asked), Location.of(landed)
    if not here.is_kin(there):
        return False
    wanted, given = (parse_qs(urlsplit(url).query) for url in (asked, landed))
    if any(given.get(name, values) != values for name, values in wanted.items()):
        return False
    if here.segments == there.segments or not here.segments:
        return True
    last = re.escape(here.segments[-1].rsplit(".", 1)[0])
    return bool(re.search(rf"(?<![^\W_]){last}(?![^\W_])", "/".join(there.segments), re.IGNORECASE))


def _is_login_address(url: str) -> bool:
    parts = urlsplit(url)
    return bool(_LOGIN_ADDRESS.search(f"{parts.hostname}{parts.path}"))
