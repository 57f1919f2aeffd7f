"""Reads the page that a tab shows, with its frames, unless it is a wall."""

import re

import anyio
from anyio import to_thread

from tabwright.core.errors import CommandError, Trait, has_trait
from tabwright.core.masking import mask_urls
from tabwright.extraction.check import walls
from tabwright.extraction.driver import PageDriver
from tabwright.extraction.navigate.steps import FRAME_DEPTH
from tabwright.extraction.sheet import Facts
from tabwright.messages.base import Value
from tabwright.messages.tab_commands import Read, Reply

QUIET_SECONDS = 0.3
WAIT_FOR_TEXT_SECONDS = 2
FRAME_SECONDS = 3
FRAMES_READ = 20
THIN = 200
"""A page with less prose than this may be an application that has yet to draw itself."""

_FRAME = re.compile(r'<div data-frame="(\d+)"></div>')


class _Shown(Value, frozen=True):
    html: str
    frames: list[str]
    type: str


async def read_address(tab: PageDriver, url: str, command: Read) -> Reply:
    return await content_of(tab, await opened(tab, url), command)


async def opened(tab: PageDriver, url: str) -> Facts:
    """Loads a page, and waits for its text. A wall is raised."""
    if (loaded := await tab.load(url, QUIET_SECONDS)).status >= 400:
        walls.check_status(loaded.status, await tab.error_page(url))
    tab.shadows = True
    if await tab.invoke("dom/front_page.js", "hasScripts", None, bool):
        while (await tab.facts()).prose < THIN and await tab.has_more(
            WAIT_FOR_TEXT_SECONDS, QUIET_SECONDS
        ):
            pass
    walls.check_login_redirect(url, facts := await tab.facts())
    await _check_walls(tab, facts)
    return facts


async def read_shown(tab: PageDriver, command: Read) -> Reply:
    """With `whole` or a selector, a wall is read like any page: the caller has it open."""
    tab.shadows = True
    facts = await tab.facts()
    if not (command.whole or command.selector):
        await _check_walls(tab, facts)
    return await content_of(tab, facts, command)


def check_page(status: int, facts: Facts) -> None:
    walls.check_status(status, facts)
    walls.check_signs(facts)
    walls.check_login_page(facts)
    walls.check_notice(facts, ())


async def _check_walls(tab: PageDriver, facts: Facts) -> None:
    check_page((loaded := await tab.where()).status, facts)
    if facts.prose < THIN:
        walls.check_requests(loaded, facts)


async def content_of(tab: PageDriver, facts: Facts, command: Read) -> Reply:
    if not (shown := await _shown(tab, (), command.selector)):
        message = f"Nothing that the page shows matches {command.selector!r}."
        raise CommandError("element_not_found", message, "Leave `selector` out.", facts.debug)
    if shown.type == "application/pdf":
        raise CommandError("unsupported", "This is a PDF file.", "Read it with a tool for those.")
    unread: list[str] = []
    html = await _with_frames(tab, (), shown, unread)
    text = await to_thread.run_sync(converted, html, facts.title, command, abandon_on_cancel=True)
    if not text:
        hint = "Open it in a tab, and look at a `screenshot`."
        raise CommandError("no_results", "The page shows no text.", hint, facts.debug)
    end = command.offset + command.max_chars
    reply = {
        "content": text[command.offset : end],
        "title": facts.title,
        "url": mask_urls(facts.url),
    }
    return (
        reply
        | {"truncated": end < len(text), "length": len(text)}
        | ({"nextOffset": end} if end < len(text) else {})
        | ({"note": f"{len(unread)} of the page's frames could not be read."} if unread else {})
    )


def converted(html: str, title: str, command: Read) -> str:
    # Imported late, as their libraries take half a second to load.
    from tabwright.extraction.content.main_content import main_content
    from tabwright.extraction.values import markup

    tree = markup.parsed(html)
    if not (command.whole or command.selector):
        # Plain text cannot set a headline apart, and the reply has it as the title.
        tree = main_content(tree, title if command.format == "text" else "")
    return markup.as_markdown(tree) if command.format == "markdown" else markup.as_text(tree)


async def _shown(tab: PageDriver, frame: tuple[str, ...], selector: str | None) -> _Shown | None:
    tab.frame = frame
    return await tab.invoke_optional("content/shown.js", "shown", {"selector": selector}, _Shown)


async def _with_frames(
    tab: PageDriver, path: tuple[str, ...], shown: _Shown, unread: list[str]
) -> str:
    contents = [""] * len(shown.frames)
    for at, selector in enumerate(shown.frames):
        frame, inner = (*path, selector), None
        if at < FRAMES_READ and len(frame) <= FRAME_DEPTH:
            try:
                with anyio.move_on_after(FRAME_SECONDS):
                    inner = await _shown(tab, frame, None)
            except CommandError as error:
                if has_trait(error.code, Trait.BROWSER_GONE):
                    raise
        if inner:
            contents[at] = f"<div data-frame>{await _with_frames(tab, frame, inner, unread)}</div>"
        else:
            unread.append(selector)
    return _FRAME.sub(lambda mark: contents[int(mark[1])], shown.html)
