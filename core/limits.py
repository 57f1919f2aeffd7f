"""The fixed limits on what callers and pages may send. docs/settings.md states them."""

from typing import Any

import msgspec

REQUEST_BYTES = 2**20
COMMAND_BYTES = 64 * 2**20
"""Chrome drops the connection, which all tabs share, at a message of 100 MiB."""
NESTING = 100
PAGE_BYTES = 64 * 2**20
"""Keep equal to `PAGE_BYTES` in `extraction/js/read/fetch.js`."""

TOO_DEEP = f"lists and objects are nested more than {NESTING} deep"


def check_nesting(encoded: bytes) -> None:
    """Raise RecursionError for JSON that is too deep, before uncaught recursion elsewhere does."""
    if encoded.count(b"[") + encoded.count(b"{") <= NESTING:
        return
    level: list[Any] = [msgspec.json.decode(encoded)]
    for _ in range(NESTING):
        level = [
            inner
            for outer in level
            if isinstance(outer, dict | list)
            for inner in (outer.values() if isinstance(outer, dict) else outer)
        ]
    if any(isinstance(value, dict | list) for value in level):
        raise RecursionError
