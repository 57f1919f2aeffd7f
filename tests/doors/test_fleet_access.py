"""Reaching a fleet's server, and reading what comes from it."""

import json
import subprocess

import pytest
import shell
from browsers import eventually
from fleets import PROGRAM, Fleet, operator_and_user
from hypothesis import given
from hypothesis import strategies as st

from tabwright.cli import main
from tabwright.core.errors import CommandError
from tabwright.fleet import wire
from tabwright.fleet.streams import token
from tabwright.messages.fleet import Assignment, MemberCopy, Report

pytestmark = pytest.mark.headless_shell


needs_server = pytest.mark.skipif(not PROGRAM, reason="nats-server is not installed")


@pytest.fixture
def fleet(tmp_path):
    with Fleet(tmp_path) as fleet:
        yield fleet


@pytest.fixture
def status(fleet, capsys, monkeypatch):
    """What `fleet status` complains of, with these settings."""

    def status(url=fleet.url, **settings):
        with monkeypatch.context() as patch:
            for name, value in settings.items():
                patch.setenv(f"TABWRIGHT_NATS_{name.upper()}", str(value))
            failed = main(["fleet", "status", "--nats", url])
        return capsys.readouterr().err if failed else ""

    return status


@needs_server
def test_an_account_that_requires_max_bytes_gets_them(fleet, status, tmp_path):
    account = "jetstream: {max_file: 1G, max_bytes_required: true}, users: [{user: a, password: b}]"
    (config := tmp_path / "hosted.conf").write_text(f"accounts: {{A: {{{account}}}}}")
    fleet.serve("-c", config)
    assert status(user="a", password="b") == ""
    fleet.url = fleet.url.replace("//", "//a:b@")
    sizes = [each.config.max_bytes for each in fleet.ask(lambda js: js.streams_info())]
    assert sizes == [32 * 2**20] * 7


@needs_server
def test_no_server_no_jetstream_and_bad_credentials_are_named(fleet, status):
    assert "fleet_unreachable" in status()
    for url in ("https://127.0.0.1", "nats://localhost:1/secret@127.0.0.1"):
        assert "not a nats://" in status(url)
    batch = fleet.start_batch(["http://127.0.0.1:1/"])
    assert (batch.wait(60), batch.count(), "fleet_unreachable" in batch.said()) == (1, 0, True)
    fleet.serve(store=None)
    assert "-js" in status()
    fleet.kill_server()
    fleet.serve("--user", "ann", "--pass", "right")
    for said in (status(), status(fleet.url.replace("//", "//ann:mistaken@"))):
        assert "refused the credentials" in said
        assert "mistaken" not in said
    assert "is not a file" in status(credentials=fleet.folder / "absent.creds")
    assert status(user="ann", password="right") == ""


@needs_server
def test_a_creds_file_logs_in_and_a_damaged_one_is_named(fleet, status):
    configuration, credentials = operator_and_user()
    (fleet.folder / "server.conf").write_text(configuration)
    fleet.serve("-c", fleet.folder / "server.conf")

    def status_with(text):
        (file := fleet.folder / "user.creds").write_bytes(text.encode())
        return status(credentials=file)

    assert status_with(credentials) == status_with(credentials.replace("\n", "\r\n")) == ""
    assert "refused the credentials" in status_with(operator_and_user()[1])
    for damaged in ("", credentials[:-50], credentials.replace("\nSU", "\nsu!")):
        assert "invalid_settings" in status_with(damaged)


@needs_server
def test_tls_checks_the_server_and_shows_a_certificate(fleet, status):
    key, cert = fleet.folder / "key.pem", fleet.folder / "cert.pem"
    make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*make.split(), "-keyout", key, "-out", cert], check=True, capture_output=True)
    fleet.serve()
    assert "TLS" in status(tls_ca=cert)  # it must not fall back to plain text
    fleet.kill_server()
    fleet.serve(
        "--tlsverify", "--tlscert", cert, "--tlskey", key, "--tlscacert", cert, "--auth", "t"
    )
    assert "certificate" in status(token="t")
    assert "TLS" in status(token="t", tls_ca=cert)
    assert status(token="t", tls_ca=cert, tls_cert=cert, tls_key=key) == ""


def stand_in(fleet, count, version=1):
    """For a worker, until it has reported so many calls."""

    async def work(js):
        queue = await js.pull_subscribe_bind(token(""), "tabwright-assignments")
        for _ in range(count):
            (call,) = await queue.fetch(1, timeout=90)
            result = {"status": "success", "data": {"results": [{"n": 1}]}}
            report = {"version": version, "id": json.loads(call.data)["id"], "result": result}
            run = call.subject.rpartition(".")[2]
            await js.publish(f"tabwright-reports.{run}", json.dumps(report).encode())
            await call.ack_sync(30)

    fleet.ask(work)


@needs_server
def test_streams_that_have_gone_back_in_a_crash_lose_nothing(fleet):
    batch = fleet.serve().start_batch([{"member": "m"}] * 42, "--concurrency", "1")
    eventually(lambda: "No worker" in batch.said(), 90)
    stand_in(fleet, 40)
    eventually(lambda: batch.count() == 40)
    fleet.server.terminate()  # so that the consumers' places are stored
    fleet.server.wait()
    for file in (fleet.folder / "store").glob("jetstream/*/streams/tabwright-*/msgs/*"):
        file.unlink()
    stand_in(fleet.serve(), 2)
    assert (batch.wait(90), batch.count()) == (0, 42)


@needs_server
def test_a_report_of_a_later_version_and_a_streams_limit_are_named(fleet):
    batch = fleet.serve().start_batch([{"member": "m"}])
    eventually(lambda: "No worker" in batch.said(), 90)
    stand_in(fleet, 1, version=2)
    assert (batch.wait(90), "error (unknown_version)" in batch.said()) == (1, True)

    async def limit(js):
        config = (await js.stream_info("tabwright-assignments")).config
        await js.update_stream(config, max_msg_size=50)

    fleet.ask(limit)
    batch = fleet.start_batch([{"member": "m"}])
    assert (batch.wait(90), "error (fleet_refused)" in batch.said()) == (1, True)


def test_flags_that_need_a_fleet_or_exclude_one():
    for flags, said in (
        (["--label", "x"], "needs --nats"),
        (["--nats", "--port", "1"], "own browser"),
    ):
        assert said in shell.tabwright("batch", "in.txt", "--out", "out.csv", *flags).stderr


@given(st.binary(max_size=300), st.integers(1, 50), st.randoms())
def test_parts_come_together_in_any_order_and_repeated(data, size, random):
    *parts, last = random.sample(whole := wire.parts_of(data, wire.HEADER_ROOM + size), len(whole))
    assembly = wire.Assembly()
    assert not any(assembly.add(*part) for part in parts * 2)
    assert assembly.add(*last) == data


@given(st.binary() | st.sampled_from([b'{"version": 1}', b'{"version": "1"}', b"[" * 9999]))
def test_what_cannot_be_read_is_refused_by_name(data):
    for kind in (Assignment, Report, MemberCopy):
        with pytest.raises(CommandError, match="cannot be read"):
            wire.decode(data, kind)


def test_version_1_stays_readable():
    call = b'{"type": "Call", "request": {"member": "m"}}'
    sent = wire.decode(b'{"version": 1, "id": "a", "call": %s, "later": 1}' % call, Assignment)
    assert (sent.call.request, sent.revision) == ({"member": "m"}, 0)
    result = b'{"status": "success", "data": {"results": [{"id": 12345678901234567890123}]}}'
    report = wire.decode(b'{"version": 1, "id": "a", "result": %s}' % result, Report)
    assert report.result.records == [{"id": 12345678901234567890123}]
