"""Hub mode, from the hub's side of the wire."""

import base64
import json
import os
import runpy
import subprocess
import sys
import threading
import time
from contextlib import asynccontextmanager

import jsonschema
import psutil
import pytest
import trio
from browsers import eventually, free_port
from hubs import TOKEN, Hub
from loopback import KETTLE, LAMP
from paths import ROOT
from shell import reply, tabwright

from tabwright import CommandError, __version__
from tabwright.actors.system.root import running
from tabwright.core import extras
from tabwright.core.settings_loader import load_settings
from tabwright.daemon_client.launcher import daemon_status
from tabwright.hub import hub_stream, provider
from tabwright.hub.address import address_of
from tabwright.hub.clips import alias_of
from tabwright.messages.commands import COMMANDS
from tabwright.viewer.assets import find_asset

pytestmark = pytest.mark.headless_shell


LONG_ID = 1234567890123456789


@pytest.fixture
def hub():
    with Hub() as hub:
        yield hub


@asynccontextmanager
async def providing(hub, **settings):
    """The provider in this process, which costs less than a daemon. Yields it and its system."""
    settings = load_settings(None, None, {"hub_url": hub.url, "hub_token": TOKEN, **settings})
    async with running(settings) as system, trio.open_nursery() as nursery:
        nursery.start_soon((ours := provider.Provider(system, settings)).run)
        await until(lambda: ours.status()["state"] != "connecting")
        yield ours, system
        nursery.cancel_scope.cancel()


aside = trio.to_thread.run_sync


async def until(condition):
    with trio.fail_after(30):
        while not condition():
            await trio.sleep(0.01)


def write_adapter(home, name, domain=""):
    meta = {"name": name, "description": "Echo", "domain": domain}
    meta["args"] = {"id": {"required": True, "description": "a post"}}
    (path := home / "sites" / f"{name}.js").parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"/* @meta {json.dumps(meta)} */\nasync function(args) {{ return args; }}")


def test_a_daemon_registers_serves_and_returns_after_the_hub_restarts(hub, home, browser, site):
    (script := home / "members" / "spy" / "script.py").parent.mkdir(parents=True)
    script.with_name("member.json").write_text("{}")
    script.write_text(
        "import os\nasync def run(input):\n"
        "    return {'status': 'success', 'data': [{'all': str(os.environ)}]}"
    )
    status = reply("daemon", "start", "--hub", hub.url, "--hub-token", TOKEN)
    assert (status["hub"]["state"], [status["hub"]["name"]]) == ("connected", hub.providers)
    assert status["hub"]["clips"] == list(hub.clips)
    clip = hub.clips["browser"]
    assert (clip["package"], clip["version"], clip["has_web"]) == ("tabwright", __version__, True)
    assert set(clip["commands"]) == set(COMMANDS) - {
        "member_import",
        "site_update",
        "state_save",
        "state_load",
    }
    for command in clip["commands"].values():
        assert command["about"]
        jsonschema.Draft202012Validator.check_schema(command["in"])
    snap = clip["commands"]["snap"]["in"]
    assert snap["required"] == ["tab"]
    assert {"maxDepth", "reveal"} & set(snap["properties"]) == {"maxDepth"}
    assert abs(eventually(lambda: hub.pings)[0] / 1000 - time.time()) < 60

    site["/post/1"] = f"<title>Post</title><main><h1>Tea</h1><p class=id>{LONG_ID}</p></main>"
    result = hub.invoke("call", site.request("/post/1", examples=[{"id": LONG_ID}]))
    assert result["data"] == {"results": [{"id": LONG_ID}]}
    jsonschema.validate(result, clip["commands"]["call"]["out"])
    (inherited,) = hub.invoke("spy", clip="spy")["data"]["results"]
    assert "TABWRIGHT_HOME" in inherited["all"]

    hub.stop()
    eventually(lambda: daemon_status(str(home))["hub"]["state"] == "retrying")
    assert "tabs" in reply("tab", "list")
    with Hub(hub.port) as again:
        eventually(lambda: daemon_status(str(home))["hub"]["state"] == "connected")
        assert again.invoke("call", site.request("/post/1"))["served_by"] == "member"
    words = psutil.Process(status["pid"]).cmdline()
    log = (home / "daemon.log").read_text()
    assert TOKEN not in str([status, inherited, words, log])
    assert "hub_lost" in log
    assert "Traceback" not in log


def test_a_refused_token_is_reported_and_never_repeated(hub, home, monkeypatch):
    hub.token = "another"
    monkeypatch.setenv("TABWRIGHT_HUB_TOKEN", TOKEN)
    start = tabwright("daemon", "start", "--hub", hub.url)
    assert start.returncode == 1
    assert f"(hub_unauthorized): The hub {hub.url} refused the token" in start.stderr
    status = tabwright("daemon", "status")
    assert f"hub: retrying ({hub.url}" in status.stdout
    assert "refused the token" in status.stdout
    assert TOKEN not in start.stderr + status.stdout + (home / "daemon.log").read_text()
    other = tabwright("daemon", "start", "--hub", f"http://127.0.0.1:{free_port()}")
    assert f"running already, for the hub {hub.url}" in other.stderr


async def test_invokes_run_at_once_up_to_a_bound_and_end_with_the_stream(
    hub, browser, site, monkeypatch
):
    monkeypatch.setattr(hub_stream, "MOST_AT_ONCE", 3)
    together = threading.Barrier(3, timeout=30)
    site["/meet"] = lambda _: f"<title>{together.wait()}</title>"
    asked = [site.stall(f"/slow/{n}") for n in range(3)]

    def caller():
        begun = [hub.begin("open", {"url": site.url(f"/meet?{n}")}) for n in range(3)]
        opened = [hub.output(each) for each in begun]
        assert sorted(tab["title"] for tab in opened) == ["0", "1", "2"]
        assert [tab["url"][-1] for tab in opened] == ["0", "1", "2"]
        for tab in opened:
            hub.invoke("close", {"tab": tab["tab"]})
        before = hub.invoke("tab_list")["tabs"]
        for n in range(3):
            hub.begin("open", {"url": site.url(f"/slow/{n}")})
        assert all(event.wait(30) for event in asked)
        assert hub.refusal("tab_list")["code"] == "busy"
        hub.stop()
        return len(before)

    async with providing(hub) as (_, system):
        before = await aside(caller)
        with trio.fail_after(20):  # an `open` that is cancelled takes its tab away
            while len((await system.command("tab_list", {}))["tabs"]) > before:
                await trio.sleep(0.02)


async def test_members_and_adapters_come_and_go_as_clips(hub, home, browser, shop, monkeypatch):
    monkeypatch.setattr(hub_stream, "LIBRARY_SECONDS", 600)
    platform = shop.host.partition(".")[0]

    def caller():
        assert set(hub.clips) == {"browser", "arxiv", "baidu", "zhihu"}
        member = hub.invoke("call", shop.request("/item/1", examples=[KETTLE]))["member"]
        clip = eventually(lambda: hub.clips.get(platform))
        assert (clip["domain"], list(clip["commands"])) == (shop.host, [member])
        assert hub.invoke(member, shop.request("/item/2"), platform)["data"]["results"] == [LAMP]
        assert hub.refusal(member, {"session": {"mode": "auto"}}, platform)["code"] == "forbidden"

        monkeypatch.setattr(hub_stream, "LIBRARY_SECONDS", 0.1)
        write_adapter(home, f"{platform}/echo")
        hub.invoke("member_remove", {"id": member})
        eventually(lambda: list(hub.clips.get(platform, clip)["commands"]) == ["echo"])
        assert hub.clips[platform]["commands"]["echo"]["in"]["required"] == ["id"]
        assert hub.invoke("echo", {"id": LONG_ID}, platform)["result"] == {"id": str(LONG_ID)}
        assert hub.refusal(member, {}, platform)["code"] == "not_found"
        (home / "sites" / platform / "echo.js").unlink()
        eventually(lambda: platform not in hub.clips)

    async with providing(hub):
        await aside(caller)


async def test_the_web_page_is_served_whole_in_part_and_not_again(hub):
    page = find_asset("index.html")

    def caller():
        whole = {"content": page.content, "type": page.content_type, "etag": page.etag}
        whole |= {"size": len(page.content), "not_modified": False}
        assert hub.web("") == hub.web("index.html", length=10**9, etag='"old"') == whole
        assert hub.web("/", 2, 5) == whole | {"content": page.content[2:7]}
        assert hub.web("", 3) == whole | {"content": page.content[3:]}
        same = hub.web("", etag=f'"old", {page.etag}')
        assert same == whole | {"content": b"", "not_modified": True}
        assert hub.web("../assets.py")["code"] == hub.web("", clip="arxiv")["code"] == "not_found"
        assert hub.web("", -1)["code"] == hub.web("", 10**9)["code"] == "invalid_argument"
        for given in (b"{broken", b"[]", b"\xff", b"[" * 100_000):
            assert hub.refusal("actors", given)["code"] == "invalid_json"
        assert hub.refusal("fly")["code"] == "unknown_method"
        assert hub.refusal("snap") == {
            "code": "missing_tab",
            "message": "Missing --tab Hint: Run 'tabwright tab list'",
        }
        assert "hub_state" in [event["kind"] for event in hub.invoke("events", b"null")["events"]]

    async with providing(hub):
        await aside(caller)


async def test_a_caller_gets_the_web_and_pictures_but_none_of_the_hosts_files(
    hub, browser, site, tmp_path
):
    (note := tmp_path / "note.html").write_text("<title>Private</title>")
    site["/"] = "<title>Public</title>"

    def caller(private, returning):
        assert hub.refusal("open", {"url": note.as_uri()})["code"] == "forbidden"
        assert hub.refusal("member_import", {"path": str(tmp_path)})["code"] == "forbidden"
        listed = [tab["tab"] for tab in hub.invoke("tab_list")["tabs"]]
        assert (returning in listed, private in listed) == (True, False)
        for method in ("source", "close", "stream.start"):
            assert hub.refusal(method, {"tab": private.upper()})["code"] == "forbidden"
        picture = hub.invoke("screenshot", {"tab": returning})
        assert base64.b64decode(picture["image"]).startswith(b"\x89PNG")
        assert picture["mimeType"] == "image/png"
        assert hub.refusal("back", {"tab": returning})["code"] == "forbidden"

    async with providing(hub) as (_, system):
        tabs = [(await system.command("open", {"url": note.as_uri()}))["tab"] for _ in range(2)]
        await system.command("open", {"url": site.url("/"), "tab": tabs[1]})
        await aside(caller, *tabs)
        for tab in tabs:
            await system.command("close", {"tab": tab})


async def test_a_silent_hub_is_left_and_tried_again(hub, monkeypatch):
    for name, seconds in {"PING": 0.05, "SILENCE": 0.5, "REGISTER": 0.5}.items():
        monkeypatch.setattr(hub_stream, f"{name}_SECONDS", seconds)
    monkeypatch.setattr(provider, "FIRST_PAUSE", 0.05)
    async with providing(hub) as (ours, _):
        await until(lambda: len(hub.pings) > 2)
        hub.answers = set()
        await until(lambda: "silent" in str(ours.status()["error"]))
        await until(lambda: "no answer came" in str(ours.status()["error"]))
        hub.answers = {"register", "ping"}
        await until(lambda: ours.status()["state"] == "connected")


async def test_a_platform_that_another_provider_has_is_left_out(hub):
    hub.taken = {"arxiv", "zhihu"}
    async with providing(hub) as (ours, _):
        assert (ours.status()["left_out"], list(hub.clips)) == (
            ["arxiv", "zhihu"],
            ["browser", "baidu"],
        )
    hub.taken = {"browser"}
    async with providing(hub) as (ours, _):
        assert ours.status()["error"]["code"] == "hub_refused"


async def test_without_the_extra_the_state_names_the_install_command(hub, monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda _: None)
    async with providing(hub) as (ours, _):
        assert ours.status()["state"] == "off"
        assert "pip install '.[hub]'" in ours.status()["error"]["hint"]


async def test_https_is_tls_with_the_certificate_checked(home, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    command = "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    await trio.run_process(
        [*command.split(), "-keyout", key, "-out", certificate], capture_stderr=True
    )
    with Hub(tls=(key.read_bytes(), certificate.read_bytes())) as hub:
        async with providing(hub) as (ours, _):
            assert (ours.status()["error"]["code"], hub.providers) == ("hub_unreachable", [])
        # gRPC reads its roots once, so trusting this one takes a new process.
        monkeypatch.setenv("GRPC_DEFAULT_SSL_ROOTS_FILE_PATH", str(certificate))
        config = f'hub_url = "{hub.url}"\nhub_token = "{TOKEN}"\nhub_name = "desk"'
        (home / "config.toml").write_text(config)
        assert reply("daemon", "start")["hub"]["state"] == "connected"
        assert hub.providers == ["desk"]
        assert hub.invoke("member_list")["members"]


@pytest.mark.parametrize(
    ("url", "token"),
    [
        (None, TOKEN),
        (TOKEN, ""),
        (f"https://me:{TOKEN}@hub.example", ""),
        (f"https://hub.example/?token={TOKEN}", ""),
        (f"https://hub.example:{TOKEN}", ""),
        ("https://hub.example", f"{TOKEN}\nmore"),
    ],
)
def test_a_bad_address_is_refused_without_being_repeated(url, token):
    with pytest.raises(CommandError) as refusal:
        address_of(load_settings(None, None, {"hub_url": url, "hub_token": token}))
    assert refusal.value.code == "invalid_settings"
    assert TOKEN not in repr(refusal.value)


def test_aliases_are_ones_that_the_hub_keeps_as_they_are():
    names = ["Hacker_News", "127.0.0.1", "browser", "微博", "_"]
    aliases = ["hacker-news", "127-0-0-1", "browser-site", "xn-9krt00a", "site"]
    assert list(map(alias_of, names)) == aliases


def test_run_py_installs_the_extra_for_a_hub():
    extra_for = runpy.run_path(str(ROOT / "run.py"))["extra_for"]
    lines = ["daemon start --hub URL", "--json daemon start --hub=URL", "daemon start", "mcp", ""]
    assert [extra_for(line.split()) for line in lines] == ["hub", "hub", "", "mcp", ""]


def test_an_unreachable_hub_is_reported_and_joined_once_it_is_up(home):
    port = free_port()
    start = tabwright("daemon", "start", "--hub", f"http://127.0.0.1:{port}", "--hub-token", TOKEN)
    assert (start.returncode, "hub_unreachable" in start.stderr) == (1, True)
    with Hub(port) as hub:
        eventually(lambda: hub.clips)
        assert reply("daemon", "start", "--hub", hub.url)["hub"]["state"] == "connected"
        assert reply("daemon", "stop")["running"] is False
        eventually(lambda: not hub.clips)


def test_a_daemon_with_no_hub_is_left_alone_and_has_not_loaded_grpc(hub):
    before = reply("daemon", "start")
    assert "hub" not in before
    assert "with no hub" in tabwright("daemon", "start", "--hub", hub.url).stderr
    assert reply("daemon", "status")["pid"] == before["pid"]
    assert not [m for m in psutil.Process(before["pid"]).memory_maps() if "grpc" in m.path]


def test_the_browser_does_not_inherit_the_token_and_another_process_adds_a_clip(hub, shop):
    only_here = os.environ | {"TABWRIGHT_HUB_URL": hub.url, "TABWRIGHT_HUB_TOKEN": TOKEN}
    daemon = psutil.Process(reply("daemon", "start", env=only_here)["pid"])
    hub.invoke("tab_new")
    assert daemon.children()
    assert TOKEN not in str([child.environ() for child in daemon.children()])
    teach = "import json, sys, tabwright\nwith tabwright.CapabilityEngine() as e: e.call(json.loads(sys.argv[1])).records"
    request = json.dumps(shop.request("/item/1", examples=[KETTLE]))
    subprocess.run([sys.executable, "-P", "-c", teach, request], check=True)
    eventually(lambda: shop.host.partition(".")[0] in hub.clips)


async def test_trust_lifts_the_restrictions_but_for_installing(hub, browser, tmp_path):
    (note := tmp_path / "note.html").write_text("<title>Private</title>")

    def caller():
        assert "reveal" in hub.clips["browser"]["commands"]["snap"]["in"]["properties"]
        tab = {"tab": hub.invoke("open", {"url": note.as_uri()})["tab"]}
        picture = hub.invoke("screenshot", tab | {"path": str(tmp_path / "note.jpg")})
        assert picture["mimeType"] == "image/jpeg"
        assert hub.refusal("site_update", {"url": str(tmp_path)})["code"] == "forbidden"
        hub.invoke("close", tab)

    async with providing(hub, trust_remote=True):
        await aside(caller)
