"""Runs a script member in a child process, where it can hang or crash and harm nobody.

They talk in lines of JSON. The child asks for commands on its page, and ends with an outcome.
"""

import subprocess
import sys
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Any

import anyio
import msgspec
import psutil
from anyio.abc import Process
from anyio.streams.buffered import BufferedByteReceiveStream

from tabwright.actors.reading.borrowed import BorrowedTab, borrow
from tabwright.actors.runtime import Bus
from tabwright.messages.code import Script
from tabwright.messages.commands import find_command
from tabwright.messages.controls import Open, Order
from tabwright.messages.errors import CommandError
from tabwright.messages.masking import mask_text
from tabwright.messages.patterns import with_scheme

LINE_BYTES = 64 * 2**20


def _failure(script: Script, cause: object, hint: object = None) -> CommandError:
    advice = hint or f"Debug it with `tabwright member run {script.id}`. It is {script.path}."
    return CommandError("member_error", mask_text(f"{script.id}: {cause}"), str(advice))


async def run_script(bus: Bus, session: str, script: Script, request: dict[str, Any]) -> Any:
    async with _child(script) as child, AsyncExitStack() as stack:
        assert child.stdin
        assert child.stdout
        lines = BufferedByteReceiveStream(child.stdout)
        tab: BorrowedTab | None = None
        answer: dict[str, Any] = request
        while True:
            try:
                await child.stdin.send(msgspec.json.encode(answer) + b"\n")
                said = msgspec.json.decode(await lines.receive_until(b"\n", LINE_BYTES))
            except (anyio.IncompleteRead, anyio.BrokenResourceError):
                raise _failure(
                    script, f"its process ended with status {await child.wait()}"
                ) from None
            except (anyio.DelimiterNotFound, msgspec.DecodeError):
                raise _failure(script, "its result is too large, or not valid JSON") from None
            if "method" not in said:
                return _data(script, said)
            # A fresh tab, since a script can leave anything behind in one.
            tab = tab or await stack.enter_async_context(
                borrow(bus, session, "render", "about:blank", True)
            )
            answer = await _obey(tab, said["method"], said["params"])


async def _obey(tab: BorrowedTab, method: str, params: dict[str, Any]) -> dict[str, Any]:
    try:
        command = find_command(method)
        order = command.parse(params | {"tab": tab.id})
        if not isinstance(order, Order) or not (command.actor == "tab" or method == "open"):
            raise CommandError(
                "unknown_method", f"A script's page has no {method}.", "Leave it out."
            )
        if isinstance(order, Open):
            await tab.await_turn(with_scheme(order.url.strip()))
        return {"result": await tab.ask(order, order.timeout or command.seconds)}
    except CommandError as error:
        return {"error": error.to_dict()}


def _data(script: Script, said: dict[str, Any]) -> Any:
    if "raised" in said:
        raise _failure(script, said["raised"])
    if "unhandled" in said:
        error = CommandError.from_dict(said["unhandled"])
        # These are the site's or the browser's doing, and no fault of the script.
        raise (
            error
            if error.code in ("no_browser", "network")
            else _failure(script, error.message, error.hint).on(error.debug)
        )
    outcome = said["returned"]
    if not isinstance(outcome, dict) or "status" not in outcome:
        raise _failure(script, "`run` must return a dict with `status`, and `data` or `error`")
    if outcome["status"] != "success" or outcome.get("error"):
        raise _failure(
            script,
            outcome.get("error") or f"it returned {outcome['status']!r}",
            outcome.get("hint"),
        )
    return outcome.get("data")


@asynccontextmanager
async def _child(script: Script) -> AsyncIterator[Process]:
    command = [sys.executable, "-P", "-m", "tabwright.script_host", script.path]
    child = await anyio.open_process(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=None
    )
    try:
        yield child
    finally:
        with anyio.CancelScope(shield=True):
            with suppress(psutil.Error):
                if child.returncode is None:
                    family = psutil.Process(child.pid).children(recursive=True)
                    child.kill()
                    for process in family:
                        process.kill()
            await child.aclose()
