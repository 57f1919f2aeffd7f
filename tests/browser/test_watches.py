"""Watches: what they report, when they run, and whom they tell."""

import json
from contextlib import closing

import pytest
import shell
import trio
from loopback import LOGIN, Response, Site, redirect

import tabwright
from tabwright import CommandError
from tabwright.actors.watcher.notices import masked

pytestmark = pytest.mark.headless_shell


STOCK = {"Blue kettle": 24, "Desk lamp": 89, "Oak stool": 45, "Tin whistle": 12, "Wool rug": 130}
ROW = '<li class="good"><a class="name" href="/item/{0}">{0}</a> <span class="price">${1}.00</span></li>'
CARD = '<article><h3><a href="/item/{0}">{0}</a></h3><p><b>${1}.00</b></p></article>'


def listing(stock, row=ROW, extra=""):
    rows = "".join(row.format(*each) for each in stock.items())
    inner = f"<ul class=goods>{rows}</ul>" if row == ROW else f"<section id=cards>{rows}</section>"
    return f"<title>Goods</title><main><h1>Goods</h1>{inner}{extra}</main>"


def good(name, price=None):
    return {"name": name, "price": price or STOCK[name]}


def changes(run):
    return run["added"], run["removed"], run["changed"]


@pytest.fixture
def hook():
    with closing(Site()) as hook:
        hook["/secret-path"] = "ok"
        hook.address = f"http://127.0.0.1:{hook.port}/secret-path"
        hook.titles = lambda: [json.loads(request.body)["title"] for request in hook.requests]
        yield hook


@pytest.fixture
def watch(site):
    """The parameters of `watch_add`."""
    site["/goods"] = listing(STOCK)
    request = site.request("/goods", examples=[good("Blue kettle"), good("Desk lamp")])
    return {"name": "goods", "request": request, "key": ["name"], "every": "15m"}


async def run(engine):
    return await engine.command("watch_run", name="goods")


async def test_records_are_compared_by_key(engine, site, watch, hook):
    await engine.command("watch_add", **watch, notify=[hook.address])
    first = await run(engine)
    assert (changes(first), first["complete"]) == ((list(map(good, STOCK)), [], []), True)
    stock = {"Glass jug": 19, "Desk lamp": 79, "Oak stool": 45, "Tin whistle": 12, "Wool rug": 130}
    site["/goods"] = listing(stock)
    edit = {"before": good("Desk lamp"), "after": good("Desk lamp", 79)}
    second = await run(engine)
    assert changes(second) == ([good("Glass jug", 19)], [good("Blue kettle")], [edit])
    for page in (listing(dict(reversed(stock.items()))), listing(stock, CARD)):
        site["/goods"] = page
        later = await run(engine)
        assert (changes(later), later["status"]) == (([], [], []), "success")
    assert hook.titles() == ["goods: 5 added", "goods: 1 added, 1 removed, 1 changed"]
    assert '"Desk lamp": price 89 -> 79' in json.loads(hook.requests[1].body)["message"]
    runs = (await engine.command("watch_changes", name="goods", since=first["seq"]))["runs"]
    assert (len(runs), changes(runs[0])) == (3, changes(second))


async def test_a_run_that_cannot_tell_reports_no_change_and_says_so_once(engine, site, watch, hook):
    await engine.command("watch_add", **watch, notify=[hook.address])
    await run(engine)
    part = {"Blue kettle": 25, "Desk lamp": 89, "Oak stool": 45}
    site["/login"] = LOGIN
    for page in [
        Response("<h1>Down</h1>", 500),
        listing(part, extra='<a rel="next" href="/goods?page=2">Next</a>'),
        listing(part).replace("<h1>Goods</h1>", "<h1>Goods</h1><p>Showing 3 of 5 results</p>"),
        "<title>Goods</title><main><h1>Goods</h1><p>We are counting our stock.</p></main>",
        redirect("/login"),
    ]:
        site["/goods"] = page
        blind = await run(engine)
        assert (changes(blind), blind["complete"], bool(blind["reason"])) == (
            ([], [], []),
            False,
            True,
        ), blind
    site["/goods"] = listing(STOCK)
    assert changes(await run(engine)) == ([], [], [])
    assert hook.titles()[1:] == [
        "goods is failing, and cannot tell what changes",
        "goods has recovered",
    ]


async def test_a_notice_waits_for_a_dead_webhook_and_outlasts_the_engine(
    browser, watch, hook, home
):
    hook["/secret-path"] = Response("Down", 500)
    async with tabwright.Engine() as engine:
        await engine.command("watch_add", **watch, notify=[hook.address])
        said = [
            await run(engine),
            await engine.command("watch_list"),
            await engine.command("events"),
        ]
    assert (len(said[0]["warnings"]), said[1]["watches"][0]["unsent"]) == (1, 1)
    logs = "".join(file.read_text() for file in home.rglob("*.log"))
    assert "secret-path" not in json.dumps(said) + logs
    hook["/secret-path"] = "ok"
    hook.requests.clear()
    async with tabwright.Engine() as engine:
        assert [(await run(engine))["warnings"] for _ in range(2)] == [[], []]
    assert hook.titles() == ["goods: 5 added"]


async def test_of_the_engines_on_one_home_one_runs_it_when_it_is_due(mock_clock, browser, watch):
    async def runs():
        return len((await one.command("watch_changes", name="goods"))["runs"])

    async def jump(seconds):
        """The clock stands still only here, since work in a browser and its end need it to run."""
        mock_clock.rate = 0
        mock_clock.jump(seconds)
        await trio.testing.wait_all_tasks_blocked(0.2)
        mock_clock.rate = 1

    async with (
        tabwright.Engine(patrol_seconds=10**6) as one,
        tabwright.Engine(patrol_seconds=10**6),
    ):
        await one.command("watch_add", **watch)
        for count in range(2):
            await jump(600)
            assert await runs() == count
            await jump(310)
            with trio.fail_after(120):
                while await runs() == count:
                    await trio.sleep(0.1)
            await jump(20)
            assert await runs() == count + 1


async def test_a_key_that_does_not_tell_records_apart_loses_nothing(engine, site, watch):
    await engine.command("watch_add", **watch | {"key": "price"})
    await run(engine)
    site["/goods"] = listing(STOCK | {"Glass jug": 24})
    refused = await run(engine)
    assert (refused["reason"], "not unique" in refused["error"]) == ("invalid_request", True)
    site["/goods"] = listing(STOCK | {"Glass jug": 19})
    assert changes(await run(engine)) == ([good("Glass jug", 19)], [], [])


async def test_a_bad_watch_is_refused(watch):
    async with tabwright.Engine() as engine:
        await engine.command("watch_add", **watch)
        for wrong, words in [
            ({"name": "goods"}, "already"),
            ({"every": 5}, "at least 10"),
            ({"every": "soon"}, "no length of time"),
            ({"key": ["sku"]}, "does not ask for"),
            ({"notify": ["pigeon://secret"]}, "pigeon://"),
            ({"request": {}}, "no page"),
            ({"name": "../up"}, "name"),
        ]:
            with pytest.raises(CommandError, match=words) as refusal:
                await engine.command("watch_add", **watch | {"name": "other"} | wrong)
            assert "secret" not in str(refusal.value)
        assert [w["every"] for w in (await engine.command("watch_list"))["watches"]] == [900]
        await engine.command("watch_remove", name="goods")
        with pytest.raises(CommandError, match="no watch"):
            await run(engine)


@pytest.mark.parametrize(
    "url",
    [
        "tgram://secret/1",
        "mailto://me:secret@mail.example",
        "https://hook.example?key=secret",
        "https://me:secret/x@hook.example",
        "secret",
    ],
)
def test_an_address_is_shown_without_its_secret(url):
    assert "secret" not in masked(url)


def test_the_command_line_is_silent_unless_there_is_news(browser, site, watch):
    lesson = ["--examples", json.dumps(watch["request"]["examples"])]
    added = shell.tabwright(
        "watch", "add", "goods", "--url", site.url("/goods"), *lesson, "--key", "name"
    )
    assert "goods" in added.stdout, added.stderr
    assert shell.tabwright("watch", "run").stdout.count(" added ") == 5
    done = shell.tabwright("watch", "run", "goods")
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    site["/goods"] = Response("<h1>Down</h1>", 500)
    done = shell.tabwright("watch", "run")
    assert (done.returncode > 0, done.stdout, "could not tell" in done.stderr) == (True, "", True)
