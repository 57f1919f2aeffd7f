"""Records in frames and shadow roots, and behind cookie banners and login forms."""

import json
from base64 import b64encode

import pytest
from catalogue import ASK, BOOKS, TEACH, given, matching, page, part, paths
from loopback import LOGIN, Site, records

TITLES = [{"title": book["title"]} for book in BOOKS]


@pytest.mark.parametrize("foreign", [False, True], ids=["same-site", "cross-site"])
async def test_a_list_in_a_frame_is_read_and_paged(engine, site, foreign, request):
    inner = Site() if foreign else site
    if foreign:
        request.addfinalizer(inner.close)
    inner["/inner"] = lambda r: (
        page(part(2)) if given(r, "page") else page(part(1), "<a href='?page=2'>Next</a>")
    )
    site["/books"] = (
        f"<h1>Shop</h1><iframe width=600 height=400 src={inner.url('/inner')}></iframe>"
    )
    assert records(await engine.call(site.request("/books", **TEACH))) == part(1)
    assert records(await engine.call(site.request("/books", max_results=99))) == BOOKS[:20]
    site["/books"] = LOGIN
    assert (await engine.call(site.request("/books"))).reason == "login_required"


def components(mode):
    return f"""<h1>Shop</h1><book-list></book-list><script>const books = {json.dumps(BOOKS)};
    customElements.define('book-card', class extends HTMLElement {{ connectedCallback() {{
        this.attachShadow({{mode: '{mode}'}}).innerHTML =
            `<h3><slot></slot></h3><span class=price>$${{this.dataset.at * 1 + 100}}</span>` }} }});
    const root = document.querySelector('book-list').attachShadow({{mode: '{mode}'}});
    root.innerHTML = '<div></div><button>Show more</button>';
    let n = 0; const more = () => {{ for (const book of books.slice(n, n + 5))
        root.firstChild.insertAdjacentHTML('beforeend', `<book-card data-at=${{n++}}>${{book.title}}</book-card>`);
        if (n == 15) root.lastChild.remove() }};
    more(); root.lastChild.onclick = () => setTimeout(more, 200)</script>"""


@pytest.mark.parametrize("mode", ["open", "closed"])
async def test_a_list_in_shadow_roots_is_read_and_paged(engine, site, mode):
    site["/books"] = components(mode)
    assert records(await engine.call(site.request("/books", **TEACH, max_results=99))) == BOOKS[:15]


async def test_frames_and_shadow_roots_need_no_examples(engine, site):
    site["/books"], site["/inner"] = components("open"), page(part(1))
    site["/framed/books"] = "<h1>Shop</h1><iframe width=600 height=400 src=/inner></iframe>"
    wish = {"fields": ["title"], "many": True}
    assert records(await engine.call(site.request("/books", **wish))) == TITLES[:5]
    assert records(await engine.call(site.request("/framed/books", **wish))) == TITLES[:10]


def banner(*answers):
    buttons = "".join(f"<button onclick=\"answer('{a}')\">{a}</button>" for a in answers)
    return f"""<div id=wall style='position: fixed; inset: 0; background: #0008; z-index: 9'>
    <p>We use cookies.</p>{buttons}</div>
    <script>function answer(text) {{ fetch('/answered/' + text.split(' ')[0]); wall.remove(); window.begin?.() }}</script>"""


@pytest.mark.parametrize(
    ("answers", "expected"),
    [(("Accept all", "Reject all"), {"/answered/Reject"}), (("Accept all",), set())],
)
async def test_a_banner_over_the_search_gets_no_consent(engine, site, answers, expected):
    site["/"] = (
        f"<form method=post action=/find><input type=search name=q></form>{banner(*answers)}"
    )
    site["/find"] = lambda r: page(matching(r.body.decode()[2:]))
    await engine.call(site.request("/", query="amber", **TEACH))
    assert records(await engine.call(site.request("/", query="frozen", **ASK))) == matching(
        "frozen"
    )
    assert {path for path in paths(site) if "answered" in path} == expected


async def test_a_page_that_shows_nothing_until_its_banner_is_answered(engine, site):
    script = f"window.begin = () => draw(JSON.parse(atob('{b64encode(json.dumps(part(1)).encode()).decode()}')))"
    site["/books"] = page(before=banner("OK"), script=script)
    assert records(await engine.call(site.request("/books", **TEACH))) == part(1)


async def test_a_login_page_with_much_else_on_it_is_never_data(engine, site):
    site["/books"] = LOGIN + page(BOOKS * 2)
    result = await engine.call(site.request("/books"))
    assert (result.status, result.reason) == ("not_implemented", "login_required")
