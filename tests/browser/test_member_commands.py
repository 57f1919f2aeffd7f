"""Showing, exporting, importing, rolling back and removing members; and recipes in folders."""

import json

import pytest
import shell
from acting import refused
from legacy import NEEDS_ITS_TOOL, WORKS, contents, legacy_folder, library, patrol, write
from loopback import KETTLE, LAMP, own, product, records

import tabwright

pytestmark = pytest.mark.headless_shell


NET = '<p class="net">$20.00</p><p class="gross">$30.00</p>'


def recipe(url="https://shop.example/item/1", **more):
    rules = {"name": "h1", "price": "p.price"}
    fields = [
        {"name": n, "rules": [{"find": {"by": "css", "selector": s}}]} for n, s in rules.items()
    ]
    return {"format": 2, "route": "fetch", "url": url, "template": {"fields": fields}, **more}


async def test_an_export_has_no_page_values_and_works_in_another_home(taught, shop, tmp_path):
    (name,) = await library(taught)
    folder = tmp_path / "other/members/kettles"
    await taught.command("member_export", id=name, path=folder)
    assert {path.name for path in folder.iterdir()} == {"member.json", "recipe.json"}
    shown = json.dumps(await taught.command("member_show", id=name))
    for text in (shown, *(content.decode() for content in contents(folder).values())):
        assert "kettle" not in text.lower()
        assert "24.5" not in text
    async with tabwright.Engine(tmp_path / "other") as other:
        result = await other.call(shop.request("/item/2"))
        assert (records(result), result.member, result.served_by) == ([LAMP], "kettles", "member")
        member = (await library(other))["kettles"]
        assert (member["kind"], member["origin"], member["success_count"]) == ("recipe", "home", 1)
        assert (await other.command("member_show", id="kettles"))["witnesses"] == []
        assert (await other.command("member_test", id="kettles"))["state"] == "healthy"
        shop["/item/1"] = "<p>Under construction, and so without anything to read."
        assert (await other.command("member_test", id="kettles"))["state"] == "broken"


async def test_placeholders_and_rules_that_quote_a_value_stay_out_of_each_layout(engine, tmp_path):
    given = recipe()
    name = given["template"]["fields"][0]
    name |= {"taught": "Teapot", "placeholders": ["Teapot"], "neighbours": ["Teapot"]}
    name["rules"].append({"find": {"by": "css", "selector": "b", "has": "Teapot"}})
    witness = {
        "url": given["url"],
        "query": None,
        "records": [{"name": "Teapot"}],
        "surroundings": {},
    }
    write(tmp_path / "tea/recipe.json", given | {"variants": [given]})
    write(tmp_path / "tea/witnesses.json", [witness])
    await engine.command("member_import", path=tmp_path / "tea")
    for asked, count in ((False, 0), (True, 9)):
        await engine.command("member_export", id="tea", path=tmp_path / f"{asked}", witnesses=asked)
        assert b"".join(contents(tmp_path / f"{asked}").values()).count(b"Teapot") == count


async def test_a_removed_member_can_be_imported_again_with_its_witnesses(taught, shop):
    (name,) = await library(taught)
    before = await taught.command("member_show", id=name, witnesses=True)
    kept = (await taught.command("member_remove", id=name))["path"]
    assert await library(taught) == {}
    for _ in range(2):
        (member,) = (await taught.command("member_import", path=kept))["members"]
        assert (member["id"], member["version"], member["origin"]) == (name, 1, "imported")
    after = await taught.command("member_show", id=name, witnesses=True)
    assert (after["recipe"], after["witnesses"]) == (before["recipe"], before["witnesses"])
    assert before["witnesses"][0]["records"] == [KETTLE]
    assert records(await taught.call(shop.request("/item/2"))) == [LAMP]


async def test_rollback_undoes_the_last_save_and_numbers_are_never_reused(taught, shop):
    (name,) = await library(taught)
    shop["/item/1"] = product("Blue kettle", "$24.50", NET)

    async def state():
        price = records(await taught.call(shop.request("/item/1")))[0]["price"]
        return (await library(taught))[name]["version"], price

    assert "no earlier" in (await refused(taught.command("member_rollback", id=name))).message
    for version, price in ((2, 20), (3, 30)):
        await taught.call(shop.request("/item/1", examples=[{"price": price}]))
        assert await state() == (version, price)
        await taught.command("member_rollback", id=name)
        assert await state() == (1, 24.5)
    await taught.command("member_rollback", id=name, version=2)
    assert await state() == (2, 20)
    assert "1, 2, 3" in (await refused(taught.command("member_rollback", id=name, version=7))).hint


async def test_a_recipe_in_a_folder_can_be_taught_again_and_its_file_stays(engine, shop, home):
    shop["/item/1"] = product("Blue kettle", "$24.50", NET)
    write(home / "members/mine/recipe.json", recipe(shop.url("/item/1")))
    write(home / "members/mine/member.json", {"pattern": f"{shop.host}*", "keywords": ["Pots"]})
    files = contents(home / "members")

    async def state():
        result = await engine.call({"text": "pots"})
        return (
            result.member,
            (await library(engine))["mine"]["version"],
            records(result)[0]["price"],
        )

    assert await state() == ("mine", 1, "$24.50")
    for version, undo in ((2, "member_rollback"), (3, "member_remove")):
        await engine.call(shop.request("/item/1", examples=[KETTLE | {"price": 20}]))
        assert await state() == ("mine", version, 20)
        assert (await library(engine))["mine"]["pattern"] == f"{shop.host}*"
        assert await patrol(engine) == []
        shown = await engine.command("member_show", id="mine", version=1)
        assert (shown["file"], shown["witnesses"]) == (str(home / "members/mine/recipe.json"), [])
        await engine.command(undo, id="mine")
        assert await state() == ("mine", 1, "$24.50")
    assert contents(home / "members") == files


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({}, "not a folder with"),
        ({"member.json": {}}, "either script.py or recipe.json"),
        ({"recipe.json": "{"}, "recipe.json"),
        ({"recipe.json": recipe(format=99, new=1)}, "newer tabwright"),
        ({"recipe.json": recipe(rout="x")}, "unknown field `rout`"),
        ({"recipe.json": recipe("file:///tmp/page.html")}, "not an http"),
        ({"recipe.json": recipe(template={"fields": []})}, "each field"),
        ({"recipe.json": recipe(), "member.json": {"pattern": "other.example"}}, "not on the site"),
        ({"recipe.json": recipe(), "member.json": {"fields": ["colour"]}}, "`fields`"),
        ({"recipe.json": recipe(), "witnesses.json": [1]}, "witnesses.json"),
        ({"script.py": "", "member.json": {"id": "../../out"}}, "is no id"),
        ({"script.py": "", "member.json": {"id": "..\\out"}}, "is no id"),
        ({"script.py": "", "member.json": {"id": "mine"}}, "in the library already"),
        ({"_index.json": "[]"}, "_index.json"),
        ({"_index.json": {"members": [{"member_id": "a"}]}, "registry.json": "{"}, "registry.json"),
    ],
)
async def test_a_bad_import_says_why_and_changes_nothing(home, tmp_path, files, said):
    write(home / "members/mine/script.py", WORKS % "mine")
    for name, content in files.items():
        write(tmp_path / "given" / name, content)
    async with tabwright.Engine() as engine:
        before = await library(engine), contents(home / "members")
        error = await refused(engine.command("member_import", path=tmp_path / "given"))
        assert (error.code, said in error.message) == ("invalid_request", True), error.message
        assert (await library(engine), contents(home / "members")) == before
    assert {path.name for path in tmp_path.iterdir()} <= {"given", "home"}


async def test_a_script_travels_with_its_files_and_nothing_is_overwritten(engine, home, tmp_path):
    write(home / "members/mine/script.py", "from parts import run")
    write(home / "members/mine/parts.py", WORKS % "parts")
    write(tmp_path / "private.txt", "not the member's")
    (home / "members/mine/link.txt").symlink_to(tmp_path / "private.txt")
    assert (await engine.command("member_export", id="mine", path=tmp_path))["path"] == str(
        tmp_path / "mine"
    )
    assert set(map(str, contents(tmp_path / "mine"))) == {"member.json", "parts.py", "script.py"}
    for path in ("mine", "private.txt"):
        error = await refused(engine.command("member_export", id="mine", path=tmp_path / path))
        assert "there already" in error.message
    await engine.command("member_import", path=tmp_path / "mine", id="twin")
    await engine.command("member_remove", id="mine")
    assert list(await library(engine)) == ["twin"]
    assert "`request`" in (await refused(engine.command("member_test", id="twin"))).hint
    tested = await engine.command("member_test", id="twin", request={"text": "go"})
    assert tested["state"] == "healthy"
    for method, name in (("remove", "baidu"), ("remove", ".."), ("revive", "twin"), ("show", "x")):
        assert (
            await refused(engine.command(f"member_{method}", id=name))
        ).code == "invalid_request"


async def test_a_legacy_home_is_imported_once_and_its_files_are_left_as_they_are(home):
    score = {"status": "trusted", "success_count": 7, "last_success": "2030-01-02T11:00:00+08:00"}
    members = {"good": score, "bound": {"script": NEEDS_ITS_TOOL}, "bare": {"script": None}}
    members |= {"baidu": {"script": NEEDS_ITS_TOOL, "keywords": ["度娘"], "status": "dead"}}
    write(home / "scraper_session.py", "")
    files = contents(legacy_folder(home, members))
    async with tabwright.Engine() as engine:
        listed = await engine.command("member_list")
        found = {member["id"]: member for member in listed["members"]}
        assert [found[name]["kind"] for name in members] == [
            "script",
            *["unexplored"] * 2,
            "recipe",
        ]
        assert "度娘" in found["baidu"]["keywords"]
        assert found["baidu"]["status"] == "probation"
        assert (found["good"]["status"], found["good"]["last_success"]) == (
            "trusted",
            "2030-01-02T03:00:00+00:00",
        )
        problems = {problem["name"]: problem["error"] for problem in listed["problems"]}
        assert set(problems) == {"bound", "bare"}
        assert "scraper_session" in problems["bound"]
        result = await engine.call({"target": {"url": "https://www.good.example/a"}})
        assert records(result) == [{"by": "good"}]
        await engine.command("member_remove", id="bare")
    async with tabwright.Engine() as engine:
        found = await library(engine)
        assert (set(found), found["good"]["success_count"]) == ({"good", "bound"}, 8)
    assert contents(home).items() >= files.items()


async def test_a_torn_legacy_index_does_not_stop_the_engine_and_is_read_once_mended(home):
    write(home / "_index.json", '{"members": [')
    async with tabwright.Engine() as engine:
        assert await patrol(engine) == [("inconsistency", "_index.json")]
    legacy_folder(home, {"good": {}})
    async with tabwright.Engine() as engine:
        assert list(await library(engine)) == ["good"]


async def test_bad_legacy_entries_are_reported_and_hide_no_other(engine, tmp_path, home):
    members = {"good": {}, "odd": {"success_count": "many"}, "wide": {"pattern": "a b"}}
    members |= {"../escape": {}, "late": {"last_success": "last week"}}
    old = legacy_folder(tmp_path / "old", members)
    index = json.loads((old / "_index.json").read_text())
    (old / "_index.json").write_text(json.dumps({"members": [*index["members"], 7]}), "utf-16")
    files = contents(old)
    reply = await engine.command("member_import", path=old)
    assert [member["id"] for member in reply["members"]] == ["good"]
    assert {p["name"] for p in reply["problems"]} == {*members, "entry 6"} - {"good"}
    assert (await engine.command("member_import", path=old))["members"] == []
    assert contents(old) == files
    assert list(map(str, contents(home / "members"))) == ["good/script.py"]
    assert not (home / "escape").exists()


@pytest.mark.parametrize("by_name", [False, True])
async def test_a_member_whose_script_cannot_run_is_explored_on_first_use(
    browser, shop, home, by_name
):
    bound = {"script": NEEDS_ITS_TOOL, "pattern": f"*.{shop.host}*", "keywords": ["pots"]}
    legacy_folder(home, {"bound": bound})
    more = {"member": "bound"} if by_name else {}
    async with tabwright.Engine() as engine:
        assert "target.url" in (await engine.call({"text": "pots"})).hint
        first = await engine.call(shop.request("/item/1", fields=["name", "price"], **more))
        assert (first.member, first.served_by) == ("bound", "exploration")
        assert records(await engine.call({"text": "pots"}))[0]["name"] == "Blue kettle"
        assert (await engine.call(shop.request("/item/2", **more))).served_by == "member"
        assert await patrol(engine) == []


def test_the_command_line_shows_members_and_findings_as_harmless_text(
    browser, shop, tmp_path, home
):
    write(tmp_path / "mine/recipe.json", recipe(shop.url("/item/9")))
    write(tmp_path / "mine/member.json", {"description": "Pots\x1b[2J", "read_only": True})
    for words in (["mine"], ["mine", "--id", "twin"]):
        assert shell.tabwright("member", "import", *words, cwd=tmp_path).returncode == 0
    shown = shell.tabwright("member", "show", "mine").stdout
    assert "Pots\\u001b[2J" in shown
    assert 'rules for price:\n  1.00  css        selector="p.price"' in shown
    assert "merged into mine" in shell.tabwright("patrol", "--merge-duplicates").stdout
    tested = shell.tabwright("member", "test", "mine")
    assert (tested.returncode, "state: unknown" in tested.stdout) == (1, True)
    assert shell.reply("member", "export", "mine", "out", cwd=tmp_path)["path"] == str(
        tmp_path / "out"
    )
    assert shell.tabwright("member", "rollback", "mine").returncode == 2


async def test_a_member_whose_witness_has_no_records_works_and_fails_plainly(
    taught, shop, tmp_path
):
    (member,) = own(await taught.command("member_list"))
    await taught.command("member_export", id=member["id"], path=tmp_path / "out", witnesses=True)
    await taught.command("member_remove", id=member["id"])
    witness = {"url": shop.url("/item/1"), "query": None, "records": []}
    (tmp_path / "out/witnesses.json").write_text(json.dumps([witness]), encoding="utf-8")
    await taught.command("member_import", path=tmp_path / "out")
    assert (await taught.command("member_test", id=member["id"]))["state"] == "unknown"
    shop["/item/3"] = f"<p>{'Nothing like a product. ' * 60}"
    assert records(await taught.call(shop.request("/item/2"))) == [LAMP]
    assert (await taught.call(shop.request("/item/3"))).reason == "site_changed"
