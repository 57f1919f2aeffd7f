"""Site adapters and script members."""

import json
import subprocess
from contextlib import suppress

import psutil
import pytest
import trio
from acting import refused
from hypothesis import given
from hypothesis import strategies as st
from loopback import LOGIN, Response, own, records, redirect

import tabwright
from tabwright.actors.registry.files.adapters import parse_adapter

pytestmark = pytest.mark.headless_shell


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


@pytest.fixture
def adapter(site, home):
    site["/"] = "<script>setTimeout(() => window.APP = 'ready', 20)</script>"

    def adapter(body, name="shop/find", folder=home / "sites", **meta):
        meta = {
            "name": name,
            "domain": f"{site.host}:{site.port}",
            "args": {},
            "other": "a/*/b",
        } | meta
        write(
            folder / f"{name}.js",
            f"/* @meta\n{json.dumps(meta)}\n*/\n\nasync function(args) {{ {body} }};\n",
        )

    return adapter


async def test_an_adapter_runs_in_the_pages_own_world_with_its_helper_and_string_arguments(
    engine, adapter, home, site
):
    args = {"query": {"required": True}, "id": "An id", "count": {"default": 20}}
    adapter("return {args, app: APP, host: location.hostname, twice: double(2)}", args=args)
    write(home / "sites/shop/_helper.js", "function double(n) { return 2 * n } // no newline")
    nasty = '"}); alert(1); ({`${x}`'
    for given_args in (
        [nasty, "--id", "9223372036854775807"],
        {"query": nasty, "id": 9223372036854775807},
    ):
        reply = await engine.command("site_run", siteName="shop/find", siteArgs=given_args)
        assert reply["result"] == {
            "args": {"query": nasty, "id": "9223372036854775807", "count": "20"},
            "app": "ready",
            "host": site.host,
            "twice": 4,
        }
    for bad in ([], ["a", "b", "c", "d"], ["a", "--colour=red"]):
        assert (
            await refused(engine.command("site_run", siteName="shop/find", siteArgs=bad))
        ).code == "invalid_request"
    events = (await engine.command("events"))["events"]
    told = [event["detail"] for event in events if event["kind"].startswith("call_")]
    assert told[0] == {"url": None, "member": "shop/find", "query": nasty}
    ends = [(end["status"], end["records"]) for end in told[1::2]]
    assert ends == [("success", 1)] * 2 + [("fail", None)] * 3
    assert site.url("/") not in [tab["url"] for tab in (await engine.command("tab_list"))["tabs"]]


async def test_an_adapter_waits_for_its_application_and_then_shares_the_page(engine, adapter, site):
    site["/"] = "<script>setTimeout(() => window.TOKEN = 'late', 1500)</script>"
    adapter(
        "if (args.to) history.pushState(0, '', args.to); return {error: args.error, token: TOKEN}"
    )

    async def loads_after(**given):
        with suppress(tabwright.CommandError):
            reply = await engine.command("site_run", siteName="shop/find", siteArgs=given)
            assert reply["result"]["token"] == "late"
            return len(site.visits("/"))

    assert [await loads_after(), await loads_after(), await loads_after(to="/away")] == [1, 1, 1]
    assert [await loads_after(), await loads_after(error="No"), await loads_after()] == [2, None, 3]


@pytest.mark.parametrize("seconds", [0, 0.001])
async def test_an_adapters_page_is_loaded_anew_when_it_is_old(browser, adapter, site, seconds):
    adapter("return document.body.innerText")
    async with tabwright.Engine(adapter_page_seconds=seconds) as engine:
        for news in ("Monday", "Tuesday"):
            site["/"] = f"<p>{news}"
            await trio.sleep(0.01)
            assert (await engine.command("site_run", siteName="shop/find"))["result"] == news


async def test_an_adapter_runs_in_a_named_tab_of_its_site(engine, adapter, visit):
    tab = await visit("<p>My draft", "/editor")
    adapter("return [document.body.innerText, args]")
    for given_args in ({"tab": tab.id}, {"siteArgs": ["--tab", tab.id]}):
        reply = await engine.command("site_run", siteName="shop/find", **given_args)
        assert reply["result"] == ["My draft", {}]
    adapter("return args", "shop/own", args={"tab": "Which list"})
    reply = await engine.command("site_run", siteName="shop/own", siteArgs=["--tab", "hot"])
    assert reply["result"] == {"tab": "hot"}
    await tab.open("about:blank")
    for name, code in ((tab.id, "invalid_request"), ("none", "unknown_tab")):
        run = engine.command("site_run", siteName="shop/find", tab=name)
        assert (await refused(run)).code == code


async def test_an_adapter_is_a_member(engine, adapter, site):
    site["/"] = None
    adapter("return [{q: args.query}]", args={"query": ""})
    assert records(await engine.call({"member": "shop/find", "query": "tea"})) == [{"q": "tea"}]
    adapter("return {error: 'HTTP 401', hint: 'Log in'}")
    result = await engine.call({"member": "shop/find"})
    assert (result.status, result.reason, result.hint) == ("fail", "member_error", "Log in")
    (member,) = own(await engine.command("member_list"))
    assert (member["kind"], member["success_count"], member["fail_count"]) == ("adapter", 1, 1)
    history = (await engine.command("member_show", id="shop/find"))["history"]
    assert [(run["ok"], run["ms"] > 0) for run in history] == [(True, True), (False, True)]


async def test_an_adapter_runs_on_its_origin_even_if_the_front_page_is_an_empty_error(
    engine, adapter, site
):
    site["/"] = Response("", 404)
    adapter("return location.origin")
    assert (await engine.command("site_run", siteName="shop/find"))["result"] == site.origin


async def test_a_request_that_cors_refuses_is_named_as_that_and_not_as_a_login(
    engine, adapter, site
):
    site["/data"] = "secret"
    adapter(
        f"try {{ return await (await fetch('http://127.0.0.1:{site.port}/data')).text() }} catch {{ return {{error: 'Failed', hint: 'Not logged in?'}} }}"
    )
    error = await refused(engine.command("site_run", siteName="shop/find"))
    assert "CORS" in error.message
    assert "logged in" not in error.hint


async def test_folders_have_an_order_and_a_broken_file_hides_no_other(
    engine, adapter, home, tmp_path
):
    adapter("return 'mine'", description="Finds tea")
    adapter("return 'theirs'", folder=tmp_path / ".bb-browser/bb-sites")
    write(
        tmp_path / ".bb-browser/sites/old/top.js",
        "// @description Old style\n// @args count\nasync function(args) { return args }",
    )
    write(home / "sites/shop/bad.js", "/* @meta {oops} */ async function() {}")
    listed = await engine.command("site_list")
    assert [site["name"] for site in listed["sites"]] == ["old/top", "shop/find"]
    assert [problem["name"] for problem in listed["problems"]] == ["shop/bad"]
    assert [
        site["name"] for site in (await engine.command("site_search", query="TEA"))["sites"]
    ] == ["shop/find"]
    assert (await engine.command("site_run", siteName="shop/find"))["result"] == "mine"
    assert (await engine.command("site_run", siteName="old/top", siteArgs=["3"]))["result"] == {
        "count": "3"
    }
    assert "not JSON" in (await refused(engine.command("site_run", siteName="shop/bad"))).message
    assert "shop/find" in (await refused(engine.command("site_info", siteName="shop/fnid"))).hint


async def test_update_clones_then_pulls_and_never_replaces_another_collection(
    engine, adapter, home, tmp_path
):
    source = tmp_path / "collection"

    def publish(name):
        adapter("return 1", name=name, folder=source)
        for step in ("init", "add .", "-c user.name=t -c user.email=t@example.org commit -m more"):
            subprocess.run(["git", *step.split()], cwd=source, check=True, capture_output=True)

    assert (
        await refused(engine.command("site_update", url=str(tmp_path / "absent")))
    ).code == "update_failed"
    for name, url in (("a/one", source.as_uri()), ("b/two", None)):
        publish(name)
        await engine.command("site_update", url=url)
    assert (await refused(engine.command("site_update", url=str(tmp_path)))).code == "update_failed"
    assert [site["name"] for site in (await engine.command("site_list"))["sites"]] == [
        "a/one",
        "b/two",
    ]


@given(
    st.lists(
        st.sampled_from(
            [
                "/* @meta",
                "*/",
                "{",
                "}",
                '"args"',
                ":",
                "1",
                "[]",
                "\n",
                "// @name x",
                "async function(){}",
            ]
        )
    )
)
def test_any_header_is_read_or_refused_with_a_reason(pieces):
    with suppress(ValueError):
        assert parse_adapter("".join(pieces), "a/b").function.startswith("async")


async def test_a_script_is_chosen_by_its_pattern_drives_a_page_and_is_reread(engine, site, home):
    site["/a"] = "<h1>First</h1><p>Second</p>"
    source = """
async def run(input, page):
    print("This is not part of the protocol")
    await page.open(input["target"]["url"])
    return {"status": "success", "data": {"results": [{"text": (await page.get("text", selector="%s"))["value"]}]}}
"""
    write(home / "members/mine/member.json", json.dumps({"pattern": f"{site.host}:{site.port}"}))
    for selector, text in (("h1", "First"), ("p", "Second")):
        write(home / "members/mine/script.py", source % selector)
        result = await engine.call(site.request("/a"))
        assert (records(result), result.member) == ([{"text": text}], "mine")


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("def run(input):\n    return 1 / 0", "ZeroDivisionError at line 2"),
        ("def run(input", "SyntaxError"),
        ("import os\ndef run(input): os._exit(3)", "status 3"),
        ("def run(input): return [1]", "must return a dict"),
        ("def run(input): return {'status': 'fail', 'error': 'No luck'}", "No luck"),
        ("def run(input): return {'status': 'success', 'data': {1}}", "TypeError"),
        ("async def run(input, page): await page.click(7)", "ref 7"),
    ],
)
async def test_a_failing_script_says_why(engine, home, source, said):
    write(home / "members/mine/script.py", source)
    result = await engine.command("member_run", id="mine")
    assert (result["status"], result["reason"]) == ("fail", "member_error")
    assert said in result["error"]


async def test_a_script_that_spins_fails_its_own_call_only_and_is_ended(engine, home, site):
    write(home / "members/spin/script.py", "async def run(input, page):\n    while True: pass")
    write(
        home / "members/fine/script.py",
        "def run(input): return {'status': 'success', 'data': [input['args']]}",
    )

    async def spin():
        assert (await engine.call({"member": "spin", "timeout": 2})).reason == "timeout"

    async with trio.open_nursery() as nursery:
        nursery.start_soon(spin)
        assert records(await engine.call({"member": "fine", "args": {"id": 2**63 - 1}})) == [
            {"id": 2**63 - 1}
        ]
    with trio.fail_after(30):
        while any(
            str(home) in " ".join(p.info["cmdline"] or ()) for p in psutil.process_iter(["cmdline"])
        ):
            await trio.sleep(0.05)


HEADINGS = """
async def run(input, page):
    await page.open(input["target"]["url"])
    found = await page.eval("[...document.querySelectorAll('%s')].map(e => ({text: e.innerText}))")
    return {"status": "success", "data": {"results": found["result"]}}
"""


@pytest.mark.parametrize(
    ("page", "selector", "reason"),
    [
        ("<p>No results were found.", "h2", None),
        (LOGIN, "h2", "login_required"),
        (redirect("/login"), "h1", "login_required"),
        ("<p>One moment.</p><div class=g-recaptcha></div>", "h2", "blocked"),
        (Response("<h1>Slow down</h1>", 429), "h1", "rate_limited"),
        (Response("<p>Down", 503), "h2", "network"),
        (Response("<p>Gone", 404), "h2!", "not_found"),
    ],
)
async def test_a_script_that_meets_a_wall_or_finds_nothing_ends_in_that_reason(
    engine, site, home, page, selector, reason
):
    site["/a"], site["/login"] = page, LOGIN
    write(home / "members/mine/script.py", HEADINGS % selector)
    result = await engine.call(site.request("/a", member="mine"))
    assert (result.reason, result.data) == (reason, None if reason else {"results": []})
    assert not reason or result.debug["body_excerpt"]
    (member,) = own(await engine.command("member_list"))
    assert member["fail_count"] == 0


async def test_a_script_that_gives_no_records_is_doubted_unless_it_says_why(engine, home):
    source = "def run(input): return {'status': 'success', 'data': [], **input['args']}"
    write(home / "members/mine/script.py", source)
    assert "nothing confirms" in (await engine.call({"member": "mine", "args": {"a": 1}})).note
    result = await engine.call({"member": "mine", "args": {"note": "Sold out."}})
    assert (records(result), result.note) == ([], "Sold out.")


async def test_an_adapter_that_calls_its_result_partial_is_not_complete(engine, adapter):
    about = "{completeness: 'partial', reason: 'limit', pagination: {total_available: 90}}"
    adapter(f"return {{data: [{{id: 1}}], __pinix_site_result: {{metadata: {about}}}}}")
    result = await engine.call({"member": "shop/find"})
    assert (records(result), result.complete, result.total) == ([{"id": 1}], False, 90)
    assert [doubt["code"] for doubt in result.doubts] == ["cut_off"]
