"""Finding, launching, sharing and leaving browsers."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import browsers
import psutil
import pytest
import trio
import trio.testing
from loopback import KETTLE, LAMP, LOGIN, Response, own, product, records

import tabwright
from tabwright.actors.session import TabIds, discovery


@pytest.fixture
def no_display(monkeypatch):
    if sys.platform != "linux":
        pytest.skip("this system always has a display")
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)


@pytest.fixture
def display(no_display, monkeypatch):
    if not shutil.which("Xvfb"):
        pytest.skip("needs Xvfb")
    with subprocess.Popen(
        ["Xvfb", "-displayfd", "1", "-nolisten", "tcp"], stdout=subprocess.PIPE
    ) as xvfb:
        monkeypatch.setenv("DISPLAY", f":{int(xvfb.stdout.readline())}")
        yield
        xvfb.terminate()


def teach(engine, shop, **rest):
    return engine.call(shop.request("/item/1", examples=[KETTLE], **rest))


def command_line(folder):
    return " ".join(" ".join(p.info["cmdline"]) for p in browsers.processes_using(folder))


async def test_attaching_leaves_the_browser_and_its_tabs_as_they_were(browser, shop, monkeypatch):
    for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY"):
        monkeypatch.setenv(name, f"http://127.0.0.1:{browsers.free_port()}")
    before = browsers.pages(browser)
    async with tabwright.Engine() as engine:
        assert records(await teach(engine, shop)) == [KETTLE]
    assert browsers.pages(browser) == before


async def test_a_browser_with_no_tab_open_serves_and_is_left_with_none(shop, tmp_path):
    with browsers.chromium(tmp_path / "profile") as port:
        session = {"mode": "attach", "port": port}
        async with tabwright.Engine(session=session) as engine:
            assert records(await teach(engine, shop)) == [KETTLE]
            assert own(await engine.command("member_list"))[0]["route"] == "fetch"
            for tab in (await engine.command("tab_list"))["tabs"]:
                await engine.command("close", tab=tab["tab"])
        browsers.eventually(lambda: not browsers.pages(port))
        async with tabwright.Engine(session=session) as engine:
            for _ in range(2):
                assert records(await engine.call(shop.request("/item/2"))) == [LAMP]
            assert (await engine.command("tab_list"))["tabs"] == []
        browsers.eventually(lambda: not browsers.pages(port))


async def test_attaching_by_url_and_a_requests_own_session(shared_browser, shop):
    endpoint, _ = discovery.ask_endpoint(f"http://127.0.0.1:{shared_browser}")
    async with tabwright.Engine(browser="no-such-browser") as engine:
        for url in (endpoint, f"http://localhost:{shared_browser}"):
            assert records(await teach(engine, shop, session={"url": url})) == [KETTLE]


async def test_a_browser_that_serves_no_http_is_found_through_its_profile(
    shared_browser, site, tmp_path
):
    (tmp_path / "DevToolsActivePort").write_text(f"{site.port}\n/devtools/browser/abc")
    found = discovery.ask_endpoint(f"http://127.0.0.1:{site.port}", str(tmp_path))
    assert found == (f"ws://127.0.0.1:{site.port}/devtools/browser/abc", True)


async def test_a_headless_launch_leaves_nothing_running_or_on_disk(shop, home):
    children = set(psutil.Process().children())
    async with tabwright.Engine(session={"mode": "launch_headless"}) as engine:
        assert records(await teach(engine, shop)) == [KETTLE]
        assert "--headless" in command_line(home)
    assert browsers.processes_using(home) == []
    assert set(psutil.Process().children()) <= children
    assert list((home / "throwaway").iterdir()) == []


@pytest.mark.parametrize("expiry", ["; Max-Age=3600", ""])
async def test_a_login_outlasts_a_restart_of_the_window(display, shop, home, expiry):
    cookie = {"Set-Cookie": f"sid=1; Path=/{expiry}"}
    shop["/item/1"] = Response(product("Blue kettle", "$24.50"), headers=cookie)
    shop["/item/2"] = lambda r: product("Desk lamp", "$1,089") if r.headers["Cookie"] else LOGIN
    async with tabwright.Engine(session={"mode": "launch_headed"}) as engine:
        await teach(engine, shop)
        await engine.open(shop.url("/item/1"))
        assert "--headless" not in command_line(home / "profile")
    assert browsers.processes_using(home) == []
    async with tabwright.Engine(session={"mode": "auto", "port": browsers.free_port()}) as engine:
        assert records(await engine.call(shop.request("/item/2"))) == [LAMP]
        assert shop.origin not in str((await engine.command("tab_list"))["tabs"])


async def test_engines_share_the_browser_of_a_profile_and_the_last_one_closes_it(shop, tmp_path):
    session = {"mode": "launch_headless", "user_data_dir": tmp_path / "kept"}
    async with tabwright.Engine(session=session) as last:
        async with tabwright.Engine(session=session) as first:
            await teach(first, shop)
            await last.call(shop.request("/item/2"))
            started = min(p.pid for p in browsers.processes_using(tmp_path / "kept"))
        assert records(await last.call(shop.request("/item/2"))) == [LAMP]
        assert started in [p.pid for p in browsers.processes_using(tmp_path / "kept")]
    assert browsers.processes_using(tmp_path / "kept") == []
    assert (tmp_path / "kept" / "Default").is_dir()


async def test_auto_attaches_if_it_can_and_else_launches(no_display, shared_browser, shop, home):
    for port, launches in ((shared_browser, False), (browsers.free_port(), True)):
        async with tabwright.Engine(session={"mode": "auto", "port": port}) as engine:
            assert records(await teach(engine, shop)) == [KETTLE]
            assert ("--headless" in command_line(home)) is launches


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        (
            lambda site: {"session": {"mode": "attach", "port": browsers.free_port()}},
            "--user-data-dir",
        ),
        (lambda site: {"session": {"url": f"ws://127.0.0.1:{site.port}/"}}, "did not accept"),
        (lambda site: {"browser": "no-such-browser"}, "TABWRIGHT_BROWSER"),
        (lambda site: {"browser": sys.executable}, "did not start"),
    ],
)
async def test_no_browser(shop, settings, said):
    async with tabwright.Engine(**settings(shop)) as engine:
        result = await teach(engine, shop)
    assert (result.status, result.reason) == ("not_implemented", "no_browser")
    assert said in f"{result.error} {result.hint}"


async def test_a_window_needs_a_display(no_display, shop):
    async with tabwright.Engine(session={"mode": "launch_headed"}) as engine:
        assert "no display" in (await teach(engine, shop)).error


@pytest.mark.parametrize(("known", "status"), [(True, "fail"), (False, "not_implemented")])
async def test_a_browser_that_dies_mid_call_fails_it_and_the_next_call_relaunches(
    shop, home, known, status
):
    asked = shop.stall("/item/3")

    async def kill_when_asked():
        await trio.to_thread.run_sync(asked.wait, 60)
        browsers.kill_all(home)

    async with tabwright.Engine() as engine, trio.open_nursery() as nursery:
        if known:
            await teach(engine, shop)
        nursery.start_soon(kill_when_asked)
        result = await engine.call(shop.request("/item/3", examples=[KETTLE]))
        assert (result.status, result.reason) == (status, "no_browser")
        assert records(await teach(engine, shop)) == [KETTLE]
        assert own(await engine.command("member_list"))[0]["fail_count"] == 0
    assert browsers.processes_using(home) == []


async def test_an_attached_browser_that_restarts_is_connected_to_again(shop, tmp_path):
    port = browsers.free_port()
    async with tabwright.Engine(session={"mode": "attach", "port": port}) as engine:
        for _ in range(2):
            with browsers.chromium(tmp_path / "own", port):
                await trio.testing.wait_all_tasks_blocked(0.05)
                assert records(await teach(engine, shop)) == [KETTLE]


async def test_many_calls_share_a_few_tabs_and_get_their_own_answers(browser, shop):
    async def call(number):
        shop[f"/item/{number}"] = product(f"Pan {number}", f"${number}.25")
        answers[number] = records(await engine.call(shop.request(f"/item/{number}")))

    answers = {}
    async with tabwright.Engine(max_tabs=1) as engine:
        await teach(engine, shop)
        async with trio.open_nursery() as nursery:
            for number in range(10, 40):
                nursery.start_soon(call, number)
    assert answers == {n: [{"name": f"Pan {n}", "price": n + 0.25}] for n in range(10, 40)}


async def test_idle_tabs_are_closed(browser, shop):
    before = browsers.pages(browser)
    async with tabwright.Engine(tab_idle_seconds=0.2) as engine:
        await teach(engine, shop)
        await trio.to_thread.run_sync(
            browsers.eventually, lambda: browsers.pages(browser) == before
        )
        assert records(await engine.call(shop.request("/item/2"))) == [LAMP]


def test_a_tabs_id_is_never_given_to_another():
    ids = TabIds()
    assert [ids.new(target) for target in ("AA3EF9", "BB3EF9", "AA3EF9")] == [
        "3ef9",
        "b3ef9",
        "3ef9",
    ]


@pytest.mark.parametrize(
    ("platform", "place"),
    [
        ("darwin", "Applications/Google Chrome.app/Contents/MacOS/Google Chrome"),
        ("darwin", "Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge"),
        ("win32", "Google/Chrome/Application/chrome.exe"),
        ("win32", "Microsoft/Edge/Application/msedge.exe"),
    ],
)
def test_where_other_systems_install_browsers(platform, place):
    home = Path(os.sep, "me")
    assert home / place in discovery.usual_places(platform, {"LOCALAPPDATA": str(home)}, home)


async def test_a_wall_is_handed_over_in_one_tab_and_the_next_call_works(display, shop):
    check = "<div class=g-recaptcha></div><button onclick=\"document.cookie = 'ok=1'; location.reload()\">Go</button>"
    lamp = shop.pages["/item/2"]
    shop["/item/2"] = lambda request: lamp if request.headers["Cookie"] else check
    paced = {"site_paces": {shop.host: 0}, "pause_seconds": 600}
    async with tabwright.Engine(session={"mode": "launch_headed"}, **paced) as engine:
        await teach(engine, shop)
        first, second = [await engine.call(shop.request("/item/2")) for _ in range(2)]
        assert (first.reason, second.reason, second.hint) == ("blocked", "blocked", first.hint)
        tab = engine.tab(re.search(r"the tab (\w+)", first.hint)[1])
        assert "window" in first.hint
        assert f"`tabwright view --tab {tab.id} --port " in first.hint
        await tab.click(selector="button")
        await tab.wait(text="Desk lamp")
        assert records(await engine.call(shop.request("/item/2"))) == [LAMP]
