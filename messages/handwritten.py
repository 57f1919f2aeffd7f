"""Members that are files, written by hand: site adapters, scripts and recipes."""

from typing import Any

from tabwright.core.errors import Debug
from tabwright.messages.base import Value
from tabwright.messages.doubt import Doubt

MANIFEST_FORMAT = 3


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


class Manifest(Value, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A member folder's `member.json`."""

    format: int = MANIFEST_FORMAT
    description: str = ""
    pattern: str = ""
    keywords: tuple[str, ...] = ()
    fields: tuple[str, ...] = ()
    many: bool | None = None
    read_only: bool = False
    id: str = ""
    """For `member import`. In the home, a member's id is its folder's name."""
    beside: bool = False
    """The member reads a second layout of another member's pages, and so is no duplicate."""
    searches: dict[str, str] = {}
    """Search URLs for a request with no page, keyed by a word of its `text`. "" is the default."""
    example: dict[str, Any] = {}
    """A request for `member test`."""
    unexplored: bool = False
    name: str = ""
    pinned: bool = False
    """Both are for `member import`. In the home, they are in the database."""


class Script(Value, frozen=True):
    id: str
    path: str
    manifest: Manifest


class CodeResult(Value, frozen=True):
    """What an adapter or a script gave, and the page that it ended on."""

    data: Any
    doubts: tuple[Doubt, ...] = ()
    remarks: tuple[str, ...] = ()
    complete: bool = True
    total: int | None = None
    debug: Debug | None = None


class Detour(Value, frozen=True):
    """A selection that names no code to run: the request is to be made again, for this page."""

    url: str
    member: str | None = None


class Problem(Value, frozen=True):
    """A member's file that could not be read. The other members still load."""

    name: str
    path: str
    error: str
