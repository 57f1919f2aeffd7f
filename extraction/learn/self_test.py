"""Tries a recipe before it is saved, and chooses the cheapest route that passes."""

from collections.abc import Awaitable, Callable
from itertools import compress

from msgspec.structs import replace

from tabwright.core.errors import CommandError, Trait, has_trait
from tabwright.extraction.check.answer import check_answer
from tabwright.extraction.check.cheap_routes import page_key, with_agreement
from tabwright.extraction.check.identity import (
    id_in,
    missing_address,
    missing_page,
    taught_page_as_missing,
)
from tabwright.extraction.learn.siblings import at_no_cost
from tabwright.extraction.navigate.known_paging import with_unseen_more
from tabwright.extraction.page import OpenPage
from tabwright.extraction.read.options import key_of, typed
from tabwright.extraction.read.rows import with_rules_that_held
from tabwright.extraction.replay import Replay
from tabwright.extraction.values.comparison import shows
from tabwright.extraction.values.types import convert, plain_kind
from tabwright.messages.recipe import Field, Recipe, Template
from tabwright.messages.work import Answer, Finding, Proof, Run, Sample

PLACEHOLDERS_KEPT = 30


async def self_test(open_page: OpenPage, run: Run) -> Proof:
    """Run the recipe by its own route, with no fallback."""
    template, route = run.recipe.template, run.recipe.route
    replay = Replay(open_page, run, lambda _pages, _records: None, audit_seconds=0)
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
                for rule, texts in zip(spec.rules, row[index], strict=True)
                for text in texts
                if (value := typed(spec, rule, text)) is not None
            }
        )
        for index, spec in enumerate(template.fields)
    }
    try:
        answer = check_answer(run, verdict)
    except CommandError as error:
        if route == "render" and not has_trait(error.code, Trait.MISREAD):
            raise
        heading = verdict.sheet.facts.names if has_trait(error.code, Trait.MISREAD) else ""
        return Proof(None, error.message, template, readings, heading)
    landmarks = tuple(compress(template.landmarks, verdict.sheet.landmarks))
    held = replace(with_rules_that_held(template, verdict.rows), landmarks=landmarks)
    return Proof(answer, "", held, readings)


Test = Callable[[Recipe, Sample], Awaitable[Proof]]


async def proven(finding: Finding, test: Test) -> Recipe:
    """The recipe as it is to be saved."""
    # A playbook describes a run that has just worked, and a write is never tried out.
    if finding.recipe.route in ("model", "write"):
        return finding.recipe
    recipe = await _with_missing_page(await _cheapest_route(finding, test), finding, test)
    for url in finding.siblings:
        with at_no_cost():
            answer = (await test(recipe, Sample(url, None, []))).answer
            if answer and answer.refined:
                recipe = replace(recipe, template=answer.refined)
    return recipe


async def _with_missing_page(recipe: Recipe, finding: Finding, test: Test) -> Recipe:
    """Ask once for a page that does not exist. A site may answer with records all the same."""
    (url, query), many = (
        (finding.samples[0].url, finding.samples[0].query),
        bool(recipe.template.records),
    )
    if query or recipe.steps or not (address := missing_address(url, many)):
        return recipe
    trial = replace(recipe, route="render", feed=None) if recipe.feed else recipe
    try:
        proof = await test(trial, Sample(address, None, []))
    except CommandError as error:
        if has_trait(error.code, Trait.BROWSER_GONE):
            raise
        return recipe
    records = proof.answer.records if proof.answer else []
    if not (heading := proof.answer.heading if proof.answer else proof.heading):
        return recipe
    if (heading, records) == (finding.answer.heading, finding.answer.records):
        return replace(recipe, missing=taught_page_as_missing(heading, records))
    asked, own = id_in(address, many), id_in(url, many)
    return replace(recipe, missing=missing_page(heading, records, asked, finding.answer, own))


def _earned(recipe: Recipe, finding: Finding, proofs: list[Proof]) -> Recipe:
    for sample, proof in zip(finding.samples, proofs, strict=True):
        page = page_key(Run("", recipe, sample.url, sample.query, args=sample.args))
        marks = proof.answer.marks if proof.answer else ()
        recipe = replace(recipe, earned=with_agreement(recipe.earned, page, marks))
    return with_unseen_more(recipe, proofs[0].answer or finding.answer, finding.answer)


async def _cheapest_route(finding: Finding, test: Test) -> Recipe:
    """The recipe with the cheapest route that gives what the rendered page gave."""
    recipe, first = finding.recipe, finding.samples[0]
    is_taught_by_all = not any(sample.query for sample in finding.samples)

    async def gives_every_sample(trial: Recipe) -> tuple[bool, list[Proof]]:
        proofs, ahead = [], trial.feed and trial.feed.ahead
        for sample in finding.samples:
            proofs.append(proof := await test(trial, sample))
            records = proof.answer.records if proof.answer else []
            if records[: len(sample.records) if ahead else None] != sample.records:
                return False, proofs
        return True, proofs

    unrendered = None
    # Fetching comes before the feed: if the HTML has the records, the JSON may not be their source.
    if not (recipe.template.frame or recipe.template.shadows):
        by_fetch = replace(recipe, route="fetch", feed=None)
        same, proofs = await gives_every_sample(by_fetch)
        unrendered = proofs[0]
        if same and not (recipe.feed and recipe.feed.ahead):
            held = _held(recipe.template, proofs if is_taught_by_all else proofs[:1])
            return _earned(replace(by_fetch, template=held), finding, proofs)
    recipe = replace(recipe, template=_with_placeholders(finding, unrendered))
    if recipe.feed:
        same, proofs = await gives_every_sample(by_feed := replace(recipe, route="json"))
        if same:
            return _earned(by_feed, finding, proofs)
    recipe = replace(recipe, feed=None)
    try:
        proof = await test(recipe, first)
    except CommandError as error:
        if error.code != "site_changed":
            raise
        proof = Proof(None, error.message, recipe.template, {})
    # A live list differs from one visit to the next, so only the examples must recur.
    if not proof.answer or not shows(proof.answer.records, finding.examples, proof.answer.url):
        raise CommandError(
            "unsupported",
            f"A second visit did not give the examples again. {proof.problem}".strip(),
            "Teach with values that stay the same from one visit to the next.",
            finding.answer.debug,
        )
    others = [await test(recipe, sample) for sample in finding.samples[1:] if is_taught_by_all]
    return replace(recipe, template=_held(recipe.template, [proof, *others]))


def _held(template: Template, proofs: list[Proof]) -> Template:
    """The first proof's template, with the rules that held in any."""
    fields = _held_fields(template.fields, [proof.template.fields for proof in proofs])
    return replace(proofs[0].template, fields=fields)


def _held_fields(fields: tuple[Field, ...], held: list[tuple[Field, ...]]) -> tuple[Field, ...]:
    kept = []
    for spec, *others in zip(fields, *held, strict=True):
        rules = tuple(rule for rule in spec.rules if any(rule in own.rules for own in others))
        inner = [own.items.fields for own in others if own.items]
        items = spec.items and replace(spec.items, fields=_held_fields(spec.items.fields, inner))
        kept.append(replace(spec, rules=rules, items=items))
    return tuple(kept)


def _with_placeholders(finding: Finding, unrendered: Proof | None) -> Template:
    """Record each field's text from before scripts fill it in, so that it is never returned."""
    template, readings, fields = (
        finding.recipe.template,
        unrendered.readings if unrendered else {},
        [],
    )
    for spec in template.fields:
        real = {key_of(record[spec.name]) for record in finding.answer.records}
        early = [key for key in readings.get(spec.name, ()) if key not in real]
        # Many different values are other records, not a placeholder.
        keep = not spec.is_list and len(early) <= (1 if template.records else 3)
        replaced = [
            convert(text, plain_kind(spec.kind))
            for text in finding.history.passing[:PLACEHOLDERS_KEPT]
        ]
        transient = {key_of(value) for value in replaced if value is not None} - real
        fields.append(
            replace(spec, placeholders=tuple(sorted(transient.union(early if keep else ()))))
        )
    return replace(template, fields=tuple(fields))
