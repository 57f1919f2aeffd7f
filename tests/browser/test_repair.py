"""A changed site is repaired within the call, or reported."""

import json
import sqlite3
from contextlib import closing

import pytest
import trio
from catalogue import ASK, BOOKS, TEACH, given, matching, page, part, paths
from loopback import LOGIN, Response, own, records
from paths import FORMATS

import tabwright

pytestmark = pytest.mark.headless_shell


GOODS = {
    1: {"name": "Blue enamel kettle", "price": 24.5, "maker": "Nordhaus"},
    2: {"name": "Brass desk lamp", "price": 89, "maker": "Lumen"},
    3: {"name": "Oak dining table", "price": 1249, "maker": "Werkbank"},
}

OLD = """<title>{name} | Shop</title><div class=top><a class=home href=/>Home</a></div><div class=item>
<h1 class=name>{name}</h1><p class=price>${price}</p><p class=stock>In stock</p>
<dl class=facts><dt>Maker<dd class=maker>{maker}<dt>Delivery<dd class=post>Three days</dl></div>"""
NEW = """<title>{name} | Shop</title><div class=a1><a class=a2 href=/>Home</a></div><section class=a3>
<h2 class=a4>{name}</h2><b class=a5>${price}</b><div class=a6>In stock</div>
<table class=a7><tr><th>Maker<td>{maker}<tr><th>Delivery<td>Three days</table></section>"""
SWAPPED = (
    OLD.replace("class=maker", "class=X")
    .replace("class=post", "class=maker")
    .replace("class=X", "class=post")
)
EMPTIED = (
    "<title>Shop</title><div class=a1><p class=a2>Our shop has moved to the high street.</div>"
)


def build(site, layout, goods=GOODS):
    for number, record in goods.items():
        site[f"/item/{number}"] = layout.format(**record)


@pytest.fixture
async def ask(engine, site):
    build(site, OLD)
    records(await engine.call(site.request("/item/1", examples=[GOODS[1]])))
    return lambda number: engine.call(site.request(f"/item/{number}"))


async def member(engine):
    return own(await engine.command("member_list"))[0]


async def test_a_redesign_is_repaired_once_for_all_callers_and_saved(engine, site, ask):
    build(site, NEW)
    results = []

    async def call():
        results.append(await ask(2))

    async with trio.open_nursery() as callers:
        for _ in range(4):
            callers.start_soon(call)
    assert [records(result) for result in results] == [[GOODS[2]]] * 4
    assert "repair" in {result.served_by for result in results}
    paths(site)
    result = await ask(3)
    assert (records(result), result.served_by, paths(site)) == ([GOODS[3]], "member", ["/item/3"])
    assert [(await member(engine))[key] for key in ("version", "fail_count")] == [2, 0]


async def test_a_selector_that_matches_another_element_is_noticed(site, ask):
    build(site, SWAPPED)
    assert records(await ask(2)) == [GOODS[2]]


@pytest.mark.parametrize(
    "old_price",
    [
        ("<b class=a5>", "<del>${was}</del><b class=a5>"),
        ("</section>", "</section><aside><h3>Last year</h3><p class=price>${was}</p></aside>"),
        ("<b class=a5>", "<span class=price>${was}</span><b class=a5>"),
    ],
    ids=["struck", "elsewhere", "beside"],
)
async def test_an_old_value_that_still_shows_is_not_taken_for_the_new(site, ask, old_price):
    cheaper = {n: r | {"price": r["price"] - 5, "was": r["price"]} for n, r in GOODS.items()}
    build(site, NEW.replace(*old_price), cheaper)
    (record,) = records(await ask(2))
    assert record["name"] == GOODS[2]["name"]
    assert record["price"] in ((84, None) if "span" in old_price[1] else (84,))


async def test_labels_and_shapes_do_when_the_witness_is_gone(site, ask):
    build(site, NEW)
    del site.pages["/item/1"]
    result = await ask(2)
    assert (records(result), result.served_by) == ([GOODS[2]], "repair")
    assert records(await ask(3)) == [GOODS[3]]


async def test_another_template_becomes_a_variant_and_the_first_stays(engine, site, ask):
    site["/item/3"] = NEW.format(**GOODS[3])
    assert records(await ask(3)) == [GOODS[3]]
    for number in (2, 3):
        result = await ask(number)
        assert (records(result), result.served_by) == ([GOODS[number]], "member")
    assert (await member(engine))["version"] == 2


async def test_a_page_of_another_kind_is_no_variant(engine, site, ask):
    site["/item/9"] = "<title>News | Shop</title><h2>We open on Sundays</h2><p>From $5 a visit."
    assert (await ask(9)).reason == "site_changed"
    assert (await member(engine))["version"] == 1


async def test_a_wall_at_the_witness_is_reported_and_not_counted(engine, site, ask):
    site["/item/1"], site["/item/2"] = LOGIN, EMPTIED
    assert (await ask(2)).reason == "login_required"
    assert (await member(engine))["fail_count"] == 0


async def test_what_cannot_be_repaired_degrades_is_explored_again_and_dies(engine, site, ask):
    build(site, EMPTIED)
    statuses = []
    for _ in range(4):
        result = await ask(2)
        assert (result.status, result.reason) == ("fail", "site_changed")
        statuses.append((await member(engine))["status"])
    assert statuses == ["probation", "probation", "degraded", "dead"]


async def test_a_degraded_member_that_exploring_recovers_lives_on(browser, site, ask):
    build(site, EMPTIED)
    async with tabwright.Engine(degrade_after=1) as engine:
        await engine.call(site.request("/item/2"))
        site["/item/2"] = """<table><tr><th>Name<td>Brass desk lamp<tr><th>Price<td>$89
            <tr><th>Manufacturer<td>Lumen</table>"""
        result = await engine.call(site.request("/item/2"))
        assert (records(result), result.served_by) == ([GOODS[2]], "exploration")
        assert [(await member(engine))[key] for key in ("version", "status")] == [2, "probation"]


def table(books):
    cells = "".join(
        f"<tr class=r><td class=c1><b>{b['title']}</b><td class=c2>${b['price']}" for b in books
    )
    return f"<title>Books</title><div class=w><h2 class=h>Books</h2><table class=t>{cells}</table></div>"


@pytest.mark.parametrize("books", [part(1), part(3)], ids=["same", "moved on"])
async def test_a_list_is_repaired(engine, site, books):
    site["/books"] = page(part(1))
    await engine.call(site.request("/books", **TEACH))
    site["/books"] = table(books)
    result = await engine.call(site.request("/books"))
    assert (records(result), result.served_by) == (books, "repair")


async def test_a_live_list_that_has_moved_on_is_no_changed_site(engine, site):
    site["/books"] = page(part(1))
    lesson = [{"x": book["title"], "y": book["price"]} for book in part(1)[:2]]
    await engine.call(site.request("/books", examples=lesson))
    site["/books"] = page(part(3)).replace("<span", "<span class=icon></span><span")
    result = await engine.call(site.request("/books"))
    assert ([r["y"] for r in records(result)], result.served_by) == (
        [b["price"] for b in part(3)],
        "member",
    )


async def test_a_search_whose_parameter_is_renamed_is_found_again(engine, site):
    def serve(name):
        form = f"<form><input type=search name={name}></form>"
        site["/books"] = lambda r: page(matching(given(r, name))[:7], form)

    serve("q")
    await engine.call(site.request("/books", query="frozen", examples=matching("frozen")[:2]))
    serve("term")
    result = await engine.call(site.request("/books", query="distant", **ASK))
    assert (records(result), result.served_by) == (matching("distant"), "repair")


async def test_a_notice_that_a_redesign_left_in_view_is_no_empty_list(engine, site):
    site["/books"] = page(BOOKS[:5], "<p class=hidden>No results</p>")
    await engine.call(site.request("/books", **TEACH))
    site["/books"] = (
        table(BOOKS[:5]) + "<div><div><div><p class=x7>No results</p></div></div></div>"
    )
    assert records(await engine.call(site.request("/books"))) == BOOKS[:5]


async def test_a_member_of_the_first_format_is_repaired_too(browser, site, home):
    home.mkdir()
    dump = (FORMATS / "libraries/format-1.sql").read_text(encoding="utf-8")
    dump = dump.replace("shop.localhost:8000", f"{site.host}:{site.port}")
    with closing(sqlite3.connect(home / "library.db")) as db:
        db.executescript(dump.replace("'shop.localhost'", f"'{site.host}'"))
    layout = "<title>{0} | Shop</title><a href=/>Home</a><div class=a><h2>{0}</h2><b class=c>{1}</b></div>"
    site["/item/1"], site["/item/3"] = (
        layout.format("Blue kettle", "$24.50"),
        layout.format("Pan", "$7.00"),
    )
    async with tabwright.Engine() as engine:
        result = await engine.call(site.request("/item/3"))
    assert (records(result), result.served_by) == ([{"name": "Pan", "price": 7}], "repair")


async def test_five_ways_to_have_no_rows_are_five_outcomes(engine, site):
    script = """fetch('/api' + location.search).then(async (r) => { const text = await r.text();
        if (text[0] == '<') return document.body.innerHTML = text;
        const books = JSON.parse(text); books.length ? draw(books) : document.querySelector('main').append('No results') })"""
    site["/find"] = page(script=script)
    site["/api"] = Response(json.dumps(part(1)))
    await engine.call(site.request("/find", **TEACH))
    outcomes = []
    for reply in ("<div class=g-recaptcha></div>", LOGIN, Response("{}", 500), '[{"tit', "[]"):
        site["/api"] = reply
        result = await engine.call(site.request("/find"))
        outcomes.append(result.reason or result.data["results"])
    assert outcomes == ["blocked", "login_required", "network", "no_results", []]


async def test_results_that_mention_a_captcha_or_offer_a_login_are_no_wall(engine, site):
    found = [
        {"title": title, "price": 3}
        for title in ("Solve the captcha", "验证码 and 安全验证", "Log in")
    ]
    site["/find"] = page(found, before="<header><a href=/login>Log in</a></header>")
    assert records(await engine.call(site.request("/find", examples=found[:2]))) == found
    assert records(await engine.call(site.request("/find?q=captcha"))) == found


async def test_a_field_that_a_redesign_drops_is_not_filled_with_another(ask, site):
    build(site, NEW.replace("<tr><th>Maker<td>{maker}", ""))
    result = await ask(2)
    assert records(result) == [GOODS[2] | {"maker": None}]
    assert [doubt["field"] for doubt in result.doubts] == ["maker"]


async def test_a_page_that_lacks_most_fields_does_not_spoil_the_member(ask, engine, site):
    site["/item/4"] = OLD.partition("<p class=price>")[0].format(name="Chair") + "<p>From $5"
    result = await ask(4)
    assert result.status == "fail" or (records(result)[0]["maker"], bool(result.doubts)) == (
        None,
        True,
    )
    assert records(await ask(2)) == [GOODS[2]]
    assert (await member(engine))["version"] == 1
