"""From a command line to a method and its parameters. The command table decides what exists."""

import argparse
import difflib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NoReturn, get_args

from msgspec import inspect

from tabwright import __version__
from tabwright.cli.syntax.bb_browser import in_our_words
from tabwright.cli.syntax.local_flags import (
    BATCH_FLAGS,
    CRAWL_FLAGS,
    LOCAL,
    LOCAL_POSITIONALS,
    add_local_flags,
    check_batch,
)
from tabwright.cli.syntax.request_flags import (
    CALL_EPILOG,
    FOLLOW_FLAGS,
    LESSON_FLAGS,
    add_follow_flags,
    add_lesson_flags,
    add_request_flags,
    json_argument,
    request_of,
)
from tabwright.cli.syntax.session_variables import session_of
from tabwright.core.errors import usage_error
from tabwright.core.settings import Mode
from tabwright.messages.commands import COMMANDS, Command

NAMES = {re.sub("[_.]", " ", method): method for method in COMMANDS} | {
    name: name for name in LOCAL
}

_SHORT = {"interactive": "-i", "compact": "-c", "maxDepth": "-d", "selector": "-s"}


@dataclass(frozen=True)
class Invocation:
    method: str
    params: dict[str, Any]
    json: bool = False
    jq: str | None = None
    format: str | None = None
    row_per: str | None = None


class HelpRequested(Exception):
    """The command line only asked for a text, such as the help."""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise usage_error(message, f"Run `{self.prog} --help`.")

    def print_help(self, file: object = None) -> NoReturn:
        raise HelpRequested(self.format_help().rstrip())


def parse(words: list[str], folder: Path, variables: Mapping[str, str]) -> Invocation:
    """`folder` and `variables` are those of whoever typed the line."""
    name, rest = _split(words)
    method, parser = NAMES[name], parser_for(name)
    rest, literal = _adapter_words(rest) if method == "site_run" else _cut(rest, "--")
    flags = vars(parser.parse_intermixed_args(rest))
    as_json, jq, loose = flags.pop("json"), flags.pop("jq"), flags.pop("words") + literal
    form = flags.pop("format") if method == "call" else None
    if (row_per := flags.pop("row_per") if method == "call" else None) and form != "csv":
        parser.error("--row-per needs --format csv.")
    if form and (jq or (as_json and form != "json")):
        parser.error("--format does not go with --json or --jq.")
    params = {key: value for key, value in flags.items() if value is not None}
    _fill_positionals(loose, positionals_of(name), params, parser)
    if method in ("batch", "crawl"):
        check_batch(params, parser)
    if "session" in flags and "nats" not in params:
        params |= _session(params.pop("session", None), params.pop("port", None), folder, variables)
    if method == "call":
        params = request_of(params, folder)
    if method == "batch":
        own = {key: params.pop(key) for key in BATCH_FLAGS if key in params}
        own |= {k: str(folder / own[k]) for k in ("file", "out") if own[k] != "-"}
        return Invocation(method, own | {"request": request_of(params, folder)}, as_json, jq)
    if method == "crawl":
        own = {key: params.pop(key) for key in CRAWL_FLAGS if key in params}
        own["out"] = str(folder / own["out"])
        return Invocation(method, own | {"request": request_of(params, folder)}, as_json, jq)
    if method == "watch_add":
        keys = (
            "url",
            "member",
            "request",
            *FOLLOW_FLAGS,
            *(k for k in LESSON_FLAGS if k != "name"),
        )
        request = request_of({key: params.pop(key) for key in keys if key in params}, folder)
        return Invocation(method, params | {"request": request}, as_json, jq)
    if method == "trace" and (
        learn_flags := {k: params.pop(k) for k in (*LESSON_FLAGS, "write") if k in params}
    ):
        if "learn" not in params:
            parser.error("The request's flags need --learn.")
        params["learn"] = request_of(learn_flags, folder)
    for key, value in params.items():
        if key in ("path", "paths"):
            params[key] = str(folder / value) if key == "path" else [str(folder / p) for p in value]
        elif key == "request" or (method, key) == ("fill_form", "fields"):
            params[key] = json_argument(value, f"--{key}", folder)
        elif key in ("since", "pixels", "port", "width", "height") and re.fullmatch(
            "[0-9]{1,18}", str(value)
        ):
            params[key] = int(value)
        elif (method, key) == ("site_update", "url") and (folder / value[:255]).is_dir():
            params[key] = str(folder / value)
    return Invocation(method, params, as_json or form == "json", jq, form, row_per)


def summary_of(name: str) -> str:
    return LOCAL.get(name) or COMMANDS[NAMES[name]].summary


def positionals_of(name: str) -> str:
    return LOCAL_POSITIONALS.get(name, "") if name in LOCAL else COMMANDS[NAMES[name]].positionals


def flags_of(name: str) -> dict[str, str]:
    """Each long flag of a command, with its help."""
    actions = parser_for(name)._actions
    return {
        action.option_strings[-1]: action.help or "" for action in actions if action.option_strings
    }


def overview(names: list[str]) -> str:
    return "\n".join(
        [
            "usage: tabwright COMMAND [--json] [--jq EXPR] [--help]\n",
            "Turns websites into APIs, through your Chrome. With no command: the console.\n",
            *(f"  {name:<17}{summary_of(name)}" for name in names),
        ]
    )


def _split(words: list[str]) -> tuple[str, list[str]]:
    """The command's name, and the other words. Flags may come before the name."""
    words, early = list(words), []
    while words and words[0].startswith("-"):
        early += [
            words.pop(0) for _ in range(2 if words[0] in ("--jq", "--tab") and words[1:] else 1)
        ]
    if "--version" in early:
        raise HelpRequested(f"tabwright {__version__}")
    if words[:1] == ["help"]:
        words, early = words[1:], ["--help"]
    words = in_our_words(words)
    if words and (spaced := re.sub("[_-]", " ", words[0])) in NAMES:  # as on the wire
        words[:1] = spaced.split()
    if words[:1] == ["site"] and "/" in "".join(words[1:2]):
        words.insert(1, "run")
    for length in (2, 1):
        if (name := " ".join(words[:length])) in NAMES:
            return name, early + words[length:]
    family = [name for name in NAMES if not words or name.startswith(f"{words[0]} ")]
    if family and (not words or {"-h", "--help"} & {*early, *words}):
        raise HelpRequested(overview(family))
    typed = " ".join(words[: 2 if family else 1])[:50]
    close = family or difflib.get_close_matches(typed, NAMES, 2)
    hint = f"Try {', '.join(close)}." if close else "Run `tabwright --help`."
    raise usage_error(f"There is no command {typed!r}.", hint)


def _cut(words: list[str], mark: str) -> tuple[list[str], list[str]]:
    at = words.index(mark) if mark in words else len(words)
    return words[:at], words[at + 1 :]


def _adapter_words(words: list[str]) -> tuple[list[str], list[str]]:
    """Split our words from the adapter's, which gets all after its name but the common flags."""
    start = next(
        (n for n, w in enumerate(words) if "/" in w and words[n - 1 : n] != ["--jq"]), len(words)
    )
    ours, rest, theirs = words[:start], words[start:], []
    while rest and rest[0] != "--":
        word = rest.pop(0)
        if word.partition("=")[0] in ("--json", "--jq", "--help"):
            ours += [word, rest.pop(0)] if word == "--jq" and rest else [word]
        else:
            theirs.append(word)
    return ours, theirs + rest


def _fill_positionals(
    words: list[str], positionals: str, params: dict[str, Any], parser: _Parser
) -> None:
    """Give the loose words to the parameters that flags have not filled."""
    taken = {*params, *(["ref"] if "selector" in params else [])}
    slots = [slot for slot in positionals.split() if slot.rstrip("?") not in taken]
    spare = len(words) - sum(not slot.endswith("?") and slot != "siteArgs" for slot in slots)
    for slot in slots:
        if slot.endswith("?") and (spare := spare - 1) < 0:
            continue
        if not words and slot != "siteArgs":
            parser.error(f"{slot.upper()} is missing.")
        if slot in ("paths", "siteArgs") or (slot == "value" and len(words) > 1):
            params[slot], words = words, []
        else:
            params[slot.rstrip("?")], *words = words
    if words:
        parser.error(f"{words[0][:50]!r} is one word too many. Quote text that has spaces.")
    if (
        "ref" in params
        and "selector" not in params
        and not re.fullmatch(r"(@|ref=)?[0-9]+", params["ref"])
    ):
        params["selector"] = params.pop("ref")


def _session(
    mode: str | None, port: int | None, folder: Path, variables: Mapping[str, str]
) -> dict[str, Any]:
    flagged = {key: value for key, value in (("mode", mode), ("port", port)) if value is not None}
    given = flagged or session_of(variables, folder)
    return {"session": given} if given else {}


@cache
def parser_for(name: str) -> _Parser:
    command = COMMANDS.get(NAMES[name])
    slots = positionals_of(name)
    shown = [f"[{s[:-1].upper()}]" if s.endswith("?") else s.upper() for s in slots.split()]
    parser = _Parser(
        prog=f"tabwright {name}",
        usage=" ".join(["%(prog)s", *shown, "[options]"]),
        description=summary_of(name),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,  # an abbreviation would break when a similar flag is added
    )
    parser.add_argument("words", nargs="*", help=argparse.SUPPRESS)
    if name == "call":
        parser.epilog = CALL_EPILOG
        add_request_flags(parser)
        _add_session_flags(parser)
        parser.add_argument(
            "--format", choices=("table", "json", "jsonl", "csv"), help="how to print the records"
        )
    elif command and name not in LOCAL:
        _add_flags(parser, command)
    else:
        add_local_flags(parser, name)
    if name == "watch add":
        parser.add_argument("--url", help="the page to watch")
        parser.add_argument("--member", metavar="ID", help="run this member, by its id or name")
        add_lesson_flags(parser, with_name=False)
        add_follow_flags(parser)
    if name in ("batch", "crawl"):
        add_request_flags(parser)
    if name in ("batch", "crawl", "view"):
        _add_session_flags(parser)
    if name == "trace":
        add_lesson_flags(parser)
    parser.add_argument("--json", action="store_true", help="print the reply as JSON")
    parser.add_argument("--jq", metavar="EXPR", help="filter the reply with jq")
    return parser


def _add_session_flags(parser: _Parser) -> None:
    parser.add_argument("--session", choices=get_args(Mode), help="how to get a browser")
    parser.add_argument("--port", type=int, help="the browser's debugging port")


def _add_flags(parser: _Parser, command: Command) -> None:
    struct = inspect.type_info(command.message)
    assert isinstance(struct, inspect.StructType)
    for field in reversed(struct.fields):
        name, kinds, described = field.encode_name, _kinds(field.type), None
        if name == "session":
            _add_session_flags(parser)
            continue
        if name in ("paths", "siteArgs", "password"):  # others could see a command line
            continue
        if isinstance(field.type, inspect.Metadata):
            described = (field.type.extra_json_schema or {}).get("description")
        flags = [*([_SHORT[name]] if name in _SHORT else []), f"--{field.name.replace('_', '-')}"]
        flags[:0] = ["--depth"] * (name == "maxDepth")  # bb-browser's name for it
        options: dict[str, Any] = {"dest": name, "help": described}
        match kinds:
            case [inspect.BoolType()] | [inspect.BoolType(), inspect.DictType()]:
                options |= {"action": "store_const", "const": True}
            case [inspect.ListType(), inspect.StrType()]:
                options["action"] = "append"
            case [inspect.LiteralType(values=values)]:
                options["choices"] = values
            case [inspect.IntType() | inspect.FloatType() as number]:
                options |= {
                    "type": int if isinstance(number, inspect.IntType) else float,
                    "metavar": "N",
                }
        parser.add_argument(*flags, **options)
        if field.default is True:
            options |= {"const": False, "help": f"set {flags[-1]} to false"}
            parser.add_argument(f"--no-{flags[-1][2:]}", **options)


def _kinds(info: inspect.Type) -> list[inspect.Type]:
    if isinstance(info, inspect.Metadata):
        return _kinds(info.type)
    if isinstance(info, inspect.UnionType):
        return [kind for inner in info.types for kind in _kinds(inner)]
    return [] if isinstance(info, inspect.NoneType) else [info]
