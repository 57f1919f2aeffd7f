"""A member as it is offered by itself: a caller gives its parameters, and can ask nothing else."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, get_args
from urllib.parse import unquote, urlsplit

from tabwright.core.errors import invalid, usage_error
from tabwright.core.given_urls import checked_url
from tabwright.core.url_patterns import Location, parse_pattern
from tabwright.core.write_guard import names_a_change
from tabwright.messages.request import Reason, ServedBy, Status
from tabwright.messages.tab_commands import Reply

Schema = dict[str, Any]

MOST_RESULTS = 10_000
LONGEST_TEXT = 2000


def member_names(given: str | Iterable[str]) -> list[str]:
    names = (name.strip() for name in (given.split(",") if isinstance(given, str) else given))
    if not (chosen := list(dict.fromkeys(filter(None, names)))):
        raise usage_error("No member is named.", "`tabwright member list` shows them.")
    return chosen


@dataclass(frozen=True)
class Offer:
    name: str
    """As it was listed: the member's name or id."""
    shown: Reply
    """What `member_show` says."""

    def __post_init__(self) -> None:
        if self._member["kind"] == "unexplored":
            raise usage_error(f"{self.name} has not been explored.", "Call it once, with a page.")

    @property
    def _member(self) -> Reply:
        member: Reply = self.shown["members"][0]
        return member

    @property
    def member_id(self) -> str:
        return str(self._member["id"])

    @property
    def writes(self) -> bool:
        return not self._member["read_only"]

    @property
    def description(self) -> str:
        member = self._member
        what = (
            "Writes to" if member["route"] == "write" else "May change" if self.writes else "Reads"
        )
        gives = f", and gives {', '.join(member['fields'])}" if member["fields"] else ""
        own = member["description"].strip()
        own += "" if not own or own[-1] in ".!?。" else "."
        warning = " If it fails as `unconfirmed`, look before you call it again." * (
            member["route"] == "write"
        )
        return f"{own} {what} {member['pattern'] or 'a site'}{gives}.{warning}".strip()

    @property
    def _options(self) -> dict[str, Schema]:
        """The parameters that are no arguments of the member. An argument may take their names."""
        member, text = self._member, {"type": "string", "minLength": 1, "maxLength": LONGEST_TEXT}
        page = f"a page that fits {member['pattern']}"
        limit = {"type": "integer", "minimum": 1, "maximum": MOST_RESULTS}
        options = {
            "url": member["pattern"]
            and member["kind"] != "adapter"
            and text | {"description": page},
            "query": self.shown["searches"] and text | {"description": "a search term"},
            "max_results": member["many"] is not False
            and limit | {"description": "follow paging up to this many"},
            "dry_run": member["route"] == "write"
            and {"type": "boolean", "description": "stop before the step that writes"},
        }
        own = self.shown["input"]["properties"]
        return {name: schema for name, schema in options.items() if schema and name not in own}

    @property
    def input(self) -> Schema:
        own: Schema = self.shown["input"]
        return own | {"properties": own["properties"] | self._options}

    @property
    def output(self) -> Schema:
        """Of the whole Result."""
        return result_schema(self.shown["output"])

    def request(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Values may be text, as a query string has them. The engine checks the arguments."""
        options, schema = self._options, self.input
        is_open = schema.get("additionalProperties", True)
        if unknown := [name for name in given if name not in schema["properties"] and not is_open]:
            takes = f"It takes {', '.join(schema['properties']) or 'nothing'}."
            raise invalid(f"{self.name} has no parameter {unknown[0][:80]!r}. {takes}", takes)
        request: dict[str, Any] = {"member": self.member_id}
        for name in (name for name in options if given.get(name) is not None):
            value = _checked(name, given[name], options[name]["type"])
            request |= {"target": {"url": self._covered(value)}} if name == "url" else {name: value}
        if args := {name: value for name, value in given.items() if name not in options}:
            request["args"] = args
        return request | ({"write": True} if self.writes else {})

    def _covered(self, given: str) -> str:
        url, pattern = checked_url(given, "url"), self._member["pattern"]
        parts = urlsplit(url)
        # A browser or a server may resolve these to a path that the pattern does not cover.
        is_roundabout = re.search(r"[\x00-\x1f\\]|(^|/)\.\.?[;\s]*(/|$)", unquote(parts.path))
        if (
            is_roundabout
            or "@" in parts.netloc
            or not parse_pattern(pattern).covers(Location.of(url))
        ):
            raise invalid(f"{self.name} is only for {pattern}.", "Give a `url` that fits.")
        taught = (self.shown["recipe"] or {}).get("url", "")
        if names_a_change(url) and not names_a_change(taught):
            raise invalid("This `url` would change something.", "Give the address of a page.")
        return url


def _checked(name: str, value: Any, kind: str) -> Any:
    text = str(int(value) if isinstance(value, float) and value.is_integer() else value)
    if kind == "boolean" and text.lower() in ("true", "false"):
        return text.lower() == "true"
    if kind == "integer" and re.fullmatch("[0-9]{1,9}", text) and 1 <= int(text) <= MOST_RESULTS:
        return int(text)
    if kind == "string" and isinstance(value, str) and value.strip() and len(value) <= LONGEST_TEXT:
        return value
    wanted = {
        "boolean": "true or false",
        "integer": f"a whole number from 1 to {MOST_RESULTS}",
        "string": f"text, of 1 to {LONGEST_TEXT} characters",
    }
    raise invalid(f"`{name}` must be {wanted[kind]}.", "Correct it.")


def result_schema(record: Schema) -> Schema:
    def optional(kind: str, **more: object) -> Schema:
        return {"type": [kind, "null"], **more}

    def one_of(names: object) -> Schema:
        return {
            "description": f"One of: {', '.join(get_args(names))}. Later releases may add more."
        }

    doubt = {"code": "string", "message": "string", "field": "string", "record": "integer"}
    properties = {
        "status": {"type": "string", "enum": list(get_args(Status))},
        "data": optional(
            "object",
            properties={"results": {"type": "array", "items": record}},
            required=["results"],
        ),
        "reason": optional("string") | one_of(Reason),
        **{name: optional("string") for name in ("error", "hint", "note", "member")},
        "served_by": optional("string") | one_of(ServedBy),
        "complete": optional("boolean"),
        "total": optional("integer"),
        "doubts": {
            "type": "array",
            "items": {
                "type": "object",
                "properties": {name: {"type": kind} for name, kind in doubt.items()},
                "required": ["code", "message"],
            },
        },
        "debug": optional("object", additionalProperties={"type": "string"}),
        "seq": {"type": "integer"},
    }
    return {"type": "object", "properties": properties, "required": list(properties)}
