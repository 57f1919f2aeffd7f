"""What a repair does for dates, money, Markdown and lists of objects."""

from anyio import to_thread
from msgspec.structs import replace

from tabwright.extraction.driver import PageDriver
from tabwright.extraction.learn.from_examples import Learned
from tabwright.extraction.learn.from_names import Guess, from_guessed, guess_at
from tabwright.extraction.learn.typed_fields import locale_of
from tabwright.extraction.meanings import dated
from tabwright.extraction.read.kinds import as_plain, on_page
from tabwright.extraction.read.verdict import judge
from tabwright.extraction.repair.evidence import Proposal
from tabwright.extraction.sheet import Facts
from tabwright.extraction.values.comparison import shows
from tabwright.extraction.values.nesting import all_fields, has_objects
from tabwright.extraction.values.types import DATED
from tabwright.messages.base import Record
from tabwright.messages.job import Job
from tabwright.messages.member import Witness
from tabwright.messages.recipe import Field, Template
from tabwright.messages.work import FindFields

ITEMS_RECALLED = 3


def as_on_page(template: Template, witness: Witness) -> tuple[Template, Witness]:
    """With money as its amount, Markdown as its text, and no lists of objects in the witness."""
    fields = [spec for spec in template.fields if not spec.items]
    records = [
        {spec.name: on_page(spec, record[spec.name]) for spec in fields if spec.name in record}
        for record in witness.records
    ]
    plain = replace(template, fields=tuple(map(as_plain, template.fields)))
    return plain, replace(witness, records=records)


async def in_iso(tab: PageDriver, spec: Field, found: tuple[Proposal, ...]) -> tuple[Proposal, ...]:
    if spec.kind not in DATED:
        return found
    locale, now = await locale_of(tab), tab.page.now()

    def converted() -> tuple[Proposal, ...]:
        texts = (dated(str(each.value), spec, spec.order, locale, now).text for each in found)
        return tuple(replace(each, value=t) for each, t in zip(found, texts, strict=True) if t)

    return await to_thread.run_sync(converted)


async def with_inner_lists(
    tab: PageDriver, job: Job, old: Template, message: FindFields, facts: Facts, guess: Guess
) -> Learned | None:
    """Learns from the values that were found, and from the witness's lists of objects.

    Where the page no longer has those, they are guessed from their names.
    """
    lists = {spec.name for spec in old.fields if spec.items and (spec.is_taught or spec.lost)}
    if not lists:
        return await from_guessed(tab, job, guess, facts)
    sure = {path: spec.confidence for path, spec in all_fields(old.fields)} | guess.confidences
    own = [{k: v for k, v in each.items() if k not in lists} for each in guess.examples]
    known = message.witness.records if message.is_witness else []
    examples = [each | _lists_of(each, known, lists, guess.many, facts.url) for each in own]
    found = await from_guessed(tab, job, Guess(tuple(examples), guess.many, sure), facts)
    if not (
        lost := lists - {f.name for f in (found.template.fields if found else ()) if f.is_taught}
    ):
        return found
    named = await guess_at(tab, replace(job, many=guess.many))
    examples = [
        {k: v for k, v in each.items() if k not in lost}
        | _lists_of(plain, list(named.examples), lost, guess.many, facts.url)
        for each, plain in zip(examples, own, strict=True)
    ]
    sure |= {
        p: min(c, sure.get(p, 1)) for p, c in named.confidences.items() if p.startswith(tuple(lost))
    }
    return await from_guessed(tab, job, Guess(tuple(examples), guess.many, sure), facts) or found


def _lists_of(
    example: Record, records: list[Record], names: set[str], many: bool, url: str
) -> Record:
    """The first items of these lists, in the record that the example is of."""
    texts = {name: value for name, value in example.items() if isinstance(value, str)} or example
    record = next((r for r in records if not many or shows([r], (texts,), url)), {})
    return {name: _first(record[name]) for name in names if has_objects(record.get(name))}


def _first(items: list[Record]) -> list[Record]:
    return [
        {name: _first(v) if has_objects(v) else v for name, v in item.items() if v is not None}
        for item in items[:ITEMS_RECALLED]
    ]


async def with_old_currencies(tab: PageDriver, old: Template, found: Learned) -> Learned:
    """A bare $ is what it was before the site changed."""
    if (template := _with_currencies(old, found.template)) == found.template:
        return found
    read = judge(template, await tab.read(template)).answer()
    answer = replace(read, places=found.answer.places, weakness="")
    return Learned(template, found.examples, answer)


def _with_currencies(old: Template, new: Template) -> Template:
    known, fields = {spec.name: spec for spec in old.fields}, []
    for spec in new.fields:
        then = known[spec.name]
        if then.currencies:
            spec = replace(spec, currencies=then.currencies, language=then.language)
        items = _with_currencies(then.items, spec.items) if then.items and spec.items else None
        fields.append(replace(spec, items=items))
    return replace(new, fields=tuple(fields))
