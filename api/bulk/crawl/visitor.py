"""Asks an engine for a crawl's pages, as politely as robots.txt says and as cheaply as will do."""

from collections import Counter
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import anyio
import msgspec

from tabwright.bulk.inputs import Plain, url_of
from tabwright.bulk.retries import Retrier
from tabwright.core.errors import CommandError, Trait, has_trait
from tabwright.core.url_patterns import origin_of
from tabwright.messages.request import Result, error_of
from tabwright.messages.visit import Visit, Visited

if TYPE_CHECKING:
    from protego import Protego

AGENT = "tabwright"
PROOFS = 3
"""How many pages with a signature must render as they were fetched, before the rest are not."""
FIRST_PAGES_SECONDS = 5
AUDIT_EVERY = 200
SIGNATURES_KEPT = 200
RENDER_AFTER, FETCH_EVERY = 5, 20
"""After so many pages in a row needed rendering, only one in so many is fetched first."""


@dataclass
class _Origin:
    robots: "Protego | None" = None
    delay: float = 0
    turn: anyio.Lock = field(default_factory=anyio.Lock)
    free_at: float = 0


class Visitor(Retrier):
    def __init__(self, retrier: Retrier, options: Plain, obeys_robots: bool) -> None:
        """`options` has the `session` and `timeout` of every request."""
        super().__init__(retrier.retries)
        self._retrier, self._options, self._obeys = retrier, options, obeys_robots
        self._origins: dict[str, _Origin] = {}
        self._proofs: Counter[str] = Counter()
        """By signature. It is below 0 for one that needs rendering."""
        self._visits = self._answers = self._rendered_in_a_row = 0
        self._has_tried = anyio.Event()

    def is_transient(self, result: Result) -> bool:
        return self._retrier.is_transient(result)

    async def may_have_written(self, request: Plain, result: Result) -> bool:
        return "visit" not in request and await self._retrier.may_have_written(request, result)

    async def once(self, request: Plain) -> Result:
        origin = self._origins.get(origin_of(url_of(request)))
        if not (origin and origin.delay):
            return await self._ask(request, 0)
        async with origin.turn:
            await anyio.sleep_until(origin.free_at)
            try:
                return await self._ask(request, origin.delay)
            finally:
                origin.free_at = anyio.current_time() + origin.delay

    async def _ask(self, request: Plain, delay: float) -> Result:
        if "visit" not in request or request["visit"]["kind"] != "page":
            return await self._retrier.once(self._options | request)
        self._visits += 1
        # The first few may well show that the rest need no rendering.
        if self._visits > PROOFS + 1 and not self._has_tried.is_set():
            with anyio.move_on_after(FIRST_PAGES_SECONDS):
                await self._has_tried.wait()
            self._has_tried.set()
        plain = [own for own, proofs in self._proofs.items() if proofs >= PROOFS]
        how = {
            "plain": plain if self._visits % AUDIT_EVERY else [],
            "render": self._rendered_in_a_row >= RENDER_AFTER and self._visits % FETCH_EVERY > 0,
            "delay": delay,
        }
        result = await self._retrier.once(
            self._options | request | {"visit": request["visit"] | how}
        )
        self._answers += 1
        if self._answers > PROOFS:
            self._has_tried.set()
        if result.data and not how["render"]:
            self._learn(result.records[0]["signature"], result.records[0]["needs_rendering"])
        return result

    def _learn(self, signature: str, needs_rendering: bool | None) -> None:
        self._rendered_in_a_row = self._rendered_in_a_row + 1 if needs_rendering else 0
        if needs_rendering is not None and self._proofs[signature] >= 0:
            self._proofs[signature] = -1 if needs_rendering else self._proofs[signature] + 1
        if len(self._proofs) > 2 * SIGNATURES_KEPT:
            # What is known to need rendering must never be proved plain later.
            for forgotten, proofs in self._proofs.most_common()[SIGNATURES_KEPT:]:
                if proofs >= 0:
                    del self._proofs[forgotten]

    async def robots_for(self, url: str) -> "Protego":
        """Raises `CommandError` if the site is too troubled to say: RFC 9309 then forbids all."""
        from protego import Protego

        origin = self._origins.setdefault(origin_of(url), _Origin())
        if origin.robots is None:
            result = await self.answer(
                request_for(f"{origin_of(url)}/robots.txt", Visit(kind="robots"))
            )
            if result.reason not in (None, "not_found") and (
                self._obeys or has_trait(result.reason, Trait.BROWSER_GONE)
            ):
                error = error_of(result)
                hint = (
                    error.hint
                    if has_trait(error.code, Trait.BROWSER_GONE)
                    else "Try again later, or turn `robots` off."
                )
                raise CommandError(
                    error.code, f"robots.txt could not be read. {error.message}", hint
                )
            origin.robots = Protego.parse(page_of(result).content if result.data else "")
            origin.delay = (self._obeys and origin.robots.crawl_delay(AGENT)) or 0
            origin.free_at = anyio.current_time() + origin.delay
        return origin.robots

    async def is_allowed(self, url: str) -> bool:
        return not self._obeys or (await self.robots_for(url)).can_fetch(url, AGENT)


def request_for(url: str, visit: Visit) -> Plain:
    return {"target": {"url": url}, "visit": msgspec.to_builtins(visit)}


def page_of(result: Result) -> Visited:
    return msgspec.convert(result.records[0], Visited)
