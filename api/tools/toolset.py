"""A choice of tools, bound to an engine or to the daemon."""

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from tabwright.core.errors import usage_error
from tabwright.core.home import find_home
from tabwright.core.settings_loader import load_settings
from tabwright.tools.catalogue import choose
from tabwright.tools.execution import run_tool
from tabwright.tools.functions import ToolFunction, as_function
from tabwright.tools.guard import Guard

if TYPE_CHECKING:
    from tabwright.python.engine import Engine


class Toolset:
    """Tools for a model. They run in `engine`, or with none in the daemon of `home`.

    `tools` is "default", "data", "all" or names, as a list or joined by commas. The model may
    upload and import only what is in `folder`. `trusted` lifts that and every other restriction.
    Each of `members` becomes a tool of its name, and those are then the only tools, unless `tools`
    is given too. Nothing is started until a tool is run.
    """

    def __init__(
        self,
        engine: "Engine | None" = None,
        *,
        tools: str | Iterable[str] | None = None,
        home: str | os.PathLike[str] | None = None,
        folder: str | os.PathLike[str] | None = None,
        trusted: bool = False,
        members: str | Iterable[str] | None = None,
    ) -> None:
        if engine is not None and home is not None:
            raise usage_error("An engine has its own home.", "Give `engine` or `home`, not both.")
        self._engine, self._home = engine, find_home(home)
        if members is None:
            self._tools = choose("default" if tools is None else tools, trusted)
        else:
            from tabwright.tools.members import with_members

            settings = engine._settings if engine else load_settings(self._home, None, {})
            self._tools = with_members(tools, members, settings, trusted)
        self._guard = Guard(
            os.path.realpath(os.path.expanduser(folder)) if folder else None, trusted
        )

    def functions(self) -> list[ToolFunction]:
        """Typed async functions, for a framework to make tools of. Each returns as `run` does."""
        return [as_function(tool, self.run) for tool in self._tools]

    # The definitions are `Any` so that type checkers accept them as each SDK's own TypedDict.
    def anthropic(self) -> list[Any]:
        """The `tools` of Anthropic's Messages API."""
        return self._definitions("input_schema")

    def openai_chat(self) -> list[Any]:
        """The `tools` of OpenAI's Chat Completions API."""
        return [{"type": "function", "function": d} for d in self._definitions("parameters")]

    def openai_responses(self) -> list[Any]:
        """The `tools` of OpenAI's Responses API."""
        return [{"type": "function", **d, "strict": False} for d in self._definitions("parameters")]

    async def run(
        self, name: str, arguments: Mapping[str, Any] | str | None = None
    ) -> dict[str, Any]:
        """Run a model's tool call, whose arguments may be JSON text. A failure is returned too.

        `capability_call` and a member's tool always give a Result as a dict. Another tool gives its
        command's reply, or `{"error": {"code": ..., "message": ..., "hint": ...}}`.
        """
        return await run_tool(self._tools, self._guard, self._send, name, arguments)

    def _definitions(self, schema_key: str) -> list[dict[str, Any]]:
        return [
            {"name": tool.name, "description": tool.description, schema_key: tool.input_schema()}
            for tool in self._tools
        ]

    async def _send(self, method: str, params: dict[str, Any]) -> dict[str, Any]:
        if self._engine is not None:
            return await self._engine.command(method, **params)
        from tabwright.daemon_client.async_client import DaemonClient

        return await DaemonClient(self._home).command(method, params)
