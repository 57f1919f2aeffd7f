"""The tab actor."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import anyio
from msgspec.structs import replace

from tabwright import cdp
from tabwright.actors.runtime import Actor, Context
from tabwright.actors.tab.commands import (
    buffer_reports,
    emulation,
    evaluation,
    inspection,
    navigation,
    pictures,
    pointing,
    storage_state,
)
from tabwright.actors.tab.commands.snapshots import Snapshots
from tabwright.actors.tab.input import dragging, forms, pointer, text_entry, whole_form
from tabwright.actors.tab.input.elements import with_retries
from tabwright.actors.tab.page.parked_document import ParkedDocument
from tabwright.actors.tab.page.refusals import refusal
from tabwright.actors.tab.page.state import PageState
from tabwright.actors.tab.page.write_gate import WriteGate
from tabwright.actors.tab.trace.replay_steps import demonstration, writing_demonstration
from tabwright.core.deadline import time_left
from tabwright.core.errors import CommandError, browser_gone
from tabwright.core.masking import MASK
from tabwright.messages import tab_commands as c
from tabwright.messages.base import Message
from tabwright.messages.demonstration import AllowWrite, GetDemonstration, GuardWrite
from tabwright.messages.tab import (
    Confine,
    Exchanges,
    Invoke,
    Load,
    OpenPrompts,
    Park,
    PopupOpened,
    RunAdapter,
    Settle,
    TabKind,
    Where,
)
from tabwright.messages.tab_commands import Reply

T = TypeVar("T")

_INPUT: dict[type[c.CommandMessage], Callable[[PageState, Any], Awaitable[Reply]]] = {
    c.Click: pointer.click,
    c.Hover: pointer.hover,
    c.Scroll: pointer.scroll,
    c.Drag: dragging.drag,
    c.Fill: text_entry.fill,
    c.FillForm: whole_form.fill_form,
    c.Type: text_entry.type_text,
    c.Press: forms.press,
    c.Check: forms.check,
    c.Uncheck: forms.check,
    c.Select: forms.select,
    c.Upload: forms.upload,
}
REACTION_SECONDS = 0.1
ASK_SECONDS = 3
_HISTORY_STEPS: dict[type[c.CommandMessage], int] = {c.Back: -1, c.Reload: 0, c.Forward: 1}
_TRACED = (
    "ref",
    "selector",
    "url",
    "value",
    "paths",
    "direction",
    "pixels",
    "key",
    "x",
    "y",
    "to",
    "dx",
    "dy",
)


class TabActor(Actor):
    concurrency = 64

    def __init__(self, context: Context, channel: cdp.Channel, frame: str, kind: TabKind) -> None:
        super().__init__(context)
        self._id = context.address.partition("/")[2]
        self._page = PageState(channel, frame, kind, self.bus.seq)
        self._snapshots = Snapshots(self._page)
        self._is_set_up = False
        self._turn = anyio.Lock(fast_acquire=True)
        self._parked_document = ParkedDocument(self._page)

    @asynccontextmanager
    async def lifespan(self) -> AsyncIterator[None]:
        try:
            yield
        finally:  # after a crash, this tells the session that the tab has no actor
            self._page.detach(self._page.channel)

    async def background(self) -> None:
        page = self._page

        async def set_up() -> None:
            await page.set_up()
            self._is_set_up = True
            page.notify()

        async def send_writes() -> None:
            with writes:
                while await page.until(lambda: page.gate.held):
                    await page.gate.send_held()

        writes = anyio.CancelScope()
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(set_up)
            if page.kind == "render":
                tasks.start_soon(send_writes)
            while not page.channel.closed:
                await page.channel.inbox.wait()
                page.catch_up()
            writes.cancel()
        page.interrupt()
        await page.until(lambda: not page.interruptible, 1)  # let each report its own error
        self.context.supervisor.cancel(self.context.address)

    async def receive(self, message: Message[Any]) -> object:
        page = self._page
        page.catch_up()
        try:
            if isinstance(message, c.CommandMessage):
                reply = await self._with_changes(message)
                if reverted := await self._reverted(message):
                    reply = reply | {"reverted": [*reply.get("reverted", ()), *reverted]}
                seq = self.bus.seq.next()
                return {
                    "tab": self._id,
                    **reply,
                    **page.announcements.announce(),
                    **self._prompts(),
                    "seq": seq,
                }
            if isinstance(message, OpenPrompts):
                return self._prompts()
            if isinstance(message, PopupOpened):
                page.announcements.opened(message.tab, message.url)
                page.notify()
                return None
            return await self._guarded(partial(self._serve, message))
        except cdp.Disconnected:
            raise self._blocking_error() or refusal(
                "detached", "The element's frame has gone."
            ) from None
        except cdp.CdpError as error:
            raise CommandError(
                "page_changed",
                f"The browser refused: {error}.",
                "The page has probably moved on. Try again.",
            ) from None

    async def _with_changes(self, command: c.CommandMessage) -> Reply:
        if isinstance(command, c.Snap) or not (
            isinstance(command, c.OnTab) and getattr(command, "diff", False)
        ):
            return await self._run_command(command)
        page, tab, snapshots = self._page, command.tab, self._snapshots
        # No snapshot can be taken while a dialog is open, so its answer gives the whole page.
        if isinstance(command, c.Dialog):
            before, reply = None, await self._run_command(command)
        else:
            async with self._turn:
                look = partial(
                    with_retries, page, partial(snapshots.before_action, tab), acts=False
                )
                before = await self._guarded(look)
                reply = await self._run_command(command)

        async def changes() -> Reply:
            await navigation.settle(page, REACTION_SECONDS, 10 * REACTION_SECONDS)
            return await with_retries(
                page, partial(snapshots.changes_since, tab, before), acts=False
            )

        with (
            anyio.move_on_after(time_left() / 2),
            suppress(CommandError, cdp.CdpError, cdp.Disconnected),
        ):
            return reply | await self._guarded(changes)
        return reply  # the action is done, and the reply says if a dialog is in the way

    async def _reverted(self, command: c.CommandMessage) -> list[Reply]:
        if (
            isinstance(command, c.Observe | c.Trace | c.Point)
            or self._blocking_error()
            or self._page.progress.navigating
        ):
            return []
        entries = self._page.entries
        if isinstance(command, c.Fill) and entries.is_only(command) and not command.diff:
            return []  # it has just been read back
        return await entries.undone()

    def _prompts(self) -> Reply:
        prompts = {"dialog": self._page.announcements.dialog, "login": self._page.login.asked}
        return {name: prompt for name, prompt in prompts.items() if prompt}

    async def _serve(self, message: Message[Any]) -> object:
        """Answer a message from an actor that has leased this tab."""
        page = self._page
        match message:
            case Load(url):
                return await navigation.load(page, url)
            case Park(origin):
                await self._parked_document.park(origin)
                return None
            case Settle(quiet, limit):
                return await navigation.settle(page, quiet, limit)
            case Invoke() if message.frame or message.shadows:
                return await navigation.invoke_within(page, message)
            case Confine(url, asks):
                page.wake()
                page.gate.confine(url, asks)
                await page.channel.send("Runtime.getIsolateId")  # its reply confirms the change
                return None
            case Exchanges(cursor):
                return await buffer_reports.exchanges(page, cursor)
            case GetDemonstration(write):
                shown = await writing_demonstration(page) if write else demonstration(page.tracer)
                return replace(shown, tab=self._id)
            case GuardWrite():
                page.gate.write = WriteGate(message)
                return None
            case AllowWrite(is_allowed) if gate := page.gate.write:
                gate.is_open = is_allowed
                return await gate.progress(page.channel)
            case Invoke(module, function, argument):
                if message.origin:
                    await self._parked_document.park(message.origin)
                invoke = partial(navigation.invoke, page, module, function, argument)
                return await self._parked_document.retry_if_claimed(invoke)
            case Where():
                return navigation.where(page)
            case RunAdapter(helper, function, arguments):
                page.buffers.last_action = self.bus.seq.next()
                return await evaluation.run_adapter(page.channel, helper, function, arguments)
        return await super().receive(message)

    async def _run_command(self, command: c.CommandMessage) -> Reply:
        """Commands take turns in the order of their arrival.

        A dialog's answer and the logs do not wait, since they are needed when a turn is stuck.
        """
        page = self._page
        if isinstance(command, c.Eval | c.Wait):
            async with self._turn:
                pass  # It keeps no turn, as it may be waiting for what the next action does.
        match command:
            case c.Open(url=url):
                return await self._act(
                    command, partial(navigation.open_url, page, url), leaves=True
                )
            case c.Login():
                return await self._act(command, partial(navigation.log_in, page, command), True)
            case c.Back() | c.Forward() | c.Reload():
                return await self._act(
                    command,
                    partial(navigation.move_in_history, page, _HISTORY_STEPS[type(command)]),
                    leaves=True,
                )
            case c.Eval(script=script):
                return {"result": None} | await self._eval(script)
            case c.Dialog():
                return await self._answer_dialog(command)
            case c.Close():
                return await self._close_unless_asked()
            case c.Observe():
                await page.until(lambda: self._is_set_up, 1)
                page.catch_up()
                if not isinstance(command, c.Network):
                    await page.replay_muted_messages()
                return await buffer_reports.observe(page, command, self.bus.seq.next())
            case c.Trace(action="start"):
                return await self._guarded(partial(buffer_reports.trace, page, command))
            case c.Trace():
                return await buffer_reports.trace(page, command)
            case _ if type(command) in _INPUT:
                return await self._act(
                    command,
                    partial(with_retries, page, partial(_INPUT[type(command)], page, command)),
                )
        async with nullcontext() if isinstance(command, c.Wait) else self._turn:
            reply = await self._guarded(partial(self._inspect, command))
        return reply | {"cursor": self.bus.seq.next()}

    async def _inspect(self, command: c.CommandMessage) -> Reply:
        page = self._page
        work: Callable[[], Awaitable[Reply]]
        match command:
            case c.Wait():
                return await inspection.wait(page, command)
            case c.Snap():
                work = partial(self._snapshots.snap, command)
            case c.Get():
                work = partial(inspection.get, page, command)
            case c.Point():
                work = partial(pointing.point, page, command)
            case c.Source():
                work = partial(inspection.source, page, command)
            case c.Screenshot():
                work = partial(
                    pictures.screenshot, page, self._snapshots, command, self._screenshot_path()
                )
            case c.Pdf():
                work = partial(
                    pictures.pdf, page, command, self._screenshot_path().with_suffix(".pdf")
                )
            case c.Viewport():
                work = partial(emulation.viewport, page, command)
            case c.StateSave():
                work = partial(storage_state.save, page, command)
            case c.StateLoad():
                work = partial(storage_state.load, page, command)
            case c.Inspect():
                work = partial(
                    inspection.debug, page, self._snapshots, self._id, self._screenshot_path()
                )
            case _:
                raise refusal(
                    "invalid_params", f"{type(command).__name__} is not a command for a tab."
                )
        return await with_retries(page, work, acts=False)

    def _screenshot_path(self) -> Path:
        return self.settings.home_path / "screenshots" / f"{self._id}-{self.bus.seq.next()}.png"

    async def _eval(self, script: str) -> Reply:
        page = self._page
        # A dialog that is open already is an error. One that the script opens, below, is not.
        if not self._is_set_up or self._blocking_error():
            await self._guarded(anyio.lowlevel.checkpoint_if_cancelled)
        page.buffers.last_action = self.bus.seq.next()
        page.tracer.step("agent", "eval")
        try:
            reply = await self._guarded(partial(evaluation.evaluate, page.channel, script))
        except CommandError as error:
            if error.code != "dialog_open":
                raise
            return {"note": "The script is paused at the dialog, and its value is not reported."}
        await navigation.await_popup(page)
        return reply

    async def _close_unless_asked(self) -> Reply:
        page = self._page
        if not page.announcements.dialog:
            page.channel.post("Page.close")
            await page.until(lambda: page.announcements.dialog or page.channel.closed, ASK_SECONDS)
        return {}

    async def _answer_dialog(self, command: c.Dialog) -> Reply:
        page = self._page
        answered, arrivals = page.announcements.dialog, page.progress.arrivals
        text = (
            command.text if command.text is not None else (answered or {}).get("defaultPrompt", "")
        )
        page.tracer.step("agent", "dialog", answer=command.action)
        try:
            await page.channel.send(
                "Page.handleJavaScriptDialog", accept=command.action == "accept", promptText=text
            )
        except cdp.CdpError:
            raise refusal("no_dialog", "No dialog is open.") from None
        await page.until(lambda: page.announcements.dialog is not answered or answered is None, 2)

        async def what_follows() -> Reply:
            if command.action == "accept" and answered and answered["type"] == "beforeunload":
                await page.until(
                    lambda: page.progress.arrivals > arrivals, navigation.FOLLOW_SECONDS
                )
            await page.unless_navigating(lambda: page.frames.top.world.call("tree.nextTask"))
            return await navigation.follow_up(page, arrivals)

        with anyio.move_on_after(navigation.FOLLOW_SECONDS + 1), suppress(CommandError):
            return await self._guarded(what_follows)  # which may open another dialog
        return {}

    async def _act(
        self,
        command: c.CommandMessage,
        action: Callable[[], Awaitable[Reply]],
        leaves: bool = False,
    ) -> Reply:
        page, progress = self._page, self._page.progress

        async def act() -> Reply:
            if not leaves:
                page.wake()
            arrivals, progress.requested = progress.arrivals, False
            reply = await action()
            return reply if leaves else reply | await navigation.follow_up(page, arrivals)

        # For a `diff`, the turn has begun with the snapshot before the action.
        async with nullcontext() if getattr(command, "diff", False) else self._turn:
            page.begun = page.committed = False
            page.buffers.last_action = self.bus.seq.next()
            if not isinstance(command, c.FillForm):  # each of its fields is a step
                page.tracer.step("agent", type(command).__name__.lower(), **_traced(command))
            page.tracer.agent_is_acting = True
            try:
                return await self._guarded(act, leaves)
            except CommandError as error:
                # In these two cases the action did happen, and caused the dialog or the closing.
                if page.committed and error.code == "dialog_open":
                    return {}
                if page.committed and error.code == "tab_closed" and not leaves:
                    return {"closed": True}
                page.tracer.amend(error=error.code)
                raise
            except anyio.get_cancelled_exc_class():
                if leaves and page.committed:
                    page.channel.post("Page.stopLoading")
                raise
            finally:
                page.catch_up()
                page.tracer.amend()
                page.tracer.agent_is_acting = False

    async def _guarded(self, work: Callable[[], Awaitable[T]], leaves: bool = False) -> T:
        """Run work that needs a responsive page. A dialog, a crash or a close aborts it at once."""
        page = self._page
        if leaves:  # a hung or discarded tab never gets set up, but navigating revives it
            await page.until(lambda: self._is_set_up or self._blocking_error(), 3)
        if (blocking_error := self._blocking_error()) and not (
            leaves and blocking_error.code == "tab_crashed"
        ):
            raise blocking_error
        with anyio.CancelScope() as scope:
            page.interruptible.add(scope)
            try:
                await page.until(lambda: self._is_set_up or leaves)
                return await work()
            except cdp.Disconnected:
                if not page.channel.closed:
                    raise
            finally:
                page.interruptible.discard(scope)
                page.notify()
        raise self._blocking_error() or refusal("dialog_open", "A dialog interrupted the command.")

    def _blocking_error(self) -> CommandError | None:
        page = self._page
        if page.channel.connection.browser.closed:
            return browser_gone()
        if page.channel.closed:
            return refusal("tab_closed", f"The tab {self._id} has been closed.")
        if page.gate.oversized:
            return CommandError(
                "unsupported",
                "The page is larger than 64 MiB.",
                "Ask the site for less at a time, as with its paging or a search.",
            )
        if page.crashed:
            return refusal(
                "tab_crashed", f"The tab {self._id} has crashed, or was discarded to save memory."
            )
        if dialog := page.announcements.dialog:
            return refusal(
                "dialog_open", f"A dialog is open: {dialog['type']} {dialog['message']!r}."
            )
        return None


def _traced(command: c.CommandMessage) -> Reply:
    """Typed text is added later, once the field is known not to be for a password."""
    detail = {
        name: value for name in _TRACED if (value := getattr(command, name, None)) is not None
    }
    if modifiers := getattr(command, "modifiers", None):
        detail["modifiers"] = modifiers
    if (repeat := getattr(command, "repeat", 1)) > 1:
        detail["repeat"] = repeat
    if len(detail.get("key", "")) == 1:  # it may be one letter of a password
        detail["key"] = MASK
    return detail
