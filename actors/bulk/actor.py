"""The bulk actor. It passes requests on to the dispatcher, unless they take many calls."""

from typing import Any

import msgspec

from tabwright.actors.runtime import Actor, Context, current_call
from tabwright.actors.runtime.requests import parse_request
from tabwright.core.deadline import time_left
from tabwright.core.errors import CommandError
from tabwright.core.masking import mask_urls
from tabwright.messages.activity import Batch
from tabwright.messages.base import Message
from tabwright.messages.bulk import BulkWork
from tabwright.messages.commands import Call, Crawl, MemberList, MemberRun
from tabwright.messages.request import Result, failed, has_follow
from tabwright.messages.tab_commands import Reply


class BulkActor(Actor):
    concurrency = 512

    def __init__(self, context: Context, work: BulkWork) -> None:
        super().__init__(context)
        self._work = work

    async def receive(self, message: Message[Any]) -> object:
        match message:
            case Call(request):
                return await self._call(request)
            case MemberRun(id=member, request=request, session=session, timeout=timeout):
                return await self._call(
                    {"session": session, "timeout": timeout, **request, "member": member}
                )
            case Crawl():
                return await self._crawl(message)
        return await super().receive(message)

    async def _crawl(self, order: Crawl) -> Reply:
        journal = self.bus.journal
        batch = Batch(str(self.bus.seq.next()), "crawl", mask_urls(order.url))
        with journal.within(current_call.get(), batch):
            reply = await self._work(self, order)
        assert isinstance(reply, dict)
        journal.summarise(batch, {key: value for key, value in reply.items() if key != "pages"})
        return reply

    async def _call(self, request: Any) -> Result:
        if not has_follow(request):
            return await self.bus.ask("dispatcher", Call(request), time_left())
        try:
            result = await self._work(self, parse_request(request))
        except CommandError as error:
            return failed(error, self.bus.seq.next(), exploring=False)
        assert isinstance(result, Result)
        return msgspec.structs.replace(result, seq=self.bus.seq.next())

    async def command(self, method: str, params: dict[str, Any]) -> Reply:
        if method == "call":
            return (await self._call(params)).to_dict()
        return await self.bus.ask("registry", MemberList(), time_left())
