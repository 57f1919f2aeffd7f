"""The JSON Schemas of what a clip's commands take and give."""

from typing import Any

import msgspec

from tabwright.access.restrictions import PATHS, PRIVILEGES
from tabwright.messages.commands import Call, Command, MemberRun
from tabwright.messages.request import Result
from tabwright.tools.schemas import Schema, object_of, request_schema, schema_of

REPLY: Schema = {"type": "object"}
_DEFINITIONS = msgspec.json.schema(Result)["$defs"]
RESULT: Schema = _DEFINITIONS.pop(next(iter(_DEFINITIONS))) | {"$defs": _DEFINITIONS}


def command_input(command: Command, trusted: bool) -> Schema:
    """Omits the optional parameters that an untrusted caller would be refused."""
    if command.message is Call:
        return _request(trusted)
    fields = [
        field
        for field in msgspec.structs.fields(command.message)
        if trusted or field.required or field.name not in (*PRIVILEGES, *PATHS)
    ]
    return object_of(
        {
            field.encode_name: _request(trusted)
            if field.name == "request"
            else schema_of(field.type)
            for field in fields
        },
        [field.encode_name for field in fields if field.required],
    )


def command_output(command: Command) -> Schema:
    return RESULT if command.message in (Call, MemberRun) else REPLY


def member_input(trusted: bool) -> Schema:
    schema = _request(trusted)
    del schema["properties"]["member"]
    return schema


def adapter_input(arguments: dict[str, dict[str, Any]]) -> Schema:
    properties = {
        name: {"type": "string"} | {k: v for k in ("description", "default") if (v := about[k])}
        for name, about in arguments.items()
    }
    needed = [n for n, about in arguments.items() if about["required"] and about["default"] is None]
    return object_of(properties, needed)


def _request(trusted: bool) -> Schema:
    schema = request_schema()
    if not trusted:
        del schema["properties"]["session"]
    return schema
