"""The patrol's findings, its remedies and its timer."""

import json
import shutil
import sqlite3
from contextlib import aclosing, closing

import pytest
import trio
from legacy import NEEDS_ITS_TOOL, days_ago, legacy_folder, library, patrol, write
from loopback import KETTLE, LAMP, product, records

import tabwright
from tabwright.core.member_intent import Intent

pytestmark = pytest.mark.headless_shell


DUPLICATE = "duplicate_domain_pattern"
REDESIGNED = "<title>{0} | Shop</title><section><h2 id=t>{0}</h2><div><b>{1}</b></div></section>"


@pytest.fixture
async def keeper():
    """An engine that has no use for a browser."""
    async with tabwright.Engine() as engine:
        yield engine


def sql(home, statement):
    with closing(sqlite3.connect(home / "library.db", isolation_level=None)) as db:
        return db.execute(statement).fetchall()


async def rung(engine, times=1):
    """Waits until the timer has rung so often, and has been dealt with."""
    async with aclosing(engine.events()) as stream:
        async for event in stream:
            if event.kind in ("patrol_finished", "patrol_skipped") and not (times := times - 1):
                break


async def events(engine, kind):
    return [e["detail"] for e in (await engine.command("events"))["events"] if e["kind"] == kind]


async def test_eight_duplicates_merge_to_one_and_come_back(keeper, tmp_path):
    eight = {
        f"s{n}": {"pattern": "*.shop.example*", "success_count": 5 * n % 8, "status": "trusted"}
        for n in range(8)
    }
    await keeper.command("member_import", path=legacy_folder(tmp_path / "old", eight | {"x": {}}))
    before, losers = await library(keeper), sorted(set(eight) - {"s3"})
    assert [before[n]["possible_duplicate_of"] for n in ("s0", "s5", "x")] == [None, "s0", None]
    assert await patrol(keeper) == [(DUPLICATE, name) for name in losers]
    assert await library(keeper) == before

    await keeper.command("patrol", merge_duplicates=True, apply_cleanup=True)
    merged = await library(keeper)
    assert {n for n, m in merged.items() if m["status"] != "dead"} == {"s3", "x"}
    assert set(merged["s3"]["keywords"]) == set(eight)
    assert merged["s1"]["merged_into"] == "s3"
    assert await patrol(keeper) == []

    for name in losers:
        await keeper.command("member_revive", id=name)
    assert await library(keeper) == before
    assert records(await keeper.call({"text": "ask s1"})) == [{"by": "s1"}]
    await keeper.command("patrol", merge_duplicates=True)
    assert records(await keeper.call({"text": "ask s1"})) == [{"by": "s3"}]


async def test_reviving_takes_back_only_the_keywords_that_it_alone_lent(keeper, tmp_path):
    members = {
        "best": {"keywords": ["shop"], "success_count": 9},
        "a": {"keywords": ["shop", "store", "mart"]},
        "b": {"keywords": ["store"]},
        "lame": {"keywords": [], "success_count": 99, "script": NEEDS_ITS_TOOL},
    }
    members = {name: member | {"pattern": "shop.example"} for name, member in members.items()}
    await keeper.command("member_import", path=legacy_folder(tmp_path / "old", members))
    await keeper.command("patrol", merge_duplicates=True)
    await keeper.command("member_revive", id="a")
    assert set((await library(keeper))["best"]["keywords"]) == {"shop", "store"}


@pytest.mark.parametrize(
    ("other", "serves"),
    [
        ({"pattern": "www.shop.example/item/*"}, True),
        ({"fields": ("name",)}, True),
        ({"fields": (), "many": None}, True),
        ({"fields": ("name", "colour")}, False),
        ({"pattern": "shop.example/brand/*"}, False),
        ({"pattern": "shop.example:8080/item/*"}, False),
        ({"many": True}, False),
        ({"way": "by steps"}, False),
        ({"searches": True}, False),
    ],
)
def test_a_member_stands_in_only_for_its_own_intent(other, serves):
    one = {"pattern": "shop.example/item/*", "fields": ("name", "price"), "many": False}
    assert Intent(**one, searches=False).serves(Intent(**one | other)) is serves


async def test_learned_overlaps_are_marked_and_second_layouts_and_steps_are_not(
    engine, shop, tmp_path
):
    narrow = await engine.call(shop.request("/item/1", examples=[{"name": "Blue kettle"}]))
    full = await engine.call(shop.request("/item/1", examples=[KETTLE]))
    shop["/item/3"] = "<table><tr><th>Item<td>Pan<tr><th>Cost<td>$3.50</table>"
    pan = {"name": "Pan", "price": 3.5}
    beside = await engine.call(shop.request("/item/3", examples=[pan]))
    for name, source in (("stepping", full), ("copy", beside)):
        await engine.command("member_export", id=source.member, path=tmp_path / name)
    recipe = json.loads((tmp_path / "stepping/recipe.json").read_text())
    write(tmp_path / "stepping/recipe.json", recipe | {"steps": [{"action": "scroll"}]})
    for name in ("stepping", "copy"):
        await engine.command("member_import", path=tmp_path / name, id=name)
    assert {name: m["possible_duplicate_of"] for name, m in (await library(engine)).items()} == {
        narrow.member: None,
        full.member: narrow.member,
        beside.member: None,
        "stepping": None,
        "copy": beside.member,
    }
    await engine.command("member_remove", id="copy")
    assert records(await engine.call(shop.request("/item/2"))) == [LAMP]
    assert await patrol(engine, merge_duplicates=True) == [(DUPLICATE, narrow.member)]
    assert records(await engine.call(shop.request("/item/3"))) == [pan]


AGED = {
    "fresh": {"last_success": days_ago(29)},
    "unused": {"last_success": days_ago(31)},
    "lately": {"status": "dead", "last_failure": days_ago(13)},
    "long": {"status": "dead", "last_failure": days_ago(15), "last_success": days_ago(99)},
    "failing": {"consecutive_failures": 2},
}


async def test_age_and_failures_are_findings_and_cleanup_exports_first(keeper, tmp_path, home):
    await keeper.command("member_import", path=legacy_folder(tmp_path / "old", AGED))
    expected = [("dead_expired", "long"), ("drift", "failing"), ("stale", "unused")]
    assert await patrol(keeper) == expected
    write(home / "removed", "a file is in the way")
    assert await patrol(keeper, apply_cleanup=True) == expected
    assert set(await library(keeper)) == set(AGED)
    (home / "removed").unlink()
    assert await patrol(keeper, apply_cleanup=True) == expected
    assert set(await library(keeper)) == set(AGED) - {"long"}
    await keeper.command("member_import", path=home / "removed/long")
    assert records(await keeper.call({"text": "long"})) == [{"by": "long"}]


async def test_the_thresholds_are_settings(home):
    legacy_folder(home, AGED)
    async with tabwright.Engine(stale_days=32, dead_days=12, drift_after=3) as engine:
        assert await patrol(engine) == [("dead_expired", "lately"), ("dead_expired", "long")]


async def test_inconsistencies_are_reported_and_those_of_rows_are_fixed(taught, shop, home):
    (learned,) = await library(taught)
    shop["/item/1"] = product("Blue kettle", "$24.50", "<p class=net>$20.00")
    await taught.call(shop.request("/item/1", examples=[{"price": 20}]))
    write(home / "members/gone/script.py", "def run(input): return 1")
    await taught.call({"member": "gone"})
    await taught.command("member_import", path=legacy_folder(home.parent / "old", {"lost": {}}))
    for name in ("gone", "lost"):
        shutil.rmtree(home / "members" / name)
    write(home / "members/torn/recipe.json", "{")
    sql(home, "UPDATE versions SET body = '{' WHERE version = 2")
    sql(home, "INSERT INTO keywords VALUES ('stray', 'word', 0)")
    expected = [("inconsistency", n) for n in sorted([learned, "gone", "lost", "stray", "torn"])]
    assert await patrol(taught) == expected
    assert await patrol(taught, fix_inconsistencies=True) == expected
    assert await patrol(taught) == [("inconsistency", "torn")]
    assert records(await taught.call(shop.request("/item/2"))) == [LAMP]
    assert (home / "members/torn/recipe.json").exists()


async def test_the_timer_reports_changes_nothing_and_needs_no_browser(mock_clock, home):
    legacy_folder(home, AGED)
    async with tabwright.Engine(patrol_seconds=600) as engine:
        before = await library(engine)
        mock_clock.jump(599)
        await engine.command("member_list")
        assert await events(engine, "patrol_finished") == []
        for times in (1, 2):
            mock_clock.jump(1 if times == 1 else 600)
            await rung(engine, times)
            assert len(await events(engine, "patrol_finished")) == times
        found = {(e["finding"], e["member"]) for e in await events(engine, "patrol_finding")}
        assert found == set(await patrol(engine)) != set()
        assert await library(engine) == before
        actors = [row["actor"] for row in (await engine.command("actors"))["actors"]]
        assert not [actor for actor in actors if actor.startswith("session")]


async def test_of_the_engines_on_one_home_one_patrols_in_each_period(mock_clock):
    async with (
        tabwright.Engine(patrol_seconds=600) as one,
        tabwright.Engine(patrol_seconds=600) as two,
        tabwright.Engine(patrol_seconds=0) as never,
    ):
        for period in (1, 2, 3):
            mock_clock.jump(600)
            for engine in (one, two):
                await rung(engine, period)
            assert sum([len(await events(e, "patrol_finished")) for e in (one, two)]) == period
        assert await events(never, "patrol_finished") + await events(never, "patrol_skipped") == []


def learn_in_a_thread(shop):
    with tabwright.CapabilityEngine() as engine:
        return engine.call(shop.request("/item/1", examples=[KETTLE])).member


@pytest.mark.parametrize("canary", [False, True])
async def test_the_timer_visits_sites_only_if_the_canary_is_set(mock_clock, browser, shop, canary):
    member = await trio.to_thread.run_sync(learn_in_a_thread, shop)
    shop.requests.clear()
    async with tabwright.Engine(patrol_seconds=600, patrol_canary=canary) as engine:
        mock_clock.jump(600)
        mock_clock.rate = 1
        await rung(engine)
        examined = await events(engine, "member_examined")
    assert examined == [{"member": member, "state": "healthy"}] * canary
    assert bool(shop.visits("/item/1")) is canary


async def test_the_canary_repairs_before_a_user_meets_the_fault(taught, shop, home):
    (member,) = await library(taught)
    write(home / "members/writes/script.py", "def run(input): open(__file__ + '.ran', 'w')")
    assert await patrol(taught, canary=True) == []
    shop["/item/1"] = REDESIGNED.format("Blue kettle", "$24.50")
    shop["/item/2"] = REDESIGNED.format("Desk lamp", "$1,089.00")
    assert (await taught.command("member_test", id=member))["state"] == "broken"
    assert await patrol(taught) == []
    (finding,) = (await taught.command("patrol", canary=True))["findings"]
    assert (finding["kind"], finding["action"]) == ("drift", "repaired as version 2")
    assert (await taught.command("member_test", id=member))["state"] == "healthy"
    result = await taught.call(shop.request("/item/2"))
    assert (records(result), result.served_by) == ([LAMP], "member")
    assert not (home / "members/writes/script.py.ran").exists()


async def test_the_canary_leaves_a_member_that_may_write_alone(taught, shop, tmp_path):
    (member,) = await library(taught)
    await taught.command("member_export", id=member, path=tmp_path / "out", witnesses=True)
    await taught.command("member_remove", id=member)
    about = json.loads((tmp_path / "out/member.json").read_text())
    write(tmp_path / "out/member.json", about | {"read_only": False})
    await taught.command("member_import", path=tmp_path / "out")
    shop.requests.clear()
    assert (await taught.command("patrol", canary=True))["checkups"] == []
    assert shop.visits("/item/1") == []


async def test_a_fix_leaves_a_pinned_member_and_drops_the_pin_of_a_lost_file(taught, home):
    (member,) = await library(taught)
    write(home / "members/lost/script.py", "def run(input): pass")
    for each in (member, "lost"):
        await taught.command("member_pin", id=each)
    shutil.rmtree(home / "members/lost")
    sql(home, "UPDATE versions SET body = '{'")
    found = (await taught.command("patrol", fix_inconsistencies=True))["findings"]
    assert {f["member_id"]: f["action"] for f in found} == {
        member: None,
        "lost": "dropped the score",
    }
    assert (await library(taught))[member]["status"] == "probation"
