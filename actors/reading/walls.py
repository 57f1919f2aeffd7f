"""Pages that stand in place of the data: errors, logins, challenges, and redirects elsewhere."""

import re
from urllib.parse import urlsplit

from tabwright.actors.reading.sheet import Facts
from tabwright.messages.errors import CommandError
from tabwright.messages.masking import mask_urls
from tabwright.messages.patterns import Place, parse_pattern, sibling_pattern

_LOGIN_ADDRESS = re.compile(
    r"(?<![a-z-])(log[-_]?[io]n|sign[-_]?in|sso|o?auth2?|authorize|passport)(?![a-z-])",
    re.IGNORECASE,
)
_GONE = re.compile(
    r"\b404\b|not found|no longer (available|exists)|introuvable|nicht gefunden|no encontrad"
    r"|não encontrad|non trovat|niet gevonden|не найден|不存在|未找到|見つかりません",
    re.IGNORECASE,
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


def _wall(code: str, message: str, facts: Facts) -> CommandError:
    return CommandError(code, message, _HINTS[code], facts.debug)


def marks_of(facts: Facts) -> tuple[str, ...]:
    """What the page has that a wall would have too. Many ordinary pages have these."""
    return (*(("login",) if facts.password else ()), *(("challenge",) if facts.challenge else ()))


def signs_of(facts: Facts) -> set[str]:
    """The marks, where the page has little else."""
    thin = {"login": facts.prose < 800, "challenge": facts.prose < 1200 and facts.links < 40}
    return {mark for mark in marks_of(facts) if thin[mark]}


def check_status(status: int, facts: Facts) -> None:
    if status < 400:
        return
    code = {401: "login_required", 403: "blocked", 429: "rate_limited", 451: "blocked"}.get(status)
    if status == 403 and facts.password:
        code = "login_required"
    elif status in (404, 410):
        code = "not_found"
    elif code is None:
        code = "blocked" if "challenge" in signs_of(facts) else "network"
    raise _wall(code, f"{mask_urls(facts.url)} answered with HTTP {status}.", facts)


def check_signs(facts: Facts, usual: tuple[str, ...] = ()) -> None:
    """For a page whose data is missing or weak."""
    signs = signs_of(facts) - set(usual)
    if "login" in signs:
        raise _wall("login_required", "The site shows a login form in place of the page.", facts)
    if "challenge" in signs:
        raise _wall("blocked", "The site shows a CAPTCHA or a bot check.", facts)
    if _GONE.search(f"{facts.title}\n{facts.heading}") and facts.prose < 1200:
        raise _wall("not_found", "The site says that there is no such page.", facts)


def check_login_redirect(asked: str, facts: Facts) -> None:
    if _moved(asked, facts.url) and (
        "login" in signs_of(facts)
        or (_is_login_address(facts.url) and not _is_login_address(asked))
    ):
        raise _wall("login_required", "The site redirected to its login page.", facts)


def check_redirect(asked: str, facts: Facts, lands: str) -> None:
    """Data on the page that a request was sent away to is not that request's data."""
    check_login_redirect(asked, facts)
    if not _moved(asked, facts.url):
        return
    here, there = Place.of(asked), Place.of(facts.url)
    if lands and parse_pattern(lands).covers(there):
        return
    # A fuller address for the same thing, such as one with its slug or a language added.
    last = re.escape(here.segments[-1].rsplit(".", 1)[0]) if here.segments else ""
    if re.search(rf"(?<![^\W_]){last}(?![^\W_])" if last else "", "/".join(there.segments), re.I):
        return
    check_signs(facts)
    raise _wall("not_found", f"The site redirected to another page, {mask_urls(facts.url)}.", facts)


def landing_pattern(asked: str, landed: str, many: bool) -> str:
    return sibling_pattern(landed, many) if _moved(asked, landed) else ""


def _moved(asked: str, landed: str) -> bool:
    return Place.of(asked).segments != Place.of(landed).segments


def _is_login_address(url: str) -> bool:
    parts = urlsplit(url)
    return bool(_LOGIN_ADDRESS.search(f"{parts.hostname}{parts.path}"))
