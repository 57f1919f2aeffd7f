"""What people who come from bb-browser type."""

import re
from typing import Any

from tabwright.core.errors import usage_error

_ALIASES = {
    "snapshot": "snap",
    "refresh": "reload",
    "goto": "open",
    "tab close": "close",
    "network requests": "network",
}
_HINTS = {
    "fetch": "Use `call URL` for records, or `eval` with `fetch(...)` in a tab of that site.",
    "frame": "`snap` includes frames, and their refs work as they are.",
    "cookies": "`network --with-body --reveal` shows the headers, and `eval` can read cookies.",
    "history": "tabwright does not read your history. `site search WORD` finds adapters.",
    "site recommend": "tabwright does not read your history. `site search WORD` finds adapters.",
    "status": "Use `daemon status`, `session list` or `doctor`.",
    "guide": "`call URL` learns a page. For adapters, see docs/adapters-and-scripts.md.",
    "tab select": "There is no current tab. Give `--tab ID`, from `tab list`.",
}
_FIRST_KEY = re.compile(r"""(?:\.\[?|\{\s*|\bhas\()"?([^\W\d]\w*)""")


def in_our_words(words: list[str]) -> list[str]:
    """`words` begin with the command's name. Raises for one that tabwright does another way."""
    for length in (2, 1):
        name = " ".join(words[:length])
        if name in _HINTS:
            raise usage_error(f"There is no command {name!r}.", _HINTS[name])
        if name in _ALIASES:
            return [_ALIASES[name], *words[length:]]
    return words


def jq_subject(expression: str, reply: dict[str, Any]) -> object:
    """bb-browser filters an adapter's result itself. The first key says which is meant.

    Trying one and then the other would not do: `.items | length` is 0 for the wrong one.
    """
    result, first = reply["result"], _FIRST_KEY.search(expression)
    if not first:
        return result if isinstance(result, list) and expression.strip() != "." else reply
    key, is_nested = first[1], "[]" in expression[: first.start()]
    is_own = isinstance(result, dict) and key in result
    if key == "data" and not (is_own or is_nested):
        return {"data": result}
    return reply if key == "result" or (key in reply and not (is_own or is_nested)) else result
