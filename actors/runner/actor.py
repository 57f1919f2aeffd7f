"""The runner actor."""

from typing import Any

from msgspec.structs import replace

from tabwright.actors.reading.borrowed import borrow
from tabwright.actors.reading.judging import Verdict, judge
from tabwright.actors.reading.sheet import Sheet
from tabwright.actors.reading.voting import key_of, typed
from tabwright.actors.runner.adapting import run_adapter
from tabwright.actors.runner.checks import checked
from tabwright.actors.runner.scripting import run_script
from tabwright.actors.runtime import Actor
from tabwright.messages.base import Message
from tabwright.messages.code import Adapter, Script
from tabwright.messages.errors import CommandError
from tabwright.messages.work import Answer, Proof, Run, RunCode, SelfTest

WAIT_FOR_DATA_SECONDS = 3
WAIT_FOR_A_FIELD_SECONDS = 1

# Rendering would only ask the site again, and get the same.
_FINAL = ("not_found", "rate_limited", "network")


class Runner(Actor):
    async def receive(self, message: Message[Any]) -> object:
        match message:
            case Run():
                return await self._run(message)
            case RunCode(session, Adapter() as adapter, arguments):
                return await run_adapter(self.bus, session, adapter, arguments)
            case RunCode(session, Script() as script, request):
                return await run_script(self.bus, session, script, request)
            case SelfTest(session, recipe, url):
                return await self._self_test(Run(session, recipe, url))
        return await super().receive(message)

    async def _run(self, run: Run) -> Answer:
        if run.recipe.route == "fetch" and (verdict := await self._fetch(run)):
            try:
                if (answer := checked(run, verdict)).records:
                    return answer
            except CommandError as error:
                if error.code in _FINAL:
                    raise
            self.log.debug("rendering_instead")  # unlike the taught page, it may need its scripts
        return checked(run, await self._render(run))

    async def _fetch(self, run: Run, fresh: bool = False) -> Verdict | None:
        template = run.recipe.template
        async with borrow(self.bus, run.session, "fetch", run.url, fresh) as tab:
            sheet = await tab.fetch(run.url, template, run.recipe.charset, run.witness)
        return judge(template, sheet) if sheet else None

    async def _render(self, run: Run, fresh: bool = False) -> Verdict:
        template = run.recipe.template
        async with borrow(self.bus, run.session, "render", run.url, fresh) as tab:
            quiet, patient = run.recipe.quiet, "waiting" not in run.recipe.usual_signs
            if (status := (await tab.load(run.url, quiet, patient)).status) >= 400:
                return judge(template, Sheet(await tab.error_page(run.url), [], status=status))
            while True:
                verdict = judge(template, await tab.read(template, run.witness))
                wait = WAIT_FOR_A_FIELD_SECONDS if verdict.passes else WAIT_FOR_DATA_SECONDS
                if (verdict.complete and verdict.passes) or not await tab.has_more(wait, quiet):
                    return verdict

    async def _self_test(self, run: Run) -> Proof:
        template = run.recipe.template
        route = self._fetch if run.recipe.route == "fetch" else self._render
        if (verdict := await route(run, fresh=True)) is None:
            return Proof(None, "The page cannot be fetched.", template, {})
        readings = {
            spec.name: tuple(
                {
                    key_of(value): None
                    for row in verdict.sheet.rows
                    for rule, texts in zip(spec.rules, row[place], strict=True)
                    for text in texts
                    if (value := typed(spec, rule, text)) is not None
                }
            )
            for place, spec in enumerate(template.fields)
        }
        try:
            answer = checked(run, verdict)
        except CommandError as error:
            if run.recipe.route == "render" and error.code not in ("site_changed", "no_results"):
                raise
            return Proof(None, error.message, template, readings)
        fields = []
        for place, spec in enumerate(template.fields):
            held = sorted({number for row in verdict.rows for number in row[place].backers})
            fields.append(replace(spec, rules=tuple(spec.rules[number] for number in held)))
        return Proof(answer, "", replace(template, fields=tuple(fields)), readings)
