"""Restricts callers on other machines: they may use the browser, but not the host.

The rules go by the names of parameters, so that they hold for a new command too.
"""

import re
from collections.abc import Awaitable, Callable
from typing import Any

from tabwright.core.errors import CommandError, unknown_tab
from tabwright.core.settings import Settings
from tabwright.core.url_patterns import with_scheme
from tabwright.messages.commands import find_command
from tabwright.messages.tab_commands import Reply

Send = Callable[[str, dict[str, Any]], Awaitable[Reply]]

INSTALLERS = ("member_import", "site_update")
STATE_FILES = ("state_save", "state_load")
PRIVILEGES = ("reveal", "session", "force", "notify")
"""`force` closes the browser on any port, and so chooses one as `session` does. `notify`
would have this machine send data to any address."""
PATHS = ("path", "paths")
REQUESTS = ("request", "learn")

_WHO = "A remote caller"
_TRUST_HINT = "The machine's owner can allow it, with the setting `trust_remote`."
_WEB_OR_BLANK = re.compile(
    r"(blob:)?https?://|about:blank([#?]|$)|(chrome|edge)://(newtab|new-tab-page)/$|$"
)
"""A new tab has the browser's own start page, or no address yet."""


def is_address(method: str, name: str) -> bool:
    """Whether the parameter names a page to open. The `url` of `wait` is only matched against."""
    return name in ("url", "examples_url", "examplesUrl") and method != "wait"


def shows_web(url: str) -> bool:
    return bool(_WEB_OR_BLANK.match(url))


def web_address(given: str, who: str) -> str:
    url = with_scheme(given.strip())
    if url != "about:blank" and not re.match("https?://", url, re.IGNORECASE):
        raise CommandError(
            "forbidden", f"{who} may open only http, https and about:blank.", "Give a web address."
        )
    return url


def restrict(method: str, params: dict[str, Any], settings: Settings) -> dict[str, Any]:
    """The checked parameters. A value of the wrong type is left for the command to refuse."""
    if method in INSTALLERS:
        raise CommandError(
            "forbidden", f"{_WHO} may not install members.", "Do that on the machine itself."
        )
    if method in STATE_FILES:
        raise CommandError(
            "forbidden", f"{_WHO} may not save or load logins.", "Do that on the machine itself."
        )
    try:
        return params if settings.trust_remote else _checked_params(method, params)
    except RecursionError:
        raise CommandError("invalid_params", "That is nested too deeply.", "Send less.") from None


def _checked_params(method: str, params: dict[str, Any]) -> dict[str, Any]:
    """Examples, schemas and arguments are not checked: a `path` or `url` there is site data."""
    admitted = {}
    for name, value in params.items():
        if name in (*PRIVILEGES, *PATHS):
            if value:
                raise CommandError("forbidden", f"{_WHO} may not set `{name}`.", _TRUST_HINT)
            continue  # an empty path would be the daemon's own folder
        if is_address(method, name) and isinstance(value, str):
            web_address(value, _WHO)
        is_nested = name in (*REQUESTS, "target", "follow") and isinstance(value, dict)
        admitted[name] = _checked_params(method, value) if is_nested else value
    return admitted


async def run_restricted(
    send: Send, method: str, params: dict[str, Any], settings: Settings
) -> Reply:
    """Like `restrict`, and also keeps the caller to the default browser's tabs that show the web.

    Otherwise the caller could read a local file through a tab that the owner has open.
    """
    params = restrict(method, params, settings)
    if settings.trust_remote:
        return await send(method, params)
    tab = (getattr(find_command(method).parse(params), "tab", None) or "").lower()
    if method == "tab_list":
        reply = await send(method, params)
        return reply | {"tabs": [each for each in reply["tabs"] if shows_web(each["url"])]}
    if method == "activity":  # a failure's page may be of another browser
        reply = await send(method, params)
        return reply | {"calls": [call | {"debug": None} for call in reply.get("calls", ())]}
    if not tab and method != "stream.start":
        return await send(method, params)
    offered = await _offered_tabs(send)
    tab = tab or next((name for name in offered if offered[name]), "")
    if not tab:
        raise CommandError("unknown_tab", "No tab shows a web page.", "Run 'tabwright tab new'")
    if tab not in offered:
        raise unknown_tab(tab)
    if offered[tab]:
        reply = await send(method, params | {"tab": tab})
        # Check again: the command (such as `back`) or the owner may have navigated the tab since.
        if method == "close" or (await _offered_tabs(send)).get(tab, True):
            return reply
    raise CommandError(
        "forbidden", f"{_WHO} may not use a tab that shows no web page.", _TRUST_HINT
    )


async def _offered_tabs(send: Send) -> dict[str, bool]:
    tabs = (await send("tab_list", {}))["tabs"]
    return {each["tab"]: shows_web(each["url"]) for each in tabs}
