"""The HTTP status of each outcome."""

from tabwright.messages.request import Result

RETRY_SECONDS = 2

MEANINGS = {
    400: "A parameter is unknown or wrong, or `url` is not the member's",
    401: "The token is missing or wrong",
    404: "The site has no such page, row or value",
    413: "The request is too large",
    422: "The site refused what was to be written",
    429: "The site is limiting requests",
    500: "The service failed",
    502: "The site failed or has changed, or a write is unconfirmed",
    503: "The queue is full, there is no browser, or the site wants a login or a check",
    504: "Time ran out",
}

_STATUSES = {
    "invalid_request": 400,
    "not_found": 404,
    "rejected": 422,
    "rate_limited": 429,
    **dict.fromkeys(("no_browser", "login_required", "blocked", "stopped"), 503),
    "timeout": 504,
}


def status_of(result: Result) -> int:
    return _STATUSES.get(result.reason, 502) if result.reason else 200


def retry_after(result: Result, pause_seconds: float) -> float | None:
    """None unless the same request may work by itself, after a while."""
    if result.reason in ("rate_limited", "blocked"):
        return pause_seconds
    return RETRY_SECONDS if result.reason in ("no_browser", "stopped") else None
