"""Checks a caller's arguments against a member's parameters, and fills in its steps."""

import datetime
import json
import math
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from tabwright.core.errors import CommandError, invalid
from tabwright.extraction.values.comparison import fold
from tabwright.messages.recipe import Option, Parameter, Recipe, Step

MOST_PARAMETERS = 50
LONGEST_VALUE = 100_000
OPTIONS_LISTED = 60

_NAME = re.compile(r"[\w.-]{1,64}")
_TRUTH = {"true": "true", "yes": "true", "1": "true", "false": "false", "no": "false", "0": "false"}
_KIND_WORDS = {
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "date": "a date such as 2026-03-31",
}


class NoSuchOption(CommandError):
    name = ""
    """The parameter's."""


def taught_parameters(args: dict[str, Any], write: bool) -> tuple[Parameter, ...]:
    if len(args) > MOST_PARAMETERS:
        raise invalid(f"`args` has more than {MOST_PARAMETERS} arguments.", "Teach fewer.")
    return tuple(_taught(name, value, write) for name, value in args.items())


def _taught(name: str, value: Any, write: bool) -> Parameter:
    if not _NAME.fullmatch(name):
        hint = "Use up to 64 letters, digits, `_`, `-` and `.`."
        raise invalid(f"{name[:80]!r} cannot be the name of an argument.", hint)
    if not write and re.search("passw|secret", name, re.IGNORECASE):
        hint = "Log in first, and teach without it."
        raise invalid(f"`{name}` is a secret, and a member that reads keeps its arguments.", hint)
    parameter = Parameter(name)
    if isinstance(value, bool):
        parameter = Parameter(name, "boolean")
    elif isinstance(value, int | float):
        parameter = Parameter(name, "integer" if isinstance(value, int) else "number")
    elif isinstance(value, str) and _is_date(value):
        parameter = Parameter(name, "date")
    if not (text := _text(parameter, value)).strip():
        raise invalid(f"The argument `{name}` is blank.", "Teach with a value that can be found.")
    return replace(parameter, value=text)


def checked_arguments(member: str, recipe: Recipe, given: dict[str, Any]) -> dict[str, str]:
    """The arguments that were given, as text. Their options are not looked at."""
    known = {parameter.name: parameter for parameter in recipe.parameters}
    takes = f"It takes {', '.join(known) or 'no arguments'}."
    if unknown := [name for name in given if name not in known]:
        raise invalid(f"{member} has no argument {unknown[0][:80]!r}. {takes}", takes)
    if recipe.write and (missing := [name for name in known if given.get(name) is None]):
        raise invalid(f"{member} writes, so it needs every argument: {', '.join(missing)}.", takes)
    return {
        name: ""
        if recipe.write and value == "" and known[name].kind != "boolean"
        else _text(known[name], value)
        for name, value in given.items()
        if value is not None
    }


def _text(parameter: Parameter, value: Any) -> str:
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        value = int(value)
    text = value if isinstance(value, str) else json.dumps(value)
    if parameter.kind != "string":
        text = text.strip()
    is_fit = isinstance(value, str | int | float) and "\0" not in text
    match parameter.kind:
        case "string":
            is_fit = is_fit and not isinstance(value, bool)
        case "boolean":
            is_fit = bool(text := _TRUTH.get(text.casefold(), ""))
        case "integer":
            is_fit = bool(re.fullmatch(r"-?[0-9]{1,100}", text))
        case "number":
            is_number = re.fullmatch(r"-?[0-9]+(\.[0-9]+)?(e[-+]?[0-9]+)?", text)
            is_fit = bool(is_number) and math.isfinite(float(text))
        case "date":
            is_fit = _is_date(text)
    if not is_fit:
        wanted = _KIND_WORDS[parameter.kind]
        raise invalid(f"The argument `{parameter.name}` must be {wanted}.", "Correct it.")
    if len(text) > LONGEST_VALUE:
        message = f"The argument `{parameter.name}` has more than {LONGEST_VALUE} characters."
        raise invalid(message, "Send less.")
    return text.replace("\r\n", "\n")


def _is_date(text: str) -> bool:
    with suppress(ValueError):
        return datetime.date.fromisoformat(text).isoformat() == text
    return False


def is_same_text(one: str | None, other: str) -> bool:
    return one is not None and fold(one).casefold() == fold(other).casefold()


def options_named(options: Sequence[Option], text: str, by_value: bool = False) -> list[Option]:
    """Several if the text is ambiguous."""
    by_label = [option for option in options if is_same_text(option.label, text)]
    exactly = [option for option in by_label if option.label == text]
    valued = [option for option in options if option.value == text]
    found = (valued or exactly or by_label) if by_value else (exactly or by_label or valued)
    return list(dict.fromkeys(found))


def option_of(parameter: Parameter, text: str) -> Option | None:
    found = options_named(parameter.options, text, parameter.by_value)
    return found[0] if len(found) == 1 else None


def option_names(parameter: Parameter) -> list[str]:
    names = (o.value or "" if parameter.by_value else o.label for o in parameter.options)
    return list(dict.fromkeys(names))


def no_such_option(name: str, text: str, offered: Iterable[str], fitting: int = 0) -> CommandError:
    names = list(dict.fromkeys(offered))
    listed = ", ".join(repr(each[:80]) for each in names[:OPTIONS_LISTED])
    listed += f" and {len(names) - OPTIONS_LISTED} more" if names[OPTIONS_LISTED:] else ""
    problem = f"fits {fitting} options" if fitting else "is not an option"
    message = f"{text[:80]!r} {problem} for `{name}`. The site offers {listed or 'none'}."
    error = NoSuchOption("invalid_request", message, "Give one of them, in full.")
    error.name = name
    return error


def with_defaults(recipe: Recipe, args: dict[str, str]) -> dict[str, str]:
    return {parameter.name: parameter.value for parameter in recipe.parameters} | args


def site_value(parameter: Parameter, text: str) -> str | None:
    """What the site calls the value in an address or a request."""
    if option := option_of(parameter, text):
        return option.value
    match parameter.spelling:
        case "lower":
            return text.lower()
        case "upper":
            return text.upper()
        case "slug":
            return "-".join(text.lower().split())
    return text


def spellings(parameter: Parameter, text: str) -> list[str]:
    """The ways in which a page or a record may show the value."""
    option = option_of(parameter, text)
    return list(dict.fromkeys([text, option.label] if option else [text]))


def typed_part(text: str) -> str:
    """What brings the suggestion "Paris, France"."""
    return re.split(r"[,(，]", text)[0].strip()


def filled_steps(recipe: Recipe, args: dict[str, str]) -> tuple[Step, ...]:
    if not recipe.parameters:
        return recipe.steps
    values = with_defaults(recipe, args)
    known = {parameter.name: parameter for parameter in recipe.parameters}
    return tuple(_filled(step, known, values) for step in recipe.steps)


def _filled(step: Step, known: dict[str, Parameter], values: dict[str, str]) -> Step:
    if step.row:
        step = replace(step, row=replace(step.row, text=values[step.row.argument]))
    if not step.argument:
        return step
    parameter, text = known[step.argument], values[step.argument]
    if step.action in ("check", "uncheck") and not step.among:
        # It was taught with one of the two values, and the other does the opposite.
        is_ticked = (text == step.text) == (step.action == "check")
        return replace(step, action="check" if is_ticked else "uncheck", text="")
    if step.action == "fill":
        return replace(step, text=typed_part(text) if step.partly else text)
    # The live page is asked for the label, as it may have given the value to another option.
    if option := option_of(parameter, text):
        is_sole = len(options_named(parameter.options, option.label)) == 1
        text = option.label if is_sole else option.value or ""
    return replace(step, text=text)


def input_schema(recipe: Recipe) -> dict[str, Any]:
    properties = {each.name: _schema(each, bool(recipe.write)) for each in recipe.parameters}
    required = {"required": list(properties)} if recipe.write and properties else {}
    return {"type": "object", "properties": properties, **required, "additionalProperties": False}


def _schema(parameter: Parameter, writes: bool) -> dict[str, Any]:
    schema: dict[str, Any] = {"type": parameter.kind}
    default: object = parameter.value
    if parameter.options:
        schema = {"type": "string", "enum": option_names(parameter)}
        if option := option_of(parameter, parameter.value):
            default = option.value if parameter.by_value else option.label
    elif parameter.kind == "date":
        schema = {"type": "string", "format": "date"}
    elif parameter.kind != "string" and not writes:
        default = json.loads(parameter.value)
    if parameter.secret:
        schema |= {"format": "password"}
    if parameter.label:
        schema["description"] = parameter.label
    return (
        schema
        if writes or default not in schema.get("enum", [default])
        else schema | {"default": default}
    )
