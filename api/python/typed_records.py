"""Records as the caller's own type: a msgspec Struct, a dataclass or a Pydantic model."""

import dataclasses
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import date, datetime
from functools import lru_cache, partial
from typing import Any

import msgspec
from msgspec.structs import replace

from tabwright.core.errors import CommandError, invalid
from tabwright.messages.base import Record
from tabwright.messages.request import Follow, Request, Result, failed, sends_write, strictly

_HINT = "Give a msgspec Struct, a dataclass or a Pydantic model, with a field for each value."


def typed_request(
    request: Any, into: type[Any] | None
) -> tuple[Any, Callable[[Result], Result[Any]]]:
    """The request with the type's schema, and what turns its Result's records into that type."""
    if into is None:
        return request, lambda result: result
    record_type = _record_type(into) if isinstance(into, type) else _RecordType(into)
    if isinstance(request, Request | Mapping):
        plain = msgspec.structs.asdict(request) if isinstance(request, Request) else dict(request)
        request = _with_schema(plain, record_type.schema)
    strict = (
        request.get("strict") if isinstance(request, Mapping) else getattr(request, "strict", None)
    )
    if sends_write(request):
        return request, record_type.fill_written
    return request, partial(record_type.fill, strict=strict is True)


def _with_schema(request: dict[str, Any], schema: dict[str, Any]) -> dict[str, Any]:
    """The fields that `follow` names are described there, and the rest in the request itself."""
    follow = request.get("follow")
    follow = msgspec.to_builtins(follow) if isinstance(follow, Follow) else follow
    if isinstance(follow, dict) and (later := _named(follow) - _named(request | {"follow": None})):
        request = request | {
            "follow": _with_schema(follow, _only(schema, later) | {"required": []})
        }
        schema = _only(schema, schema["properties"].keys() - later)
    return request | {"schema": request.get("schema") or schema}


def _named(request: Any) -> set[str]:
    if not isinstance(request, dict):
        return set()
    parts = [
        request.get("fields"),
        (request.get("schema") or {}).get("properties"),
        *(request.get("examples") or ()),
    ]
    return {name for part in parts for name in part or ()} | _named(request.get("follow"))


def _only(schema: dict[str, Any], names: set[str]) -> dict[str, Any]:
    properties = {name: part for name, part in schema["properties"].items() if name in names}
    required = [name for name in schema.get("required", ()) if name in names]
    return schema | {"properties": properties, "required": required}


class _RecordType:
    """`schema` asks for the type's fields, and `fill` makes the records into that type."""

    def __init__(self, into: type[Any]) -> None:
        self._decode: Callable[[bytes], Any]
        self._dated: list[str] = []
        self._name = getattr(into, "__name__", repr(into))
        try:
            if hasattr(into, "__pydantic_validator__"):
                from pydantic import TypeAdapter

                from tabwright.python.pydantic_schema import AsValidatorsExpect

                adapter = TypeAdapter(into)
                schema = adapter.json_schema(schema_generator=AsValidatorsExpect)
                self._decode = adapter.validate_json
                self._dated = _dated_in(adapter.json_schema())
            elif isinstance(into, type) and (
                dataclasses.is_dataclass(into) or issubclass(into, msgspec.Struct)
            ):
                schema, self._decode = msgspec.json.schema(into), msgspec.json.Decoder(into).decode
            else:
                raise TypeError("it is not a type of record")
        except Exception as error:  # building a schema runs the type's own code
            raise invalid(f"`into` cannot be {self._name}: {error}", _HINT) from None
        if not (schema := _rooted(schema)).get("properties"):
            raise invalid(f"`into` cannot be {self._name}: it has no named fields.", _HINT)
        self.schema = _numeric(schema)

    def fill(self, result: Result[Any], strict: bool) -> Result[Any]:
        if result.data is None:
            return result
        converted, errors, places = [], [], dict[int, int]()
        for at, record in enumerate(result.records):
            try:
                converted.append(self._convert(record))
                places[at] = len(places)
            except Exception as exception:  # a validator may raise anything
                errors.append(" ".join(str(exception).split())[:300] or repr(exception))
        if not errors:
            return replace(result, data={"results": converted})
        if not converted:
            message = f"The page gave no record that fits {self._name}: {errors[0]}"
            hint = "Check the type against the page, or teach it again with `examples`."
            error = CommandError("site_changed", message, hint)
            return failed(error, result.seq, exploring=False, member=result.member)
        left_out = f"{len(errors)} records were left out: {errors[0]}"
        doubts = [
            doubt | {"record": places[doubt["record"]]} if "record" in doubt else doubt
            for doubt in result.doubts
            if "record" not in doubt or doubt["record"] in places
        ]
        result = replace(
            result,
            data={"results": converted},
            note=f"{result.note} {left_out}" if result.note else left_out,
            complete=False,
            evidence=result.evidence and [result.evidence[at] for at in places],
            doubts=[*doubts, {"code": "rows_left_out", "message": left_out}],
        )
        return strictly(result) if strict else result

    def fill_written(self, result: Result[Any]) -> Result[Any]:
        """A failure would say that nothing was written."""
        if (filled := self.fill(result, strict=False)).reason == result.reason:
            return filled
        message = f"It was written. {filled.error}"
        doubts: list[Any] = [{"code": "rows_left_out", "message": message}]
        return replace(result, data={"results": []}, note=message, complete=False, doubts=doubts)

    def _convert(self, record: Record) -> Any:
        converted = self._decode(msgspec.json.encode(self._present(record, self.schema)))
        for name in self._dated:
            for value in _items(record.get(name)):
                if re.fullmatch(r"[-+]?[0-9.]+", str(value)) and _has_as_timestamp(
                    converted, value
                ):
                    raise ValueError(f"`{name}` is {value!r}, which is not a date in ISO 8601")
        return converted

    def _present(self, value: Any, part: dict[str, Any]) -> Any:
        """A null that its field cannot hold is left out, so that the field's default applies."""
        if not isinstance(value, dict | list):
            return value
        for branch in part.get("anyOf", [part]):
            if "$ref" in branch:
                branch = self.schema["$defs"][branch["$ref"].rpartition("/")[2]]
            if isinstance(value, list) and isinstance(items := branch.get("items"), dict):
                return [self._present(item, items) for item in value]
            if isinstance(value, dict) and (parts := branch.get("properties")):
                return {
                    name: self._present(inner, parts.get(name, {}))
                    for name, inner in value.items()
                    if inner is not None or (name in parts and _takes_null(parts[name]))
                }
        return value


_record_type: Callable[[Any], _RecordType] = lru_cache(maxsize=128)(_RecordType)


def _rooted(schema: dict[str, Any]) -> dict[str, Any]:
    root = schema.pop("$ref", None)
    return schema | schema["$defs"][root.rpartition("/")[2]] if root else schema


def _dated_in(schema: dict[str, Any]) -> list[str]:
    parts = _rooted(schema).get("properties", {})
    return [name for name, part in parts.items() if _takes_date(part)]


def _items(value: object) -> list[object]:
    return list(value) if isinstance(value, list | tuple | set | frozenset) else [value]


def _has_as_timestamp(converted: object, digits: object) -> bool:
    """Pydantic takes `2024` and `20240304` for seconds since 1970, unless a validator steps in."""
    if hasattr(converted, "__pydantic_validator__"):
        from pydantic import TypeAdapter

        with suppress(ValueError):
            moment = TypeAdapter(datetime).validate_python(digits)
            names = getattr(converted, "__pydantic_fields__", ())
            values = [value for name in names for value in _items(getattr(converted, name))]
            return any(v in (moment, moment.date()) for v in values if isinstance(v, date))
    return False


def _takes_date(part: object) -> bool:
    return isinstance(part, dict) and (
        part.get("format") in ("date", "date-time")
        or any(map(_takes_date, [part.get("items"), *part.get("anyOf", ())]))
    )


def _takes_null(part: dict[str, Any]) -> bool:
    if "anyOf" in part:
        return any(map(_takes_null, part["anyOf"]))
    return part.get("type") == "null" or not {"type", "$ref", "enum", "const"} & set(part)


def _numeric(part: dict[str, Any]) -> dict[str, Any]:
    """A Decimal is described as text, which would fetch `$24.50` as the page writes it."""
    if part.get("format") == "decimal":
        return {"type": "number"}
    for key in ("properties", "$defs"):
        if key in part:
            part = part | {key: {name: _numeric(inner) for name, inner in part[key].items()}}
    if isinstance(part.get("items"), dict):
        return part | {"items": _numeric(part["items"])}
    if branches := [_numeric(branch) for branch in part.get("anyOf", ())]:
        if any(branch.get("type") == "number" for branch in branches):
            branches = [branch for branch in branches if branch.get("type") != "string"]
        return part | {"anyOf": branches}
    return part
