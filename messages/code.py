"""Members that are code, written by hand: site adapters and scripts."""

from tabwright.messages.base import Value

MANIFEST_FORMAT = 1


class Argument(Value, frozen=True):
    description: str = ""
    required: bool = False
    default: str | None = None


class Adapter(Value, frozen=True):
    """A site adapter in bb-browser's format."""

    name: str
    path: str
    function: str
    helper: str = ""
    description: str = ""
    domain: str = ""
    args: dict[str, Argument] = {}
    read_only: bool = False
    example: str = ""


class Manifest(Value, frozen=True, forbid_unknown_fields=True):
    """A script member's `member.json`."""

    format: int = MANIFEST_FORMAT
    description: str = ""
    pattern: str = ""
    keywords: tuple[str, ...] = ()
    fields: tuple[str, ...] = ()
    many: bool | None = None
    read_only: bool = False


class Script(Value, frozen=True):
    id: str
    path: str
    manifest: Manifest


class Problem(Value, frozen=True):
    """A file that could not be read. It hides no other."""

    name: str
    path: str
    error: str
