"""Writes commands.md from the command table and the parsers: `python docs/generate.py`.

It reads the parsers' actions, and never argparse's own help, whose layout changes with the version
of Python and the width of the terminal.
"""

import argparse
from collections import Counter
from pathlib import Path

import msgspec

from tabwright.cli.syntax.parser import NAMES, parser_for, summary_of
from tabwright.messages.commands import COMMANDS, Command
from tabwright.messages.tab_commands import OnTab

PAGE = Path(__file__).with_name("commands.md")

SHARED_BY = 4
"""An option that is the same in this many commands is explained once."""

_HEAD = """\
<!-- Written by docs/generate.py, from the command table. Do not edit. -->

# Commands

Each is `tabwright COMMAND`. [Command line](command-line.md) has the output and the exit status.
In [Python](python.md) and over [HTTP](daemon.md#protocol), a space in a command's name is `_`.
"""
_TIMES = f"""\
With no `--timeout`, a command is allowed {Command.seconds:g} s, unless another time is named below.
A request for data has the [setting](settings.md) `timeout`, and `events` has no end."""

_OF_ENGINE, _ON_TAB, _LOCAL = "Data, browsers and the library", "On a tab", "Command line only"


def reference() -> str:
    counts = Counter(option for name in NAMES for option in _options(name))
    shared = [option for option, count in counts.items() if count >= SHARED_BY]
    universal = [option for option in shared if counts[option] == len(NAMES)]
    lines = [_HEAD, "## Shared options", "", "| option | meaning |", "|---|---|"]
    for form, meaning in sorted(shared):
        everywhere = " (every command)" if (form, meaning) in universal else ""
        lines.append(f"| `{form}` | {meaning}{everywhere} |")
    lines += ["", _TIMES]
    for group in (_OF_ENGINE, _ON_TAB, _LOCAL):
        lines += ["", f"## {group}"]
        for name in (name for name in NAMES if _group(name) == group):
            options = [option for option in _options(name) if option not in universal]
            lines += _entry(name, options, shared)
    return "\n".join(lines) + "\n"


def _group(name: str) -> str:
    if (command := COMMANDS.get(NAMES[name])) is None:
        return _LOCAL
    return _ON_TAB if issubclass(command.message, OnTab) else _OF_ENGINE


def _entry(name: str, options: list[tuple[str, str]], shared: list[tuple[str, str]]) -> list[str]:
    usage = (parser_for(name).usage or "").replace("%(prog)s", name).removesuffix(" [options]")
    flags = [form for form, text in options if (form, text) in shared and form.startswith("-")]
    common = [f"`{form.rpartition(', ')[2].split()[0]}`" for form in flags]
    about = " ".join([summary_of(name), *([f"Takes {', '.join(common)}."] if common else [])])
    own = [
        f"- `{form}`: {text}" if text else f"- `{form}`"
        for form, text in options
        if (form, text) not in shared
    ]
    return ["", f"### `{usage}`", "", about + _time(name), *([""] if own else []), *own]


def _time(name: str) -> str:
    command = COMMANDS.get(NAMES[name])
    is_usual = not command or command.seconds == Command.seconds
    return "" if is_usual else f" Allowed {command.seconds:g} s."


def _options(name: str) -> list[tuple[str, str]]:
    """Each as it is typed, and what it means. One that the usage already shows must say more."""
    parser, defaults, options = parser_for(name), _defaults(name), []
    slots = (parser.usage or "").replace("[", "").replace("]", "").split()
    for action in parser._actions:
        if action.help == argparse.SUPPRESS or action.dest == "help":
            continue
        notes = [(action.help or "").replace("%%", "%")]
        if action.choices:
            notes.append(f"one of {', '.join(sorted(map(str, action.choices)))}")
        if default := defaults.get(action.dest):
            notes.append(f"by default {default}")
        meaning, slot = "; ".join(filter(None, notes)), action.dest.upper()
        if slot not in slots:
            options.append((_form(action), meaning))
        elif meaning:
            options.append((slot, meaning))
    return sorted(options, key=lambda option: (option[0][0] == "-", option[0].rpartition(", ")[2]))


def _form(action: argparse.Action) -> str:
    value = "" if action.nargs == 0 else action.metavar or action.dest.upper()
    return f"{', '.join(action.option_strings)} {value}".strip()


def _defaults(name: str) -> dict[str, object]:
    command = COMMANDS.get(NAMES[name])
    fields = msgspec.structs.fields(command.message) if command else ()
    return {f.encode_name: f.default for f in fields if type(f.default) in (int, float, str)}


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8", newline="\n")
