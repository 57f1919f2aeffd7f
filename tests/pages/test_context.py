"""A value is read as the page means it, or is null with a doubt that says why."""

import pytest
from siblings import codes, page, taught

pytestmark = pytest.mark.headless_shell


STRUCK = "<style>.before{text-decoration:line-through}</style>"
SWITCH = "<style>.state .off,.state.gone .on{display:none}.state.gone .off{display:inline}</style>"
DECLARED = '<script type=application/ld+json>{"@type":"Product","offers":{"price":"%s"}}</script>'
DRAWN = "<style>.down::before{content:'-'}</style>"
STORY = "The fern likes shade. It spreads slowly, and needs no feeding at all."


def span(text):
    return f"<p><span class=value>{text}</span></p>"


def row(*cells):
    rest = "".join(f"<td>{cell}" for cell in cells[1:])
    return f"<table><tr><th>{cells[0]}{rest}<tr><th>Soil<td>Loam</table>"


def tiles(*pairs):
    return "".join(
        f"<div class=tile><b>{figure}</b><i>{words}</i></div>" for figure, words in pairs
    )


def facts(*items):
    return "<ul class=facts>" + "".join(f"<li>{item}" for item in items) + "</ul>"


def icons(**counts):
    items = (f"<span><i class='icon {name}'></i> {n}</span> " for name, n in counts.items())
    return f"<div class=facts>{''.join(items)}</div>"


def rates(one, other, hidden):
    return f"<style>.{hidden}{{display:none}}</style><p>Now: <b class=a>£{one}</b><b class=b>£{other}</b>"


def state(name):
    return f"{SWITCH}<p class='state {name}'><b class=on>Ready</b><b class=off>Gone</b></p>"


def related(own):
    cards = "".join(
        f"<div class=card><a href=/p/{n}>Pot {n}</a>{span('Ready')}</div>" for n in "78"
    )
    return f"{own}<h2>You may also like</h2>{cards}"


# The taught markup and its value; then each sibling's markup, and its value or the doubt's code.
KINDS = {
    "amounts": (
        span("640"),
        640,
        [
            (span("(2,075)"), -2075),
            (span("3.4K"), 3400),
            (span("2万"), 20000),
            (span("1.5 million"), 1500000),
            (span("12,34,500"), 1234500),
            (span("2½"), 2.5),
            (span("715<sup><a href=#n>3</a></sup>"), 715),
            (span("from 90"), "other_measure"),
        ],
    ),
    "times": (span("25 min"), 25, [(span("2 h 5 min"), 125), (span("3 days"), "other_measure")]),
    "currency beside it": (
        "<p><i>£</i><b class=value>7.25</b>",
        7.25,
        [
            ("<p><i>£</i><b class=value>9.10</b>", 9.1),
            ("<p><i>€</i><b class=value>8.00</b>", "other_measure"),
        ],
    ),
    "unit in the next cell": (
        row("Height", "1.8", "m"),
        1.8,
        [(row("Height", "2.5", "m"), 2.5), (row("Height", "45", "cm"), "other_measure")],
    ),
    "a note on the table": (
        "<p>All figures in EUR</p>" + row("Sales", "310"),
        310,
        [
            ("<p>All figures in euros (audited)</p>" + row("Sales", "420"), 420),
            (row("Sales", "430") + "<p>Packed in 12 crates (€5 each)", 430),
            ("<p>Given in Mexican pesos</p>" + row("Sales", "435"), "other_measure"),
            ("<p>All figures in USD</p>" + row("Sales", "440"), "other_measure"),
            ("<p>All figures in thousands of EUR</p>" + row("Sales", "450"), "other_measure"),
            (f"<h2>Accounts (€m)</h2><div>{row('Sales', '460')}</div>", "other_measure"),
        ],
    ),
    "compass": (
        span("51.5° N"),
        51.5,
        [(span("48.2° N"), 48.2), (span("33.9° S"), "other_measure")],
    ),
    "a sign that a style sheet draws": (
        DRAWN + "<p><b class=value>2.4</b>",
        2.4,
        [(DRAWN + "<p><b class='value down'>1.7</b>", "other_measure")],
    ),
    "caption": (
        tiles(("£30", "Bare root"), ("4", "Years")),
        30,
        [
            (tiles(("£35", "Bare root"), ("2", "Years")), 35),
            (tiles(("£80", "Potted"), ("2", "Years")), "other_measure"),
        ],
    ),
    "loose words": (
        "<p>Due <b class=x>3 May</b>",
        "3 May",
        [
            ("<p>Due by <b class=x>9 June</b>", "9 June"),
            ("<p>Sent <b class=x>2 May</b>", "other_label"),
        ],
    ),
    "shown beside the hidden one": (
        "<p>Yours for <b class=x>£12</b>",
        12,
        [("<p>Yours for <b class=x hidden>£15</b><b class=y>£13</b>", 13)],
    ),
    "under a sibling's name": (
        row("Height", "1.8"),
        1.8,
        [
            (
                "<div><h3><a href=/stock/77>Tree fern</a></h3>" + row("Height", "4") + "</div>",
                "other_subject",
            )
        ],
    ),
    "under a table's title": (
        "<table><tr><th colspan=2>Lady<tr><th>Height<td>Low<tr><th>Soil<td>Loam</table>",
        "Low",
        [
            (
                "<table><tr><th colspan=2>Royal<tr><th>Height<td>Tall<tr><th>Soil<td>Peat</table>",
                "Tall",
            )
        ],
    ),
    "repeated in two tabs": (
        span("FN-20417"),
        "FN-20417",
        [(f"<div class=tab><a href=/help>Help</a>{span('FN-31288')}</div>" * 2, "FN-31288")],
    ),
    "named by an icon": (
        icons(bed=3, bath=2, car=1),
        2,
        [(icons(bed=5, bath=4, car=2), 4), (icons(bed=5, car=2), "moved")],
    ),
    "money": ("<p class=x>£28", 28, [("<p class=x>412", "other_measure")]),
    "a program's stand-in": (
        span("4 May 2021"),
        "4 May 2021",
        [(span("1 January 1970"), "placeholder")],
    ),
    "one of two rates": (
        rates(32, 19, "b"),
        32,
        [(rates(36, 22, "b"), 36), (rates(29, 16, "a"), 16)],
    ),
    "position": (
        facts("Hill Nursery", "Devon", "Hardy plant"),
        "Devon",
        [
            (facts("Vale Nursery", "Kent", "Hardy plant"), "Kent"),
            (facts("Vale Nursery", "Hardy plant"), "missing"),
        ],
    ),
    "sale": (
        DECLARED % "18.00" + "<p class=value>£18.00</p>",
        18,
        [
            (DECLARED % "24.00" + "<p class=value><del>£24.00</del> <ins>£15.00</ins></p>", 15),
            (STRUCK + "<p class=value><span class=before>£22.00</span> £12.00</p>", 12),
        ],
    ),
    "sale without names": (
        "<meta property=product:price:amount content=18.00><div class=x><b class=y>£18.00</b></div>",
        18,
        [
            (
                "<meta property=product:price:amount content=24.00><div class=x><s><b class=y>£24.00</b></s> <b class=y>£15.00</b></div>",
                15,
            )
        ],
    ),
    "switched by a style sheet": (state(""), "Ready", [(state("gone"), "Gone")]),
    "related items": (related(span("Ready")), "Ready", [(related(""), "other_subject")]),
    "shortened": (
        span("Soft shield"),
        "Soft shield",
        [
            (
                "<p><span class=value title='Japanese painted fern'>Japanese pa…</span>",
                "Japanese painted fern",
            ),
            (span("Japanese pa…"), "partial_text"),
        ],
    ),
    "prose in an article": (
        f"<article><h2>Care</h2><div class=x><p>{STORY}</p></div></article>",
        STORY,
        [
            (
                f"<article><h2>Care</h2><div class=x><p>{STORY[4:]}</p></div><div><a href=/a>Abbonati</a></div></article>",
                "partial_text",
            )
        ],
    ),
    "prose": (
        f"<div class=value><p>{STORY}</p></div>",
        STORY,
        [
            (
                "<div class=value><p>It is tall and it is green.</p><ul><li>Water it</ul></div>",
                "It is tall and it is green.\n\nWater it",
            ),
            (
                f"<div class=value><p>{STORY[4:]}</p></div><div>Subscribe to keep reading</div>",
                "partial_text",
            ),
            (
                f"<div class=value><p>{STORY[4:]}</p></div><p>For patrons. <a href=/join>Be one</a>",
                "partial_text",
            ),
            (
                f"<div class=value><p>{STORY[4:]}</p></div><form><input type=email><button>Sign up</button></form>",
                STORY[4:],
            ),
            (
                f"<div class=value><p>{STORY[4:]}</p></div><p><a href=/login>Log in</a> to comment",
                STORY[4:],
            ),
            (
                f"<div class=value><p>{STORY[4:]}</p></div><button>Show the whole text</button>",
                "partial_text",
            ),
        ],
    ),
}


@pytest.mark.parametrize("kind", KINDS)
async def test_a_value_is_right_or_says_why_it_is_null(shared_browser, site, kind):
    markup, value, siblings = KINDS[kind]
    first, got = page(f"<h1>Lady fern</h1>{markup}"), []
    async with taught(shared_browser, site, first, {"name": "Lady fern", "value": value}) as reader:
        for other, _ in siblings:
            answer = await reader.read(page(f"<h1>Royal fern</h1>{other}"))
            [record] = answer.records
            assert record["name"] == "Royal fern"
            got.append(codes(answer) + [record["value"]] * (record["value"] is not None))
    assert got == [[expected] for _, expected in siblings]


async def test_a_row_that_quotes_another_keeps_its_own_values(shared_browser, site):
    def thread(*posts):
        items = "".join(
            f"<li class=post>{quote}<p class=says>{says}</p><b class=by>{by}</b>"
            for quote, says, by in posts
        )
        return page(f"<h1>Ferns</h1><ul>{items}</ul>")

    first = thread(("", "Mine wilt", "Ada"), ("", "More water", "Ben"), ("", "Or less", "Cy"))
    examples = [{"says": "Mine wilt", "by": "Ada"}, {"says": "More water", "by": "Ben"}]
    quote = "<blockquote><p class=says>Try peat</p><b class=by>Di</b></blockquote>"
    async with taught(shared_browser, site, first, *examples) as reader:
        answer = await reader.read(thread(("", "Try peat", "Di"), (quote, "Never", "Ed")))
    assert answer.records == [{"says": "Try peat", "by": "Di"}, {"says": "Never", "by": "Ed"}]
