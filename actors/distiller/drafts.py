"""Turns one explored page into the draft of a member for all pages of its kind."""

from msgspec.structs import replace

from tabwright.core.masking import mask_urls
from tabwright.core.url_patterns import Location
from tabwright.extraction.learn.exploration import with_parameters_of
from tabwright.extraction.read.blanks import pattern_of
from tabwright.extraction.read.votes import is_sturdy
from tabwright.messages.job import Job
from tabwright.messages.member import Draft
from tabwright.messages.recipe import Field, Recipe, Records
from tabwright.messages.work import Finding, SaveRepair

KEYWORD_LIMIT = 200
VARIANTS_KEPT = 3


def next_version(old: Recipe, new: Recipe, still_works: bool) -> Recipe | None:
    """The new recipe as the next version of the old, or None if that would lose fields."""
    if new.write or new.parameters:
        names = [sorted(spec.name for spec in each.template.fields) for each in (old, new)]
        return new if names[0] == names[1] and bool(old.write) == bool(new.write) else None
    if old.write:
        return None
    if old.steps != new.steps and (old.guided or new.guided):
        return None
    if not (new.query_parameter or new.steps):
        new = replace(
            new,
            query_parameter=old.query_parameter,
            empty=old.empty,
            missing=old.missing or new.missing,
        )
    if old.parameters:
        new = with_parameters_of(old, new)
    relearned = {spec.name: spec for spec in new.template.fields if spec.is_taught}
    if any(spec.is_taught and spec.name not in relearned for spec in old.template.fields):
        if not still_works or _rows_of(old) != _rows_of(new):
            return None
        if (old.route, new.route) != ("fetch", "fetch"):
            new = replace(new, route="render", feed=None)
    fields = {spec.name: spec for spec in old.template.fields} | relearned
    return replace(new, template=replace(new.template, fields=tuple(fields.values())))


def _rows_of(recipe: Recipe) -> Records | None:
    records = recipe.template.records
    return records and replace(records, survey=None)


def _with_losses(spec: Field, old: Field) -> Field:
    if spec.items and old.items:
        known = {each.name: each for each in old.items.fields}
        fields = tuple(_with_losses(each, known[each.name]) for each in spec.items.fields)
        spec = replace(spec, items=replace(spec.items, fields=fields))
    return replace(spec, lost=not spec.is_taught and (old.is_taught or old.lost))


def repaired(repair: SaveRepair, new: Recipe) -> Draft:
    old, witness = repair.old.recipe, repair.witness
    known = {spec.name: spec for spec in old.template.fields}
    fields = []
    for spec in new.template.fields:
        old_spec = known[spec.name]
        if spec.items and old_spec.items:
            fields.append(_with_losses(spec, old_spec))
        elif spec.rules or not (old_spec.rules or old_spec.lost):
            fields.append(spec)
        else:  # keep the sturdy rules of a field that the witness lacks: they were not tested
            is_untested = all(record.get(spec.name) is None for record in witness.records)
            rules = tuple(filter(is_sturdy, old_spec.rules)) if is_untested else ()
            fields.append(replace(old_spec, rules=rules, lost=not rules))
    new = replace(
        new,
        template=replace(new.template, fields=tuple(fields)),
        guessed=old.guessed,
        query_parameter=new.query_parameter or ("" if new.steps else old.query_parameter),
    )
    result = draft(repair.job, repair.finding, new)
    if repair.witness_state == "stands":
        variants = (new, *old.variants)[:VARIANTS_KEPT]
        widened = replace(old, format=new.format, variants=variants)
        return replace(result, recipe=widened, witnesses=(witness,))
    if repair.witness_state == "gone":  # perhaps only the witness's page is gone, not its layout
        variants = (replace(old, variants=()), *old.variants)[:VARIANTS_KEPT]
        result = replace(result, recipe=replace(new, variants=variants))
    return result


def draft(job: Job, finding: Finding, recipe: Recipe) -> Draft:
    location, sample = Location.of(recipe.url), finding.samples[0]
    text = " ".join(mask_urls(job.text).split())
    phrase = text.casefold() if len(text) <= KEYWORD_LIMIT else ""
    return Draft(
        pattern=pattern_of(recipe),
        keywords=tuple(dict.fromkeys(filter(None, (location.host, _site_name(location), phrase)))),
        description=text[:KEYWORD_LIMIT],
        recipe=recipe,
        witnesses=()
        if recipe.write
        else (finding.answer.witness(sample.url, sample.query, sample.args),),
    )


def _site_name(location: Location) -> str:
    """`arxiv` for `export.arxiv.org`."""
    name = location.domain.partition(".")[0]
    return name if len(name) > 2 else ""
