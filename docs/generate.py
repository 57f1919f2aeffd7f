"""Writes commands.md and python-reference.md from the code: `python docs/generate.py`.

It reads the parsers' actions and the source's syntax tree. What argparse and `inspect.signature`
print changes with the version of Python.
"""

import argparse
import ast
import inspect
import sys
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import msgspec

import tabwright
import tabwright.tools
from tabwright.cli.syntax.local_flags import LOCAL
from tabwright.cli.syntax.parser import NAMES, parser_for, summary_of
from tabwright.messages.commands import COMMANDS, Command
from tabwright.messages.tab_commands import OnTab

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


def commands_page() -> str:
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
    if (command := _command(name)) is None:
        return _LOCAL
    return _ON_TAB if issubclass(command.message, OnTab) else _OF_ENGINE


def _command(name: str) -> Command | None:
    """The command line has a `crawl` of its own, which writes to a file."""
    return None if name in LOCAL else COMMANDS[NAMES[name]]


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
    command = _command(name)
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
    command = _command(name)
    fields = msgspec.structs.fields(command.message) if command else ()
    return {f.encode_name: f.default for f in fields if type(f.default) in (int, float, str)}


_PYTHON_HEAD = """\
<!-- Written by docs/generate.py, from signatures and docstrings. Do not edit. -->

# Python reference

Every public name. [Python](python.md) shows how to use them, and [Getting data](getting-data.md)
explains the keys of a request and of a result."""

Function = ast.FunctionDef | ast.AsyncFunctionDef


def python_page() -> str:
    lines, aliases = [_PYTHON_HEAD], {}
    for package in (tabwright, tabwright.tools):
        for name in package.__all__:
            public = getattr(package, name)
            node = _definition(public.__module__, name)[1]
            lines += ["", f"## {package.__name__}.{name}", "", *_described(public, node)]
            for annotation in _annotations(node):
                aliases |= _aliases(public.__module__, annotation)
    lines += ["", "## Type aliases", "", "The signatures use these names, which are private.", ""]
    lines += [f"- `{name} = {value}`" for name, value in sorted(aliases.items())]
    return "\n".join(lines) + "\n"


def _described(public: type, node: ast.AST) -> list[str]:
    if isinstance(node, Function):
        return [f"`{_signature(node)}`", "", inspect.getdoc(public)]
    lines = [ast.get_docstring(node)]
    if (base := public.__base__.__name__) in tabwright.__all__:
        lines += ["", f"It has all that [`{base}`](#tabwright{base.lower()}) has."]
    if fields := [f"- `{ast.unparse(n)}`" for n in node.body if isinstance(n, ast.AnnAssign)]:
        lines += ["", *fields]
    for method in _methods(node):
        if method.name == "__init__":
            lines += ["", f"`{node.name}({_parameters(method)})`"]
            continue
        about = ast.get_docstring(method)
        if public is tabwright.Tab and method.name in COMMANDS:
            about = about or COMMANDS[method.name].summary
        lines += ["", f"### {node.name}.{method.name}", "", f"`{_signature(method)}`"]
        lines += ["", about] if about else []
    return lines


def _methods(node: ast.ClassDef) -> list[Function]:
    """Without overloads. A Tab is made only by an engine, so its constructor is left out."""
    return [
        method
        for method in node.body
        if isinstance(method, Function) and "overload" not in _decorators(method)
        if not method.name.startswith("_") or (method.name == "__init__" and node.name != "Tab")
    ]


def _decorators(function: Function) -> list[str]:
    return [ast.unparse(decorator) for decorator in function.decorator_list]


def _signature(function: Function) -> str:
    name, returns = function.name, ast.unparse(function.returns)
    if "property" in _decorators(function):
        return f"{name}: {returns}"
    kind = ["async"] if isinstance(function, ast.AsyncFunctionDef) else _decorators(function)
    return " ".join([*kind, f"{name}({_parameters(function)}) -> {returns}"])


def _parameters(function: Function) -> str:
    text = ast.unparse(function.args).replace("=", " = ")
    first, _, rest = text.partition(", ")
    return rest if first in ("self", "cls") else text


def _annotations(node: ast.AST) -> Iterator[ast.expr]:
    if isinstance(node, Function):
        parameters = (part for part in ast.walk(node.args) if isinstance(part, ast.arg))
        yield from filter(None, [node.returns, *(part.annotation for part in parameters)])
    else:
        yield from (field.annotation for field in node.body if isinstance(field, ast.AnnAssign))
        for method in _methods(node):
            yield from _annotations(method)


def _aliases(module: str, annotation: ast.expr) -> dict[str, str]:
    """The project's type aliases that an annotation names, and those that they name in turn."""
    found = {}
    for name in (part.id for part in ast.walk(annotation) if isinstance(part, ast.Name)):
        home, node = _definition(module, name)
        if isinstance(node, ast.Assign) and not isinstance(node.value, ast.Call):  # a TypeVar
            found |= {name: ast.unparse(node.value)} | _aliases(home, node.value)
    return found


@cache
def _definition(module: str, name: str) -> tuple[str, ast.AST | None]:
    """The module and the statement that define a name, through the project's own imports."""
    for node in ast.parse(inspect.getsource(sys.modules[module])).body:
        match node:
            case ast.ImportFrom(module=origin, names=names) if origin.startswith("tabwright"):
                if any(imported.name == name for imported in names):
                    return _definition(origin, name)
            case ast.Assign(targets=[ast.Name(id=own)]) if own == name:
                return module, node
            case _ if getattr(node, "name", None) == name:
                return module, node
    return module, None


PAGES = {"commands.md": commands_page, "python-reference.md": python_page}

if __name__ == "__main__":
    for file_name, page in PAGES.items():
        Path(__file__).with_name(file_name).write_text(page(), encoding="utf-8", newline="\n")
