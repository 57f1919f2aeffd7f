"""One crawl by a peer: `crawlers.py NAME START PREFIX CHROMIUM FLAG`, in the peers' environment.

It prints the seconds, from after its imports, and the addresses whose text it got. Each has eight
pages in flight, and no delay between them.
"""

import asyncio
import json
import os
import re
import sys
import time
from functools import partialmethod

NAME, START, PREFIX, CHROMIUM, LOOPBACK_ONLY = sys.argv[1:]
AT_ONCE, IS_ROOT = 8, os.geteuid() == 0
texts = {}


def by_crawl4ai():
    from crawl4ai import AsyncWebCrawler, BrowserConfig, CacheMode, CrawlerRunConfig
    from crawl4ai.deep_crawling import BFSDeepCrawlStrategy, FilterChain, URLPatternFilter
    from playwright.async_api import BrowserType

    async def crawl():
        strategy = BFSDeepCrawlStrategy(99, FilterChain([URLPatternFilter(f"*{PREFIX}*")]))
        config = CrawlerRunConfig(
            deep_crawl_strategy=strategy,
            cache_mode=CacheMode.BYPASS,
            semaphore_count=AT_ONCE,
            mean_delay=0,
            max_range=0,
            verbose=False,
        )
        browser = BrowserConfig(extra_args=[LOOPBACK_ONLY], verbose=False)
        async with AsyncWebCrawler(config=browser) as crawler:
            texts.update({page.url: page.markdown for page in await crawler.arun(START, config)})

    # It has no setting for which Chromium to start.
    BrowserType.launch = partialmethod(BrowserType.launch, executable_path=CHROMIUM)
    yield
    asyncio.run(crawl())


def by_crawlee():
    from crawlee import ConcurrencySettings
    from crawlee.crawlers import PlaywrightCrawler

    async def read(context):
        texts[context.request.url] = await context.page.inner_text("body")
        await context.enqueue_links(include=[re.compile(f".*{PREFIX}")], strategy="same-origin")

    async def crawl():
        launch = {
            "executable_path": CHROMIUM,
            "args": [LOOPBACK_ONLY],
            "chromium_sandbox": not IS_ROOT,
        }
        at_once = ConcurrencySettings(AT_ONCE, AT_ONCE, desired_concurrency=AT_ONCE)
        await PlaywrightCrawler(
            request_handler=read, browser_launch_options=launch, concurrency_settings=at_once
        ).run([START])

    yield
    asyncio.run(crawl())


def by_scrapy():
    from scrapy import Spider
    from scrapy.crawler import CrawlerProcess
    from scrapy.linkextractors import LinkExtractor

    class Site(Spider):
        name, start_urls = "site", (START,)

        def parse(self, response):
            texts[response.url] = response.xpath("string(//body)").get()
            yield from response.follow_all(
                LinkExtractor(allow=f"{START.split('/')[2]}{PREFIX}").extract_links(response)
            )

    yield
    # Its cookie jar would download the list of public suffixes.
    off = dict.fromkeys(("COOKIES_ENABLED", "TELNETCONSOLE_ENABLED", "LOG_ENABLED"), False)
    process = CrawlerProcess(off | {"CONCURRENT_REQUESTS_PER_DOMAIN": AT_ONCE, "DOWNLOAD_DELAY": 0})
    process.crawl(Site)
    process.start()


steps = {"crawl4ai": by_crawl4ai, "Crawlee": by_crawlee, "Scrapy": by_scrapy}[NAME]()
next(steps)
began = time.perf_counter()
next(steps, None)
print(json.dumps([time.perf_counter() - began, [url for url, text in texts.items() if text]]))
