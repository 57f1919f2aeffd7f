"""A NATS server on loopback, and workers that use it."""

import asyncio
import base64
import json
import os
import shutil
import socket
import subprocess
from contextlib import ExitStack, suppress

import nats
import nkeys
import shell
from browsers import eventually, free_port

PROGRAM = shutil.which("nats-server") or shutil.which("nats-server", path="/usr/sbin")


class Fleet(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder, self.port, self.workers = folder, free_port(), []
        self.url = f"nats://127.0.0.1:{self.port}"

    def _spawn(self, command, log, **options):
        with log.open("ab") as output:
            process = subprocess.Popen(command, stdout=output, stderr=output, **options)
        self.callback(process.wait)
        self.callback(process.kill)
        process.said = lambda: log.read_text(encoding="utf-8")
        return process

    def serve(self, *flags, store="store"):
        stores = ["-js", "-sd", self.folder / store] if store else []
        command = [PROGRAM, "-a", "127.0.0.1", "-p", str(self.port), *stores, *flags]
        self.server = self._spawn(command, self.folder / "nats.log")
        eventually(self._listens)
        return self

    def _listens(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True

    def kill_server(self):
        self.server.kill()
        self.server.wait()

    def start_worker(self, *flags, home=None, **settings):
        """Each has a home of its own."""
        name = f"worker{len(self.workers)}"
        settings = {"home": home or self.folder / name} | settings
        variables = {f"TABWRIGHT_{key.upper()}": str(value) for key, value in settings.items()}
        command = [*shell.COMMAND, "worker", "--nats", self.url, *flags]
        worker = self._spawn(command, self.folder / f"{name}.log", env=os.environ | variables)
        worker.home = settings["home"]
        self.workers.append(worker)
        return worker

    def ready(self):
        for worker in self.workers:
            eventually(lambda w=worker: "is ready" in w.said() or w.poll() is not None, 90)
            assert "is ready" in worker.said(), worker.said()

    def start_batch(self, inputs, *flags, name="batch"):
        source, out = self.folder / f"{name}.in", self.folder / f"{name}.jsonl"
        source.write_text("".join(f"{json.dumps(each)}\n" for each in inputs))
        command = [*shell.COMMAND, "batch", source, "--out", out, "--nats", self.url, *flags]
        batch = self._spawn(command, self.folder / f"{name}.log")
        batch.count = lambda: out.read_bytes().count(b"\n") if out.exists() else 0
        batch.outcomes = lambda: [json.loads(line) for line in out.read_bytes().splitlines()]
        return batch

    def batch(self, inputs, *flags, name="batch"):
        (batch := self.start_batch(inputs, *flags, name=name)).wait(180)
        assert batch.count() == len(inputs), batch.said()
        return batch.outcomes()

    def status(self):
        return shell.reply("fleet", "status", "--nats", self.url)

    def ask(self, work):
        """Runs an async function of JetStream."""

        async def run():
            client = await nats.connect(self.url)
            try:
                return await work(client.jetstream())
            finally:
                await client.close()

        return asyncio.run(run())

    def shared(self):
        """The members in the store, as text."""

        async def read(js):
            bucket = await js.key_value("tabwright-members")
            return [(await bucket.get(key)).value.decode() for key in await bucket.keys()]

        return self.ask(read)


def _key(kind):
    return nkeys.from_seed(nkeys.encode_seed(os.urandom(32), kind))


def _jwt(issuer, subject, **claims):
    def encoded(data):
        return base64.urlsafe_b64encode(data).rstrip(b"=").decode()

    body = {"iss": issuer.public_key.decode(), "sub": subject.public_key.decode()}
    parts = ({"typ": "JWT", "alg": "ed25519-nkey"}, body | {"nats": {"version": 2, **claims}})
    text = ".".join(encoded(json.dumps(part).encode()) for part in parts)
    return f"{text}.{encoded(issuer.sign(text.encode()))}"


def operator_and_user():
    """The configuration of a server with accounts, and the .creds file of one of its users."""
    operator, user = _key(nkeys.PREFIX_BYTE_OPERATOR), _key(nkeys.PREFIX_BYTE_USER)
    system, account = _key(nkeys.PREFIX_BYTE_ACCOUNT), _key(nkeys.PREFIX_BYTE_ACCOUNT)
    unlimited = {"subs": -1, "data": -1, "payload": -1}
    limits = unlimited | {"conn": -1, "imports": -1, "exports": -1, "wildcards": True}
    storage = dict.fromkeys(("mem_storage", "disk_storage", "streams", "consumer"), -1)
    configuration = {
        "operator": _jwt(operator, operator, type="operator"),
        "system_account": system.public_key.decode(),
        "resolver": "MEMORY",
        "resolver_preload": {
            key.public_key.decode(): _jwt(operator, key, type="account", limits=own)
            for key, own in ((system, limits), (account, limits | storage))
        },
    }
    blocks = {
        "NATS USER JWT": _jwt(account, user, type="user", **unlimited),
        "USER NKEY SEED": user.seed.decode(),
    }
    return json.dumps(configuration, indent=1), "\n".join(
        f"-----BEGIN {name}-----\n{text}\n------END {name}------\n" for name, text in blocks.items()
    )
