"""Reads pages of the same kind that a page links to. One that fails is passed over."""

from collections.abc import Iterator
from contextlib import contextmanager

import anyio
from msgspec.structs import replace

from tabwright.core.deadline import time_left
from tabwright.core.errors import CommandError, Trait, has_trait
from tabwright.extraction.driver import PageDriver
from tabwright.messages.base import Value
from tabwright.messages.tab import OWN_REQUEST
from tabwright.messages.work import Finding

SECONDS_EACH = 4


class _Reply(Value, frozen=True):
    status: int
    retry_after: str


async def with_siblings(tab: PageDriver, finding: Finding, count: int) -> Finding:
    """Names the pages on which the self-test is to try the rules. A list's rows do that for it."""
    recipe = finding.recipe
    if recipe.template.records or recipe.steps or finding.samples[0].query:
        return finding
    with at_no_cost():
        return replace(finding, siblings=await _links(tab, count))
    return finding


async def read_linked_siblings(tab: PageDriver, count: int) -> bool:
    """False if the page links to none."""
    await read_siblings(tab, links := await _links(tab, count))
    return bool(links)


async def _links(tab: PageDriver, count: int) -> tuple[str, ...]:
    if not count or tab.frame:
        return ()
    arguments = {"count": count, "shadows": tab.shadows}
    return await tab.invoke("learn/siblings.js", "siblingLinks", arguments, tuple[str, ...])


async def read_siblings(tab: PageDriver, urls: tuple[str, ...]) -> None:
    """After this, guesses about the tab's page know which of its texts the siblings have too."""
    for url in urls:
        with at_no_cost():
            await tab.page.await_turn(url)
            arguments = {"url": url, "mark": OWN_REQUEST}
            if reply := await tab.invoke_optional(
                "learn/siblings.js", "readSibling", arguments, _Reply
            ):
                await tab.pause_if_asked(url, reply.status, reply.retry_after)


@contextmanager
def at_no_cost() -> Iterator[None]:
    """Leaves the block if it fails or is slow."""
    with anyio.move_on_after(min(SECONDS_EACH, time_left() / 5)):
        try:
            yield
        except CommandError as error:
            if has_trait(error.code, Trait.BROWSER_GONE):
                raise
