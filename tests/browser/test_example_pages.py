"""Teaching from several pages at once."""

import pytest
from loopback import KETTLE, LAMP, own, product, records

import tabwright

pytestmark = pytest.mark.headless_shell


def offer(name, listed, charged):
    return f"<h1>{name}</h1><p><b class=a>${listed}</b></p><div><i class=b>${charged}</i></div>"


def lesson(site, number, *examples):
    return {"url": site.url(f"/item/{number}"), "examples": list(examples)}


@pytest.mark.parametrize(("second", "third"), [(40, 70), (30, 55)])
async def test_a_second_page_tells_apart_what_coincided_on_the_first(engine, site, second, third):
    site["/item/1"], site["/item/2"] = offer("Pan", 20, 20), offer("Pot", 40, 30)
    site["/item/3"] = offer("Wok", 70, 55)
    pages = [
        lesson(site, 1, {"name": "Pan", "price": 20}),
        lesson(site, 2, {"name": "Pot", "price": second}),
    ]
    result = await engine.call(site.request("/item/3", example_pages=pages))
    assert (records(result), result.doubts) == ([{"name": "Wok", "price": third}], [])


async def test_a_field_that_only_one_page_has_is_learned(engine, shop):
    shop["/item/2"] = product("Desk lamp", "$1,089.00", "<p>Colour: <b>Green</b>")
    shop["/item/3"] = product("Stool", "$9.00", "<p>Colour: <b>Ochre</b>")
    pages = [lesson(shop, 1, KETTLE), lesson(shop, 2, LAMP | {"colour": "Green"})]
    assert records(await engine.call({"example_pages": pages})) == [KETTLE | {"colour": None}]
    assert records(await engine.call(shop.request("/item/3"))) == [
        {"name": "Stool", "price": 9, "colour": "Ochre"}
    ]


async def test_lists_are_taught_from_several_pages(engine, site):
    def rows(*names):
        return "".join(f"<article><h3>{n}</h3><b>${len(n)}.50</b></article>" for n in names)

    def wanted(*names):
        return [{"name": name, "price": len(name) + 0.5} for name in names]

    site["/item/1"], site["/item/2"] = rows("Ash", "Beech", "Cedar"), rows("Fir", "Hazel", "Lime")
    site["/item/3"] = rows("Maple", "Oak", "Pine", "Rowan")
    pages = [lesson(site, 1, *wanted("Ash", "Beech")), lesson(site, 2, *wanted("Fir", "Hazel"))]
    result = await engine.call(site.request("/item/3", example_pages=pages))
    assert records(result) == wanted("Maple", "Oak", "Pine", "Rowan")


async def test_a_member_that_misreads_one_of_the_pages_is_taught_again(engine, site):
    site["/item/1"], site["/item/2"] = offer("Pan", 20, 20), offer("Pot", 40, 30)
    pan = lesson(site, 1, {"name": "Pan", "price": 20})
    for price in (40, 30):
        pages = [pan, lesson(site, 2, {"name": "Pot", "price": price})]
        assert (await engine.call({"example_pages": pages})).served_by == "exploration"
        assert (await engine.call({"example_pages": pages})).served_by == "member"
        assert records(await engine.call(site.request("/item/2")))[0]["price"] == price


async def test_a_wrong_example_names_its_page_and_saves_nothing(engine, shop):
    pages = [lesson(shop, 1, KETTLE), lesson(shop, 2, LAMP | {"name": "Floor fan"})]
    result = await engine.call({"example_pages": pages})
    assert result.reason == "invalid_request"
    assert "/item/2" in result.error
    assert "Floor fan" in result.error
    assert not own(await engine.command("member_list"))


async def test_a_batch_is_taught_once_from_its_example_pages(engine, site):
    site["/item/1"], site["/item/2"] = offer("Pan", 20, 20), offer("Pot", 40, 30)
    site["/item/3"], site["/item/4"] = offer("Wok", 70, 55), offer("Lid", 9, 8)
    pages = [
        tabwright.ExamplePage(site.url("/item/1"), [{"name": "Pan", "price": 20}]),
        tabwright.ExamplePage(site.url("/item/2"), [{"name": "Pot", "price": 30}]),
    ]
    urls = [site.url("/item/3"), site.url("/item/4")]
    outcomes = [each async for each in engine.map(urls, {"example_pages": pages})]
    assert [(records(each)[0]["price"], each.served_by) for each in outcomes] == [
        (55, "member"),
        (8, "member"),
    ]


ONE = {"url": "http://a.localhost/1", "examples": [KETTLE]}


@pytest.mark.parametrize(
    ("pages", "message"),
    [
        ([ONE | {"examples": []}], "`example_pages[0]` has no examples"),
        ([ONE, ONE | {"url": "file:///etc/hosts"}], "`example_pages[1].url` must be an http"),
        ([ONE, ONE | {"url": "http://b.localhost/1"}], "on another site"),
        ([ONE, ONE | {"examples": [LAMP]}], "other examples already"),
        ([ONE] * 11, "more than 10 pages"),
        ([{"url": ONE["url"]}], "`examples`"),
    ],
)
async def test_unusable_example_pages_are_refused(engine, pages, message):
    result = await engine.call({"example_pages": pages})
    assert result.reason == "invalid_request"
    assert message in result.error
