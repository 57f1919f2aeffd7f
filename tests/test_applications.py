"""What real applications and table libraries do, each on a page of our own."""

import json

from catalogue import ASK, BOOKS, matching, page
from loopback import records

ALL = {"max_results": 1000}
AMBER = {"query": "amber", "examples": matching("amber")[:2]}
HELD = f"const books = {json.dumps(BOOKS)};"


async def test_rows_that_a_filter_takes_away_are_not_placeholders(engine, site):
    script = f"""{HELD} draw(books);
    box.oninput = () => draw(books.filter((b) => b.title.toLowerCase().includes(box.value)))"""
    site["/"] = page(before="<input id=box type=search>", script=script)
    assert records(await engine.call(site.request("/", **AMBER))) == matching("amber")
    result = await engine.call(site.request("/", query="broken", **ASK))
    assert (records(result), result.note) == (matching("broken"), None)
