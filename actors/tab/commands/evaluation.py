"""Runs the caller's JavaScript in the page's own world."""

import json
import re
from functools import cache
from typing import Any

from tabwright import cdp
from tabwright.actors.tab.page.isolated_world import thrown
from tabwright.actors.tab.page.refusals import refusal
from tabwright.core.deadline import time_left
from tabwright.core.js_linker import inline
from tabwright.messages.tab_commands import Reply

EVAL_LIMIT = 1_000_000
ADAPTER_LIMIT = 20_000_000

_FUNCTION = re.compile(r"\s*(async\s*)?(\(\s*\)\s*=>|function\s*\(\s*\))")
_OBJECT = re.compile(r"""\s*\{\s*(["'\w$]+\s*:|\.\.\.).*\}\s*""", re.DOTALL)


async def evaluate(channel: cdp.Channel, script: str) -> Reply:
    """The value of the last expression, as in a console. `return` and a bare function work too."""
    if _OBJECT.fullmatch(script):
        script = f"({script})"
    elif _FUNCTION.match(script):
        script = f"({script.rstrip().rstrip(';')}\n)()"
    reply = await _evaluate(channel, script)
    # Raised while compiling, so nothing has run yet.
    if "Illegal return" in (
        thrown(reply["exceptionDetails"]) if "exceptionDetails" in reply else ""
    ):
        reply = await _evaluate(channel, f"(async () => {{{script}\n}})()")
    return _decoded(reply)


async def _evaluate(channel: cdp.Channel, script: str) -> dict[str, Any]:
    serialize = inline("actors/tab/js/serialize.js", "serialize")
    # The browser ends a script that spins, or the tab would be lost for good.
    seconds = time_left()
    options = {"awaitPromise": True, "userGesture": True, "timeout": max(seconds, 0.01) * 1000}
    if not re.search(r"\bawait\b", script):
        # In one step, so that a huge value is cut before it is sent.
        code = f"{_compiled_once(serialize)}((0, eval)({json.dumps(script)}), {EVAL_LIMIT})"
        return await channel.send("Runtime.evaluate", expression=code, **options)
    # Only the console's mode has `await` outside functions.
    reply = await channel.send("Runtime.evaluate", expression=script, replMode=True, **options)
    if "exceptionDetails" in reply:
        return reply
    value = {
        k: v
        for k, v in reply["result"].items()
        if k in ("value", "unserializableValue", "objectId")
    }
    code = f"function (value) {{ return {serialize}(value, {EVAL_LIMIT}) }}"
    try:
        return await _call(channel, code, value)
    finally:
        if "objectId" in value:
            channel.post("Runtime.releaseObject", objectId=value["objectId"])


@cache
def _compiled_once(expression: str) -> str:
    """Wrap code in `eval`, for which the browser caches compiled code by its text."""
    return f"(0, eval)({json.dumps(expression)})"


async def run_adapter(
    channel: cdp.Channel, helper: str, function: str, arguments: dict[str, str]
) -> Reply:
    """The arguments travel as data, beside the code."""
    serialize = inline("actors/tab/js/serialize.js", "serialize")
    adapter = f"(() => {{\n{helper}\n;return ({function}\n)}})()"
    code = f"async function (args) {{ return {serialize}({adapter}(args), {ADAPTER_LIMIT}) }}"
    return _decoded(await _call(channel, code, {"value": arguments}))


async def _call(channel: cdp.Channel, code: str, argument: dict[str, Any]) -> dict[str, Any]:
    window = (await channel.send("Runtime.evaluate", expression="this"))["result"]["objectId"]
    try:
        return await channel.send(
            "Runtime.callFunctionOn",
            objectId=window,
            functionDeclaration=code,
            arguments=[argument],
            awaitPromise=True,
        )
    finally:
        channel.post("Runtime.releaseObject", objectId=window)


def _decoded(reply: dict[str, Any]) -> Reply:
    if details := reply.get("exceptionDetails"):
        raise refusal("eval_failed", thrown(details).partition("\n    at ")[0])
    try:
        value = json.loads(reply["result"]["value"])
        return {"result": value["result"], **({"truncated": True} if value["truncated"] else {})}
    except (KeyError, TypeError, ValueError):
        raise refusal(
            "eval_failed", "The page has replaced built-ins that carry the value out."
        ) from None
