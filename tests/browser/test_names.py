"""Members' names: giving them, using them in place of ids, and refusing bad ones."""

import shutil

import pytest
import stored_shop
from acting import refused
from legacy import WORKS, legacy_folder, library, patrol, write
from loopback import KETTLE, LAMP, product, records
from msgspec import json

import tabwright

pytestmark = pytest.mark.headless_shell


@pytest.fixture
async def keeper(home):
    """An engine with the scripts `one` and `two`, and no use for a browser."""
    for member in ("one", "two"):
        write(home / "members" / member / "script.py", WORKS % member)
    async with tabwright.Engine() as engine:
        yield engine


async def names(engine):
    return {member["id"]: member["name"] for member in (await library(engine)).values()}


async def test_a_request_names_its_member_and_the_name_works_as_the_id(engine, shop):
    request = shop.request("/item/1", examples=[KETTLE], name="商品")
    first, again = await engine.call(request), await engine.call(request)
    assert (records(first), records(again), again.served_by) == ([KETTLE], [KETTLE], "member")
    assert await names(engine) == {first.member: "商品"}

    result = await engine.call(shop.request("/item/2", member="商品", name="items"))
    assert (records(result), result.member) == ([LAMP], first.member)
    assert (await engine.call({"member": "商品"})).reason == "invalid_request"
    ran = await engine.command("member_run", id="items", request=shop.request("/item/2"))
    assert ran["data"]["results"] == [LAMP]
    shown = await engine.command("member_show", id="items")
    assert (len(shown["versions"]), len(shown["history"])) == (1, 3)
    tested = await engine.command("member_test", id="items")
    assert (tested["id"], tested["state"]) == (first.member, "healthy")

    shop["/item/1"] = product("Blue kettle", "$24.50", "<p class=net>$20.00</p>")
    records(await engine.call(shop.request("/item/1", examples=[{"price": 20}], member="items")))
    (member,) = (await engine.command("member_rollback", id="items"))["members"]
    assert (member["version"], member["name"]) == (1, "items")
    for method in ("member_export", "member_remove"):
        assert (await engine.command(method, id="items"))["id"] == first.member
    assert await names(engine) == {}


async def test_a_bad_or_taken_name_is_refused_before_the_site_is_asked(taught, shop):
    (member,) = await library(taught)
    await taught.command("member_name", id=member, name="items")
    await taught.command("member_name", id="arxiv", name="papers")
    shop["/about"] = product("About us", "$1.00")
    shop.requests.clear()
    for path, name, said in [
        ("/about", "", "empty"),
        ("/about", "x" * 81, "too long"),
        ("/about", "a/b", "cannot be a name"),
        ("/about", "shop-item-663ecd72", "looks like"),
        ("/about", "arxiv", "another member's id"),
        ("/about", "items", f"taken, by the member {member}"),
        ("/item/1", "items", "taken"),  # more fields make another member
        ("/item/1", "papers", "taken"),
    ]:
        examples = [KETTLE if name == "papers" else KETTLE | {"site": "Shop"}]
        result = await taught.call(shop.request(path, examples=examples, name=name))
        assert (result.status, result.reason) == ("fail", "invalid_request")
        assert said in result.error
    assert shop.requests == []


async def test_of_the_two_members_of_a_search_the_one_that_answers_is_named(engine, site):
    stored_shop.build(site)
    result = await engine.call(
        site.request(
            "/",
            query="lantern",
            examples=stored_shop.matching("amber")[:2],
            examples_url=site.url("/find?q=amber"),
            name="search",
        )
    )
    assert records(result) == stored_shop.matching("lantern")
    assert {m: name for m, name in (await names(engine)).items() if name} == {
        result.member: "search"
    }


async def test_the_command_gives_moves_and_takes_away_a_name(keeper):
    for _ in range(2):
        (member,) = (await keeper.command("member_name", id="one", name="day-20261229"))["members"]
    assert (member["id"], member["name"]) == ("one", "day-20261229")
    for name in ("day-20261229", "one", " ", "nul", "x'; DROP TABLE members; --", "\x1b[2J"):
        error = await refused(keeper.command("member_name", id="two", name=name))
        assert (error.code, error.message.isprintable()) == ("invalid_request", True)
    await keeper.command("member_name", id="day-20261229")
    await keeper.command("member_name", id="two", name="day-20261229")
    assert await names(keeper) == {"one": None, "two": "day-20261229"}


async def test_a_script_is_not_run_for_a_name_that_it_cannot_have(keeper):
    assert records(await keeper.call({"member": "one", "name": "first"})) == [{"by": "one"}]
    assert "taken" in (await keeper.call({"member": "two", "name": "first"})).error
    assert (await library(keeper))["two"]["success_count"] == 0


async def test_an_id_comes_before_a_name_and_a_lost_members_name_is_free(keeper, home):
    await keeper.command("member_name", id="one", name="three")
    write(home / "members/three/script.py", WORKS % "three")
    assert records(await keeper.call({"member": "three"})) == [{"by": "three"}]
    assert await patrol(keeper) == [("inconsistency", "one")]
    await keeper.command("member_name", id="one", name="first")
    shutil.rmtree(home / "members/one")
    await keeper.command("member_name", id="two", name="first")
    assert records(await keeper.call({"member": "first"})) == [{"by": "two"}]


async def test_an_adapter_can_be_named(keeper, home):
    write(home / "sites/shop/ping.js", '/* @meta {"name": "shop/ping"} */ async function () {}')
    await keeper.command("member_name", id="shop/ping", name="ping")
    assert (await keeper.command("site_info", site_name="ping"))["sites"][0]["name"] == "shop/ping"


async def test_a_named_duplicate_is_not_merged_away(keeper, tmp_path):
    same = {f"s{n}": {"pattern": "*.shop.example*", "success_count": n} for n in range(3)}
    await keeper.command("member_import", path=legacy_folder(tmp_path / "old", same))
    await keeper.command("member_name", id="s0", name="mine")
    assert await patrol(keeper, merge_duplicates=True) == [("duplicate_domain_pattern", "s1")]


@pytest.mark.parametrize("kind", ["recipe", "script"])
async def test_an_export_carries_the_name_and_the_pin(taught, home, tmp_path, kind):
    write(home / "members/one/script.py", WORKS % "one")
    (member,) = [m["id"] for m in (await library(taught)).values() if m["kind"] == kind]
    await taught.command("member_export", id=member, path=tmp_path / "plain")
    await taught.command("member_name", id=member, name="items")
    await taught.command("member_pin", id="items")
    await taught.command("member_export", id="items", path=tmp_path / "named")
    manifests = [
        json.decode((tmp_path / f / "member.json").read_bytes()) for f in ("plain", "named")
    ]
    assert [manifest["format"] for manifest in manifests] == [2, 3]

    async with tabwright.Engine(tmp_path / "other") as other:
        (first,) = (await other.command("member_import", path=tmp_path / "named"))["members"]
        assert (first["id"], first["name"], first["pinned"]) == (member, "items", True)
        copy = await other.command("member_import", path=tmp_path / "named", id="copy")
        assert copy["members"][0]["name"] is None
        assert "taken" in copy["problems"][0]["error"]
        write(tmp_path / "items/script.py", WORKS % "items")
        error = await refused(other.command("member_import", path=tmp_path / "items"))
        assert "is the name of" in error.message
