"""One page of a crawl. It is fetched, and rendered too unless that is known to add nothing."""

import sys

import anyio
from anyio import to_thread
from msgspec.structs import replace

from tabwright.core.errors import CommandError
from tabwright.core.masking import mask_urls
from tabwright.extraction.check import walls
from tabwright.extraction.content.reading import check_page, content_of, converted, opened
from tabwright.extraction.driver import PageDriver
from tabwright.extraction.page import OpenPage
from tabwright.extraction.sheet import Facts
from tabwright.messages.base import Value
from tabwright.messages.tab_commands import Read
from tabwright.messages.visit import Link, Visit, Visited

LEAST_SHARE = 0.97
"""A fetched and a rendered page that share so many words differ only in some buttons."""

_ALL = Read(max_chars=sys.maxsize)


class _Seen(Value, frozen=True):
    facts: Facts = Facts("")
    links: list[Link] = []
    digest: str = ""
    html: str = ""
    signature: str = ""
    status: int = 200
    retry_after: str = ""
    is_file: bool = False

    def page(self, content: str) -> Visited:
        facts = self.facts
        return Visited(
            url=facts.url,
            title=facts.title,
            content=content,
            links=self.links,
            canonical=facts.canonical,
            digest=self.digest,
            signature=self.signature,
        )


class _File(Value, frozen=True):
    status: int
    retry_after: str
    content: str = ""
    links: list[Link] = []
    is_index: bool = False
    problem: str = ""


async def visited(open_page: OpenPage, url: str, visit: Visit) -> Visited:
    fetched = None
    if visit.kind != "page" or not visit.render:
        async with open_page("fetch", url) as page:
            await (tab := PageDriver(page)).park(url)
            await page.await_turn(url)
            if visit.kind != "page":
                return await _site_file(tab, url, visit)
            arguments = {"url": url, "content": visit.content}
            if fetched := await tab.invoke_optional(
                "content/visit.js", "fetched", arguments, _Seen
            ):
                await tab.pause_if_asked(url, fetched.status, fetched.retry_after)
    if fetched and fetched.is_file:
        return Visited(url=url, is_file=True)
    # A script may get the browser past a bot check, but not past any other error.
    if fetched and not (fetched.facts.challenge and fetched.signature):
        walls.check_status(fetched.status, fetched.facts)
    if fetched and (not fetched.signature or fetched.signature in visit.plain):
        walls.check_login_redirect(url, fetched.facts)
        check_page(fetched.status, fetched.facts)
        return fetched.page(await _markdown(fetched) if visit.content else "")
    await anyio.sleep(visit.delay if fetched else 0)
    return await _rendered(open_page, url, visit, fetched)


async def _markdown(seen: _Seen) -> str:
    return await to_thread.run_sync(converted, seen.html, "", _ALL, abandon_on_cancel=True)


async def _rendered(open_page: OpenPage, url: str, visit: Visit, fetched: _Seen | None) -> Visited:
    async with open_page("render", url) as page:
        if not visit.is_start:
            await page.confine(url, asks=True)
        facts = await opened(tab := PageDriver(page), url)
        seen = await tab.invoke("content/visit.js", "rendered", None, _Seen)
        try:
            content = (await content_of(tab, facts, _ALL))["content"] if visit.content else ""
        except CommandError as error:
            if error.code != "no_results":
                raise
            content = ""
    if not fetched:
        return seen.page(content)
    has_links = {link.url for link in seen.links} <= {
        fetched.facts.url,
        *(link.url for link in fetched.links),
    }
    has_text = not visit.content or _is_alike(await _markdown(fetched), content)
    is_same = has_links and has_text and seen.facts.url == fetched.facts.url
    # A copy of this page at another address may only be fetched.
    digest = fetched.digest if is_same else seen.digest
    return replace(
        seen.page(content), digest=digest, signature=fetched.signature, needs_rendering=not is_same
    )


def _is_alike(fetched: str, rendered: str) -> bool:
    """Neither lacks words of the other: a script adds some, and a style sheet hides some."""
    one, other = set(fetched.split()), set(rendered.split())
    return len(one & other) >= LEAST_SHARE * len(one | other)


async def _site_file(tab: PageDriver, url: str, visit: Visit) -> Visited:
    arguments = {"url": url, "kind": visit.kind}
    if not (
        file := await tab.invoke_optional("content/site_files.js", "siteFile", arguments, _File)
    ):
        # To a script, a redirect to another origin looks like a site that is down.
        raise CommandError("not_found", f"{mask_urls(url)} could not be fetched.", "")
    await tab.pause_if_asked(url, file.status, file.retry_after)
    if file.status == 429 or file.status >= 500:
        walls.check_status(file.status, Facts(url))
    if file.status >= 400:
        raise CommandError("not_found", f"{mask_urls(url)} answered with HTTP {file.status}.", "")
    return Visited(
        url=url,
        content=file.content,
        links=file.links,
        is_index=file.is_index,
        problem=file.problem,
    )
