"""Browsers that die, hang, have many tabs, or were left behind."""

import re
from contextlib import suppress
from functools import partial
from urllib.parse import urlsplit

import browsers
import trio
from acting import refused, value
from loopback import Response

import tabwright
from tabwright.actors.session import browser, discovery


async def test_when_the_browser_dies_pending_commands_fail_and_the_next_relaunches(site, home):
    site["/"], asked = "<title>Up</title>", site.stall("/never")

    async def kill_when_asked():
        await trio.to_thread.run_sync(asked.wait, 60)
        browsers.kill_all(home)

    async with tabwright.Engine() as engine, trio.open_nursery() as nursery:
        tab = await engine.open(site.url("/"))
        nursery.start_soon(kill_when_asked)
        assert (
            await refused(tab.eval("fetch('/never').catch(() => new Promise(() => {}))"))
        ).code in ("no_browser", "tab_crashed")
        await trio.to_thread.run_sync(
            browsers.eventually, lambda: not browsers.processes_using(home)
        )
        assert (await engine.command("open", url=site.url("/")))["title"] == "Up"


async def test_a_crashed_page_says_so_and_reloads(visit):
    tab = await visit("<title>Up</title>")
    await refused(tab.open("chrome://crash"))
    assert (await refused(tab.eval("new Promise(() => {})"))).code == "tab_crashed"
    assert (await tab.reload())["title"] == "Up"


async def test_a_hung_tab_among_hundreds_is_attached_to_lazily_and_holds_up_nothing(site, tmp_path):
    spinning = site.stall("/begun")
    site["/spin"] = (
        "<script>navigator.sendBeacon('/begun'); setTimeout(() => { for (;;); })</script>"
    )
    site["/many"] = Response("<script>for (let n = 0; n < 200; n++) open('about:blank')</script>")
    with browsers.chromium(tmp_path / "own", flags=["--disable-popup-blocking"]) as port:
        browsers.users_tab(port, f"http://127.0.0.1:{site.port}/many")
        browsers.eventually(lambda: len(browsers.pages(port)) > 200, 180)
        browsers.users_tab(port, site.url("/spin"))
        assert spinning.wait(60)
        async with tabwright.Engine(session={"port": port}) as engine:
            tabs = (await engine.command("tab_list"))["tabs"]
            assert len({tab["tab"] for tab in tabs}) == 203
            assert not any(
                a["actor"].startswith("tab/") for a in (await engine.command("actors"))["actors"]
            )
            (hung,) = [engine.tab(tab["tab"]) for tab in tabs if tab["url"].endswith("/spin")]
            assert (await refused(hung.command("snap", timeout=1))).code == "timeout"
            assert await value(await engine.open("about:blank"), "1 + 1") == 2
            await hung.close()
            assert site.url("/spin") not in browsers.pages(port)


async def test_a_browser_that_asks_consent_gets_one_patient_attempt_and_a_warning(
    shared_browser, tmp_path
):
    """As with chrome://inspect: HTTP gets a 404, and the socket opens only once the user agrees."""
    upgrades = []
    endpoint, _ = discovery.ask_endpoint(f"http://127.0.0.1:{shared_browser}")

    async def pump(source, sink):
        with suppress(trio.BrokenResourceError, trio.ClosedResourceError):
            async for data in source:
                await sink.send_all(data)

    async def front(client):
        if b"websocket" not in (request := await client.receive_some()).lower():
            await client.send_all(b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n")
            return
        upgrades.append(request)
        await trio.sleep(browser.CONNECT_SECONDS + 0.5 if len(upgrades) == 1 else 0)
        async with (
            await trio.open_tcp_stream("127.0.0.1", shared_browser) as real,
            trio.open_nursery() as pumps,
        ):
            await real.send_all(request)
            pumps.start_soon(pump, real, client)
            pumps.start_soon(pump, client, real)

    async with trio.open_nursery() as nursery:
        (listener,) = await nursery.start(partial(trio.serve_tcp, front, 0, host="127.0.0.1"))
        port = listener.socket.getsockname()[1]
        (tmp_path / "DevToolsActivePort").write_text(f"{port}\n{urlsplit(endpoint).path}")
        async with tabwright.Engine(session={"port": port, "user_data_dir": tmp_path}) as engine:
            assert (await engine.command("tab_list"))["asksConsent"]
            assert len(upgrades) == 1
            await engine.command("stream.start")
            kinds = [event["kind"] for event in (await engine.command("events"))["events"]]
        nursery.cancel_scope.cancel()
    assert len(upgrades) == kinds.count("consent_needed") == 2


async def test_auto_says_that_it_found_a_leftover_headless_browser_and_how_to_close_it(tmp_path):
    with browsers.chromium(tmp_path / "leftover") as port:
        async with tabwright.Engine(session={"mode": "auto", "port": port}) as engine:
            assert f"session close {port} --force" in (await engine.command("tab_list"))["note"]
            (session,) = (await engine.command("session_list"))["sessions"]
            assert (session["port"], session["headless"], session["started_by"]) == (
                port,
                True,
                "user",
            )
            assert not (await engine.command("session_close", port=port))["closed"]
            assert browsers.pages(port)
            await engine.command("session_close", port=port, force=True)
            browsers.eventually(lambda: not browsers.processes_using(tmp_path / "leftover"))


async def test_closing_a_launched_session_ends_its_browser(home):
    async with tabwright.Engine() as engine:
        assert (await refused(engine.command("snap", tab="abcd"))).code == "unknown_tab"
        assert browsers.processes_using(home) == []
        await engine.command("tab_new")
        assert (await engine.command("session_close"))["closed"]
        assert browsers.processes_using(home) == []
        assert (await engine.command("session_list"))["sessions"] == []


async def test_a_discarded_tab_is_listed_and_can_be_loaded_again(site, tmp_path):
    site["/"] = "<title>Sleeper</title>"
    (profile := tmp_path / "own").mkdir()
    (profile / "Local State").write_text('{"internal_only_uis_enabled": true}')

    async def listed():
        return {tab["url"]: tab["tab"] for tab in (await engine.command("tab_list"))["tabs"]}

    with browsers.chromium(profile) as port:
        browsers.users_tab(port, site.url("/"))
        browsers.eventually(lambda: site.visits("/"))
        front = browsers.users_tab(port, "about:blank")
        async with tabwright.Engine(session={"port": port}) as engine:
            await engine.tab(front).open("chrome://discards")
            await engine.tab(front).wait(text="Sleeper")
            row = (await engine.tab(front).snap())["snapshot"].partition("Sleeper")[2]
            await engine.tab(front).click(re.search(r"Urgent Discard.*?ref=(\d+)", row)[1])
            await engine.tab(front).wait(text="discarded (urgent)")
            sleeper = engine.tab((await listed())[site.url("/")])
            assert (await sleeper.reload())["title"] == "Sleeper"
            assert len(site.visits("/")) == 2
            await sleeper.eval("console.log('awake')")
            assert (await sleeper.console())["consoleMessages"][0]["text"] == "awake"
