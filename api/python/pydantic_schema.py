"""The schema that asks a page for a Pydantic model's fields."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

_TIMES = ("date", "date-time", "time", "duration")


class AsValidatorsExpect(GenerateJsonSchema):
    """A validator that runs before a date's type is there to parse the page's own words."""

    def function_before_schema(self, schema: Any) -> JsonSchemaValue:
        return _as_text(super().function_before_schema(schema))

    def function_wrap_schema(self, schema: Any) -> JsonSchemaValue:
        return _as_text(super().function_wrap_schema(schema))


def _as_text(part: JsonSchemaValue) -> JsonSchemaValue:
    part = {key: value for key, value in part.items() if key != "format" or value not in _TIMES}
    if isinstance(part.get("items"), dict):
        part["items"] = _as_text(part["items"])
    if "anyOf" in part:
        part["anyOf"] = list(map(_as_text, part["anyOf"]))
    if "properties" in part:
        part["properties"] = {name: _as_text(inner) for name, inner in part["properties"].items()}
    return part
