"""The flags of `call`, which spell out a request."""

import argparse
from pathlib import Path
from typing import Any

from tabwright.core.errors import usage_error
from tabwright.core.text_files import lines_of, parse_json
from tabwright.core.url_patterns import with_scheme

CALL_EPILOG = """\
Name the fields, or nothing, and the page is worked out:

  tabwright call https://shop.example/ --query kettle --fields name,price --max-results 100

Or teach a kind of page once, with values as it shows them; then ask for any page of that kind:

  tabwright call https://shop.example/item/1 --example name="Blue kettle" --example price:=24.5
  tabwright call https://shop.example/item/2

name=VALUE is text. name:=VALUE is JSON: a number, which is then found in any local format, or a
list such as tags:='["a","b"]'. To teach a list, give two records: a repeated name starts the next.
"""


FOLLOW_FLAGS = ("examples", "follow", "follow_fields", "follow_example", "follow_examples")
LESSON_FLAGS = (
    "example",
    "fields",
    "schema",
    "text",
    "query",
    "many",
    "max_results",
    "name",
    "arg",
)


def add_lesson_flags(parser: argparse.ArgumentParser, with_name: bool = True) -> None:
    """Add the flags that say what data is wanted, and not from which page."""
    add = parser.add_argument
    add("--example", action="append", metavar="NAME=VALUE", help="a value as the page shows it")
    add("--fields", metavar="A,B", help="the fields to return")
    add(
        "--schema", metavar="FILE", help="the JSON Schema of one record: a file, or the JSON itself"
    )
    add("--text", help="what is wanted, in words")
    add("--query", help="a search term")
    add("--many", action="store_const", const=True, help="a list of records")
    add("--one", dest="many", action="store_const", const=False, help="one record")
    add("--max-results", type=int, metavar="N", help="follow paging up to this many records")
    add("--arg", action="append", metavar="NAME=VALUE", help="an argument of the member")
    if with_name:
        add("--write", action="store_const", const=True, help="the member changes the site")
        add("--name", help="give the member that answers this name")


def add_follow_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--examples", metavar="FILE", help="example records as JSON, or a file of them")
    add(
        "--follow",
        metavar="FIELD",
        help="merge in the page that this field links to; or all of `follow` as JSON",
    )
    add("--follow-fields", metavar="A,B", help="the fields to take from that page")
    add(
        "--follow-example",
        action="append",
        metavar="NAME=VALUE",
        help="a value of the first record's page",
    )
    add("--follow-examples", metavar="FILE", help="that page's example as JSON, or a file of it")


def add_request_flags(parser: argparse.ArgumentParser) -> None:
    add_lesson_flags(parser)
    add_follow_flags(parser)
    add = parser.add_argument
    add("--examples-url", metavar="URL", help="the page that shows the examples, if not this one")
    add("--request", metavar="FILE", help="a request as JSON, or a file of it; flags override it")
    add("--strict", action="store_const", const=True, help="fail rather than succeed with a doubt")
    add(
        "--explain",
        action="store_const",
        const=True,
        help="give each value's confidence and source",
    )
    add("--row-per", metavar="FIELD", help="in CSV, a row for each item of this list")
    add("--member", metavar="ID", help="run this member, by its id or name")
    add("--timeout", type=float, metavar="SECONDS", help="the time to allow for a call")
    add("--dry-run", action="store_const", const=True, help="stop before the step that writes")


def request_of(flags: dict[str, Any], folder: Path) -> dict[str, Any]:
    request = dict(flags)
    if "url" in request:
        request["target"] = {"url": with_scheme(request.pop("url").strip())}
    if "examples" in request:
        if "example" in request:
            raise usage_error("--example does not go with --examples.", "Give one of them.")
        records = json_argument(request["examples"], "--examples", folder)
        request["examples"] = records if isinstance(records, list) else [records]
    if "example" in request:
        request["examples"] = _examples(request.pop("example"))
    if "fields" in request:
        request["fields"] = [name.strip() for name in request["fields"].split(",") if name.strip()]
    if "schema" in request:
        request["schema"] = json_argument(request["schema"], "--schema", folder)
    if "arg" in request:
        request["args"] = {k: v for pair in _examples(request.pop("arg")) for k, v in pair.items()}
    base = json_argument(request.pop("request", "{}"), "--request", folder)
    if not isinstance(base, dict):
        raise usage_error("--request: this is not a JSON object.", "For many, use `batch`.")
    inner = {k.removeprefix("follow_"): request.pop(k) for k in list(request) if "follow_" in k}
    if inner or "follow" in request:
        request["follow"] = _follow_of(request.get("follow"), base, folder) | request_of(
            inner, folder
        )
    if isinstance(base.get("args"), dict) and "args" in request:
        request["args"] = base["args"] | request["args"]
    return base | request


def _follow_of(given: str | None, base: dict[str, Any], folder: Path) -> dict[str, Any]:
    follow = base.get("follow")
    if given and (given.lstrip().startswith("{") or given.lower().endswith(".json")):
        follow = json_argument(given, "--follow", folder)
    elif given:
        follow = (follow if isinstance(follow, dict) else {}) | {"field": given}
    if not isinstance(follow, dict):
        raise usage_error("--follow names no field.", "Give it the field that has the link.")
    return follow


def _examples(pairs: list[str]) -> list[dict[str, Any]]:
    records: list[dict[str, Any]] = [{}]
    for pair in pairs:
        left, equals, text = pair.partition("=")
        if not equals or not (name := left.removesuffix(":").strip()):
            raise usage_error(
                f"Expected NAME=VALUE, not {pair!r}.", 'Try --example title="Blue kettle".'
            )
        try:
            value = parse_json(text) if left.endswith(":") else text
        except (ValueError, RecursionError):
            raise usage_error(
                f"After := comes JSON, and {text!r} is not.", f"For text, write {name}={text}."
            ) from None
        if name in records[-1]:
            records.append({})
        records[-1][name] = value
    return records


def json_argument(text: str, flag: str, folder: Path) -> Any:
    try:
        return parse_json(text if text.lstrip().startswith(("{", "[")) else _read(folder / text))
    except (OSError, ValueError, RecursionError) as error:
        raise usage_error(
            f"{flag}: {error}", "Give the JSON itself, or the path of a JSON file in UTF-8."
        ) from None


def _read(path: Path) -> str:
    # The daemon does the reading, so a pipe or /dev/stdin would be its own, and could block it.
    if not path.is_file():
        raise OSError(f"{path} is not a file")
    return "".join(lines_of(path))
