"""Learns and replays a folder of saved pages with `tabwright.extraction` alone.

tests/pages/README.md describes the folder.
"""

import json
import mimetypes
import re
from functools import partial
from typing import Any

import msgspec
from loopback import Response

from tabwright.core.errors import CommandError
from tabwright.extraction.driver import PageDriver
from tabwright.extraction.learn.examples import as_examples
from tabwright.extraction.learn.exploration import Exploration
from tabwright.extraction.learn.from_examples import from_examples
from tabwright.extraction.learn.from_names import from_names
from tabwright.extraction.learn.self_test import proven, self_test
from tabwright.extraction.replay import Replay
from tabwright.messages.doubt import DoubtCode
from tabwright.messages.job import Job, Wanted
from tabwright.messages.recipe import Recipe
from tabwright.messages.request import Reason
from tabwright.messages.work import Run

NO_SESSION = ""


class Lesson(msgspec.Struct, forbid_unknown_fields=True):
    page: str
    examples: list[dict[str, Any]] = []
    fields: list[str] = []
    many: bool | None = None


class Expected(msgspec.Struct, forbid_unknown_fields=True):
    records: list[dict[str, Any]] | None = None
    doubts: list[DoubtCode] = []
    reason: Reason | None = None
    max_results: int | None = None

    def __post_init__(self):
        if (self.records is None) == (self.reason is None):
            raise ValueError("Give either `records` or `reason`")

    @property
    def outcome(self):
        if self.reason:
            return {"reason": self.reason}
        return {"records": self.records, "doubts": sorted(self.doubts)}


class Case(msgspec.Struct, forbid_unknown_fields=True):
    about: str
    teach: Lesson
    expect: dict[str, Expected]
    route: str | None = None


def read_case(folder):
    case = msgspec.json.decode((folder / "case.json").read_bytes(), type=Case)
    assert case.expect, "The case expects nothing."
    return case


def serve(folder, site):
    for file in folder.rglob("*.*"):
        kind, body = mimetypes.guess_type(file)[0] or "text/plain", file.read_bytes()
        if not re.search(rb"<meta[^>]+charset", body, re.IGNORECASE):
            kind += "; charset=utf-8"
        path = file.relative_to(folder).as_posix()
        site[f"/{path}"] = Response(body, headers={"Content-Type": kind})


async def learn(open_page, lesson, url):
    """What the explorer and the distiller do. Returns the recipe, as a library would give it back."""
    wanted = tuple(map(Wanted, lesson.fields))
    examples = tuple(as_examples(lesson.examples, wanted))
    many = True if len(examples) > 1 else lesson.many
    job = Job(session=NO_SESSION, url=url, wanted=wanted, examples=examples, many=many)
    async with open_page("render", url) as page:
        study = from_examples if examples else partial(from_names, siblings=0)
        finding = await Exploration(
            PageDriver(page), job, url, study, _ignore
        ).learn_without_steps()

    async def test(trial, sample):
        return await self_test(open_page, Run(NO_SESSION, trial, sample.url, sample.query))

    recipe = await proven(finding, test)
    return msgspec.json.decode(msgspec.json.encode(recipe), type=Recipe)


async def replay(open_page, recipe, origin, page, max_results):
    """What the runner does. Returns an `Expected.outcome`, with the origin cut from its links."""
    run = Run(NO_SESSION, recipe, f"{origin}/{page}", limit=max_results)
    try:
        answer = await Replay(open_page, run, _ignore, audit_seconds=600).answer()
    except CommandError as error:
        print(f"{page}: {error.message}")
        return {"reason": error.code}
    for doubt in answer.doubts:
        print(f"{page}: {doubt.message}")
    records = json.loads(json.dumps(answer.records[:max_results]).replace(origin, ""))
    return {"records": records, "doubts": sorted(doubt.code for doubt in answer.doubts)}


def _ignore(pages, records):
    pass
