"""`tabwright mcp`, as the official client sees it over stdio."""

import base64
import json
import os
import signal
import subprocess

import psutil
import pytest
import shell
import trio
from loopback import KETTLE, LAMP, product
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client

from tabwright.daemon_client.async_client import DaemonClient
from tabwright.daemon_client.connection import is_locked
from tabwright.messages.commands import COMMANDS

pytestmark = pytest.mark.headless_shell


# The tokenizer of docs/agents.md needs a token for every 4.2 characters.
TOKEN_BUDGET, CHARACTERS_PER_TOKEN = 3500, 4.0
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
LONG = 1234567890123456789
BUTTON = """<title>Order</title><button onclick="fetch('/ordered')">Order</button>
<input type=file onchange="this.files[0].text().then(t => fetch('/got/' + t))">"""


def client(*flags, **options):
    command, *words = [*shell.COMMAND, "mcp", *flags]
    server = StdioServerParameters(command=command, args=words, env=os.environ)
    return Client(stdio_client(server), **options)


async def until(condition):
    with trio.fail_after(60):
        while not await trio.to_thread.run_sync(condition, abandon_on_cancel=True):
            await trio.sleep(0.05)


async def use(mcp, name, progress=None, **arguments):
    result = await mcp.call_tool(name, arguments, progress_callback=progress)
    assert not result.is_error, result.content
    return result.structured_content


async def test_the_official_client_teaches_replays_and_clicks_and_outlives_the_daemon(
    browser, shop, home
):
    shop["/item/1"] = product("Blue kettle", "$24.50", f"<p class=sku>{LONG}</p>")
    shop["/item/2"] = product("Desk lamp", "$1,089.00", f"<p class=sku>{LONG + 2}</p>")
    shop["/order"], steps = BUTTON, []

    async def progress(step, _, message):
        steps.append((step, message))

    async def busy():
        return sum(
            a["working"] for a in (await DaemonClient(str(home)).command("actors", {}))["actors"]
        )

    async with client("--tools", "default,upload") as mcp:
        tools = {tool.name: tool.annotations for tool in (await mcp.list_tools()).tools}
        assert next(iter(tools)) == "capability_call"
        assert tools["browser_snap"].read_only_hint
        assert tools["browser_click"].destructive_hint
        assert not tools["capability_call"].read_only_hint

        lesson = shop.request("/item/1", examples=[KETTLE | {"sku": LONG}])
        taught = await use(mcp, "capability_call", progress, request=lesson)
        assert taught["served_by"] == "exploration"
        replay = await mcp.call_tool("capability_call", {"request": shop.request("/item/2")})
        assert replay.structured_content["served_by"] == "member"
        assert replay.structured_content["data"]["results"] == [LAMP | {"sku": str(LONG + 2)}]
        assert json.loads(replay.content[0].text)["data"]["results"] == [LAMP | {"sku": LONG + 2}]
        assert f"Exploring {shop.url('/item/1')}" in dict(steps).values()
        assert [step for step, _ in steps] == list(range(1, len(steps) + 1))
        gone = await mcp.call_tool("capability_call", {"request": shop.request("/item/3")})
        assert (gone.is_error, gone.structured_content["reason"]) == (True, "not_found")

        tab = (await use(mcp, "browser_open", url=shop.url("/order")))["tab"]
        snapshot = (await use(mcp, "browser_snap", tab=tab, interactive=True))["snapshot"]
        ref = snapshot.partition('button "Order" [ref=')[2].partition("]")[0]
        await use(mcp, "browser_click", tab=tab, ref=ref)
        await until(lambda: shop.visits("/ordered"))
        (home / "uploads").mkdir()
        (home / "uploads" / "note.txt").write_text("hello")
        await use(mcp, "browser_upload", tab=tab, selector="input", paths=["note.txt"])
        await until(lambda: shop.visits("/got/hello"))
        shot = await mcp.call_tool("browser_screenshot", {"tab": tab})
        assert shot.structured_content is None  # or some clients would show nothing else
        _, picture = shot.content
        assert picture.mime_type == "image/png"
        assert base64.b64decode(picture.data).startswith(b"\x89PNG")
        wrong = await mcp.call_tool("browser_click", {"tab": tab, "ref": 999})
        assert (wrong.is_error, wrong.structured_content["error"]["code"]) == (True, "unknown_ref")
        assert "`browser_snap`" in wrong.structured_content["error"]["hint"]

        asked = shop.stall("/slow")
        async with trio.open_nursery() as nursery:
            slow = {"request": shop.request("/slow", timeout=600)}
            nursery.start_soon(mcp.call_tool, "capability_call", slow)
            await until(asked.is_set)
            assert await busy()
            nursery.cancel_scope.cancel()
        with trio.fail_after(60):
            while await busy():
                await trio.sleep(0.05)
        # The browser has dropped the request, so no tab is still loading it.
        await until(lambda: all(r.connection.recv(1) == b"" for r in shop.visits("/slow")))

        psutil.Process(json.loads((home / "daemon.json").read_text())["pid"]).kill()
        await until(lambda: not is_locked(str(home)))
        again = await use(mcp, "capability_call", request=shop.request("/item/1"))
        assert (again["served_by"], again["member"]) == ("member", taught["member"])
        await use(mcp, "browser_close", tab=tab)


@pytest.mark.parametrize(("flags", "count"), [((), 20), (("--tools", "data"), 8)])
def test_a_list_of_tools_is_small_and_stdout_carries_only_the_protocol(flags, count, home):
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    }
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/list"},
    ]
    with subprocess.Popen([*shell.COMMAND, "mcp", *flags], **PIPES) as server:
        for message in messages:
            print(json.dumps({"jsonrpc": "2.0"} | message), file=server.stdin, flush=True)
        greeting, listing = server.stdout.readline(), server.stdout.readline()
        server.stdin.close()
        assert (server.stdout.read(), server.wait(60)) == ("", 0)
    assert json.loads(greeting)["result"]["serverInfo"]["name"] == "tabwright"
    assert len(json.loads(listing)["result"]["tools"]) == count
    assert len(listing) < TOKEN_BUDGET * CHARACTERS_PER_TOKEN
    assert not is_locked(str(home))


def test_ctrl_c_ends_the_server_while_stdin_is_open():
    with subprocess.Popen([*shell.COMMAND, "mcp"], **PIPES) as server:
        print('{"jsonrpc": "2.0", "id": 1, "method": "ping"}', file=server.stdin, flush=True)
        assert json.loads(server.stdout.readline())["id"] == 1
        server.send_signal(signal.SIGINT)
        assert server.wait(30) == -signal.SIGINT


def test_an_unknown_tool_is_wrong_usage():
    done = shell.tabwright("mcp", "--tools", "default,browser_snapp")
    assert (done.returncode, done.stdout) == (2, "")
    assert "Did you mean browser_snap?" in done.stderr


async def test_an_older_client_gets_every_tool_and_hears_of_a_daemon_that_dies(browser, site, home):
    site["/tall"], asked = "<div style='height: 9000px'>Tall</div>", site.stall("/slow")

    async def kill():
        await until(asked.is_set)
        psutil.Process(json.loads((home / "daemon.json").read_text())["pid"]).kill()

    async with client("--tools", "all", mode="legacy") as mcp:
        assert len((await mcp.list_tools()).tools) == sum(c.is_tool for c in COMMANDS.values())
        tab = (await use(mcp, "browser_open", url=site.url("/tall")))["tab"]
        debug = await mcp.call_tool("browser_get_debug_snapshot", {"tab": tab})
        assert [part.type for part in debug.content] == ["text", "image"]
        tall = await mcp.call_tool("browser_screenshot", {"tab": tab, "fullPage": True})
        assert "too large" in tall.content[1].text
        async with trio.open_nursery() as nursery:
            nursery.start_soon(kill)
            lost = await mcp.call_tool("browser_open", {"url": site.url("/slow"), "tab": tab})
        assert (lost.is_error, lost.structured_content["error"]["code"]) == (True, "daemon_lost")
        await use(mcp, "browser_close", tab=tab)
