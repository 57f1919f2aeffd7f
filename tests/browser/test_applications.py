"""What real applications and table libraries do, each on a page of our own."""

import json

import pytest
from catalogue import ASK, BOOKS, TEACH, given, matching, page, part
from loopback import records

pytestmark = pytest.mark.headless_shell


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


async def test_a_row_across_the_table_is_not_a_record(engine, site):
    def serve(request):
        found = matching(given(request, "q"))
        body = "".join(f"<tr><td>{b['title']}<td>{b['price']}" for b in found)
        return f"""<form><input name=q></form><table><thead><tr><th>Title<th>Price</thead>
        <tbody>{body or "<tr><td colspan=2>The shelf is bare."}</table>"""

    site["/"] = serve
    titles = [{"title": book["title"]} for book in matching("amber")]
    result = await engine.call(site.request("/", query="amber", examples=titles[:2]))
    assert records(result) == titles
    assert records(await engine.call(site.request("/", query="xylophone"))) == []


async def test_wrappers_do_not_part_a_list_from_its_pager(engine, site):
    script = f"""{HELD} let at = 0; draw(books.slice(0, 10));
    on.onclick = () => {{ at += 10; draw(books.slice(at, at + 10)); on.disabled = at >= 40 }}"""
    markup = page(after="</div>" * 8 + "<button id=on>Next</button>", script=script)
    site["/"] = markup.replace("<ul", "<div>" * 8 + "<ul")
    assert records(await engine.call(site.request("/", **TEACH, **ALL))) == BOOKS


async def test_a_pager_that_comes_round_has_ended_only_after_its_last_number(engine, site):
    def looping(pages):
        script = f"""{HELD} let at = 0; draw(books.slice(0, 10));
        on.onclick = () => {{ at = (at + 10) % 30; draw(books.slice(at, at + 10)) }}"""
        numbers = "".join(f"<span>{n + 1}</span>" for n in range(pages))
        return page(after=f"<div>{numbers}<button id=on>Next</button></div>", script=script)

    site["/"] = looping(3)
    result = await engine.call(site.request("/", **TEACH, **ALL))
    assert (records(result), result.note) == (BOOKS[:30], None)
    site["/"] = looping(5)
    assert "Cut off after 30" in (await engine.call(site.request("/", **ALL))).note


async def test_a_list_that_hides_its_scrollbar_is_scrolled(engine, site):
    script = f"""{HELD} const list = document.querySelector('ul');
    (box.onscroll = () => {{
      const at = Math.floor(box.scrollTop / 120);
      list.style.cssText = `margin: 0; padding-top: ${{at * 120}}px`;
      draw(books.slice(at, at + 5));
    }})()"""
    box = """<style>.book { height: 120px !important; overflow: hidden }</style>
    <div id=box style="height: 400px; overflow: hidden"><div style="height: 5040px">"""
    site["/"] = page(after="</div></div>", script=script).replace("<ul", box + "<ul")
    assert records(await engine.call(site.request("/", **TEACH, **ALL))) == BOOKS


async def test_an_excerpt_that_repeats_its_title_is_not_another_record(engine, site):
    titles = [{"title": book["title"]} for book in part(1)]
    hit = """<li class=hit><div class=text><p class="name s1"><a href=/b>{title}</a></p>
    <p class="excerpt s1">{title}. Now in stock.</p></div></li>"""
    site["/"] = f"<h1>Results</h1><ol>{''.join(hit.format(**t) for t in titles)}</ol>"
    assert records(await engine.call(site.request("/", examples=titles[:2]))) == titles
