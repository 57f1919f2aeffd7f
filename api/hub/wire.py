"""The hub's messages. They are described to protobuf on import, so no code is generated."""

from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

METHOD = "/pinix.v2.HubService/ProviderStream"

_Field = descriptor_pb2.FieldDescriptorProto
_SCALARS = {
    "string": _Field.TYPE_STRING,
    "bytes": _Field.TYPE_BYTES,
    "bool": _Field.TYPE_BOOL,
    "int64": _Field.TYPE_INT64,
}
_ENVELOPES = ("ToHub", "FromHub")
"""Each of these messages has exactly one field set, as a protobuf `oneof`."""
_MESSAGES = {
    "ToHub": {
        1: "Register register",
        2: "ClipAdded clip_added",
        3: "ClipRemoved clip_removed",
        4: "InvokeResult invoke_result",
        5: "Heartbeat ping",
        7: "WebResult get_clip_web_result",
    },
    "FromHub": {
        1: "RegisterResponse register_response",
        2: "InvokeCommand invoke_command",
        5: "Heartbeat pong",
        6: "WebCommand get_clip_web_command",
    },
    "Register": {1: "string provider_name", 3: "repeated Clip clips"},
    "Clip": {
        1: "string alias",
        2: "string package",
        3: "string version",
        4: "string domain",
        5: "repeated Command commands",
        6: "bool has_web",
    },
    "Command": {1: "string name", 2: "string description", 3: "string input", 4: "string output"},
    "ClipAdded": {1: "Clip clip"},
    "ClipRemoved": {1: "string name"},
    "RegisterResponse": {1: "bool accepted", 2: "string message"},
    "InvokeCommand": {
        1: "string request_id",
        2: "string clip_name",
        3: "string command",
        4: "bytes input",
    },
    "InvokeResult": {1: "string request_id", 2: "bytes output", 3: "Error error", 4: "bool done"},
    "Error": {1: "string code", 2: "string message"},
    "Heartbeat": {1: "int64 sent_at_unix_ms"},
    "WebCommand": {
        1: "string request_id",
        2: "string clip_name",
        3: "string path",
        4: "int64 offset",
        5: "int64 length",
        6: "string if_none_match",
    },
    "WebResult": {
        1: "string request_id",
        2: "bytes content",
        3: "string content_type",
        4: "string etag",
        5: "int64 total_size",
        6: "bool not_modified",
        7: "Error error",
    },
}


def _envelopes() -> list[Any]:
    file = descriptor_pb2.FileDescriptorProto(name="hub.proto", syntax="proto3")
    for title, fields in _MESSAGES.items():
        message = file.message_type.add(name=title)
        if title in _ENVELOPES:
            message.oneof_decl.add(name="payload")
        for number, declaration in fields.items():
            *repeated, kind, name = declaration.split()
            label = _Field.LABEL_REPEATED if repeated else _Field.LABEL_OPTIONAL
            field = message.field.add(name=name, number=number, label=label)
            field.type = _SCALARS.get(kind, _Field.TYPE_MESSAGE)
            if kind not in _SCALARS:
                field.type_name = f".{kind}"
            if title in _ENVELOPES:
                field.oneof_index = 0
    # A pool of our own, where the names cannot clash with any other library's.
    described = descriptor_pool.DescriptorPool().AddSerializedFile(file.SerializeToString())
    return [message_factory.GetMessageClass(described.message_types_by_name[n]) for n in _ENVELOPES]


_ToHub, _FromHub = _envelopes()


def encode(kind: str, fields: dict[str, Any]) -> bytes:
    encoded: bytes = _ToHub(**{kind: fields}).SerializeToString()
    return encoded


def decode(encoded: bytes) -> tuple[str, dict[str, Any]]:
    """The kind of message, and its fields. An unknown kind gives "" and no fields."""
    envelope = _FromHub.FromString(encoded)
    if (kind := envelope.WhichOneof("payload")) is None:
        return "", {}
    message = getattr(envelope, kind)
    return kind, {field.name: getattr(message, field.name) for field in message.DESCRIPTOR.fields}
