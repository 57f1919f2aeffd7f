"""Verdaccio, a real single-page application, with some packages in it."""

import asyncio
import base64
import hashlib
import json
import socket
from http.client import HTTPConnection

from peers import FOLDER

PACKAGES = [{"name": f"package-{n:02}", "description": f"It does thing {n}."} for n in range(20)]

_CONFIG = {
    "storage": "./storage",
    "uplinks": {},
    "packages": {"**": {"access": "$all", "publish": "$all"}},
    "web": {"gravatar": False, "rateLimit": {"windowMs": 1000, "max": 100000}},
    "log": {"type": "stdout", "level": "error"},
}


async def start_registry(bench):
    folder = bench.folder()
    (folder / "config.yaml").write_text(json.dumps(_CONFIG))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    program = FOLDER / "node_modules/.bin/verdaccio"
    await bench.process("node", program, "-c", folder / "config.yaml", "-l", f"127.0.0.1:{port}")
    async with asyncio.timeout(60):
        for package in PACKAGES:
            while not await asyncio.to_thread(_publish, port, package):  # noqa: ASYNC110
                await asyncio.sleep(0.2)
    return f"http://127.0.0.1:{port}/"


def _publish(port, package):
    name, archive = package["name"], b"not opened"
    file = f"{name}-1.0.0.tgz"
    dist = {
        "shasum": hashlib.sha1(archive).hexdigest(),
        "tarball": f"http://127.0.0.1/{name}/-/{file}",
    }
    body = {
        "name": name,
        "dist-tags": {"latest": "1.0.0"},
        "versions": {"1.0.0": package | {"version": "1.0.0", "dist": dist}},
        "_attachments": {file: {"data": base64.b64encode(archive).decode()}},
    }
    connection = HTTPConnection("127.0.0.1", port)
    try:
        connection.request(
            "PUT", f"/{name}", json.dumps(body), {"Content-Type": "application/json"}
        )
        return connection.getresponse().status == 201
    except ConnectionError:
        return False
    finally:
        connection.close()
