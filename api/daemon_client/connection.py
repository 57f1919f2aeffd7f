"""Reaches the daemon. Plain sockets: they start quickly, and never go through a proxy."""

from __future__ import annotations

import json
import os
import socket
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

LOST = {
    "code": "daemon_lost",
    "message": "The daemon ended before it answered. The command may or may not have happened.",
    "hint": "Look before you repeat it. The next command starts a new daemon.",
}


def is_locked(home: str) -> bool:
    """Whether a daemon is running. The pid and port in daemon.json may be another program's."""
    try:
        lock = open(os.path.join(home, "daemon.lock"), "rb")  # noqa: SIM115
    except OSError:
        return False
    try:
        with lock:
            if sys.platform == "win32":
                import msvcrt

                msvcrt.locking(lock.fileno(), msvcrt.LK_NBLCK, 1)
            else:
                import fcntl

                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return True
    except OSError:
        return False
    return False


def caller() -> dict[str, Any]:
    """This process's folder and variables, which the daemon needs to act on its behalf."""
    variables = {k: v for k, v in os.environ.items() if k.startswith("TABWRIGHT_")}
    return {"folder": os.getcwd(), "variables": variables}


def request_bytes(daemon_info: dict[str, Any], verb: str, path: str, body: object) -> bytes:
    payload = b"" if body is None else json.dumps(body).encode()
    # HTTP/1.0, so that the reply is not chunked and simply ends when the connection does.
    head = (
        f"{verb} {path} HTTP/1.0\r\nHost: {daemon_info['host']}:{daemon_info['port']}\r\n"
        f"Authorization: Bearer {daemon_info['token']}\r\nAccept: application/x-ndjson\r\n"
        f"Content-Length: {len(payload)}\r\n\r\n"
    )
    return head.encode() + payload


class DaemonConnection:
    def __init__(self, home: str) -> None:
        """Raises OSError if no daemon is running."""
        if not is_locked(home):
            raise ConnectionRefusedError
        with open(os.path.join(home, "daemon.json"), "rb") as file:
            try:
                self.daemon_info = json.load(file)
                address = (self.daemon_info["host"].encode(), int(self.daemon_info["port"]))
            except (ValueError, KeyError, TypeError, AttributeError):
                raise ConnectionRefusedError from None
        self.socket = socket.socket()
        try:
            self.socket.connect(address)
        except OSError:
            self.socket.close()
            raise

    def close(self) -> None:
        self.socket.close()

    def request(self, verb: str, path: str, body: object = None) -> Iterator[dict[str, Any]]:
        """The reply's lines. Closing this early cancels the command."""
        with self.socket, self.socket.makefile("rb") as reply:
            try:
                self.socket.sendall(request_bytes(self.daemon_info, verb, path, body))
                while reply.readline().strip():
                    pass
                for line in reply:
                    yield json.loads(line)
            except (ConnectionError, ValueError):
                return  # the caller sees that no result came
