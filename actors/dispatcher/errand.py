"""A request in hand, and what its Result will say of the path that it took."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass

from tabwright.actors.runtime import Context, current_call, time_left
from tabwright.messages.base import Message, ReplyT
from tabwright.messages.request import ServedBy
from tabwright.messages.work import Job


@dataclass
class Errand:
    context: Context
    job: Job
    turn: Callable[[str], AbstractAsyncContextManager[None]]
    """Waits until nobody else, in any process, does what is named."""
    cleared: dict[tuple[str, int, str], float]
    """When each doubt about a member's version was last looked into. All errands share it."""
    allow_for_model: Callable[[], None]
    """Adds the model's budget to the deadline, unless the caller set that."""
    exploring: bool = False
    member: str | None = None
    served_by: ServedBy = "member"

    @property
    def has_model(self) -> bool:
        return self.context.supervisor.is_running("model")

    async def ask(self, address: str, message: Message[ReplyT]) -> ReplyT:
        return await self.context.bus.ask(address, message, time_left())

    async def ask_explorer(self, message: Message[ReplyT]) -> ReplyT:
        address = f"explorer/{current_call.get()}.{self.context.bus.seq.next()}"
        self.context.supervisor.spawn(address)
        try:
            return await self.ask(address, message)
        finally:
            self.context.supervisor.cancel(address)
