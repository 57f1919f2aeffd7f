"""The page's files, for the daemon and the hub to serve."""

import hashlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
}


@dataclass(frozen=True)
class Asset:
    content: bytes
    content_type: str
    etag: str


def find_asset(path: str) -> Asset | None:
    """Names are looked up, and never joined to a folder, so no path leads out of it."""
    return _assets().get(path.strip("/") or "index.html")


@cache
def _assets() -> dict[str, Asset]:
    files = [file for file in Path(__file__).with_name("page").iterdir() if file.suffix in _TYPES]
    return {file.name: _asset(file) for file in files}


def _asset(file: Path) -> Asset:
    content = file.read_bytes()
    return Asset(content, _TYPES[file.suffix], f'"{hashlib.sha256(content).hexdigest()[:16]}"')
