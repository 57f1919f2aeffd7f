"""The dispatcher actor."""

import hashlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any
from weakref import WeakValueDictionary

import anyio
import msgspec

from tabwright.actors.dispatcher.intake import make_job, parse_request
from tabwright.actors.dispatcher.journey import Journey
from tabwright.actors.runtime import Actor, Context, current_call
from tabwright.actors.runtime.claims import exclusively
from tabwright.messages.base import Message
from tabwright.messages.commands import Call
from tabwright.messages.errors import CommandError, timed_out
from tabwright.messages.masking import mask_urls
from tabwright.messages.request import Result, Session, failed


class Dispatcher(Actor):
    concurrency = 512

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._turns: WeakValueDictionary[str, anyio.Lock] = WeakValueDictionary()

    async def receive(self, message: Message[Any]) -> object:
        match message:
            case Call(request):
                current_call.set(f"c{self.bus.seq.next()}")
                result = await self._call(request)
                outcome = {
                    k: getattr(result, k) for k in ("status", "reason", "member", "served_by")
                }
                self.publish("call_finished", **outcome)
                return result
        return await super().receive(message)

    async def _call(self, given: object) -> Result:
        journey = None
        try:
            request = parse_request(given)
            job = make_job(request, self._session(request.session))
            self.publish("call_started", url=job.url and mask_urls(job.url))
            journey = Journey(self.context, job, self._turn_to_explore)
            with anyio.move_on_after(timeout := request.timeout or self.settings.timeout):
                answer = await journey.answer()
                return Result(
                    status="success",
                    data={"results": answer.records},
                    note=" ".join(answer.notes) or None,
                    member=journey.member,
                    served_by=journey.served_by,
                    seq=self.bus.seq.next(),
                )
            raise timed_out(f"after {timeout:g} s")
        except CommandError as error:
            exploring = journey is not None and journey.exploring
            return failed(
                error, self.bus.seq.next(), exploring, journey.member if journey else None
            )

    def _session(self, wanted: Session | None) -> str:
        """The address of the session for this browser, which starts on first use."""
        spec = self.settings.session(wanted)
        address = f"session/{hashlib.sha256(msgspec.json.encode(spec)).hexdigest()[:8]}"
        self.context.supervisor.spawn(address, spec)
        return address

    @asynccontextmanager
    async def _turn_to_explore(self, intent: str) -> AsyncIterator[None]:
        """This process's callers queue here, so that only one of them waits on the others."""
        lock = self._turns.setdefault(intent, anyio.Lock())
        async with lock, exclusively(self.bus, f"explore {intent}"):
            yield
