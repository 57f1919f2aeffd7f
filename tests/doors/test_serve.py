"""`tabwright serve`, as other programs use it."""

import csv
import io
import json
import os
import re
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import httpx
import jsonschema
import pytest
import shell
import trio
from browsers import eventually
from desk import Desk
from loopback import KETTLE, LAMP, Response, records
from openapi_spec_validator import validate
from prometheus_client.parser import text_string_to_metric_families

import tabwright

pytestmark = pytest.mark.headless_shell


TOOLS = Path(sys.executable).parent


@pytest.fixture
def desk(browser, shop):
    desk = Desk(shop)

    async def teach():
        async with tabwright.Engine() as engine:
            await desk.teach_finding(engine, "title", "team", path="/tickets?state=open&t=11")
            await desk.teach_filing(engine)
            records(await engine.call(shop.request("/item/1", examples=[KETTLE], name="item")))

    trio.run(teach)
    return desk


@pytest.fixture
def start(tmp_path, home):
    """Starts a service, and gives a client that has its token."""
    with ExitStack() as stack:

        def start(members, *flags, token_file=home / "serve.token", **settings):
            log = tmp_path / "serve.log"
            variables = {f"TABWRIGHT_{key.upper()}": str(v) for key, v in settings.items()}
            with log.open("wb") as output:
                words = ["serve", "--members", members, "--port", "0", *flags]
                process = subprocess.Popen(
                    [*shell.COMMAND, *words], stderr=output, env=os.environ | variables
                )
            stack.callback(process.wait)
            stack.callback(process.kill)
            address = eventually(
                lambda: re.search(r"http://127\.0\.0\.1:\d+(?=,)", log.read_text()), 60
            )[0]
            token = token_file.read_text(encoding="utf-8-sig").strip()
            headers = {"Authorization": f"Bearer {token}"}
            client = stack.enter_context(
                httpx.Client(base_url=address, headers=headers, timeout=60, trust_env=False)
            )
            client.process, client.token = process, token
            return client

        yield start


def samples(client, name):
    families = text_string_to_metric_families(client.get("/metrics").text)
    return {
        tuple(s.labels.values()): s.value for f in families for s in f.samples if s.name == name
    }


def test_only_the_listed_members_and_their_own_pages_are_served(desk, start, home):
    client, site = start("find,file,item"), desk.site
    found = desk.found("title", "team", team="Security", state="open")
    assert client.get("/members/find?team=Security").json()["data"]["results"] == found
    table = client.post("/members/find", json={"team": "Security"}, headers={"Accept": "text/csv"})
    assert (list(csv.DictReader(io.StringIO(table.text))), table.headers["Tabwright-Doubts"]) == (
        found,
        "",
    )
    assert client.get("/members/item", params={"url": site.url("/item/2")}).json()["data"][
        "results"
    ] == [LAMP]
    ticket = {"title": "Door", "body": "", "team": "Billing"}
    assert (
        client.post("/members/file", json=ticket | {"dry_run": True}).json()["data"]["results"]
        == []
    )
    assert client.post("/members/file", json=ticket).json()["data"]["results"][0]["id"] == 32

    site["/item/4"] = Response("Slow down", 429, {"Retry-After": "1"})
    document = client.get("/openapi.json").json()
    failure = document["components"]["schemas"]["Failure"]
    site.requests.clear()
    for status, reason, reply in (
        *(
            (400, "invalid_request", client.get("/members/item", params={"url": url}))
            for url in (
                site.url("/tickets/3"),
                site.url("/item/.."),
                site.url("/item/%2e%2e%2ftickets"),
                site.url("/item/1?action=delete"),
                site.url("/item/1").replace(site.host, f"other.{site.host}"),
                "about:blank",
            )
        ),
        *(
            (400, "invalid_request", client.post("/members/item", json={key: value}))
            for key, value in (
                ("examples", [KETTLE]),
                ("session", {}),
                ("member", "file"),
                ("query", "a"),
            )
        ),
        (400, "invalid_request", client.get("/members/find?team=Billing&team=Security")),
        (400, "invalid_request", client.post("/members/file?dry_run=true", json=ticket)),
        (400, "invalid_request", client.post("/members/file", content=b"\xff")),
        (413, "invalid_request", client.post("/members/file", json=ticket | {"body": "x" * 2**20})),
        (405, "invalid_request", client.get("/members/file", params=ticket)),
        (404, "invalid_request", client.get("/members/arxiv")),
        (404, "invalid_request", client.post("/command", json={"method": "tab_list"})),
        *(
            (401, "invalid_request", client.get(path, headers={"Authorization": "Bearer wrong"}))
            for path in ("/members/find", "/members/arxiv", "/metrics", "/openapi.json")
        ),
    ):
        assert (reply.status_code, reply.json()["reason"]) == (status, reason), reply.url
        jsonschema.validate(reply.json(), failure)
    assert site.requests == []
    for size, connection in ((9, None), (2**21, "close")):
        reply = client.post("/members/item", json={"query": "x" * size})
        assert reply.headers.get("Connection") == connection
    assert client.get("/healthz", headers={"Authorization": ""}).status_code == 200
    assert client.post("/members/file", json=ticket | {"title": ""}).status_code == 422
    assert client.get("/members/item", params={"url": site.url("/item/3")}).status_code == 404
    limited = client.get("/members/item", params={"url": site.url("/item/4")})
    assert (limited.status_code, int(limited.headers["Retry-After"]) > 0) == (429, True)
    calls = samples(client, "tabwright_calls_total")
    assert (calls["file", "success"], calls["file", "rejected"], calls["item", "not_found"]) == (
        2,
        1,
        1,
    )
    assert (len(desk.filed), (home / "serve.token").stat().st_mode & 0o077) == (2, 0)


def test_a_full_queue_is_refused_and_a_stop_finishes_the_call_in_hand(desk, start, tmp_path):
    token_file = tmp_path / "token.txt"
    token_file.write_text("\ufeffopen-sesame\r\n", encoding="utf-8")
    client = start(
        "item", "--token-file", token_file, token_file=token_file, max_tabs=1, serve_queue=1
    )
    go, page = threading.Event(), desk.site.pages["/item/2"]
    desk.site["/item/2"] = lambda _: go.wait(60) and page

    def ask():
        return client.get("/members/item", params={"url": desk.site.url("/item/2")})

    with ThreadPoolExecutor() as pool:
        running = pool.submit(ask)
        eventually(lambda: desk.site.visits("/item/2"))
        waiting = pool.submit(ask)
        eventually(lambda: samples(client, "tabwright_calls_waiting")[()])
        full = ask()
        assert (full.status_code, full.headers["Retry-After"]) == (503, "2")
        client.process.send_signal(signal.SIGTERM)
        assert (waiting.result().status_code, client.get("/healthz").status_code) == (503, 503)
        go.set()
        assert running.result().json()["data"]["results"] == [LAMP]
    assert client.process.wait(30) == 0


def test_other_tools_accept_the_document_and_the_replies_keep_to_it(desk, start, tmp_path):
    client = start("find,file,item")
    validate(document := client.get("/openapi.json").json())
    (spec := tmp_path / "openapi.json").write_text(json.dumps(document))
    (config := tmp_path / "config.json").write_text('{"post_hooks": []}')
    generate = [
        "generate",
        "--path",
        spec,
        "--config",
        config,
        "--meta",
        "none",
        "--fail-on-warning",
    ]
    subprocess.run(
        [TOOLS / "openapi-python-client", *generate, "--output-path", tmp_path / "made"], check=True
    )
    program = f"""
from made import AuthenticatedClient
from made.api.default import file, find
from made.models import FileInput, FileInputTeam, FindTeam
client = AuthenticatedClient({str(client.base_url)!r}, {client.token!r}, httpx_args={{"trust_env": False}})
print(find.sync(client=client, team=FindTeam.SECURITY).data.results[0].title)
print(file.sync(client=client, body=FileInput("Door", "", FileInputTeam.BILLING)).data.results[0].id)
print(file.sync(client=client, body=FileInput("", "", FileInputTeam.BILLING)).reason)
"""
    said = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True
    )
    assert said.stdout.splitlines() == ["The invoice in room 102", "32", "rejected"], said.stderr

    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance,response_headers_conformance,ignored_auth"
    fuzzed = subprocess.run(
        [
            *(
                TOOLS / "schemathesis",
                "run",
                spec,
                "--url",
                str(client.base_url),
                "--checks",
                checks,
            ),
            *("--header", f"Authorization: Bearer {client.token}", "--phases", "fuzzing"),
            *("--max-examples", os.environ.get("FUZZ_EXAMPLES", "6"), "--seed", "1"),
            *("--generation-database", "none", "--request-timeout", "60"),
        ],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        env=os.environ | {"no_proxy": "*"},
    )
    assert fuzzed.returncode == 0, fuzzed.stdout[-5000:]


def test_it_does_not_start_with_a_wrong_member_or_token(tmp_path):
    (tmp_path / "token").write_text("two words")
    for flags, said in (
        (["nobody"], "no member"),
        (["arxiv", "--token-file", tmp_path / "token"], "one token"),
    ):
        done = shell.tabwright("serve", "--port", "0", "--members", *flags)
        assert (done.returncode, said in done.stderr) == (2, True), done.stderr


def test_the_daemon_can_keep_its_token(home, monkeypatch):
    monkeypatch.setenv("TABWRIGHT_DAEMON_TOKEN_FILE", "daemon.token")
    for _ in range(2):
        shell.reply("daemon", "start")
        token = json.loads((home / "daemon.json").read_text())["token"]
        assert token == (home / "daemon.token").read_text().strip()
        shell.reply("daemon", "stop")
