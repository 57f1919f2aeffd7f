"""Between nested records and the flat ones that extraction works with.

In a flat record, an object's fields stand beside the others. Lists of objects stay, and money too.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from tabwright.core.errors import CommandError, invalid
from tabwright.messages.base import INSIDE, Record
from tabwright.messages.job import Wanted
from tabwright.messages.recipe import Field

DEEPEST = 3
"""How many objects or lists of objects may be inside each other, within a record."""
_HINT = "A field holds a value, a list of values, an object or a list of objects."


def joined(*steps: object) -> str:
    return INSIDE.join(str(step) for step in steps if step != "")


def dotted(path: str) -> str:
    return path.replace(INSIDE, ".")


def top_names(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(name.partition(INSIDE)[0] for name in names))


def is_money(value: Any) -> bool:
    return (
        isinstance(value, dict)
        and value.keys() == {"amount", "currency"}
        and type(value["amount"]) in (int, float)
        and bool(re.fullmatch("[A-Z]{3}|None", str(value["currency"])))
    )


def is_object(value: Any) -> bool:
    return isinstance(value, dict) and not is_money(value)


def has_objects(value: Any) -> bool:
    return isinstance(value, list) and any(map(is_object, value))


def flattened(records: Sequence[Record], path: str = "") -> list[Record]:
    """Examples, which are taken together since a null in one may be an object in another."""
    flat: list[Record] = [{} for _ in records]
    for name in dict.fromkeys(name for record in records for name in record):
        here = joined(path, name)
        owners = [(out, r[name]) for out, r in zip(flat, records, strict=True) if name in r]
        values = [value for _, value in owners if value not in (None, [])]
        items = [item for v in values for item in (v if isinstance(v, list) else [v])]
        if any(isinstance(item, list) for item in items):
            raise invalid(f"The example for `{dotted(here)}` is a list of lists.", _HINT)
        if not any(map(is_object, items)):
            for out, value in owners:
                out[name] = value
            continue
        if len({type(value) for value in values}) > 1 or not all(
            isinstance(i, dict) for i in items
        ):
            raise invalid(f"The examples for `{dotted(here)}` differ in their shape.", _HINT)
        if here.count(INSIDE) >= DEEPEST:
            raise too_deep("example", here)
        inner = flattened(items, here)
        nulls, rest = dict.fromkeys(key for each in inner for key in each), iter(inner)
        for out, value in owners:
            if isinstance(values[0], list):
                out[name] = [next(rest) for _ in value or ()]
            else:
                own = next(rest) if isinstance(value, dict) else nulls
                out |= {joined(name, key): each for key, each in own.items()}
    return flat


def too_deep(what: str, path: str) -> CommandError:
    return invalid(
        f"The {what} is too deep at `{dotted(path)}`: objects may be nested {DEEPEST} deep.",
        "Leave the innermost level out.",
    )


def nested(record: Record) -> Record:
    tree: Record = {}
    for name, value in record.items():
        *outer, last = name.split(INSIDE)
        level = tree
        for step in outer:
            if not isinstance(level.get(step), dict):
                level[step] = {}
            level = level[step]
        if value is not None or last not in level:
            is_list = has_objects(value)
            level[last] = [nested(v) if is_object(v) else v for v in value] if is_list else value
    return tree


def leaves(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """Each value with its path. A list of values counts as one, and so does money."""
    if is_object(value) or has_objects(value):
        for step, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(inner, joined(path, step))
    else:
        yield path, value


def with_null(value: Any, steps: Sequence[str | int]) -> Any:
    """A copy that has None at this place of a nested value."""
    if not steps or value is None:
        return None
    key = int(steps[0]) if isinstance(value, list) else steps[0]
    copy = value.copy()
    copy[key] = with_null(value[key], steps[1:])
    return copy


def flat_wanted(wanted: Sequence[Wanted], path: str = "") -> tuple[Wanted, ...]:
    flat: list[Wanted] = []
    for field in wanted:
        name = joined(path, field.name)
        if field.fields and not field.is_list:
            flat += flat_wanted(field.fields, name)
        else:
            flat.append(replace(field, name=name, fields=flat_wanted(field.fields)))
    return tuple(flat)


def wanted_by(fields: Sequence[Field]) -> tuple[Wanted, ...]:
    """A template's fields, as a request would ask for them."""
    wanted = []
    for name in top_names(spec.name for spec in fields):
        prefix = name + INSIDE
        if inside := [f for f in fields if f.name.startswith(prefix)]:
            inner = [replace(f, name=f.name.removeprefix(prefix)) for f in inside]
            wanted.append(Wanted(name, "object", False, fields=wanted_by(inner)))
        else:
            spec = next(f for f in fields if f.name == name)
            items = wanted_by(spec.items.fields) if spec.items else ()
            wanted.append(Wanted(name, spec.kind, spec.is_list, fields=items))
    return tuple(wanted)


def all_fields(fields: Sequence[Field], path: str = "") -> Iterator[tuple[str, Field]]:
    """With those of its lists of objects, each by its path."""
    for spec in fields:
        yield joined(path, spec.name), spec
        if spec.items:
            yield from all_fields(spec.items.fields, joined(path, spec.name))


def inner_paths(fields: Sequence[Field]) -> list[str]:
    return sorted(path for path, _ in all_fields(fields) if INSIDE in path)
