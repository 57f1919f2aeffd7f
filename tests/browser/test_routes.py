"""Fetching where that equals the rendered page, and rendering where it does not."""

import json
import time
from base64 import b64encode

import pytest
from loopback import KETTLE, LAMP, LOGIN, Response, own, product, records


async def route(engine):
    (member,) = own(await engine.command("member_list"))
    return member["route"]


def scripted(name, price, when="run()"):
    """A page that holds placeholders until its script has fetched the real values."""
    script = f"""<script>async function run() {{
      const price = await (await fetch("/price?{price}")).text();
      document.querySelector("h1").textContent = {json.dumps(name)};
      document.querySelector(".price").textContent = "$" + price;
    }} {when}</script>"""
    return product("Loading", "$0.00", script)


async def test_a_plain_page_costs_the_site_one_request_and_runs_none_of_its_scripts(
    learn, engine, site
):
    extra = "<img src=/picture><script>fetch('/beacon')</script>"
    await learn(
        product("Blue kettle", "$24.50", extra), KETTLE, product("Desk lamp", "$1,089", extra)
    )
    site.requests.clear()
    assert records(await engine.call(site.request("/page/2"))) == [LAMP]
    assert await route(engine) == "fetch"
    assert [r.path for r in site.requests if r.path not in ("/favicon.ico",)] == ["/page/2"]


@pytest.mark.parametrize("when", ["run()", "setTimeout(run, 700)"])
async def test_a_page_that_its_scripts_fill_in_is_rendered_and_waited_for(
    learn, engine, site, when
):
    site["/price"] = lambda request: time.sleep(0.2) or request.path.partition("?")[2]
    result = await learn(
        scripted("Blue kettle", 24.5, when), KETTLE, scripted("Desk lamp", 1089, when)
    )
    assert records(result) == [LAMP]
    assert await route(engine) == "render"


async def test_a_placeholder_that_is_never_filled_in_is_not_data(learn, site):
    site["/price"] = "24.5"
    result = await learn(scripted("Blue kettle", 24.5), KETTLE, scripted("Desk lamp", 1, when=""))
    assert (result.status, result.reason) == ("fail", "site_changed")


async def test_rows_that_a_script_adds_to_the_served_ones_are_included(learn):
    def page(*names):
        add = f"list.insertAdjacentHTML('beforeend', '<li>{names[2]}')"
        return f"<ul id=list><li>{names[0]}<li>{names[1]}</ul><script>{add}</script>"

    result = await learn(
        page("Ann", "Bob", "Cy"), [{"n": "Ann"}, {"n": "Bob"}], page("Di", "Ed", "Flo")
    )
    assert records(result) == [{"n": "Di"}, {"n": "Ed"}, {"n": "Flo"}]


async def test_a_sibling_that_needs_its_scripts_is_rendered_after_all(taught, shop):
    shop["/item/3"] = (
        f"<script>document.write({json.dumps(product('Desk lamp', '$1,089'))})</script>"
    )
    assert records(await taught.call(shop.request("/item/3"))) == [LAMP]


@pytest.mark.parametrize(
    ("encoding", "header", "meta"),
    [
        ("gbk", "; charset=gbk", ""),
        ("shift_jis", "", "<meta charset=shift_jis>"),
        ("utf-16", "", ""),
    ],
)
async def test_a_fetched_page_is_decoded_as_a_browser_would(learn, engine, encoding, header, meta):
    def page(name):
        return Response(
            (meta + product(name, "5")).encode(encoding),
            200,
            {"Content-Type": f"text/html{header}"},
        )

    assert records(await learn(page("水仙"), {"name": "水仙"}, page("牡丹"))) == [{"name": "牡丹"}]
    assert await route(engine) == "fetch"


async def test_a_strict_content_policy_does_not_stop_fetching(learn, engine):
    policy = {"Content-Security-Policy": "default-src 'none'; require-trusted-types-for 'script'"}
    first = Response(product("Blue kettle", "$24.50"), headers=policy)
    second = Response(product("Desk lamp", "$1,089"), headers=policy)
    assert records(await learn(first, KETTLE, second)) == [LAMP]
    assert await route(engine) == "fetch"


@pytest.mark.parametrize("rendered", [False, True])
async def test_a_page_is_never_taken_from_the_cache(learn, engine, site, rendered):
    def page(name, price):
        html = product(name, price)
        html = (
            f"<script>document.write(atob('{b64encode(html.encode()).decode()}'))</script>"
            if rendered
            else html
        )
        return Response(html, headers={"Cache-Control": "max-age=3600"})

    await learn(page("Blue kettle", "$24.50"), KETTLE, page("Desk lamp", "$5.00"))
    site["/page/2"] = page("Desk lamp", "$1,089")
    assert records(await engine.call(site.request("/page/2"))) == [LAMP]


async def test_fetching_carries_the_browsers_cookies_and_stores_none(engine, site, home):
    cookie = {"Set-Cookie": "sid=hunter2hunter2; Path=/; HttpOnly; SameSite=Strict"}
    site["/item/1"] = Response(product("Blue kettle", "$24.50"), headers=cookie)
    site["/item/2"] = lambda r: product("Desk lamp", "$1,089") if r.headers["Cookie"] else LOGIN
    await engine.call(site.request("/item/1?access_token=hunter2hunter2", examples=[KETTLE]))
    assert records(await engine.call(site.request("/item/2?sid=hunter2hunter2"))) == [LAMP]
    assert len(site.visits("/item/2?sid=hunter2hunter2")) == 1
    assert not any(b"hunter2" in file.read_bytes() for file in home.glob("library.db*"))


async def test_a_page_cannot_tamper_with_its_reading_or_hold_it_up(learn):
    tricks = """<div id=tabwright></div><script>alert("Hello"); onbeforeunload = () => "Stay";
    JSON.stringify = Element.prototype.querySelectorAll = () => { throw 1 };
    console.log("\\ud800"); document.title = "\\udc00";
    document.querySelector(".price").textContent = "$%s"</script>"""
    result = await learn(
        product("Blue kettle", "", tricks % 24.5), KETTLE, product("Desk lamp", "", tricks % 1089)
    )
    assert records(result) == [LAMP]


async def test_a_service_worker_that_claims_the_parked_tab_gives_no_stale_page(taught, shop):
    stale = json.dumps(product("Old lamp", "$1.00"))
    worker = f"""onactivate = () => clients.claim();
      onfetch = (e) => e.respondWith(new Response({stale}, {{headers: {{"Content-Type": "text/html"}}}}))"""
    shop["/worker.js"] = Response(worker, headers={"Content-Type": "text/javascript"})
    tab = await taught.open(shop.url("/item/1"))
    await tab.eval(
        """navigator.serviceWorker.register("/worker.js");
        new Promise((claimed) => navigator.serviceWorker.oncontrollerchange = () => claimed())"""
    )
    assert "Old lamp" in (await tab.eval("fetch('/item/2').then((r) => r.text())"))["result"]
    for _ in range(2):
        assert records(await taught.call(shop.request("/item/2"))) == [LAMP]


async def test_a_sibling_in_an_undeclared_charset_is_read_as_the_browser_shows_it(learn, engine):
    def page(name):
        return Response(product(name, "5").encode("cp1252"), 200, {"Content-Type": "text/html"})

    result = await learn(page("Kettle"), {"name": "Kettle"}, page("Crème brûlée à la française"))
    assert records(result) == [{"name": "Crème brûlée à la française"}]
    assert await route(engine) == "fetch"


@pytest.mark.parametrize(("media", "body"), [("application/json", "{}"), ("text/html", "")])
async def test_an_error_that_is_no_page_is_still_named(taught, shop, media, body):
    shop["/item/3"] = Response(body, 404, {"Content-Type": media})
    result = await taught.call(shop.request("/item/3"))
    assert (result.reason, result.debug["body_excerpt"]) == ("not_found", body)
    assert len(shop.visits("/item/3")) == 1
