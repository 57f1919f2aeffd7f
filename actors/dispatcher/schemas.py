"""A request's JSON Schema: is it one, what fields does it name, and does a record obey it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from functools import lru_cache, reduce
from operator import and_
from typing import TYPE_CHECKING, Any

import msgspec

from tabwright.core.errors import CommandError, invalid
from tabwright.extraction.values.nesting import DEEPEST, dotted, joined, too_deep
from tabwright.extraction.values.types import DATED
from tabwright.messages.base import INSIDE, Record
from tabwright.messages.job import Wanted
from tabwright.messages.recipe import Kind

if TYPE_CHECKING:
    from jsonschema import ValidationError

_KINDS: tuple[Kind, ...] = ("string", "number", "integer", "boolean")
_PLAIN_FORMATS = [
    "time",
    "email",
    "idn-email",
    "hostname",
    "idn-hostname",
    "ipv4",
    "ipv6",
    "uri",
    "uri-reference",
    "iri",
    "iri-reference",
    "uri-template",
    "url",
    "uuid",
    "uuid1",
    "uuid3",
    "uuid4",
    "uuid5",
    "json-pointer",
    "relative-json-pointer",
    "regex",
    "decimal",
    "phone",
    "path",
    "name-email",
    "ipvanyaddress",
    "password",
    "int32",
    "int64",
    "float",
    "double",
]
"""Those of JSON Schema, OpenAPI and Pydantic whose values are returned as the page has them."""
_FORMAT_HINT = "Use date, date-time or duration, or leave `format` out to get the page's text."
_HINT = 'Give the schema of one record: {"properties": {"title": {"type": "string"}}}.'


class Schema:
    def __init__(self, document: dict[str, Any]) -> None:
        # Imported late: they take longer to load than all the rest of the engine.
        import jsonschema
        from referencing import Registry
        from referencing.exceptions import Unresolvable
        from referencing.jsonschema import DRAFT202012

        try:
            dialect = jsonschema.validators.validator_for(document, jsonschema.Draft202012Validator)
            dialect.check_schema(document)
        except (jsonschema.SchemaError, TypeError, AttributeError) as error:
            problem = getattr(error, "message", error)
            raise invalid(f"`schema` is not a valid JSON Schema: {problem}", _HINT) from None
        # An empty registry, so that a `$ref` can never make the validator fetch anything.
        self._validator = dialect(document, registry=Registry())
        self._resolver = Registry().resolver_with_root(DRAFT202012.create_resource(document))
        try:
            for reference in _references(document):
                self._resolver.lookup(reference)
            self.wanted = self._fields(document)
            self._nullable = {
                f.name for f in self.wanted if "null" in self._types(document, f.name)
            }
        except (Unresolvable, ValueError) as error:
            raise invalid(f"`schema` has a $ref that leads outside it: {error}", _HINT) from None

    def faults(self, record: Record) -> list["ValidationError"]:
        """A null is judged as an absent value, or else as null where its field takes that."""
        present = _without_nulls(record)
        declared = present | dict.fromkeys(self._nullable & record.keys() - present.keys())
        with _blamed():
            faults = list(self._validator.iter_errors(_exact(msgspec.json.encode(present))))
            if faults and self._validator.is_valid(_exact(msgspec.json.encode(declared))):
                return []
        return faults

    def _required(self, schema: Any) -> set[str]:
        """The names that every valid record has. Of alternatives, that is what they all require."""
        if not isinstance(schema, dict):
            return set()
        names = set(schema.get("required", ())).union(*map(self._required, schema.get("allOf", ())))
        if "$ref" in schema:
            names |= self._required(self._resolver.lookup(schema["$ref"]).contents)
        for keyword in ("anyOf", "oneOf"):
            # `{"type": "null"}` beside a record makes it optional, and is no record itself.
            if records := [b for b in schema.get(keyword, ()) if self._types(b) != {"null"}]:
                names |= set.intersection(*map(self._required, records))
        return names

    def _branches(self, schema: Any) -> Iterator[dict[str, Any]]:
        """A schema, and all that it refers to or offers as alternatives."""
        if isinstance(schema, dict):
            yield schema
            if "$ref" in schema:
                yield from self._branches(self._resolver.lookup(schema["$ref"]).contents)
            for keyword in ("anyOf", "oneOf", "allOf"):
                for branch in schema.get(keyword, ()):
                    yield from self._branches(branch)

    def _types(self, schema: Any, field: str | None = None) -> set[str]:
        """The types that it allows, or allows for one of its fields. Empty if it does not say."""
        if not isinstance(schema, dict):
            return set()
        if field is None:
            own = {said} if isinstance(said := schema.get("type", []), str) else set(said)
        else:
            own = self._types(schema.get("properties", {}).get(field))
        parts = [*schema.get("allOf", ())]
        parts += [self._resolver.lookup(schema["$ref"]).contents] if "$ref" in schema else []
        limits = [own | {"integer"} if "number" in own else own]
        limits += [self._types(part, field) for part in parts]
        limits += [
            {name for branch in schema.get(keyword, ()) for name in self._types(branch, field)}
            for keyword in ("anyOf", "oneOf")
        ]
        return reduce(and_, filter(None, limits)) if any(limits) else set()

    def _fields(self, schema: Any, path: str = "") -> tuple[Wanted, ...]:
        if not path and self._types(schema) - {"object", "null"}:
            raise invalid("`schema` must describe one record, which is an object.", _HINT)
        branches = list(self._branches(schema))
        required = self._required(schema)
        names = [name for branch in branches for name in branch.get("properties", {})]
        names += sorted(name for branch in branches for name in branch.get("required", ()))
        fields = []
        for name in dict.fromkeys(names):
            parts = [branch.get("properties", {}).get(name) for branch in branches]
            types = self._types(schema, name)
            nullable, is_list = "null" in types, ("array" in types if types else None)
            if is_list:
                parts = [branch.get("items") for branch in self._branches({"anyOf": parts})]
                types = {t for item in parts for t in self._types(item)}
            kind, inner = self._kind(
                {"anyOf": list(filter(None, parts))}, types, joined(path, name)
            )
            fields.append(Wanted(name, kind, is_list, name in required and not nullable, inner))
        return tuple(fields)

    def _kind(
        self, schema: Any, types: set[str], path: str
    ) -> tuple[Kind | None, tuple[Wanted, ...]]:
        """A field's kind, and its own fields if it is an object."""
        branches, types = list(self._branches(schema)), types - {"null"}
        if types == {"array"}:
            raise _unserved(path, "is a list of lists", "Put each inner list in an object.")
        names = {name for branch in branches for name in branch.get("properties", {})}
        if types == {"object"} or (names and not types):
            if names == {"amount", "currency"} and self._types(schema, "amount") != {"string"}:
                return "money", ()
            if not names:
                raise _unserved(path, "is an object with no `properties`", "Name its fields.")
            if path.count(INSIDE) >= DEEPEST:
                raise too_deep("schema", path)
            return "object", self._fields(schema, path)
        kinds = [kind for kind in _KINDS if kind in types]
        kind = kinds[0] if len(kinds) == 1 or kinds == ["number", "integer"] else None
        for branch in branches if kinds in ([], ["string"]) else ():
            form, media = branch.get("format"), branch.get("contentMediaType", "text/plain")
            if form is not None and form not in (*DATED, *_PLAIN_FORMATS):
                raise _unserved(path, f"has the unknown format {form!r}", _FORMAT_HINT)
            if media not in ("text/plain", "text/markdown"):
                raise _unserved(path, f"asks for {media!r}", "Use text/markdown, or leave it out.")
            kind = form if form in DATED else "markdown" if media == "text/markdown" else kind
        return kind, ()


def _unserved(path: str, problem: str, hint: str) -> CommandError:
    return invalid(f"In `schema`, `{dotted(path)}` {problem}.", hint)


def _without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nulls(inner) for key, inner in value.items() if inner is not None}
    return list(map(_without_nulls, value)) if isinstance(value, list) else value


def _references(node: Any) -> Iterator[str]:
    if isinstance(node, dict):
        yield from (node[k] for k in ("$ref", "$dynamicRef") if isinstance(node.get(k), str))
    if isinstance(node, dict | list):
        for inner in node.values() if isinstance(node, dict) else node:
            yield from _references(inner)


def schema_of(document: dict[str, Any]) -> Schema:
    return _compiled(msgspec.json.encode(document))


@lru_cache(maxsize=128)
def _compiled(encoded: bytes) -> Schema:
    with _blamed():
        return Schema(_exact(encoded))


def _exact(encoded: bytes) -> Any:
    """With decimals, since in binary 19.99 is no multiple of 0.01."""
    return json.loads(encoded, parse_float=Decimal)


@contextmanager
def _blamed() -> Iterator[None]:
    """A schema is a small program from the caller. However it fails, only its call does."""
    try:
        yield
    except CommandError:
        raise
    except RecursionError:
        raise invalid("`schema` refers to itself without end.", _HINT) from None
    except Exception as error:
        raise invalid(f"`schema` cannot be applied: {error}", _HINT) from None
