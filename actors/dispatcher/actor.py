"""The dispatcher actor."""

from typing import Any
from weakref import WeakValueDictionary

import anyio
import msgspec
from msgspec.structs import replace

from tabwright.actors.dispatcher.adapter_collection import update_collection
from tabwright.actors.dispatcher.call_context import CallContext, ExaminedWeaknesses
from tabwright.actors.dispatcher.call_events import CallEvents, published_call
from tabwright.actors.dispatcher.checkup import examine
from tabwright.actors.dispatcher.code_members import (
    bind_arguments,
    code_answer,
    run_counted,
    without_tab,
)
from tabwright.actors.dispatcher.pipeline import answer_request
from tabwright.actors.dispatcher.preview import preview
from tabwright.actors.dispatcher.request_parser import check_writing, make_job
from tabwright.actors.dispatcher.success import result_of
from tabwright.actors.dispatcher.wall_handover import WallHandover
from tabwright.actors.runtime import Actor, Context
from tabwright.actors.runtime.locks import exclusively
from tabwright.actors.runtime.requests import parse_request
from tabwright.actors.runtime.session_address import session_for
from tabwright.core.deadline import time_left
from tabwright.core.errors import CommandError, Trait, has_trait, invalid
from tabwright.core.given_urls import checked_url
from tabwright.core.settings import Session
from tabwright.core.url_patterns import with_scheme
from tabwright.messages.base import Message
from tabwright.messages.commands import Call, MemberRun, Preview, SiteRun, SiteUpdate
from tabwright.messages.job import Job
from tabwright.messages.library import FindAdapter
from tabwright.messages.request import Result, Target, failed
from tabwright.messages.tab_commands import Read, Reply
from tabwright.messages.visit import VisitPage, VisitRequest
from tabwright.messages.work import Examine, Learn, ReadPage


class Dispatcher(Actor):
    concurrency = 512

    def __init__(self, context: Context, in_daemon: bool) -> None:
        super().__init__(context)
        self._walls = WallHandover(context.bus, self.settings.pause_seconds, in_daemon)
        self._locks: WeakValueDictionary[str, anyio.Lock] = WeakValueDictionary()
        self._examined = ExaminedWeaknesses()

    async def receive(self, message: Message[Any]) -> object:
        match message:
            case Call(dict() as request) if "visit" in request:
                return await self._visit(request)
            case Preview():
                context = CallContext(self.context, self._locks, self._examined)
                return await preview(context, message, self._session(message.session))
            case Call(request):
                return await self._published(request)
            case MemberRun(id=member, request=request, session=session, timeout=timeout):
                given = {"session": session, "timeout": timeout, **request, "member": member}
                return await self._published(given)
            case Learn(request):
                return await self._published(request, message)
            case Examine():
                return await examine(
                    CallContext(self.context, self._locks, self._examined), message
                )
            case SiteRun():
                with published_call(self) as events:
                    return await self._site_run(message, events)
            case Read():
                return await self._read(message)
            case SiteUpdate(url=url):
                async with exclusively(self.bus, "site update"):
                    return await update_collection(self.settings.home_path, url)
        return await super().receive(message)

    async def _published(self, request: object, shown: Learn | None = None) -> Result:
        with published_call(self) as events:
            events.end(result := await self._call(request, shown, events))
            return result

    async def _read(self, command: Read) -> Reply:
        if command.tab:
            reply = await self.bus.ask("runner", ReadPage("", command), time_left())
            return {"tab": command.tab, **reply}
        url = checked_url(with_scheme((command.url or "").strip()), "url")
        await self._walls.resume(session := self._session(command.session), url)
        try:
            return await self.bus.ask(
                "runner", ReadPage(session, replace(command, url=url)), time_left()
            )
        except CommandError as error:
            if has_trait(error.code, Trait.NEEDS_PERSON):
                raise await self._walls.met(session, url, error) from None
            raise

    async def _visit(self, given: dict[str, Any]) -> Result:
        try:
            request = msgspec.convert(given, VisitRequest)
            url = checked_url(request.target.url or "", "url")
            await self._walls.resume(session := self._session(request.session), url)
        except (msgspec.ValidationError, CommandError) as error:
            return failed(invalid(str(error), "Correct it."), self.bus.seq.next(), False)
        if request.visit.kind != "page":
            return await self._visited(session, url, request)
        with published_call(self, is_published=False) as events:
            events.url = url
            events.start()
            events.end(result := await self._visited(session, url, request))
            return result

    async def _visited(self, session: str, url: str, request: VisitRequest) -> Result:
        try:
            seconds = request.timeout or self.settings.timeout
            page = await self.bus.ask("runner", VisitPage(session, url, request.visit), seconds)
        except CommandError as stop:
            # Any site has some pages that are closed to its user, so only the first is handed over.
            is_wall = request.visit.kind == "page" and request.visit.is_start
            if is_wall and has_trait(stop.code, Trait.NEEDS_PERSON):
                stop = await self._walls.met(session, url, stop)
            return failed(stop, self.bus.seq.next(), exploring=False)
        data = {"results": [msgspec.to_builtins(page)]}
        return Result(status="success", data=data, seq=self.bus.seq.next(), complete=True)

    async def _site_run(self, order: SiteRun, events: CallEvents) -> object:
        events.member = order.site_name
        adapter = await self.bus.ask("registry", FindAdapter(order.site_name), time_left())
        events.member = adapter.name
        order = without_tab(adapter, order)
        arguments = bind_arguments(adapter, order.site_args)
        events.query = arguments.get("query")
        events.start()
        given = await run_counted(
            self.bus, session := self._session(order.session), adapter, arguments, order.tab
        )
        result = result_of(Job(session=session), adapter.name, code_answer(given, ""), "member", 0)
        events.end(result)
        trust = {key: getattr(result, key) for key in ("complete", "total", "doubts")}
        return {"result": given.data} | trust

    async def _call(self, given: object, shown: Learn | None, events: CallEvents) -> Result:
        try:
            request = parse_request(given)
            events.member, events.query = request.member, request.query
            if shown:
                target = Target(shown.demonstration.url)
                request = replace(request, target=target, examples_url=None, example_pages=None)
            job = make_job(request, shown.session if shown else self._session(request.session))
            check_writing(request, is_demonstrated=bool(shown))
        except CommandError as error:
            return failed(error, self.bus.seq.next(), exploring=False)
        job = replace(job, min_confidence=self.settings.min_confidence)
        events.url = job.url
        events.start()
        deadline = anyio.current_time() + (request.timeout or self.settings.timeout)
        call = CallContext(
            self.context,
            self._locks,
            self._examined,
            anyio.CancelScope(deadline=deadline),
            None if request.timeout else deadline + self.settings.model_seconds,
        )
        return await answer_request(call, self._walls, job, shown.demonstration if shown else None)

    def _session(self, wanted: Session | None) -> str:
        return session_for(self.context.supervisor, self.settings.session(wanted))
