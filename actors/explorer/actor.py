"""The explorer actor."""

from typing import Any

from msgspec.structs import replace

from tabwright.actors.explorer import lessons
from tabwright.actors.explorer.lessons import Induced
from tabwright.actors.reading import walls
from tabwright.actors.reading.borrowed import BorrowedTab, borrow
from tabwright.actors.reading.judging import judge
from tabwright.actors.reading.sheet import Facts
from tabwright.actors.reading.values import shows
from tabwright.actors.runtime import Actor
from tabwright.messages.base import Message
from tabwright.messages.errors import CommandError
from tabwright.messages.recipe import Field, Template
from tabwright.messages.work import Explore, Finding, History, Job

QUIET_SECONDS = 0.4
WAIT_FOR_DATA_SECONDS = 3


class Explorer(Actor):
    async def receive(self, message: Message[Any]) -> object:
        match message:
            case Explore(job, url):
                fields = lessons.fields_of(job)
                async with borrow(self.bus, job.session, "render", url) as tab:
                    return await _explore(tab, job, url, fields)
        return await super().receive(message)


async def _explore(tab: BorrowedTab, job: Job, url: str, fields: list[Field]) -> Finding:
    if (loaded := await tab.load(url, QUIET_SECONDS, patient=False)).status >= 400:
        walls.check_status(loaded.status, await tab.error_page(url))
    walls.check_login_redirect(url, facts := await tab.facts())
    shown = [field for field in fields if lessons.is_shown(field, job.examples)]
    if not shown:
        walls.check_signs(facts)
        raise CommandError(
            "needs_model",
            "No member knows this kind of page yet, and the request has no examples to learn from.",
            "Repeat it with `examples`: one record as the page shows it, or two of a list.",
            facts.debug,
        )

    order = {"fields": [lessons.lesson(field, job.examples) for field in shown], "many": job.many}
    while True:
        induced = await tab.invoke("induce.js", "induce", order, Induced)
        done = induced.rules and all(induced.rules)
        if done or not await tab.has_more(WAIT_FOR_DATA_SECONDS, QUIET_SECONDS):
            break
    loaded = await tab.where()
    walls.check_status(loaded.status, facts := await tab.facts())
    walls.check_login_redirect(url, facts)
    if induced.missing:
        if len({name for name, _ in induced.missing}) == len(shown):
            walls.check_signs(facts)
            walls.check_status(loaded.failed_request, facts)
        raise _not_on_page(induced.missing, facts)
    if not induced.rules:
        raise _cannot("The examples are on the page, but not as records of one list.", facts)

    rules = {field.name: tuple(found) for field, found in zip(shown, induced.rules, strict=True)}
    learned = tuple(replace(field, rules=rules.get(field.name, ())) for field in fields)
    template = Template(learned, induced.records)
    sheet = await tab.read(template, witness=True)
    if any(rule.number for field in learned for rule in field.rules):
        template = lessons.settle_numbers(template, sheet, job.examples)
        sheet = await tab.read(template, witness=True)
    if lost := [f"`{f.name}`" for f in template.fields if f.name in rules and not f.rules]:
        raise _cannot(f"No rule gives exactly the example for {', '.join(lost)}.", facts)
    verdict = judge(template, sheet)
    if not verdict.passes or not shows(
        (answer := verdict.answer()).records, job.examples, facts.url
    ):
        raise _cannot("The rules that were found do not give the examples back.", facts)
    template = lessons.with_shapes(template, answer.records)
    history = await tab.invoke("stillness.js", "history", None, History)
    marks = (*walls.marks_of(facts), *(("waiting",) if loaded.waiting else ()))
    return Finding(url, template, answer, induced.charset, marks, history)


def _not_on_page(missing: list[tuple[str, str]], facts: Facts) -> CommandError:
    listed = "; ".join(f"{name} = {value[:80]!r}" for name, value in missing[:5])
    return CommandError(
        "invalid_request",
        f"An example is not on the page: {listed}.",
        "Copy each value as the page shows it now. Give a number as a number, and it is found "
        "in any format. If the examples are from another page, name it in `examples_url`.",
        facts.debug,
    )


def _cannot(message: str, facts: Facts) -> CommandError:
    return CommandError(
        "unsupported",
        message,
        "Give whole values, exactly as shown: all the items of a list-valued field, and for a "
        "list of records its first two.",
        facts.debug,
    )
