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


def is_locked(home: str) -> bool:
    """Whether a daemon lives. What daemon.json names may by now be another program's."""
    try:
        with open(os.path.join(home, "daemon.lock"), "r+b") as lock:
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


class Connection:
    def __init__(self, home: str) -> None:
        """Raises OSError if no daemon is running."""
        if not is_locked(home):
            raise ConnectionRefusedError
        with open(os.path.join(home, "daemon.json"), "rb") as file:
            try:
                self.card = json.load(file)
                address = (self.card["host"].encode(), int(self.card["port"]))
            except (ValueError, KeyError, TypeError, AttributeError):
                raise ConnectionRefusedError from None
        self._socket = socket.socket()
        try:
            self._socket.connect(address)
        except OSError:
            self._socket.close()
            raise

    def close(self) -> None:
        self._socket.close()

    def request(self, verb: str, path: str, body: object = None) -> Iterator[dict[str, Any]]:
        """The reply's lines. Closing this early cancels the command."""
        payload = b"" if body is None else json.dumps(body).encode()
        # HTTP/1.0, so that the reply is not chunked and simply ends when the connection does.
        head = (
            f"{verb} {path} HTTP/1.0\r\nHost: {self.card['host']}:{self.card['port']}\r\n"
            f"Authorization: Bearer {self.card['token']}\r\nAccept: application/x-ndjson\r\n"
            f"Content-Length: {len(payload)}\r\n\r\n"
        )
        with self._socket, self._socket.makefile("rb") as reply:
            try:
                self._socket.sendall(head.encode() + payload)
                while reply.readline().strip():
                    pass
                for line in reply:
                    yield json.loads(line)
            except (ConnectionError, ValueError):
                return  # the caller sees that no result came
