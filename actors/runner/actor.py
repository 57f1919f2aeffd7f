"""The runner actor."""

from itertools import compress
from typing import Any

from msgspec.structs import replace

from tabwright.actors.reading.voting import key_of, typed
from tabwright.actors.runner.adapting import run_adapter
from tabwright.actors.runner.replaying import Replay
from tabwright.actors.runner.scripting import run_script
from tabwright.actors.runtime import Actor
from tabwright.actors.visiting.checks import checked
from tabwright.messages.base import Message
from tabwright.messages.code import Adapter, Script
from tabwright.messages.errors import CommandError
from tabwright.messages.work import Answer, Proof, Run, RunCode, SelfTest


class Runner(Actor):
    async def receive(self, message: Message[Any]) -> object:
        match message:
            case Run():
                return await Replay(self.context, message, self._progress).answer()
            case RunCode(session, Adapter() as adapter, arguments):
                return await run_adapter(self.bus, session, adapter, arguments)
            case RunCode(session, Script() as script, request):
                return await run_script(self.bus, session, script, request)
            case SelfTest(session, recipe, url, query):
                return await self._self_test(Run(session, recipe, url, query))
        return await super().receive(message)

    def _progress(self, pages: int, records: int) -> None:
        self.publish("paging", pages=pages, records=records)

    async def _self_test(self, run: Run) -> Proof:
        template, route = run.recipe.template, run.recipe.route
        replay = Replay(self.context, run, self._progress, fresh=True)
        if route == "json":
            if isinstance(given := await replay.by_feed(), Answer):
                return Proof(given, "", template, {})
            return Proof(None, "The page's request gives no sure answer by itself.", template, {})
        if (verdict := await (replay.fetched() if route == "fetch" else replay.rendered())) is None:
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
            if route == "render" and error.code not in ("site_changed", "no_results"):
                raise
            return Proof(None, error.message, template, readings)
        fields = []
        for place, spec in enumerate(template.fields):
            held = sorted({number for row in verdict.rows for number in row[place].backers})
            fields.append(replace(spec, rules=tuple(spec.rules[number] for number in held)))
        landmarks = tuple(compress(template.landmarks, verdict.sheet.landmarks))
        proven = replace(template, fields=tuple(fields), landmarks=landmarks)
        return Proof(answer, "", proven, readings)
