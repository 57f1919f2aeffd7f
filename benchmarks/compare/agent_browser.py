"""agent-browser, spoken to over its daemon's socket, so that no process start is counted."""

import asyncio
import json
import os
import platform

from bench import CHROMIUM
from peers import FOLDER


async def start_agent_browser(bench, url):
    """Returns an async function that sends one action."""
    folder, machine = bench.folder(), "arm64" if platform.machine() == "aarch64" else "x64"
    program = FOLDER / f"node_modules/agent-browser/bin/agent-browser-linux-{machine}"
    program.chmod(0o755)
    # It splits its flags at commas, so the rule that keeps it to loopback goes in a wrapper.
    wrapper = folder / "chromium"
    rules = "'--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'"
    wrapper.write_text(f'#!/bin/sh\nexec "{CHROMIUM}" {rules} "$@"\n')
    wrapper.chmod(0o755)
    own = {
        "HOME": folder,
        "AGENT_BROWSER_SOCKET_DIR": folder,
        "AGENT_BROWSER_EXECUTABLE_PATH": wrapper,
    }

    async def run(*words):
        options = {"env": os.environ | own, "stdout": asyncio.subprocess.DEVNULL}
        await (await asyncio.create_subprocess_exec(program, *words, **options)).wait()

    await run("open", url)
    bench.push_async_callback(run, "close")
    reader, writer = await asyncio.open_unix_connection(folder / "default.sock")
    bench.callback(writer.close)

    async def send(action, **params):
        writer.write(json.dumps({"id": "1", "action": action, **params}).encode() + b"\n")
        reply = json.loads(await reader.readline())
        if not reply["success"]:
            raise SystemExit(f"agent-browser: {reply}")
        return reply["data"].get("result")

    return send
