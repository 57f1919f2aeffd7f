"""A batch's file, as people and spreadsheets save it, and the CSV that spreadsheets open."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tabwright import CommandError
from tabwright.cli.batch.input_file import entries_of
from tabwright.cli.syntax.parser import parse
from tabwright.core.settings_loader import load_settings
from tabwright.tables.csv_lines import csv_line

A, B = "https://shop.example/item/1?size=2,3", "https://shop.example/商品/2"


@pytest.fixture
def read(tmp_path):
    def read(content, name="in.csv", encoding=None, column=None):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return list(entries_of(tmp_path / name, encoding, column, lambda _: None))

    return read


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("in.txt", f"{A}\n{B}"),
        ("in.txt", f"\ufeff{A}\r\n\r\n# later\r\n \u00a0{B}\u200b \r\n"),
        ("in.txt", f"{A}\r{B}\r"),
        ("in.txt", f"```text\r\n{A}\r\n{B}\r\n```"),
        ("in.txt", f'~~~ json\n["{A}",\n"{B}"]\n~~~\n'),
        ("in.csv", f'```csv\nsku,url\n1,"{A}"\n2,{B}\n```\n'),
        ("in.txt", f"{A}\n{B}\n".encode("utf-16")),
        ("in.txt", f"{A}\n{B}\n".encode("utf-16-be")),
        ("in.txt", f"My list, 2026\n\n{A[8:]}\n<{B}>"),
        ("in.csv", f"URL\n{A}\n{B}\n"),
        ("in.csv", f'"{A}",,\n{B},,\n,,\n'),
        ("in.csv", f'sku,url\n1,"{A}"\nsku,url\n2,{B}\n'),
        ("in.csv", f"sep=;\nsku; URL \n1; {A}\n;\n2;{B}\n"),
        ("in.csv", f"Links;\nFrom the shop;\n\nsku;page\n1;{A}\n2;{B}\n"),
        ("in.csv", f"#;网址\n1;{A}\n2;{B}\n"),
        ("in.csv", f'note,url,image\n"two\nlines","{A}",{A[:20]}/a.png\nx,{B}\n'),
        ("in.txt", f"sku\turl\r\n1\t{A}\r\n2\t{B}\r\n".encode("utf-16")),
        ("in.csv", f'url\n"{A}\n"\n{B}\n'),
        ("in.csv", f'url,note\n"{A}",caf\ufffd\n{B},"see\n{B}"\n'),
        ("in.jsonl", f'"{A}"\n\n{{"URL ": "{B}", "sku": 2}},\n'),
        ("in.jsonl", f'{{"target": {{"url": "{A}"}}}}\n{{"Target": "{B[8:]}"}}'),
        ("in.json", f'[\n "{A}",\n {{"url": "{B}"}}\n]'),
    ],
)
def test_every_way_to_save_two_urls_reads_the_same(read, name, content):
    assert [(entry.input, entry.fault) for entry in read(content, name)] == [(A, None), (B, None)]


def test_columns_set_the_requests_keys_and_the_rest_are_carried(read):
    content = f"编号,网址,Query,Max Results\n007,{B},水壶,20\n".encode("gbk")
    with pytest.raises(CommandError, match="line 1 is not UTF-8") as refusal:
        read(content)
    assert "--encoding gbk" in refusal.value.hint
    (entry,) = read(content, encoding="gbk")
    assert entry.input == {"target": {"url": B}, "query": "水壶", "max_results": 20}
    assert entry.row == {"编号": "007"}
    queries = read("query\nkettle, blue\n#1 lamp\nnode.js\n")
    assert [e.input["query"] for e in queries] == ["kettle, blue", "#1 lamp", "node.js"]
    assert [e.input for e in read(f"a;b\n{A};{B}", column="B")] == [B]
    (entry,) = read(f'{{"url": "{A}", "b": "{B}"}}', "in.jsonl", column="B")
    assert (entry.input, entry.row) == (B, {"url": A})
    assert read("\ufeffquery\n水壶", encoding="gbk")[0].input == {"query": "水壶"}


@pytest.mark.parametrize(
    ("content", "queries"),
    [
        ('query\n"red" pot\n"""a"" b"\n"two\nlines"', ['"red" pot', '"a" b', "two\nlines"]),
        ('query\tid\n"red" pot\t1\n#1 lamp', ['"red" pot', "#1 lamp"]),
        ("query\npot\nchain, link", ["pot", "chain, link"]),
        ("query\nred, blue\nnode.js, react", ["red, blue", "node.js, react"]),
        ("query,brand\npot,Acme\nlamp,Amazon.com", ["pot", "lamp"]),
        ("query,max_results\n,5\npot,5", ["it has no query", "pot"]),
    ],
)
def test_queries_are_read_word_for_word(read, content, queries):
    assert [entry.fault or entry.input["query"] for entry in read(content)] == queries


def test_no_line_is_taken_for_a_header_in_silence(tmp_path):
    (path := tmp_path / "in.csv").write_text(f"1,oops\n2,{B}\n1,oops", encoding="utf-8")
    remarks = []
    assert len(list(entries_of(path, None, None, remarks.append))) == 1
    assert [remark[:6] for remark in remarks] == ["Line 1", "Line 3"]


@pytest.mark.parametrize(
    ("name", "content", "line", "cause"),
    [
        ("in.txt", f"htp:/shop.example\n{B}", 1, "is not a URL"),
        ("in.txt", f"{B}\n\n{B} a lamp", 3, "has a space"),
        ("in.txt", f"{B}\n{B},{B}", 2, "is not a URL"),
        ("in.txt", f"{B}\nfile:///etc/hosts", 2, "is not a URL"),
        ("in.csv", f"sku,url\n1,{A}\n2,{B}", 2, "3 cells"),
        ("in.csv", f"sku,page\n1,\n2,{B}", 2, "no URL"),
        ("in.csv", f",url\n0,oops\n1,{B}", 2, "is not a URL"),
        ("in.csv", f"url,text\n,kettles\n{B},", 2, "no URL"),
        ("in.jsonl", f'"{B}"\n{{"target": {{"url": null}}, "member": "shop"}}', 2, "no URL"),
        ("in.jsonl", f'"{B}"\n{{"query": "", "many": true}}', 2, "no query"),
        ("in.jsonl", f'"{B}"\n{{"page": "{A}", "text": "a"}}', 2, "--column page"),
        ("in.jsonl", f'"{B}"\n{{"url": "{A}", "url": "{B}"}}', 2, "two values"),
        ("in.jsonl", f'"{B}"\n{{"url": "{A}", "n": 1e999}}', 2, "not a number"),
        ("in.csv", f"url,max_results\n{B},\n{B},lots", 3, "max_results"),
        ("in.jsonl", f'"{B}"\n{{"url": "{B}"', 2, "not JSON"),
        ("in.jsonl", f'"{B}"\n{{"url": "{B}", "feilds": ["a"]}}', 2, "`fields`"),
    ],
)
def test_a_bad_line_is_named_and_the_others_are_kept(read, name, content, line, cause):
    bad, good = sorted(read(content, name), key=lambda entry: entry.fault is None)
    assert (bad.line, good.input) == (line, B)
    assert cause in bad.fault


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (" \n\n", "no inputs"),
        ("name,price\nKettle,24", "No URL"),
        (f"page,image\n{B},{B}", "'page' and 'image'"),
        (f"{B},Kettle\n", "Line 1 has several cells"),
        (f'url,note\n{B},"5 inch\n{B},x\n', "Line 2 opens a quote"),
        (f'url,note\n{B},"5 inch\n{B},x\n{B},"y"\n', "Line 2 opens a quote"),
        (f'url,note\n{B},"\n{B}3,"\n', "Line 2 opens a quote"),
        ("query,Query\na,b", "`query` twice"),
        (f"{{\\rtf1\\ansi\n{B}\\\n", "rich text"),
        (b"PK\x03\x04\x14", "workbook"),
        (f'["{B}",\n oops]', "line 2"),
    ],
)
def test_a_file_that_is_doubtful_as_a_whole_is_refused(read, content, cause):
    with pytest.raises(CommandError, match=cause):
        read(content)


def test_no_url_of_any_file_is_passed_over_in_silence(read):
    pieces = [B, "url", "x", ",", ";", "\t", '"', " ", "\n", "\n", "{", "[", "\r"]

    @given(st.lists(st.sampled_from(pieces), max_size=14), st.sampled_from(["in.csv", "in.txt"]))
    def check(parts, name):
        try:
            entries = read("".join([*parts, f"\n{A[:26]}9"]), name)
        except CommandError as error:
            assert error.code == "usage"  # noqa: PT017 - either outcome is right
        else:
            assert f"{A[:26]}9" in repr(entries[-1]) or entries[-1].fault

    check()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_request_schema_and_config_files_get_the_same_care(tmp_path, home, encoding):
    def save(path, text):
        path.write_bytes(text.replace("\n", "\r\n").encode(encoding))

    home.mkdir()
    save(home / "config.toml", 'pace = 2\nbrowser = "浏览器"\n')
    save(tmp_path / "r.json", '{\n"query": "水壶", "text": "a"}')
    words = ["call", "shop.example", "--request", "r.json", "--text", "b"]
    if encoding == "gbk":
        for load in (lambda: load_settings(None, None, {}), lambda: parse(words, tmp_path, {})):
            with pytest.raises(CommandError, match="line 2 is not UTF-8"):
                load()
        return
    assert load_settings(None, None, {}).browser == "浏览器"
    target = {"url": "https://shop.example"}
    assert parse(words, tmp_path, {}).params == {"query": "水壶", "text": "b", "target": target}


@given(st.lists(st.text('=+-@;\t\n\r", a1'), min_size=1, max_size=3), st.sampled_from(",;\t"))
def test_no_cell_is_a_formula_whatever_the_separator(texts, separator):
    line = csv_line(["x", *(f"{text}(1)" for text in texts)])
    for row in csv.reader(io.StringIO(line), delimiter=separator):
        assert not [cell for cell in row if cell.startswith(("=", "+", "-", "@"))]


def test_numbers_and_plain_text_are_written_as_they_are():
    values = [-3, 2**63 + 1, "-4.5", "a-b; c", None, True, ["x", 1]]
    assert csv_line(values) == '-3,9223372036854775809,-4.5,a-b; c,,true,"[""x"", 1]"'


def test_a_fence_is_no_query_and_a_cell_keeps_its_own(read):
    assert read('```\nquery\n5" nails\ntacks\n```\n') == read('\nquery\n5" nails\ntacks\n')
    [entry] = read(f'url,note\n{B},"Run:\n```sh\nls\n```\nand look"\n')
    assert entry.row == {"note": "Run:\n```sh\nls\n```\nand look"}
