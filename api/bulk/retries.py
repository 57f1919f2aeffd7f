"""Retries a request after a transient failure, unless its member may have written."""

import random
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from contextlib import suppress

import anyio

from tabwright.bulk.inputs import Plain, url_of
from tabwright.core.errors import CommandError, Trait, has_trait, unconfirmed
from tabwright.core.url_patterns import Location, parse_pattern
from tabwright.messages.request import Result, failed, sends_write
from tabwright.messages.tab_commands import Reply

Command = Callable[[str, Plain], Awaitable[Reply]]

FIRST_WAIT_SECONDS = 1
LONGEST_WAIT_SECONDS = 60


class Retrier(ABC):
    def __init__(self, retries: int) -> None:
        self.retries = retries

    async def answer(self, request: Plain) -> Result:
        result, wait = await self.once(request), FIRST_WAIT_SECONDS
        for _ in range(self.retries):
            if not self.is_transient(result) or await self.may_have_written(request, result):
                break
            await anyio.sleep(wait * random.SystemRandom().uniform(0.75, 1.25))
            result, wait = await self.once(request), min(4 * wait, LONGEST_WAIT_SECONDS)
        return result

    def is_transient(self, result: Result) -> bool:
        return has_trait(result.reason, Trait.TRANSIENT)

    @abstractmethod
    async def may_have_written(self, request: Plain, result: Result) -> bool: ...

    @abstractmethod
    async def once(self, request: Plain) -> Result: ...


class LocalRetrier(Retrier):
    """Retries calls to an engine or a daemon on this machine."""

    def __init__(self, command: Command, retries: int) -> None:
        super().__init__(retries)
        self._command = command
        self._writers: list[Reply] | None = None

    async def may_have_written(self, request: Plain, result: Result) -> bool:
        if sends_write(request) and result.reason in ("rejected", "unconfirmed"):
            return True
        if self._writers is None:
            try:
                members = await self._members()
            except CommandError:
                return True
            self._writers = [member for member in members if not member["read_only"]]
        if named := result.member or request.get("member"):
            # A recipe itself says `unconfirmed` if it may have written. Code cannot tell.
            return any(
                named in (writer["id"], writer.get("name")) and writer["route"] != "write"
                for writer in self._writers
            )
        # A Result with no `seq` is not the engine's, so nobody knows which member was running.
        return not result.seq and any(_may_serve(w, url_of(request)) for w in self._writers)

    async def _members(self) -> list[Reply]:
        """A killed daemon drops its calls a moment before it stops taking new connections."""
        for wait in (0.1, 1):
            with suppress(CommandError):
                return list((await self._command("member_list", {}))["members"])
            await anyio.sleep(wait)
        return list((await self._command("member_list", {}))["members"])

    async def once(self, request: Plain) -> Result:
        try:
            return Result.from_dict(await self._command("call", request))
        except CommandError as error:
            if has_trait(error.code, Trait.NO_ENGINE):
                raise
            if error.code == "daemon_lost" and sends_write(request):
                return failed(unconfirmed("The daemon ended before it answered."), 0, False)
            reason = "no_browser" if error.code == "daemon_lost" else "invalid_request"
            return failed(CommandError(reason, error.message, error.hint), 0, exploring=False)


def _may_serve(member: Reply, url: str) -> bool:
    with suppress(ValueError):
        if url and member["pattern"]:
            return parse_pattern(member["pattern"]).covers_site(Location.of(url))
    return not url
