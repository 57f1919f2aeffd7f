"""A crawl's pages as a folder of `.md` files."""

import hashlib
import json
import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from urllib.parse import unquote_plus, urlsplit

from tabwright.bulk.crawl.frontier import Frontier
from tabwright.cli.batch.output_formats import Written
from tabwright.core.url_patterns import Location

LONGEST_NAME = 100
"""In bytes. File systems allow 255."""
DEEPEST = 8

_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


class MarkdownFolder:
    def __init__(self, folder: Path, frontier: Frontier) -> None:
        self._folder, self._frontier = folder.resolve(), frontier

    def add(self, outcome: Written) -> None:
        for page in (outcome["data"] or {}).get("results", ()):
            path = self._path(page["url"])
            if not path.resolve().is_relative_to(self._folder):
                raise OSError(f"{path} is behind a link that leaves the folder")
            path.parent.mkdir(parents=True, exist_ok=True)
            # JSON's strings are YAML's too.
            head = (
                f"{key}: {json.dumps(page[key], ensure_ascii=False)}\n" for key in ("url", "title")
            )
            draft = path.with_name(f".{path.name}.new")
            draft.unlink(missing_ok=True)
            draft.write_text(f"---\n{''.join(head)}---\n\n{page['content']}\n", "utf-8", "replace")
            draft.replace(path)

    def rewrite(self) -> None:
        """Writes the files that a killed run had not. Those that are there may have been edited."""
        self._folder.mkdir(exist_ok=True)
        for outcome in self._frontier.outcomes():
            if outcome["data"] and not self._path(outcome["data"]["results"][0]["url"]).exists():
                self.add(outcome)

    def _path(self, url: str) -> Path:
        return self._folder / self._frontier.file_for(
            url, names_for(url, self._frontier.fact("home"))
        )


def names_for(url: str, home: str) -> Iterator[str]:
    """The plainest first. A page of another site than `home` is in a folder of that site's name."""
    location, parts = Location.of(url), urlsplit(url)
    steps = [*[location.site] * (location.site != home), *location.segments]
    steps += ["index"] * (parts.path.endswith("/") or not location.segments)
    *folders, last = steps
    stem = re.sub(r"\.(x?html?|php|aspx?)$", "", last) + f"_{unquote_plus(parts.query)}" * bool(
        parts.query
    )
    path = "/".join(
        [*(re.sub(r"(?i)\.md$", "_md", _safe(f)) for f in folders[:DEEPEST]), _safe(stem)]
    )
    yield f"{path}.md"
    for number in count():
        yield f"{path}-{hashlib.sha256(f'{url}{number}'.encode()).hexdigest()[:8]}.md"


def _safe(name: str) -> str:
    name = (
        re.sub(r"[^\w.=-]+", "_", name).encode()[:LONGEST_NAME].decode(errors="ignore").strip(".")
    )
    return f"_{name}" if not name or name[0] == "-" or _RESERVED.fullmatch(name) else name
