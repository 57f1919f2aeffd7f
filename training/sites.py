"""Labelled sites: their format on disk, and whether a value is right."""

import json
import unicodedata
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urljoin

FOLDS = 5
GENERATED = "generated"
"""The kind of the made-up sites. They are always fitted on, and never scored."""

Labels = dict[str, list[Any]]
"""The accepted values of each field. None accepted means that the page lacks the field."""


@dataclass(frozen=True)
class LabelledSite:
    name: str
    kind: str
    many: bool
    pages: list[str]
    truth: list[list[Labels]]
    """By page and record."""
    changed: str = ""
    """If page 0 is from before a redesign: "kept" if page 1 is what it became, else "gone"."""
    variant: str = ""
    """How it was derived from the site of this name, if it was."""

    @property
    def alike(self) -> range:
        """The pages that share a template."""
        return range(bool(self.changed), len(self.pages))

    def examples(self, page: int, url: str) -> tuple[dict[str, Any], ...]:
        records = [
            {name: values[0] for name, values in labels.items() if values}
            for labels in self.truth[page][:2]
        ]
        return tuple(r | {"url": urljoin(url, r["url"])} if "url" in r else r for r in records if r)


def fold_of(name: str) -> int:
    return zlib.crc32(name.encode()) % FOLDS


def read_sites(folder: Path) -> list[LabelledSite]:
    """From `folder/<kind>/<site>/`, which has `case.json` and `0.html`, `1.html` and so on."""
    sites = []
    for file in sorted(folder.glob("*/*/case.json")):
        case, home = json.loads(file.read_bytes()), file.parent
        pages = [(home / f"{n}.html").read_text("utf-8") for n in range(len(case["pages"]))]
        changed = case.get("changed", "")
        sites.append(
            LabelledSite(home.name, home.parent.name, case["many"], pages, case["pages"], changed)
        )
    return sites


def folded(value: Any) -> Any:
    if isinstance(value, str):
        return "".join(unicodedata.normalize("NFKC", value).split())
    return [folded(item) for item in value] if isinstance(value, list) else value


def is_right(name: str, value: Any, labels: Labels, url: str) -> bool:
    if name == "url" and isinstance(value, str):
        links = [unquote(urljoin(url, link)).rstrip("/") for link in labels[name]]
        return unquote(value).rstrip("/") in links
    return folded(value) in folded(labels[name])
