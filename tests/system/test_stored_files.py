"""What a user has stored with any release opens whole.

tests/support/record_release.py made each folder of formats/releases, with that release's own code.
"""

import json
import shutil
import sqlite3
import time
from contextlib import closing

import pytest
import stored_shop as shop
from catalogue import paths
from loopback import Site, own, records
from paths import FORMATS
from record_release import BATCH
from shell import reply
from shell import tabwright as run
from stored_shop import BOOKS, GOODS, MAKERS, ORIGIN, execute, request

import tabwright
from tabwright.actors.registry.storage.database import MIGRATIONS

pytestmark = pytest.mark.headless_shell


LIBRARIES = FORMATS / "libraries"

ANSWERS = {
    "record": (request("/item/5"), [GOODS[5]], ["/item/5"]),
    "list": (request("/books", max_results=100), BOOKS, ["/books"] * 3),
    "search": (request("/", query="lantern"), shop.matching("lantern"), ["/find"]),
    "json": (request("/new", max_results=100), BOOKS, ["/api"] * 4),
    "repaired": (request("/maker/3"), [MAKERS[3]], ["/maker/3"]),
    "script": (request("/stock/4"), [{"item": 4, "left": 40}], []),
}
"""For each member: a request, its records, and all that its route asks for, once that is earned."""

OTHER_VALUES = (
    "UPDATE witnesses SET body = json_set(body, '$.records[0].staff', 7) WHERE version = 2"
)
SECOND_LAYOUT = (
    "UPDATE versions SET body = json_set(body, '$.variants', json_array(json(body))) "
    "WHERE version = 2"
)


@pytest.fixture(scope="module")
def site_and_port(tmp_path_factory):
    profile = tmp_path_factory.mktemp("profile")
    with closing(Site()) as site, shop.chromium_for(site, profile) as port:
        yield site, port


@pytest.fixture
def site(site_and_port, home, monkeypatch):
    site, port = site_and_port
    monkeypatch.setenv("TABWRIGHT_SESSION_MODE", "attach")
    monkeypatch.setenv("TABWRIGHT_CDP_PORT", str(port))
    home.mkdir()
    shop.build(site)
    return site


@pytest.fixture(params=sorted(FORMATS.glob("releases/*")), ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture
def replies(release, site, home):
    """Puts the release's library in the home, and returns what that release said of it."""
    execute(home / "library.db", read(release / "library.sql"))
    shutil.copytree(release / "members", home / "members")
    return json.loads(read(release / "replies.json").replace("HOME", home.as_posix()))


def read(file):
    return file.read_text(encoding="utf-8")


def outcomes(file):
    return [json.loads(line) for line in read(file).splitlines()]


def as_if_just_audited(home, table="versions", column="body"):
    """A JSON route whose audit is due renders its page, and so might hide a broken request."""
    execute(
        home / "library.db",
        f"""UPDATE {table} SET {column} = json_set({column}, '$.feed.audited', {int(time.time())})
        WHERE json_extract({column}, '$.route') = 'json'""",
    )


def losses(then, now, at=""):
    """A later version may add keys, and may neither drop nor change any."""
    if isinstance(then, dict) and isinstance(now, dict):
        inner = [(value, now.get(key, ...), f"{at}/{key}") for key, value in then.items()]
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        inner = [(value, now[place], f"{at}/{place}") for place, value in enumerate(then)]
    else:
        return [] if then == now else [f"{at} was {then!r}, and is {'gone' if now is ... else now}"]
    return [loss for each in inner for loss in losses(*each)]


async def answers_of(engine, site, ids):
    answers = {}
    for part, (asked, _, _) in ANSWERS.items():
        first = await engine.call(asked)
        paths(site)
        result = await engine.call(asked)
        assert (result.member, result.served_by, result.note) == (ids[part], "member", None), result
        assert (first.member, first.served_by, first.data) == (ids[part], "member", result.data)
        answers[part] = (asked, records(result), paths(site))
    return answers


async def test_the_library_shows_all_that_the_release_showed(replies):
    async with tabwright.Engine() as engine:
        listing = await engine.command("member_list")
        now = {
            "ids": replies["ids"],
            "member_list": own(listing),
            "member_show": {
                part: await engine.command("member_show", id=member, witnesses=True)
                for part, member in replies["ids"].items()
            },
        }
    last_seq = max(shown.pop("seq") for shown in replies["member_show"].values())
    assert losses(replies, now) == []
    assert listing["seq"] > last_seq
    assert listing["problems"] == []


async def causes_of(engine, member):
    return [row["cause"] for row in (await engine.command("member_show", id=member))["versions"]]


async def test_the_stored_versions_have_their_causes(replies):
    async with tabwright.Engine() as engine:
        causes = [await causes_of(engine, replies["ids"][part]) for part in ("list", "repaired")]
    assert causes == [["taught"], ["taught", "repaired"]]


@pytest.mark.parametrize(
    ("change", "causes"),
    [
        ("UPDATE members SET origin = 'imported'", ["imported", "repaired"]),
        ("DELETE FROM witnesses WHERE version = 2", ["taught", "imported"]),
        (
            "UPDATE versions SET body = json_set(body, '$.guessed', json('true'))",
            ["guessed", "repaired"],
        ),
        (OTHER_VALUES, ["taught", "taught"]),
        (f"{OTHER_VALUES}; {SECOND_LAYOUT}", ["taught", "repaired"]),
        ("UPDATE versions SET body = '{'; UPDATE witnesses SET body = '{'", ["taught", "taught"]),
    ],
    ids=["imported", "imported over", "guessed", "taught again", "second layout", "damaged"],
)
async def test_the_cause_of_a_version_of_format_3_is_inferred(home, change, causes):
    home.mkdir()
    execute(home / "library.db", f"{read(FORMATS / 'releases/0.1.0/library.sql')}{change}")
    async with tabwright.Engine() as engine:
        assert await causes_of(engine, "shop-localhost-maker-e32ba59d") == causes


async def test_format_5_keeps_its_name_pin_and_causes(home):
    home.mkdir()
    execute(home / "library.db", read(LIBRARIES / "format-5.sql"))
    async with tabwright.Engine() as engine:
        assert (await engine.command("member_show", id="items"))["members"][0]["pinned"]
        assert await causes_of(engine, "items") == ["taught"]


async def test_format_6_keeps_its_watch(site, home):
    execute(home / "library.db", read(LIBRARIES / "format-6.sql"))
    async with tabwright.Engine(patrol_seconds=0) as engine:
        run = await engine.command("watch_run", name="item")
        runs = (await engine.command("watch_changes", name="item"))["runs"]
    assert (run["added"], run["changed"], run["reason"]) == ([], [], None)
    assert [each["added"] for each in runs] == [[GOODS[2]], []]


async def test_each_member_answers_by_its_own_route_and_its_history_goes_on(replies, site, home):
    as_if_just_audited(home)
    async with tabwright.Engine() as engine:
        assert await answers_of(engine, site, replies["ids"]) == ANSWERS
        for part in ANSWERS:
            before = replies["member_show"][part]["history"]
            shown = await engine.command("member_show", id=replies["ids"][part])
            assert losses(before, shown["history"][:-2]) == []
            assert shown["history"][-1]["ok"]
        # The site's words for "none" are in no list, so only the stored recipe knows them.
        assert records(await engine.call(request("/", query="xylophone"))) == []


async def test_a_repair_is_rolled_back_and_a_merge_is_undone(replies, site):
    ids = replies["ids"]
    shop.show(site, "/maker", shop.OLD_MAKER, MAKERS)
    async with tabwright.Engine() as engine:
        await engine.command("member_rollback", id=ids["repaired"])
        result = await engine.call(request("/maker/3"))
        assert (records(result), result.served_by) == ([MAKERS[3]], "member")
        await engine.command("member_revive", id=ids["merged"])
        result = await engine.call(request("/item/2", member=ids["merged"]))
        assert records(result) == [{"name": "Desk lamp"}]
        members = {member["id"]: member for member in own(await engine.command("member_list"))}
    assert members[ids["repaired"]]["version"] == 1
    assert "item names" not in members[ids["record"]]["keywords"]


async def test_the_stored_witnesses_repair_a_later_redesign(replies, site):
    layout = "<title>{name} | Shop</title><a href=/>Home</a><div class=a><h2>{name}</h2><b class=c>${price:,.2f}</b></div>"
    shop.show(site, "/item", layout, GOODS)
    async with tabwright.Engine() as engine:
        result = await engine.call(request("/item/6"))
    assert (records(result), result.served_by) == ([GOODS[6]], "repair")
    assert result.member == replies["ids"]["record"]


async def test_the_exports_import_with_their_witnesses_and_answer(release, site, home):
    then = json.loads(read(release / "replies.json"))
    async with tabwright.Engine() as engine:
        for part in ANSWERS:
            await engine.command("member_import", path=(folder := release / "exports" / part))
            shown = await engine.command("member_show", id=then["ids"][part], witnesses=True)
            stored = {file.stem: json.loads(read(file)) for file in folder.glob("*.json")}
            del stored["member"]["format"]
            now = shown | {"member": shown["members"][0]}
            assert losses(stored, now) == []
    as_if_just_audited(home)
    async with tabwright.Engine() as engine:
        assert await answers_of(engine, site, then["ids"]) == ANSWERS


def test_a_stopped_batch_asks_only_for_what_is_left(release, replies, site, tmp_path):
    folder = shutil.copytree(release / "batch", tmp_path / "batch")
    execute(folder / "out.jsonl.batch", read(folder / "ledger.sql"))
    before = outcomes(folder / "out.jsonl")
    done = run(*BATCH, cwd=folder)
    assert (done.returncode, "5 of 6 succeeded" in done.stderr) == (1, True), done.stderr
    assert paths(site) == ["/item/4", "/item/5", "/item/6"]
    after = outcomes(folder / "out.jsonl")
    assert losses(before, after[:3]) == []
    assert [(o["input"], o["row"], o["data"], o["served_by"]) for o in after[3:]] == [
        (f"{ORIGIN}/item/{n}", {"place": f"shelf {n}"}, {"results": [GOODS[n]]}, "member")
        for n in (4, 5, 6)
    ]
    assert min(o["seq"] for o in after[3:]) > max(o["seq"] for o in before)
    assert not list(folder.glob("*edited*")), "the output is known as the batch's own"

    site["/item/404"] = site.pages["/item/3"]
    summary = reply(*BATCH, "--retry-failed", cwd=folder)
    assert (summary["succeeded"], paths(site)) == (6, ["/item/404"])


def test_a_ledger_of_the_first_format_writes_its_output_again(site, tmp_path):
    execute(tmp_path / "out.jsonl.batch", read(FORMATS / "batches/format-1.sql"))
    (out := tmp_path / "out.jsonl").touch()
    urls = [f"http://shop.localhost/item/{n}" for n in range(2)]
    teach = ("--example", "name=Item 0", "--example", "price:=100")
    summary = reply("batch", "-", "-o", out, *teach, input="\n".join(urls))
    assert (summary["succeeded"], summary["asked"]) == (2, 0)
    assert [(o["input"], o["data"]["results"]) for o in outcomes(out)] == [
        (url, [{"name": f"Item {n}", "price": 100 + n}]) for n, url in enumerate(urls)
    ]


def test_a_crawl_of_the_first_format_goes_on(site, tmp_path):
    execute(tmp_path / "out.jsonl.crawl", read(FORMATS / "crawls/format-1.sql"))
    (out := tmp_path / "out.jsonl").touch()
    site["/a"], site["/b"] = "<h1>Not asked again</h1>", "<h1>Second</h1>"
    assert reply("crawl", f"{ORIGIN}/a", "-o", out)["complete"]
    assert [o["data"]["results"][0]["content"][:8] for o in outcomes(out)] == [
        "# First\n",
        "# Second",
    ]


@pytest.mark.parametrize("number", range(1, len(MIGRATIONS) + 1))
async def test_a_library_of_each_format_opens_whole(site, home, number):
    """A new format fails here until formats/libraries has a dump of it."""
    execute(home / "library.db", read(LIBRARIES / f"format-{number}.sql"))
    with closing(sqlite3.connect(home / "library.db")) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (number,)
    async with tabwright.Engine() as engine:
        members = own(await engine.command("member_list"))
        assert [member["success_count"] for member in members] == [1, 0]
        item, listed = await engine.call(request("/item/2")), await engine.call(request("/list"))
        shown = await engine.command("member_show", id=members[0]["id"])
    assert [item.member, listed.member] == [member["id"] for member in members]
    assert records(item) == [GOODS[2]]
    assert records(listed)[1] == {"name": "Pot", "url": f"{ORIGIN}/item/8", "price": 4}
    assert len(shown["history"]) == (1 if number < 3 else 2)


async def test_a_folder_recipe_keeps_the_amendment_that_format_4_stored(site, home):
    """The file's own audit is long overdue, so only the amendment lets its request come first."""
    execute(home / "library.db", read(LIBRARIES / "format-4.sql"))
    shutil.copytree(LIBRARIES / "format-4/members", home / "members")
    as_if_just_audited(home, "members", "amended")
    async with tabwright.Engine() as engine:
        result = await engine.call(request("/new"))
    assert (result.member, records(result), paths(site)[0]) == ("new-books", BOOKS[:5], "/api")
