"""The record that the site's answer to a write gives: from its address, its JSON and its page."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import parse_qsl, urljoin, urlsplit

from msgspec.structs import replace

from tabwright.core.errors import CommandError, invalid
from tabwright.core.masking import is_secret_name, mask_urls
from tabwright.core.url_patterns import Location
from tabwright.extraction.check.arguments import all_have
from tabwright.extraction.driver import PageDriver
from tabwright.extraction.json_api.request_tree import follow, leaves, name_of
from tabwright.extraction.learn.from_examples import induce, verified_study
from tabwright.extraction.learn.induction import fields_of
from tabwright.extraction.read.options import key_of
from tabwright.extraction.read.verdict import judge
from tabwright.extraction.values.comparison import same
from tabwright.extraction.values.types import convert
from tabwright.extraction.write.confirmation import Outcome
from tabwright.messages.base import Record
from tabwright.messages.doubt import Doubt
from tabwright.messages.job import Job
from tabwright.messages.recipe import Field, Parameter, Path, Recipe, Template

_IDS = ("id", "number", "uuid", "key", "slug")


def _tree(outcome: Outcome) -> dict[str, Any]:
    url = outcome.after.url
    return {
        "url": mask_urls(url),
        "path": list(Location.of(url).segments),
        "query": dict(parse_qsl(urlsplit(url).query)),
        "reply": outcome.json,
    }


def _candidates(outcome: Outcome) -> Iterator[tuple[Path, Any]]:
    """The likeliest place of a new id comes first. A list's items have no place that lasts."""
    tree = _tree(outcome)
    replied = [
        (path, value)
        for path, value in leaves(tree["reply"], ("reply",))
        if all(isinstance(key, str) for key in path)
    ]
    yield from sorted(
        (p for p in replied if p[1] is not None and not is_secret_name(name_of(p[0]))),
        key=lambda pair: len(pair[0]),
    )
    yield from reversed(list(leaves(tree["path"], ("path",))))
    yield from leaves(tree["query"], ("query",))
    yield ("url",), tree["url"]


def _new_id(outcome: Outcome) -> tuple[Path, Any] | None:
    found, old = list(_candidates(outcome)), Location.of(outcome.before.url).segments
    named = (
        pair for name in _IDS for pair in found if name_of(pair[0]) == name and len(pair[0]) < 5
    )
    numbered = (
        (path, value)
        for path, value in found
        if path[0] == "path"
        and value.isdecimal()
        and isinstance(at := path[1], int)
        and old[at : at + 1] != (value,)
    )
    return next(named, None) or next(numbered, None)


async def learn_record(
    tab: PageDriver, job: Job, outcome: Outcome
) -> tuple[Template, dict[str, Path], Record]:
    """`tab` shows the answer to the demonstration."""
    if not job.examples:
        return _by_names(job, outcome)
    if len(job.examples) > 1:
        raise invalid("A write gives one record.", "Give one example: the record that was written.")
    (example,), picks = job.examples, {}
    for name, value in example.items():
        fitting = [
            p
            for p, own in _candidates(outcome)
            if value is not None and same(value, _linked(own, outcome, value), outcome.after.url)
        ]
        replied = [path for path in fitting if path[0] == "reply"]
        chosen = (
            [p for p in replied if name_of(p) == name]
            or [p for p in fitting if p not in replied]
            or replied
        )
        if chosen and (chosen[0] not in replied or len(replied) == 1 or name_of(chosen[0]) == name):
            picks[name] = chosen[0]
    fields, template = fields_of(job), Template(())
    if rest := {name: value for name, value in example.items() if name not in picks}:
        wanted = tuple(field for field in job.wanted if field.name not in picks)
        template = await _page_template(tab, replace(job, examples=(rest,), wanted=wanted), outcome)
    own = {spec.name: spec for spec in template.fields}
    return replace(template, fields=tuple(own.get(f.name, f) for f in fields)), picks, example


def _linked(value: Any, outcome: Outcome, example: Any) -> Any:
    is_path = isinstance(value, str) and value.startswith("/") and str(example).startswith("http")
    return urljoin(outcome.after.url, value) if is_path else value


async def _page_template(tab: PageDriver, job: Job, outcome: Outcome) -> Template:
    """If the record is one of a list, as a comment is, the list is learned and searched later."""
    facts = await tab.facts()
    has_value = any(
        same(v, own, "") for v in outcome.values.values() for own in job.examples[0].values()
    )
    if (
        has_value
        and job.many is not False
        and not any(same(value, facts.heading, "") for value in job.examples[0].values())
    ):
        as_list = replace(job, many=True)
        if (induced := await induce(tab, as_list)).is_complete:
            try:
                return (await verified_study(tab, as_list, induced, facts)).template
            except CommandError as error:
                if error.code != "unsupported":
                    raise
    as_one = replace(job, many=False)
    return (await verified_study(tab, as_one, await induce(tab, as_one), facts)).template


def _by_names(job: Job, outcome: Outcome) -> tuple[Template, dict[str, Path], Record]:
    usual = {"url": (("url",), mask_urls(outcome.after.url))} | (
        {"id": new} if (new := _new_id(outcome)) else {}
    )
    named = {name_of(p): (p, v) for p, v in reversed(list(_candidates(outcome))) if p[0] == "reply"}
    found = {name: (named | usual).get(name) for name in job.names or usual}
    if lost := [name for name, own in found.items() if own is None]:
        raise invalid(
            f"The site's answer has no `{lost[0]}` by that name.",
            "Stop the trace again with one of `examples`: the record as the page shows it now.",
        )
    places = {name: own for name, own in found.items() if own}
    kinds = {field.name: field.kind for field in job.wanted}
    fields = tuple(
        Field(
            name,
            kinds.get(name)
            or ("integer" if str(value).isdecimal() and str(value)[0] != "0" else "string"),
        )
        for name, (_, value) in places.items()
    )
    record = {f.name: convert(places[f.name][1], f.kind) for f in fields}
    return Template(fields), {name: path for name, (path, _) in places.items()}, record


def with_field(parameter: Parameter, record: Record) -> Parameter:
    """The field that repeats the argument shows later that a record is the one that was written."""
    own = (name for name in record if all_have([record], name, parameter, parameter.value, True))
    return replace(parameter, field=next(own, ""))


async def page_records(tab: PageDriver, recipe: Recipe) -> list[Record]:
    fields = tuple(spec for spec in recipe.template.fields if spec.is_taught)
    if not fields:
        return []
    tab.frame, template = (), replace(recipe.template, fields=fields)
    verdict = judge(template, await tab.read(template))
    return verdict.records if verdict.passes else []


def written_record(
    recipe: Recipe, outcome: Outcome, before: list[Record], after: list[Record]
) -> tuple[Record, tuple[Doubt, ...]]:
    """`before` and `after` are what the rules read on the form's page and on the answer."""
    assert recipe.write
    tree, record = _tree(outcome), _own_record(recipe, outcome, before, after)
    for spec in recipe.template.fields:
        if (path := recipe.write.picks.get(spec.name)) and (
            value := follow(tree, path)
        ) is not None:
            record[spec.name] = convert(value, spec.kind)
    record = {spec.name: record.get(spec.name) for spec in recipe.template.fields}
    doubts = (
        Doubt(
            "missing", f"It was written, but `{name}` is not plainly in the site's answer.", name, 0
        )
        for name, value in record.items()
        if value is None
    )
    return record, tuple(doubts)


def _own_record(
    recipe: Recipe, outcome: Outcome, before: list[Record], after: list[Record]
) -> Record:
    """Nothing unless it is sure to be the record of this write."""
    links = [
        p for p in recipe.parameters if after and p.field in after[0] and outcome.values.get(p.name)
    ]
    found = [
        record
        for record in after
        if all(all_have([record], p.field, p, outcome.values[p.name], True) for p in links)
    ]
    if recipe.template.records or not links:
        found = [record for record in found if outcome.has_moved or record not in before]
    if len(found) != 1 or (recipe.template.records and not links):
        return {}
    # With nothing to tie it to this write, the demonstration's own number is no new one.
    taught = {spec.name: spec.taught for spec in recipe.template.fields}
    return {
        name: value
        for name, value in found[0].items()
        if links or key_of(value) != taught[name] or not any(map(str.isdigit, str(value)))
    }
