"""A batch's output and its ledger, wherever a run stops and whatever the user does between."""

from contextlib import closing
from pathlib import Path

import pytest

from tabwright import Result
from tabwright.cli.batch.entries import InputEntry
from tabwright.cli.batch.ledger import SETTLED, Ledger
from tabwright.cli.batch.output_file import Output

URLS = [InputEntry(n, f"https://shop.example/{n}") for n in (1, 2)]


@pytest.fixture
def ledger(tmp_path):
    with closing(Ledger(tmp_path / "state")) as ledger:
        yield ledger


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.csv"


@pytest.fixture
def start(ledger, out):
    def start(entries=URLS, asked=None, answered=()):
        ledger.load(entries, asked or {}, lambda _: "shop", fresh=False)
        (output := Output(out, ledger, print)).rewrite()
        for position in answered:
            output.add(ledger.record(position, Result(status="success"), SETTLED))
        return output

    return start


def kept(out):
    return [path.read_bytes() for path in out.parent.glob("*edited*")]


def edit(out):
    out.write_bytes(edited := out.read_bytes() + b"my own note")
    return [edited]


def test_neither_other_flags_nor_a_cut_line_are_an_edit(start, out):
    start()
    start(asked={"many": True}, answered=[1, 2])
    whole = out.read_bytes()
    out.write_bytes(whole[:-5])
    start(asked={"many": True})
    assert (out.read_bytes(), kept(out)) == (whole, [])


@pytest.mark.parametrize("is_killed", [True, False])
def test_an_edit_is_kept_though_the_run_had_not_ended(start, out, is_killed):
    output = start(answered=[1])
    edited = edit(out)
    (start if is_killed else output.rewrite)()
    assert kept(out) == edited


def test_an_edit_is_kept_after_a_spreadsheet_held_the_file(start, out, monkeypatch):
    def refuse(*_):
        raise PermissionError

    start(answered=[1])
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", refuse)
        with pytest.raises(PermissionError):
            start()
    edited = edit(out)
    start()
    assert kept(out) == edited


def test_a_request_is_written_as_cells(start, out):
    inputs = [
        URLS[0].input,
        {"query": "red kettle"},
        {"target": {"url": URLS[1].input}, "query": "=1", "max_results": 2},
    ]
    entries = [InputEntry(n, given, {"query": n}) for n, given in enumerate(inputs)]
    start(entries, {"target": {"url": "https://shop.example"}}, answered=[1, 2, 3]).rewrite()
    assert out.read_text("utf-8-sig").splitlines() == [
        "input,query,max_results,row.query,status,reason,error,note,complete,total,doubts",
        "https://shop.example/1,,,0,success,,,,,,",
        "https://shop.example,red kettle,,1,success,,,,,,",
        "https://shop.example/2,'=1,2,2,success,,,,,,",
    ]


def test_an_output_that_is_a_link_stays_one(start, out):
    out.symlink_to(real := out.with_name("real.csv"))
    start(answered=[1])
    assert b"success" in real.read_bytes()


def test_a_line_that_can_now_be_read_is_asked(start, ledger):
    start([InputEntry(1, URLS[0].input, fault="it has too many cells")])
    start()
    assert ledger.tally() == {"pending": 2}
