"""Asks the library about members, with no engine: no browser, patrol or watch is started."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import trio

from tabwright.actors.system.root import running
from tabwright.core.settings import Settings
from tabwright.messages.tab_commands import Reply


def shown_members(settings: Settings, names: Sequence[str]) -> list[Reply]:
    """What `member_show` says of each. It blocks for a moment, and works within any event loop."""

    async def show() -> list[Reply]:
        async with running(settings, actors=("registry",)) as system:
            return [await system.command("member_show", {"id": name}) for name in names]

    with ThreadPoolExecutor(1) as thread:
        return thread.submit(trio.run, show).result()
