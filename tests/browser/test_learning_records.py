"""Teach one page that is one record; ask for its sibling."""

import json

import pytest
from loopback import KETTLE, LAMP, product, records

pytestmark = pytest.mark.headless_shell


async def test_a_sibling_page_is_served_by_the_member(taught, shop):
    result = await taught.call(shop.request("/item/2"))
    assert (records(result), result.served_by, result.note) == ([LAMP], "member", None)


@pytest.mark.parametrize(
    ("first", "second", "worth"),
    [
        ("24,50 €", "1.089,95 €", 1089.95),
        ("CHF 24.50", "CHF 1'089.–", 1089),
        ("24,5&nbsp;zł", "1&#8239;089,00&nbsp;zł", 1089),
        ("$<b>24</b><sup>50</sup>", "$<b>1,089</b><sup>95</sup>", 1089.95),
        ("<b>24</b><i>,50</i>", "<b>7</b><i>,05</i>", 7.05),
        ("$24.50", "<del>$30.00</del> $19.00", 19),
        ("3 left at $24.50", "12 left at $7.00", 7),
        ("24.50", "-3.25", -3.25),
    ],
)
async def test_numbers_are_read_as_the_site_writes_them(learn, first, second, worth):
    result = await learn(product("Blue kettle", first), KETTLE, product("Desk lamp", second))
    assert records(result) == [{"name": "Desk lamp", "price": worth}]


async def test_cents_that_the_example_did_not_have_are_not_lost(learn):
    def page(name, whole, cents):
        return product(name, f"<span class=price-whole>{whole}</span><span>,{cents}</span> €")

    result = await learn(page("Pan", 20, "00"), {"name": "Pan", "price": 20}, page("Pot", 31, 99))
    assert records(result) == [{"name": "Pot", "price": 31.99}]


@pytest.mark.parametrize("style", ["text-center", "recent", "text-decoration-none"])
async def test_the_next_count_is_not_cents_for_a_part_of_its_class(learn, style):
    def page(name, price, views):
        return product(name, f"<div class=own>{price}</div><div class={style}>{views}</div>")

    result = await learn(page("Pan", 20, 7), {"name": "Pan", "price": 20}, page("Pot", 5, 12))
    assert records(result) == [{"name": "Pot", "price": 5}]


async def test_a_labelled_count_outranks_its_chance_matches(learn):
    def page(name, count, weeks):
        note = f"<div class=comment><h4>After {weeks} weeks</h4><p>Used {weeks} times.</p></div>"
        facts = f"<dl><dt>Maker<dd>Orla<dt>Comment count<dd>{count}</dl>"
        return f"<h1>{name}</h1>{facts}<div class=comments>{note * count}</div>"

    example = {"name": "Pan", "comment_count": 8}
    result = await learn(page("Pan", 8, 8), example, page("Pot", 2, 6))
    assert records(result) == [{"name": "Pot", "comment_count": 2}]


async def test_two_prices_where_there_was_one_give_null_and_a_note(learn):
    result = await learn(product("Blue kettle", "$24.50"), KETTLE, product("Lamp", "$30.00 $19.00"))
    assert records(result) == [{"name": "Lamp", "price": None}]
    assert "`price`" in result.note


@pytest.mark.parametrize(
    "row",
    ["<tr><th>{}<td>{}", "<tr><td>{}<td>{}", "<dt>{}<dd>{}", "<li><b>{}:</b> {}", "{}: {}<br>"],
)
async def test_fields_in_another_order_or_missing_are_right_or_null(learn, row):
    def page(name, **facts):
        tag = {"<tr": "table", "<dt": "dl", "<li": "ul"}.get(row[:3], "div")
        return f"<h1>{name}</h1><{tag}>{''.join(row.format(*f) for f in facts.items())}</{tag}>"

    result = await learn(
        page("Kettle", Colour="Blue", Material="Steel", Origin="Sweden"),
        {"name": "Kettle", "colour": "Blue", "material": "Steel", "origin": "Sweden"},
        page("Lamp", Origin="Peru", Finish="Matt", Colour="Dark red", Size="Small"),
    )
    assert records(result) == [
        {"name": "Lamp", "colour": "Dark red", "material": None, "origin": "Peru"}
    ]


async def test_a_value_that_also_stands_in_a_menu_follows_the_page(learn):
    def page(name, brand):
        menu = '<nav><a class="top">Acme</a><a>Borg</a></nav>'
        return f"{menu}<h1>{name}</h1><div class=meta><span>{brand}</span></div>"

    result = await learn(page("Pan", "Acme"), {"name": "Pan", "brand": "Acme"}, page("Pot", "Zeta"))
    assert records(result) == [{"name": "Pot", "brand": "Zeta"}]


async def test_links_and_attributes(learn, site):
    def page(n):
        return f"""<base href="/media/"><h1>Film {n}</h1><img class=poster src="p{n}.png">
        <time datetime="2026-0{n}-01">Recently</time><a class=studio href="../studio/{n}">Studio</a>"""

    example = {"poster": "/media/p1.png", "date": "2026-01-01", "studio": site.url("/studio/1")}
    assert records(await learn(page(1), example, page(2))) == [
        {"poster": site.url("/media/p2.png"), "date": "2026-02-01", "studio": site.url("/studio/2")}
    ]


@pytest.mark.parametrize(
    "markup",
    [
        lambda tags: f"<ul class=tags>{''.join(f'<li>{t}' for t in tags)}</ul><ul><li>Help</ul>",
        lambda tags: f"<p>Tags: {', '.join(tags)}</p><p>Thanks, and goodbye</p>",
        lambda tags: (
            "<h2>Tags</h2>"
            + "".join(f"<ul><li>{t}</ul>" for t in tags)
            + "<h2>More</h2><ul><li>Help</ul>"
        ),
    ],
)
async def test_a_list_valued_field_keeps_its_own_length(learn, markup):
    first, second = ["red", "round"], ["tall", "very thin", "green", "new"]
    result = await learn(
        f"<h1>Pan</h1>{markup(first)}",
        {"name": "Pan", "tags": first},
        f"<h1>Pot</h1>{markup(second)}",
    )
    assert records(result) == [{"name": "Pot", "tags": second}]


def as_linked_data(name, number, maker):
    graph = [
        {"@type": "Product", "name": name, "sku": number, "brand": {"@id": "#b"}},
        {"@type": "Brand", "@id": "#b", "name": maker.replace("&", "&amp;")},
    ]
    return f'<script type="application/ld+json">{json.dumps({"@graph": graph})}</script>'


def as_microdata(name, number, maker):
    return f"""<div itemscope itemtype="https://schema.org/Product">
    <div itemprop=brand itemscope><meta itemprop=name content="{maker}"></div>
    <meta itemprop=name content="{name}"><meta itemprop=sku content="{number}"></div>"""


def state(name, number, maker):
    return json.dumps({"items": {f"Item:{number}": {"name": name, "id": number, "by": maker}}})


@pytest.mark.parametrize(
    "embed",
    [
        as_linked_data,
        as_microdata,
        lambda *v: f'<script id="state" type="application/json">{state(*v)}</script>',
        lambda *v: f"<script>window.STATE = {state(*v)}; void 0</script>",
        lambda *v: f"<script>var s = JSON.parse({json.dumps(state(*v))})</script>",
        lambda *v: f"<div data-page='{state(*v)}'></div>",
        lambda *v: "<script>var s = {{name: '{}', id: '{}', by: '{}'}}</script>".format(*v),
    ],
)
async def test_data_that_is_in_the_page_but_not_shown_keeps_every_digit(learn, embed):
    first, second = ("Pan", 1234567890123456789, "Acme"), ("Pot", 9223372036854775807, "B & Q")
    names = ("name", "id", "maker")
    result = await learn(embed(*first), dict(zip(names, first, strict=True)), embed(*second))
    assert records(result) == [dict(zip(names, second, strict=True))]


async def test_text_is_taken_as_the_user_saw_it(learn):
    def page(name, maker):
        return f"""<h1>{name}<a class=headerlink>¶</a></h1>
        <p class=maker style="text-transform: uppercase">{maker}</p>
        <p class=size>Large<span hidden> (best seller)</span> model</p>"""

    example = {"name": "Cook's pan", "maker": "ACME", "size": "Large model"}
    result = await learn(page("Cook’s pan", "Acme"), example, page("鍋 🍲", "Borg"))
    assert records(result) == [{"name": "鍋 🍲", "maker": "BORG", "size": "Large model"}]


async def test_values_and_names_that_look_like_code_stay_text(learn):
    nasty = "\"]'); DROP TABLE members; -- ${alert(1)} `\\"
    result = await learn(
        f"<h1>{nasty}</h1><p class='a\"b:c'>one two</p>",
        {nasty: nasty, "__proto__": "one two"},
        "<h1>Other &lt;b&gt;</h1><p class='a\"b:c'>three</p>",
    )
    assert records(result) == [{nasty: "Other <b>", "__proto__": "three"}]


async def test_a_field_that_no_example_shows_is_null_and_named(learn):
    result = await learn(
        product("Blue kettle", "$24.50"), KETTLE, product("Pot", "$3"), fields=["name", "colour"]
    )
    assert records(result) == [{"name": "Pot", "colour": None}]
    assert "`colour`" in result.note


async def test_values_have_the_types_of_the_schema(engine, shop):
    await engine.call(
        shop.request("/item/1", examples=[{"name": "Blue kettle", "price": "$24.50"}])
    )
    schema = {"properties": {"price": {"anyOf": [{"$ref": "#/$defs/n"}, {"type": "null"}]}}}
    schema["$defs"] = {"n": {"type": "number"}}
    assert records(await engine.call(shop.request("/item/2", schema=schema))) == [{"price": 1089}]


async def test_a_value_that_breaks_the_schema_is_not_returned(taught, shop):
    schema = {
        "properties": {"name": {"type": "string"}, "price": {"type": "number", "maximum": 99}}
    }
    result = await taught.call(shop.request("/item/2", schema=schema))
    assert records(result) == [{"name": "Desk lamp", "price": None}]
    assert "maximum" in result.note
    result = await taught.call(shop.request("/item/2", schema=schema | {"required": ["price"]}))
    assert (result.status, result.data) == ("fail", None)


@pytest.mark.parametrize(("yes", "no"), [("Yes", "No"), ("Ja", "Nein"), ("是", "否")])
async def test_a_boolean_is_read_from_its_cell_and_not_from_the_menu(learn, yes, no):
    def page(name, word):
        menu = "<nav><button aria-expanded=true data-live=true>Menu</button></nav>"
        return f"{menu}<h1>{name}</h1><dl><dt>Cordless<dd>{word}<dt>Power<dd>9 W</dl>"

    result = await learn(page("Drill", yes), {"name": "Drill", "cordless": True}, page("Saw", no))
    assert records(result) == [{"name": "Saw", "cordless": False}]


async def test_chance_matches_of_a_small_number_do_not_outvote_its_cell(learn):
    def page(name, doors):
        tips = "".join(f"<section><h3>Tip {n}</h3><p>Wait 2 minutes.</section>" for n in "ABC")
        return f"<h1>{name}</h1><span>Step 2</span><dl><dt>Doors<dd>{doors}</dl>{tips}"

    result = await learn(page("Coupe", 2), {"name": "Coupe", "doors": 2}, page("Estate", 5))
    assert records(result) == [{"name": "Estate", "doors": 5}]


async def test_a_links_text_is_not_returned_as_its_address(learn):
    def page(name):
        return f"<h1>Release</h1><p>File: <a class=file href='{name}'>{name}</a>"

    result = await learn(page("one.zip"), {"file": "one.zip"}, page("two.zip"))
    assert records(result) == [{"file": "two.zip"}]


async def test_a_byline_keeps_all_its_authors(learn):
    def page(title, *names):
        links = " and ".join(f"<a rel=author href=/people/{len(n)}>{n}</a>" for n in names)
        return f"<h1>{title}</h1><p class=byline>By {links}</p>"

    example = {"title": "Floods", "author": "Ida Berg"}
    result = await learn(page(*example.values()), example, page("Drought", "Omar Aziz", "Lu Chen"))
    assert records(result) == [{"title": "Drought", "author": "Omar Aziz and Lu Chen"}]


async def test_a_list_in_groups_is_read_without_its_headings(learn):
    def page(title, **groups):
        lists = (
            f"<h4>{h}</h4><ul>{''.join(f'<li>{i}' for i in g)}</ul>" for h, g in groups.items()
        )
        return f"<h1>{title}</h1><div class=parts>{''.join(lists)}</div>"

    result = await learn(
        page("Shelf", Wood=["2 boards", "4 battens"], Metal=["8 screws"]),
        {"title": "Shelf", "parts": ["2 boards", "4 battens", "8 screws"]},
        page("Box", Sides=["4 panels"], Lid=["1 plank", "2 hinges"], Finish=["1 tin of wax"]),
    )
    assert records(result)[0]["parts"] == ["4 panels", "1 plank", "2 hinges", "1 tin of wax"]
