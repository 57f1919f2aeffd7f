"""A pinned member is never changed: what would change it fails instead."""

import pytest
from acting import refused
from legacy import days_ago, legacy_folder, library, patrol, write
from loopback import KETTLE, LAMP, product, records

import tabwright
from tabwright.extraction.check.cheap_routes import PAGES_TO_EARN

pytestmark = pytest.mark.headless_shell


REDESIGNED = "<title>{0} | Shop</title><section><h2 id=t>{0}</h2><div><b>{1}</b></div></section>"


@pytest.fixture
async def pinned(taught):
    """The engine, with the shop's member pinned and named `items`."""
    (member,) = await library(taught)
    await taught.command("member_name", id=member, name="items")
    await taught.command("member_pin", id="items", pinned=True)
    return taught


async def stored(engine, member="items"):
    shown = await engine.command("member_show", id=member)
    return shown["version"], shown["versions"], shown["recipe"]


def redesign(shop, *numbers):
    for n in numbers:
        values = {1: ("Blue kettle", "$24.50"), 2: ("Desk lamp", "$1,089.00")}[n]
        shop[f"/item/{n}"] = REDESIGNED.format(*values)


async def test_a_redesign_fails_and_is_counted_until_the_member_is_unpinned(pinned, shop):
    before = await stored(pinned)
    assert records(await pinned.call(shop.request("/item/2"))) == [LAMP]
    redesign(shop, 1, 2)
    for _ in range(4):  # the last finds it degraded
        result = await pinned.call(shop.request("/item/2"))
        assert (result.status, result.reason) == ("fail", "site_changed")
        assert "items is pinned" in result.error
        assert "member pin items --no-pinned" in result.hint
    (checkup,) = (await pinned.command("patrol", canary=True))["checkups"]
    assert (checkup["state"], "pinned" in checkup["detail"]) == ("broken", True)
    (member,) = (await library(pinned)).values()
    assert (member["status"], member["success_count"], member["fail_count"]) == ("degraded", 1, 4)
    assert await stored(pinned) == before

    await pinned.command("member_pin", id="items", pinned=False)
    result = await pinned.call(shop.request("/item/2"))
    assert (records(result), result.served_by) == ([LAMP], "repair")


async def test_a_field_that_has_moved_is_a_failure_and_not_a_null(pinned, shop):
    for path in ("/item/1", "/item/2"):
        page = shop.pages[path].replace('<p class="price">', "<div><b class=cost>")
        shop[path] = page.replace("</p>", "</b></div>")
    result = await pinned.call(shop.request("/item/2"))
    assert (result.reason, "pinned" in result.error) == ("site_changed", True), result


async def test_a_second_layout_is_not_added(pinned, shop):
    before = await stored(pinned)
    redesign(shop, 2)
    result = await pinned.call(shop.request("/item/2"))
    assert (result.reason, "pinned" in result.error) == ("site_changed", True)
    assert records(await pinned.call(shop.request("/item/1"))) == [KETTLE]
    assert await stored(pinned) == before


async def test_a_page_that_only_lacks_a_field_is_still_answered(pinned, shop):
    shop["/item/3"] = product("Iron pan", "").replace('<p class="price"></p>', "")
    assert records(await pinned.call(shop.request("/item/3"))) == [
        {"name": "Iron pan", "price": None}
    ]


async def test_examples_may_confirm_it_and_never_teach_it(pinned, shop):
    before = await stored(pinned)
    shop["/item/1"] = product("Blue kettle", "$24.50", "<p class=net>$20.00</p>")
    assert records(await pinned.call(shop.request("/item/1", examples=[KETTLE]))) == [KETTLE]
    for more in ({"examples": [{"price": 20}]}, {"examples": [{"net": 20}], "member": "items"}):
        result = await pinned.call(shop.request("/item/1", **more))
        assert (result.status, result.reason) == ("fail", "invalid_request")
        assert "pinned" in result.error
    assert (await stored(pinned), len(await library(pinned))) == (before, 1)


async def test_commands_that_would_change_it_are_refused(taught, shop, home, tmp_path):
    (member,) = await library(taught)
    await taught.command("member_export", id=member, path=tmp_path / "first")
    shop["/item/1"] = product("Blue kettle", "$24.50", "<p class=net>$20.00</p>")
    records(await taught.call(shop.request("/item/1", examples=[{"price": 20}])))
    await taught.command("member_pin", id=member)
    await taught.command("member_pin", id="zhihu")
    write(tmp_path / "zhihu/script.py", "def run(input): pass")
    before = await stored(taught, member)
    for method, params in [
        ("member_rollback", {"id": member}),
        ("member_remove", {"id": member}),
        ("member_import", {"path": tmp_path / "first"}),
        ("member_import", {"path": tmp_path / "zhihu"}),
    ]:
        assert (await refused(taught.command(method, **params))).code == "pinned"
    assert await stored(taught, member) == before
    assert not (home / "removed").exists()


async def test_its_route_is_earned_beside_the_recipe_until_it_is_unpinned(engine, site):
    for n in range(4):
        site[f"/item/{n}"] = product(f"Kettle {n}", "$24.50", "<script>window.seen = 1</script>")
    records(
        await engine.call(site.request("/item/0", examples=[{"name": "Kettle 0"}], name="items"))
    )
    await engine.command("member_pin", id="items")
    before = await stored(engine)
    for n in (1, 2, 3):
        assert records(await engine.call(site.request(f"/item/{n}"))) == [{"name": f"Kettle {n}"}]
    assert await stored(engine) == before
    await engine.command("member_pin", id="items", pinned=False)
    assert len(before[2].get("earned", {}).get("pages", ())) < PAGES_TO_EARN
    assert len((await stored(engine))[2]["earned"]["pages"]) == PAGES_TO_EARN


async def test_the_patrol_neither_merges_nor_removes_it(tmp_path):
    members = {f"s{n}": {"pattern": "*.shop.example*", "success_count": n} for n in range(4)}
    members["old"] = {"status": "dead", "last_failure": days_ago(400)}
    async with tabwright.Engine() as engine:
        await engine.command("member_import", path=legacy_folder(tmp_path / "old", members))
        assert ("dead_expired", "old") in await patrol(engine)
        for member in (kept := ("s0", "s3", "old")):
            await engine.command("member_pin", id=member)
        before = await library(engine)
        found = await patrol(engine, merge_duplicates=True, apply_cleanup=True)
        after = await library(engine)
    assert found == [("duplicate_domain_pattern", "s1")]
    assert [after[member] for member in kept] == [before[member] for member in kept]
