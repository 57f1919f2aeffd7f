"""Finding a site's search, and making a parameter of it."""

import json
from urllib.parse import parse_qs, quote, unquote

import pytest
from catalogue import ASK, BOOKS, TEACH, given, matching, page, paths, route
from loopback import Response, own, product, records

pytestmark = pytest.mark.headless_shell


NEWSLETTER = (
    "<form method=post action=/join><input name=name><input type=email><button>Join</button></form>"
)
FORM = "<h1>Shop</h1><form action=/find><input name=q></form>"
AMBER = {"query": "amber", "examples": matching("amber")[:2]}


def results(query):
    return page(matching(query), "" if matching(query) else f"<p>Niente per “{query}”, riprova</p>")


async def searches(engine, site, path="/"):
    assert records(await engine.call(site.request(path, **AMBER))) == matching("amber")
    result = await engine.call(site.request(path, query="frozen is", **ASK))
    assert (records(result), result.served_by) == (matching("frozen is"), "member")


async def test_a_form_becomes_an_address(engine, site):
    form = "<form action=/find target=_blank><input name=term><input type=hidden name=in value=books><button>Search</button></form>"
    site["/"] = f"<h1>Shop</h1>{NEWSLETTER}{form}"
    site["/find"] = lambda r: results(given(r, "term")) if given(r, "in") else page()
    await searches(engine, site)
    assert "/join" not in paths(site)
    assert records(await engine.call(site.request("/", query="nebula"))) == matching("nebula")
    assert (paths(site), await route(engine)) == (["/find"], "fetch")
    # The site's words for "none" are in no list: they were learned.
    assert records(await engine.call(site.request("/", query="xylophone"))) == []
    site["/find"] = page()
    assert (await engine.call(site.request("/", query="amber"))).reason == "no_results"


async def test_a_form_that_posts(engine, site):
    site["/"] = "<form method=post action=/find><input name=what placeholder=Search></form>"
    site["/find"] = lambda r: results(parse_qs(r.body.decode()).get("what", ["?"])[0])
    await searches(engine, site)


async def test_a_hidden_box_that_puts_the_term_in_the_path(engine, site):
    site[
        "/"
    ] = """<button aria-label=Search onclick="box.hidden = false">🔍</button><input id=box hidden
    type=search onkeydown="if (event.key == 'Enter') location = '/find/' + this.value">"""

    class Finds(dict):
        def get(self, path, default=None):
            return (
                results(unquote(path[6:]))
                if path.startswith("/find/")
                else super().get(path, default)
            )

    site.pages = Finds(site.pages)
    await searches(engine, site)


async def test_a_live_box_is_not_read_before_it_has_answered(engine, site):
    script = (
        f"const books = {json.dumps(BOOKS)};"
        + """let timer;
    box.onkeyup = () => { clearTimeout(timer); timer = setTimeout(() =>
        draw(books.filter((b) => b.title.toLowerCase().includes(box.value))), 700) }"""
    )
    site["/"] = page(BOOKS, before="<input id=box placeholder='Filter books'>", script=script)
    await searches(engine, site)
    site["/"] = page(BOOKS, before="<input id=box placeholder='Filter books'>", script="")
    assert (await engine.call(site.request("/", query="frozen"))).reason == "site_changed"


async def test_a_parameter_with_no_form(engine, site):
    site["/books"] = lambda r: results(given(r, "q"))
    await searches(engine, site, "/books")


@pytest.mark.parametrize("lesson", [TEACH, ASK], ids=["examples", "fields"])
async def test_a_search_that_the_site_ignores_is_not_saved(engine, site, lesson):
    site["/"] = page(BOOKS, before="<form><input type=search name=q></form>")
    result = await engine.call(site.request("/", query="amber", **lesson))
    assert (result.status, result.reason) == ("not_implemented", "unsupported")
    assert own(await engine.command("member_list")) == []


async def test_a_site_that_answers_any_word_is_named_as_the_cause(engine, site):
    site["/"] = FORM
    site["/find"] = results("amber")
    result = await engine.call(site.request("/", **AMBER))
    assert (result.reason, "any word" in result.error) == ("unsupported", True)
    assert "/find" in result.debug["url"]


async def test_a_search_for_one_record(engine, site):
    site["/"] = FORM
    site["/find"] = lambda r: next(
        (product(b["title"], f"${b['price']}") for b in matching(given(r, "q"))), None
    )
    lesson = {"examples": [{"name": "Amber harbour"}], "max_results": 2}
    assert records(await engine.call(site.request("/", query="amber", **lesson)))
    result = await engine.call(site.request("/", query="frozen", max_results=2))
    assert records(result) == [{"name": "Frozen harbour"}]


@pytest.mark.parametrize("way", ["call", "map"])
async def test_examples_from_a_page_of_results(engine, site, way):
    """The names are crossed, so that no guess gives the same."""

    def crossed(query):
        return [{"price": b["title"], "title": b["price"]} for b in matching(query)]

    site["/"] = page(BOOKS[-3:], before=FORM)  # it ignores `?q=`, and looks like results
    site["/find"] = lambda r: results(given(r, "q"))
    lesson = site.request(
        "/", examples=crossed("amber")[:2], examples_url=site.url("/find?q=amber")
    )
    queries = [{"query": "amber"}, {"query": "jungle"}]
    if way == "map":
        got = [outcome async for outcome in engine.map(queries, lesson, concurrency=1)]
    else:
        records(await engine.call(site.request("/", query="amber", **ASK)))  # a guess to put right
        got = [await engine.call(lesson | query) for query in queries]
    assert [(records(r), r.note) for r in got] == [(crossed(**q), None) for q in queries]
    assert got[1].served_by == "member"


async def test_the_lists_own_box_wins_and_a_member_learns_to_search_without_examples(engine, site):
    everywhere = "<header><form action=/all><input type=search name=q></form></header>"
    own = "<form><input type=search name=filter></form>"
    site["/all"] = lambda r: page([{"title": f"{given(r, 'q')} film", "price": 1}] * 3)
    site["/books"] = lambda r: page(matching(given(r, "filter")), own, everywhere)
    taught = await engine.call(site.request("/books", **TEACH))
    result = await engine.call(site.request("/books", query="island", **ASK))
    assert (records(result), result.member) == (matching("island"), taught.member)
    assert records(await engine.call(site.request("/books"))) == BOOKS


async def test_with_only_field_names(engine, site):
    site["/"] = "<form action=/find><input name=q></form>"
    site["/find"] = lambda r: results(given(r, "q"))
    result = await engine.call(site.request("/", query="crimson", fields=["title"]))
    assert records(result) == [{"title": book["title"]} for book in matching("crimson")]


async def test_the_same_examples_may_come_with_every_query(engine, site):
    site["/"] = "<form action=/find><input name=q></form>"
    site["/find"] = lambda r: results(given(r, "q"))
    await engine.call(site.request("/", **AMBER))
    for query in ("amber", "jungle"):
        result = await engine.call(site.request("/", **AMBER | {"query": query}))
        assert (records(result), result.served_by) == (matching(query), "member")


def results_in(charset, words):
    def results(request):
        term = unquote(request.path.partition("wd=")[2], charset)
        items = "".join(f"<li class=hit><a href=/{n}>{term} {n}</a>" for n in range(4))
        body = f"<ul>{items if term in words else ''}</ul>".encode(charset)
        return Response(body, 200, {"Content-Type": f"text/html; charset={charset}"})

    return results


@pytest.mark.parametrize(
    ("charset", "words"), [("gbk", ("水壶", "台灯")), ("windows-1251", ("чайник", "лампа"))]
)
async def test_a_term_in_the_address_is_known_by_the_pages_own_charset(
    engine, site, charset, words
):
    site["/s"], (first, second) = results_in(charset, words), words
    page = f"/s?wd={quote(first, encoding=charset)}"
    examples = [{"title": f"{first} {n}"} for n in range(2)]
    assert len(records(await engine.call(site.request(page, query=first, examples=examples)))) == 4
    again = await engine.call(site.request(page, query=second))
    assert (again.served_by, records(again)[3]) == ("member", {"title": f"{second} 3"})


async def test_examples_from_a_search_in_a_legacy_charset_teach_that_search(engine, site):
    site["/s"] = results_in("gbk", ("水壶", "台灯"))
    taught_on = site.url(f"/s?wd={quote('水壶', encoding='gbk')}")
    lesson = {"examples": [{"title": "水壶 0"}, {"title": "水壶 1"}], "examples_url": taught_on}
    records(await engine.call(site.request("/s", query="水壶", **lesson)))
    again = await engine.call(site.request("/s", query="台灯"))
    assert (again.served_by, records(again)[3]) == ("member", {"title": "台灯 3"})


async def test_a_search_that_corrects_or_ignores_its_query_says_so(engine, site):
    site["/"], site["/find"] = FORM, lambda r: results(given(r, "q"))
    await searches(engine, site)
    corrected = page(matching("island"), before="<p>Showing results for <b>island</b></p>")
    site["/find"] = lambda r: corrected if given(r, "q") == "iceland" else results(given(r, "q"))
    result = await engine.call(site.request("/", query="iceland"))
    assert [doubt["code"] for doubt in result.doubts] == ["query_changed"]
    site["/find"] = page(matching("island"), before="<p>Results for <s>green</s> island</p>")
    result = await engine.call(site.request("/", query="green island", max_results=99))
    assert [doubt["code"] for doubt in result.doubts] == ["query_changed"]
    site["/find"] = page(BOOKS[::7])
    assert (await engine.call(site.request("/", query="nebula"))).status == "fail"


async def test_a_search_for_nearest_matches_is_a_search(engine, site):
    def nearest(query):
        return sorted(BOOKS[::4], key=lambda book: query.lower() not in book["title"].lower())

    site["/"], site["/find"] = FORM, lambda r: page(nearest(given(r, "q")))
    records(await engine.call(site.request("/", query="frozen", examples=nearest("frozen")[:2])))
    result = await engine.call(site.request("/", query="crimson"))
    assert (records(result), result.served_by, result.doubts) == (nearest("crimson"), "member", [])


async def test_what_a_search_offers_in_place_of_no_results_is_in_doubt(engine, site):
    def found(query):
        return matching(query) or BOOKS[len(query) :: 9]

    site["/"], site["/find"] = FORM, lambda r: page(found(given(r, "q")))
    await searches(engine, site)
    result = await engine.call(site.request("/", query="xylophone"))
    assert [doubt["code"] for doubt in result.doubts] == ["query_changed"]


async def test_a_search_that_lists_everything_for_one_query_is_in_doubt(engine, site):
    everything = matching("amber") * 2 + matching("nebula")[:1]
    site["/"] = FORM
    site["/find"] = lambda r: (
        page(everything) if given(r, "q") == "nebula" else results(given(r, "q"))
    )
    await searches(engine, site)
    result = await engine.call(site.request("/", query="nebula"))
    assert [doubt["code"] for doubt in result.doubts] == ["query_changed"]


async def test_a_json_search_for_other_words_is_in_doubt_every_time(engine, site):
    def reply(request):
        term = given(request, "q").replace("iceland", "island")
        body = json.dumps({"term": f"{term} ", "hits": matching(term)})
        return Response(body, headers={"Content-Type": "application/json"})

    site["/"], site["/api"] = FORM, reply
    site["/find"] = """<h1>Shop</h1><p id=said></p><ul id=hits></ul><script>
      fetch('/api' + location.search).then((r) => r.json()).then((r) => { said.append(`Träffar på “${r.term}”`);
        hits.innerHTML = r.hits.map((b) => `<li><b>${b.title}</b> <i>${b.price}</i>`).join('') })</script>"""
    examples = [{"title": book["title"]} for book in matching("amber")[:2]]
    records(await engine.call(site.request("/", query="amber", examples=examples)))
    for query in ("frozen", "nebula", "crimson"):
        assert (await engine.call(site.request("/", query=query))).doubts == []
    assert await route(engine) == "json"
    for _ in range(2):
        result = await engine.call(site.request("/", query="iceland"))
        assert [doubt["code"] for doubt in result.doubts] == ["query_changed"]
