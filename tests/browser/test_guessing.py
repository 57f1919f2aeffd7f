"""Learning a page from field names alone, or from nothing."""

import json

import pytest
from loopback import product, records

pytestmark = pytest.mark.headless_shell


MENU = "<nav><ul>{}</ul></nav>".format(
    "".join(f'<li><a href="/s/{n}">Section {n}</a><p>All about topic {n}</p>' for n in range(12))
)
BOOKS = [
    ("The Long Tide", "Ada Lowe", "12.50"),
    ("Salt and Cedar", "Ben Okoro", "8.99"),
    ("A Map of Rain", "Cy Marsh", "1,020.00"),
    ("Night Ferry", "Di Novak", "15.00"),
]


def schema(*names, **kinds):
    kinds = dict.fromkeys(names, "string") | kinds
    return {"type": "object", "properties": {name: {"type": kind} for name, kind in kinds.items()}}


def cards(books=BOOKS):
    return "".join(
        f"""<article class="card"><h3><a href="/book/{n}">{title}</a></h3>
        <span class="writer">{author}</span> <del>$99.0{n}</del> <b>${price}</b>
        <button>Add to basket</button></article>"""
        for n, (title, author, price) in enumerate(books)
    )


def table(headers, rows, caption=""):
    head = "".join(f"<th>{header}" for header in headers)
    body = "".join("<tr>" + "".join(f"<td>{cell}" for cell in row) for row in rows)
    return f"<table><caption>{caption}</caption><thead><tr>{head}<tbody>{body}</table>"


TWO_TABLES = table(
    ["Name", "Goals"], [("Ann Ames", 3), ("Bo Birch", 5), ("Cal Cole", 1)], "Players"
)
TWO_TABLES += table(["Name", "Years"], [("Dee Dunn", 7), ("Eli Ede", 2), ("Flo Fay", 9)], "Coaches")


@pytest.fixture
def ask(engine, site):
    async def ask(html, **rest):
        site["/page/1"] = html
        return await engine.call(site.request("/page/1", **rest))

    return ask


async def test_field_names_teach_a_page_and_its_siblings(engine, shop):
    wanted = schema("name", price="number")
    first = await engine.call(shop.request("/item/1", schema=wanted))
    assert records(first) == [{"name": "Blue kettle", "price": 24.5}]
    second = await engine.call(shop.request("/item/2", schema=wanted))
    assert records(second) == [{"name": "Desk lamp", "price": 1089}]


async def test_a_field_that_the_page_lacks_is_null(ask):
    page = product("Blue kettle", "$24.50", "<p>Order no: 9912</p><p>Material: steel</p>")
    result = await ask(page, schema=schema("name", "isbn", "colour"))
    assert records(result) == [{"name": "Blue kettle", "isbn": None, "colour": None}]


async def test_the_price_is_not_a_former_one_nor_shipping_nor_a_neighbours(ask):
    page = """<html lang="de"><h1>Wasserkocher</h1><p><s class="price">1.499,00 €</s></p>
    <p>Versand: <span class="shipping-price">4,90 €</span></p>
    <p class="price">1.299<sup>95</sup> €</p><aside><p class="price">19,00 €</p></aside>"""
    assert records(await ask(page, schema=schema(price="number"))) == [{"price": 1299.95}]


async def test_labels_of_every_make_name_their_values(ask):
    page = """<h1>Night Ferry</h1><dl><dt>Publisher<dd>Harbour Press</dl>
    <table><tr><th>Page count<td>1,204</table>
    <p><b>ISBN-13:</b> 9780306406157<br>Release date: 4 May 2021</p>"""
    result = await ask(
        page, schema=schema("publisher", "isbn_13", "releaseDate", pageCount="integer")
    )
    assert records(result) == [
        {
            "publisher": "Harbour Press",
            "isbn_13": "9780306406157",
            "releaseDate": "4 May 2021",
            "pageCount": 1204,
        }
    ]


async def test_linked_data_tells_the_subject_from_the_site_and_the_author(ask):
    recipe = {
        "@type": "Recipe",
        "author": {"@type": "Person", "name": "Ada Lowe"},
        "name": "Leek soup",
        "recipeIngredient": ["2 leeks", "1 l stock"],
    }
    data = json.dumps({"@graph": [{"@type": "Organization", "name": "Soups Ltd"}, recipe]})
    page = f'<script type="application/ld+json">{data}</script><p>Warm and quick.</p>'
    assert records(await ask(page, schema=schema("name", "author", ingredients="array"))) == [
        {"name": "Leek soup", "author": "Ada Lowe", "ingredients": ["2 leeks", "1 l stock"]}
    ]


async def test_a_script_gives_values_only_of_the_thing_in_the_headline(ask):
    state = {"theme": {"color": "teal"}, "product": {"name": "Blue kettle", "inStock": True}}
    script = f'<script id="state" type="application/json">{json.dumps(state)}</script>'
    result = await ask(
        product("Blue kettle", "$24.50", script), schema=schema("color", in_stock="boolean")
    )
    assert records(result) == [{"color": None, "in_stock": True}]


async def test_two_values_with_an_equal_claim_leave_the_field_null(ask):
    page = "<h1>Harbour Cafe</h1><p>Phone: 555-201-3344</p><p>Phone: 555-201-9000</p>"
    result = await ask(page, schema=schema("name", "phone"))
    assert records(result) == [{"name": "Harbour Cafe", "phone": None}]


async def test_a_name_and_a_title_are_two_things(ask):
    result = await ask("<h1>Ada Lowe</h1><p>Title: Head gardener</p>", fields=["title", "name"])
    assert records(result) == [{"title": "Head gardener", "name": "Ada Lowe"}]


async def test_the_main_list_is_told_from_a_longer_menu(ask, site):
    page = f"{MENU}<main><h1>Books</h1>{cards()}</main>"
    result = await ask(page, schema=schema("title", "url", "author", price="number"))
    assert records(result) == [
        {"title": t, "url": site.url(f"/book/{n}"), "author": a, "price": float(p.replace(",", ""))}
        for n, (t, a, p) in enumerate(BOOKS)
    ]


async def test_field_names_may_be_chinese(ask, site):
    result = await ask(
        f"<h1>Books</h1>{cards()}", schema=schema("标题", "作者", "链接", "商品价格")
    )
    assert records(result)[3] == {
        "标题": "Night Ferry",
        "作者": "Di Novak",
        "链接": site.url("/book/3"),
        "商品价格": "$15.00",
    }


async def test_with_no_fields_a_list_gets_names_and_no_boilerplate(ask, site):
    assert records(await ask(f"{MENU}<h1>Books</h1>{cards()}"))[1] == {
        "title": "Salt and Cedar",
        "url": site.url("/book/1"),
        "price": "$8.99",
        "author": "Ben Okoro",
    }


async def test_with_no_fields_a_long_table_is_named_by_its_headers(ask):
    rows = [(f"Town {n}", 7 * n, "Edit") for n in range(600)]
    found = records(await ask(table(["Place name", "Head count", "Action"], rows)))
    assert found[2] == {"place_name": "Town 2", "head_count": "14"}


async def test_with_no_fields_a_product_is_one_record_despite_its_lists(ask):
    facts = "<table><tr><th>Colour<td>Blue<tr><th>Volume<td>1.7 l<tr><th>Power<td>2 kW</table>"
    page = product("Blue kettle", "$24.50", f'{facts}<div class="related">{cards()}</div>')
    assert records(await ask(page)) == [
        {
            "title": "Blue kettle",
            "price": "$24.50",
            "colour": "Blue",
            "volume": "1.7 l",
            "power": "2 kW",
        }
    ]


async def test_a_record_may_be_a_run_of_siblings(ask):
    runs = "".join(
        f'<dt><a href="/b/{n}">{title}</a><dd>A novel that {author} wrote at sea.'
        for n, (title, author, _) in enumerate(BOOKS)
    )
    found = records(await ask(f"<dl>{runs}</dl>", schema=schema("title", "summary"), many=True))
    assert found[3] == {"title": "Night Ferry", "summary": "A novel that Di Novak wrote at sea."}


async def test_a_field_that_the_first_records_lack_is_still_learned(ask):
    rows = [(f"Volume {n}", 1950 + n, "Signed" if n == 40 else "") for n in range(50)]
    result = await ask(table(["Title", "Year", "Remark"], rows), schema=schema("title", "remark"))
    assert [r for r in records(result) if r["remark"]] == [
        {"title": "Volume 40", "remark": "Signed"}
    ]


async def test_a_bold_first_row_is_a_header_and_not_a_label(ask):
    rows = "<tr><td>Aston<td>1,200<tr><td>Brill<td>950<tr><td>Colne<td>17,000"
    page = f"<table><tr><td><b>Town</b><td><b>People</b>{rows}</table>"
    found = records(await ask(page, schema=schema("town", people="integer")))
    assert [(r["town"], r["people"]) for r in found] == [
        ("Aston", 1200),
        ("Brill", 950),
        ("Colne", 17000),
    ]


async def test_a_column_under_another_header_is_not_taken_for_its_looks(ask):
    rows = [(title, f"${price}") for title, _, price in BOOKS]
    result = await ask(table(["Title", "Shipping"], rows), schema=schema("title", "price"))
    assert records(result)[0] == {"title": "The Long Tide", "price": None}


async def test_two_lists_that_fit_equally_are_not_guessed_between(ask):
    result = await ask(TWO_TABLES, schema=schema("name"), many=True)
    assert (result.reason, result.data) == ("needs_model", None)


async def test_the_words_of_the_request_choose_between_lists(ask):
    result = await ask(TWO_TABLES, schema=schema("name"), many=True, text="list the coaches")
    assert [record["name"] for record in records(result)] == ["Dee Dunn", "Eli Ede", "Flo Fay"]


async def test_a_page_without_data_gives_none(ask):
    page = f"""<title>Welcome</title><meta name="description" content="The best site there is">
    {MENU}<h1>Welcome</h1><p>We are glad that you came.</p><p>Have a look around.</p>"""
    result = await ask(page)
    assert (result.reason, result.data) == ("needs_model", None)


@pytest.mark.parametrize("depth", [1, 2, 3])
async def test_the_columns_of_an_aria_grid_go_by_their_headers(ask, depth):
    def row(role, *texts):
        return "<div role=row>" + "".join(f"<div role={role}>{t}</div>" for t in texts) + "</div>"

    rows = "".join(row("gridcell", author, price, title) for title, author, price in BOOKS)
    head = row("columnheader", "Holder", "Fee", "Name")
    grid = f"<div role=grid><div>{head}</div>{'<div>' * depth}{rows}"
    found = records(await ask(grid, schema=schema("name", "holder")))
    assert found == [{"name": title, "holder": author} for title, author, _ in BOOKS]


async def test_a_title_comes_without_the_sites_name(ask):
    page = """<title>Night Ferry | Paper Lantern</title><h1><a href="/">Paper Lantern</a></h1>
    <h2>Night Ferry</h2><p>Pages: 212"""
    assert records(await ask(page, schema=schema("title"))) == [{"title": "Night Ferry"}]


@pytest.mark.parametrize("joint", [" on ", ", ", " » "])
async def test_an_author_comes_without_the_bylines_date(ask, joint):
    posts = "".join(
        f"<article><h3><a href=/t/{n}>{title}</a></h3><div>By: <a href=/u/{n}>{author}</a>{joint}May {n + 1}, 2024</div></article>"
        for n, (title, author, _) in enumerate(BOOKS)
    )
    found = records(await ask(posts, schema=schema("title", "author"), many=True))
    assert [record["author"] for record in found] == [author for _, author, _ in BOOKS]


async def test_a_text_that_names_what_the_page_lacks_saves_nothing(engine, site):
    links = "".join(
        f"<article><h3><a href=/help/{n}>{title}</a></h3><p>How we help {author} today.</article>"
        for n, (title, author, _) in enumerate(BOOKS)
    )
    site["/"] = f"<h1>Help</h1>{links}"
    for _ in range(2):
        result = await engine.call(site.request("/", text="get the prices"))
        assert (result.reason, result.member) == ("needs_model", None)
    assert len(records(await engine.call(site.request("/", text="articles sorted by date")))) == 4


async def test_a_field_that_the_text_names_is_looked_for(engine, site):
    site["/"] = "<h1>Harbour Cafe</h1><p>Ring us on <a href='tel:5552013344'>555-201-3344</a>"
    [record] = records(await engine.call(site.request("/", text="What is their phone?")))
    assert record["phone"] == "555-201-3344"
