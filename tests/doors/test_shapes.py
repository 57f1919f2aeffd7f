"""Nested records in CSV, and `read`, on the command line."""

import csv
import io
import json

import pytest
from shell import tabwright

pytestmark = pytest.mark.headless_shell


DESK = {
    "name": "Oak desk",
    "price": {"amount": 24.5, "currency": "GBP"},
    "parts": [{"part": "Top board", "wood": "Oak"}, {"part": "Legs", "wood": "=Pine"}],
}


def shown(name, price, parts):
    rows = "".join(
        f"<li class=row><b class=part>{p['part']}</b> <i class=wood>{p['wood']}</i></li>"
        for p in parts
    )
    return f"<title>{name}</title><main class=a><h1 class=b>{name}</h1><p class=price>£{price}</p><ul class=parts>{rows}</ul></main>"


def table(text):
    return list(csv.reader(io.StringIO(text.lstrip("\ufeff"))))


def test_csv_spreads_objects_and_can_have_a_row_for_each_inner_record(browser, site, tmp_path):
    site["/a/1"], site["/a/2"] = (
        shown("Oak desk", "24.50", DESK["parts"]),
        shown("Elm stool", "9.00", []),
    )
    call = (
        "call",
        site.url("/a/1"),
        "--request",
        json.dumps({"examples": [DESK]}),
        "--format",
        "csv",
    )
    head, row = table(tabwright(*call).stdout)
    assert (head, row[:3]) == (
        ["name", "price.amount", "price.currency", "parts"],
        ["Oak desk", "24.5", "GBP"],
    )
    assert json.loads(row[3]) == DESK["parts"]
    assert [row[3:] for row in table(tabwright(*call, "--row-per", "parts").stdout)] == [
        ["parts.part", "parts.wood"],
        ["Top board", "Oak"],
        ["Legs", "'=Pine"],
    ]
    assert "no field 'prats'" in tabwright(*call, "--row-per", "prats").stderr

    (tmp_path / "in.txt").write_text(f"{site.url('/a/2')}\n{site.url('/a/1')}\n")
    tabwright(
        "batch", str(tmp_path / "in.txt"), "--out", str(tmp_path / "out.csv"), "--row-per", "parts"
    )
    assert [row[1:6] for row in table((tmp_path / "out.csv").read_text())] == [
        ["name", "price.amount", "price.currency", "parts.part", "parts.wood"],
        ["Elm stool", "9", "GBP", "", ""],
        ["Oak desk", "24.5", "GBP", "Top board", "Oak"],
        ["Oak desk", "24.5", "GBP", "Legs", "'=Pine"],
    ]


def test_read_prints_only_the_content(browser, site):
    site["/a/1"] = shown("Oak desk", "24.50", [])
    assert tabwright("read", site.url("/a/1")).stdout == "# Oak desk\n\n£24.50\n"
    done = tabwright("read", site.url("/a/1"), "--format", "text", "--max-chars", "3")
    assert (done.stdout, "--offset 3" in done.stderr) == ("Oak\n", True)
