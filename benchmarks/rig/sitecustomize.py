"""Loaded into the daemon by `rigged.py`, through PYTHONPATH. The product knows nothing of it.

An order is a file in `<home>/orders`. The first actor that it fits takes it, with its next message.
"""

import json
import os
import resource
import socket
import sys
from contextlib import suppress
from pathlib import Path


def cut(port):
    """Break the connections to the browser, which runs on."""
    import psutil

    for connection in psutil.Process().net_connections("tcp"):
        if connection.raddr and connection.raddr.port == port:
            with socket.socket(fileno=os.dup(connection.fd)) as twin, suppress(OSError):
                twin.shutdown(socket.SHUT_RDWR)


def fill(is_full):
    """As on a full disk, this process and those that it starts can write to no file."""
    _, most = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0 if is_full else most, most))


def count_tasks(path):
    import trio

    Path(path).write_text(str(trio.lowlevel.current_statistics().tasks_living))


def rig(actor, orders):
    receive, is_raising = actor.receive, False

    async def rigged(self, message):
        nonlocal is_raising
        role, waiting = self.context.address.partition("/")[0], os.listdir(orders)
        if "any" in waiting:
            what, argument = json.loads((orders / "any").read_text())
            {"cut": cut, "fill": fill, "count_tasks": count_tasks}[what](argument)
            (orders / "any").unlink()
        if role not in waiting or is_raising:
            return await receive(self, message)
        is_raising = True
        try:
            if json.loads((orders / role).read_text()) == ["raise", "after"]:
                await receive(self, message)
        finally:
            is_raising = False
            (orders / role).unlink()
            raise RuntimeError("an injected fault")

    actor.receive = rigged


if sys.orig_argv[-1] == "tabwright.daemon":
    import tabwright.actors.system.root  # noqa: F401 - defines every actor
    from tabwright.actors.runtime import Actor

    for each in Actor.__subclasses__():
        rig(each, Path(os.environ["TABWRIGHT_HOME"], "orders"))
