"""One pace for each site. The times are lower bounds, which a slow machine cannot break."""

import itertools
import re
import time

import pytest
import trio
from loopback import KETTLE, LAMP, Response, records

import tabwright
from tabwright.core.pace import pace_of
from tabwright.core.settings import Settings

pytestmark = pytest.mark.headless_shell


async def test_callers_in_two_engines_share_a_sites_pace(taught, shop):
    times, page = [], shop.pages["/item/2"]
    shop["/item/2"] = lambda _: times.append(time.monotonic()) or page
    paced = {"site_paces": {shop.host: 0.4}}
    async with tabwright.Engine(**paced) as one, tabwright.Engine(**paced) as other:
        for engine in (one, other):
            records(await engine.call(shop.request("/item/1")))
        began = time.monotonic()
        async with trio.open_nursery() as calls:
            for engine in (one, other) * 3:
                calls.start_soon(engine.call, shop.request("/item/2"))
    assert len(times) == 6
    assert all(at - began >= 0.4 * n - 0.05 for n, at in zip(itertools.count(), times))


async def test_retry_after_is_waited_out_or_reported(taught, shop):
    async with tabwright.Engine(site_paces={shop.host: 0}) as engine:
        shop["/item/3"] = Response("Slow down", 429, {"Retry-After": 2})
        began = time.monotonic()
        assert (await engine.call(shop.request("/item/3"))).reason == "rate_limited"
        assert records(await engine.call(shop.request("/item/2"))) == [LAMP]
        assert time.monotonic() - began >= 2

        shop["/item/3"] = Response("Slow down", 429, {"Retry-After": 600})
        await engine.call(shop.request("/item/3"))
        shop.requests.clear()
        result = await engine.call(shop.request("/item/2"))
        assert (result.reason, shop.requests) == ("rate_limited", [])
        assert "Try again in" in result.hint
    # Unless it is configured, loopback has no pace and no pause.
    assert records(await taught.call(shop.request("/item/1"))) == [KETTLE]


@pytest.mark.parametrize(
    ("url", "pace"),
    [
        ("https://www.example.org/a", ("example.org", 0.5)),
        ("https://shop.example.co.uk/", ("example.co.uk", 0.5)),
        ("https://api.slow.example/", ("slow.example", 3)),
        ("https://notslow.example/", ("notslow.example", 0.5)),
        ("http://127.0.0.1:8000/", None),
        ("http://[::1]/", None),
        ("about:blank", None),
    ],
)
def test_which_pace_holds(url, pace):
    assert pace_of(Settings(home="", site_paces={"slow.example": 3}), url) == pace


async def test_a_block_stops_every_caller(taught, shop):
    shop["/item/3"] = "<div class=g-recaptcha></div>"
    paced = {"site_paces": {shop.host: 0}}
    async with tabwright.Engine(**paced) as one, tabwright.Engine(**paced) as other:
        assert (await one.call(shop.request("/item/3"))).reason == "blocked"
        shop.requests.clear()
        paused = await other.call(shop.request("/item/2"))
        assert paused.reason == "blocked"
        assert (await other.call(shop.request("/item/2"))).hint == paused.hint
        assert not [request for request in shop.requests if request.path.startswith("/item")]
        tab = other.tab(re.search(r"--tab (\w+)", paused.hint)[1])
        await tab.click(selector="a")
        await tab.wait(text="Desk lamp")
        assert records(await other.call(shop.request("/item/2"))) == [LAMP]


async def test_a_block_that_its_tab_does_not_show_still_pauses_the_site(taught, shop):
    answers, lamp = iter([Response("No", 403)] * 2), shop.pages["/item/2"]
    shop["/item/2"] = lambda _: next(answers, lamp)
    async with tabwright.Engine(site_paces={shop.host: 0}) as engine:
        first, second = [await engine.call(shop.request("/item/2")) for _ in range(2)]
        tab = engine.tab(re.search(r"--tab (\w+)", first.hint)[1])
        await tab.wait(text="Desk lamp")
    assert (second.reason, second.hint) == ("blocked", first.hint)
