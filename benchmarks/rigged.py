"""A real daemon in a scratch home, which can be looked into and made to fail. POSIX only."""

import json
import os
import shlex
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import trio

from tabwright.daemon_client.async_client import DaemonClient
from tabwright.daemon_client.launcher import stop_daemon

LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


class Daemon:
    def __init__(self, home):
        self.home, self._remote = home, DaemonClient(str(home))

    async def command(self, method, **params):
        """As any client does, this starts a daemon if none runs."""
        return await self._remote.command(method, params)

    @property
    def process(self):
        return psutil.Process(json.loads((self.home / "daemon.json").read_text())["pid"])

    def descendants(self, word=""):
        found = []
        for process in self.process.children(recursive=True):
            with suppress(psutil.Error):
                if word in " ".join(process.cmdline()):
                    found.append(process)
        return found

    async def order(self, what, argument, role="any", nudge=None):
        """Returns once `rig/sitecustomize.py` has obeyed. `nudge` sends that actor a message."""
        path, draft = self.home / "orders" / role, self.home / "order"
        draft.write_text(json.dumps([what, argument]))
        draft.replace(path)
        with trio.fail_after(60):
            while path.exists():
                await (nudge() if nudge else self.command("site_list"))


@contextmanager
def rigged_daemon(**settings):
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder).resolve()
        (home / "orders").mkdir()
        for name in [name for name in os.environ if name.startswith("TABWRIGHT_")]:
            if name != "TABWRIGHT_BROWSER":
                del os.environ[name]
        settings |= {"session_mode": "launch_headless", "daemon_port": 0}
        settings |= {"browser_args": shlex.join([LOOPBACK_ONLY, "--disable-gpu"])}
        os.environ |= {f"TABWRIGHT_{name.upper()}": str(value) for name, value in settings.items()}
        paths = [str(Path(__file__).resolve().with_name("rig")), os.environ.get("PYTHONPATH")]
        os.environ |= {"PYTHONPATH": os.pathsep.join(filter(None, paths)), "NO_PROXY": "127.0.0.1"}
        try:
            yield Daemon(home)
        finally:
            stop_daemon(str(home))
