"""The daemon's protocol and life, and the command line and console that go through it."""

import http.client
import json
import os
import select
import socket
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

import browsers
import filelock
import psutil
import pytest
from acting import ref
from hypothesis import given
from hypothesis import strategies as st
from loopback import KETTLE
from prompt_toolkit.document import Document
from shell import COMMAND, reply, tabwright

from tabwright import CommandError
from tabwright.cli.completion import Completions
from tabwright.cli.syntax.parser import NAMES, HelpRequested, parse
from tabwright.daemon_client import async_client
from tabwright.daemon_client.connection import DaemonConnection


def card(home):
    return json.loads((home / "daemon.json").read_text())


@pytest.fixture
def send(browser, home):
    reply("daemon", "start")

    def send(body, path="/command", verb="POST", **headers):
        connection = http.client.HTTPConnection("127.0.0.1", card(home)["port"], timeout=60)
        headers = {"Authorization": f"Bearer {card(home)['token']}"} | headers
        connection.request(
            verb, path, body if isinstance(body, bytes) else json.dumps(body), headers
        )
        return connection

    return send


def answer(connection):
    with closing(connection):
        response = connection.getresponse()
        return response.status, *map(json.loads, response.read().splitlines())


def test_a_reply_that_leaves_the_body_unread_says_that_the_connection_closes(send):
    for headers, closes in (({}, False), ({"Authorization": ""}, True)):
        with closing(send({"method": "member_list"}, **headers)) as connection:
            assert connection.getresponse().will_close == closes


async def test_a_daemon_that_dies_just_after_the_connection_is_made_is_lost(home, monkeypatch):
    listener = socket.create_server(("127.0.0.1", 0))
    home.mkdir()
    address = {"host": "127.0.0.1", "port": listener.getsockname()[1], "token": "t"}
    (home / "daemon.json").write_text(json.dumps(address))

    def connect_and_die(home):
        with listener:
            made = DaemonConnection(home)
        select.select([made.socket], [], [], 30)  # until the reset has come
        return made

    monkeypatch.setattr(async_client, "DaemonConnection", connect_and_die)
    with filelock.FileLock(home / "daemon.lock"), pytest.raises(CommandError) as lost:
        await async_client.DaemonClient(str(home)).command("member_list", {})
    assert lost.value.code == "daemon_lost"


def test_the_protocol_and_its_guards(send, home, site):
    assert os.name == "nt" or (home / "daemon.json").stat().st_mode & 0o777 == 0o600
    snap = {"method": "snap"}
    refusals = [
        (send(snap, Authorization=""), 401, "unauthorized"),
        (send(None, "/status", "GET", Authorization="Bearer wrong"), 401, "unauthorized"),
        (send(None, "/shutdown", Authorization="é"), 401, "unauthorized"),
        (send(snap, Origin=site.origin), 403, "forbidden"),
        (send(snap, Host=f"{site.host}:{card(home)['port']}"), 403, "forbidden"),
        (send(snap, "/other"), 404, "unknown_route"),
        (send(None, "/shutdown", "GET"), 405, "wrong_verb"),
        (send(b"{broken"), 400, "invalid_json"),
        (send(b'{"a":' + b"[" * 100_000), 400, "invalid_json"),
        (send(b" " * 9 * 2**20), 413, "too_large"),
        (send({"method": 5}), 400, "invalid_params"),
        (send({"method": "fly"}), 400, "unknown_method"),
        (send(snap), 400, "missing_tab"),
        (send(snap | {"params": {"tab": []}}), 400, "invalid_params"),
        (send(snap | {"tabId": "zzzz"}), 200, "unknown_tab"),
    ]
    for connection, status, code in refusals:
        got, body = answer(connection)
        assert (got, body["error"]["code"], bool(body["error"]["hint"])) == (status, code, True)

    site["/"] = "<title>Hi</title><button>Go</button>"
    tab = answer(send({"method": "open", "params": {"url": site.url("/")}}))[1]["result"]["tab"]
    result = answer(send({"id": "1", "method": "snap", "tabId": tab}))[1]["result"]
    assert (result["tab"], result["title"], result["snapshot"]) == (
        tab,
        "Hi",
        '- button "Go" [ref=1]',
    )
    assert result["seq"] >= result["cursor"]
    answer(send({"method": "close", "tabId": tab}))
    assert answer(send(None, "/status", "GET"))[1]["pid"] == card(home)["pid"]
    assert "Traceback" not in (home / "daemon.log").read_text()


def test_a_stream_has_progress_and_then_the_result_and_also_serves_events(send, shop):
    stream = {"Accept": "application/x-ndjson"}
    with closing(send({"method": "events"}, **stream)) as events:
        _, *progress, last = answer(
            send({"method": "call", "params": shop.request("/item/1", examples=[KETTLE])}, **stream)
        )
        assert "exploring" in [line["progress"]["kind"] for line in progress]
        assert last["result"]["data"] == {"results": [KETTLE]}
        assert json.loads(events.getresponse().readline())["event"]["kind"] == "call_started"


def test_a_client_that_disconnects_cancels_its_command(send, site):
    def busy():
        return sum(
            actor["working"] for actor in answer(send({"method": "actors"}))[1]["result"]["actors"]
        )

    asked = site.stall("/")
    with closing(send({"method": "call", "params": site.request("/", timeout=600)})):
        assert asked.wait(60)
        assert busy()
    browsers.eventually(lambda: not busy())


def daemons(home):
    return [
        p
        for p in psutil.process_iter(["cmdline", "cwd"])
        if "tabwright.daemon" in (p.info["cmdline"] or ()) and p.info["cwd"] == str(home)
    ]


def test_twenty_first_commands_over_a_stale_card_start_one_daemon_and_disturb_nobody(
    home, site, monkeypatch
):
    home.mkdir()
    monkeypatch.setenv("TABWRIGHT_DAEMON_PORT", str(site.port))
    monkeypatch.setenv("ALL_PROXY", site.origin)
    monkeypatch.setenv("HTTP_PROXY", site.origin)
    with subprocess.Popen(
        [sys.executable, "-c", "input()"], stdin=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as bystander:
        (home / "daemon.json").write_text(
            json.dumps(
                {"pid": bystander.pid, "host": "127.0.0.1", "port": site.port, "token": "old"}
            )
        )
        assert tabwright("daemon", "stop").returncode == 0
        clients = [
            subprocess.Popen([*COMMAND, "member", "list", "--jq", ".seq"], stdout=subprocess.PIPE)
            for _ in range(20)
        ]
        numbers = {int(client.communicate(timeout=180)[0]) for client in clients}
        assert (len(numbers), max(numbers) < 2**24) == (
            20,
            True,
        )  # all from the first block of `seq`
        assert [process.pid for process in daemons(home)] == [card(home)["pid"]]
        assert (bystander.poll(), site.requests) == (None, [])
    assert reply("daemon", "stop")["running"] is False
    assert tabwright("daemon", "status").returncode == 1


@pytest.mark.parametrize("lasting", [False, True])
def test_a_killed_daemon_leaves_no_browser_after_the_next_one(home, tmp_path, monkeypatch, lasting):
    if lasting:
        monkeypatch.setenv("TABWRIGHT_USER_DATA_DIR", str(tmp_path / "profile"))
    before = reply("tab", "new")
    (daemon,) = daemons(home)
    daemon.kill()
    browsers.eventually(lambda: not daemons(home))
    assert reply("daemon", "start")["seq"] > before["seq"]
    if lasting:
        assert reply("get", "url", "--tab", before["tab"])["value"] == "about:blank"
    reply("daemon", "stop")
    assert browsers.processes_using(tmp_path) == []


def test_a_callers_variables_choose_its_browser_over_the_settings(
    home, shared_browser, tmp_path, monkeypatch
):
    home.mkdir()
    (home / "config.toml").write_text(f"user_data_dir = '{tmp_path / 'kept'}'")
    reply("tab", "list")
    assert browsers.processes_using(tmp_path / "kept")
    monkeypatch.setenv("TABWRIGHT_SESSION_MODE", "attach")
    monkeypatch.setenv("TABWRIGHT_CDP_PORT", str(shared_browser))
    reply("tab", "list")
    assert [session["mode"] for session in reply("session", "list")["sessions"]] == [
        "launch_headless",
        "attach",
    ]


def test_a_failed_launch_leaves_no_zombie(home, monkeypatch):
    monkeypatch.setenv("TABWRIGHT_BROWSER", sys.executable)
    assert tabwright("tab", "list").returncode == 69
    assert daemons(home)[0].children() == []


def test_a_daemon_that_cannot_start_says_why(home):
    home.mkdir()
    (home / "library.db").write_text("not a database" * 100)
    done = tabwright("member", "list")
    assert (done.returncode, "library.db" in done.stderr, "Traceback" in done.stderr) == (
        1,
        True,
        False,
    )


def test_driving_a_page_from_the_command_line(browser, site, tmp_path):
    site["/"] = (
        "<title>\x1b[31mRed</title><input aria-label=Name><input type=file aria-label=Photo><p>\x1b]0;owned\x07<script>console.log('\\x1b[2J')</script>"
    )
    (here := tmp_path / "here").mkdir()
    (here / "cat.txt").write_text("meow")
    tab = ["--tab", reply("open", site.url("/"))["tab"]]
    snap = reply("snap", "-i", *tab)
    assert tabwright("fill", f"@{ref(snap, 'Name')}", *tab, "--", "--json; $(x)").stdout == "ok\n"
    reply("upload", ref(snap, "Photo"), "cat.txt", *tab, cwd=here)
    assert reply("screenshot", "shot.png", *tab, cwd=here)["path"] == str(here / "shot.png")
    assert tabwright("get", "value", "[aria-label=Name]", *tab).stdout == "--json; $(x)\n"
    assert (
        tabwright("eval", "document.querySelector('[type=file]').files[0].text()", *tab).stdout
        == "meow\n"
    )
    for words in (
        ["snap", *tab],
        ["console", *tab],
        ["get", "text", *tab],
        ["eval", "throw document.body.innerText", *tab],
    ):
        done = tabwright(*words)
        assert "\\u001b" in done.stdout + done.stderr
        assert "\x1b" not in done.stdout + done.stderr
    assert tabwright("snap").returncode == 2
    reply("close", *tab)


def test_the_usual_path_imports_almost_nothing(send):
    code = (
        "import sys; from tabwright.cli import main; main(['member', 'list']); print(*sys.modules)"
    )
    loaded = subprocess.run(
        [sys.executable, "-P", "-c", code], capture_output=True, text=True
    ).stdout.split()
    assert "tabwright.cli.client" in loaded
    assert not {"anyio", "argparse", "http", "msgspec", "rich", "trio"} & set(loaded)


def test_the_console_takes_piped_input():
    done = tabwright(
        input="# a comment\nfly\nopen 'unclosed\n\ntabwright actors --jq '.actors[0].actor'\nexit\nactors\n"
    )
    assert (done.stdout, done.returncode, done.stderr.count("hint:")) == ("registry\n", 2, 2)


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_ctrl_c_cancels_the_command_and_not_the_console(browser, site, home):
    import pty

    asked, screen = site.stall("/"), b""
    ours, theirs = pty.openpty()
    # A test run in the background inherits an ignored SIGINT, which no console in a terminal has.
    own_terminal = (
        "import os, signal, sys; signal.signal(signal.SIGINT, signal.SIG_DFL); "
        "os.login_tty(0); os.execv(sys.argv[1], sys.argv[1:])"
    )

    def expect(text):
        nonlocal screen
        while text.encode() not in screen:
            assert select.select([ours], [], [], 60)[0], screen
            screen += os.read(ours, 4096)
        screen = screen.partition(text.encode())[2]

    with subprocess.Popen([sys.executable, "-c", own_terminal, *COMMAND], stdin=theirs) as console:
        try:
            expect("tabwright>")
            os.write(ours, f"call {site.url('/')}\r".encode())
            expect("Exploring")
            assert asked.wait(60)
            os.write(ours, b"\x03")
            expect("Cancelled.")
            for line, shown in (
                (b"fill 1 hunter2\r", "Missing --tab"),
                (b"actors\r", "dispatcher"),
            ):
                expect("tabwright>")
                os.write(ours, line)
                expect(shown)
            expect("tabwright>")
            os.write(ours, b"\x04")
            assert console.wait(60) == 0
        finally:
            console.kill()
            os.close(ours)
            os.close(theirs)
    history = (home / "console-history").read_text()
    assert ("actors" in history, "hunter2" in history) == (True, False)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("sn", ["snap"]),
        ("tab ", ["list", "new"]),
        ("snap --tab ", ["3ef9"]),
        ("snap --max", ["--max-chars", "--max-depth"]),
        ("click @", ["@8"]),
        ("member run m", ["mine"]),
    ],
)
def test_completion(typed, offered):
    completions = Completions()
    completions.learn(
        {"tabs": {"3ef9": "Shop"}, "refs": {"8": "button"}, "members": {"mine": ""}}, []
    )
    assert sorted(c.text for c in completions.get_completions(Document(typed), None)) == offered


@pytest.mark.parametrize(
    ("line", "method", "params"),
    [
        ("--tab a snap -i -d 2", "snap", {"tab": "a", "interactive": True, "maxDepth": 2}),
        ("fill 3 --tab a 42", "fill", {"tab": "a", "ref": "3", "text": "42"}),
        ("fill -s #q 42", "fill", {"selector": "#q", "text": "42"}),
        ("select 3 a b", "select", {"ref": "3", "value": ["a", "b"]}),
        ("scroll up 50", "scroll", {"direction": "up", "pixels": 50}),
        ("network --since 41 --status 4xx", "network", {"since": 41, "status": "4xx"}),
        (
            "site a/b tea --count 5 --json",
            "site_run",
            {"siteName": "a/b", "siteArgs": ["tea", "--count", "5"]},
        ),
        ("--tab a1 snapshot --depth 2", "snap", {"tab": "a1", "maxDepth": 2}),
        ("refresh --tab a1", "reload", {"tab": "a1"}),
        ("tab close --tab a1", "close", {"tab": "a1"}),
        ("site run --tab a1 a/b", "site_run", {"siteName": "a/b", "siteArgs": [], "tab": "a1"}),
        ("site run a/b", "site_run", {"siteName": "a/b", "siteArgs": []}),
        (
            'member run m --request {"query":"x"}',
            "member_run",
            {"id": "m", "request": {"query": "x"}},
        ),
        ("session close 9222 --force", "session_close", {"port": 9222, "force": True}),
    ],
)
def test_what_a_command_line_means(line, method, params):
    invocation = parse(line.split(), Path(), {})
    assert (invocation.method, invocation.params) == (method, params)


@given(
    st.sampled_from(sorted(NAMES)),
    st.lists(
        st.sampled_from(
            [
                "--",
                "-",
                "",
                "--tab",
                "--jq",
                "-h",
                "--schema",
                "--request",
                "--example",
                "a/b",
                "@1",
                "x=",
                "{",
                "\0",
                "9" * 5000,
            ]
        ),
        max_size=5,
    ),
)
def test_any_command_line_is_understood_or_refused_with_a_reason(name, words):
    with suppress(CommandError, HelpRequested):
        assert parse([*name.split(), *words], Path(), {}).method == NAMES[name]


@pytest.mark.skipif(sys.platform != "linux", reason="needs setpriv")
def test_the_daemon_stops_when_its_home_has_become_read_only(home):
    def run(*words):
        bound = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
        command = [*bound * (os.geteuid() == 0), *COMMAND, *words]
        return subprocess.run(command, capture_output=True, text=True, timeout=120)

    assert run("daemon", "start").returncode == 0
    subprocess.run(["chmod", "-R", "a-w", home], check=True)
    try:
        stopped = run("daemon", "stop")
    finally:
        subprocess.run(["chmod", "-R", "u+w", home], check=True)
    assert (stopped.returncode, stopped.stderr) == (0, "")
    assert "Traceback" not in (home / "daemon.log").read_text()


def test_doctor_names_each_problem_and_its_remedy(browser, monkeypatch):
    assert {finding["state"] for finding in reply("doctor")["findings"]} == {"ok"}
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("TABWRIGHT_CDP_PORT", str(closed.getsockname()[1]))
        monkeypatch.setenv("TABWRIGHT_SESSION_MODE", "auto")
        monkeypatch.setenv("TABWRIGHT_BROWSER", "no-such-browser")
        done = tabwright("doctor")
    assert done.returncode == 1
    assert "Correct TABWRIGHT_BROWSER" in done.stdout
    assert "Chrome 136" in done.stdout
