"""Drives a `Page`: loads it, waits for it, and calls the functions of `js/` in it."""

from typing import Any, TypeVar

import anyio
import msgspec
from anyio import to_thread
from msgspec.structs import replace

from tabwright.core.deadline import time_left
from tabwright.core.url_patterns import origin_of
from tabwright.extraction.meanings import has_meanings, with_meanings
from tabwright.extraction.page import Page
from tabwright.extraction.sheet import Facts, Sheet
from tabwright.messages.pace import Cause
from tabwright.messages.recipe import Recipe, Template
from tabwright.messages.tab import Loaded

T = TypeVar("T")

SETTLE_SECONDS = 3
"""Some pages never settle. They are read after this long, and again if that was too early."""
PATIENCE_SECONDS = 12


class PageDriver:
    def __init__(self, page: Page) -> None:
        self.page = page
        self._has_loaded = self._settled = False
        self._give_up_at = 0.0
        self.frame: tuple[str, ...] = ()
        """The frame that calls run in. `load` resets it to the top frame."""
        self.shadows = False

    async def invoke(self, module: str, function: str, argument: object, kind: type[T]) -> T:
        encoded = msgspec.json.encode(argument).decode()
        pierce = self.shadows and module != "dom/stillness.js"
        reply = await self.page.run(
            f"extraction/js/{module}", function, encoded, self.frame, pierce
        )
        return msgspec.json.decode(reply, type=kind)

    async def invoke_optional(
        self, module: str, function: str, argument: object, kind: type[T]
    ) -> T | None:
        optional: Any = kind | None
        answer: T | None = await self.invoke(module, function, argument, optional)
        return answer

    async def pause_if_asked(self, url: str, status: int, retry_after: str) -> None:
        """Pause the site if its reply asks for that."""
        if status == 429 or (status == 503 and retry_after):
            cause: Cause = "rate_limited" if status == 429 else "network"
            await self.page.pause_site(url, cause, retry_after)

    async def park(self, url: str) -> None:
        await self.page.park(origin_of(url))

    async def fetch(self, url: str, recipe: Recipe, **options: object) -> Sheet | None:
        """Read a page without rendering it. None if fetching fails, so that it must be rendered."""
        await self.park(url)
        arguments = {
            "url": url,
            "charset": recipe.charset,
            "template": recipe.template,
            "empty": recipe.empty,
            **options,
        }
        await self.page.await_turn(url)
        sheet = await self.invoke_optional("read/sheet.js", "readFetched", arguments, Sheet)
        if sheet:
            await self.pause_if_asked(url, sheet.status, sheet.retry_after)
        return sheet and await self._with_meanings(recipe.template, sheet)

    async def _with_meanings(self, template: Template, sheet: Sheet) -> Sheet:
        if not has_meanings(template):
            return sheet
        now = self.page.now()
        return await to_thread.run_sync(
            with_meanings, template, sheet, sheet.locale, now, abandon_on_cancel=True
        )

    async def load(self, url: str, quiet: float, patient: bool = True) -> Loaded:
        """Go to a page and let it settle. If `patient`, also wait for the data that it asks for."""
        if self._has_loaded and "#" in url:  # otherwise a change of fragment would not reload
            await self.page.load("about:blank")
        self.frame, self.shadows, self._has_loaded = (), False, True
        await self.page.await_turn(url)
        if (loaded := await self.page.load(url)).status < 400:
            loaded = await self.settle(quiet, patient)
        await self.pause_if_asked(url, loaded.failed_request or loaded.status, loaded.retry_after)
        return loaded

    async def settle(self, quiet: float, patient: bool = True) -> Loaded:
        self._give_up_at = anyio.current_time() + PATIENCE_SECONDS
        await self.await_quiet(quiet, SETTLE_SECONDS)
        while (
            (loaded := await self.where()).waiting
            and patient
            and anyio.current_time() < self._give_up_at
        ):
            await self.await_quiet(quiet, 1)
        return loaded

    async def await_quiet(self, quiet: float, limit: float) -> None:
        self._settled = await self.page.settle(quiet, limit)
        if self.frame:
            with anyio.move_on_after(limit):
                await self.invoke("dom/stillness.js", "stillFor", quiet * 1000, type(None))

    async def changes_within(self, seconds: float) -> bool:
        return await self.invoke("dom/stillness.js", "changesWithin", seconds * 1000, bool)

    async def where(self) -> Loaded:
        return await self.page.where()

    async def has_more(self, wait: float, quiet: float) -> bool:
        """Wait up to `wait` seconds for the page to change. If it does, let it settle again."""
        if anyio.current_time() > self._give_up_at:
            return False
        if self._settled:
            changed = await self.changes_within(min(wait, time_left() / 2))
            if not changed and await self.page.settle(0, 0.2):
                return False
        await self.await_quiet(quiet, 1)
        return True

    async def read(self, template: Template, **options: object) -> Sheet:
        sheet = await self.invoke(
            "read/sheet.js", "readRendered", {"template": template, **options}, Sheet
        )
        where = await self.where()
        facts = replace(sheet.facts, url=where.url) if self.frame else sheet.facts
        return replace(
            await self._with_meanings(template, sheet),
            facts=facts,
            status=where.status,
            failed_request=where.failed_request,
            failed_url=where.failed_url,
        )

    async def facts(self) -> Facts:
        facts = await self.invoke("read/sheet.js", "pageFacts", self.shadows, Facts)
        return replace(facts, url=(await self.where()).url) if self.frame else facts

    async def error_page(self, url: str) -> Facts:
        """Facts of the site's error page, or only the URL if Chrome shows its own error page."""
        facts = await self.facts()
        return facts if facts.url.startswith("http") else Facts(url)
