"""Navigating, evaluating, waiting, the buffers and the trace."""

import json
import time

import browsers
import pytest
import trio
from acting import refused, value
from loopback import Response

import tabwright
from tabwright.actors.tab.page.buffers import KEPT


async def test_history(visit, site):
    site["/two"] = lambda _: time.sleep(0.3) or "<title>Two</title><a href=#part>Part</a>"
    tab = await visit("<title>One</title><a href=/two>Next</a>")
    assert (await tab.click(selector="a"))["url"] == site.url("/two")
    assert await value(tab, "document.title") == "Two"
    assert [(await step())["title"] for step in (tab.back, tab.forward, tab.reload)] == [
        "One",
        "Two",
        "Two",
    ]
    assert (await refused(tab.forward())).code == "no_history"
    assert (await tab.click(selector="a"))["url"] == site.url("/two#part")
    assert (await tab.back())["url"] == site.url("/two")
    assert (await tab.open(f"{site.host}:{site.port}/absent"))["status"] == 404


async def test_a_dead_port_is_an_error_and_leaves_no_tab(engine, visit, browser):
    dead, before = f"http://127.0.0.1:{browsers.free_port()}/", browsers.pages(browser)
    assert (await refused(engine.open(dead))).code == "network"
    assert browsers.pages(browser) == before
    tab = await visit(f"<a href={dead}>Go</a>")
    assert "REFUSED" in (await tab.click(selector="a"))["loadError"]
    assert (await refused(tab.reload())).code == "network"


@pytest.mark.parametrize(
    ("script", "result"),
    [
        ("mine + 1", 8),
        ("null", None),
        ("undefined", None),
        ("const a = {n: 1}; a.self = a; a", {"n": 1, "self": "[Circular]"}),
        ("'a\\ud800b'", "a\ufffdb"),
        (
            "[9223372036854775807n, NaN, new Date(0), new Set([1]), document.body, window]",
            [9223372036854775807, "NaN", "1970-01-01T00:00:00.000Z", [1], "<body>", "[Window]"],
        ),
        ("new Promise(done => setTimeout(done, 10, 'late'))", "late"),
        ("const r = await fetch('/'); ({status: r.status})", {"status": 200}),
        ("if (mine) return 'yes'", "yes"),
        ("() => mine", 7),
        ("{a: 1}", {"a": 1}),
    ],
)
async def test_eval_always_gives_valid_json(visit, script, result):
    policy = {
        "Content-Security-Policy": "script-src 'unsafe-inline'; require-trusted-types-for 'script'"
    }
    tab = await visit(Response("<script>let mine = 7</script>", headers=policy))
    assert await value(tab, script) == result


async def test_eval_of_something_huge_broken_or_endless(visit):
    tab = await visit("<p>Hello")
    for huge in ("'x'.repeat(3e8)", "Array(3e6).fill({a: 1})"):
        reply = await tab.eval(huge)
        assert reply["truncated"]
        assert len(json.dumps(reply)) < 2_000_000
    for broken, said in (
        ("nope()", "nope is not defined"),
        ("(", "SyntaxError"),
        ("Promise.reject('no')", "no"),
    ):
        error = await refused(tab.eval(broken))
        assert (error.code, said in error.message) == ("eval_failed", True)
    await refused(tab.eval("for (;;);", timeout=0.5))
    assert await value(tab, "1") == 1


async def test_get_source_and_debug(visit, site):
    tab = await visit(
        "<title>T</title><a href=/x data-n=1>Go <b>on</b></a><input type=password value=hunter2>"
    )
    asked = [
        ("title", None),
        ("url", None),
        ("text", "a"),
        ("url", "a"),
        ("data-n", "a"),
        ("absent", "a"),
        ("html", "b"),
        ("value", "input"),
    ]
    assert [(await tab.get(what, selector=css))["value"] for what, css in asked] == [
        "T",
        site.url("/"),
        "Go on",
        site.url("/x"),
        "1",
        None,
        "<b>on</b>",
        "***",
    ]
    assert (await tab.get("value", selector="input", reveal=True))["value"] == "hunter2"
    debug = await tab.debug()
    assert (debug["body_excerpt"], debug["screenshot_path"][-4:]) == ("Go on", ".png")
    assert "hunter2" not in debug["html_excerpt"] + (await tab.source())["html"]
    assert (await refused(tab.get("text", selector="a[');alert(1)//"))).code == "invalid_selector"


async def test_wait(visit):
    tab = await visit("<p id=spinner>Loading</p>")
    await tab.eval(
        "setTimeout(() => { document.body.innerHTML = '<h1>All done</h1>'; history.pushState(0, '', '/done?x=1') }, 300)"
    )
    await tab.wait("#spinner", state="detached")
    assert await value(tab, "document.body.innerText") == "All done"
    await tab.wait("h1", text="All done", url="/do*?x=1")
    error = await refused(tab.wait(text="Never", timeout=3))
    assert (error.code, "Never" in error.message) == ("timeout", True)


async def test_each_tab_keeps_its_own_events_and_a_cursor_skips_none(visit):
    one = await visit(
        "<script>console.log('a', 1, null, {k: 2}); console.warn('b'); console.log('c'); boom()</script>"
    )
    two = await visit("<script>console.log('other')</script>", "/two")
    first, *_ = (await one.console())["consoleMessages"]
    assert first["text"] == "a 1 null {k: 2}"
    second = await one.console(since=first["seq"], limit=1)
    third = await one.console(since=second["cursor"], clear=True)
    assert [
        m["text"]
        for reply in (second, third, await two.console())
        for m in reply["consoleMessages"]
    ] == ["b", "c", "other"]
    assert (await one.console())["consoleMessages"] == []
    assert "boom" in (await one.errors())["jsErrors"][0]["text"]


async def test_a_flood_is_bounded_and_counted(visit):
    tab = await visit("<p>Hello")
    # From 20,000 on, it depends on the timing whether a flood counts as endless.
    await tab.eval("for (let n = 0; n < 19000; n++) console.log(n)", timeout=120)
    reply = await tab.console()
    assert (len(reply["consoleMessages"]), reply["dropped"]) == (KEPT, 19_000 - KEPT)


LOGIN = """<input id=user><input id=pw type=password><button onclick="fetch('/api?token=t0ps3cret', {method: 'POST',
headers: {Authorization: 'Bearer t0ps3cret'}, body: JSON.stringify({u: user.value, p: pw.value})})
.then(r => r.text()).then(text => document.body.append(text))">Go</button><img src=/absent.png>"""


async def test_requests_since_the_last_action_with_bodies_and_without_secrets(visit, site):
    site["/api"] = "Welcome"
    tab = await visit(Response(LOGIN, headers={"Set-Cookie": "sid=t0ps3cret"}))
    await tab.fill(selector="#pw", text="hunter2")
    await tab.click(selector="button")
    await tab.wait(text="Welcome")
    reply = await tab.network(since="last_action", http_method="post", with_body=True)
    (request,) = reply["networkRequests"]
    assert (request["status"], request["responseBody"], request["requestBody"]) == (
        200,
        "Welcome",
        '{"u":"","p":"***"}',
    )
    assert "t0ps3cret" not in json.dumps(reply)
    (revealed,) = (await tab.network(filter="/API", with_body=True, reveal=True))["networkRequests"]
    assert (revealed["requestHeaders"]["Cookie"], "hunter2" in revealed["requestBody"]) == (
        "sid=t0ps3cret",
        True,
    )
    assert site.url("/absent.png") in [
        r["url"] for r in (await tab.network(status="4xx"))["networkRequests"]
    ]


async def test_a_trace_tells_the_agent_from_the_person_and_has_no_password(visit, site, tmp_path):
    site["/api"] = "Welcome"
    tab = await visit(LOGIN)
    await tab.trace("start")
    await tab.fill(selector="#user", text="ann")
    await tab.fill(selector="#pw", text="agents-secret")
    # To this engine, another one's input is a person's.
    async with tabwright.Engine(home=tmp_path / "person") as person:
        await person.tab(tab.id).type(selector="#pw", text="persons-secret")
        await person.tab(tab.id).click(selector="button")
    await tab.wait(text="Welcome")
    steps = (await tab.trace("stop"))["traceEvents"]
    assert [(s["by"], s["action"], s.get("text")) for s in steps] == [
        ("agent", "fill", "ann"),
        ("agent", "fill", "***"),
        ("person", "fill", "***"),
        ("person", "click", None),
    ]
    assert [(r["method"], r["status"]) for r in steps[-1]["requests"]] == [("POST", 200)]
    assert "secret" not in json.dumps(steps)
    await tab.click(selector="button")
    assert (await tab.trace("status"))["count"] == 4


@pytest.mark.parametrize(
    ("method", "params", "code"),
    [
        ("snap", {}, "missing_tab"),
        ("snap", {"tab": "zzzz"}, "unknown_tab"),
        ("close", {"tab": "zzzz"}, "unknown_tab"),
        ("snap", {"tab": "zzzz", "maxDepth": "deep"}, "invalid_params"),
        ("fill", {"tab": "zzzz", "text": "\ud800"}, "invalid_params"),
        ("open", {"url": "javascript:alert(1)"}, "invalid_params"),
        ("snapp", {}, "unknown_method"),
    ],
)
async def test_bad_commands(engine, method, params, code):
    assert (await refused(engine.command(method, **params))).code == code


async def test_closing_a_tab_fails_what_waits_on_it_and_frees_its_actor(visit, engine):
    tab = await visit("<p>Hello")

    async def wait():
        assert (await refused(tab.wait("#never"))).code == "tab_closed"

    async with trio.open_nursery() as nursery:
        nursery.start_soon(wait)
        await tab.snap()
        await tab.close()
    assert (await refused(tab.snap())).code in ("unknown_tab", "tab_closed")
    while f"tab/{tab.id}" in [a["actor"] for a in (await engine.command("actors"))["actors"]]:
        await trio.lowlevel.checkpoint()
