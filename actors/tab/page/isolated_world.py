"""Calls into a page's isolated world, which the page can neither see nor tamper with."""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import anyio
import msgspec

from tabwright import cdp
from tabwright.actors.tab.page.refusals import refusal
from tabwright.core.errors import CommandError
from tabwright.core.js_linker import link, modules_of

WORLD = "tabwright"

_CALL = """async function (module, name, argument) {
    const text = (_, value) => typeof value === "string" ? value.toWellFormed() : value;
    try {
        const value = await tabwright[module][name](JSON.parse(argument)) ?? null;
        const json = JSON.stringify(value); // it escapes only a surrogate that stands alone
        return json.includes("\\\\ud") ? JSON.stringify(value, text) : json;
    } catch (error) {
        if (!error?.refusal) throw error;
        return "!" + JSON.stringify(error.refusal, text);
    }
}"""
_PASS = "function (module, name, ...values) { return tabwright[module][name](...values) }"

_groups = itertools.count()


class World:
    """The world of one document. The tab makes a new one for the next document."""

    def __init__(self, channel: cdp.Channel, frame: str, is_top: bool) -> None:
        self.channel, self._frame = channel, frame
        # Frames that shared a world would share wrappers, and `instanceof` would fail on some.
        self._name = WORLD if is_top else f"{WORLD} {frame}"
        self.context: int | None = None
        self.revealed: set[int] = set()
        """The backend ids of the nodes that have been handed to `tree.js`."""
        self._modules: set[str] = set()
        self._installing = anyio.Lock(fast_acquire=True)

    async def invoke(self, module: str, function: str, argument: str) -> str:
        """JSON goes in as data, never as script, and JSON comes out."""
        reply = await self._send(_CALL, module, function, [{"value": argument}], returnByValue=True)
        answer = str(reply["value"])
        if answer.startswith("!"):
            raise refusal(**msgspec.json.decode(answer[1:]))
        return answer

    async def call(self, name: str, argument: object = None) -> Any:
        """Call `module.function` of the tab's own `js/`, or of the `tree.js` that it builds on."""
        module, _, function = name.partition(".")
        encoded = msgspec.json.encode(argument).decode()
        return msgspec.json.decode(await self.invoke(_module_path(module), function, encoded))

    async def tell(self, name: str, argument: object) -> None:
        """Like `call`, without waiting. The page takes it before any later command."""
        module, _, function = name.partition(".")
        if (path := _module_path(module)) not in self._modules:
            await self._install(path)
        values = (path, function, msgspec.json.encode(argument).decode())
        self.channel.post(
            "Runtime.callFunctionOn",
            functionDeclaration=_CALL,
            executionContextId=self.context,
            arguments=[{"value": value} for value in values],
        )

    async def remote(self, name: str, group: str, arguments: Sequence[dict[str, Any]] = ()) -> str:
        """Like `call`, but with the protocol's arguments, and the id of the object returned."""
        module, _, function = name.partition(".")
        reply = await self._send(
            _PASS, _module_path(module), function, arguments, objectGroup=group
        )
        return str(reply.get("objectId", ""))

    @contextmanager
    def objects(self) -> Iterator[str]:
        """A group for remote objects, which keep their nodes alive until it is released."""
        group = f"tabwright-{next(_groups)}"
        try:
            yield group
        finally:
            self.channel.post("Runtime.releaseObjectGroup", objectGroup=group)

    async def _send(
        self,
        code: str,
        module: str,
        function: str,
        arguments: Sequence[dict[str, Any]],
        **more: Any,
    ) -> dict[str, Any]:
        if module not in self._modules:
            await self._install(module)
        return _result(
            await self.channel.send(
                "Runtime.callFunctionOn",
                functionDeclaration=code,
                executionContextId=self.context,
                arguments=[{"value": module}, {"value": function}, *arguments],
                awaitPromise=True,
                **more,
            )
        )

    async def _install(self, module: str) -> None:
        send = self.channel.send
        async with self._installing:
            if self.context is None:
                made = await send(
                    "Page.createIsolatedWorld", frameId=self._frame, worldName=self._name
                )
                self.context = made["executionContextId"]
            script = link(module, self._modules)
            _result(await send("Runtime.evaluate", expression=script, contextId=self.context))
            self._modules.update(modules_of(module))


def thrown(details: dict[str, Any]) -> str:
    """What an `exceptionDetails` says."""
    exception = details.get("exception", {})
    return str(exception.get("description", exception.get("value", details["text"])))[:2000]


def _result(reply: dict[str, Any]) -> dict[str, Any]:
    if details := reply.get("exceptionDetails"):
        raise CommandError(
            "script_failed",
            f"Reading the page failed: {thrown(details)[:500]}",
            "Try again. If it recurs, report it with the page's address.",
        )
    result: dict[str, Any] = reply["result"]
    return result


def _module_path(module: str) -> str:
    return "extraction/js/dom/tree.js" if module == "tree" else f"actors/tab/js/{module}.js"
