"""Each way to fail has its own status and reason, a hint, and leaves nothing behind."""

import browsers
import pytest
import trio
from loopback import KETTLE, LAMP, LOGIN, Response, own, product, records, redirect

import tabwright

URL = {"target": {"url": "http://127.0.0.1:1/"}}

MALFORMED = {
    "not a mapping": ("get me data", "Expected `object`"),
    "empty": ({}, "names no page"),
    "misspelt key": (URL | {"feilds": []}, "feilds"),
    "wrong type": (URL | {"fields": "title"}, "$.fields"),
    "not data": (URL | {"text": object()}, "malformed"),
    "half a character": (URL | {"text": "\ud800"}, "malformed"),
    "file": ({"target": {"url": "file:///etc/hostname"}}, "http or https"),
    "script": ({"target": {"url": "javascript:alert(1)"}}, "http or https"),
    "no scheme": ({"target": {"url": "example.org/page"}}, "http or https"),
    "no host": ({"target": {"url": "http:///page"}}, "host"),
    "two hosts": ({"target": {"url": "http://a.localhost\\@b.localhost/"}}, "host"),
    "bad port": ({"target": {"url": "http://a.localhost:99999/"}}, "not a URL"),
    "examples on a file": (
        URL | {"examples": [KETTLE], "examples_url": "file:///x"},
        "examples_url",
    ),
    "bad schema": (URL | {"schema": {"type": "thing"}}, "JSON Schema"),
    "schema of a list": (URL | {"schema": {"type": "array"}}, "one record"),
    "remote $ref": (
        URL | {"schema": {"properties": {"a": {"$ref": "http://127.0.0.1:1/s"}}}},
        "$ref",
    ),
    "dangling $dynamicRef": (
        URL | {"schema": {"properties": {"a": {"$dynamicRef": "#x"}}}},
        "$ref",
    ),
    "draft 3": (
        URL | {"schema": {"$schema": "http://json-schema.org/draft-03/schema#", "required": True}},
        "schema",
    ),
    "endless $ref": (URL | {"schema": {"$ref": "#"}}, "without end"),
    "example against schema": (
        URL | {"schema": {"properties": {"n": {"type": "number"}}}, "examples": [{"n": "many"}]},
        "does not fit",
    ),
    "blank example": (URL | {"examples": [{"name": " "}]}, "no values"),
    "one record, two examples": (URL | {"examples": [KETTLE, LAMP], "many": False}, "`many`"),
    "zero results": (URL | {"max_results": 0}, "max_results"),
    "unknown mode": (URL | {"session": {"mode": "magic"}}, "session.mode"),
    "unknown member": ({"member": "nobody"}, "no member"),
    "huge": (URL | {"text": "x" * 2**20}, "1 MiB"),
}


@pytest.mark.parametrize("case", MALFORMED)
async def test_a_bad_request_is_refused_without_a_browser(case):
    request, cause = MALFORMED[case]
    async with tabwright.Engine(browser="no-such-browser") as engine:
        result = await engine.call(request)
    assert (result.status, result.reason, result.data) == ("fail", "invalid_request", None)
    assert cause in result.error
    assert result.hint


CAPTCHA = "<h1>One more step</h1><form action=/check><div class=g-recaptcha></div></form>"

WALLS = {
    "404": (Response("<h1>Gone fishing</h1>", 404), "not_found"),
    "empty 404": (Response("", 404), "not_found"),
    "soft 404": ("<title>Shop</title><h1 class=product-name>Product not found</h1>", "not_found"),
    "500": (Response(product("Blue kettle", "$24.50"), 500), "network"),
    "429 in words": ("<h1 class=product-name>Too many requests</h1>", "rate_limited"),
    "429": (Response("Slow down", 429), "rate_limited"),
    "403": (Response("No", 403), "blocked"),
    "captcha": (CAPTCHA, "blocked"),
    "check in words": (
        "<h1 class=product-name>安全验证</h1><p>请完成下方验证后继续操作",
        "blocked",
    ),
    "check of no known words": ("<h1>Hetkinen</h1><div data-sitekey=k></div>", "blocked"),
    "redirect to a check": (redirect("/sorry/index"), "blocked"),
    "429 in German": ("<h1>Hoppla</h1><p>Zu viele Anfragen von Ihrer Adresse.", "rate_limited"),
    "maintenance": ("<h1>すみません</h1><p>ただいまメンテナンス中です。", "network"),
    "login by a code": (
        "<h1>Tervetuloa</h1><form class=login-box><input type=tel></form>",
        "login_required",
    ),
    "password prompt": (Response("Who?", 401, {"WWW-Authenticate": "Basic"}), "login_required"),
    "login in place": (LOGIN, "login_required"),
    "redirect to login": (redirect("/account/enter"), "login_required"),
    "login by e-mail first": (redirect("/signin?next=/item/9"), "login_required"),
}


def put_up(wall, shop):
    shop["/item/9"], reason = WALLS[wall]
    shop["/account/enter"], shop["/signin"] = LOGIN, "<h1>Welcome</h1><input type=email>"
    shop["/sorry/index"] = "<h1>Odota</h1>"
    return reason


@pytest.mark.parametrize("wall", WALLS)
async def test_a_wall_met_while_exploring_saves_nothing(engine, shop, wall):
    reason = put_up(wall, shop)
    result = await engine.call(shop.request("/item/9", examples=[KETTLE]))
    assert (result.status, result.reason, result.data) == ("not_implemented", reason, None)
    assert result.hint
    assert "site or this machine" in result.note
    assert result.debug["url"].startswith(shop.origin)
    assert own(await engine.command("member_list")) == []


@pytest.mark.parametrize("wall", WALLS)
async def test_a_wall_met_by_a_member_does_not_count_against_it(taught, shop, wall):
    reason = put_up(wall, shop)
    result = await taught.call(shop.request("/item/9"))
    assert (result.status, result.reason, result.data) == ("fail", reason, None)
    assert result.debug["url"].startswith(shop.origin)
    (member,) = own(await taught.command("member_list"))
    assert (member["id"], member["fail_count"]) == (result.member, 0)


async def test_a_page_that_is_one_form_of_links_is_no_login_page(engine, site):
    login = "<div><input type=password></div>"
    titles = [f"The long and winding title of book number {n}" for n in range(40)]
    links = "".join(f"<li class=book><a href=/b/{n}>{t}</a>" for n, t in enumerate(titles))
    site["/form/all"] = f"<form><ul>{links}</ul>{login}</form>"
    result = await engine.call(site.request("/form/all", fields=["title"], many=True))
    assert [record["title"] for record in records(result)] == titles


async def test_a_login_pages_heading_is_not_a_title(learn):
    result = await learn("<h1>A good book</h1>", {"title": "A good book"}, LOGIN)
    assert result.reason == "login_required"


async def test_a_page_with_its_data_is_no_wall_whatever_else_it_has(taught, shop):
    shop["/item/3"] = product(
        "Desk lamp", "$1,089", f"<p>No captcha here</p>{LOGIN[LOGIN.index('<form') :]}"
    )
    assert records(await taught.call(shop.request("/item/3"))) == [LAMP]


async def test_a_redirect_to_another_product_is_not_this_product(taught, shop):
    shop["/item/3"], shop["/item/2-desk-lamp"] = redirect("/item/1"), shop.pages["/item/2"]
    shop["/item/2"] = redirect("/item/2-desk-lamp")
    assert (await taught.call(shop.request("/item/3"))).reason == "not_found"
    assert records(await taught.call(shop.request("/item/2"))) == [LAMP]


@pytest.mark.parametrize(
    "wrong", [{"price": 99}, {"price": 4.5}, {"name": "Blue kett"}, {"tags": ["Home", "Away"]}]
)
async def test_an_example_that_is_not_on_the_page_is_named(engine, shop, wrong):
    result = await engine.call(shop.request("/item/1", examples=[KETTLE | wrong]))
    assert (result.status, result.reason) == ("fail", "invalid_request")
    assert next(iter(wrong)) in result.error
    assert "Blue kettle" in result.debug["body_excerpt"]
    assert own(await engine.command("member_list")) == []


async def test_a_field_that_cannot_be_told_asks_for_examples_and_offers_some(engine, shop):
    result = await engine.call(shop.request("/item/1", fields=["isbn"]))
    assert (result.status, result.reason) == ("not_implemented", "needs_model")
    assert "examples" in result.hint
    examples = result.outline[0]["examples"]
    assert "Blue kettle" in examples[0].values()
    assert records(await engine.call(shop.request("/item/1", examples=examples))) == examples
    assert "ability was missing" in result.note


async def test_a_recipe_that_fails_its_self_test_is_not_saved(engine, site):
    site["/once"] = lambda _: product(
        "Blue kettle" if len(site.visits("/once")) < 2 else "Pan", "$24.50"
    )
    result = await engine.call(site.request("/once", examples=[KETTLE]))
    assert (result.status, result.reason) == ("not_implemented", "unsupported")
    assert own(await engine.command("member_list")) == []


async def test_a_dead_port(engine):
    url = f"http://me:hunter2@127.0.0.1:{browsers.free_port()}/"
    result = await engine.call({"target": {"url": url}, "examples": [KETTLE]})
    assert (result.status, result.reason) == ("not_implemented", "network")
    assert "ERR_CONNECTION_REFUSED" in result.error
    assert "hunter2" not in repr(result)


async def test_a_site_that_went_down_after_teaching(taught, shop):
    shop.close()
    result = await taught.call(shop.request("/item/2"))
    assert (result.status, result.reason) == ("fail", "network")


async def test_a_file_is_not_downloaded(engine, site):
    site["/report"] = Response(b"PK", headers={"Content-Type": "application/zip"})
    result = await engine.call(site.request("/report", examples=[KETTLE]))
    assert result.reason == "unsupported"
    assert "application/zip" in result.error


async def test_a_silent_server_times_out_and_the_next_call_works(taught, shop):
    shop.stall("/item/3")
    result = await taught.call(shop.request("/item/3", timeout=1))
    assert (result.status, result.reason) == ("fail", "timeout")
    assert records(await taught.call(shop.request("/item/2"))) == [LAMP]


async def test_a_spinning_page_holds_up_no_other_call(taught, shop, site):
    spinning = shop.stall("/begun")
    shop["/spin"] = (
        "<h1>Busy</h1><script>fetch('/begun'); setTimeout(() => { for (;;); }, 50)</script>"
    )
    async with trio.open_nursery() as nursery:
        spin = {
            "target": {"url": f"http://127.0.0.1:{shop.port}/spin"},
            "examples": [{"x": "Never"}],
        }
        nursery.start_soon(taught.call, spin)
        await trio.to_thread.run_sync(spinning.wait, 30)
        assert records(await taught.call(shop.request("/item/2"))) == [LAMP]
        nursery.cancel_scope.cancel()
