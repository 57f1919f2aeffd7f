"""The sites and files that the manual's samples name."""

from contextlib import contextmanager
from unittest.mock import patch
from urllib.parse import parse_qs

import realhosts
from catalogue import as_json, given
from loopback import Response, redirect
from search_sites import arxiv, baidu

ITEMS = [
    ("Blue kettle", 24.5),
    ("Desk lamp", 89),
    ("Oak table", 349.99),
    ("Copper kettle", 61),
    ("Floor lamp", 129.5),
    ("Travel kettle", 18.25),
    ("Oak shelf", 74),
    ("Glass kettle", 39.9),
    ("Copper lamp", 112),
    ("Camping kettle", 15.75),
]
BOOKS = [("Dune", 9.5), ("Emma", 4), ("Ulysses", 12), ("Beloved", 8.25)]
PAGE_SIZE = 4

FILES = {"urls.txt": "".join(f"https://shop.example/item/{n}\n" for n in (1, 2, 3))}

# In a first snapshot, the links are the refs 1 to 3, the search box is 4 and its button is 5.
_HEADER = """<header><nav><a href=/>Home</a> <a href=/about>About</a> <a href=/orders>Orders</a></nav>
<form action=/search role=search><input type=search name=q aria-label=Search>
<button type=submit>Go</button></form></header>"""


def _page(title, main):
    return (
        f"<!doctype html><title>{title} | Shop</title><link rel=icon href=data:,>"
        f"{_HEADER}<main>{main}</main>"
    )


def _item(name, price):
    return _page(
        name,
        f"<h1 class=product-name>{name}</h1><p class=price>${price:.2f}</p>"
        "<button>Add to basket</button>",
    )


def _rows(rows, first, second):
    cells = (f"<li><h3 class={first}>{a}</h3><span class={second}>{b}</span></li>" for a, b in rows)
    return f"<ul>{''.join(cells)}</ul>"


def _matching(request):
    term = given(request, "q").lower()
    return [(n, name, price) for n, (name, price) in enumerate(ITEMS, 1) if term in name.lower()]


def _search(request):
    found, number = _matching(request), int(given(request, "page", "1"))
    shown = [
        (f"<a href=/item/{n}>{name}</a>", f"${price:.2f}")
        for n, name, price in found[(number - 1) * PAGE_SIZE : number * PAGE_SIZE]
    ]
    onward = f"<a rel=next href='/search?q={given(request, 'q')}&page={number + 1}'>Next</a>"
    listing = _rows(shown, "name", "price") + onward * (len(found) > number * PAGE_SIZE)
    return _page("Search", listing if found else "<p>No results found.</p>")


def _orders(request):
    if "customer=1" not in request.headers.get("Cookie", ""):
        return redirect("/login")
    orders = [(1041, "$24.50"), (1077, "$89.00"), (1102, "$61.00")]
    return _page("Orders", _rows(orders, "number", "total"))


def _issues():
    opened = _rows([("Lid rattles", 7), ("Cord too short", 8), ("Bulb hums", 9)], "title", "number")
    closed = _rows([("Spout drips", 2), ("Table wobbles", 3), ("Shelf sags", 5)], "title", "number")
    button = f"<button id=closed onclick=\"list.innerHTML = '{closed}'\">Closed</button>"
    return _page("Issues", f"{button}<div id=list>{opened}</div>")


def _stock(request):
    rooms, room = {"kettle": "Kitchen", "lamp": "Study"}, given(request, "room")
    found = [
        (name, f"${price:.2f}")
        for name, price in ITEMS
        if room in ("", rooms.get(name.split()[1])) and price < int(given(request, "under") or 999)
    ]
    form = "<select name=room><option>Kitchen<option>Study</select><input name=under>"
    return _page(
        "Stock", f"<form>{form}<button>Show</button></form>{_rows(found, 'name', 'price')}"
    )


def _feedback(site):
    notes = []

    def page(request):
        if request.command != "POST":
            form = "<input name=subject id=subject><button id=send>Send</button>"
            return _page("Feedback", f"<form method=post>{form}</form>")
        notes.append(subject := parse_qs(request.body.decode())["subject"][0])
        site[f"/feedback/{len(notes)}"] = _page("Feedback", f"<h1>{subject}</h1>")
        return redirect(f"/feedback/{len(notes)}")

    return page


@contextmanager
def stand_ins(folder):
    """Yields the debugging port of a Chromium in which any host under .example is the shop."""
    hosts = patch.object(realhosts, "HOSTS", (*realhosts.HOSTS, "*.example"))
    with hosts, realhosts.real_hosts(folder) as (site, port):
        site["/"] = _page("Welcome", "<h1>Welcome to the shop</h1>")
        for number, item in enumerate(ITEMS, 1):
            site[f"/item/{number}"] = _item(*item)
        site["/search"], site["/orders"], site["/issues"] = _search, _orders, _issues()
        site["/stock"], site["/feedback"] = _stock, _feedback(site)
        site["/api/search"] = lambda r: as_json([{"name": name} for _, name, _ in _matching(r)])
        # Nobody is there to type a password, so to open this page is to log in.
        site["/login"] = Response(_page("Welcome", "Hello"), headers={"Set-Cookie": "customer=1"})
        site["/new"] = _page("New", _rows([(t, f"${p:.2f}") for t, p in BOOKS], "title", "price"))
        # By its path, since that folder is importable only if its tests have been collected.
        site["/s"], site["/search/"] = baidu, arxiv
        yield port
