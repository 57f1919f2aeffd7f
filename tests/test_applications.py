"""What real applications and table libraries do, each on a page of our own."""

import json

from catalogue import ASK, BOOKS, TEACH, matching, page, part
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


async def test_a_page_number_may_be_joined_to_the_name_of_the_file(engine, site):
    site["/blog/"] = page(part(1), "<a href=index2.html>Next</a>")
    site["/blog/index2.html"] = page(part(2), "<a href=index3.html>Next</a>")
    site["/blog/index3.html"] = page(part(3))
    assert records(await engine.call(site.request("/blog/", **TEACH, **ALL))) == BOOKS[:30]
