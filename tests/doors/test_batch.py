"""`tabwright batch` and `call --format`, as a user runs them."""

import csv
import json
import signal
import subprocess
from pathlib import Path

import psutil
import pytest
from browsers import eventually
from loopback import LOGIN, Response, product
from shell import COMMAND, reply, tabwright

pytestmark = pytest.mark.headless_shell


TEACH = ("--example", "name=Item 0", "--example", "price:=100")


@pytest.fixture
def listed(browser, site, tmp_path, monkeypatch):
    """Serves so many items, and lists them in urls.txt."""
    monkeypatch.chdir(tmp_path)

    def listed(count):
        for n in range(count):
            site[f"/item/{n}"] = product(f"Item {n}", f"${100 + n}")
        urls = [site.url(f"/item/{n}") for n in range(count)]
        Path("urls.txt").write_text("\n".join(urls))
        return urls

    return listed


def outcomes(name="out.jsonl"):
    return [json.loads(line) for line in Path(name).read_text(encoding="utf-8").splitlines()]


def right(urls):
    return [(u, [{"name": f"Item {n}", "price": 100 + n}]) for n, u in enumerate(urls)]


def got():
    return [(o["input"], o["data"] and o["data"]["results"]) for o in outcomes()]


def test_kills_lose_and_double_nothing(listed, site, home):
    urls, out, served = listed(60), Path("out.jsonl"), 0
    # Fewer than a site's six connections, which the pages that hang could otherwise fill.
    words = ["batch", "urls.txt", "--out", "out.jsonl", "--concurrency", "4", *TEACH]

    def once_allowed(n, page):
        return lambda _: eventually(lambda: n < served or site.closing.is_set(), 120) and page

    for n in range(60):
        site[f"/item/{n}"] = once_allowed(n, site.pages[f"/item/{n}"])

    def run_until(count):
        """The later pages hang, so that the run is surely at work when it is stopped."""
        nonlocal served
        served = count
        run = subprocess.Popen([*COMMAND, *words], stderr=subprocess.DEVNULL)
        eventually(lambda: out.exists() and out.read_bytes().count(b"\n") == count, 90)
        return run

    with run_until(15) as run:
        assert "Another batch" in tabwright(*words).stderr
        run.kill()
    out.write_bytes(out.read_bytes()[:-20])  # the kill came in the middle of a line
    site["/item/0"] = product("Item 0", "$5")  # the examples are out of date by now
    with run_until(30) as run:
        run.send_signal(signal.SIGINT)
    assert (run.returncode, got()) == (130, right(urls[:30]))
    site.requests.clear()
    with run_until(45) as run:
        psutil.Process(json.loads((home / "daemon.json").read_text())["pid"]).kill()
        served = 60
    assert (run.returncode, got()) == (0, right(urls))
    assert not set(urls[:30]) & {site.url(request.path) for request in site.requests}
    assert not list(Path().glob("*edited*"))


def test_faults_outcomes_and_later_runs(listed, site):
    urls = listed(5)
    replies = iter([Response("Oops", 500), product("Item 1", "$101")])
    site["/item/1"], site["/item/2"], site["/item/3"] = lambda _: next(replies), None, LOGIN
    site["/item/4"] = product('=HYPERLINK("x")', "$104")
    rows = [f"{n};{url}" for n, url in enumerate([*urls, "oops", urls[0]])]
    Path("in.csv").write_text("\n".join(["status;URL", *rows]), encoding="utf-16")
    words = ["batch", "in.csv", "--out", "out.csv", *TEACH]

    def table():
        with open("out.csv", encoding="utf-8-sig", newline="") as file:
            return [(r["row.status"], r["name"], r["reason"]) for r in csv.DictReader(file)]

    done = tabwright(*words)
    assert (done.returncode, done.stdout) == (77, "")
    assert "4 of 7 succeeded" in done.stderr
    assert "Line 7: 'oops' is not a URL" in done.stderr
    assert table() == [
        ("0", "Item 0", ""),
        ("1", "Item 1", ""),
        ("2", "", "not_found"),
        ("3", "", "login_required"),
        ("4", '\'=HYPERLINK("x")', ""),
        ("5", "", "invalid_request"),
        ("6", "Item 0", ""),
    ]
    listed(4)
    site.requests.clear()
    edited = Path("out.csv").read_bytes() + b"my own note"
    Path("out.csv").write_bytes(edited)
    assert tabwright(*words).returncode == 1
    assert [r.path for r in site.requests if "item" in r.path] == ["/item/3"]
    assert Path("out.edited-1.csv").read_bytes() == edited

    before = Path("out.csv").read_bytes()
    assert "other flags" in tabwright(*words, "--fields", "name").stderr
    assert "not in this file" in tabwright("batch", "urls.txt", *words[2:]).stderr
    assert Path("out.csv").read_bytes() == before
    Path("in.csv").write_text("\n".join(["status;URL", *rows[:5], rows[6]]))
    summary = reply(*words, "--retry-failed")
    assert (summary["asked"], summary["succeeded"], table()[2]) == (1, 6, ("2", "Item 2", ""))

    printed = {
        f: tabwright("call", urls[4], "--format", f).stdout for f in ("csv", "jsonl", "json")
    }
    assert printed["csv"] == 'name,price\n"\'=HYPERLINK(""x"")",104\n'
    record = {"name": '=HYPERLINK("x")', "price": 104}
    assert (
        [json.loads(printed["jsonl"])] == json.loads(printed["json"])["data"]["results"] == [record]
    )


def test_what_cannot_work_is_refused_before_anything_is_lost(listed, site):
    listed(2)
    Path("mine.csv").write_text("precious")
    Path("other.csv.batch").write_text("not a database, but just as precious")
    for out, cause in [
        ("mine.csv", "exists"),
        ("other.csv", "not a database"),
        ("out.xlsx", ".jsonl or .csv"),
        ("no/out.csv", "folder"),
    ]:
        done = tabwright("batch", "urls.txt", "--out", out)
        assert (done.returncode, cause in done.stderr) == (2, True), done.stderr
    assert Path("mine.csv").read_text() == "precious"
    assert Path("other.csv.batch").read_text().endswith("precious")
    Path("urls.txt").write_text(f"htp:/oops\n{site.url('/item/1')}")
    assert "line 1 cannot be read" in tabwright("batch", "urls.txt", "-o", "o.csv", *TEACH).stderr
    assert not site.requests
    Path("bad.jsonl").write_text("5")
    for _ in range(2):  # the second time, the file is the batch's own
        assert tabwright("batch", "bad.jsonl", "-o", "mine.csv", "--restart").returncode
    assert [path.read_text() for path in Path().glob("mine.edited*")] == ["precious"]
