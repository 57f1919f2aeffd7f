"""The optional parts, whose packages are installed only on request."""

from importlib.util import find_spec

from tabwright.core.errors import CommandError

_MODULES = {
    "fleet": ("nats", "nkeys"),
    "hub": ("grpc", "google.protobuf"),
    "mcp": ("mcp",),
    "view": ("aiortc",),
}


def require(extra: str) -> None:
    if missing := [module for module in _MODULES[extra] if not _is_installed(module)]:
        raise CommandError(
            "missing_extra",
            f"This needs the extra `{extra}`: {missing[0]} is not installed.",
            f"In tabwright's folder, run: pip install '.[{extra}]'",
        )


def _is_installed(module: str) -> bool:
    try:
        return find_spec(module) is not None
    except ImportError:  # the parent package is missing
        return False
