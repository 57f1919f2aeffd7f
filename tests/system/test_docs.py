"""The manual is true: its samples run, its links resolve, and its references are up to date.

Every fence in the READMEs, CONTRIBUTING.md and docs/*.md is found, and must name its language. A
page's samples run in order, in an empty library and a folder that has `urls.txt`. In their browser,
`shop.example` and the bundled members' sites are the pages of standins.py. `8400`, the port of the
demo shop, stands for a free one.

sh      Run by bash, and every command must exit with 0. `3ef9` stands for the tab that the page
        last opened with `tabwright open`.
python  Run with `await` allowed at the top. A page's samples share their names, which begin as
        `tabwright` and `url`. One that awaits and never binds `engine` is given an open one.
toml    Loaded as config.toml.
js      Read as a site adapter.
json, jsonl are parsed; text, csv and tsv are left alone.

Every call for data that a sample makes must succeed. A comment `# => TEXT` promises that the sample
prints TEXT. A sample that promises `error (REASON)` must fail for that reason instead. One of three
markers may stand on the line before a fence:

<!-- not run: REASON -->  It needs a key, the internet or a person, or is another program's file. It
                          is still parsed, and its tabwright commands by the real grammar.
<!-- file: PATH -->       It is saved for the samples after it. PATH may start with $TABWRIGHT_HOME.
<!-- keeps running -->    It is a server. The page goes on once it has printed what it promises.

The Chinese README is held to the same code as the English one, which is the one that is run.
"""

import ast
import asyncio
import inspect
import json
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
import tomllib
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import browsers
import msgspec
import pytest
import shell
from loopback import own
from manual import CHINESE, ENGLISH, PAGES, ROOT, anchors, links, samples, sections
from standins import FILES, stand_ins

import tabwright
from tabwright.actors.registry.files.adapters import parse_adapter
from tabwright.actors.runtime import Bus
from tabwright.cli.syntax.parser import HelpRequested, parse
from tabwright.core.settings import Settings
from tabwright.core.settings_loader import load_settings
from tabwright.daemon_client.connection import DaemonConnection, is_locked
from tabwright.daemon_client.launcher import daemon_status, stop_daemon
from tabwright.messages.recipe import Recipe

pytestmark = pytest.mark.headless_shell


TAB = "3ef9"
SHOP_PORT = "8400"
SECONDS = 120

# What would reach the reader's own browser or daemon, or the internet, whatever the resolver says.
OUTSIDE = re.compile(r"\b(9222|19824|pip install|site update|git clone|curl|wget|npx|uvx)\b")

PRELUDE = f"""set -euo pipefail
tabwright() {{
  local tab; tab=$(sed -n 's/^tab: //p' "$OPENED" | tail -n 1)
  set -- "${{@/#{TAB}/$tab}}"
  if [ "${{1-}}" = open ]; then
    command tabwright "$@" | tee -a "$OPENED"
  else
    command tabwright "$@"
  fi
}}
"""


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@contextmanager
def blamed(sample):
    try:
        yield
    except Exception as error:
        error.add_note(f"In the sample at {sample}. The top of test_docs.py has the rules.")
        raise


def compiled(sample):
    """With the page's own line numbers."""
    source, flags = "\n" * sample.line + sample.code, ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    return compile(source, str(sample.page), "exec", flags, dont_inherit=True)


def commands_in(script):
    """The words that each of its lines gives to tabwright."""
    for line in script.replace("\\\n", " ").splitlines():
        lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        simple = "\0".join(re.sub(r"^[|&;<>()]+$", "\n", word) for word in lexer)
        for command in simple.split("\n"):
            start = r"^(?:\w+=[^\0]*\0)*tabwright\0|\0--\0tabwright\0|run\.py\0(?:--yes\0)?"
            _, *rest = re.split(start, command.strip("\0"), maxsplit=1)
            if rest and (words := rest[0].split("\0"))[0] not in ("test", "--yes"):
                yield words


def read(sample, folder):
    """Give a sample to the code that reads such a thing."""
    match sample.language:
        case "sh" if sample.excuse:
            subprocess.run(["bash", "-n"], input=sample.code.encode(), check=True)
            for words in commands_in(sample.code):
                with suppress(HelpRequested):
                    parse(words, folder, {})
        case "python":
            compiled(sample)
        case "toml" if sample.excuse:
            tomllib.loads(sample.code)
        case "toml":
            (folder / "config.toml").write_text(sample.code, encoding="utf-8")
            load_settings(folder, None, {})
        case "js" if not sample.excuse:
            parse_adapter(sample.code, "sample")
        case "json":
            json.loads(sample.code)
        case "jsonl":
            list(map(json.loads, sample.code.splitlines()))
        case language:
            assert language in ("sh", "js", "text", "csv", "tsv"), "Name the fence's language."


def install_command(folder):
    """An MCP client starts it with few variables, so it carries those that keep it in the test."""
    kept = [f"{k}={v}" for k, v in os.environ.items() if k.startswith(("TABWRIGHT_", "PYTHON"))]
    folder.mkdir()
    (folder / "tabwright").write_text(
        f'#!/bin/sh\n[ -n "$TABWRIGHT_HOME" ] || export {shlex.join(kept)}\n'
        f'exec {shlex.join(shell.COMMAND)} "$@"\n'
    )
    (folder / "tabwright").chmod(0o755)
    return folder


class Reader:
    """Follows one page's samples. It shares a browser and a daemon with the other pages."""

    def __init__(self, home, opened, capture):
        self._home, self._opened, self._capture = str(home), opened, capture
        self._names = {"tabwright": tabwright, "url": "https://shop.example/item/1"}
        self._names["__name__"] = "__main__"
        self.outcomes = []
        """Of the calls for data, in this process and in the daemon."""
        self._shop_port, self._servers = str(browsers.free_port()), []
        opened.touch()

    def follow(self, sample):
        sample = replace(sample, code=sample.code.replace(SHOP_PORT, self._shop_port))
        if sample.file:
            path = Path(os.path.expandvars(sample.file))
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(sample.code, encoding="utf-8")
            return
        assert not OUTSIDE.search(sample.code), "This would reach outside. Mark it `not run`."
        if sample.keeps_running:
            self._start_server(sample)
            return
        since = daemon_status(self._home).get("seq", 0)
        self._capture.readouterr()
        printed = self._shell(sample) if sample.language == "sh" else self._python(sample)
        heard = (line["event"] for line in self._ask("events", since=since, timeout=0.05)[:-1])
        self.outcomes += [event["detail"] for event in heard if event["kind"] == "call_finished"]
        assert all(
            o["reason"] == reason
            if (reason := sample.expected_failure)
            else o["status"] == "success"
            for o in self.outcomes
        ), (self.outcomes, printed)
        self.outcomes.clear()
        for tab in self._tabs():
            printed = printed.replace(f"tab: {tab}", f"tab: {TAB}")
        for promise in sample.promises:
            assert promise in printed, printed

    def tidy(self):
        for server in self._servers:
            server.terminate()
            server.wait()
        for tab in self._tabs():
            self._ask("close", tab=tab)
        for folder in ("members", "sites"):
            shutil.rmtree(Path(self._home, folder), ignore_errors=True)
        Path(self._home, "config.toml").unlink(missing_ok=True)
        if is_locked(self._home):
            for member in own(self._ask("member_list")[-1]["result"]):
                self._ask("member_remove", id=member["id"])
        else:
            for file in Path(self._home).glob("library.db*"):
                file.unlink()

    def _start_server(self, sample):
        log = self._opened.with_name(f"server-{sample.line}.log")
        with log.open("wb") as output:
            server = subprocess.Popen(
                ["bash", "-c", f"exec {sample.code}"], stdout=output, stderr=output
            )
        self._servers.append(server)

        def is_ready():
            printed = log.read_text(encoding="utf-8")
            assert server.poll() is None, printed
            return all(promise in printed for promise in sample.promises)

        browsers.eventually(is_ready)

    def _shell(self, sample):
        done = subprocess.run(
            ["bash", "-c", PRELUDE + sample.code],
            env=os.environ | {"OPENED": str(self._opened)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=SECONDS,
        )
        assert bool(done.returncode) == bool(sample.expected_failure), done.stdout
        return done.stdout

    def _python(self, sample):
        code = compiled(sample)

        async def awaited():
            async with asyncio.timeout(SECONDS):
                if "engine" not in code.co_names or re.search(r"as engine\b|engine =", sample.code):
                    return await eval(code, self._names)
                async with tabwright.Engine() as self._names["engine"]:
                    return await eval(code, self._names)

        if code.co_flags & inspect.CO_COROUTINE:
            asyncio.run(awaited())
        else:
            exec(code, self._names)
        return "".join(self._capture.readouterr())

    def _tabs(self):
        return re.findall(r"^tab: (\w+)", self._opened.read_text(encoding="utf-8"), re.MULTILINE)

    def _ask(self, method, **params):
        """The lines of the daemon's reply, if one is running."""
        if not is_locked(self._home):
            return []
        order = {"method": method, "params": params}
        return list(DaemonConnection(self._home).request("POST", "/command", order))


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    with stand_ins(folder) as port:
        yield folder / "home", port
        stop_daemon(str(folder / "home"))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (folder := tmp_path / "work").mkdir()
    for name, text in FILES.items():
        (folder / name).write_text(text, encoding="utf-8")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def reader(world, home, folder, monkeypatch, capfd):
    shared_home, port = world
    settings = {"HOME": shared_home, "SESSION_MODE": "attach", "CDP_PORT": port, "PACE": 0}
    for name, value in settings.items():
        monkeypatch.setenv(f"TABWRIGHT_{name}", str(value))
    for name in [name for name in os.environ if name.endswith("_API_KEY")]:
        monkeypatch.delenv(name)
    tools = [install_command(folder.with_name("bin")), Path(sys.executable).parent]
    monkeypatch.setenv("PATH", os.pathsep.join(map(str, tools)), prepend=os.pathsep)
    reader, publish = Reader(shared_home, folder.with_name("opened"), capfd), Bus.publish

    def overheard(bus, actor, kind, detail):
        if kind == "call_finished":
            reader.outcomes.append(detail)
        return publish(bus, actor, kind, detail)

    monkeypatch.setattr(Bus, "publish", overheard)
    yield reader
    reader.tidy()


@each([page for page in PAGES if page != CHINESE and any(s.runs for s in samples(page))])
def test_the_samples_run(page, reader):
    for sample in samples(page):
        if sample.runs:
            with blamed(sample):
                reader.follow(sample)


@pytest.mark.parametrize(
    ("language", "code", "said"),
    [
        ("sh", "tabwright snap --no-such-flag | cat\necho fine", "unrecognized"),
        ("sh", "tabwright call https://shop.example/gone || true", "not_found"),
        ("sh", "echo this  # => that", "this"),
        ("sh", "echo 'error (not_found)'  # => error (not_found)", "not_found"),
        ("python", "await engine.call({'target': {'url': 'nowhere'}})", "invalid_request"),
    ],
)
def test_a_wrong_sample_is_caught(reader, folder, language, code, said):
    (page := folder / "page.md").write_text(f"```{language}\n{code}\n```\n")
    with pytest.raises(AssertionError, match=said):
        reader.follow(*samples(page))


def test_a_command_that_is_not_run_is_still_checked(folder):
    for line in ("tabwright", "A=1 tabwright", "add x -- tabwright", "ls | python3 run.py --yes"):
        assert list(commands_in(f"{line} snap -i \\\n --tab 'a b' > out  # note")) == [
            ["snap", "-i", "--tab", "a b"]
        ]
    (page := folder / "page.md").write_text("<!-- not run: why -->\n```sh\ntabwright snip\n```\n")
    with pytest.raises(tabwright.CommandError, match="snip"):
        read(*samples(page), folder)


def test_the_samples_are_well_formed(folder):
    for sample in (sample for page in PAGES for sample in samples(page)):
        with blamed(sample):
            read(sample, folder)


def test_the_links_resolve():
    broken = []
    for page in PAGES:
        for link in links(page):
            path, _, anchor = unquote(link).partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {link}")
    assert not broken, "\n".join(broken)


@each([ENGLISH, CHINESE])
def test_a_readme_lists_every_other_page(page):
    assert {ROOT / link for link in links(page)} >= set(PAGES) - {page}


def test_the_readmes_have_the_same_samples_and_figures():
    def code(page):
        plain = re.compile(r"\s+# (?!=>).*")
        return [(s.language, s.runs, plain.sub("", s.code)) for s in samples(page)]

    def figures(page):
        return sorted(re.findall(r"\d+(?:\.\d+|%)", page.read_text(encoding="utf-8")))

    assert code(CHINESE) == code(ENGLISH)
    assert figures(CHINESE) == figures(ENGLISH)


def test_the_generated_pages_are_up_to_date():
    for name, page in runpy.run_path(str(ROOT / "docs/generate.py"))["PAGES"].items():
        is_current = (ROOT / "docs" / name).read_text(encoding="utf-8") == page()
        assert is_current, f"docs/{name} is stale. Run `.venv/bin/python docs/generate.py`."


def test_every_key_of_a_recipe_is_described_with_its_default_and_its_choices():
    described = sections(ROOT / "docs/recipe-format.md")
    structs = json.loads(json.dumps(msgspec.json.schema(Recipe)))["$defs"]
    assert not set(structs) - set(described), "Give each Struct a section of its name."
    for name, struct in structs.items():
        rows = re.findall(r"^\| `(\w+)` \| (?:`(.*?)` )?\| .* \|$", described[name], re.MULTILINE)
        documented = {key: json.loads(default) if default else "required" for key, default in rows}
        keys = struct["properties"]
        assert documented == {key: keys[key].get("default", "required") for key in keys}, name
        for choice in filter(None, (c for key in keys.values() for c in key.get("enum", ()))):
            assert f"`{choice}`" in described[name], f"{name}: {choice}"


def test_every_kind_of_event_is_described():
    # `_changed` is the registry's, which publishes the kind that it is given.
    publishers, published = ("publish", "_changed", "Event"), set()
    for file in (*ROOT.glob("actors/**/*.py"), *ROOT.glob("api/**/*.py")):
        for call in ast.walk(ast.parse(file.read_bytes())):
            called = ast.unparse(call.func) if isinstance(call, ast.Call) else ""
            if called.rpartition(".")[2] in publishers:
                # The kind comes first, or after the actor's address.
                published |= set(
                    [a.value for a in call.args[:2] if isinstance(a, ast.Constant)][-1:]
                )
    table = sections(ROOT / "docs/python.md")["Events"]
    first_cells = " ".join(re.findall(r"^\| (.*?) \|", table, re.MULTILINE))
    assert set(re.findall(r"`(\w+)`", first_cells)) == published


def test_every_setting_is_described():
    text = (ROOT / "docs/settings.md").read_text(encoding="utf-8")
    assert not [name for name in Settings.__struct_fields__ if f"`{name}`" not in text]
