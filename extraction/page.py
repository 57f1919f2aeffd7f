"""The one protocol through which extraction asks anything of a browser.

The engine implements it with a leased tab. A failure that has a name is a `CommandError`.
"""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from datetime import datetime
from typing import Protocol

from tabwright.messages.demonstration import GuardWrite, WriteProgress
from tabwright.messages.pace import Cause
from tabwright.messages.recipe import Action
from tabwright.messages.tab import Exchange, Loaded, TabKind


class Page(Protocol):
    def now(self) -> datetime:
        """The local time of the call, to the minute. "3 days ago" counts from it."""

    async def load(self, url: str) -> Loaded:
        """Go to a URL, and return when its document has been parsed."""

    async def park(self, origin: str) -> None:
        """Show an empty document of this origin, from which the site's pages can be fetched."""

    async def settle(self, quiet: float, limit: float) -> bool:
        """Wait up to `limit` seconds for `quiet` seconds without a change. False on time-out."""

    async def where(self) -> Loaded:
        """The document that is shown now, and the state of its requests."""

    async def exchanges(self) -> list[Exchange]:
        """The requests since the last `load` that were answered with JSON."""

    async def run(
        self, module: str, function: str, argument: str, frame: tuple[str, ...], shadows: bool
    ) -> str:
        """Call a function of a module that `core.js_linker` links. JSON goes in and comes out.

        `frame` has the selector of each `iframe` on the way to the document. With `shadows`, the
        function must be able to see closed shadow roots.
        """

    async def act(self, action: Action, selector: str | None, text: str) -> None:
        """Give an element real input. `text` is the text, key, option or direction."""

    async def confine(self, url: str, asks: bool) -> None:
        """Block writes, and navigation off this URL's site. With `asks`, the page may POST."""

    async def await_turn(self, url: str) -> None:
        """Return when the site's pace allows one more request."""

    async def pause_site(self, url: str, cause: Cause, retry_after: str) -> None:
        """Pause all requests to the site for a while, as its response has asked."""


class WritingPage(Page, Protocol):
    async def guard_write(self, guard: GuardWrite) -> None:
        """Stop these requests, until they are allowed. Each then passes once."""

    async def allow_write(self, is_allowed: bool) -> WriteProgress:
        """Also says what has become of the write so far."""


OpenPage = Callable[[TabKind, str], AbstractAsyncContextManager[Page]]
"""Gives a page for fetching or for rendering a URL, for the length of a block."""
