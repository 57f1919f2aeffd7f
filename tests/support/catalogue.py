"""A list of books, and the parts of the sites that show it."""

import json
from urllib.parse import parse_qs, urlsplit

from loopback import Response, own

ADJECTIVES = ["Amber", "Broken", "Crimson", "Distant", "Endless", "Frozen"]
NOUNS = ["harbour", "island", "jungle", "kingdom", "lantern", "meadow", "nebula"]
BOOKS = [
    {"title": f"{adjective} {noun}", "price": 100 + 7 * a + n}
    for a, adjective in enumerate(ADJECTIVES)
    for n, noun in enumerate(NOUNS)
]
TEACH = {"examples": BOOKS[:2]}
ASK = {"fields": ["title", "price"]}

# Pages with scripts draw their rows with this.
DRAW = """const row = (b) => `<li class=book><h3>${b.title}</h3><span class=price>$${b.price}</span></li>`;
const draw = (books, list = document.querySelector('ul')) => list.innerHTML = books.map(row).join('');
const add = (books) => document.querySelector('ul').insertAdjacentHTML('beforeend', books.map(row).join(''));
const get = (url, init) => fetch(url, init).then((reply) => reply.json());"""


def matching(query):
    return [book for book in BOOKS if query.lower() in book["title"].lower()]


def rows(books):
    return "".join(
        f"<li class=book><h3>{b['title']}</h3><span class=price>${b['price']}</span></li>"
        for b in books
    )


def page(books=(), after="", before="", script=None):
    code = "" if script is None else f"<script>{DRAW}\n{script}</script>"
    return f"""<!doctype html><title>Books</title><style>.book {{ height: 90px }}</style>{before}
    <main><h1>Books</h1><ul class=books>{rows(books)}</ul>{after}</main>{code}"""


def given(request, name, default=""):
    return parse_qs(urlsplit(request.path).query).get(name, [default])[0]


def part(number, size=10):
    return BOOKS[(number - 1) * size : number * size]


def as_json(value, status=200, **headers):
    return Response(json.dumps(value), status, {"Content-Type": "application/json", **headers})


async def route(engine):
    (member,) = own(await engine.command("member_list"))
    return member["route"]


def paths(site):
    """What the site has been asked for since the last look, without the queries."""
    asked = [r.path.partition("?")[0] for r in site.requests if r.path != "/favicon.ico"]
    site.requests.clear()
    return asked
