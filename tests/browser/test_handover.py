"""A wall is handed to the person in a tab, also where the browser has no window."""

import re

import browsers
import trio
from loopback import LOGIN, Response, records

import tabwright
from tabwright.actors.dispatcher import wall_tabs
from tabwright.actors.system.root import running
from tabwright.core.settings_loader import load_settings


def tab_of(result):
    return re.search(r"`tabwright view --tab (\w+)", result.hint)[1]


async def test_callers_share_a_tab_that_another_engine_can_log_in_through(taught, shop, browser):
    lamp, results = shop.pages["/item/2"], []
    shop["/item/2"] = lambda request: lamp if request.headers["Cookie"] else LOGIN
    shop["/enter"] = Response("<h1>Hello</h1>", headers={"Set-Cookie": "in=1"})

    async def call():
        results.append(await taught.call(shop.request("/item/2")))
        return results[-1]

    async with trio.open_nursery() as calls:
        for _ in range(3):
            calls.start_soon(call)
    (first,) = {tab_of(result) for result in results}
    assert f"`tabwright view --tab {first} --port {browser}`" in results[0].hint
    async with tabwright.Engine() as other:
        await other.tab(first).close()
        second = tab_of(await call())
        await other.command("open", tab=second, url=shop.url("/enter"))
        assert records(await call())
        shop["/item/2"] = LOGIN
        assert tab_of(await call()) not in (first, second)


async def test_the_oldest_tab_makes_room_and_the_daemon_needs_no_port(browser, site, monkeypatch):
    monkeypatch.setattr(wall_tabs, "TABS_KEPT", 1)
    site["/in"] = Response(LOGIN, 403)
    urls = [f"http://{host}:{site.port}/in" for host in (site.host, "127.0.0.1")]
    async with running(load_settings(None, None, {}), in_daemon=True) as system:
        for url in urls:
            result = await system.call({"target": {"url": url}})
            assert f"`tabwright view --tab {tab_of(result)}`" in result.hint
            assert [page for page in browsers.pages(browser) if page in urls] == [url]
