"""Teach a list by its first records; ask for another page of the same kind."""

import json

import pytest
from loopback import records

pytestmark = pytest.mark.headless_shell


FIRST = [("Dune", "Herbert", 9.5), ("Emma", "Austen", 4), ("Kim", "Kipling", 6.25)]
SECOND = [
    ("Ulysses", "Joyce", 12),
    ("Ada", "Nabokov", 8.75),
    ("Ubik", "Dick", 7),
    ("It", "King", 5),
]

CHROME = """<nav><ul><li><a href="/a">Home</a> <span>Start</span> <i>1</i>
<li><a href="/b">Help</a> <span>Desk</span> <i>2</i></ul></nav>"""


def books(rows):
    return [{"title": title, "author": author, "price": price} for title, author, price in rows]


def each(template, rows):
    return "".join(template.format(*row) for row in rows)


CARD = "<div class=card><h3>{}</h3><p class=by>by {}</p><b class=price>${:.2f}</b></div>"

LAYOUTS = {
    "cards": lambda rows: f"<main>{each(CARD, rows)}</main>",
    "bare items": lambda rows: (
        f"<main><ul>{each('<li><a>{}</a> <span>{}</span> <i>{}</i>', rows)}</ul>"
    ),
    "table": lambda rows: (
        f"<table><tr><th>Title<th>Author<th>Price{each('<tr><td>{}<td>{}<td>{}', rows)}</table>"
    ),
    "grid": lambda rows: "".join(
        f"<div class=shelf>{each(CARD, rows[n : n + 2])}</div>" for n in range(0, len(rows), 2)
    ),
    "terms": lambda rows: f"<dl>{each('<dt>{}<dd class=by>{}<dd class=cost>{} €', rows)}</dl>",
    "two rows each": lambda rows: "<table>{}</table>".format(
        each(
            "<tr class=book><td>{}<tr><td><a class=by>{}</a> <span class=cost>{}</span><tr class=gap>",
            rows,
        )
    ),
    "loose siblings": lambda rows: (
        f"<main>{each('<h2>{}</h2><p>{}</p><div>{}</div>', rows)}<p>The end</main>"
    ),
    "one line each": lambda rows: f"<ol>{each('<li>{} | {} | {}', rows)}</ol>",
    "json": lambda rows: f"<script>window.DATA = {json.dumps({'hits': books(rows)})}</script>",
    "json-ld": lambda rows: '<script type="application/ld+json">{}</script>'.format(
        json.dumps({"@type": "ItemList", "itemListElement": [{"item": b} for b in books(rows)]})
    ),
}


@pytest.mark.parametrize("shown", [1, 2])
@pytest.mark.parametrize("layout", LAYOUTS)
async def test_every_record_is_returned_and_nothing_else(learn, layout, shown):
    first, second = (CHROME + LAYOUTS[layout](rows) for rows in (FIRST, SECOND))
    assert records(await learn(first, books(FIRST[:shown]), second)) == books(SECOND)


async def test_columns_are_followed_by_their_headers(learn):
    swapped = f"<table><tr><th>Author<th>Title<th>Price{each('<tr><td>{1}<td>{0}<td>{2}', SECOND)}"
    assert records(await learn(LAYOUTS["table"](FIRST), books(FIRST[:2]), swapped)) == books(SECOND)


async def test_one_column_is_not_mistaken_for_every_cell(learn):
    first, second = map(LAYOUTS["table"], (FIRST, SECOND))
    result = await learn(first, [{"author": "Herbert"}], second, many=True)
    assert records(result) == [{"author": row[1]} for row in SECOND]


async def test_a_record_without_a_field_does_not_borrow_its_neighbours(learn):
    second = LAYOUTS["cards"](SECOND).replace("<p class=by>by Nabokov</p>", "")
    expected = books(SECOND)
    expected[1]["author"] = None
    assert records(await learn(LAYOUTS["cards"](FIRST), books(FIRST[:2]), second)) == expected


async def test_adverts_and_lookalikes_elsewhere_are_left_out(learn):
    def page(rows):
        advert = CARD.format("Buy now", "Us", 1).replace("class=card", "class='card sponsored'")
        aside = each(CARD, [("Also", "Them", 2), ("More", "Those", 3)])
        return f"<main>{advert}{each(CARD, rows)}</main><aside class=related>{aside}</aside>"

    assert records(await learn(page(FIRST), books(FIRST[:2]), page(SECOND))) == books(SECOND)


async def test_a_field_may_be_the_heading_of_a_group(learn):
    def page(groups):
        return "".join(
            f"<h2 class=genre>{genre}</h2><ul>{each('<li><a>{}</a> <span>{}</span>', rows)}</ul>"
            for genre, rows in groups.items()
        )

    def flat(groups):
        return [{"genre": g, "title": r[0], "author": r[1]} for g in groups for r in groups[g]]

    first, second = (
        {"Novels": FIRST[:2], "Tales": FIRST[2:]},
        {"Odd": SECOND[:1], "Even": SECOND[1:]},
    )
    assert records(await learn(page(first), flat(first)[:2], page(second))) == flat(second)


async def test_replies_are_records_of_their_own(learn):
    def comment(who, text, replies=""):
        return (
            f"<li class=post><b class=who>{who}</b><p class=text>{text}</p><ul>{replies}</ul></li>"
        )

    first = f"<ul>{comment('Ann', 'Hello')}{comment('Bob', 'Hi there', comment('Cy', 'Yes'))}</ul>"
    second = f"<ul>{comment('Di', 'Why', comment('Ed', 'Because'))}{comment('Flo', 'Fine')}</ul>"
    result = await learn(
        first, [{"who": "Ann", "text": "Hello"}, {"who": "Bob", "text": "Hi there"}], second
    )
    assert [tuple(r.values()) for r in records(result)] == [
        ("Di", "Why"),
        ("Ed", "Because"),
        ("Flo", "Fine"),
    ]


async def test_records_with_links_and_lists_of_their_own(learn, site):
    def page(rows):
        return "".join(
            f'<article><a href="/b/{title}">{title}</a>{each("<i class=tag>{}</i>", zip(tags))}</article>'
            for title, tags in rows
        )

    first = [("Dune", ["sand", "spice"]), ("Emma", ["tea"])]
    second = [("Ada", ["love", "time", "moths"]), ("Kim", [])]
    examples = [{"title": title, "url": f"/b/{title}", "tags": tags} for title, tags in first]
    assert records(await learn(page(first), examples, page(second))) == [
        {"title": title, "url": site.url(f"/b/{title}"), "tags": tags} for title, tags in second
    ]


async def test_no_rows_is_a_failure_with_the_page_shown(learn):
    result = await learn(LAYOUTS["cards"](FIRST), books(FIRST[:2]), "<main>Back soon</main>")
    assert (result.status, result.reason) == ("fail", "no_results")
    assert result.debug["body_excerpt"] == "Back soon"


async def test_max_results_cuts_off_and_says_so(learn):
    first, second = map(LAYOUTS["cards"], (FIRST, SECOND))
    result = await learn(first, books(FIRST[:2]), second, max_results=3)
    assert records(result) == books(SECOND[:3])
    assert "max_results" in result.note


async def test_a_query_in_the_url_becomes_a_parameter(engine, site):
    site["/find?q=old+books"] = LAYOUTS["cards"](FIRST)
    site["/find?q=%E6%96%B0%26"] = LAYOUTS["cards"](SECOND)
    await engine.call(
        site.request("/find?q=old+books", query="old books", examples=books(FIRST[:2]))
    )
    for request in (
        site.request("/find"),
        site.request("/find?q=old+books"),
        {"text": f"search {site.host}"},
    ):
        assert records(await engine.call(request | {"query": "新&"})) == books(SECOND)


async def test_a_query_that_cannot_be_run_is_never_ignored(engine, site):
    site["/all"] = LAYOUTS["cards"](FIRST)
    await engine.call(site.request("/all", examples=books(FIRST[:2])))
    result = await engine.call(site.request("/all", query="dune"))
    assert (result.status, result.reason) == ("not_implemented", "unsupported")


async def test_a_like_table_with_other_columns_is_left_out(learn):
    def page(rows):
        other = "<table><tr><th>Film<th>Author<th>Price<tr><td>Jaws<td>Benchley<td>3</table>"
        return f"<section id=books>{LAYOUTS['table'](rows)}</section><section id=films>{other}</section>"

    assert records(await learn(page(FIRST), books(FIRST[:2]), page(SECOND))) == books(SECOND)


LINKS = "".join(f"<li><a href=/{name}>{name}</a>" for name in ("Create", "atlas", "Help"))


@pytest.mark.parametrize(
    "menu",
    [
        f"<nav><ul>{LINKS}</ul></nav>",
        f"<div class=userMenu><ul>{LINKS}</ul></div>",
        f"<header><ul>{LINKS}</ul></header>",
    ],
    ids=["by its tag", "by its class", "in a header"],
)
async def test_a_menu_that_repeats_the_example_is_not_the_list(engine, site, menu):
    site["/"] = f"""{menu}<main><table><tr><th>User<th>Role
        <tr><td><a href=/u/1>atlas</a><td>Owner</table></main>"""
    result = await engine.call(site.request("/", examples=[{"name": "atlas"}], many=True))
    assert result.records == [{"name": "atlas"}]


@pytest.mark.parametrize(
    "page",
    [
        f"<div><p>Hello</p><nav><ul>{LINKS}</ul></nav></div>",
        "<div><h2>atlas</h2></div><ul class=menu><li>Create<li>atlas<li>Help</ul>",
    ],
    ids=["alone", "of dishes, not links"],
)
async def test_a_menu_can_be_the_list(engine, site, page):
    site["/"] = page
    result = await engine.call(site.request("/", examples=[{"name": "atlas"}], many=True))
    assert result.records == [{"name": name} for name in ("Create", "atlas", "Help")]
