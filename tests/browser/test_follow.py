"""A list, and then each record's page."""

import json
from dataclasses import dataclass

import pytest
import shell
from loopback import LOGIN, Response, product, records, redirect

import tabwright
from tabwright import Follow, Request

pytestmark = pytest.mark.headless_shell


NAMES = ["Blue kettle", "Desk lamp", "Oak stool", "Tin whistle", "Wool rug", "Glass jug"]
MAKERS = ["Harlow Works", "Penrose and Sons"]
TOWNS = ["Leeds", "Truro"]


def item(n):
    maker = f'<p>Made by <a class="maker" href="/maker/{n % 2}">{MAKERS[n % 2]}</a></p>'
    return product(f"{NAMES[n]} deluxe", f"${110 + n}.00", maker)


def listing(count=6, link="/item/{}".format):
    rows = (f'<li class="row"><a href="{link(n)}">{NAMES[n]}</a></li>' for n in range(count))
    return f"<title>Goods</title><main><h1>Goods</h1><ul class=goods>{''.join(rows)}</ul></main>"


@pytest.fixture
def goods(site):
    """Returns a request that teaches the list, with the `follow` that it is given."""
    site["/goods"] = listing()
    for n in range(6):
        site[f"/item/{n}"] = item(n)
    for n, name in enumerate(MAKERS):
        site[f"/maker/{n}"] = (
            f"<title>{name}</title><main><h1>{name}</h1><p class=town>{TOWNS[n]}</p></main>"
        )
    examples = [{"name": NAMES[n], "url": site.url(f"/item/{n}")} for n in range(2)]
    return lambda **follow: site.request(
        "/goods", examples=examples, follow={"field": "url"} | follow
    )


def again(site, **rest):
    follow = {"field": "url", "fields": ["price"]}
    return site.request("/goods", fields=["name", "url"], follow=follow, **rest)


def column(result, name):
    return [record[name] for record in records(result)]


def doubts(result):
    return [(doubt["code"], doubt.get("record")) for doubt in result.doubts]


async def test_pages_are_learned_once_and_merged_in_the_lists_order(engine, site, goods):
    result = await engine.call(goods(examples=[{"name": "Blue kettle deluxe", "price": 110}]))
    wanted = [{"name": NAMES[n], "url": site.url(f"/item/{n}"), "price": 110 + n} for n in range(6)]
    assert (records(result), result.doubts, result.complete) == (wanted, [], True)

    @dataclass
    class Good:
        name: str
        url: str
        price: float

    site.requests.clear()
    request = Request(
        target={"url": site.url("/goods")},
        follow=Follow(field="url", fields=["price"]),
        explain=True,
    )
    result = await engine.call(request, into=Good)
    assert result.records == [Good(**record) for record in wanted]
    assert set(result.evidence[5]) == {"name", "url", "price"}
    assert [len(site.visits(f"/item/{n}")) for n in range(6)] == [1] * 6


async def test_it_may_be_nested_once(engine, site, goods):
    inner = {"field": "maker", "examples": [{"town": "Leeds"}]}
    result = await engine.call(
        goods(examples=[{"price": 110, "maker": site.url("/maker/0")}], follow=inner)
    )
    assert (column(result, "town"), result.complete) == (TOWNS * 3, True)
    deeper = inner | {"follow": {"field": "town", "fields": ["size"]}}
    result = await engine.call(goods(fields=["maker"], follow=deeper))
    assert (result.reason, "nested" in result.error) == ("invalid_request", True)


async def test_a_page_that_fails_leaves_nulls_and_is_named(engine, site, goods):
    records(await engine.call(goods(examples=[{"price": 110}])))
    site["/item/2"] = Response("<h1>Gone</h1>", 404)
    site["/goods"] = listing(link=lambda n: "/item/4/delete" if n == 4 else f"/item/{n}")
    result = await engine.call(again(site))
    assert column(result, "price") == [110, 111, None, 113, None, 115]
    assert [d for d in doubts(result) if d[0] == "not_followed"] == [
        ("not_followed", 2),
        ("not_followed", 4),
    ]
    assert (site.url("/item/2") in result.note, result.complete) == (True, False)
    assert not site.visits("/item/4/delete")
    assert (await engine.call(again(site, strict=True))).status != "success"


async def test_a_wall_stops_the_rest(browser, site, goods):
    async with tabwright.Engine(max_tabs=1) as engine:
        records(await engine.call(goods(examples=[{"price": 110}])))
        site["/login"] = LOGIN
        for n in range(2, 6):
            site[f"/item/{n}"] = redirect("/login")
        site.requests.clear()
        result = await engine.call(again(site))
    assert column(result, "price") == [110, 111, None, None, None, None]
    assert doubts(result) == [("not_followed", n) for n in range(2, 6)]
    assert "login_required" in result.note
    assert not site.visits("/item/5")


async def test_a_bad_follow_is_refused_and_the_list_stays_learned(engine, site, goods):
    for follow, words in [
        ({"field": "name", "fields": ["price"]}, "has no link"),
        ({"field": "link", "fields": ["price"]}, "the fields are name, url"),
        ({"feilds": ["price"]}, "feilds"),
        ({"examples": [{}]}, "example"),
    ]:
        result = await engine.call(goods(**follow))
        assert (result.reason, words in result.error) == ("invalid_request", True), result
    result = await engine.call(goods(examples=[{"price": 999}]))
    assert (result.data, "999" in result.error) == (None, True)
    assert (await engine.call(site.request("/goods"))).served_by == "member"


def test_the_command_line_takes_examples_from_a_file(browser, site, goods, tmp_path):
    (tmp_path / "list.json").write_text(json.dumps(goods()["examples"], indent=2), "utf-8-sig")
    (tmp_path / "page.json").write_text('{"price": 110}\r\n', "utf-16")
    flags = ["--examples", "list.json", "--follow", "url", "--follow-examples", "page.json"]
    done = shell.tabwright("call", site.url("/goods"), *flags, "--format", "csv", cwd=tmp_path)
    assert done.stdout.splitlines()[-1] == f"Glass jug,{site.url('/item/5')},115", done.stderr
    flags = ["--fields", "name,url", "--follow", "url", "--follow-fields", "price"]
    assert shell.reply("call", site.url("/goods"), *flags)["data"]["results"][3]["price"] == 113
