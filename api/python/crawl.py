"""What `Engine.crawl` returns."""

from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing, closing
from typing import Any, Self

from msgspec.structs import asdict

from tabwright.bulk.crawl.crawler import Crawler
from tabwright.bulk.crawl.frontier import Frontier
from tabwright.bulk.crawl.scope import Scope
from tabwright.messages.request import Outcome, Result


class Crawl:
    """The Outcomes of a crawl, for `async for`. Afterwards, `summary` says what was left out."""

    def __init__(
        self,
        scope: Scope,
        request: dict[str, Any],
        max_pages: int | None,
        run: Callable[[Crawler], AsyncGenerator[tuple[str, Result], None]],
        finish: Callable[[Result], Result[Any]],
    ) -> None:
        self.summary: dict[str, Any] = {}

        async def outcomes() -> AsyncGenerator[Outcome[Any], None]:
            with closing(Frontier(None)) as frontier:
                crawler, index = Crawler(frontier, scope, request, max_pages), 0
                try:
                    async with aclosing(run(crawler)) as pages:
                        async for url, result in pages:
                            yield Outcome(**asdict(finish(result)), input=url, index=index)
                            index += 1
                finally:
                    self.summary.update(crawler.summary())

        self._outcomes = outcomes()

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Outcome[Any]:
        return await anext(self._outcomes)

    async def aclose(self) -> None:
        """Stop it before its end."""
        await self._outcomes.aclose()
