"""Resolving, versions and the lifecycle, through the engine."""

import json
import sqlite3
from contextlib import closing

import catalogue
import pytest
from loopback import KETTLE, LAMP, own, product, records

import tabwright
from tabwright.actors.registry.keywords import has_keyword
from tabwright.actors.system.root import running
from tabwright.cli.output.member_details import member_details
from tabwright.core.settings import Settings
from tabwright.messages.library import CountRun

pytestmark = pytest.mark.headless_shell


OTHER = "<title>News</title><h1>Summer opening hours</h1><p>We open at 9."


async def members(engine):
    return own(await engine.command("member_list"))


def rows(home, query):
    with closing(sqlite3.connect(home / "library.db")) as db:
        return db.execute(query).fetchall()


async def test_counts_are_exact_after_a_stop_and_anothers_change_is_seen_at_once(
    browser, shop, home
):
    async with tabwright.Engine() as engine, tabwright.Engine() as other:
        member = (await engine.call(shop.request("/item/1", examples=[KETTLE]))).member
        await other.command("member_name", id=member, name="old")
        for _ in range(6):
            assert records(await engine.call(shop.request("/item/2", member="old"))) == [LAMP]
        await other.command("member_name", id=member, name="new")
        assert (
            await engine.call(shop.request("/item/2", member="old"))
        ).reason == "invalid_request"
        for _ in range(4):
            assert records(await engine.call(shop.request("/item/2", member="new"))) == [LAMP]
    assert rows(home, "SELECT status, success_count FROM members") == [("trusted", 10)]
    assert rows(home, "SELECT count(*) FROM runs") == [(10,)]


async def test_a_member_is_trusted_degraded_and_redeemed_by_its_runs(taught, shop):
    shop["/item/3"] = OTHER
    seen, pages = [], "22233233332"
    for page in pages:
        await taught.call(shop.request(f"/item/{page}"))
        seen.append((await members(taught))[0]["status"][0])
    assert "".join(seen) == "ppttttttddp"
    (member,) = await members(taught)
    assert (member["success_count"], member["fail_count"]) == (5, 6)
    shown = await taught.command("member_show", id=member["id"])
    history = shown["history"]
    assert json.dumps([run["ok"] for run in history]) == json.dumps([p == "2" for p in pages])
    assert history[-1] | {"ms": 0} == {
        "at": member["last_success"],
        "ok": True,
        "ms": 0,
        "version": 1,
    }
    assert all(run["ms"] > 0 for run in history)
    typical = sorted(run["ms"] for run in history if run["ok"])[2]
    assert f"5 of the last 11 succeeded, in a median of {typical} ms" in "".join(
        member_details(shown)
    )


async def test_the_history_keeps_the_last_hundred_runs_and_goes_with_its_member(home):
    (home / "members/mine").mkdir(parents=True)
    (home / "members/mine/script.py").write_text("def run(input): ...")
    async with running(Settings(home=str(home))) as system:
        for ms in range(103):
            await system.bus.ask("registry", CountRun("mine", 1, True, ms, kind="script"), 30)
        history = (await system.command("member_show", {"id": "mine"}))["history"]
        assert [run["ms"] for run in history] == list(range(3, 103))
        await system.command("member_remove", {"id": "mine"})
    assert rows(home, "SELECT * FROM runs") == []


async def test_the_thresholds_are_settings(browser, shop):
    async with tabwright.Engine(trust_after=1) as engine:
        await engine.call(shop.request("/item/1", examples=[KETTLE]))
        await engine.call(shop.request("/item/2"))
        assert (await members(engine))[0]["status"] == "trusted"


async def test_a_degraded_member_dies_if_exploring_fails_too(taught, shop):
    shop["/item/3"] = lambda _: f"<p>Pan {len(shop.visits('/item/3'))}</p>"
    for _ in range(3):
        await taught.call(shop.request("/item/3"))
    # The member fetches and renders; the explorer's visit is the third, and the last that agrees.
    example = {"name": f"Pan {len(shop.visits('/item/3')) + 3}"}
    assert (await taught.call(shop.request("/item/3", examples=[example]))).reason == "unsupported"
    assert (await members(taught))[0]["status"] == "dead"
    assert (await taught.call(shop.request("/item/2"))).served_by == "exploration"


async def test_examples_that_the_member_agrees_with_teach_nothing(taught, shop):
    result = await taught.call(shop.request("/item/2", examples=[LAMP]))
    assert (records(result), result.served_by) == ([LAMP], "member")
    assert (await members(taught))[0]["version"] == 1


async def test_examples_that_it_disagrees_with_make_a_version_that_keeps_its_other_fields(
    taught, shop
):
    shop["/item/1"] = product("Blue kettle", "$24.50", "<p class=net>$20.00")
    shop["/item/2"] = product("Desk lamp", "$1,089", "<p class=net>$900.00")
    result = await taught.call(shop.request("/item/1", examples=[{"price": 20}]))
    assert result.served_by == "exploration"
    assert [(m["version"], m["status"]) for m in await members(taught)] == [(2, "probation")]
    assert records(await taught.call(shop.request("/item/2"))) == [LAMP | {"price": 900}]


async def test_a_changed_site_is_reported_and_can_be_taught_again(taught, shop):
    shop["/item/1"], shop["/item/2"] = "<b>Red pan</b><i>3.50</i>", "<b>Desk lamp</b><i>1089</i>"
    result = await taught.call(shop.request("/item/2"))
    assert (result.status, result.reason) == ("fail", "site_changed")
    await taught.call(shop.request("/item/1", examples=[{"name": "Red pan", "price": 3.5}]))
    assert records(await taught.call(shop.request("/item/2"))) == [LAMP]
    assert [member["version"] for member in await members(taught)] == [2]


async def test_examples_from_another_page_teach_once(engine, shop):
    request = shop.request("/item/2", examples=[KETTLE], examples_url=shop.url("/item/1"))
    first = await engine.call(request)
    shop.requests.clear()
    second = await engine.call(request)
    assert (records(first), first.served_by) == ([LAMP], "exploration")
    assert (records(second), second.served_by) == ([LAMP], "member")
    assert shop.visits("/item/1") == []


async def test_a_member_serves_fewer_fields_but_not_others(taught, shop):
    assert records(await taught.call(shop.request("/item/2", fields=["price"]))) == [
        {"price": 1089}
    ]
    assert (await taught.call(shop.request("/item/2", fields=["colour"]))).reason == "needs_model"


async def test_outside_its_pattern_a_member_serves_only_a_page_that_is_plainly_its_kind(
    taught, shop
):
    shop["/sale/lamps/2"], shop["/news/1"] = shop.pages["/item/2"], OTHER
    fields = ["name", "price"]
    assert records(await taught.call(shop.request("/sale/lamps/2", fields=fields))) == [LAMP]
    assert (await taught.call(shop.request("/news/1", fields=fields))).served_by != "member"
    assert {member["fail_count"] for member in await members(taught)} == {0}


async def test_neither_keyword_nor_name_takes_a_member_to_another_host(taught, shop):
    elsewhere = {"target": {"url": f"http://127.0.0.1:{shop.port}/item/2"}, "text": shop.host}
    named = elsewhere | {"member": (await members(taught))[0]["id"]}
    assert (await taught.call(elsewhere)).served_by == "exploration"
    assert (await taught.call(named)).reason == "invalid_request"


async def test_a_keyword_alone_runs_the_taught_page_and_says_so(taught, shop):
    for more in ("", " please" * 100):
        result = await taught.call(
            {"text": f"看看{shop.host.partition('.')[0].upper()}的价格{more}"}
        )
        assert records(result) == [KETTLE]
        assert shop.url("/item/1") in result.note


@pytest.mark.parametrize(
    ("text", "keyword", "expected"),
    [("search arxiv now", "arxiv", True), ("notarxiv", "arxiv", False), ("用百度搜", "百度", True)],
)
def test_keywords_are_whole_words(text, keyword, expected):
    assert has_keyword(text, keyword) is expected


async def test_a_few_witnesses_are_kept_with_what_surrounds_their_values(taught, shop, home):
    for number in range(3, 8):
        shop[f"/item/{number}"] = product("Pan", f"${number}.00", "<p>In stock")
        await taught.call(shop.request(f"/item/{number}"))
    witnesses = [
        json.loads(body) for (body,) in rows(home, "SELECT body FROM witnesses ORDER BY url")
    ]
    assert [w["records"][0]["price"] for w in witnesses] == [24.5, 3, 4]
    (spot,) = witnesses[1]["places"][0]["price"]
    assert (spot["before"], spot["after"]) == (["pan", "home"], ["instock"])


@pytest.mark.parametrize(("content", "code"), [("newer", "library_too_new"), ("junk", "storage")])
async def test_a_library_that_cannot_be_read_is_refused_and_left_alone(home, content, code):
    home.mkdir()
    if content == "newer":
        rows(home, "PRAGMA user_version = 99")
    else:
        (home / "library.db").write_bytes(b"not a database" * 100)
    before = (home / "library.db").read_bytes()
    with pytest.raises(tabwright.CommandError) as raised:
        async with tabwright.Engine():
            pass
    assert raised.value.code == code
    assert (home / "library.db").read_bytes() == before


async def test_with_only_addresses_each_kind_of_page_under_one_pattern_gets_a_member(engine, site):
    site["/shop/books"] = catalogue.page(catalogue.BOOKS[:5])
    cells = "".join(f"<tr><td>{b['title']}<td>{b['price']}" for b in catalogue.BOOKS[5:10])
    site["/shop/stock"] = f"<table><tr><th>Item<th>Count{cells}</table>"
    for served_by in ("exploration", "member"):
        books, stock = [await engine.call(site.request(p)) for p in ("/shop/books", "/shop/stock")]
        assert records(books)[0]["title"] == "Amber harbour"
        assert records(stock)[0] == {"item": "Amber meadow", "count": "105"}
        assert books.served_by == stock.served_by == served_by


async def test_a_member_is_taught_again_though_a_lesser_one_gives_the_examples(engine, site):
    for n, name in enumerate(("Blue kettle", "Desk lamp"), 1):
        extra = f"<p class=old>${n}99.00</p><p class=maker>Maker {name[::-1]}</p>"
        site[f"/item/{n}"] = product(name, f"${n}4.50", extra)
    right = {"name": "Blue kettle", "price": 14.5}
    for example in (right | {"price": 199}, right | {"maker": "Maker elttek eulB"}, right):
        assert records(await engine.call(site.request("/item/1", examples=[example]))) == [example]
    sibling = await engine.call(site.request("/item/2", fields=["name", "price"]))
    assert records(sibling) == [{"name": "Desk lamp", "price": 24.5}]


async def test_examples_teach_the_member_that_is_named(taught, shop):
    member = (await taught.call(shop.request("/item/2"))).member
    for number, name in ((1, "Blue kettle"), (2, "Desk lamp")):
        shop[f"/item/{number}"] = product(name, "$5", f"<p class=code>Code K-{number}7</p>")
    example = {"name": "Blue kettle", "price": 5, "code": "K-17"}
    records(await taught.call(shop.request("/item/1", member=member, examples=[example])))
    result = await taught.call(shop.request("/item/2", member=member))
    assert records(result) == [{"name": "Desk lamp", "price": 5, "code": "K-27"}]
