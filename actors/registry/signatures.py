"""What a member takes and gives, as JSON Schemas."""

from collections.abc import Sequence
from typing import Any

from tabwright.actors.registry.entry import LibraryEntry
from tabwright.extraction.read.parameters import input_schema
from tabwright.extraction.values.nesting import wanted_by
from tabwright.messages.handwritten import Adapter
from tabwright.messages.job import Wanted

Schema = dict[str, Any]

_MONEY = {"amount": {"type": "number"}, "currency": {"type": ["string", "null"]}}


def signature(entry: LibraryEntry) -> dict[str, object]:
    """`input` is of its `args`, and `output` of one record. One that `searches` takes `query`."""
    if recipe := entry.recipe:
        searches = recipe.query_parameter or recipe.searches_by_steps or entry.searches
        return {
            "input": input_schema(recipe),
            "output": _record(wanted_by(recipe.template.fields)),
            "searches": bool(searches),
        }
    output = {"type": "object", "properties": {name: {} for name in entry.member.fields}}
    if isinstance(entry.file, Adapter):
        return {"input": _of_adapter(entry.file), "output": output, "searches": False}
    return {"input": {"type": "object", "properties": {}}, "output": output, "searches": True}


def _of_adapter(adapter: Adapter) -> Schema:
    properties = {
        name: {"type": "string"}
        | ({"description": own.description} if own.description else {})
        | ({} if own.default is None else {"default": own.default})
        for name, own in adapter.args.items()
    }
    required = [name for name, own in adapter.args.items() if own.required and own.default is None]
    return (
        {"type": "object", "properties": properties}
        | ({"required": required} if required else {})
        | ({"additionalProperties": False} if properties else {})
    )


def _record(fields: Sequence[Wanted]) -> Schema:
    properties = {field.name: _nullable(_value(field)) for field in fields}
    return {"type": "object", "properties": properties, "required": list(properties)}


def _value(field: Wanted) -> Schema:
    schema: Schema
    match field.kind:
        case _ if field.fields:
            schema = _record(field.fields)
        case "money":
            schema = {"type": "object", "properties": _MONEY, "required": list(_MONEY)}
        case "markdown":
            schema = {"type": "string", "contentMediaType": "text/markdown"}
        case "date" | "date-time" | "duration":
            # Not a `format`: a page may give a month alone, or a time with no zone.
            schema = {"type": "string", "description": f"a {field.kind} in ISO 8601"}
        case _:
            schema = {"type": field.kind or "string"}
    return {"type": "array", "items": schema} if field.is_list else schema


def _nullable(schema: Schema) -> Schema:
    return schema | {"type": [schema["type"], "null"]}
