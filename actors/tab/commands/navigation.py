"""Navigation, and waiting until the new page has loaded."""

import re
from contextlib import suppress

import anyio
import msgspec

from tabwright import cdp
from tabwright.actors.tab.page.frames import Frame
from tabwright.actors.tab.page.hidden_nodes import reveal_roots
from tabwright.actors.tab.page.refusals import refusal
from tabwright.actors.tab.page.state import PageState
from tabwright.core.deadline import Patience
from tabwright.core.errors import CommandError, invalid
from tabwright.core.masking import mask_urls
from tabwright.core.url_patterns import origin_of, with_scheme
from tabwright.messages.tab import Invoke, Loaded
from tabwright.messages.tab_commands import Login, Reply

LOAD_SECONDS = 5
"""How long to wait for images and other resources, once the document is parsed."""
COMMIT_SECONDS = 5
FOLLOW_SECONDS = 10
POPUP_SECONDS = 2
FRAME_SECONDS = 3


def where(page: PageState) -> Loaded:
    document = page.progress.document
    return Loaded(
        document.url,
        document.status,
        bool(document.awaited),
        document.failed,
        tuple(page.progress.requests),
        document.refusals,
        page.gate.blocked,
        page.progress.retry_after,
        document.failed_url,
    )


def unreachable(url: str, problem: str) -> CommandError:
    return CommandError(
        "network",
        f"{mask_urls(url)} could not be loaded: {problem}.",
        "Check the address, and that the site can be reached from this machine.",
    )


async def load(page: PageState, url: str) -> Loaded:
    progress, before = page.progress, page.progress.document
    page.gate.refused, page.crashed, page.committed = None, False, True
    try:
        reply = await page.channel.send("Page.navigate", url=url)
    except cdp.CdpError as error:
        raise invalid(f"The browser refused {mask_urls(url)}: {error}", "Check it.") from None
    page.catch_up()
    if page.kind == "user" and reply.get("errorText") == "net::ERR_ABORTED":
        # An older Chrome does not say `isDownload`, and only announces the download.
        reply["isDownload"] = reply.get("isDownload") or await page.until(
            lambda: page.announcements.download, 1
        )
    if reply.get("isDownload") and page.kind == "user":
        await page.until(lambda: page.announcements.download, LOAD_SECONDS)
    elif page.gate.refused or reply.get("isDownload"):
        raise CommandError(
            "unsupported",
            f"{mask_urls(url)} is a file ({page.gate.refused or 'a download'}), not a page.",
            "Give the address of a web page.",
        )
    elif problem := reply.get("errorText"):
        if page.gate.blocked:
            raise CommandError(
                "unsupported",
                f"Exploring only reads, on one site, so it stopped {page.gate.blocked}.",
                "Give the address of the page that has the data.",
            )
        if (status := progress.statuses.get(reply.get("loaderId", ""), 0)) >= 400:
            return Loaded(url, status, retry_after=progress.retry_after)
        raise unreachable(url, problem)
    elif "loaderId" in reply:  # else only the fragment changed
        await page.until(lambda: progress.document is not before and progress.document.parsed)
        # That may be the document of an earlier navigation, which was announced late.
        if reply["loaderId"] not in progress.committed:
            await page.until(lambda: reply["loaderId"] in progress.committed, COMMIT_SECONDS)
            await page.until(lambda: progress.document.parsed)
    if url == "about:blank":  # only now, as a page may send something while it is left
        page.gate.release()
    return where(page)


async def settle(page: PageState, quiet: float, limit: float) -> bool:
    progress = page.progress
    with anyio.move_on_after(limit):
        while True:
            await page.until(lambda: progress.document.loaded and not progress.requests)
            before = (progress.document, progress.activity)
            await invoke(page, "extraction/js/dom/stillness.js", "stillFor", str(quiet * 1000))
            page.catch_up()
            if before == (progress.document, progress.activity):
                return True
    return False


async def invoke(page: PageState, module: str, function: str, argument: str) -> str:
    """Call page code. If the page navigates meanwhile, call it again in the new document."""
    while True:
        await page.until(lambda: page.progress.document.parsed)
        top = page.frames.top
        try:
            return await top.world.invoke(module, function, argument)
        except cdp.CdpError as error:
            if not await page.until(lambda: not page.frames.is_current(top), 2):  # noqa: B023
                raise CommandError(
                    "script_failed", f"The page cannot be read: {error}", "Try again."
                ) from None


async def invoke_within(page: PageState, command: Invoke) -> str:
    """Call page code in a frame, or with closed shadow roots revealed.

    The frame may load late or navigate meanwhile, so the call is retried for a while.
    """
    patience = Patience()
    while True:
        await page.until(lambda: page.progress.document.parsed)
        with suppress(cdp.CdpError, cdp.Disconnected):
            frame: Frame | None = page.frames.top
            for selector in command.frame:
                query = {"selector": selector, "strict": False}
                found = frame and await frame.world.call("find.bySelector", query)
                frame = await page.frames.child(frame, found["handle"]) if frame and found else None
            if frame:
                if command.shadows:
                    await reveal_roots(frame.world)
                return await frame.world.invoke(command.module, command.function, command.argument)
        if page.channel.closed:
            raise cdp.Disconnected
        if patience.has_run_out(FRAME_SECONDS):
            raise CommandError(
                "site_changed",
                "The page does not have the frame that held the data.",
                "If the site has changed, teach it again.",
            )
        await anyio.sleep(0.05)


async def open_url(page: PageState, url: str) -> Reply:
    url = with_scheme(url.strip())
    if not re.match(r"(https?|file|about|data|chrome|edge|view-source):", url, re.IGNORECASE):
        raise refusal("invalid_params", f"{mask_urls(url)[:100]!r} is not the address of a page.")
    loaded = await load(page, url)
    return await _arrival(page) | {"status": loaded.status}


async def log_in(page: PageState, command: Login) -> Reply:
    url = with_scheme(command.url.strip()) if command.url else page.progress.document.url
    if not re.match("https?://", url, re.IGNORECASE):
        raise refusal("invalid_params", "Give the address of the page that asks for the password.")
    page.login.offer(url, command.username, command.password)
    try:
        loaded = await load(page, url.partition("#")[0])
    finally:
        page.login.withdraw()
    if loaded.status == 401 and page.login.was_used:
        message = f"{origin_of(url)} refused that user name and password."
        raise CommandError("login_required", message, "Check them, and try again.")
    if loaded.status == 401:
        message = f"{origin_of(url)} asked for no password by HTTP, so none was sent."
        hint = f"Log in at {mask_urls(loaded.url)}, or with the site's own form."
        raise CommandError("login_required", message, hint)
    note = {} if page.login.was_used else {"note": "The site asked for no password."}
    return await _arrival(page) | {"status": loaded.status} | note


async def move_in_history(page: PageState, steps: int) -> Reply:
    """Back, forward or, with no steps, to the same page again."""
    progress, before = page.progress, page.progress.arrivals
    history = await page.channel.send("Page.getNavigationHistory")
    if not 0 <= (index := history["currentIndex"] + steps) < len(history["entries"]):
        raise refusal(
            "no_history", f"There is no page to go {'back' if steps < 0 else 'forward'} to."
        )
    page.crashed, page.committed = False, True
    if steps:
        await page.channel.send(
            "Page.navigateToHistoryEntry", entryId=history["entries"][index]["id"]
        )
    else:
        await page.channel.send("Page.reload")
    await page.until(lambda: progress.arrivals > before and progress.document.parsed)
    if progress.document.error:
        raise unreachable(progress.document.url, progress.document.error)
    return await _arrival(page)


async def _arrival(page: PageState) -> Reply:
    await page.until(lambda: page.progress.document.loaded, LOAD_SECONDS)
    location: Reply = msgspec.json.decode(
        await invoke(page, "actors/tab/js/content.js", "whereabouts", "null")
    )
    return (
        location
        if location["url"].startswith(("http", "about"))
        else location | {"url": page.progress.document.url}
    )


async def await_popup(page: PageState) -> None:
    """If the page has just opened a popup, wait until the session has given it an id."""
    page.catch_up()
    announcements = page.announcements
    if announcements.expects_popup:
        await page.until(lambda: announcements.popup and announcements.popup["tab"], POPUP_SECONDS)


async def follow_up(page: PageState, arrivals: int) -> Reply:
    """After an action: wait for the page or popup that it led to, and say where the tab is now."""
    await await_popup(page)
    progress, announcements = page.progress, page.announcements
    if progress.requested:
        await page.until(lambda: not progress.requested, 0.5)
    if progress.navigating or progress.arrivals > arrivals:
        if not await page.until(
            lambda: not progress.navigating and progress.document.parsed, FOLLOW_SECONDS
        ):
            return {"loading": True}
        if progress.arrivals == arrivals:  # it led to no page, so perhaps to a file
            await page.until(lambda: announcements.download, 0.3)
    if progress.arrivals == arrivals:
        return {}
    document = progress.document
    return {"url": document.url, **({"loadError": document.error} if document.error else {})}
