"""The streamer's process, and commands to it."""

import http.client
import secrets
import subprocess
import sys
from contextlib import closing, suppress
from typing import Any, Self

import anyio
import msgspec
from anyio import to_thread
from anyio.abc import Process
from anyio.streams.buffered import BufferedByteReceiveStream

from tabwright.core.errors import CommandError
from tabwright.messages.tab_commands import Reply

_ANSWER_SECONDS = 150


def _lost(why: str) -> CommandError:
    return CommandError("stream_lost", f"The streamer {why}.", "Connect again: a new one starts.")


class Child:
    def __init__(self, process: Process, token: str, port: int) -> None:
        self._process, self._token, self._port = process, token, port

    @classmethod
    async def start(cls, addresses: tuple[str, ...]) -> Self:
        """The streamer exits when its stdin closes, which happens however this process ends."""
        command = [sys.executable, "-P", "-m", "tabwright.streamer"]
        process = await anyio.open_process(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None,
            start_new_session=True,
        )
        assert process.stdin
        assert process.stdout
        token = secrets.token_urlsafe(32)
        try:
            await process.stdin.send(
                msgspec.json.encode({"token": token, "addresses": addresses}) + b"\n"
            )
            port = await BufferedByteReceiveStream(process.stdout).receive_until(b"\n", 100)
        except BaseException as error:
            await _end(process)
            if isinstance(error, anyio.IncompleteRead | anyio.BrokenResourceError):
                raise _lost("could not start: the log has the cause") from None
            raise
        return cls(process, token, int(port))

    async def ended(self) -> int:
        return await self._process.wait()

    async def end(self) -> None:
        await _end(self._process)

    async def command(self, method: str, **params: Any) -> Reply:
        body = msgspec.json.encode({"method": method, "params": params})
        try:
            reply = await to_thread.run_sync(self._post, body, abandon_on_cancel=True)
        except (OSError, ValueError, http.client.HTTPException):
            raise _lost("has ended") from None
        if "error" in reply:
            raise CommandError.from_dict(reply["error"])
        result: Reply = reply["result"]
        return result

    def _post(self, body: bytes) -> Any:
        with closing(http.client.HTTPConnection("127.0.0.1", self._port, _ANSWER_SECONDS)) as link:
            link.request("POST", "/command", body, {"Authorization": f"Bearer {self._token}"})
            return msgspec.json.decode(link.getresponse().read())


async def _end(process: Process) -> None:
    with anyio.CancelScope(shield=True):
        assert process.stdin
        with suppress(anyio.BrokenResourceError):
            await process.stdin.aclose()
        with anyio.move_on_after(2):  # time to tell the viewer
            await process.wait()
        with suppress(ProcessLookupError):
            process.kill()
        await process.aclose()
