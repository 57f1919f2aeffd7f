"""Stores what a user of the installed tabwright would have: a library, exports, a half-done batch.

Run it once for each release, with the Python that has that release installed:

    python tests/support/record_release.py tests/support/formats/releases/VERSION

tests/system/test_stored_files.py then opens the folder with every later version.
"""

import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import shell
import stored_shop as shop
from browsers import eventually
from loopback import Site, own, records
from stored_shop import BOOKS, GOODS, MAKERS, ORIGIN, request

import tabwright

MANIFEST = {
    "format": 2,
    "description": "How many of an item are left",
    "pattern": "shop.localhost:8000/stock/*",
    "keywords": ["stock"],
    "fields": ["item", "left"],
    "read_only": True,
}
SCRIPT = """def run(input):
    item = int(input["target"]["url"].rpartition("/")[2])
    return {"status": "success", "data": {"results": [{"item": item, "left": 10 * item}]}}
"""
BATCH = [
    *("batch", "in.csv", "--out", "out.jsonl", "--concurrency", "1"),
    *("--example", "name=Blue kettle", "--example", "price:=24.5"),
]


def dump(database, file):
    with closing(sqlite3.connect(database)) as db:
        lines = [f"-- Written by tabwright {tabwright.__version__}. Never edit this file."]
        for pragma in ("application_id", "user_version"):
            lines.append(f"PRAGMA {pragma} = {db.execute(f'PRAGMA {pragma}').fetchone()[0]};")
        file.write_text("\n".join([*lines, *db.iterdump(), ""]), encoding="utf-8")


def fill_library(engine, site, home):
    """Returns each member's id, by the part that it plays."""

    def ask(path, **rest):
        records(result := engine.call(request(path, **rest)))
        return result.member

    ids = {
        "merged": ask("/item/1", examples=[{"name": "Blue kettle"}], text="item names"),
        "record": ask("/item/1", examples=[GOODS[1]], text="item prices"),
        "list": ask("/books", examples=BOOKS[:2], max_results=100),
        "search": ask("/", query="amber", examples=shop.matching("amber")[:2]),
        "json": ask("/new", examples=BOOKS[:2], max_results=100),
    }
    site["/item/9"] = "<title>News</title><p>We open at nine."
    assert engine.call(request("/item/9", member=ids["record"])).reason == "site_changed"
    for number in (2, 3, 4):
        ask(f"/item/{number}", fields=["name", "price"])
    ask("/", query="island")
    engine.command("patrol", merge_duplicates=True)

    shop.show(site, "/maker", shop.OLD_MAKER, MAKERS)
    ids["repaired"] = ask("/maker/1", examples=[MAKERS[1]])
    ask("/maker/2")
    shop.show(site, "/maker", shop.NEW_MAKER, MAKERS)
    assert engine.call(request("/maker/2")).served_by == "repair"

    (folder := home / "members/stock").mkdir(parents=True)
    (folder / "member.json").write_text(json.dumps(MANIFEST, indent=2) + "\n")
    (folder / "script.py").write_text(SCRIPT)
    ids["script"] = ask("/stock/1")
    assert len(set(ids.values())) == len(ids)
    return ids


def stop_a_batch(site, folder):
    """After two successes and a failure, with three inputs to go."""
    rows = [f"{ORIGIN}/item/{n},shelf {n}\n" for n in (1, 2, 404, 4, 5, 6)]
    (folder / "in.csv").write_text("url,place\n" + "".join(rows))
    asked, out = site.stall("/item/4"), folder / "out.jsonl"
    with subprocess.Popen([*shell.COMMAND, *BATCH], cwd=folder) as run:
        eventually(lambda: asked.is_set() and out.read_bytes().count(b"\n") == 3)
        run.send_signal(signal.SIGINT)
    dump(folder / "out.jsonl.batch", folder / "ledger.sql")
    (folder / "out.jsonl.batch").unlink()


def record(target, site, home):
    (target / "batch").mkdir(parents=True)
    with tabwright.CapabilityEngine() as engine:
        ids = fill_library(engine, site, home)
    try:
        stop_a_batch(site, target / "batch")
    finally:
        shell.tabwright("daemon", "stop")
    with tabwright.CapabilityEngine() as engine:
        for part in ("record", "list", "search", "json", "repaired", "script"):
            path, witnesses = target / "exports" / part, part in ("record", "repaired")
            engine.command("member_export", id=ids[part], path=path, witnesses=witnesses)
        replies = {
            "ids": ids,
            "member_list": own(engine.command("member_list")),
            "member_show": {
                part: engine.command("member_show", id=member, witnesses=True)
                for part, member in ids.items()
            },
        }
    text = json.dumps(replies, ensure_ascii=False, indent=1).replace(str(home), "HOME")
    (target / "replies.json").write_text(text + "\n", encoding="utf-8")
    dump(home / "library.db", target / "library.sql")
    shutil.copytree(home / "members", target / "members", ignore=shutil.ignore_patterns("__py*"))


def main(target):
    with tempfile.TemporaryDirectory() as scratch, closing(Site()) as site:
        home = Path(scratch, "home").resolve()
        shop.build(site)
        with shop.chromium_for(site, Path(scratch, "profile")) as port:
            os.environ["TABWRIGHT_HOME"], os.environ["TABWRIGHT_DAEMON_PORT"] = str(home), "0"
            home.mkdir()
            # In a variable, the port would be written into the batch's ledger.
            (home / "config.toml").write_text(f'session_mode = "attach"\ncdp_port = {port}\n')
            record(target, site, home)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
