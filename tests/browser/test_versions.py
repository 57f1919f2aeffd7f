"""Why each version was saved, showing an older one, and refinements."""

import json

import pytest
from acting import refused
from legacy import library
from loopback import KETTLE, LAMP, product, records
from msgspec.structs import replace

from tabwright.actors.registry.storage.refinements import REFINEMENTS_KEPT
from tabwright.messages.library import GetMember, Save
from tabwright.messages.member import Draft

pytestmark = pytest.mark.headless_shell


REDESIGNED = "<title>{0} | Shop</title><section><h2 id=t>{0}</h2><div><b>{1}</b></div></section>"


async def causes(engine, member):
    shown = await engine.command("member_show", id=member)
    return {row["version"]: row["cause"] for row in shown["versions"]}


@pytest.fixture
def refine(taught):
    """Send the registry a refinement of a version."""

    async def refine(member, version):
        ask = taught._local[1].bus.ask
        recipe = (await ask("registry", GetMember(member), 30)).recipe
        draft = Draft(replace(recipe, empty=f"after {version}"))
        return await ask("registry", Save(draft, "refined", member, version=version), 30)

    return refine


async def test_each_version_has_its_cause_and_can_be_shown(engine, shop, tmp_path):
    shop["/item/1"] = product("Blue kettle", "$24.50", "<p class=net>$20.00</p>")
    member = (await engine.call(shop.request("/item/1", fields=["name", "price"]))).member
    first = await engine.command("member_show", id=member, witnesses=True)
    await engine.command("member_export", id=member, path=tmp_path / "first")
    records(await engine.call(shop.request("/item/1", examples=[KETTLE | {"price": 20}])))
    shop["/item/1"] = REDESIGNED.format("Blue kettle", "$20.00")
    assert (await engine.call(shop.request("/item/1"))).served_by == "repair"
    await engine.command("member_import", path=tmp_path / "first")
    assert await causes(engine, member) == {1: "guessed", 2: "taught", 3: "repaired", 4: "imported"}

    old = await engine.command("member_show", id=member, version=1, witnesses=True)
    assert (old["version"], old["members"][0]["version"]) == (1, 4)
    assert (old["recipe"], old["witnesses"]) == (first["recipe"], first["witnesses"])
    assert (
        "kettle"
        not in json.dumps(await engine.command("member_show", id=member, version=2)).lower()
    )
    assert "1, 2, 3, 4" in (await refused(engine.command("member_show", id=member, version=0))).hint


async def test_a_refinement_changes_only_the_recipe(taught, shop, refine):
    for _ in range(3):
        member = (await taught.call(shop.request("/item/2"))).member
    before = await taught.command("member_show", id=member, witnesses=True)
    assert (await refine(member, 1)).version == 2
    after = await taught.command("member_show", id=member, witnesses=True)
    assert before["members"][0]["status"] == "trusted"
    assert after["members"] == [before["members"][0] | {"version": 2}]
    assert after["recipe"] == before["recipe"] | {"empty": "after 1"}
    assert (after["witnesses"], len(after["witnesses"])) == (before["witnesses"], 2)
    assert records(await taught.call(shop.request("/item/2"))) == [LAMP]


async def test_a_refinement_of_a_replaced_pinned_or_file_version_is_dropped(taught, refine):
    (member,) = await library(taught)
    await refine(member, 1)
    assert await refine(member, 1) is None
    await taught.command("member_pin", id=member)
    assert await refine(member, 2) is None
    assert await refine("arxiv", 1) is None
    assert await causes(taught, member) == {1: "taught", 2: "refined"}


async def test_many_refinements_push_out_only_each_other(taught, refine):
    (member,) = await library(taught)
    for version in range(1, REFINEMENTS_KEPT + 4):
        await refine(member, version)
    refined = dict.fromkeys(range(5, REFINEMENTS_KEPT + 5), "refined")
    assert await causes(taught, member) == {1: "taught"} | refined
    await taught.command("member_rollback", id=member, version=5)
    assert (await taught.command("member_rollback", id=member))["members"][0]["version"] == 1
