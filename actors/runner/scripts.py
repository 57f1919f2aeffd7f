"""Runs a script member in a child process, so that a hang or crash cannot harm the engine.

The two exchange lines of JSON. The child sends commands for its page, and finally its result.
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

from tabwright.actors.runner.script_page import ScriptPage
from tabwright.actors.runtime import Bus
from tabwright.actors.runtime.tab_lease import lease_tab
from tabwright.core.errors import CommandError, Trait, has_trait
from tabwright.core.masking import mask_text
from tabwright.messages.doubt import Doubt
from tabwright.messages.handwritten import CodeResult, Script

LINE_BYTES = 64 * 2**20


def _failure(
    script: Script, cause: object, hint: object = None, code: str = "member_error"
) -> CommandError:
    advice = hint or f"Debug it with `tabwright member run {script.id}`. It is {script.path}."
    return CommandError(code, mask_text(f"{script.id}: {cause}"), str(advice))


async def run_script(bus: Bus, session: str, script: Script, request: dict[str, Any]) -> CodeResult:
    async with _child(script) as child, AsyncExitStack() as stack:
        assert child.stdin
        assert child.stdout
        lines = BufferedByteReceiveStream(child.stdout)
        page: ScriptPage | None = None
        answer: dict[str, Any] = request
        while True:
            try:
                await child.stdin.send(msgspec.json.encode(answer) + b"\n")
                message = msgspec.json.decode(await lines.receive_until(b"\n", LINE_BYTES))
            except (anyio.IncompleteRead, anyio.BrokenResourceError):
                raise _failure(
                    script, f"its process ended with status {await child.wait()}"
                ) from None
            except (anyio.DelimiterNotFound, msgspec.DecodeError):
                raise _failure(script, "its result is too large, or not valid JSON") from None
            if "method" not in message:
                return await _checked(script, message, page)
            # A fresh tab, since a script can leave anything behind in one.
            page = page or ScriptPage(
                await stack.enter_async_context(
                    lease_tab(bus, session, "render", "about:blank", True)
                )
            )
            answer = await page.obey(message["method"], message["params"])


async def _checked(script: Script, message: dict[str, Any], page: ScriptPage | None) -> CodeResult:
    """The script's result or error. A wall on its last page takes precedence over both."""
    facts = await page.facts() if page else None
    debug = facts.debug if facts else None
    try:
        outcome = _returned(script, message)
    except CommandError as error:
        if page and facts and not _is_external(error.code) and error.code != "invalid_request":
            await page.check(facts, has_data=False)
        raise error.on(debug) from None
    data, note = outcome.get("data"), mask_text(str(outcome.get("note") or ""))
    is_empty = (data.get("results") if isinstance(data, dict) else data) == []
    if page and facts:
        await page.check(facts, has_data=not is_empty or bool(note))
    # Beside no records, a note is the script's word that the site has none.
    if is_empty and (note or (facts and facts.empty)):
        remark = note or f"The page says {facts and facts.empty!r}."
        return CodeResult(data, remarks=(remark,), debug=debug)
    if is_empty:
        doubt = Doubt(
            "unconfirmed_empty",
            "The script gave no records, and nothing confirms that there are none.",
        )
        return CodeResult(data, (doubt,), complete=False, debug=debug)
    return CodeResult(
        data,
        (Doubt("member_note", note),) if note else (),
        complete=outcome.get("complete", not note) is True,
        total=total if type(total := outcome.get("total")) is int else None,
        debug=debug,
    )


def _returned(script: Script, message: dict[str, Any]) -> dict[str, Any]:
    if "raised" in message:
        raise _failure(script, message["raised"])
    if "unhandled" in message:
        error = CommandError.from_dict(message["unhandled"])
        if _is_external(error.code):
            raise error
        raise _failure(script, error.message, error.hint).on(error.debug)
    outcome = message["returned"]
    if not isinstance(outcome, dict) or "status" not in outcome:
        raise _failure(script, "`run` must return a dict with `status`, and `data` or `error`")
    if outcome["status"] != "success" or outcome.get("error"):
        raise _failure(
            script,
            outcome.get("error") or f"it returned {outcome['status']!r}",
            outcome.get("hint"),
            reason if _may_report(reason := str(outcome.get("reason"))) else "member_error",
        )
    return outcome


def _is_external(code: str) -> bool:
    """Whether the site or the browser caused the error. A time-out may be the script's fault."""
    return code != "timeout" and has_trait(code, Trait.NOT_THE_PAGE | Trait.SITE_ANSWER)


def _may_report(reason: str) -> bool:
    """Whether a script may give this as the `reason` of its failure."""
    known = Trait.NOT_THE_PAGE | Trait.SITE_ANSWER | Trait.MISREAD
    return reason == "invalid_request" or has_trait(reason, known)


@asynccontextmanager
async def _child(script: Script) -> AsyncIterator[Process]:
    command = [sys.executable, "-P", "-m", "tabwright.python.script_host", script.path]
    # Its own session keeps Ctrl-C for the engine to handle. The child exits when its stdin closes.
    child = await anyio.open_process(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=None, start_new_session=True
    )
    try:
        yield child
    finally:
        with anyio.CancelScope(shield=True):
            with suppress(psutil.Error):
                if child.returncode is None:
                    descendants = psutil.Process(child.pid).children(recursive=True)
                    child.kill()
                    for process in descendants:
                        process.kill()
            await child.aclose()
