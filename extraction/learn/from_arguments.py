"""Learns a member with parameters, and proves each by another value."""

import datetime
from collections.abc import Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from tabwright.core.errors import CommandError, Trait, has_trait, invalid
from tabwright.core.masking import mask_urls
from tabwright.core.search_urls import has_query, mark_query
from tabwright.extraction.check.arguments import all_have, is_in_address
from tabwright.extraction.check.identity import NO_NUMBER, NONSENSE
from tabwright.extraction.json_api.discovery import RenderedList, revise_feed
from tabwright.extraction.learn.binding import blanks_in, bound, check_all_found
from tabwright.extraction.learn.exploration import Exploration, TriedWay
from tabwright.extraction.learn.from_steps import unsupported
from tabwright.extraction.learn.own_form import by_own_form, controls_for, with_options
from tabwright.extraction.learn.query_steps import as_recipe_steps
from tabwright.extraction.learn.search_proof import answer_of, empty_notice, short_texts
from tabwright.extraction.read.blanks import parts_of
from tabwright.extraction.read.parameters import (
    NoSuchOption,
    option_names,
    option_of,
    taught_parameters,
)
from tabwright.extraction.read.starting_point import (
    entered,
    spellings_of,
    starting_point,
    with_argument,
)
from tabwright.messages.base import Record
from tabwright.messages.demonstration import Demonstration
from tabwright.messages.recipe import RECIPE_FORMAT, Option, Parameter, Recipe, Template
from tabwright.messages.work import Answer, Finding, Run, Sample

OPTIONS_TRIED = 4


@dataclass(frozen=True)
class _Trial:
    """A run with one argument changed, which gave other records."""

    run: Run
    answer: Answer | None
    landed: str

    @property
    def records(self) -> list[Record]:
        return self.answer.records if self.answer else []


async def from_arguments(exploration: Exploration, shown: Demonstration | None) -> Finding:
    varying = await _with_places(exploration, shown)
    steps, charset = varying.recipe.steps, varying.recipe.charset
    try:
        way = await exploration.follow(steps, charset, varying)
    except CommandError as error:
        if not has_trait(error.code, Trait.MISREAD):
            raise
        raise unsupported(f"The steps did not work in a fresh tab. {error.message}").on(
            error.debug
        ) from None
    way, trials = await _proven(exploration, way.changed(guided=bool(steps)))
    way = await _with_shortcut(exploration, way, trials)
    finding = await exploration.conclude(way, must_prove=way.run.recipe.searches_by_steps)
    if finding is None:
        raise unsupported("The steps did not give other records for another query.")
    recipe = replace(finding.recipe, empty=finding.recipe.empty or way.run.recipe.empty)
    others = [trial for trial in trials if trial.records]
    for trial in others if recipe.feed else ():
        recipe = await _with_feed_slots(exploration, recipe, trial)
    samples = [Sample(t.run.url, t.run.query, t.records, t.run.args) for t in others]
    return replace(finding, recipe=recipe, samples=(*finding.samples, *samples))


async def _with_places(exploration: Exploration, shown: Demonstration | None) -> Run:
    """A run whose recipe has the steps and the parameters, and reads nothing yet."""
    job, url = exploration.job, exploration.url
    parameters = taught_parameters(job.args, write=False)
    charset = (await exploration.open(url)).charset
    controls = await controls_for(exploration.tab, parameters)
    parameters = tuple(with_options(each, url, controls) for each in parameters)
    if shown is None:
        query = None if not job.query or has_query(url, job.query, charset) else job.query
        shown = by_own_form(url, parameters, controls, query, charset)
    shown = replace(shown, steps=as_recipe_steps(shown, job.query, charset))
    binding, blanks = bound(url, shown, parameters, charset)
    check_all_found(binding, blanks, "any step")
    recipe = Recipe(
        RECIPE_FORMAT,
        "render",
        Template(()),
        url,
        charset=charset,
        steps=tuple(binding.steps),
        parameters=tuple(binding.parameters.values()),
        blanks=blanks,
    )
    return Run(job.session, recipe, url, args={each.name: each.value for each in parameters})


async def _proven(exploration: Exploration, way: TriedWay) -> tuple[TriedWay, list[_Trial]]:
    """The way, with what shows for each parameter that the site takes it."""
    tab, run, taught = exploration.tab, way.run, way.study.answer
    stated = (await tab.read(run.recipe.template, spellings=spellings_of(run))).stated
    usual, empty = {*way.history.passing, *await short_texts(tab)}, ""
    parameters, trials, dependent = [], [], set[str]()
    for parameter in run.recipe.parameters:
        trial = await _other_records(exploration, run, taught, parameter, dependent)
        if trial.records:
            usual.update(await short_texts(tab))
        elif run.recipe.template.records and NONSENSE in trial.run.args.values():
            empty = empty or await empty_notice(tab, usual)
        is_cut = any(step.partly and step.argument == parameter.name for step in run.recipe.steps)
        is_stated = parameter.name in stated and parameter.kind != "boolean" and not is_cut
        if trial.answer and trial.records:
            is_stated = is_stated and parameter.name in (trial.answer.stated or ())
        parameter = replace(
            _with_field(parameter, taught, trial),
            other=trial.run.args[parameter.name],
            stated=is_stated,
            kept=is_in_address(run, parameter.name, taught.url),
        )
        parameters.append(parameter)
        trials.append(trial)
    # Options that follow from another argument are no fixed list.
    final = (replace(p, options=(), chooser="") if p.name in dependent else p for p in parameters)
    return way.changed(parameters=tuple(final), empty=empty), trials


async def _other_records(
    exploration: Exploration, run: Run, taught: Answer, parameter: Parameter, dependent: set[str]
) -> _Trial:
    """Adds to `dependent` each other parameter whose taught option is gone for the new value."""
    tab, found = exploration.tab, None
    for value in _other_values(parameter):
        trial = with_argument(run, parameter.name, value)
        try:
            given = await answer_of(tab, trial)
        except CommandError as error:
            if not isinstance(error, NoSuchOption):
                raise
            dependent |= {error.name} - {parameter.name}
            given = None
        answer = given if isinstance(given, Answer) else None
        if answer and answer.records == taught.records:
            continue
        found = _Trial(trial, answer, (await tab.where()).url)
        if found.records or not parameter.options:
            break
    if found is None:
        raise invalid(
            f"The site gives the same records whatever `{parameter.name}` is.",
            "Check in a browser that it has an effect, on the fields that the examples have.",
        )
    return found


def _other_values(parameter: Parameter) -> Iterator[str]:
    value = parameter.value
    if parameter.options:
        own = option_of(parameter, value)
        others = [n for n in option_names(parameter) if option_of(parameter, n) not in (own, None)]
        # "All" comes last, as it shows nothing of where a value goes.
        others.sort(key=lambda name: not (option_of(parameter, name) or Option("")).value)
        yield from others[:OPTIONS_TRIED]
    elif parameter.kind == "boolean":
        yield "false" if value == "true" else "true"
    elif parameter.kind == "date":
        day = datetime.date.fromisoformat(value)
        yield from (str(day + datetime.timedelta(days)) for days in (1, -40, 4000, -4000))
    elif value.replace(".", "", 1).isdecimal():
        yield from (
            str(number) for number in (int(float(value)) + 1, 1, NO_NUMBER) if str(number) != value
        )
    else:
        yield NONSENSE


def _with_field(parameter: Parameter, taught: Answer, trial: _Trial) -> Parameter:
    other = trial.run.args[parameter.name]
    option = option_of(parameter, other)
    # The records of "All" have every value.
    checked = [] if option and not option.value else trial.records
    for wholly in (True, False):
        for field in taught.records[0] if taught.records else ():
            if all_have(taught.records, field, parameter, parameter.value, wholly) and all_have(
                checked, field, parameter, other, wholly
            ):
                return replace(parameter, field=field, is_field=wholly)
    return parameter


async def _with_shortcut(exploration: Exploration, way: TriedWay, trials: list[_Trial]) -> TriedWay:
    """If for every value the steps only led to an address that has it, that is opened instead."""
    run, recipe, taught = way.run, way.run.recipe, way.study.answer
    landed = taught.url
    if recipe.blanks or not recipe.steps or landed == run.url or mask_urls(landed) != landed:
        return way
    # With no list of options, only the page can say that a value is none of them.
    chosen = {step.argument for step in recipe.steps if step.among or step.action == "select"}
    if any(
        step.row or step.first or (step.among and step.is_query) for step in recipe.steps
    ) or any(each.name in chosen and not each.options for each in recipe.parameters):
        return way
    address = (
        mark_query(landed, run.query, recipe.charset)
        if recipe.searches_by_steps and run.query
        else landed
    )
    try:
        blanks, spelt = blanks_in(landed, recipe.parameters, recipe.charset)
    except CommandError:
        return way
    if not address or len(spelt) < len(recipe.parameters):
        return way
    direct = replace(
        recipe, shortcut=address, shortcut_blanks=blanks, parameters=tuple(spelt.values())
    )
    for trial in trials:
        expected = starting_point(replace(trial.run, recipe=direct))[0]
        if dict(parts_of(expected)) != dict(parts_of(trial.landed)):
            return way
    again = await answer_of(exploration.tab, replace(run, recipe=direct))
    if not isinstance(again, Answer) or again.records != taught.records:
        return way
    return TriedWay(replace(run, recipe=direct), way.study, way.history)


async def _with_feed_slots(exploration: Exploration, recipe: Recipe, trial: _Trial) -> Recipe:
    """The page's request for another value shows where in it the value goes."""
    run = replace(trial.run, recipe=replace(recipe, url=exploration.url))
    answer = await answer_of(exploration.tab, run)
    if not (recipe.feed and isinstance(answer, Answer)):
        return recipe
    shown = RenderedList(starting_point(run)[0], run.query, answer.records, entered=entered(run))
    return replace(
        recipe, feed=await revise_feed(exploration.tab, recipe.feed, recipe.template, shown)
    )
