"""JSON Schemas for a model to read: short, and without references."""

from typing import Any

import msgspec

from tabwright.messages.request import Request

Schema = dict[str, Any]

# The engine checks the bounds, and says so. A model pays for every word on every turn.
_KEPT = ("type", "enum", "description")
_REQUEST_KEYS = {
    "text": "what is wanted, in words",
    "query": "a term for the site's own search",
    "fields": "names of the fields to return",
    "schema": "JSON Schema of one record",
    "examples": (
        'records exactly as the page shows them, such as [{"name": "Kettle", "price": 24.5}]; '
        "for a list, its first two"
    ),
    "examples_url": "the page that shows the examples, if not the target",
    "example_pages": "to teach from several pages: [{url, examples}]",
    "explain": "add each value's confidence and source",
    "many": "true for a list, false for one record",
    "max_results": "follow paging up to this many; else only the first page is read",
    "strict": "fail rather than succeed with `doubts`",
    "member": "run this member or adapter",
    "name": "name the member that answers, for `member`",
    "args": "its arguments; with `examples`, the values to make arguments of",
    "write": "let `member` change the site",
    "dry_run": "stop before it does",
    "timeout": "in seconds",
    "follow": "add each record's linked page: {field, fields or examples}",
}


def schema_of(annotation: Any) -> Schema:
    whole = msgspec.json.schema(annotation)
    return _tidy(whole, whole.get("$defs", {}))


def request_schema() -> Schema:
    whole = msgspec.json.schema(Request)
    # These two repeat a request's own keys.
    whole["$defs"]["Request"]["properties"]["follow"] = {"type": "object"}
    whole["$defs"]["Request"]["properties"]["example_pages"] = {
        "type": "array",
        "items": {"type": "object"},
    }
    schema = _tidy(whole, whole["$defs"])
    for key, description in _REQUEST_KEYS.items():
        schema["properties"][key]["description"] = description
    return schema


def _tidy(schema: Schema, definitions: dict[str, Schema]) -> Schema:
    tidy = {key: schema[key] for key in _KEPT if key in schema}
    if "$ref" in schema:
        struct = definitions[schema["$ref"].rpartition("/")[2]]
        properties = {key: _tidy(value, definitions) for key, value in struct["properties"].items()}
        return object_of(properties, struct["required"]) | tidy
    if "anyOf" in schema:
        choices = [_tidy(c, definitions) for c in schema["anyOf"] if c.get("type") != "null"]
        return (choices[0] if len(choices) == 1 else {"anyOf": choices}) | tidy
    if "enum" in schema and all(isinstance(value, str) for value in schema["enum"]):
        return {"type": "string"} | tidy
    if schema.get("type") == "array":
        tidy["items"] = _tidy(schema.get("items", {}), definitions)
    if schema.get("type") == "object":
        # Unless this is said, a converter to strict schemas makes it an object with no keys.
        tidy["additionalProperties"] = True
    return tidy


def object_of(properties: dict[str, Schema], required: list[str]) -> Schema:
    return {"type": "object", "properties": properties} | (
        {"required": required} if required else {}
    )
