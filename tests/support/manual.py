"""Reads the manual: its samples, links and headings."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from markdown_it import MarkdownIt
from paths import ROOT

ENGLISH, CHINESE = ROOT / "README.md", ROOT / "README.zh-CN.md"
PAGES = [ENGLISH, CHINESE, ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]

_MARKER = re.compile(r"<!--\s*(?:(not run|file):\s*(\S.*?)|(keeps running))\s*-->\s*", re.DOTALL)


@dataclass(frozen=True)
class Sample:
    page: Path
    line: int
    language: str
    code: str
    excuse: str | None
    file: str | None
    keeps_running: bool

    def __str__(self):
        return f"{self.page.relative_to(ROOT)}:{self.line}"

    @property
    def runs(self):
        return not self.excuse and (self.language in ("sh", "python") or bool(self.file))

    @property
    def promises(self):
        """What its comments say that it prints."""
        return re.findall(r"# => (.*\S)", self.code)

    @property
    def expected_failure(self):
        """The reason, if it promises to print an error."""
        found = re.search(r"# => error \((\w+)\)", self.code)
        return found and found[1]


@cache
def _tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def samples(page):
    found, tokens = [], _tokens(page)
    for before, token in zip([None, *tokens], tokens, strict=False):
        if token.type == "fence":
            marker = before and before.type == "html_block" and _MARKER.fullmatch(before.content)
            marks = {marker[1]: marker[2]} if marker else {}
            where = page, token.map[0] + 1, token.info.strip()
            how = marks.get("not run"), marks.get("file"), bool(marker and marker[3])
            found.append(Sample(*where, token.content, *how))
    return found


def links(page):
    """The relative ones, with those of pictures."""
    spans = (span for token in _tokens(page) for span in token.children or ())
    targets = (span.attrs.get("href") or span.attrs.get("src") for span in spans)
    return [target for target in targets if target and not re.match(r"[a-z]+:", target)]


def anchors(page):
    """As GitHub names the headings."""
    found, seen, tokens = set(), Counter(), _tokens(page)
    for at, token in enumerate(tokens):
        if token.type == "heading_open":
            text = "".join(span.content for span in tokens[at + 1].children)
            name = re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")
            found.add(f"{name}-{seen[name]}" if seen[name] else name)
            seen[name] += 1
    return found


def sections(page):
    """The text under each heading, up to the next one."""
    parts = re.split(r"^#+ (.+)\n", page.read_text(encoding="utf-8"), flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2], strict=True))
