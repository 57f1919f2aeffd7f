"""The model actor."""

import copy
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any

import anyio

from tabwright.actors.model.providers import connect
from tabwright.actors.model.replies import turn_of
from tabwright.actors.runtime import Actor, Context
from tabwright.core.errors import CommandError
from tabwright.core.masking import mask_text
from tabwright.messages.base import Message
from tabwright.messages.model import Consult, Model


class ModelActor(Actor):
    concurrency = 64

    def __init__(self, context: Context, model: Model | None) -> None:
        super().__init__(context)
        self._model, self._connecting = model, anyio.Lock()

    @asynccontextmanager
    async def lifespan(self) -> AsyncIterator[None]:
        async with AsyncExitStack() as self._clients:
            yield

    async def receive(self, message: Message[Any]) -> object:
        match message:
            case Consult(messages, tools):
                self.bus.adopt_callers_variables()  # a framework's tracing depends on them
                try:
                    async with self._connecting:
                        self._model = self._model or await connect(self.settings, self._clients)
                    reply = await self._model(copy.deepcopy(list(messages)), list(tools))
                except CommandError:
                    raise
                except Exception as error:  # the host's code, or an SDK's
                    raise _failure(error) from None
                return turn_of(reply, len(messages))
        return await super().receive(message)


def _failure(error: Exception) -> CommandError:
    status = getattr(error, "status_code", None)
    if status == 429:
        message = "The model's provider answered with HTTP 429. The site did not."
        return CommandError("rate_limited", message, "Wait, or raise the account's limits.")
    if status in (401, 403):  # the provider's message may quote the key
        message = f"The model's provider refused the key, with HTTP {status}."
        return CommandError("needs_model", message, "Check the provider's API key.")
    is_transient = (isinstance(status, int) and status >= 500) or "Connection" in type(
        error
    ).__name__
    return CommandError(
        "network" if is_transient else "needs_model",
        f"The model failed: {type(error).__name__}: {mask_text(str(error))[:300]}",
        "Check the model's name, key and address, or give `examples`.",
    )
