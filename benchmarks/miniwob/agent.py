"""What a policy may use: snapshots, screenshots, and commands on refs and points."""

import json
import re
from typing import NamedTuple

from PIL import Image

_LINE = re.compile(r' *- (\w+)(?: ("(?:[^"\\]|\\.)*"))?((?: \[[^\]]*\])*)(?:: (.*))?')
_COMMANDS = (
    "click",
    "hover",
    "drag",
    "fill",
    "fill_form",
    "type",
    "select",
    "check",
    "press",
    "wait",
)
TASK_AREA = (0, 50, 160, 210)


class Line(NamedTuple):
    role: str
    name: str
    states: str
    text: str
    ref: int | None


class Agent:
    def __init__(self, tab):
        self._tab = tab
        for name in _COMMANDS:
            setattr(self, name, getattr(tab, name))

    async def look(self):
        snapshot = (await self._tab.snap())["snapshot"]
        self.lines = [
            Line(
                role,
                json.loads(name or '""'),
                states,
                text or "",
                int(ref[1]) if (ref := re.search(r"ref=(\d+)", states)) else None,
            )
            for role, name, states, text in (
                _LINE.fullmatch(line).groups() for line in snapshot.splitlines()
            )
        ]
        self.task = self.lines[0].text
        return self

    def said(self, pattern):
        """The groups of a pattern in the instruction."""
        groups = re.search(pattern, self.task).groups()
        return groups if groups[1:] else groups[0]

    def all(self, role=None, name=None):
        return [
            e for e in self.lines if e.ref and role in (None, e.role) and name in (None, e.name)
        ]

    def one(self, role=None, name=None):
        return self.all(role, name)[0].ref

    def texts(self):
        return [line.text for line in self.lines[1:] if line.text]

    async def submit(self):
        await self.click(self.all("button", "Submit")[-1].ref)

    async def answer(self, text):
        await self.fill(self.all("textbox")[-1].ref, str(text))
        await self.submit()

    async def box(self, ref):
        return (await self._tab.get("box", ref))["value"]

    async def pixels(self, is_wanted, ref=None):
        """The points of an element, or of the task's area, that have such a colour."""
        left, top, right, bottom = TASK_AREA
        if ref:
            box = await self.box(ref)
            left, top = int(box["x"]) + 3, int(box["y"]) + 3
            right, bottom = int(left + box["width"]) - 6, int(top + box["height"]) - 6
        with Image.open((await self._tab.screenshot())["path"]) as picture:
            colours = picture.convert("RGB").load()
            points = ((x, y) for x in range(left, right) for y in range(top, bottom))
            return [point for point in points if is_wanted(*colours[point])]
