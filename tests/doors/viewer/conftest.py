import subprocess
import sys

import browsers
import pytest
import watching
from paths import SUPPORT

from tabwright.daemon_client.async_client import DaemonClient


@pytest.fixture(scope="module")
def second(tmp_path_factory):
    """The port of the Chromium that shows the viewer."""
    with browsers.chromium(tmp_path_factory.mktemp("second"), flags=watching.FLAGS) as port:
        yield port


@pytest.fixture
def send(home, monkeypatch):
    """A daemon with a headless browser of its own."""
    monkeypatch.setenv("TABWRIGHT_STREAM_ADDRESSES", "127.0.0.1")

    async def send(method, **params):
        return await DaemonClient(str(home)).command(method, params)

    return send


@pytest.fixture
def admin(tmp_path):
    """The address of the users in a real Django admin."""
    command = [sys.executable, SUPPORT / "admin_site.py", tmp_path / "admin.db"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            yield f"http://127.0.0.1:{int(server.stdout.readline())}/admin/auth/user/"
        finally:
            server.kill()
