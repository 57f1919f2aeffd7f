"""The fields that commands have set, so that a later reply can say if the page has undone one."""

from contextlib import suppress

import anyio

from tabwright import cdp
from tabwright.actors.tab.page.frames import Frame, Frames
from tabwright.core.errors import CommandError
from tabwright.messages.tab_commands import OnElement, Reply

SECONDS = 0.3
"""A busy page is asked again by the next reply."""


class Entries:
    def __init__(self, frames: Frames) -> None:
        self._frames = frames
        self._names: dict[Frame, dict[int, Reply]] = {}
        self._last: OnElement | None = None

    async def remember(
        self, frame: Frame, handle: int, command: OnElement, label: str = ""
    ) -> None:
        """`label` is that of the option, in a list that the page draws."""
        await frame.world.tell("entries.remember", {"handle": handle, "label": label})
        name = {"selector": command.selector} if command.ref is None else {"ref": command.ref}
        self._names.setdefault(frame, {})[handle], self._last = name, command

    def is_only(self, command: OnElement) -> bool:
        """Whether this very command has set the only field that is remembered."""
        return command is self._last and sum(map(len, self._names.values())) == 1

    async def undone(self) -> list[Reply]:
        found = []
        for frame, names in list(self._names.items()):
            if not self._frames.is_current(frame):
                self._names.pop(frame, None)
                continue
            with (
                anyio.move_on_after(SECONDS),
                suppress(cdp.CdpError, cdp.Disconnected, CommandError),
            ):
                reply = await frame.world.call("entries.undone")
                found += [names.pop(each.pop("handle"), {}) | each for each in reply["found"]]
                if not reply["left"]:
                    self._names.pop(frame, None)
        return found
