"""Whatever a parser is given, it yields a value that can be used, or says what is wrong."""

import copy
import json
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tabwright import CommandError, Engine
from tabwright.actors.dispatcher.request_parser import make_job
from tabwright.actors.registry.files.adapters import parse_adapter
from tabwright.actors.registry.files.folders import read_folder
from tabwright.actors.runtime.requests import parse_request
from tabwright.actors.tab.input.keyboard import parse_chord
from tabwright.cli.syntax.parser import NAMES, HelpRequested, flags_of, parse
from tabwright.core.search_urls import query_in
from tabwright.core.url_patterns import Location, parse_pattern
from tabwright.extraction.json_api.client import serves
from tabwright.extraction.json_api.picks import records_of
from tabwright.extraction.json_api.request_tree import fetch_arguments, put
from tabwright.extraction.read.starting_point import starting_point
from tabwright.extraction.read.verdict import judge
from tabwright.extraction.sheet import Facts, Sheet
from tabwright.messages.commands import COMMANDS
from tabwright.messages.work import Run

AWKWARD = [
    "",
    " ",
    "*",
    "\0",
    "\ud800",
    "{query}",
    "http://",
    "http://[",
    "http://a:x/",
    "hex",
    "~x",
]
SCALARS = st.sampled_from([*AWKWARD, None, True, 0, -1, 1.5, 1e308, 2**70, "x", "http://a.b/"])
JSON = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(AWKWARD), inner),
    max_leaves=4,
)
GONE = object()


def paths(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from paths(value[key], (*path, key))


def damaged(sound):
    """Sound JSON with one part changed or gone, so that a parser gets past its first check."""

    def change(path, value):
        parent = whole = copy.deepcopy(sound)
        for key in path[:-1]:
            parent = parent[key]
        if value is GONE:
            del parent[path[-1]]
        else:
            parent[path[-1]] = value
        return whole

    return st.builds(
        change, st.sampled_from(list(paths(sound))[1:]), st.just(GONE) | SCALARS | JSON
    )


HEADER = {
    "name": "a/b",
    "domain": "a.b",
    "readOnly": True,
    "args": {"q": {"required": True, "default": 1, "description": "x"}, "r": "x"},
}


@given(damaged(HEADER))
def test_an_adapters_header(header):
    with suppress(ValueError):
        adapter = parse_adapter(f"/* @meta {json.dumps(header)} */ async function(a) {{}}", "a/b")
        assert adapter.name
        assert adapter.function == "async function(a) {}"
        json.dumps(msgspec.to_builtins(adapter), ensure_ascii=False).encode()


@given(st.lists(st.sampled_from(["*", ".", "a", ":", "80", "/", "**", "[", "::1", "]", "é", "%"])))
def test_a_pattern(pieces):
    try:
        pattern = parse_pattern("".join(pieces))
    except ValueError as error:
        assert "is not a pattern" in str(error)  # noqa: PT017 - either outcome is right
    else:
        assert not pattern.covers(Location.of("http://elsewhere.example/a"))


RULE = {"find": {"by": "css", "selector": "b"}, "weight": 1, "number": {"decimal": "."}}
RECIPE = {
    "format": 2,
    "route": "json",
    "url": "http://a.b/s?q=x",
    "charset": "utf-8",
    "query_parameter": "q",
    "lands": "a.b/s",
    "quiet": 0.1,
    "steps": [{"action": "open", "text": "http://a.b/s?q={query}", "is_query": True}],
    "template": {
        "records": {"selectors": ["li"]},
        "fields": [
            {"name": "n", "kind": "number", "rules": [RULE]},
            {"name": "tags", "is_list": True, "rules": [{"find": {"by": "address"}}]},
        ],
    },
    "feed": {
        "request": {
            "method": "GET",
            "origin": "http://a.b",
            "cookies": False,
            "path": ["", "api"],
            "query": {"q": [""]},
            "header": {"accept": "*/*"},
            "form": {"a": ["b"]},
        },
        "slots": [{"at": ["query", "q", 0], "source": "query"}],
        "page": {},
        "rows": ["rows"],
        "picks": {"n": [{"path": ["n"]}], "tags": [{"path": ["tags", "*"]}]},
        "usual": [],
    },
}
MANIFEST = json.loads((files("tabwright.members") / "arxiv/member.json").read_text("utf-8"))


def replay_without_a_browser(recipe):
    url, _ = starting_point(Run("", recipe, recipe.url, "é x"))
    query_in(url + "%C3", recipe.query_parameter, recipe.charset)
    row = [[["1,5"] for _ in field.rules] for field in recipe.template.fields]
    judge(recipe.template, Sheet(facts=Facts(url), rows=[row]))
    if feed := recipe.feed:
        serves(feed, url, "x", {})
        records_of(feed, recipe.template, {"rows": [{"n": 1, "tags": ["a"]}]}, url)
        tree = feed.request
        for slot in feed.slots:
            tree = put(tree, slot.at, "x")
        fetch_arguments(tree, url)


def test_a_recipe_that_is_taken_can_be_replayed(tmp_path):
    def read(recipe):
        (tmp_path / "recipe.json").write_text(json.dumps(recipe))
        return read_folder("mine", tmp_path).recipe

    @settings(max_examples=300)
    @given(damaged(RECIPE))
    def check(recipe):
        try:
            taken = read(recipe)
        except ValueError:
            return
        replay_without_a_browser(taken)

    replay_without_a_browser(read(RECIPE))
    check()


def test_a_manifest(tmp_path):
    (tmp_path / "script.py").touch()

    @given(damaged(MANIFEST))
    def check(manifest):
        (tmp_path / "member.json").write_text(json.dumps(manifest))
        with suppress(ValueError):
            assert all(read_folder("mine", tmp_path).manifest.keywords)

    check()


REQUEST = {
    "target": {"url": "http://a.b/1"},
    "examples_url": "http://a.b/2",
    "fields": ["n"],
    "examples": [{"n": 1, "tags": ["a"]}],
    "schema": {
        "properties": {"n": {"type": "integer"}, "tags": {"items": {"$ref": "#/$defs/tag"}}},
        "required": ["n"],
        "$defs": {"tag": {"type": "string"}},
    },
}


@settings(max_examples=200)
@given(damaged(REQUEST))
def test_a_request(request):
    with suppress(CommandError):
        assert Location.of(make_job(parse_request(request), "session").url).host


WORDS = st.sampled_from([*AWKWARD, "1", "²", "9" * 30, "nan", "a=b", "a:=[", "{}", "--", "x" * 300])


@settings(max_examples=200)
@given(st.sampled_from(sorted(NAMES)), st.data())
def test_a_command_line_with_its_own_flags(name, data):
    flags = st.sampled_from(sorted(set(flags_of(name)) - {"--help"}))
    pairs = data.draw(st.lists(st.tuples(flags, WORDS) | st.tuples(WORDS), max_size=3))
    words = [*name.split(), *(word for pair in pairs for word in pair)]
    variables = data.draw(st.just({}) | WORDS.map(lambda w: {"TABWRIGHT_USER_DATA_DIR": w}))
    with suppress(CommandError, HelpRequested):
        invocation = parse(words, Path(), variables)
        assert invocation.method == NAMES[name]
        if command := COMMANDS.get(invocation.method):
            assert isinstance(command.parse(invocation.params), command.message)


@given(st.lists(st.sampled_from(["+", "Control", "shift", "a", "É", "Enter", " ", ""]), max_size=5))
def test_a_key_chord(pieces):
    with suppress(CommandError):
        *held, last = parse_chord("".join(pieces))
        assert last.key
        assert {key.key for key in held} <= {"Control", "Shift"}


@pytest.mark.parametrize(
    "session", [{"url": "ws://["}, {"url": "http://["}, {"user_data_dir": "~no-such-user/\0"}]
)
async def test_a_session_that_names_no_browser_crashes_no_actor(session):
    async with Engine(browser="no-such-browser") as engine:
        result = await engine.call(REQUEST | {"session": session})
    assert result.reason == "no_browser"
