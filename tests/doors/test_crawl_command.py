"""`tabwright crawl`, as a user runs it."""

import csv
import json
import subprocess
from pathlib import Path

import pytest
from browsers import eventually
from fleets import PROGRAM, Fleet
from loopback import Response, product
from shell import COMMAND, reply, tabwright

pytestmark = pytest.mark.headless_shell


@pytest.fixture
def stock(browser, site, tmp_path, monkeypatch):
    """Serves so many items, each of which links to two more."""
    monkeypatch.chdir(tmp_path)

    def stock(count):
        site["/"] = product("Welcome", "", '<a href="/item/0">First</a>')
        for n in range(count):
            links = "".join(
                f'<a href="/item/{m}">More</a>' for m in (2 * n + 1, 2 * n + 2) if m < count
            )
            site[f"/item/{n}"] = product(f"Item number {n}", f"${100 + n}.00", links)
        return sorted([site.url("/"), *(site.url(f"/item/{n}") for n in range(count))])

    return stock


def inputs(name="out.jsonl"):
    return sorted(json.loads(line)["input"] for line in Path(name).read_bytes().splitlines())


def test_a_crawl_that_is_killed_twice_has_each_page_once(stock, site):
    urls, out, served = stock(40), Path("out.jsonl"), 0
    words = ["crawl", site.url("/"), "--out", out, "--concurrency", "2"]

    def once_allowed(n, page):
        return lambda _: eventually(lambda: n < served or site.closing.is_set(), 120) and page

    for n in range(40):
        site[f"/item/{n}"] = once_allowed(n, site.pages[f"/item/{n}"])
    for served in (7, 15):
        with subprocess.Popen([*COMMAND, *words], stderr=subprocess.DEVNULL) as run:
            eventually(lambda n=served: out.exists() and out.read_bytes().count(b"\n") >= n - 2, 90)
            assert "Another crawl" in tabwright(*words).stderr
            run.kill()
        out.write_bytes(out.read_bytes()[:-20])
    served = 40
    summary = reply(*words)
    assert (inputs(), summary["succeeded"], summary["complete"]) == (urls, 41, True)
    assert len(site.visits("/item/0")) == 1
    assert "other flags" in tabwright(*words, "--depth", "1").stderr
    assert inputs() == urls


def test_records_go_to_csv_and_a_passing_fault_is_tried_in_the_next_run(stock, site):
    stock(7)
    whole, site["/item/2"] = site.pages["/item/2"], Response("<h1>Down</h1>", 503)
    lesson = ["--example", "name=Item number 0", "--example", "price:=100"]
    words = [
        "crawl",
        site.url("/"),
        "--match",
        "/item/*",
        *lesson,
        "--retries",
        "0",
        "-o",
        "out.csv",
    ]
    done = tabwright(*words)
    assert (done.returncode, "Run the same command again" in done.stderr) == (1, True), done.stderr
    site["/item/2"] = whole
    assert reply(*words)["complete"]
    with Path("out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert sorted(row["price"] for row in csv.DictReader(file)) == [
            str(100 + n) for n in range(7)
        ]


def test_no_name_leaves_the_folder_or_takes_anothers_file(stock, site, tmp_path):
    paths = [
        "/a",
        "/A",
        "/a/",
        "/a.md/b",
        "/..%2F..%2Fup",
        "/con",
        "/q?p=../../x",
        "/" + "x" * 300,
        "/%E8%8C%B6",
    ]
    site["/"] = product("Home", "", "".join(f'<a href="{path}">More</a>' for path in paths))
    for n, path in enumerate(paths):
        site[path] = product(f"Page {n}", "Some words to read.")
    done = tabwright("crawl", site.url("/"), "--out", "manual")
    assert "10 pages are in" in done.stderr
    files = [
        file for file in tmp_path.rglob("*.md") if "home" not in file.relative_to(tmp_path).parts
    ]
    names = {file.relative_to(tmp_path / "manual").as_posix().lower() for file in files}
    assert len(names) == 10
    assert names >= {"index.md", "a.md", "a/index.md", "_con.md", "茶.md"}
    text = Path("manual/茶.md").read_text(encoding="utf-8")
    assert text.startswith(
        f'---\nurl: "{site.url(paths[-1])}"\ntitle: "Page 8 | Shop"\n---\n\n# Page 8'
    )


def test_bad_flags_touch_no_file(stock, site):
    Path("mine.jsonl").write_text("mine")
    for flags, words in [
        (["-o", "mine.jsonl"], "exists"),
        (["-o", "out.xlsx"], ".jsonl or .csv"),
        (["-o", "folder", "--fields", "name"], ".jsonl or .csv"),
        (["-o", "out.jsonl", "--include", "/a/[b"], "not closed"),
        (["-o", "out.jsonl", "--query", "lamp"], "`query`"),
    ]:
        done = tabwright("crawl", site.url("/"), *flags)
        assert (done.returncode, words in done.stderr) == (2, True), done.stderr
    assert [(file.name, file.read_text()) for file in Path().glob("*.*")] == [
        ("mine.jsonl", "mine")
    ]


@pytest.mark.skipif(not PROGRAM, reason="nats-server is not installed")
def test_a_fleet_does_the_visiting(stock, site, tmp_path, home):
    urls = stock(12)
    with Fleet(tmp_path) as fleet:
        fleet.serve().start_worker()
        fleet.ready()
        assert reply("crawl", site.url("/"), "-o", "out.jsonl", "--nats", fleet.url)["complete"]
    assert inputs() == urls
    assert not (home / "daemon.json").exists()
