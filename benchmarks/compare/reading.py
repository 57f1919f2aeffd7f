"""Getting data: a trusted member, learning, and many pages at once."""

import asyncio
import json
import statistics
from urllib.parse import urljoin

from bench import check, medians, report, report_faster, timed
from registry import PACKAGES, start_registry

MODULES = ["bisect", "heapq", "shlex", "queue", "textwrap", "tempfile", "random", "pprint"]
READ_MODULE = """() => [{
    module: document.querySelector('h1 code').innerText,
    source: document.querySelector('.body strong + a').innerText}]"""
READ_ITEM = """() => [{
    name: document.querySelector('h1').innerText,
    price: +document.querySelector('.price').innerText.slice(1)}]"""
READ_PACKAGES = """async (count) => {
    const all = () => [...document.querySelectorAll('[data-testid=package-item-list]')];
    while (all().length < count) await new Promise(requestAnimationFrame);
    return all().slice(0, count).map((item) => {
        const [name, description] = item.innerText.split('\\n').filter(Boolean);
        return {name, description};
    })}"""


def item(n):
    return [{"name": f"Item {n}", "price": 100 + n}]


async def _race(bench, url_of, wanted, script, argument=None, rounds=120, **more):
    engine, page = await bench.engine(), await (await bench.playwright()).new_page()
    taught = await engine.call({"target": {"url": url_of(0)}, "examples": wanted(0)[:2], **more})
    check(taught.records, wanted(0))

    async def ours(n):
        return (await engine.call({"target": {"url": url_of(n)}, **more})).records

    async def theirs(n):
        await page.goto(url_of(n))
        return await page.evaluate(script, argument)

    times = await medians(rounds, [ours, theirs], wanted)
    check(
        (await engine.command("member_show", id=taught.member))["members"][0]["status"], "trusted"
    )
    return times


async def replay(bench):
    site = await bench.site()

    def module(n):
        name = MODULES[n % len(MODULES)]
        return [{"module": name, "source": f"Lib/{name}.py"}]

    times = await _race(
        bench, lambda n: f"{site}/library/{module(n)[0]['module']}.html", module, READ_MODULE
    )
    report_faster("replay, a page of Python's documentation", *times, 10)
    times = await _race(bench, lambda n: f"{site}/item/{n}", item, READ_ITEM)
    report_faster("replay, a page of 60 bytes", *times, 10)


async def app(bench):
    url, count = await start_registry(bench), 3  # it draws only the rows that are in view
    times = await _race(
        bench,
        lambda _: url,
        lambda _: PACKAGES[:count],
        READ_PACKAGES,
        count,
        30,
        max_results=count,
    )
    report_faster("replay, Verdaccio's list of packages", *times, 25)


async def learn(bench):
    if not bench.corpus:
        return report("learning a corpus page", "not run: give --corpus")
    port = (await bench.site()).rpartition(":")[2]
    engine, page = await bench.engine(), await (await bench.playwright()).new_page()
    await engine.command("tab_list")
    pairs, cases = [], sorted(bench.corpus.glob("*/*/case.json"))
    for file in cases:
        case = json.loads(file.read_text(encoding="utf-8"))
        path = "search?page_id=1000" if case["many"] else "item/1000"
        url = f"http://{file.parent.name}.localhost:{port}/{path}"
        examples = [{k: v[0] for k, v in labels.items() if v} for labels in case["pages"][0][:2]]
        examples = [e | {"url": urljoin(url, e["url"])} if "url" in e else e for e in examples]
        request = {"target": {"url": url}, "examples": examples, "many": case["many"]}
        ours, result = await timed(engine.call(request))
        await asyncio.sleep(0.2)
        theirs, response = await timed(page.goto(url))
        await asyncio.sleep(0.2)
        check(response.status, 200)
        if result.served_by == "exploration":  # a success has given the examples back
            pairs.append((ours, theirs))
    ours, theirs = map(statistics.median, zip(*pairs, strict=True))
    ratio = statistics.median(a / b for a, b in pairs)
    figures = (
        f"{ours:.0f} ms, Playwright's goto {theirs:.0f} ms: median ratio {ratio:.1f} (target 5)"
    )
    return report(f"learning, {len(pairs)} of {len(cases)} corpus sites", figures, ratio <= 5)


async def batch(bench, tabs=8):
    site, engine, browser = await bench.site(), await bench.engine(), await bench.playwright()
    pages = [await browser.new_page() for _ in range(tabs)]

    async def ours(count):
        urls = (f"{site}/item/{n}" for n in range(count))
        async for outcome in engine.map(urls, {"examples": item(0)}, concurrency=tabs):
            check(outcome.records, item(outcome.index))

    async def theirs(count):
        async def work(page):
            for n in numbers:
                await page.goto(f"{site}/item/{n}")
                check(await page.evaluate(READ_ITEM), item(n))

        numbers = iter(range(count))
        await asyncio.gather(*map(work, pages))

    rates = []
    for side, count in ((ours, 2000), (theirs, 300)):
        await side(40)
        rates.append(1000 * count / (await timed(side(count)))[0])
    ratio = rates[0] / rates[1]
    figures = f"{rates[0]:.0f}, Playwright {rates[1]:.0f}: {ratio:.1f}x (target 10x)"
    report(f"pages a second, in {tabs} tabs", figures, ratio >= 10)
