"""A batch whose columns are a member's arguments."""

import csv
import json
import subprocess
import threading
from pathlib import Path

import psutil
import pytest
from browsers import eventually
from desk import FIRST, Desk
from shell import COMMAND, reply, tabwright

pytestmark = pytest.mark.headless_shell


@pytest.fixture
def desk(browser, site, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Desk(site)


def outcomes():
    return [json.loads(line) for line in Path("out.jsonl").read_text(encoding="utf-8").splitlines()]


def test_columns_are_arguments(desk):
    examples = json.dumps(desk.found("title", team="Billing", state="open")[:2])
    teach = ("--arg", "team=Billing", "--arg", "state=open", "--examples", examples)
    reply("call", desk.site.url("/tickets?t=11&state=open"), "--name", "find", *teach)
    Path("in.csv").write_text(
        "\ufeffTeam;State;Note\r\nSecurity;closed;https://a.example/\r\nSales;open;\r\n"
    )
    tabwright("batch", "in.csv", "--member", "find", "--out", "out.jsonl")
    first, second = outcomes()
    assert first["data"]["results"] == desk.found("title", team="Security", state="closed")
    assert (first["row"], second["reason"]) == ({"Note": "https://a.example/"}, "invalid_request")
    Path("in.csv").write_text("team,stat\nSecurity,closed\n")
    assert "`state` is" in tabwright("batch", "in.csv", "--member", "find", "--out", "2.csv").stderr


def test_kills_never_have_a_row_written_twice(desk, home):
    tab = ("--tab", reply("open", desk.site.url("/tickets/new"))["tab"])
    reply("trace", "start", *tab)
    reply("fill", "[name=title]", FIRST["title"], *tab)
    reply("fill", "[name=body]", FIRST["body"], *tab)
    reply("click", "button", *tab)
    args = ("--arg", f"title={FIRST['title']}", "--arg", f"body={FIRST['body']}")
    reply("trace", "stop", "--learn", "--write", "--name", "file", *args, *tab)
    titles = [
        'Say "when"',
        "门坏了",
        "",
        "Kill the batch",
        "# Not a comment",
        "Kill the daemon",
        "Last",
    ]
    with Path("in.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(
            [("title", "body"), *((t, "One,\nhttps://a.example/") for t in titles)]
        )
    words = ("batch", "in.csv", "--member", "file", "--write", "--out")
    assert reply(*words, "dry.jsonl", "--dry-run")["succeeded"] == len(titles)
    assert len(desk.posts) == 1

    killed = threading.Semaphore(0)
    desk.after_filing = lambda _: (
        "Kill" in desk.filed[-1]["title"] and not killed.acquire(timeout=60)
    )
    for victim in ("batch", "daemon"):
        with subprocess.Popen([*COMMAND, *words, "out.jsonl"], stderr=subprocess.DEVNULL) as run:
            eventually(lambda victim=victim: desk.filed[-1]["title"] == f"Kill the {victim}", 60)
            daemon = json.loads((home / "daemon.json").read_text())["pid"]
            psutil.Process(run.pid if victim == "batch" else daemon).kill()
            killed.release()
    Path("out.jsonl").unlink()
    tabwright(*words, "out.jsonl", "--retry-failed")
    assert [ticket["title"] for ticket in desk.filed[1:]] == list(filter(None, titles))
    assert desk.filed[-1]["body"] == "One,\nhttps://a.example/"
    expected = [None, None, "rejected", "unconfirmed", None, "unconfirmed", None]
    assert [outcome["reason"] for outcome in outcomes()] == expected
