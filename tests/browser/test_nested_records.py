"""Objects and lists of objects in a record, by examples, by a schema and by `into`."""

import json
from dataclasses import dataclass, field

import pytest
from loopback import Response, records

pytestmark = pytest.mark.headless_shell


NAMES = ["Oak desk", "Elm stool", "Ash shelf", "Yew bench", "Fir chest", "Teak frame"]
PEOPLE = ["Marta Quill", "Jon Abara", "Li Fen", "Osei Boateng", "Ida Strand", "Pavel Novak"]
SAYINGS = [
    "Solid, and it came a day early.",
    "The drawer sticks when it rains.",
    "Just what the hallway needed.",
    "Darker than in the picture.",
    "My second one, and as good as the first.",
    "One screw was missing from the bag.",
]
TEXT, NUMBER = {"type": "string"}, {"type": "number"}


def shaped(**properties):
    return {"type": "object", "properties": properties}


def list_of(**properties):
    return {"type": "array", "items": shaped(**properties)}


def page(body):
    menu = "<header class=top><nav class=menu><a href=/>Start</a></nav></header>"
    return f"<!doctype html><html lang=en><title>Fernhill</title>{menu}<main class=page>{body}</main><footer class=end>Since 1962</footer>"


def item(n, count):
    reviews = [
        {
            "author": PEOPLE[(n + at) % 6],
            "stars": 1 + (n + 2 * at) % 5,
            "text": SAYINGS[(2 * n + at) % 6],
        }
        for at in range(count)
    ]
    seller = {"name": ["Hale & Sons", "Birchworks"][n % 2], "city": ["Leeds", "Tartu"][n % 2]}
    return {"name": NAMES[n], "seller": seller, "reviews": reviews}


def item_page(record, row="review", more=""):
    rows = "".join(
        f"<div class={row}><b class=author>{r['author']}</b> <span class=stars>{r['stars']} stars</span><p class=text>{r['text']}</p></div>"
        for r in record["reviews"]
    )
    seller = "<dl class=facts><dt>Seller<dd class=seller>{name}<dt>City<dd class=city>{city}</dl>".format_map(
        record["seller"]
    )
    section = f"<section class={row}s><h2>Reviews</h2>{rows or '<p>Nobody has written one yet.</p>'}{more}</section>"
    return page(f"<h1>{record['name']}</h1>{seller}{section}")


@pytest.fixture
def items(site):
    all_items = [item(n, count) for n, count in enumerate([3, 1, 0, 5])]
    for n, record in enumerate(all_items):
        site[f"/item/{n}"] = item_page(record)
    return all_items


def doubts(result):
    return [(doubt["code"], doubt.get("field")) for doubt in result.doubts]


@pytest.mark.parametrize(("taught", "given"), [(0, 3), (0, 2), (1, 1), (3, 1)])
async def test_one_example_teaches_an_object_and_a_list_of_any_length(
    engine, site, items, taught, given
):
    example = items[taught] | {"reviews": items[taught]["reviews"][:given]}
    assert records(await engine.call(site.request(f"/item/{taught}", examples=[example]))) == [
        items[taught]
    ]
    for n, record in enumerate(items):
        result = await engine.call(site.request(f"/item/{n}"))
        assert (records(result), result.doubts, result.complete) == ([record], [], True)
        assert result.served_by == "member"
    (member,) = [
        m for m in (await engine.command("member_list"))["members"] if m["origin"] == "learned"
    ]
    assert (member["fields"], member["route"], member["version"]) == (
        ["name", "seller", "reviews"],
        "fetch",
        1,
    )


async def test_a_schema_alone_finds_them(engine, site, items):
    schema = shaped(
        name=TEXT,
        seller=shaped(name=TEXT, city=TEXT),
        reviews=list_of(author=TEXT, stars=NUMBER, text=TEXT),
    )
    for n, record in enumerate(items):
        result = await engine.call(site.request(f"/item/{n}", schema=schema))
        assert (records(result), doubts(result)) == ([record], [("guessed", None)])


@dataclass
class Review:
    author: str
    mood: str = "unknown"


@dataclass
class Item:
    name: str
    reviews: list[Review] = field(default_factory=list)


async def test_a_request_takes_a_part_of_the_shape_as_its_own_type(engine, site, items):
    example = items[0] | {"reviews": [r | {"mood": None} for r in items[0]["reviews"]]}
    records(await engine.call(site.request("/item/0", examples=[example])))
    result = await engine.call(site.request("/item/1"), into=Item)
    assert (result.records, result.served_by) == ([Item(NAMES[1], [Review(PEOPLE[1])])], "member")
    assert doubts(result) == [("untaught", "reviews.mood")]
    assert records(await engine.call(site.request("/item/2", fields=["seller"]))) == [
        {"seller": items[2]["seller"]}
    ]


async def test_evidence_and_the_schema_reach_every_value(engine, site, items):
    records(await engine.call(site.request("/item/0", examples=[items[0]])))
    schema = shaped(name=TEXT, reviews=list_of(author=TEXT, stars=NUMBER | {"minimum": 2}))
    result = await engine.call(site.request("/item/3", schema=schema, explain=True))
    assert [r["stars"] for r in result.records[0]["reviews"]] == [4, None, 3, 5, 2]
    assert doubts(result) == [("schema", "reviews.1.stars")]
    evidence = result.evidence[0]
    assert evidence["reviews.1.stars"]["confidence"] == 0
    assert evidence["reviews.4.author"]["confidence"] > 0.8
    assert "review" in evidence["reviews"]["source"]

    schema["properties"]["reviews"]["items"]["required"] = ["stars"]
    result = await engine.call(site.request("/item/3", schema=schema, explain=True))
    assert [r["stars"] for r in result.records[0]["reviews"]] == [4, 3, 5, 2]
    assert (doubts(result), result.complete) == ([("rows_left_out", "reviews")], False)
    assert result.evidence[0]["reviews.1.stars"]["confidence"] > 0.8


@pytest.mark.parametrize(
    ("more", "code"),
    [
        ("<p>Showing 3 of 12 reviews</p>", "total_differs"),
        ("<button>Show all reviews</button>", "cut_off"),
    ],
)
async def test_an_inner_list_that_goes_on_says_so(engine, site, items, more, code):
    records(await engine.call(site.request("/item/0", examples=[items[0]])))
    site["/item/4"] = item_page(item(4, 3), more=more)
    result = await engine.call(site.request("/item/4"))
    assert (records(result), result.complete) == ([item(4, 3)], False)
    assert (code, "reviews") in doubts(result)


@pytest.mark.parametrize("stale", [False, True])
async def test_an_inner_list_in_new_markup_is_repaired_and_not_taken_for_empty(
    engine, site, items, stale
):
    records(await engine.call(site.request("/item/0", examples=[items[0]])))
    assert records(await engine.call(site.request("/item/2"))) == [items[2]]
    if stale:
        items[0]["reviews"] = item(4, 3)["reviews"]
    for n, record in enumerate(items):
        site[f"/item/{n}"] = (
            item_page(record, "opinion").replace("<div", "<article").replace("</div", "</article")
        )
    result = await engine.call(site.request("/item/1"))
    assert (records(result), result.served_by) == ([items[1]], "repair")
    assert records(await engine.call(site.request("/item/3"))) == [items[3]]


async def test_rows_in_unknown_markup_are_null_with_a_doubt(engine, site, items):
    records(await engine.call(site.request("/item/0", examples=[items[0]])))
    other = "<ul><li><i>Ida</i> says fine</li><li><i>Jon</i> says wobbly</li></ul>"
    site["/item/4"] = item_page(item(4, 0)).replace("<p>Nobody has written one yet.</p>", other)
    result = await engine.call(site.request("/item/4"))
    assert (records(result)[0]["reviews"], doubts(result)) == (None, [("unread_rows", "reviews")])


def ranges(start):
    return [
        {
            "name": NAMES[n],
            "price": 100 + 7 * n,
            "tags": ["sale", "new", "oiled"][: (n + 2) % 4],
            "variants": [
                {"size": size, "price": 110 + 7 * n + at}
                for at, size in enumerate(["Small", "Medium", "Large"][: (n + 2) % 4])
            ],
        }
        for n in [(start + at) % 6 for at in range(4)]
    ]


def ranges_page(rows):
    def card(r):
        tags = "".join(f"<a class=tag href=/tag/{tag}>{tag}</a> " for tag in r["tags"])
        variants = "".join(
            f"<li class=variant><span class=size>{v['size']}</span> <span class=price>£{v['price']}</span></li>"
            for v in r["variants"]
        )
        return f"<div class=card><h2>{r['name']}</h2><span class=price>£{r['price']}</span><div class=tags>{tags}</div><ul class=variants>{variants}</ul></div>"

    return page(f"<h1>Ranges</h1><div class=grid>{''.join(map(card, rows))}</div>")


async def test_each_row_of_a_list_has_lists_of_its_own(learn):
    result = await learn(ranges_page(ranges(0)), ranges(0)[:2], ranges_page(ranges(2)))
    assert (records(result), result.doubts) == (ranges(2), [])
    assert ranges(2)[0]["variants"] == ranges(2)[0]["tags"] == []


async def test_a_schema_alone_finds_the_lists_in_rows(engine, site):
    site["/all"] = ranges_page(ranges(0))
    schema = shaped(name=TEXT, variants=list_of(size=TEXT, price=NUMBER))
    result = await engine.call(site.request("/all", schema=schema, many=True))
    assert records(result) == [{"name": r["name"], "variants": r["variants"]} for r in ranges(0)]


async def test_a_row_without_its_own_value_does_not_take_an_inner_one(learn):
    second = ranges_page(ranges(0)).replace("<span class=price>£107</span>", "")
    result = await learn(ranges_page(ranges(0)), ranges(0)[:2], second)
    assert [row["price"] for row in records(result)] == [100, None, 114, 121]


def thread(n):
    def post(at, replies):
        return {
            "author": PEOPLE[(n + at) % 6],
            "text": f"{SAYINGS[at % 6]} Part {n}{at}.",
        } | replies

    first = post(1, {"replies": [post(2, {}), post(3, {})]})
    comments = [first, post(4, {"replies": []}), post(5, {"replies": [post(6, {})]})]
    return {"title": f"About the {NAMES[n]}", "comments": comments[n:] + comments[:n]}


def thread_page(record):
    def comment(c):
        replies = "".join(map(comment, c.get("replies", ())))
        return f"<div class=comment><b class=author>{c['author']}</b><p class=text>{c['text']}</p><div class=children>{replies}</div></div>"

    return page(
        f"<h1>{record['title']}</h1><div id=talk>{''.join(map(comment, record['comments']))}</div>"
    )


async def test_replies_in_the_markup_of_their_comments(learn):
    result = await learn(thread_page(thread(0)), thread(0), thread_page(thread(1)))
    assert (records(result), result.doubts) == ([thread(1)], [])


async def test_the_opening_post_is_no_reply(learn):
    def topic(n, count):
        replies = [
            {"author": PEOPLE[n + at], "text": SAYINGS[n + at]} for at in range(1, count + 1)
        ]
        return {"title": NAMES[n], "author": PEOPLE[n], "text": SAYINGS[n], "replies": replies}

    def shown(t):
        posts = (
            f"<div class=post><b class=by>{p['author']}</b><p class=body>{p['text']}</p></div>"
            for p in (t, *t["replies"])
        )
        return page(f"<h1>{t['title']}</h1><div class=posts>{''.join(posts)}</div>")

    assert records(await learn(shown(topic(0, 2)), topic(0, 2), shown(topic(1, 4)))) == [
        topic(1, 4)
    ]


async def test_another_example_page_teaches_the_list_that_the_first_lacks(engine, site, items):
    pages = [{"url": site.url(f"/item/{n}"), "examples": [items[n]]} for n in (2, 0)]
    assert records(await engine.call(site.request("/item/2", example_pages=pages))) == [items[2]]
    assert records(await engine.call(site.request("/item/3"))) == [items[3]]


async def test_the_json_route_gives_the_same_shape(engine, site):
    rows = [
        item(n, n % 3)
        | {"listed": f"2026-03-{14 + n}", "price": {"amount": 20.5 + n, "currency": "EUR"}}
        for n in (1, 2, 3, 4)
    ]
    site["/api"] = lambda _: Response(
        json.dumps({"rows": rows}), headers={"Content-Type": "application/json"}
    )
    site["/all"] = page(
        """<h1>All</h1><div id=grid></div><script>fetch("/api").then(r => r.json()).then(({rows}) => grid.innerHTML = rows.map(r =>
        `<div class=card><h2>${r.name}</h2><i class=seller>${r.seller.name}</i> <i class=city>${r.seller.city}</i> <b class=price>€${r.price.amount.toFixed(2)}</b>
        <p class=listed>${r.listed.split("-").reverse().join("/")}</p><ul>${r.reviews.map(v =>
        `<li class=review><b class=author>${v.author}</b> <span class=stars>${v.stars}</span><p class=text>${v.text}</p></li>`).join("")}</ul></div>`).join(""))</script>"""
    )
    assert records(await engine.call(site.request("/all", examples=rows[:2]))) == rows
    rows[0]["reviews"] = item(2, 2)["reviews"]
    visits = len(site.visits("/all"))
    result = await engine.call(site.request("/all", explain=True))
    assert (records(result), len(site.visits("/all"))) == (rows, visits)
    assert "JSON reply" in result.evidence[0]["reviews.1.text"]["source"]


async def test_an_export_keeps_the_shape_and_no_values(engine, site, items, tmp_path):
    member = (await engine.call(site.request("/item/0", examples=[items[0]]))).member
    await engine.command("member_export", id=member, path=tmp_path / "out")
    assert PEOPLE[0] not in (tmp_path / "out" / "recipe.json").read_text()
    await engine.command("member_remove", id=member)
    await engine.command("member_import", path=tmp_path / "out")
    assert records(await engine.call(site.request("/item/3"))) == [items[3]]


@pytest.mark.parametrize(
    ("request_keys", "place"),
    [
        ({"schema": shaped(a=list_of(b=shaped(c=list_of(d=shaped(e=TEXT)))))}, "`a.b.c.d`"),
        ({"schema": shaped(a=list_of(when=TEXT | {"format": "datum"}))}, "`a.when`"),
        ({"schema": shaped(a={"type": "array", "items": {"type": "array"}})}, "`a`"),
        ({"schema": shaped(a=shaped(b={"type": "object"}))}, "`a.b`"),
        ({"schema": shaped(again={"$ref": "#"})}, "`again.again.again.again`"),
        ({"examples": [{"a": {"b": {"c": {"d": {"e": 1}}}}}]}, "`a.b.c.d`"),
        ({"examples": [{"a": {"b": 1}}, {"a": "text"}]}, "`a`"),
    ],
)
async def test_a_shape_that_cannot_be_served_is_refused_by_its_place(
    engine, site, request_keys, place
):
    result = await engine.call(site.request("/item/0", **request_keys))
    assert (result.reason, site.requests) == ("invalid_request", [])
    assert place in result.error


async def test_labels_are_not_read_from_the_menu_that_offers_them(learn):
    def shown(name, labels):
        offered = "".join(
            f"<a class=item href=#><div class=label>{each}</div></a>"
            for each in ("food", "history", "maps", "travel")
        )
        own = (
            "".join(
                f"<a class=item href=/by/{each}><span class=label>{each}</span></a> "
                for each in labels
            )
            or "<i>None</i>"
        )
        return page(
            f"<h1>{name}</h1><div class=side><b>Labels</b><div class=choices style=display:none>{offered}</div><div class=own>{own}</div></div>"
        )

    example = {"name": NAMES[0], "labels": ["history", "maps"]}
    result = await learn(shown(*example.values()), example, shown(NAMES[1], []))
    assert (records(result), result.doubts) == ([{"name": NAMES[1], "labels": []}], [])
