"""From a command line to a method and its parameters. The command table decides what exists."""

import argparse
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NoReturn, get_args

from tabwright import __version__
from tabwright.messages.commands import COMMANDS
from tabwright.messages.errors import CommandError
from tabwright.messages.request import Mode

_CALL_EPILOG = """\
Teach a kind of page once, with values as it shows them; then ask for any page of that kind:

  tabwright call https://shop.example/item/1 --example name="Blue kettle" --example price:=24.5
  tabwright call https://shop.example/item/2

name=VALUE is text. name:=VALUE is JSON: a number, which is then found in any local format, or a
list such as tags:='["a","b"]'. To teach a list, give two records: a repeated name starts the next.
"""


@dataclass(frozen=True)
class Invocation:
    method: str
    params: dict[str, Any] = field(default_factory=dict)
    json: bool = False
    jq: str | None = None


def usage_error(message: str, hint: str) -> CommandError:
    return CommandError("usage", message, hint)


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # No abbreviations: each would break on the day that a flag with the same start is added.
        super().__init__(
            allow_abbrev=False, formatter_class=argparse.RawDescriptionHelpFormatter, **options
        )
        hidden = argparse.SUPPRESS  # or a subcommand's default would undo a flag given before it
        self.add_argument(
            "--json", action="store_true", default=hidden, help="print the reply as JSON"
        )
        self.add_argument("--jq", metavar="EXPR", default=hidden, help="filter the reply with jq")

    def error(self, message: str) -> NoReturn:
        raise usage_error(message, f"Run `{self.prog} --help`.")


def parse(words: list[str]) -> Invocation:
    given = vars(_parser().parse_args(words))
    method, as_json, jq = given.pop("method"), given.pop("json", False), given.pop("jq", None)
    params = {name: value for name, value in given.items() if value is not None}
    return Invocation(method, _request(params) if method == "call" else params, as_json, jq)


def _parser() -> _Parser:
    parser = _Parser(
        prog="tabwright", description="Turns websites into APIs, through your own Chrome."
    )
    parser.add_argument("--version", action="version", version=f"tabwright {__version__}")
    top = parser.add_subparsers(metavar="COMMAND", required=True)
    groups: dict[str, Any] = {"": top}
    for command in COMMANDS.values():
        group, _, name = command.method.rpartition("_")
        if group not in groups:
            nested = top.add_parser(group, help=f"Work with {group}s.")
            groups[group] = nested.add_subparsers(metavar="COMMAND", required=True)
        own = groups[group].add_parser(name, help=command.summary, description=command.summary)
        own.set_defaults(method=command.method)
        if command.method == "call":
            _add_request_flags(own)
    top.add_parser("demo", help="Learn a small shop on this machine, and replay it.").set_defaults(
        method="demo"
    )
    return parser


def _add_request_flags(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _CALL_EPILOG
    add = parser.add_argument
    add("url", nargs="?", metavar="URL", help="the page")
    add("--example", action="append", metavar="NAME=VALUE", help="a value as the page shows it")
    add("--examples-url", metavar="URL", help="the page that shows the examples, if not this one")
    add("--fields", metavar="A,B", help="the fields to return")
    add(
        "--schema", metavar="FILE", help="the JSON Schema of one record: a file, or the JSON itself"
    )
    add("--text", help="what is wanted, in words")
    add("--query", help="a search term")
    add("--many", action="store_const", const=True, help="a list of records")
    add("--one", dest="many", action="store_const", const=False, help="one record")
    add("--max-results", type=int, metavar="N", help="return at most this many records")
    add("--member", metavar="ID", help="run this member")
    add("--timeout", type=float, metavar="SECONDS")
    add("--session", choices=get_args(Mode), help="how to get a browser")
    add("--port", type=int, help="the browser's debugging port")


def _request(flags: dict[str, Any]) -> dict[str, Any]:
    request = dict(flags)
    if "url" in request:
        request["target"] = {"url": request.pop("url")}
    if "example" in request:
        request["examples"] = _examples(request.pop("example"))
    if "fields" in request:
        request["fields"] = [name.strip() for name in request["fields"].split(",") if name.strip()]
    if "schema" in request:
        request["schema"] = _json_argument(request["schema"], "--schema")
    session = {"mode": request.pop("session", None), "port": request.pop("port", None)}
    return (
        request | {"session": session} if any(v is not None for v in session.values()) else request
    )


def _examples(pairs: list[str]) -> list[dict[str, Any]]:
    records: list[dict[str, Any]] = [{}]
    for pair in pairs:
        left, equals, text = pair.partition("=")
        if not equals or not (name := left.removesuffix(":").strip()):
            raise usage_error(
                f"--example takes NAME=VALUE, not {pair!r}.", 'Try --example title="Blue kettle".'
            )
        try:
            value = json.loads(text) if left.endswith(":") else text
        except (ValueError, RecursionError):
            raise usage_error(
                f"After := comes JSON, and {text!r} is not.", f"For text, write {name}={text}."
            ) from None
        if name in records[-1]:
            records.append({})
        records[-1][name] = value
    return records


def _json_argument(text: str, flag: str) -> Any:
    try:
        # Given bytes, `json` itself tells UTF-8 from UTF-16, with or without a byte order mark.
        return json.loads(text if text.lstrip().startswith("{") else Path(text).read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        raise usage_error(
            f"{flag}: {error}", "Give a JSON file's path, or the JSON itself."
        ) from None
