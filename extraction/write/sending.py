"""One run of a member that writes: fill in the form, read it back, and send it once."""

import anyio
from msgspec.structs import astuple, replace

from tabwright.core.deadline import Patience, time_left
from tabwright.core.errors import CommandError, Debug, timed_out, unconfirmed
from tabwright.core.field_text import holds
from tabwright.core.masking import MASK, mask_urls
from tabwright.extraction.check import walls
from tabwright.extraction.driver import PageDriver
from tabwright.extraction.navigate.first_page import load_start
from tabwright.extraction.navigate.steps import (
    StepFailed,
    await_reaction,
    mark,
    step_failed,
    take_step,
)
from tabwright.extraction.page import WritingPage
from tabwright.extraction.read.parameters import is_same_text, option_of
from tabwright.extraction.read.starting_point import starting_point
from tabwright.extraction.sheet import Facts
from tabwright.extraction.write.confirmation import Outcome, judged
from tabwright.extraction.write.record import page_records, written_record
from tabwright.messages.base import Record
from tabwright.messages.demonstration import FormState, GuardWrite, WriteProgress
from tabwright.messages.recipe import Recipe, Step
from tabwright.messages.work import Answer, RunWrite

LEAVE_SECONDS = 3
"""How long after its step a write may take to leave the page."""
CONFIRM_SECONDS = 4
"""How long after the response a page may take to show what it means."""
REFUSAL_SECONDS = 0.5
LEAST_SECONDS = 1
"""With less of the call's time left, nothing is sent."""

_NOT_SENT = "Nothing was sent."


async def page_state(tab: PageDriver, is_marked: bool = False) -> FormState:
    return await tab.invoke("write/read_back.js", "state", is_marked, FormState)


def public_values(recipe: Recipe, args: dict[str, str]) -> dict[str, str]:
    """As a page would show them, and without passwords."""
    return {
        each.name: option.label if (option := option_of(each, args[each.name])) else args[each.name]
        for each in recipe.parameters
        if not each.secret and each.kind != "boolean"
    }


class Sending:
    def __init__(self, page: WritingPage, order: RunWrite) -> None:
        self._page, self._tab, self._order, self._run = page, PageDriver(page), order, order.run
        assert order.run.recipe.write
        self._recipe, self._write = order.run.recipe, order.run.recipe.write
        self._url, self._steps = starting_point(order.run)

    async def answer(self) -> Answer:
        try:
            return await self._answer()
        except CommandError as error:
            raise self._without_secrets(error) from None

    async def _answer(self) -> Answer:
        carried = tuple(self._run.args[name] for name in self._write.carries)
        await self._page.guard_write(
            GuardWrite(self._write.requests, carried, self._write.accepts_dialog)
        )
        await self._page.confine(self._url, asks=True)
        before = await self._fill_in()
        if self._order.is_dry:
            remark = f"This was a dry run: the form was filled in and read back. {_NOT_SENT}"
            return Answer(before.url, [], await self._debug(), remarks=(remark,))
        records = await page_records(self._tab, self._recipe)
        progress = await self._send(before)
        return await self._confirmed(before, records, progress)

    async def _fill_in(self) -> FormState:
        """All but the last step. The form that it leaves is as it should be."""
        tab, recipe = self._tab, self._recipe
        if (loaded := await load_start(tab, self._run)).status >= 400:
            walls.check_status(loaded.status, await tab.error_page(self._url))
        try:
            for step in self._steps[:-1]:
                await take_step(tab, self._url, step, None, for_write=True)
                await await_reaction(tab, recipe.quiet, step, eager=True)
            for step in self._steps[:-1]:
                await self._read_back(step)
            await mark(tab, self._steps[-1])
        except StepFailed as error:
            facts = await self._top_facts()
            if error.cause == "not_applied":
                raise _rejected(f"{error.message} {_NOT_SENT}", facts.debug) from None
            if error.cause != "read_back":
                walls.check_login_redirect(self._url, facts)
                walls.check_signs(facts)
            raise _changed(error.message, facts.debug) from None
        form = await page_state(tab, is_marked=True)
        await self._check_form(form)
        return replace(form, url=(await tab.where()).url)

    async def _read_back(self, step: Step) -> None:
        if step.fleeting or step.action not in ("fill", "select", "check", "uncheck"):
            return
        await mark(self._tab, step, seconds=0.5)
        held = await self._tab.invoke("write/read_back.js", "held", None, list[str])
        if step.action == "fill":
            is_kept = any(holds(value, step.text) for value in held)
        elif step.action == "select":
            is_kept = any(
                value == step.text
                or is_same_text(value.rpartition(" (")[0] or value, step.text)
                or is_same_text(value, step.text)
                for value in held
            )
        else:
            is_kept = any(value.startswith(f"{step.action} ") for value in held)
        if not is_kept:
            raise step_failed(step, "the page has since changed what it holds", "read_back")

    async def _check_form(self, form: FormState) -> None:
        new, gone = (
            set(form.controls) - set(self._write.form),
            set(self._write.form) - set(form.controls),
        )
        if new or gone:
            which = [
                f"{what} {', '.join(sorted(own))}"
                for what, own in (("now has", new), ("has lost", gone))
                if own
            ]
            raise _changed(f"The form {' and '.join(which)}.", await self._debug())
        if form.invalid:
            said = " ".join(f"{name}: {why}" for name, why in form.invalid)
            entered = {step.name for step in self._steps if step.argument}
            if all(name in entered for name, _ in form.invalid) or not all(entered):
                raise _rejected(f"The form says: {said} {_NOT_SENT}", await self._debug())
            raise _changed(f"The form now asks for more. {said}", await self._debug())

    async def _send(self, before: FormState) -> WriteProgress:
        """Take the step that writes. It returns only if the write has left the tab."""
        page, attempt, failure = self._page, self._order.attempt, None
        await page.await_turn(self._url)
        if time_left() < LEAST_SECONDS:
            raise timed_out(f"before the step that writes. {_NOT_SENT[:-1]}")
        attempt.may_have_sent = True
        await page.allow_write(True)
        try:
            await take_step(self._tab, self._url, self._steps[-1], None, for_write=True)
        except StepFailed as error:
            failure = error
        patience = Patience()
        while not (progress := await page.allow_write(True)).is_sent:
            if failure or progress.dialog or patience.has_run_out(LEAVE_SECONDS):
                break
            await anyio.sleep(0.03)
        if progress.is_sent or (progress := await page.allow_write(False)).is_sent:
            return progress
        outcome = await self._outcome(before, progress)
        said = " ".join([*outcome.errors, progress.dialog]).strip()
        stopped, debug = progress.stopped or (await self._tab.where()).blocked, await self._debug()
        if not (said or stopped or (failure and failure.cause != "not_applied")):
            raise unconfirmed("The step was taken, and no request was seen to follow it.", debug)
        attempt.may_have_sent = False
        if stopped:
            raise _changed(f"The form's request is not the one that was taught: {stopped}.", debug)
        if said or (failure and failure.cause == "disabled" and not all(self._run.args.values())):
            raise _rejected(
                f"The form says: {said or 'its button is disabled.'} {_NOT_SENT}", debug
            )
        assert failure
        raise _changed(failure.message, debug)

    async def _confirmed(
        self, before: FormState, earlier: list[Record], progress: WriteProgress
    ) -> Answer:
        tab = self._tab
        await self._page.confine(self._url, asks=True)  # to show the outcome, a page may ask again
        patience = Patience()
        while progress.reply is None:
            if not progress.has_left and patience.has_run_out(LEAVE_SECONDS):
                raise unconfirmed("Only what goes with the write was sent.", await self._debug())
            await anyio.sleep(0.03)
            progress = await self._page.allow_write(True)
        if not progress.status:
            raise unconfirmed(f"No answer came: {progress.failure}.", Debug(mask_urls(before.url)))
        await tab.pause_if_asked(self._url, progress.status, (await tab.where()).retry_after)
        patience = Patience()
        while True:
            await tab.await_quiet(self._recipe.quiet, 1)
            outcome = await self._outcome(before, progress)
            verdict, why = judged(self._write, outcome)
            seconds = CONFIRM_SECONDS if verdict == "unconfirmed" else REFUSAL_SECONDS
            if verdict == "written" or patience.has_run_out(min(seconds, time_left())):
                break
            await anyio.sleep(0.05)
        await self._page.allow_write(False)
        debug, landed = await self._debug(), await tab.where()
        if verdict == "rejected" and (landed.status < 400 or not 300 <= progress.status < 400):
            raise _rejected(f"The site refused it: {why}", debug)
        if verdict != "written":
            raise unconfirmed(why, debug)
        if landed.status >= 400:
            raise unconfirmed(f"The page that it led to answered with HTTP {landed.status}.", debug)
        records = await page_records(tab, self._recipe)
        record, doubts = written_record(self._recipe, outcome, earlier, records)
        return Answer(outcome.after.url, [record], debug, doubts)

    async def _outcome(self, before: FormState, progress: WriteProgress) -> Outcome:
        try:
            after = await page_state(self._tab)
        except CommandError as error:
            if error.code != "site_changed":  # the form's frame has gone
                raise
            self._tab.frame = ()
            after = await page_state(self._tab)
        after = replace(after, url=(await self._tab.where()).url)
        values = public_values(self._recipe, self._run.args)
        return Outcome(values, before, after, progress.status, progress.reply or "")

    async def _top_facts(self) -> Facts:
        frame, self._tab.frame = self._tab.frame, ()
        facts = await self._tab.facts()
        self._tab.frame = frame
        return facts

    async def _debug(self) -> Debug:
        return (await self._top_facts()).debug

    def _without_secrets(self, error: CommandError) -> CommandError:
        """A site's words may quote a password."""
        args, debug = self._run.args, error.debug
        for secret in (args[p.name] for p in self._recipe.parameters if p.secret and args[p.name]):
            error.message = error.message.replace(secret, MASK)
            debug = debug and Debug(*(text.replace(secret, MASK) for text in astuple(debug)))
        return CommandError(error.code, error.message, error.hint, debug)


def _rejected(message: str, debug: Debug) -> CommandError:
    return CommandError("rejected", message, "Correct the arguments, and send it again.", debug)


def _changed(why: str, debug: Debug) -> CommandError:
    hint = "Demonstrate it again, with the member's `name`."
    return CommandError("site_changed", f"{why} {_NOT_SENT}", hint, debug)
