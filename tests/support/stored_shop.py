"""The site that the files in formats/ were made on.

Its address stands in them, and in the digests and checksums that they hold. So they are opened as
they are, by a browser that finds that address at a test's own server.
"""

import json
import sqlite3
from contextlib import closing, contextmanager
from urllib.parse import parse_qs, urlsplit

import browsers
from loopback import Response

ORIGIN = "http://shop.localhost:8000"

GOODS = {
    1: {"name": "Blue kettle", "price": 24.5},
    2: {"name": "Desk lamp", "price": 1089},
    3: {"name": "Iron pan", "price": 31.25},
    4: {"name": "Wool rug", "price": 240},
    5: {"name": "Bread knife", "price": 18.75},
    6: {"name": "Oak stool", "price": 65},
}
BOOKS = [
    {"title": f"{adjective} {noun}", "price": 20 + 4 * a + n}
    for a, adjective in enumerate(["Amber", "Broken", "Crimson"])
    for n, noun in enumerate(["harbour", "island", "lantern", "meadow"])
]
MAKERS = {
    1: {"maker": "Nordhaus Works", "town": "Bergen", "staff": 120},
    2: {"maker": "Lumen Lights", "town": "Ghent", "staff": 45},
    3: {"maker": "Werkbank Joinery", "town": "Graz", "staff": 18},
}

ITEM = """<!doctype html><title>{name} | Shop</title><nav><a href="/">Home</a></nav>
<main><h1 class="product-name">{name}</h1><p class="price">${price:,.2f}</p></main>"""
OLD_MAKER = """<title>{maker} | Shop</title><div class=top><a href=/>Home</a></div><div class=maker>
<h1 class=name>{maker}</h1><dl><dt>Town<dd class=town>{town}<dt>Staff<dd class=staff>{staff}</dl></div>"""
NEW_MAKER = """<title>{maker} | Shop</title><div class=a1><a href=/>Home</a></div><section class=a2>
<h2 class=a3>{maker}</h2><table class=a4><tr><th>Town<td>{town}<tr><th>Staff<td>{staff}</table></section>"""
NEW_BOOKS = """<!doctype html><title>New</title><main><h1>New</h1><div id=shelf></div>
<button id=more>Load more</button></main><script>let next = 1; (more.onclick = async () => {
  const reply = await (await fetch(`/api?page=${next}`)).json();
  shelf.insertAdjacentHTML('beforeend', reply.items.map((book) =>
    `<p class=arrival><cite>${book.title}</cite> <b class=cost>$${book.price}</b></p>`).join(''));
  more.hidden = !(next = reply.next);
})()</script>"""


def request(path, **rest):
    return {"target": {"url": ORIGIN + path}, **rest}


def matching(query):
    return [book for book in BOOKS if query.lower() in book["title"].lower()]


def show(site, path, layout, records):
    for number, record in records.items():
        site[f"{path}/{number}"] = layout.format(**record)


def build(site):
    site.pages.clear()
    site.requests.clear()
    show(site, "/item", ITEM, GOODS)
    show(site, "/maker", NEW_MAKER, MAKERS)
    site["/"] = "<h1>Shop</h1><form action=/find><input name=q><button>Search</button></form>"
    site["/find"], site["/books"], site["/new"], site["/api"] = _found, _books, NEW_BOOKS, _api
    site["/list"] = """<ul class=goods><li><a href=/item/7>Pan</a> <b>3,50 €</b>
    <li><a href=/item/8>Pot</a> <b>4,00 €</b></ul>"""


@contextmanager
def chromium_for(site, profile):
    """Yields the debugging port. No other name resolves."""
    rules = f"MAP {urlsplit(ORIGIN).hostname} 127.0.0.1:{site.port}, MAP * ~NOTFOUND"
    flags = [f"--host-resolver-rules={rules}, EXCLUDE 127.0.0.1"]
    with browsers.chromium(profile, flags=flags) as port:
        yield port


def execute(database, script):
    with closing(sqlite3.connect(database)) as db:
        db.executescript(script)


def _given(asked, name, default):
    return parse_qs(urlsplit(asked.path).query).get(name, [default])[0]


def _part(asked):
    """Five books, and the next page's number if there is one."""
    number = int(_given(asked, "page", "1"))
    return BOOKS[5 * number - 5 : 5 * number], number + 1 if 5 * number < len(BOOKS) else None


def _listed(books, after):
    row = "<li class=book><h3>{title}</h3><span class=price>${price}</span></li>"
    rows = "".join(row.format(**book) for book in books)
    return f"<!doctype html><title>Books</title><main><h1>Books</h1><ul class=books>{rows}</ul>{after}</main>"


def _books(asked):
    books, onward = _part(asked)
    return _listed(books, f"<a href='/books?page={onward}'>Next</a>" if onward else "")


def _found(asked):
    books = matching(query := _given(asked, "q", ""))
    return _listed(books, "" if books else f"<p>Niente per “{query}”, riprova</p>")


def _api(asked):
    books, onward = _part(asked)
    body = json.dumps({"items": books, "next": onward})
    return Response(body, headers={"Content-Type": "application/json"})
