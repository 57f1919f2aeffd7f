"""The page that an adapter runs in: a tab that the caller names, or one kept on its domain."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio

from tabwright.actors.runtime import Bus
from tabwright.actors.runtime.tab_lease import LeasedTab, lease_tab
from tabwright.core.deadline import time_left
from tabwright.core.errors import CommandError, invalid, unknown_tab
from tabwright.core.url_patterns import Location, with_scheme
from tabwright.extraction.check import walls
from tabwright.extraction.driver import PageDriver
from tabwright.messages.handwritten import Adapter
from tabwright.messages.tab import Adopt

START_SECONDS = 3
"""What an application gets to start. Nothing shows that it will yet set a token on a timer."""
QUIET_SECONDS = 0.4


@asynccontextmanager
async def adapter_page(
    bus: Bus, session: str, adapter: Adapter, named: str | None, kept_seconds: float
) -> AsyncIterator[LeasedTab]:
    url = with_scheme(adapter.domain) if adapter.domain else "about:blank"
    if named:
        yield await _named_tab(bus, session, named.lower(), adapter, url)
        return
    is_kept = bool(adapter.domain and kept_seconds)
    async with lease_tab(bus, session, "render", url, keeps_page=is_kept) as tab:
        if adapter.domain and not await _is_warm(driver := PageDriver(tab), url, kept_seconds):
            await _open_site(driver, url)
        yield tab


async def _named_tab(bus: Bus, session: str, name: str, adapter: Adapter, url: str) -> LeasedTab:
    if not await bus.ask(session, Adopt(name), time_left()):
        raise unknown_tab(name)
    tab = LeasedTab(bus, f"tab/{name}")
    if not _is_on((await PageDriver(tab).facts()).url, url if adapter.domain else None):
        site = adapter.domain or "a web page"
        raise invalid(f"The tab {name} is not on {site}.", "Open that in it, or leave `tab` out.")
    return tab


def _is_on(shown: str, site: str | None) -> bool:
    return shown.startswith("http") and Location.of(shown).is_kin(Location.of(site or shown))


async def _is_warm(tab: PageDriver, url: str, kept_seconds: float) -> bool:
    """An old page is loaded anew, as an adapter may take its data from the page itself."""
    if not _is_on((await tab.where()).url, url):
        return False
    age = await tab.invoke_optional("dom/front_page.js", "ageOfFrontPage", None, float)
    return age is not None and age < kept_seconds


async def _open_site(tab: PageDriver, url: str) -> None:
    """Load the adapter's front page. An error status is fine, a redirect off the site is not."""
    await tab.load(url, 0, patient=False)
    if await tab.invoke("dom/front_page.js", "hasScripts", None, bool):
        with anyio.move_on_after(time_left() / 2):
            await anyio.sleep(START_SECONDS - QUIET_SECONDS)
            await tab.settle(QUIET_SECONDS, patient=False)
    facts = await tab.facts()
    await tab.invoke("dom/front_page.js", "markFrontPage", None, type(None))
    if not facts.url.startswith("http"):  # Chrome's error page, for an error with no body
        await tab.page.park(url.rstrip("/"))
    elif not _is_on(facts.url, url):
        walls.check_login_redirect(url, facts)
        raise CommandError(
            "member_error",
            f"{Location.of(url).host} redirects to {Location.of(facts.url).host}.",
            "Correct the adapter's `domain`.",
            facts.debug,
        )
