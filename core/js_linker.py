"""Joins ES modules into one script, because an isolated world cannot import.

A module is named by its path in the project, such as `extraction/js/dom/text.js`.
Modules may use only the default import of a JSON file,
`import { a, b } from "./x.js"` and `export` before a declaration.
"""

import json
import posixpath
import re
from functools import cache
from importlib.resources import files

_IMPORT = re.compile(r'^import (\{[^}]*\}) from "([^"]+)";$', re.MULTILINE)
_JSON_IMPORT = re.compile(r'^import (\w+) from "([^"]+)" with \{ type: "json" \};$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async )?function\*? |const |class )(\w+)", re.MULTILINE)


@cache
def link(entry: str) -> str:
    """A script that defines `tabwright[entry]` and all that it imports, each only once."""
    # Defined, not assigned: an element with the id "tabwright" is a global of that name too.
    start = (
        '"use strict"; Object.hasOwn(globalThis, "tabwright") || '
        'Object.defineProperty(globalThis, "tabwright", { value: {} });'
    )
    return f"{start}\n{_definitions(entry)}\nundefined;"


@cache
def inline(entry: str, name: str) -> str:
    """An expression for one export, which leaves no global behind."""
    found = f"tabwright[{json.dumps(entry)}].{name}"
    return f'((tabwright) => {{ "use strict"; {_definitions(entry)} return {found} }})({{}})'


def _definitions(entry: str) -> str:
    definitions: dict[str, str] = {}

    def define(name: str) -> None:
        def target_of(statement: re.Match[str]) -> str:
            return posixpath.normpath(posixpath.join(posixpath.dirname(name), statement[2]))

        def require(statement: re.Match[str]) -> str:
            if (target := target_of(statement)) not in definitions:
                define(target)
            return f"const {statement[1]} = tabwright[{json.dumps(target)}];"

        source = _JSON_IMPORT.sub(lambda s: f"const {s[1]} = {_read(target_of(s))};", _read(name))
        exports = ", ".join(match[2] for match in _EXPORT.finditer(source))
        body = _EXPORT.sub(r"\1\2", _IMPORT.sub(require, source))
        definitions[name] = (
            f"tabwright[{json.dumps(name)}] ??= (() => {{\n{body}\nreturn {{ {exports} }};\n}})();"
        )

    define(entry)
    return "\n".join(definitions.values())


def _read(name: str) -> str:
    package, _, path = name.partition("/")
    return files(f"tabwright.{package}").joinpath(path).read_text(encoding="utf-8")
