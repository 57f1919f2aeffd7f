"""Every door takes `name`, `member_name` and `member_pin`, and a name in place of an id."""

import json
import os

import pytest
import shell
from fleets import PROGRAM, Fleet
from hubs import TOKEN, Hub
from loopback import LAMP, own, product
from mcp import Client, StdioServerParameters
from shell import reply, tabwright

from tabwright import CapabilityEngine
from tabwright.daemon_client.async_client import DaemonClient

pytestmark = pytest.mark.headless_shell


TEACH = ("--example", "name=Blue kettle", "--example", "price:=24.5")


async def test_the_doors_of_one_daemon(browser, shop, home, tmp_path):
    lamp = shop.request("/item/2")
    with Hub() as hub:
        reply("daemon", "start", "--hub", hub.url, "--hub-token", TOKEN)
        member = reply("call", shop.url("/item/1"), *TEACH, "--name", "by-cli")["member"]
        assert hub.invoke("member_name", {"id": "by-cli", "name": "by-hub"})["members"]
    daemon = DaemonClient(str(home))
    await daemon.command("call", lamp | {"member": "by-hub", "name": "by-http"})

    command, *words = [*shell.COMMAND, "mcp", "--tools", "all"]
    async with Client(StdioServerParameters(command=command, args=words, env=os.environ)) as mcp:
        request = lamp | {"member": "by-http", "name": "by-mcp"}
        await mcp.call_tool("capability_call", {"request": request})
        given = await mcp.call_tool("member_pin", {"id": "by-mcp", "pinned": True})
    assert json.loads(given.content[0].text)["members"][0]["pinned"]

    assert reply("member", "name", "by-mcp", "items")["members"][0]["id"] == member
    assert {"name", "pinned", "items"} <= set(tabwright("member", "list").stdout.split())
    assert "taught  in use" in tabwright("member", "show", "items", "--version", "1").stdout
    assert "error (pinned)" in tabwright("member", "remove", "items").stderr
    for flags, pinned in ((["--no-pinned"], False), ([], True), (["--pinned"], True)):
        assert reply("member", "pin", "items", *flags)["members"][0]["pinned"] is pinned

    out = tmp_path / "out.jsonl"
    reply("batch", "-", "-o", out, "--member", "items", input=shop.url("/item/2"))
    assert json.loads(out.read_text())["data"]["results"] == [LAMP]
    shop.requests.clear()
    flags = (*TEACH, "--examples-url", shop.url("/item/1"), "--name", "a b")
    done = tabwright("batch", "-", "-o", tmp_path / "bad.jsonl", *flags, input=shop.url("/item/2"))
    assert ("cannot be a name" in done.stderr, shop.requests) == (True, [])


@pytest.mark.skipif(not PROGRAM, reason="nats-server is not installed")
def test_a_fleet_shares_a_name_and_leaves_a_pinned_copy_alone(browser, shop, tmp_path):
    shop["/item/1"] = product("Blue kettle", "$24.50", "<p class=net>$20.00</p>")
    kettle, lamp = [shop.url("/item/1")], [shop.url("/item/2")]
    with Fleet(tmp_path) as fleet:
        fleet.serve().start_worker("--label", "a", max_tabs=1)
        other = fleet.start_worker("--label", "b", max_tabs=1)
        fleet.batch(kettle, *TEACH, "--name", "items", "--label", "a")
        (outcome,) = fleet.batch(lamp, "--member", "items", "--label", "b", name="named")
        assert outcome["data"]["results"] == [LAMP]
        with CapabilityEngine(other.home) as engine:
            engine.command("member_pin", id="items")
            (outcome,) = fleet.batch(kettle, "--example", "price:=20", "--label", "a", name="anew")
            assert outcome["served_by"] == "exploration"
            (outcome,) = fleet.batch(kettle, "--label", "b", name="pinned")
            assert outcome["data"]["results"][0]["price"] == 24.5
            assert [member["version"] for member in own(engine.command("member_list"))] == [1]
