"""Works out the steps that put arguments into a page's own form, with no demonstration."""

from collections.abc import Sequence

from msgspec.structs import replace

from tabwright.core.errors import invalid
from tabwright.extraction.driver import PageDriver
from tabwright.extraction.learn.binding import blanks_in, name_fit, with_control
from tabwright.extraction.navigate.steps import Control
from tabwright.extraction.read.blanks import parts_of
from tabwright.extraction.read.parameters import is_same_text, no_such_option, options_named
from tabwright.messages.base import Value
from tabwright.messages.demonstration import ControlDetails, Demonstration
from tabwright.messages.recipe import Parameter, Step


class PageControl(Value, frozen=True):
    control: Control
    details: ControlDetails
    button: Control | None
    """The one that applies its value."""


async def controls_for(tab: PageDriver, parameters: Sequence[Parameter]) -> list[PageControl]:
    values = [parameter.value for parameter in parameters]
    return await tab.invoke("navigate/own_form.js", "controlsFor", values, list[PageControl])


def with_options(parameter: Parameter, url: str, controls: list[PageControl]) -> Parameter:
    """For a value that a control of the page has put into its address."""
    query = {key: text for key, text in parts_of(url) if isinstance(key, str)}
    own = [
        each.details
        for each in controls
        if each.details.key in query
        and (
            any(
                o.value == query[each.details.key]
                for o in options_named(each.details.options, parameter.value)
            )
            or (each.details.kind == "text" and query[each.details.key] == parameter.value)
        )
    ]
    best = max(
        own, key=lambda details: name_fit(parameter, details.key, details.hints), default=None
    )
    return with_control(parameter, best) if best else parameter


def by_own_form(
    url: str,
    parameters: Sequence[Parameter],
    controls: list[PageControl],
    query: str | None,
    charset: str,
) -> Demonstration:
    """For the parameters that the address lacks, and for a `query` that it lacks."""
    placed = blanks_in(url, parameters, charset)[1]
    rest, free = [each for each in parameters if each.name not in placed], list(controls)
    entries: list[tuple[Step, PageControl]] = []
    if query and (
        box := next((c for c in free if c.control.asks and c.details.kind == "text"), None)
    ):
        entries.append((box.control.step("fill", query), box))
        free.remove(box)
    # The surest choice is made first, so that a vague name takes no other's control.
    while rest:
        rest.remove(own := max(rest, key=lambda each: max(_fits(each, free), default=0)))
        free.remove(chosen := _control_for(own, free, is_last=not rest))
        entries.append((_step(own, chosen), chosen))
    entries.sort(key=lambda entry: controls.index(entry[1]))  # a list may depend on an earlier one
    taken: list[tuple[Step, ControlDetails]] = []
    # A link leaves the page, so it comes after the forms have been sent.
    forms = [entry for entry in entries if entry[0].action != "click"]
    for button in dict.fromkeys(control.button for _, control in forms):
        own_entries = [(step, each.details) for step, each in forms if each.button == button]
        typed = [step for step, _ in own_entries if step.action == "fill"]
        last = (
            [button.step("click")]
            if button
            else [replace(s, action="press", text="Enter") for s in typed[-1:]]
        )
        taken += [*own_entries, *((step, ControlDetails()) for step in last)]
    taken += [(step, each.details) for step, each in entries if step.action == "click"]
    return Demonstration(url, tuple(step for step, _ in taken), tuple(own for _, own in taken))


def _fits(parameter: Parameter, controls: list[PageControl]) -> list[int]:
    """How surely each control is the parameter's. Zero if nothing says so."""

    def fit(own: ControlDetails) -> int:
        named, value = 2 * name_fit(parameter, own.key, own.hints), parameter.value
        if parameter.kind == "boolean" or own.kind == "checkbox":
            return named * (parameter.kind == "boolean" and own.kind == "checkbox")
        if own.kind == "text":
            return named + is_same_text(own.value, value)
        if own.options:
            return 3 + named if options_named(own.options, value) else 0
        return 1 + named if is_same_text(own.label, value) else 0

    return [fit(each.details) for each in controls]


def _control_for(parameter: Parameter, free: list[PageControl], is_last: bool) -> PageControl:
    fits = _fits(parameter, free)
    best = [each for each, fit in zip(free, fits, strict=True) if fit and fit == max(fits)]
    if not best and is_last and parameter.kind != "boolean":
        named = [
            e.details
            for e in free
            if e.details.options and name_fit(parameter, e.details.key, e.details.hints)
        ]
        if named:
            raise no_such_option(
                parameter.name, parameter.value, (o.label for o in named[0].options)
            )
        best = [each for each in free if each.details.kind == "text"]
    if len({each.details.key or each.control.selector for each in best}) != 1:
        names = ", ".join(dict.fromkeys(filter(None, (e.details.key for e in best or free))))
        problem = (
            "could go into several controls" if best else "is in neither the address nor a control"
        )
        raise invalid(
            f"The value of `{parameter.name}` {problem} of the page.",
            f"Name it as the page does ({names or 'it has none'}), or demonstrate the steps.",
        )
    return best[0]


def _step(parameter: Parameter, chosen: PageControl) -> Step:
    match chosen.details.kind:
        case "text":
            return chosen.control.step("fill", parameter.value)
        case "select":
            option = options_named(chosen.details.options, parameter.value)[0]
            return chosen.control.step("select", option.value or "")
        case "checkbox":
            return chosen.control.step("check" if parameter.value == "true" else "uncheck")
    return chosen.control.step("check" if chosen.details.kind == "radio" else "click")
