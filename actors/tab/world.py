"""Calls into a page's isolated world, which the page can neither see nor tamper with."""

from typing import Any

import anyio

from tabwright import cdp
from tabwright.actors.tab.linker import link
from tabwright.messages.errors import CommandError

WORLD = "tabwright"

_CALL = """async function (module, name, argument) {
    const result = await tabwright[module][name](JSON.parse(argument));
    return JSON.stringify(result ?? null, (_, v) => typeof v === "string" ? v.toWellFormed() : v);
}"""


class World:
    """The world of one document. The tab makes a new one for the next document."""

    def __init__(self, channel: cdp.Channel, frame: str) -> None:
        self._channel, self._frame = channel, frame
        self._context: int | None = None
        self._modules: set[str] = set()
        self._installing = anyio.Lock(fast_acquire=True)

    async def invoke(self, module: str, function: str, argument: str) -> str:
        if module not in self._modules:
            await self._install(module)
        reply = await self._channel.send(
            "Runtime.callFunctionOn",
            functionDeclaration=_CALL,
            executionContextId=self._context,
            arguments=[{"value": value} for value in (module, function, argument)],
            awaitPromise=True,
            returnByValue=True,
        )
        return str(_value(reply))

    async def _install(self, module: str) -> None:
        async with self._installing:
            if self._context is None:
                made = await self._channel.send(
                    "Page.createIsolatedWorld", frameId=self._frame, worldName=WORLD
                )
                self._context = made["executionContextId"]
            send = self._channel.send
            _value(await send("Runtime.evaluate", expression=link(module), contextId=self._context))
            self._modules.add(module)


def _value(reply: dict[str, Any]) -> object:
    if details := reply.get("exceptionDetails"):
        thrown = details.get("exception", {}).get("description", details["text"])
        raise CommandError(
            "script_failed",
            f"Reading the page failed: {thrown[:500]}",
            "Try again. If it recurs, report it with the page's address.",
        )
    return reply["result"].get("value")
