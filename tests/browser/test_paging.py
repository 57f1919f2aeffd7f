"""Going on through a list, up to `max_results`."""

import json

import pytest
from catalogue import ASK, BOOKS, TEACH, as_json, given, page, part, paths, rows
from loopback import LOGIN, Response, records, redirect

pytestmark = pytest.mark.headless_shell


ALL = {"max_results": 1000}


def linked(pager, script=None):
    def serve(request):
        number = int(given(request, "page", "1"))
        return page(part(number), pager(number) if number < 5 else "", script=script)

    return serve


def next_link(number):
    return f"<a href='?page={number + 1}'>Next</a>"


def numbers(current):
    links = (f"<b>{n}</b>" if n == current else f"<a href='?page={n}'>{n}</a>" for n in range(1, 6))
    return f"<div>{' '.join(links)} <a href='?page=5'>»</a></div>"


@pytest.mark.parametrize(
    "pager",
    [
        next_link,
        numbers,
        lambda n: f"<a href='?page={n + 1}'>下一页</a>",
        lambda n: f"<link rel=next href='?page={n + 1}'>",
        lambda n: f"<form method=post action='?page={n + 1}'><button>Weiter</button></form>",
    ],
    ids=["next", "numbers", "chinese", "rel", "post"],
)
async def test_a_pager_is_followed_to_the_end(engine, site, pager):
    site["/books"] = linked(pager)
    result = await engine.call(site.request("/books", **TEACH, **ALL))
    assert (records(result), result.note, result.served_by) == (BOOKS, None, "exploration")


@pytest.mark.parametrize(
    "links", [[(n, "") for n in (5, 6, 1, 3)], [(n, f" ({n + 2})") for n in (4, 5, 6, 7)]]
)
async def test_a_filters_numbers_are_no_pager(engine, site, links):
    choices = "".join(f"<dd><a href='?size={n}'>{n}</a>{count}" for n, count in links)
    site["/books"] = lambda r: linked(next_link)(r) + f"<dl><dt>Size{choices}</dl>"
    result = await engine.call(site.request("/books", **TEACH, **ALL))
    assert (records(result), result.doubts) == (BOOKS, [])
    assert not [request for request in site.requests if "size" in request.path]


async def test_paging_is_learned_when_first_asked_for_and_stops_at_the_limit(engine, site):
    site["/books"] = linked(next_link, script="fetch('/rendered')")
    assert records(await engine.call(site.request("/books", **TEACH))) == part(1)
    result = await engine.call(site.request("/books", **ALL))
    assert (records(result), result.served_by) == (BOOKS, "member")

    paths(site)
    cursor = (await engine.command("events"))["cursor"]
    result = await engine.call(site.request("/books", max_results=25))
    assert (records(result), paths(site)) == (BOOKS[:25], ["/books"] * 3)
    assert "max_results" in result.note
    events = (await engine.command("events", since=cursor))["events"]
    assert [e["detail"]["records"] for e in events if e["kind"] == "paging"] == [20, 30]


async def test_a_link_that_only_a_script_makes_is_not_missed_on_replay(engine, site):
    script = """const n = +(new URLSearchParams(location.search).get('page') ?? 1);
    if (n < 3) document.querySelector('main').insertAdjacentHTML('beforeend', `<a href="?page=${n + 1}">Next</a>`)"""
    site["/books"] = linked(lambda _: "", script)
    for request in (TEACH, ASK):
        assert records(await engine.call(site.request("/books", **request, **ALL))) == BOOKS[:30]


async def test_overlapping_pages_give_each_record_once_and_twins_stay(engine, site):
    def twin(number):
        return (
            f"<li class=book><h3><a href=/b/{number}>Twin</a></h3><span class=price>$5</span></li>"
        )

    site["/books"] = page(BOOKS[:10], "<a href=/books/page/2>Next</a>").replace(
        "</ul>", twin(1) + "</ul>"
    )
    site["/books/page/2"] = page(BOOKS[8:15]).replace("</ul>", twin(2) + "</ul>")
    twins = [{"title": "Twin", "price": 5}]
    result = await engine.call(site.request("/books", **TEACH, **ALL))
    assert records(result) == BOOKS[:10] + twins + BOOKS[10:15] + twins


async def test_the_next_chapter_and_a_carousel_are_not_the_next_page(engine, site):
    carousel = "<div class=carousel><button onclick=\"fetch('/spun')\">Next</button></div>"
    site["/books"] = page(part(1), f"{carousel}<a rel=next href=/films>Next</a>")
    site["/films"] = page(part(2))
    result = await engine.call(site.request("/books", **TEACH, **ALL))
    assert (records(result), result.note) == (part(1), None)
    assert not {"/spun", "/films"} & set(paths(site))


@pytest.mark.parametrize(
    ("third", "cause"),
    [
        (Response("Oops", 500), "HTTP 500"),
        (redirect("/login"), "login"),
        ("<h1>Other</h1>", "no new"),
    ],
    ids=["error", "login", "other"],
)
async def test_a_list_that_breaks_off_says_so(engine, site, third, cause):
    site["/books"], site["/books?page=3"], site["/login"] = linked(next_link), third, LOGIN
    result = await engine.call(site.request("/books", **TEACH, **ALL))
    assert records(result) == BOOKS[:20]
    assert "Cut off after 20" in result.note
    assert cause in result.note


async def test_running_out_of_time_keeps_what_was_read(engine, site):
    site["/books"] = linked(next_link)
    await engine.call(site.request("/books", **TEACH))
    site.stall("/books?page=3")
    result = await engine.call(site.request("/books", timeout=15, **ALL))
    assert records(result) == BOOKS[:20]
    assert "timeout" in result.note


def fragments(site, slow=0):
    def serve(request):
        site.closing.wait(slow)
        return rows(part(int(given(request, "n")))) or " "

    site["/more"] = serve
    return "let n = 1; const more = () => fetch(`/more?n=${++n}&removeDuplicates=1`).then((reply) => reply.text());"


async def test_load_more(engine, site):
    script = """button.onclick = async () => {
        document.querySelector('ul').insertAdjacentHTML('beforeend', await more());
        if (n == 5) button.remove() }"""
    site["/books"] = page(
        part(1), "<button id=button>Load more</button>", script=fragments(site) + script
    )
    result = await engine.call(site.request("/books", **TEACH, **ALL))
    assert (records(result), result.note) == (BOOKS, None)


@pytest.mark.parametrize(
    ("early", "late"),
    [("", "$${b.price}"), ("Wait", "$${b.price}"), ("$${b.price}", "$${b.price} in stock")],
    ids=["empty", "placeholder", "other-text"],
)
async def test_a_row_that_is_completed_later_is_one_record(engine, site, early, late):
    script = f"""const books = {json.dumps(BOOKS)}; let n = 0;
    const price = (from, text) => books.slice(from, n).forEach((b, at) =>
        document.querySelectorAll('.price')[from + at].textContent = text(b));
    button.onclick = () => {{
        if (n) price(n - 10, (b) => `{late}`);
        if (n == 30) return button.remove();
        add(books.slice(n, n += 10)); price(n - 10, (b) => `{early}`) }};
    button.onclick(); price(0, (b) => `{late}`)"""
    site["/books"] = page((), "<button id=button>Load more</button>", script=script)
    assert records(await engine.call(site.request("/books", **TEACH, **ALL))) == BOOKS[:30]


async def test_a_row_that_is_reused_for_a_fuller_record_is_two(engine, site):
    books = [*BOOKS[:9], BOOKS[9] | {"price": None}, *BOOKS[10:19], BOOKS[9]]
    script = f"""const books = {json.dumps(books)};
    const show = (from) => document.querySelectorAll('.book').forEach((row, at) => {{
        const {{title, price}} = books[from + at];
        row.firstChild.textContent = title; row.lastChild.textContent = price ? '$' + price : '' }});
    show(0); button.onclick = () => {{ show(10); button.disabled = true }}"""
    button = "<nav class=pagination><button id=button aria-label='Next page'>›</button></nav>"
    site["/books"] = page(part(1), button, script=script).replace("$109", "")
    assert records(await engine.call(site.request("/books", **TEACH, **ALL))) == books


async def test_a_slow_next_button_is_not_pressed_again_on_the_page_before(engine, site):
    script = """button.onclick = async () => {
        document.querySelector('ul').innerHTML = await more(); button.disabled = n == 3 }"""
    button = "<nav class=pagination><button id=button aria-label='Next page'>›</button></nav>"
    site["/books"] = page(part(1), button, script=fragments(site, slow=1) + script)
    assert records(await engine.call(site.request("/books", **TEACH, **ALL))) == BOOKS[:30]


SENTINEL = """new IntersectionObserver(async ([seen]) => {
    if (seen.isIntersecting) document.querySelector('ul').insertAdjacentHTML('beforeend', await more())
}).observe(end)"""


async def test_infinite_scroll(engine, site):
    end = "<div style='height: 1500px'></div><p id=end>.</p>"
    site["/books"] = page(part(1), end, script=fragments(site) + SENTINEL)
    result = await engine.call(site.request("/books", **TEACH, **ALL))
    assert (records(result), result.note) == (BOOKS, None)


async def test_scrolling_that_the_site_refuses_is_no_end_of_the_list(engine, site):
    site["/books"] = page(part(1), "<p id=end>.</p>", script=fragments(site) + SENTINEL)
    site["/more?n=3&removeDuplicates=1"] = as_json({}, 403)
    result = await engine.call(site.request("/books", **TEACH, **ALL))
    assert records(result) == BOOKS[:20]
    assert "refused" in result.note


async def test_a_virtualised_list(engine, site):
    script = (
        f"const books = {json.dumps(BOOKS)};"
        + """
    const list = document.querySelector('ul'), box = list.parentElement;
    box.style = 'height: 300px; overflow: auto'; list.style = 'box-sizing: border-box; margin: 0';
    const show = () => { const first = Math.max(0, Math.floor((box.scrollTop - 80) / 90));
        list.style.height = books.length * 90 + 'px'; list.style.paddingTop = first * 90 + 'px';
        draw(books.slice(first, first + 5)) };
    let timer; box.onscroll = () => { clearTimeout(timer); timer = setTimeout(show, 60) }; show()"""
    )
    site["/books"] = page(script=script)
    assert records(await engine.call(site.request("/books", **TEACH, **ALL))) == BOOKS
