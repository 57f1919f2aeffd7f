"""After a redesign, the old rules may all hold, and agree on another value."""

import pytest
from catalogue import paths
from loopback import records

pytestmark = pytest.mark.headless_shell


BOATS = {
    1: {"name": "Marsh Harrier", "price": 4200, "builder": "Ostby", "port": "Whitby"},
    2: {"name": "Grey Plover", "price": 5150, "builder": "Larsen", "port": "Looe"},
    3: {"name": "Little Tern", "price": 980, "builder": "Keogh", "port": "Oban"},
}
BOAT = """<title>Boatyard</title><nav><a href=/>Start</a></nav><main><h1>{name}</h1>
<p class=sum>£{price}</p><p><span class=one>{builder}</span> <span class=two>{port}</span></p></main>"""
REDESIGNS = {
    "a section's name takes the h1": BOAT.replace(
        "<h1>{name}</h1>", "<h1>Boats for sale</h1><article><h2>{name}</h2>"
    ),
    "the price's place has the deposit": BOAT.replace(
        "<p class=sum>£{price}</p>",
        "<p class=asking>£{price}</p><div><h3>To reserve it</h3><p class=sum>£{tenth}</p></div>",
    ),
    "two fields change places": BOAT.replace("{builder}", "{x}")
    .replace("{port}", "{builder}")
    .replace("{x}", "{port}"),
}


def build(site, layout, boats=BOATS):
    for number, boat in boats.items():
        site[f"/boat/{number}"] = layout.format(**boat, tenth=boat["price"] // 10)


@pytest.fixture
async def ask(engine, site):
    build(site, BOAT)
    records(await engine.call(site.request("/boat/1", examples=[BOATS[1]])))
    return lambda number: engine.call(site.request(f"/boat/{number}"))


@pytest.mark.parametrize("change", REDESIGNS)
async def test_a_record_is_right_or_in_doubt(site, ask, change):
    build(site, REDESIGNS[change])
    for number in (1, 2):
        result = await ask(number)
        [record] = records(result)
        doubted = {doubt["field"]: None for doubt in result.doubts}
        assert record == BOATS[number] | doubted
        assert len(doubted) < 3


async def test_another_count_in_a_dropped_fields_place_is_not_taken_for_it(engine, site):
    boat = "<title>Boatyard</title><h1>{name}</h1><p>{builder}</p><p><b class=n>%s</b> %s</p><p>{port}</p>"
    build(site, boat % ("{tenth}", "berths"))
    example = {"name": "Marsh Harrier", "builder": "Ostby", "berths": 420}
    records(await engine.call(site.request("/boat/1", examples=[example])))
    build(site, boat % ("{price}", "visits"))
    result = await engine.call(site.request("/boat/2"))
    assert records(result) == [{"name": "Grey Plover", "builder": "Larsen", "berths": None}]
    assert [doubt["field"] for doubt in result.doubts] == ["berths"]


async def test_new_values_in_a_new_layout_cost_one_look_at_a_witness(site, ask):
    dearer = {number: boat | {"price": boat["price"] + 50} for number, boat in BOATS.items()}
    build(site, BOAT.replace("<main>", "<main><section>"), dearer)
    assert records(await ask(2)) == [dearer[2]]
    paths(site)
    result = await ask(3)
    assert (records(result), result.doubts, paths(site)) == ([dearer[3]], [], ["/boat/3"])


def table(columns, rows):
    head = "".join(f"<th>{name}" for name in columns)
    cells = "".join("<tr>" + "".join(f"<td>{cell}" for cell in row) for row in rows)
    return f"<table class=grid><thead><tr>{head}<tbody>{cells}</table>"


CREWS = [("Curlews", 9, 14), ("Dunlins", 7, 12), ("Knots", 4, 13), ("Stints", 2, 11)]
TAUGHT = [{"crew": crew, "won": won} for crew, won, _ in CREWS]
LEAGUES = {
    "cards, beside another table": "<h2>League</h2>"
    + "".join(f"<div class=crew><b>{c}</b> <i>Won {w}</i> <i>Raced {r}</i></div>" for c, w, r in CREWS)
    + "<section><h3>Last year</h3>"
    + table(["Crew", "Won", "Raced"], [("Herons", 8, 10), ("Egrets", 5, 10)])
    + "</section>",
    "cards in another order": "<h2>League</h2>"
    + "".join(f"<div class=crew><h3>{c}</h3><p>Raced: <b>{r}</b><p>Won: <b>{w}</b></div>" for c, w, r in CREWS),
    "headers in groups": "<h2>League</h2><table class=grid><thead>"
    "<tr><th rowspan=2>Crew<th colspan=2>At home<th colspan=2>Overall"
    "<tr><th>Won<th>Raced<th>Won<th>Raced<tbody>"
    + "".join(f"<tr><td>{c}<td>{w - 1}<td>{r - 5}<td>{w}<td>{r}" for c, w, r in CREWS)
    + "</table>",
}  # fmt: skip


@pytest.mark.parametrize("change", LEAGUES)
async def test_a_list_is_right_or_in_doubt(engine, site, change):
    site["/league"] = (
        f"<title>Regatta</title><h2>League</h2>{table(['Crew', 'Won', 'Raced'], CREWS)}"
    )
    await engine.call(site.request("/league", examples=TAUGHT[:2]))
    site["/league"] = f"<title>Regatta</title>{LEAGUES[change]}"
    result = await engine.call(site.request("/league"))
    doubted = {doubt["field"]: None for doubt in result.doubts}
    assert records(result) == [record | doubted for record in TAUGHT]
