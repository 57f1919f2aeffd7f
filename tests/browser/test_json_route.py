"""The JSON request behind a page, as a member's route."""

import itertools
import json
import sqlite3
from contextlib import closing

import pytest
from catalogue import ASK, BOOKS, TEACH, as_json, given, matching, page, part, paths, route
from loopback import KETTLE, LAMP, LOGIN, Response, product, records

import tabwright

pytestmark = pytest.mark.headless_shell


ALL = {"max_results": 1000}
MORE = "<button id=button>Load more</button>"


def stored(home):
    with closing(sqlite3.connect(home / "library.db")) as library:
        return "\n".join(library.iterdump())


def by_number(request):
    number = int(given(request, "page", "1"))
    return as_json({"items": part(number), "next": number + 1 if number < 5 else None})


def by_offset(request):
    start = json.loads(request.body)["variables"]["offset"]
    return as_json({"items": BOOKS[start : start + 10], "next": start + 10 if start < 40 else None})


def by_cursor(request):
    start = int(given(request, "after", "k0")[1:], 16)
    return as_json(
        {"items": BOOKS[start : start + 10], "next": f"k{start + 10:x}" if start < 40 else None}
    )


@pytest.mark.parametrize(
    ("serve", "ask"),
    [
        (by_number, "get(`/api?page=${next ?? 1}&_=${Date.now()}`)"),
        (by_cursor, "get(next ? `/api?after=${next}` : '/api')"),
        (
            by_offset,
            "get('/api', {method: 'POST', body: JSON.stringify({query: 'query { books }', variables: {offset: next ?? 0}})})",
        ),
    ],
    ids=["number", "cursor", "offset"],
)
async def test_the_request_is_paged_without_the_page(engine, site, serve, ask):
    script = f"""let next; (button.onclick = async () => {{
        const reply = await {ask}; add(reply.items); next = reply.next; button.hidden = !next }})()"""
    site["/books"], site["/api"] = page(after=MORE, script=script), serve
    assert records(await engine.call(site.request("/books", **TEACH, **ALL))) == BOOKS
    paths(site)
    result = await engine.call(site.request("/books", **ALL))
    assert (records(result), result.note, set(paths(site))) == (BOOKS, None, {"/api"})
    assert records(await engine.call(site.request("/books"))) == part(1)


@pytest.mark.parametrize(
    ("put", "take"),
    [
        ("<meta name=csrf content=%s>", "document.querySelector('meta').content"),
        ("<script>var config = {apiKey: '%s'}</script>", "config.apiKey"),
        ("<script>document.cookie = 'xsrf=%s'</script>", "document.cookie.slice(5)"),
        (
            "<script>localStorage.auth = JSON.stringify({jwt: '%s'})</script>",
            "JSON.parse(localStorage.auth).jwt",
        ),
        ("<!-- %.0s -->", "(await get('/token')).value"),
    ],
    ids=["meta", "script", "cookie", "storage", "request"],
)
async def test_a_token_is_taken_afresh_and_never_stored(engine, site, home, put, take):
    token = ["first7secret"]
    script = f"(async () => draw(await get('/api', {{headers: {{Authorization: 'Bearer ' + {take}}}}})))()"
    site["/books"] = lambda _: page(before=put % token[0], script=script)
    site["/token"] = lambda _: as_json({"value": token[0]})
    site["/api"] = lambda r: (
        as_json(part(1)) if r.headers["Authorization"] == f"Bearer {token[0]}" else as_json({}, 401)
    )
    await engine.call(site.request("/books", **TEACH))
    assert await route(engine) == "json"
    token[0] = "second8secret"
    assert records(await engine.call(site.request("/books"))) == part(1)
    paths(site)
    assert records(await engine.call(site.request("/books"))) == part(1)
    assert paths(site).count("/api") == 1
    assert "secret" not in stored(home)


async def test_a_build_id_that_changes_is_learned_again(engine, site):
    def deploy(build):
        site.pages.clear()
        site["/books"] = page(script=f"get('/data/{build}/books.json').then(draw)")
        site[f"/data/{build}/books.json"] = as_json(part(1))

    deploy("v1")
    await engine.call(site.request("/books", **TEACH))
    deploy("v2")
    assert records(await engine.call(site.request("/books"))) == part(1)
    paths(site)
    assert records(await engine.call(site.request("/books"))) == part(1)
    assert paths(site) == ["/data/v2/books.json"]


async def test_a_search_box_becomes_a_parameter_of_the_request(engine, site):
    script = "box.oninput = () => get('/api?term=' + box.value).then((reply) => draw(reply.hits))"
    site["/"] = page(before="<input id=box type=search>", script=script)
    site["/api"] = lambda r: as_json({"error": None, "hits": matching(given(r, "term"))})
    await engine.call(site.request("/", query="amber", **TEACH))
    await engine.call(site.request("/", query="island"))  # the third search earns the route
    paths(site)
    assert records(await engine.call(site.request("/", query="distant k"))) == matching("distant k")
    assert records(await engine.call(site.request("/", query="xylophone"))) == []
    assert paths(site) == ["/api"] * 2
    site["/api"] = as_json({"error": "index down", "hits": []})
    assert (await engine.call(site.request("/", query="amber"))).status == "fail"


async def test_a_siblings_request_is_used_once_siblings_have_shown_it(engine, site):
    script = """get(`/api/${location.pathname.slice(6)}.json?v=1`).then((text) => document.body.innerHTML =
        `<h1>${text.book.title}</h1><p class=code>No. ${text.book.code}</p>`)"""
    for number in range(1, 6):
        site[f"/book/{number}"] = page(script=script)
        book = {"title": BOOKS[number]["title"], "code": f"{10**18 + number}"}
        site[f"/api/{number}.json"] = as_json({"book": book})
    for number, lesson in itertools.zip_longest(
        range(1, 6), [[{"title": "Amber island", "code": 10**18 + 1}]]
    ):
        paths(site)
        result = await engine.call(site.request(f"/book/{number}", examples=lesson))
        assert records(result) == [{"title": BOOKS[number]["title"], "code": 10**18 + number}]
    assert paths(site) == ["/api/5.json"]


async def test_a_reply_that_the_page_filters_is_not_the_route(engine, site):
    site["/books"] = page(
        script="get('/api').then((all) => draw(all.filter((b) => b.price < 105)))"
    )
    site["/api"] = as_json(BOOKS)
    assert records(await engine.call(site.request("/books", **TEACH, **ALL))) == BOOKS[:5]
    assert await route(engine) == "render"


async def test_a_reply_that_the_page_divides_still_has_a_first_page(engine, site):
    script = """get('/api').then((all) => { let n = 0;
        (button.onclick = () => { draw(all.slice(n, n += 20)); button.disabled = n >= all.length })() })"""
    site["/books"], site["/api"] = (
        page(after="<button id=button>Next</button>", script=script),
        as_json(BOOKS),
    )
    assert records(await engine.call(site.request("/books", **TEACH))) == BOOKS[:20]
    paths(site)
    assert records(await engine.call(site.request("/books", **ASK, **ALL))) == BOOKS
    assert paths(site) == ["/api"]


async def test_a_reply_that_is_in_doubt_is_left_to_the_page(engine, site):
    script = """fetch('/api').then((reply) => reply.status == 401 ? location = '/login' : reply.json().then(
        (all) => draw(all.filter((b) => !b.withdrawn).map((b) => ({...b, price: b.sale ?? b.price})))))"""
    site["/books"], site["/api"], site["/login"] = page(script=script), as_json(part(1)), LOGIN
    await engine.call(site.request("/books", **TEACH))
    assert await route(engine) == "json"

    async def given_for(reply):
        site["/api"] = reply
        return await engine.call(site.request("/books"))

    one, two, three = BOOKS[:3]
    assert records(await given_for(as_json([one, two | {"withdrawn": True}, three]))) == [
        one,
        three,
    ]
    for _ in range(2):
        assert records(await given_for(as_json([one | {"sale": 9}]))) == [one | {"price": 9}]
    assert (await given_for(as_json({}, 401))).reason == "login_required"
    assert (await given_for(as_json({}, 429))).reason == "rate_limited"
    assert (await given_for(Response('[{"title": "Amb'))).status == "fail"


@pytest.mark.parametrize(
    "address", ["/api?issue=4%d", "/api?day=2026-12-2%d"], ids=["number", "date"]
)
async def test_a_request_that_would_go_stale_is_not_frozen(engine, site, address):
    for number, lesson in ((1, TEACH), (2, ASK)):
        site["/books"] = page(script=f"get('{address % number}').then(draw)")
        site[address % number] = as_json(part(number))
        assert records(await engine.call(site.request("/books", **lesson))) == part(number)


async def test_an_audit_finds_that_the_page_asks_for_something_else(engine, site):
    site["/books"] = page(script="get('/old').then(draw)")
    site["/old"], site["/new"] = as_json(part(1)), as_json(part(2))
    await engine.call(site.request("/books", **TEACH))
    site["/books"] = page(script="get('/new').then(draw)")
    async with tabwright.Engine(audit_seconds=0.001) as later:
        assert records(await later.call(site.request("/books"))) == part(2)
    paths(site)
    assert (records(await engine.call(site.request("/books"))), paths(site)) == (part(2), ["/new"])


async def test_a_new_state_or_discount_or_flag_is_left_to_the_page(engine, site):
    script = """get('/api').then((r) => !r.member ? location = '/login' : draw(
        r.items.filter((b) => b.state == 'live').map((b) => ({...b, price: b.price - b.off}))))"""
    one, two = (book | {"off": 0, "state": "live"} for book in BOOKS[:2])
    site["/books"], site["/login"] = page(script=script), LOGIN

    async def given_for(*items, member=True, **lesson):
        site["/api"] = as_json({"member": member, "items": items})
        return await engine.call(site.request("/books", **lesson))

    await given_for(one, two, **TEACH)
    assert await route(engine) == "json"
    assert records(await given_for(one | {"off": 20})) == [BOOKS[0] | {"price": 80}]
    assert records(await given_for(one | {"state": "withdrawn"}, two)) == [BOOKS[1]]
    assert (await given_for(member=False)).reason == "login_required"


async def test_a_list_is_not_cut_short_by_growth_ids_or_a_failed_page(engine, site):
    script = """let next; (button.onclick = async () => { const reply = await get(`/api?page=${next ?? 1}`);
        add(reply.items); next = reply.next; button.hidden = !next })()"""

    def counted_on_each_page(request):
        reply = json.loads(by_number(request).body)
        return as_json(reply | {"items": [b | {"id": n} for n, b in enumerate(reply["items"], 1)]})

    site["/books"] = page(after=MORE, script=script)
    site["/api"] = as_json({"items": [b | {"id": 1} for b in part(1)], "next": None})
    await engine.call(site.request("/books", **TEACH, **ALL))
    site["/api"] = counted_on_each_page
    for _ in range(2):
        assert records(await engine.call(site.request("/books", **ALL))) == BOOKS
    site["/api?page=3"] = as_json({"error": "bad"}, 400)
    assert "Cut off after 20" in (await engine.call(site.request("/books", **ALL))).note


async def test_a_term_is_sent_as_the_page_would_and_a_constant_stays_one(engine, site):
    term = "new URLSearchParams(location.search).get('q').toLowerCase()"
    site["/find"] = page(script=f"get('/api?type=island&term=' + {term}).then(draw)")
    site["/api"] = lambda r: as_json(
        [
            b
            for b in BOOKS
            if given(r, "term") in b["title"].lower() and given(r, "type") == "island"
        ]
    )
    await engine.call(site.request("/find?q=amber", query="amber", **TEACH))
    for query in ("Island", "Distant", "Frozen"):
        assert records(await engine.call(site.request("/find", query=query))) == matching(query)


async def test_a_token_of_no_known_source_is_not_stored(engine, site, home):
    script = "sessionStorage.t = 'k7Hq2mZp9Lw4'; get('/api', {headers: {'X-Pass': '17|' + sessionStorage.t}}).then(draw)"
    site["/books"] = page(script=script)
    site["/api"] = lambda r: as_json(part(1)) if r.headers["X-Pass"] else as_json({}, 401)
    assert records(await engine.call(site.request("/books", **TEACH))) == part(1)
    assert "k7Hq2mZp9Lw4" not in stored(home)


async def test_a_reply_that_only_happens_to_have_the_record_is_not_the_route(engine, site):
    site["/item/1"] = product(
        "Blue kettle", "$24.50", "<script>fetch('/last-viewed').then((r) => r.json())</script>"
    )
    site["/last-viewed"] = as_json(KETTLE)
    await engine.call(site.request("/item/1", examples=[KETTLE]))
    site["/last-viewed"] = as_json(LAMP)
    assert records(await engine.call(site.request("/item/1"))) == [KETTLE]


async def test_an_audit_of_a_virtualised_list_still_gives_all_of_it(browser, site):
    script = """get('/api').then((all) => { const list = document.querySelector('ul');
        (onscroll = () => { const first = Math.max(0, Math.floor((scrollY - 100) / 90));
            list.style = `box-sizing: border-box; height: ${all.length * 90}px; padding-top: ${first * 90}px`;
            draw(all.slice(first, first + 12)) })() })"""
    site["/books"], site["/api"] = page(script=script), as_json(BOOKS[:20])
    async with tabwright.Engine(audit_seconds=0.001) as engine:
        assert records(await engine.call(site.request("/books", **TEACH))) == BOOKS[:20]
        assert await route(engine) == "json"


async def test_a_recipe_in_a_folder_keeps_its_route_after_an_audit(engine, site, home):
    site["/books"], site["/api"] = page(script="get('/api').then(draw)"), as_json(part(1))
    taught = (await engine.call(site.request("/books", **TEACH))).member
    await engine.command("member_export", id=taught, path=home / "members/mine", witnesses=True)
    await engine.command("member_remove", id=taught)
    file = home / "members/mine/recipe.json"
    recipe = json.loads(file.read_text(encoding="utf-8"))
    recipe["feed"]["audited"] = 1
    file.write_text(written := json.dumps(recipe), encoding="utf-8")

    async def requests_of_a_call():
        paths(site)
        async with tabwright.Engine() as later:
            result = await later.call(site.request("/books"))
        assert (result.member, records(result)) == ("mine", part(1))
        return paths(site)

    assert "/books" in await requests_of_a_call()
    assert await requests_of_a_call() == ["/api"]
    assert file.read_text(encoding="utf-8") == written
    file.write_text(json.dumps(recipe | {"quiet": 0.25}), encoding="utf-8")
    assert "/books" in await requests_of_a_call(), "the edited file is what runs"


async def test_an_amendment_that_cannot_be_saved_costs_only_a_log_line(browser, site, home):
    site["/books"], site["/api"] = page(script="get('/api').then(draw)"), as_json(part(1))
    async with tabwright.Engine(audit_seconds=0.001, log_file=home / "log") as engine:
        await engine.call(site.request("/books", **TEACH))
        with closing(sqlite3.connect(home / "library.db", isolation_level=None)) as library:
            library.execute("UPDATE versions SET body = json_set(body, '$.feed.audited', 1)")
            library.execute(
                "CREATE TRIGGER full BEFORE UPDATE ON versions "
                "BEGIN SELECT raise(ABORT, 'disk is full'); END"
            )
        assert records(await engine.call(site.request("/books"))) == part(1)
    assert "amendment_not_saved" in (home / "log").read_text(encoding="utf-8")


async def test_a_failed_request_behind_the_page_is_named(engine, site):
    site["/books"], site["/api"] = page(script="get('/api').then(draw)"), as_json(part(1))
    records(await engine.call(site.request("/books", **TEACH)))
    site["/api"] = as_json({}, 500)
    result = await engine.call(site.request("/books"))
    assert (result.reason, site.url("/api") in result.error) == ("network", True)
