"""The runner actor."""

from functools import partial
from typing import Any

from tabwright.actors.runner.adapter_pages import adapter_page
from tabwright.actors.runner.adapters import run_adapter
from tabwright.actors.runner.scripts import run_script
from tabwright.actors.runtime import Actor
from tabwright.actors.runtime.tab_lease import LeasedTab, lease_tab
from tabwright.extraction.content.reading import read_address, read_shown
from tabwright.extraction.content.visiting import visited
from tabwright.extraction.driver import PageDriver
from tabwright.extraction.learn.self_test import self_test
from tabwright.extraction.navigate.first_page import options_now
from tabwright.extraction.replay import Replay
from tabwright.extraction.write.sending import Sending
from tabwright.messages.base import Message
from tabwright.messages.handwritten import Adapter, Script
from tabwright.messages.visit import VisitPage
from tabwright.messages.work import ListOptions, ReadPage, Run, RunCode, RunWrite, SelfTest


class Runner(Actor):
    async def receive(self, message: Message[Any]) -> object:
        match message:
            case Run(session):
                open_page = partial(lease_tab, self.bus, session)
                return await Replay(
                    open_page, message, self._progress, self.settings.audit_seconds
                ).answer()
            case RunCode(session, Adapter() as adapter, arguments, tab):
                seconds = self.settings.adapter_page_seconds
                async with adapter_page(self.bus, session, adapter, tab, seconds) as page:
                    return await run_adapter(page, adapter, arguments)
            case RunCode(session, Script() as script, request):
                return await run_script(self.bus, session, script, request)
            case ReadPage(session, command) if command.url:
                async with lease_tab(self.bus, session, "render", command.url) as page:
                    return await read_address(PageDriver(page), command.url, command)
            case ReadPage(_, command):
                return await read_shown(
                    PageDriver(LeasedTab(self.bus, f"tab/{command.tab}")), command
                )
            case VisitPage(session, url, visit):
                return await visited(partial(lease_tab, self.bus, session), url, visit)
            case ListOptions(run, parameter):
                async with lease_tab(self.bus, run.session, "render", run.url) as page:
                    return await options_now(PageDriver(page), run, parameter)
            case RunWrite(run):
                async with lease_tab(self.bus, run.session, "render", run.url) as page:
                    return await Sending(page, message).answer()
            case SelfTest(session, recipe, url, query, args, fresh):
                open_page = partial(lease_tab, self.bus, session, fresh=fresh)
                return await self_test(open_page, Run(session, recipe, url, query, args=args))
        return await super().receive(message)

    def _progress(self, pages: int, records: int) -> None:
        self.publish("paging", pages=pages, records=records)
