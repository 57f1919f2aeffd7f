"""Sibling pages that tempt a recipe to give a plausible wrong answer."""

import time

import pytest
from catalogue import given
from loopback import KETTLE, LAMP, Response, product, records, redirect

pytestmark = pytest.mark.headless_shell


KETTLE_PAGE = product("Blue kettle", "$24.50")


@pytest.mark.parametrize(
    ("taught", "worth", "sibling", "expected"),
    [
        ("$24.50", 24.5, "Sold out. Back in 3 weeks", None),
        ("$24.50", 24.5, "Save $5.00", None),
        ("$24.50", 24.5, "$1.2 million", 1200000),
        ("$24.50", 24.5, "€7.00", None),
        ("$24.50", 24.5, "<span hidden>$0.00</span> Sold out", None),
        ("2 kg", 2, "500 g", None),
        ("2 kg", 2, "1½ kg", 1.5),
        ("45 mins", 45, "1 min", 1),
        ("842 views", 842, "1.2M views", 1200000),
        ("842 views", 842, "3,4 Mio. views", None),
        ("已售1200件", 1200, "已售3千件", 3000),
        ("5 °C", 5, "–12 °C", -12),
    ],
)
async def test_a_number_counts_only_in_its_own_unit_and_role(
    learn, taught, worth, sibling, expected
):
    result = await learn(
        product("Pan", taught), {"name": "Pan", "price": worth}, product("Pot", sibling)
    )
    assert records(result) == [{"name": "Pot", "price": expected}]


@pytest.mark.parametrize(
    "rest",
    [
        "<section class=related><p class=price>$5.00</p></section>",
        "<p class='price d-none'>$0.00</p>",
        "<p class=price style='display:none'>$9.00</p>",
    ],
)
async def test_a_missing_value_is_not_taken_from_elsewhere(learn, rest):
    result = await learn(
        KETTLE_PAGE,
        KETTLE,
        f"<title>Pot | Shop</title><main><h1 class=product-name>Pot</h1>{rest}</main>",
    )
    assert records(result) == [{"name": "Pot", "price": None}]


async def test_metadata_does_not_overrule_the_price_that_is_shown(learn):
    def page(name, shown, told):
        data = f'{{"@type": "Product", "offers": {{"price": {told}}}}}'
        return product(name, shown, f"<script type=application/ld+json>{data}</script>")

    result = await learn(page("Blue kettle", "$24.50", 24.5), KETTLE, page("Pot", "$79.00", 99))
    assert records(result) == [{"name": "Pot", "price": 79}]


JOB = {"name": "Cook", "company": "Acme", "city": "Paris", "kind": "Full-time"}


@pytest.mark.parametrize(
    ("first", "second", "truth"),
    [
        ("<p>Acme · Paris · Full-time", "<p>Beta · Part-time", ("Beta", None, "Part-time")),
        (
            "<p><i>Acme</i><i>Paris</i><i>Full-time</i>",
            "<p><i>Featured</i><i>Beta</i><i>Rome</i><i>Part-time</i>",
            ("Beta", "Rome", "Part-time"),
        ),
        (
            "<p><b>By:</b> Acme<br><b>In:</b> Paris<br><b>As:</b> Full-time",
            "<p><b>By:</b> Beta<br><b>In:</b><br><b>As:</b> Part-time",
            ("Beta", None, "Part-time"),
        ),
        (
            "<p>Acme in Paris as Full-time",
            "<p>Martin Basin in Basel as Casual",
            ("Martin Basin", "Basel", "Casual"),
        ),
    ],
)
async def test_a_value_is_right_or_null_when_its_neighbours_change(learn, first, second, truth):
    result = await learn(f"<h1>Cook</h1>{first}", JOB, f"<h1>Waiter</h1>{second}")
    assert result.reason in (None, "site_changed")
    for record in result.data["results"] if result.data else []:
        for name, right in zip(("company", "city", "kind"), truth, strict=True):
            assert record[name] in (right, None)


async def test_a_list_taught_with_one_item_keeps_later_ones_apart(learn):
    def page(*tags):
        return f"<h1>Post</h1><div class=tags>{''.join(f'<a>{tag}</a>' for tag in tags)}</div>"

    result = await learn(page("python"), {"tags": ["python"]}, page("go", "rust"))
    assert records(result) == [{"tags": ["go", "rust"]}]


def app(number):
    """Its script draws a skeleton, and then fills it in."""
    return f"""<main></main><script>const main = document.querySelector("main");
    main.innerHTML = "<h1>Loading…</h1><p class=price>$0.00</p>";
    fetch("/api/{number}").then(r => r.json()).then(([name, price]) => {{
      main.firstChild.textContent = name; main.lastChild.textContent = "$" + price }})</script>"""


async def test_a_skeleton_is_not_data_when_the_sites_api_fails(learn, site):
    site["/api/1"], site["/api/2"] = '["Blue kettle", 24.5]', Response("", 500)
    assert (await learn(app(1), KETTLE, app(2))).reason == "network"


async def test_a_slow_api_is_waited_for(learn, site):
    site["/api/1"], site["/api/2"] = (
        '["Blue kettle", 24.5]',
        lambda _: time.sleep(3.5) or '["Desk lamp", 1089]',
    )
    assert records(await learn(app(1), KETTLE, app(2))) == [LAMP]


def cards(*names):
    return "".join(f"<div class=card><h3>{name}</h3><b>${len(name)}.00</b></div>" for name in names)


CARDS = [{"name": "Pan", "price": 3}, {"name": "Whisk", "price": 5}]


async def test_a_list_that_says_it_is_empty_is_an_empty_success(learn):
    result = await learn(cards("Pan", "Whisk"), CARDS, "<p>No results found for zzz.</p>")
    assert records(result) == []


async def test_suggestions_under_an_empty_result_are_not_results(learn):
    result = await learn(
        cards("Pan", "Whisk"), CARDS, f"<p>No results found. Try these:</p>{cards('Pot', 'Mug')}"
    )
    assert result.reason == "no_results"


async def test_the_member_that_reads_a_page_whole_beats_one_that_reads_a_part(engine, site):
    site["/shop/kitchen"] = (
        f"<title>Kitchen | Shop</title><h1 class=product-name>Kitchen</h1>{cards('Pan', 'Whisk')}"
    )
    site["/shop/kettle"] = KETTLE_PAGE
    await engine.call(site.request("/shop/kettle", examples=[KETTLE]))
    await engine.call(site.request("/shop/kettle"))
    await engine.call(site.request("/shop/kitchen", examples=CARDS))
    assert records(await engine.call(site.request("/shop/kitchen"))) == CARDS


async def test_a_bare_slug_with_only_a_heading_is_no_product(engine, site):
    site["/kettle"], site["/about"] = KETTLE_PAGE, product("About us", "")
    await engine.call(site.request("/kettle", examples=[KETTLE]))
    assert (await engine.call(site.request("/about"))).status == "fail"


@pytest.mark.parametrize(
    ("taught", "lands", "asked"),
    [("/p?id=1", "/p?id=1", "/p?id=2"), ("/p/1", "/p/1/kettle", "/p/2")],
)
async def test_a_redirect_to_the_taught_record_is_not_the_one_asked_for(
    engine, site, taught, lands, asked
):
    site[taught] = site[asked] = redirect(lands)
    site[lands] = KETTLE_PAGE
    assert records(await engine.call(site.request(taught, examples=[KETTLE]))) == [KETTLE]
    assert (await engine.call(site.request(asked))).reason == "not_found"


async def test_a_query_goes_in_the_search_parameter_and_no_other(engine, site):
    found = {"pans": ["Pan", "Whisk"], "mugs": ["Mug"]}
    site["/find"] = lambda request: cards(*found.get(given(request, "q"), []))
    await engine.call(site.request("/find?cat=pans&q=pans", query="pans", examples=CARDS))
    result = await engine.call(site.request("/find?q=pans&cat=mugs", query="mugs"))
    assert records(result) == [{"name": "Mug", "price": 3}]


async def test_a_second_layout_is_learned_beside_the_first(taught, shop):
    shop["/item/3"] = "<h2 class=book>Dune</h2><span class=cost>$9.00</span>"
    shop["/item/4"] = "<h2 class=book>Emma</h2><span class=cost>$4.00</span>"
    await taught.call(shop.request("/item/3", examples=[{"name": "Dune", "price": 9}]))
    assert records(await taught.call(shop.request("/item/2"))) == [LAMP]
    assert records(await taught.call(shop.request("/item/4"))) == [{"name": "Emma", "price": 4}]


@pytest.mark.parametrize("name", ["How to fix a 404 error", "Peugeot 404", "1984"])
async def test_an_ordinary_heading_is_no_wall(learn, name):
    assert records(await learn("<h1>Emma</h1>", {"name": "Emma"}, f"<h1>{name}</h1>")) == [
        {"name": name}
    ]


async def test_a_date_is_found_before_its_time_and_cents_are_multiples_of_a_cent(learn):
    def page(day, price):
        return product("Pan", price, f"<time datetime='2026-05-{day}T10:00:00Z'>Lately</time>")

    schema = {"properties": {"date": {}, "price": {"type": "number", "multipleOf": 0.01}}}
    result = await learn(
        page(13, "$5.00"), {"date": "2026-05-13", "price": 5}, page(24, "$19.99"), schema=schema
    )
    assert records(result) == [{"date": "2026-05-24", "price": 19.99}]


async def test_a_second_amount_does_not_take_the_place_of_the_taught_one(taught, shop):
    shop["/item/3"] = product("Pan", "$24.50", "<p class=was>$30</p>")
    shop["/item/4"] = product("Pot", "24", "<p class=was>$30</p>")
    shop["/item/5"] = product("Lid", "$24.50 $30")
    prices = [records(await taught.call(shop.request(f"/item/{n}")))[0]["price"] for n in (3, 4, 5)]
    assert prices == [24.5, 24, None]


async def test_the_box_beside_a_teaser_is_not_its_text(learn):
    story = "The bridge reopened at dawn. Traffic was light. Work on the tunnel starts in June."
    offer = "<div class=offer><h2>Become a member to read on</h2><a href=/join>Sign in</a></div>"
    result = await learn(
        f"<article><h1>Bridge</h1><div class=story>{story}</div></article>",
        {"title": "Bridge", "story": story},
        f"<article><h1>Ferry</h1><div class=story>The ferry will not run this w…</div>{offer}</article>",
    )
    assert records(result) == [{"title": "Ferry", "story": None}]
