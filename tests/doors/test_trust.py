"""Every door gives `complete`, `total` and `doubts`, and takes `strict`."""

import csv
import json
import os

import pytest
import shell
from catalogue import BOOKS, TEACH, page
from fleets import PROGRAM, Fleet
from hubs import TOKEN, Hub
from mcp import Client, StdioServerParameters
from shell import reply, tabwright

from tabwright.daemon_client.async_client import DaemonClient

pytestmark = pytest.mark.headless_shell


EXAMPLES = ("--request", json.dumps(TEACH))
WHOLE, SHORT = ("success", True, 4, []), ("success", False, 14, ["total_differs"])
REFUSED = ("fail", None, 14, ["total_differs"])


@pytest.fixture
def shelves(browser, site):
    site["/shelf/1"] = page(BOOKS[:4], "<p>4 results</p>")
    site["/shelf/2"] = page(BOOKS[4:7], "<p>14 results</p>")
    return site


def trust(result):
    assert (result["reason"] == "doubtful") == (result["status"] == "fail"), result
    codes = [doubt["code"] for doubt in result["doubts"]]
    return result["status"], result["complete"], result["total"], codes


def requests(site):
    return [
        site.request("/shelf/1", strict=True, **TEACH),
        site.request("/shelf/2"),
        site.request("/shelf/2", strict=True),
    ]


async def test_python(engine, shelves):
    results = [await engine.call(request) for request in requests(shelves)]
    assert [trust(result.to_dict()) for result in results] == [WHOLE, SHORT, REFUSED]
    assert results[1].note == results[1].doubts[0]["message"]
    cut = await engine.call(shelves.request("/shelf/1", max_results=2, strict=True))
    assert trust(cut.to_dict()) == ("success", False, 4, [])


async def test_the_doors_of_one_daemon(shelves, home, tmp_path):
    expected, short = [WHOLE, SHORT, REFUSED], shelves.url("/shelf/2")
    with Hub() as hub:
        reply("daemon", "start", "--hub", hub.url, "--hub-token", TOKEN)
        assert [trust(hub.invoke("call", each)) for each in requests(shelves)] == expected
    daemon = DaemonClient(str(home))
    assert [trust(await daemon.command("call", each)) for each in requests(shelves)] == expected

    command, *words = [*shell.COMMAND, "mcp"]
    async with Client(StdioServerParameters(command=command, args=words, env=os.environ)) as mcp:
        given = [await mcp.call_tool("capability_call", {"request": r}) for r in requests(shelves)]
    assert [trust(json.loads(each.content[0].text)) for each in given] == expected

    assert "more records: the page states 14" in tabwright("call", short).stderr
    refused = tabwright("--json", "call", short, "--strict")
    assert (refused.returncode, trust(json.loads(refused.stdout))) == (1, REFUSED)

    (inputs := tmp_path / "in.txt").write_text(f"{shelves.url('/shelf/1')}\n{short}")
    summary = reply("batch", inputs, "--out", out := tmp_path / "out.csv")
    assert (summary["incomplete"], [(d["code"], d["line"]) for d in summary["doubts"]]) == (
        1,
        [("total_differs", 2)],
    )
    rows = csv.DictReader(out.read_text("utf-8-sig").splitlines())
    assert [(row["complete"], row["total"], row["doubts"]) for row in rows] == [
        *[("true", "4", "")] * 4,
        *[("false", "14", "total_differs")] * 3,
    ]


@pytest.mark.skipif(not PROGRAM, reason="nats-server is not installed")
def test_a_fleet(shelves, tmp_path):
    urls = [shelves.url("/shelf/1"), shelves.url("/shelf/2")]
    with Fleet(tmp_path) as fleet:
        fleet.serve().start_worker(max_tabs=1)
        assert list(map(trust, fleet.batch(urls, *EXAMPLES))) == [WHOLE, SHORT]
        assert list(map(trust, fleet.batch(urls, "--strict", name="strict"))) == [WHOLE, REFUSED]
