"""Finds where each taught argument went: into which steps, and which parts of the address."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, TypeVar

from msgspec.structs import replace

from tabwright.core.errors import CommandError, invalid
from tabwright.core.field_text import letters, words
from tabwright.extraction.read.blanks import parts_of
from tabwright.extraction.read.parameters import is_same_text, options_named, site_value
from tabwright.messages.demonstration import ControlDetails, Demonstration
from tabwright.messages.recipe import Blank, Parameter, Row, Step

T = TypeVar("T")

_SPELLINGS: tuple[Literal["", "lower", "upper", "slug"], ...] = ("", "lower", "upper", "slug")


def name_fit(parameter: Parameter, key: str, hints: str = "") -> int:
    """2 if a control or a key of an address has the parameter's name, 1 if it has its words."""
    if letters(parameter.name) == letters(key):
        return 2

    def split(text: str) -> list[str]:
        return words(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text))

    own, known = split(parameter.name), split(f"{key} {hints}")
    is_within = len(whole := "".join(own)) > 3 or not whole.isascii()
    return int(set(own) <= set(known) or (is_within and whole in "".join(known)))


def best_named(parameter: Parameter, fits: dict[T, int], where: str) -> list[T]:
    """Of the places that have a parameter's value: the only one, or those that have its name."""
    if len(fits) > 1 and not max(fits.values()):
        raise invalid(
            f"The value of `{parameter.name}` is in {len(fits)} {where}, and may be any.",
            "Teach with a value that nothing else has, or name the argument as the site does.",
        )
    return [place for place, fit in fits.items() if fit or len(fits) == 1]


def shared_place(one: str, other: str) -> CommandError:
    return invalid(
        f"`{one}` and `{other}` have the same value, and cannot be told apart.",
        "Teach with different values, or name the arguments as the site does.",
    )


def with_control(parameter: Parameter, details: ControlDetails) -> Parameter:
    """With its control's label, and its options if the value is one of them."""
    label = details.label if details.kind in ("text", "select", "checkbox") else ""
    parameter = replace(parameter, label=parameter.label or label, secret=details.secret)
    if found := options_named(details.options, parameter.value):
        by_value = not is_same_text(found[0].label, parameter.value)
        return replace(parameter, options=details.options, by_value=by_value, chooser=details.peers)
    return parameter


@dataclass
class Binding:
    """The steps and parameters so far."""

    steps: list[Step]
    details: Sequence[ControlDetails]
    parameters: dict[str, Parameter]

    @property
    def unbound(self) -> list[Parameter]:
        used = {name for step in self.steps for name in step.arguments}
        return [each for each in self.parameters.values() if each.name not in used]

    def bind_entries(self) -> None:
        """To the steps that type or choose the value. The best-named claim comes first."""
        claims: list[tuple[int, int, Parameter]] = []
        for parameter in self.parameters.values():
            fits = {
                at: name_fit(parameter, own.key, own.hints)
                for at, (step, own) in enumerate(zip(self.steps, self.details, strict=True))
                if not (step.is_query or step.first)
                and _enters(step, own, parameter, self._is_typed(parameter, at))
            }
            # A password is not seen, so any argument that is nowhere else may be it.
            fits = {at: fit for at, fit in fits.items() if not self.details[at].secret} or fits
            claims += [(fits[at], at, parameter) for at in best_named(parameter, fits, "steps")]
        best: dict[int, int] = {}
        for fit, at, parameter in sorted(claims, key=lambda claim: -claim[0]):
            if best.setdefault(at, fit) == fit:
                self._bind(at, parameter)

    def bind_choices(self, placed: set[str]) -> None:
        """To the suggestion or row that has the value. `placed` are found in the address."""
        for at, (step, own) in enumerate(zip(self.steps, self.details, strict=True)):
            free = [p for p in self.parameters.values() if p.kind != "boolean" and not p.secret]
            if step.among or step.first:
                continue
            if step.action == "click" and not step.argument and own.peers:
                self._bind_suggestion(at, free, placed)
            if self.steps[at].among or not own.row:
                continue
            cells = (
                (parameter, cell)
                for parameter in free
                for cell, text in reversed(own.row.cells)
                if is_same_text(text, parameter.value) and parameter.name != step.argument
                if not any(later.argument == parameter.name for later in self.steps[at:])
            )
            if found := next(cells, None):
                row = Row(found[0].name, own.row.selector, found[1])
                # A name that is made of the row's own text is another in each row.
                is_own = any(
                    letters(text) and letters(text) in letters(step.name)
                    for _, text in own.row.cells
                )
                self.steps[at] = replace(
                    step, selector=own.row.control, name="" if is_own else step.name, row=row
                )

    def _bind_suggestion(self, at: int, free: list[Parameter], placed: set[str]) -> None:
        label, before = self.details[at].label, self.steps[:at]
        typed = next((n for n in range(at - 1, -1, -1) if before[n].action == "fill"), None)
        for parameter in free:
            is_typed = typed is not None and before[typed].argument == parameter.name
            # What is typed to get suggestions is often only the start of the value.
            start = before[typed].text if typed is not None and not before[typed].argument else ""
            is_begun = bool(letters(start)) and letters(parameter.value).startswith(letters(start))
            if is_same_text(label, parameter.value):
                partly = is_typed or is_begun
                if not (partly or parameter.name in placed):
                    continue
            elif f" {' '.join(words(parameter.value))} " in f" {' '.join(words(label))} " and (
                (is_typed and typed == at - 1)
                or is_begun
                or (
                    parameter in self.unbound
                    and parameter.name not in placed
                    and not self._in_row(at, parameter)
                )
            ):
                partly = True
            else:
                continue
            if is_begun and typed is not None:
                self.steps[typed] = replace(
                    before[typed], argument=parameter.name, text="", partly=True
                )
            self._bind(at, parameter)
            self.steps[at] = replace(self.steps[at], partly=partly)
            return

    def _in_row(self, at: int, parameter: Parameter) -> bool:
        row = self.details[at].row
        return any(is_same_text(text, parameter.value) for _, text in (row.cells if row else ()))

    def _is_typed(self, parameter: Parameter, at: int) -> bool:
        """Whether a step before this one types the value, or its start."""
        value = letters(parameter.value)
        return any(
            step.action == "fill"
            and not step.is_query
            and letters(step.text)
            and value.startswith(letters(step.text))
            for step in self.steps[max(at - 2, 0) : at]
        )

    def _bind(self, at: int, parameter: Parameter) -> None:
        step, own = self.steps[at], self.details[at]
        if step.argument:
            raise shared_place(step.argument, parameter.name)
        # A box keeps the taught truth, as that says which of the two values ticks it.
        text = parameter.value if own.kind == "checkbox" and parameter.kind == "boolean" else ""
        step = replace(step, argument=parameter.name, text=text)
        if step.action in ("click", "check") and not text:
            step = replace(step, selector=own.peers, name="", among=True)
        self.steps[at] = step
        self.parameters[parameter.name] = with_control(self.parameters[parameter.name], own)


def _enters(step: Step, own: ControlDetails, parameter: Parameter, is_typed: bool) -> bool:
    value = parameter.value
    if parameter.kind == "boolean":
        return own.kind == "checkbox" and step.action in ("check", "uncheck")
    match step.action:
        case "fill":
            return own.secret or is_same_text(step.text, value)
        case "select":
            chosen = options_named(own.options, step.text, by_value=True)
            return is_same_text(step.text, value) or any(
                o in chosen for o in options_named(own.options, value)
            )
        case "click" | "check" if own.peers and not (is_typed and not own.options):
            return is_same_text(own.label, value) or (bool(own.options) and own.value == value)
    return False


def blanks_in(
    url: str,
    parameters: Sequence[Parameter],
    charset: str,
    only_named: frozenset[str] = frozenset(),
) -> tuple[tuple[Blank, ...], dict[str, Parameter]]:
    """The blanks for those parameters that the address has, and they with their spellings.

    One of `only_named` counts only where the address has its name too.
    """
    parts = list(parts_of(url, charset))
    texts = dict(reversed(parts))
    spans: dict[int | str, list[tuple[int, int, str]]] = {}
    found = {}
    for parameter in parameters:
        places = dict(_places(parameter, texts))
        whole = {at: place for at, place in places.items() if len(place[1]) == len(texts[at])}
        fits = {
            at: name_fit(
                parameter, at if isinstance(at, str) else texts.get(at - 1, "").rstrip("s")
            )
            for at in whole or places
        }
        if parameter.name in only_named:
            fits = {at: fit for at, fit in fits.items() if fit}
        for at in best_named(parameter, fits, "parts of the address") if fits else ():
            start, text, found[parameter.name] = places[at]
            spans.setdefault(at, []).append((start, start + len(text), parameter.name))
    return tuple(_blank(at, texts[at], own) for at, own in spans.items()), found


def _places(
    parameter: Parameter, texts: dict[int | str, str]
) -> Iterator[tuple[int | str, tuple[int, str, Parameter]]]:
    for at, text in texts.items():
        for spelt in (replace(parameter, spelling=spelling) for spelling in _SPELLINGS):
            value = site_value(spelt, spelt.value)
            if value and (found := re.search(rf"(?<![^\W_]){re.escape(value)}(?![^\W_])", text)):
                # A word in lower case does not show whether two would be joined by a dash.
                is_slug = isinstance(at, int) and spelt.spelling == "lower" and " " not in value
                yield (
                    at,
                    (found.start(), value, replace(spelt, spelling="slug") if is_slug else spelt),
                )
                break


def _blank(at: int | str, text: str, spans: list[tuple[int, int, str]]) -> Blank:
    pieces, position = list[str](), 0
    for start, end, name in sorted(spans):
        if start < position:
            raise shared_place(pieces[-1], name)
        pieces += [text[position:start], name]
        position = end
    return Blank(at, (*pieces, text[position:]))


def bound(
    url: str, shown: Demonstration, parameters: Sequence[Parameter], charset: str
) -> tuple[Binding, tuple[Blank, ...]]:
    """A parameter that is in neither the steps nor the address is left as it is."""
    binding = Binding(list(shown.steps), shown.details, {each.name: each for each in parameters})
    binding.bind_entries()
    entered = frozenset(binding.parameters) - {each.name for each in binding.unbound}
    public = [each for each in binding.parameters.values() if not each.secret]
    blanks, spelt = blanks_in(url, public, charset, only_named=entered)
    binding.parameters |= spelt
    binding.bind_choices(set(spelt))
    return binding, blanks


def check_all_found(binding: Binding, blanks: tuple[Blank, ...], where: str) -> None:
    placed = {name for blank in blanks for name in blank.names}
    if lost := [each.name for each in binding.unbound if each.name not in placed]:
        raise invalid(
            f"The value of `{lost[0]}` is not in the address, nor in {where}.",
            "Give each argument just as it was typed, chosen or written in the address.",
        )
