"""A list is whole, or says that it is not."""

import json

import pytest
from loopback import Response
from siblings import codes, page, taught

pytestmark = pytest.mark.headless_shell


PLANTS = [f"{colour} {plant}" for plant in ("sage", "mint", "iris", "flax") for colour in ("Red", "Blue", "Wild", "Dwarf", "Giant")]  # fmt: skip
ICON = "<svg width=14 height=14><circle r=6 cx=7 cy=7 /></svg>"


def record(n):
    return {"name": PLANTS[n], "price": n + 3}


def card(n, extra=""):
    return f"<li class=plant><a class=name href=/plant/{n}>{PLANTS[n]}</a> <b class=price>£{n + 3}</b>{extra}</li>"


def cards(numbers, before="", after=""):
    return f"<ul class=plants>{before}{''.join(map(card, numbers))}{after}</ul>"


def lesson(browser, site):
    return taught(browser, site, page("<h1>Herbs</h1>" + cards(range(5))), record(0), record(1))


def summary(answer):
    return answer.records, answer.complete, answer.total, codes(answer)


LEAD = f"<div class=lead><h2><a href=/plant/5>{PLANTS[5]}</a></h2><i class=lead-price>£8</i></div>"
SALE = f"<li class=plant><a class=name href=/plant/8>{PLANTS[8]}</a> <b class=sale-price>£11</b>"
GROUP = "<li class=set><a href=/plant/40>One</a> <a href=/plant/41>Two</a>"
OFFER = card(10).replace("/plant/10", "/offers/spring/all")
ROWS = range(6, 9)
# A sibling's markup; the numbers of its records; complete; total; the doubts' codes.
SIBLINGS = {
    "plain": (cards(ROWS), ROWS, True, None, []),
    "lead story": (LEAD + cards(ROWS), range(5, 9), True, None, []),
    "value in other markup": (cards([6, 7], after=SALE), ROWS, True, None, []),
    "unreadable rows": (cards(ROWS, after=GROUP), ROWS, False, None, ["unread_rows"]),
    "related items": (
        cards(ROWS) + "<h2>Similar plants</h2>" + cards([1, 2]),
        ROWS,
        True,
        None,
        [],
    ),
    "advert": (cards(ROWS, before=card(1, "<small>Sponsored</small>")), ROWS, True, None, []),
    "unknown section": (
        cards(ROWS) + "<h2>Next spring</h2>" + cards([9]),
        range(6, 10),
        True,
        None,
        ["other_section"],
    ),
    "counted section": (
        "<p>3 results</p>" + cards(ROWS) + "<h2>Nearby</h2>" + cards([9]),
        ROWS,
        True,
        3,
        [],
    ),
    "a heading among the rows": (
        cards(ROWS, after="<li><h3>Similar plants</h3>" + card(1)),
        ROWS,
        True,
        None,
        [],
    ),
    "promotion": (
        cards(range(6, 10), after=OFFER.replace("class=plant", "class='plant wide'")),
        range(6, 11),
        True,
        None,
        ["odd_rows"],
    ),
    "uncounted promotion": (
        "<p>4 results</p>" + cards(range(6, 10), after=OFFER),
        range(6, 10),
        True,
        4,
        [],
    ),
    "total": ("<p>3 results</p>" + cards(ROWS), ROWS, True, 3, []),
    "larger total": ("<p>14 results</p>" + cards(ROWS), ROWS, False, 14, ["total_differs"]),
    "first page": (
        "<p>1-3 of 14</p>" + cards(ROWS) + "<a href=?page=2>Next</a>",
        ROWS,
        False,
        14,
        [],
    ),
    "gate": (cards(ROWS) + "<a href=/in>Sign in to see the rest</a>", ROWS, False, None, ["gated"]),
    "offer": (cards(ROWS) + "<p>A taste. <a href=/plans>Go Pro</a>", ROWS, False, None, ["gated"]),
    "a divider": (cards(ROWS, after="<li>Similar plants" + card(1)), ROWS, True, None, []),
    "counted rows in rows": (
        "<p>4 results</p>" + cards([6, 7], after=card(8, cards([9]))),
        range(6, 10),
        True,
        4,
        [],
    ),
    "counts of other things": (
        "<p>25 items per page</p>" + cards(ROWS) + "<p>Rated 4 of 5 stars",
        ROWS,
        True,
        None,
        [],
    ),
}


async def test_everything_around_a_list_is_explained(shared_browser, site):
    async with lesson(shared_browser, site) as reader:
        got = {
            name: summary(await reader.read(page(f"<h1>Herbs</h1>{markup}")))
            for name, (markup, *_) in SIBLINGS.items()
        }
    assert got == {
        name: ([record(n) for n in numbers], *rest)
        for name, (_, numbers, *rest) in SIBLINGS.items()
    }


async def test_a_list_of_only_related_items_or_a_notice_has_no_records(shared_browser, site):
    notice = "<ul class=plants><li class='plant alert'><span class=name>Back at</span> <b class=price>9</b>"
    async with lesson(shared_browser, site) as reader:
        assert (
            await reader.read(page("<h1>Moss</h1><h2>Recommended</h2>" + cards(ROWS)))
            == "no_results"
        )
        assert await reader.read(page(f"<h1>Moss</h1>{notice}")) == "no_results"


def drawn(controls, script):
    """Three pages of five rows, which `draw(n)` puts on the page and `add(n)` appends."""
    pages = json.dumps(["".join(map(card, range(at, at + 5))) for at in (5, 10, 15)])
    code = f"""const pages = {pages}, list = document.querySelector('.plants'); let at = 0;
      const draw = (n) => list.innerHTML = pages[at = n], add = (n) => list.innerHTML += pages[at = n];"""
    return page(f"<h1>Herbs</h1>{cards(range(5, 10))}{controls}<script>{code}{script}</script>")


PAGERS = {
    "icons": drawn(
        f"<div><button id=a disabled>{ICON}</button><button id=b>{ICON}</button></div>",
        "b.onclick = () => { draw(at + 1); a.disabled = false; b.disabled = at == 2 }",
    ),
    "drop-down": drawn(
        "<label>Page <select id=s><option>1<option>2<option>3</select></label>",
        "s.onchange = () => draw(s.selectedIndex)",
    ),
    "unknown words": drawn(
        "<button id=b>Keep digging</button>",
        "b.onclick = () => { add(at + 1); b.hidden = at == 2 }",
    ),
    "plain text": drawn(
        "<div id=b style=cursor:pointer>Dig on</div>",
        "b.onclick = () => { add(at + 1); b.hidden = at == 2 }",
    ),
}


@pytest.mark.parametrize("kind", PAGERS)
async def test_an_unnamed_pager_is_followed_or_reported(shared_browser, site, kind):
    async with lesson(shared_browser, site) as reader:
        first, whole = await reader.read(PAGERS[kind]), await reader.read(PAGERS[kind], limit=99)
    assert summary(first) == ([record(n) for n in range(5, 10)], False, None, [])
    assert summary(whole) == ([record(n) for n in range(5, 20)], True, None, [])


async def test_a_button_that_brings_nothing_is_tried_once(shared_browser, site):
    html = drawn("<button id=b>Ring the bell</button>", "b.onclick = () => fetch('/rung')")
    async with lesson(shared_browser, site) as reader:
        limits = (None, 99, 99, None)
        assert [(await reader.read(html, n)).complete for n in limits] == [False, True, True, True]
    assert [request.path for request in site.requests].count("/rung") == 1


async def test_rows_folded_in_the_middle_come_in_order(shared_browser, site):
    fold = (
        "<li><button onclick='this.parentNode.outerHTML = pages[1]'>5 hidden plants</button></li>"
    )
    html = drawn("", f"list.innerHTML = pages[0] + {json.dumps(fold)} + pages[2]")
    async with lesson(shared_browser, site) as reader:
        answer = await reader.read(html, limit=99)
    assert summary(answer) == ([record(n) for n in range(5, 20)], True, None, [])


async def test_rows_folded_above_the_first_come_in_order(shared_browser, site):
    fold = "list.innerHTML = pages[1]; b.onclick = () => { list.innerHTML = pages[0] + pages[1]; b.hidden = true }"
    html = drawn("", fold).replace("<ul", "<button id=b>Show earlier plants</button><ul")
    async with lesson(shared_browser, site) as reader:
        await reader.read(html)
        answer = await reader.read(html, limit=99)
    assert summary(answer) == ([record(n) for n in range(5, 15)], True, None, [])


@pytest.mark.parametrize("cursor", ["tot=14", "before=xKq"])
async def test_a_link_that_passes_on_a_cursor_is_a_pager(shared_browser, site, cursor):
    site[f"/stock/2?{cursor}"] = page(cards(range(15, 18)))
    async with lesson(shared_browser, site) as reader:
        answer = await reader.read(
            page(cards(range(10, 15)) + f"<a href=?{cursor}>Vroeger</a>"), 99
        )
    assert summary(answer) == ([record(n) for n in range(10, 18)], True, None, [])


async def test_the_word_that_counted_the_taught_rows_counts_others(shared_browser, site):
    first = page("<h1>Herbs</h1><p>5 soorten</p>" + cards(range(5)))
    async with taught(shared_browser, site, first, record(0), record(1)) as reader:
        answer = await reader.read(page("<h1>Herbs</h1><p>30 soorten</p>" + cards(ROWS)))
    assert summary(answer)[1:] == (False, 30, ["total_differs"])


async def test_a_list_that_scrolls_is_not_called_complete(shared_browser, site):
    grow = "onscroll = () => at < 2 && innerHeight + scrollY > document.body.scrollHeight - 99 && add(at + 1)"
    html = drawn("<style>.plant{height:400px}</style>", grow)
    async with taught(shared_browser, site, html, record(5), record(6)) as reader:
        assert not (await reader.read_path("/stock/1")).complete
        assert summary(await reader.read_path("/stock/1", 99))[1:] == (True, None, [])


def table(rows, before="", last=""):
    cells = "".join(f"<tr><td>{PLANTS[n]}<td>£{n + 3}" for n in rows)
    return page(f"{before}<table><thead><tr><th>Plant<th>Price<tbody>{cells}{last}</table>")


async def test_repeated_headers_and_sums_are_no_records(shared_browser, site):
    lasts = [
        "<tr><th>Plant<th>Price",
        "<tr><td>Plant<td>Price",
        "<tr><td>Subtotal for herbs<td>£99",
        "<tr><td><b>Kent total</b><td>£99",
        "<tr class=sum><td>Total for March<td>£99",
    ]
    async with taught(shared_browser, site, table(range(4)), record(0), record(1)) as reader:
        for last in lasts:
            answer = await reader.read(table(ROWS, last=last))
            assert summary(answer) == ([record(n) for n in ROWS], True, None, []), last
        answer = await reader.read(table(ROWS, last="<tr><td>Total Eclipse<td>£9"))
    assert answer.records[-1] == {"name": "Total Eclipse", "price": 9}


async def test_rows_in_another_body_of_the_table_are_read(shared_browser, site):
    def board(pinned, rows):
        bodies = (
            "<tbody>" + "".join(f"<tr class={kind}><td>{PLANTS[n]}<td>£{n + 3}" for n in own)
            for kind, own in (("top", pinned), ("usual", rows))
            if own
        )
        return page(f"<table><thead><tr><th>Plant<th>Price{''.join(bodies)}</table>")

    async with taught(shared_browser, site, board([], range(4)), record(0), record(1)) as reader:
        answer = await reader.read(board([4, 5], ROWS))
    assert summary(answer) == ([record(n) for n in range(4, 9)], True, None, [])


async def test_numbers_in_the_last_row_post_a_form(shared_browser, site):
    def grid(request):
        at = int(request.body.partition(b"=")[2] or 1)
        links = "".join(
            f"<td>{n}" if n == at else f"<td><a href='javascript:f.to.value={n};f.submit()'>{n}</a>"
            for n in (1, 2, 3)
        )
        form = "<form id=f method=post><input type=hidden name=to></form>"
        return table(
            range(at * 4 - 4, at * 4), form, f"<tr><td colspan=2><table><tr>{links}</table>"
        )

    async with taught(shared_browser, site, grid, record(0), record(1)) as reader:
        answer = await reader.read_path("/stock/1", 99)
    assert summary(answer) == ([record(n) for n in range(12)], True, None, [])


@pytest.mark.parametrize("is_counted", [True, False])
async def test_equal_rows_on_two_pages_are_kept_if_the_count_says_so(
    shared_browser, site, is_counted
):
    count, sums = "<p>8 entries</p>" * is_counted, "<tr><td>Total<td>£99"
    site["/stock/2?page=2"] = table([3, 4, 5, 6], count, sums)
    async with taught(shared_browser, site, table(range(4)), record(0), record(1)) as reader:
        answer = await reader.read(table(range(4), count + "<a rel=next href=?page=2>Next</a>"), 99)
    if is_counted:
        assert summary(answer) == ([record(n) for n in (0, 1, 2, 3, 3, 4, 5, 6)], True, 8, [])
    else:
        assert summary(answer) == ([record(n) for n in range(7)], False, None, ["repeated_rows"])


async def test_a_json_reply_gives_the_stated_total(shared_browser, site):
    reply = {"totalHits": 40, "hits": [record(n) for n in range(6)]}
    site["/hits"] = Response(json.dumps(reply), headers={"Content-Type": "application/json"})
    script = """fetch('/hits').then((r) => r.json()).then((r) => { n.append(`${r.totalHits} results`);
      o.innerHTML = r.hits.map((h) => `<li><b>${h.name}</b> <i>${h.price}</i>`).join('') })"""
    html = page(f"<p id=n></p><ul id=o></ul><a href=?page=2>Next</a><script>{script}</script>")
    async with taught(shared_browser, site, html, record(0), record(1)) as reader:
        assert summary(await reader.read_path("/stock/1")) == (reply["hits"], False, 40, [])
        assert (reader.recipe.route, reader.renders) == ("json", 0)
