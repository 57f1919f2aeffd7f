"""The work of many calls that the engine itself offers: `follow`, and the command `crawl`."""

from contextlib import aclosing, closing

import msgspec

from tabwright.bulk.crawl.crawler import Crawler
from tabwright.bulk.crawl.frontier import Frontier
from tabwright.bulk.crawl.scope import Scope
from tabwright.bulk.follow import RETRIES, followed
from tabwright.bulk.retries import LocalRetrier
from tabwright.bulk.task_groups import task_group
from tabwright.messages.bulk import Caller
from tabwright.messages.commands import Crawl
from tabwright.messages.request import Request, Result
from tabwright.messages.tab_commands import Reply


async def bulk_work(caller: Caller, order: Request | Crawl) -> Result | Reply:
    return await (
        followed(caller, order) if isinstance(order, Request) else _crawled(caller, order)
    )


async def _crawled(caller: Caller, order: Crawl) -> Reply:
    scope = Scope.checked(
        order.url,
        include=order.include,
        exclude=order.exclude,
        match=order.match,
        depth=order.depth,
    )
    request = {"session": msgspec.to_builtins(order.session), **order.request}
    settings, retrier = caller.settings, LocalRetrier(caller.command, RETRIES)
    pages = []
    with closing(Frontier(None)) as frontier:
        crawler = Crawler(frontier, scope, request, order.max_pages)
        async with (
            task_group() as tasks,
            aclosing(
                crawler.outcomes(retrier, settings, settings.max_tabs, tasks.start_soon)
            ) as outcomes,
        ):
            async for url, result in outcomes:
                pages.append(_brief(url, result, order))
                caller.publish("crawling", pages=len(pages))
        return {"pages": pages, **crawler.summary()}


def _brief(url: str, result: Result, order: Crawl) -> Reply:
    """A model pays for every key."""
    if result.data is None:
        return {"url": url, "reason": result.reason, "error": result.error}
    if order.request:
        return {
            "url": url,
            "records": result.records,
            "complete": result.complete,
            "doubts": result.doubts,
        }
    (page,) = result.records
    content = page["content"]
    return page | {
        "content": content[: order.max_chars],
        "truncated": len(content) > order.max_chars,
    }
