"""Teaches one page and reads its siblings, with `tabwright.extraction` alone."""

from contextlib import asynccontextmanager

import trio
from cdp_page import pages_of
from saved_pages import NO_SESSION, Lesson, learn

from tabwright.core.errors import CommandError
from tabwright.extraction.replay import Replay
from tabwright.messages.work import Run


def page(body, head=""):
    menu = "<header><nav><a href=/>Start</a> <a href=/help>Help</a></nav></header>"
    return (
        f"<!doctype html><title>Fernhill</title>{head}{menu}<main>{body}</main><footer>Since 1962"
    )


class Reader:
    """Keeps what each run finds out, as a library does."""

    def __init__(self, open_page, site, recipe):
        self._open_page, self._site, self.recipe = open_page, site, recipe
        self._number = 1
        self.renders = 0

    async def read(self, html, limit=None):
        """The answer for a new sibling page, or the reason that it fails with."""
        self._number += 1
        self._site[path := f"/stock/{self._number}"] = html
        return await self.read_path(path, limit)

    async def read_path(self, path, limit=None):
        run = Run(NO_SESSION, self.recipe, self._site.url(path), limit=limit)
        try:
            answer = await Replay(self._counting, run, lambda *_: None, audit_seconds=600).answer()
        except CommandError as error:
            return error.code
        self.recipe = answer.revised or self.recipe
        return answer

    def _counting(self, kind, url):
        self.renders += kind == "render"
        return self._open_page(kind, url)


@asynccontextmanager
async def taught(browser, site, html, *examples, path="/stock/1"):
    site[path] = html
    with trio.fail_after(180):
        async with pages_of(browser) as open_page:
            lesson = Lesson("", list(examples))
            yield Reader(open_page, site, await learn(open_page, lesson, site.url(path)))


def codes(answer):
    return sorted({doubt.code for doubt in answer.doubts})
