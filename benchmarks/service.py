"""`tabwright serve` beside a daemon, on the same home: for the soak and the chaos run."""

import json
import os
import re
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection, HTTPException

import trio
from workload import expect, record

from tabwright import CommandError


class Service:
    def __init__(self, home, origin):
        self._home, self._origin, self.process = home, origin, None

    def start(self, reader):
        """After a kill, too. `reader` is the member for items."""
        self.stop(kill=True)
        self._reader = reader
        command = [sys.executable, "-P", "-m", "tabwright", "serve", "--port", "0"]
        plain = {
            k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "TABWRIGHT_LOG_LEVEL")
        }
        plain["TABWRIGHT_HOME"] = str(self._home)
        self.process = subprocess.Popen(
            [*command, "--members", f"{reader},post"], env=plain, stderr=subprocess.PIPE, text=True
        )
        self._port = int(re.search(r":(\d+),", self.process.stderr.readline())[1])

    def stop(self, kill=False):
        if self.process:
            (self.process.kill if kill else self.process.terminate)()
            self.process.communicate()
            self.process = None

    def _post(self, member, given):
        headers = {"Authorization": f"Bearer {(self._home / 'serve.token').read_text().strip()}"}
        try:
            with closing(HTTPConnection("127.0.0.1", self._port, timeout=90)) as connection:
                connection.request("POST", f"/members/{member}", json.dumps(given), headers)
                return json.load(connection.getresponse())
        except (OSError, HTTPException) as error:
            raise CommandError("service_lost", repr(error), "Try again.") from None

    async def item(self, n):
        given = {"url": f"{self._origin}/item/{n}"}
        result = await trio.to_thread.run_sync(self._post, self._reader, given)
        if result["reason"]:
            raise CommandError(result["reason"], result["error"], result["hint"])
        name, price = record(n).values()
        expect(result["data"]["results"], [{"item": name, "price": price}])

    async def send(self, note):
        return await trio.to_thread.run_sync(self._post, "post", {"note": note})
