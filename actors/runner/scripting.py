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

from tabwright.actors.reading.borrowed import borrow
from tabwright.actors.runner.scriptpage import ScriptPage
from tabwright.actors.runtime import Bus
from tabwright.messages.code import Outcome, Script
from tabwright.messages.errors import CommandError
from tabwright.messages.masking import mask_text

LINE_BYTES = 64 * 2**20

# These are the site's or the browser's doing, and no fault of the script.
_NOT_ITS_FAULT = ("no_browser", "network", "blocked", "rate_limited", "login_required", "not_found")
_REASONS = (*_NOT_ITS_FAULT, "invalid_request", "timeout", "no_results", "site_changed")


def _failure(
    script: Script, cause: object, hint: object = None, code: str = "member_error"
) -> CommandError:
    advice = hint or f"Debug it with `tabwright member run {script.id}`. It is {script.path}."
    return CommandError(code, mask_text(f"{script.id}: {cause}"), str(advice))


async def run_script(bus: Bus, session: str, script: Script, request: dict[str, Any]) -> Outcome:
    async with _child(script) as child, AsyncExitStack() as stack:
        assert child.stdin
        assert child.stdout
        lines = BufferedByteReceiveStream(child.stdout)
        page: ScriptPage | None = None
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
                return await _checked(script, said, page)
            # A fresh tab, since a script can leave anything behind in one.
            page = page or ScriptPage(
                await stack.enter_async_context(borrow(bus, session, "render", "about:blank", True))
            )
            answer = await page.obey(said["method"], said["params"])


async def _checked(script: Script, said: dict[str, Any], page: ScriptPage | None) -> Outcome:
    """A script knows its data, and the engine knows walls. So the page has the last word."""
    facts = await page.facts() if page else None
    debug = facts.debug if facts else None
    try:
        data, note = _returned(script, said)
    except CommandError as error:
        if page and facts and error.code not in (*_NOT_ITS_FAULT, "invalid_request"):
            await page.check(facts, has_data=False)
        raise error.on(debug) from None
    is_empty = (data.get("results") if isinstance(data, dict) else data) == []
    if page and facts:
        await page.check(facts, has_data=not is_empty or bool(note))
    if is_empty and not note:
        said_so = facts and facts.empty and f"The page says {facts.empty!r}."
        note = said_so or "The script gave no records, and nothing confirms that there are none."
    return Outcome(data, note, debug)


def _returned(script: Script, said: dict[str, Any]) -> tuple[Any, str]:
    if "raised" in said:
        raise _failure(script, said["raised"])
    if "unhandled" in said:
        error = CommandError.from_dict(said["unhandled"])
        if error.code in _NOT_ITS_FAULT:
            raise error
        raise _failure(script, error.message, error.hint).on(error.debug)
    outcome = said["returned"]
    if not isinstance(outcome, dict) or "status" not in outcome:
        raise _failure(script, "`run` must return a dict with `status`, and `data` or `error`")
    if outcome["status"] != "success" or outcome.get("error"):
        raise _failure(
            script,
            outcome.get("error") or f"it returned {outcome['status']!r}",
            outcome.get("hint"),
            outcome["reason"] if outcome.get("reason") in _REASONS else "member_error",
        )
    return outcome.get("data"), mask_text(str(outcome.get("note") or ""))


@asynccontextmanager
async def _child(script: Script) -> AsyncIterator[Process]:
    command = [sys.executable, "-P", "-m", "tabwright.script_host", script.path]
    # In a session of its own, so that Ctrl-C is the engine's to act on. It ends with its stdin.
    child = await anyio.open_process(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=None, start_new_session=True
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
