"""Joins ES modules into one script, because an isolated world cannot import.

A module is named by its path in the project, such as `extraction/js/dom/text.js`.
Modules may use only the default import of a JSON file,
`import { a, b } from "./x.js"` and `export` before a declaration.
"""

import json
import posixpath
import re
from collections.abc import Container, Mapping
from functools import cache
from importlib.resources import files

_IMPORT = re.compile(r'^import (\{[^}]*\}) from "([^"]+)";$', re.MULTILINE)
_JSON_IMPORT = re.compile(r'^import (\w+) from "([^"]+)" with \{ type: "json" \};$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async )?function\*? |const |class )(\w+)", re.MULTILINE)


# Defined, not assigned: an element with the id "tabwright" is a global of that name too.
_START = (
    '"use strict"; Object.hasOwn(globalThis, "tabwright") || '
    'Object.defineProperty(globalThis, "tabwright", { value: {} });'
)


def link(entry: str, installed: Container[str] = ()) -> str:
    """A script that defines `tabwright[entry]` and all that it imports, each only once.

    Modules that the page has `installed` are left out: sending one costs as much as running it.
    """
    missing = [code for name, code in modules_of(entry).items() if name not in installed]
    return "\n".join([_START, *missing, "undefined;"])


@cache
def inline(entry: str, name: str) -> str:
    """An expression for one export, which leaves no global behind."""
    definitions = "\n".join(modules_of(entry).values())
    found = f"tabwright[{json.dumps(entry)}].{name}"
    return f'((tabwright) => {{ "use strict"; {definitions} return {found} }})({{}})'


@cache
def modules_of(entry: str) -> Mapping[str, str]:
    """The definitions of a module and of all that it imports, by name, each after its imports."""
    modules: dict[str, str] = {}

    def target_of(statement: re.Match[str]) -> str:
        return posixpath.normpath(posixpath.join(posixpath.dirname(entry), statement[2]))

    def require(statement: re.Match[str]) -> str:
        modules.update(modules_of(target := target_of(statement)))
        return f"const {statement[1]} = tabwright[{json.dumps(target)}];"

    source = _JSON_IMPORT.sub(lambda s: f"const {s[1]} = {_read(target_of(s))};", _read(entry))
    exports = ", ".join(match[2] for match in _EXPORT.finditer(source))
    body = _EXPORT.sub(r"\1\2", _IMPORT.sub(require, source))
    modules[entry] = (
        f"tabwright[{json.dumps(entry)}] ??= (() => {{\n{body}\nreturn {{ {exports} }};\n}})();"
    )
    return modules


def _read(name: str) -> str:
    package, _, path = name.partition("/")
    return files(f"tabwright.{package}").joinpath(path).read_text(encoding="utf-8")
