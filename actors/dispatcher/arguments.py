"""A request's arguments: puts them into a run, and checks that the site took each."""

from msgspec.structs import replace

from tabwright.actors.dispatcher.call_context import CallContext
from tabwright.actors.dispatcher.variant_runs import run_any_layout
from tabwright.core.errors import CommandError, Trait, has_trait
from tabwright.core.url_patterns import Location
from tabwright.extraction.check.arguments import all_have, is_in_address
from tabwright.extraction.check.identity import NONSENSE
from tabwright.extraction.read.blanks import filled_address, parts_of
from tabwright.extraction.read.parameters import (
    checked_arguments,
    no_such_option,
    option_names,
    option_of,
    options_named,
    site_value,
    with_defaults,
)
from tabwright.extraction.read.starting_point import with_argument
from tabwright.messages.doubt import Doubt
from tabwright.messages.job import Job
from tabwright.messages.library import Amend, Match
from tabwright.messages.recipe import Parameter
from tabwright.messages.work import Answer, ListOptions, Run


async def with_arguments(call: CallContext, job: Job, match: Match, run: Run) -> Run:
    """A request that names a page and has no `args` is for that page as it is."""
    recipe = run.recipe
    if not recipe.parameters or (job.url and not (job.args or job.member)):
        return run
    given = checked_arguments(match.member.name or match.member.id, recipe, job.args)
    places = dict(parts_of(job.url or ""))
    # What the caller's own address says comes before a taught value.
    in_address = {n for blank in recipe.blanks if blank.at in places for n in blank.names}
    in_address -= recipe.step_arguments | given.keys()
    args = {n: value for n, value in with_defaults(recipe, given).items() if n not in in_address}
    for parameter in recipe.parameters:
        if parameter.options and parameter.name in args:
            run = await _with_options(call, match, replace(run, args=args), parameter)
    url = filled_address(run.url, run.recipe, recipe.blanks, args)
    return replace(run, url=url, args=args)


async def _with_options(call: CallContext, match: Match, run: Run, parameter: Parameter) -> Run:
    """The page is asked for its options, if it may have others than those that were taught."""
    recipe, name, value = run.recipe, parameter.name, run.args[parameter.name]
    is_taught_page = Location.of(run.url) == Location.of(recipe.url)
    option, by_steps = option_of(parameter, value), name in recipe.step_arguments
    if option and (is_taught_page or by_steps or option.value == option.label):
        return run
    if by_steps and (recipe.write or not is_taught_page):  # the step itself looks
        return run
    earlier = {
        each.name: run.args[each.name]
        for each in recipe.parameters
        if each.name in run.args and (not each.options or option_of(each, run.args[each.name]))
    }
    earlier.pop(name, None)
    look = replace(run, recipe=replace(recipe, shortcut=""), args=earlier)
    options = await call.ask("runner", ListOptions(look, name)) or parameter.options
    now = replace(parameter, options=options)
    parameters = tuple(now if each.name == name else each for each in recipe.parameters)
    recipe = replace(recipe, parameters=parameters)
    if is_taught_page and options != parameter.options and not match.member.pinned:
        await call.ask(
            "registry", Amend(match.member.id, match.member.version, recipe, match.digest)
        )
    if len(found := options_named(options, value, now.by_value)) != 1:
        raise no_such_option(name, value, option_names(now), len(found))
    return replace(run, recipe=recipe)


async def argument_doubts(call: CallContext, job: Job, run: Run, answer: Answer) -> list[Doubt]:
    """Raises if the records are plainly not those that an argument asks for."""
    doubts = []
    for parameter in run.recipe.parameters if answer.records else ():
        if parameter.name in run.args and (
            why := await _suspicion(call, job, run, answer, parameter)
        ):
            doubts.append(
                Doubt("argument_ignored", f"The site may have ignored `{parameter.name}`: {why}.")
            )
    return doubts


async def _suspicion(
    call: CallContext, job: Job, run: Run, answer: Answer, parameter: Parameter
) -> str | None:
    value, field = run.args[parameter.name], parameter.field
    option = option_of(parameter, value)
    is_open = not (option.value if option else value)  # "All", or a blank: it filters nothing
    if (
        field
        and not is_open
        and all_have(answer.records, field, parameter, value, parameter.is_field)
    ):
        return None
    is_stated = answer.stated is not None and parameter.name in answer.stated
    if parameter.kept and not is_stated and not is_in_address(run, parameter.name, answer.url):
        raise _ignored(parameter, "it was dropped from the address", answer)
    is_refuted = parameter.is_field and not is_open
    if await _has_no_effect(call, job, run, answer, parameter):
        why = "other values of it give the same records"
    elif (
        not (is_open or is_stated or option)
        and parameter.name
        not in run.recipe.step_arguments - {n for b in run.recipe.shortcut_blanks for n in b.names}
        and value != NONSENSE
        and (is_refuted or parameter.other == NONSENSE)
        and await _gives_the_same(call, job, with_argument(run, parameter.name, NONSENSE), answer)
    ):
        why = "nonsense in its place gives the same records"
    elif is_refuted:
        return f"not every record has that value in `{field}`"
    elif parameter.stated and answer.stated is not None and not (is_stated or is_open):
        return "the page does not repeat its value, as it used to"
    else:
        return None
    if is_refuted:
        raise _ignored(parameter, f"the records have another `{field}`, and {why}", answer)
    return why


async def _has_no_effect(
    call: CallContext, job: Job, run: Run, answer: Answer, parameter: Parameter
) -> bool:
    """Whether the values that gave different records when it was taught now both give these."""
    own = site_value(parameter, run.args[parameter.name])
    known = (v for v in (parameter.value, parameter.other) if v is not None)
    others = [value for value in known if site_value(parameter, value) != own]
    for value in others:
        if not await _gives_the_same(call, job, with_argument(run, parameter.name, value), answer):
            return False
    return bool(others)


async def _gives_the_same(call: CallContext, job: Job, run: Run, answer: Answer) -> bool:
    try:
        other = await run_any_layout(
            call, job, replace(run, limit=None, witness=False, is_probe=True)
        )
    except CommandError as error:
        # Any refusal shows that the site has looked at the value.
        if not has_trait(error.code, Trait.DEAD_END) and error.code not in (
            "network",
            "invalid_request",
        ):
            raise
        return False
    if not isinstance(other, Answer) or not other.records or other.total != answer.total:
        return False
    return other.records == answer.records[: len(other.records) if run.limit else None]


def _ignored(parameter: Parameter, why: str, answer: Answer) -> CommandError:
    return CommandError(
        "not_found",
        f"The site ignored `{parameter.name}`: {why}.",
        "Check in a browser that the site knows this value. If it has changed, teach it again.",
        answer.debug,
    )
