"""The dispatcher actor."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any
from weakref import WeakValueDictionary

import anyio
from msgspec.structs import replace

from tabwright.actors.dispatcher.collection import update_collection
from tabwright.actors.dispatcher.errand import Errand
from tabwright.actors.dispatcher.handover import Handover
from tabwright.actors.dispatcher.handwritten import bind_arguments, records_of, run_counted
from tabwright.actors.dispatcher.intake import make_job, parse_request
from tabwright.actors.dispatcher.journey import Journey
from tabwright.actors.dispatcher.repairing import examine
from tabwright.actors.dispatcher.story import Story, telling
from tabwright.actors.runtime import Actor, Context, time_left
from tabwright.actors.runtime.claims import exclusively
from tabwright.actors.runtime.sessions import session_for
from tabwright.messages.base import Message
from tabwright.messages.commands import Call, MemberRun, SiteRun, SiteUpdate
from tabwright.messages.errors import CommandError, timed_out
from tabwright.messages.fleet import CatchUp
from tabwright.messages.library import FindAdapter
from tabwright.messages.request import Result, Session, Target, failed
from tabwright.messages.work import Examine, Job, Learn


class Dispatcher(Actor):
    concurrency = 512

    def __init__(self, context: Context, in_daemon: bool) -> None:
        super().__init__(context)
        self._turns: WeakValueDictionary[str, anyio.Lock] = WeakValueDictionary()
        self._handover = Handover(context.bus, self.settings.pause_seconds, in_daemon)
        self._cleared: dict[tuple[str, int, str], float] = {}

    async def receive(self, message: Message[Any]) -> object:
        match message:
            case Call(request):
                return await self._published(request)
            case MemberRun(id=member, request=request, session=session, timeout=timeout):
                given = {"session": session, "timeout": timeout, **request, "member": member}
                return await self._published(given)
            case Learn(request):
                return await self._published(request, message)
            case Examine(member, session, repair):
                errand = Errand(
                    self.context, Job(session=session), self._turn, self._cleared, lambda: None
                )
                return await examine(errand, member, repair)
            case SiteRun():
                with telling(self) as story:
                    return {"result": await self._site_run(message, story)}
            case SiteUpdate(url=url):
                async with exclusively(self.bus, "site update"):
                    return await update_collection(self.settings.home_path, url)
        return await super().receive(message)

    async def _published(self, request: object, shown: Learn | None = None) -> Result:
        with telling(self) as story:
            story.end(result := await self._call(request, shown, story))
            return result

    async def _site_run(self, order: SiteRun, story: Story) -> object:
        story.member = order.site_name
        adapter = await self.bus.ask("registry", FindAdapter(order.site_name), time_left())
        arguments = bind_arguments(adapter, order.site_args)
        story.query = arguments.get("query")
        story.start()
        said = await run_counted(self.bus, self._session(order.session), adapter, arguments)
        data = {"results": records_of(said)}
        story.end(Result(status="success", data=data, member=adapter.name, served_by="member"))
        return said

    async def _call(self, given: object, shown: Learn | None, story: Story) -> Result:
        errand = None
        try:
            request = parse_request(given)
            story.member, story.query = request.member, request.query
            if shown:
                request = replace(
                    request, target=Target(shown.demonstration.url), examples_url=None
                )
            job = make_job(request, shown.session if shown else self._session(request.session))
            story.url = job.url
            story.start()
            timeout, began = request.timeout or self.settings.timeout, anyio.current_time()

            def allow_for_model() -> None:
                if not request.timeout:
                    scope.deadline = began + timeout + self.settings.model_seconds

            errand = Errand(self.context, job, self._turn, self._cleared, allow_for_model)
            journey = Journey(errand)
            with anyio.move_on_after(timeout) as scope:
                if job.url:
                    await self._handover.resume(job.session, job.url)
                answer = await (
                    journey.answer_as_shown(shown.demonstration) if shown else journey.answer()
                )
                return Result(
                    status="success",
                    data={"results": answer.records},
                    note=" ".join(answer.notes) or None,
                    member=errand.member,
                    served_by=errand.served_by,
                    seq=self.bus.seq.next(),
                )
            raise timed_out(f"after {scope.deadline - began:.3g} s")
        except CommandError as error:
            exploring = errand is not None and errand.exploring
            if errand and error.code in ("login_required", "blocked"):
                url = errand.job.url or (error.debug and error.debug.url)
                error = await self._handover.met(job.session, url, error) if url else error
            return failed(error, self.bus.seq.next(), exploring, errand.member if errand else None)

    def _session(self, wanted: Session | None) -> str:
        return session_for(self.context.supervisor, self.settings.session(wanted))

    @asynccontextmanager
    async def _turn(self, work: str) -> AsyncIterator[None]:
        """This process's callers queue here, so that only one of them waits on the others."""
        lock = self._turns.setdefault(work, anyio.Lock())
        async with lock, exclusively(self.bus, work), AsyncExitStack() as stack:
            if self.context.in_fleet:
                await stack.enter_async_context(exclusively(self.bus, work, "fleet"))
                await self.bus.ask("fleet", CatchUp(), time_left())
            yield
