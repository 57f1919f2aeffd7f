"""The optional parts, whose packages are installed only on request."""

from importlib.util import find_spec

from tabwright.messages.errors import CommandError

_MODULES = {"mcp": ("mcp",)}


def require(extra: str) -> None:
    if missing := [module for module in _MODULES[extra] if find_spec(module) is None]:
        raise CommandError(
            "missing_extra",
            f"This needs the extra `{extra}`: {missing[0]} is not installed.",
            f"In tabwright's folder, run: pip install '.[{extra}]'",
        )
