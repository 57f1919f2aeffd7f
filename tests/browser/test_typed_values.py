"""Dates, durations, money, booleans, drawn numbers, paragraphs and Markdown."""

import subprocess
import sys
from datetime import date, datetime, timedelta
from typing import Annotated

import pydantic
import pytest
from loopback import records

pytestmark = pytest.mark.headless_shell


DATE, MOMENT, DURATION = (
    {"type": "string", "format": f} for f in ("date", "date-time", "duration")
)
MONEY = {
    "type": "object",
    "properties": {"amount": {"type": "number"}, "currency": {"type": "string"}},
}
MARKDOWN = {"type": "string", "contentMediaType": "text/markdown"}


def page(name, value, lang="en", label="Listed", extra=""):
    facts = f"<dl><dt>Maker<dd>Hale and Sons<dt>{label}<dd class=fact>{value}</dl>"
    return f"<!doctype html><html lang='{lang}'><title>{name}</title><main><h1>{name}</h1>{facts}{extra}</main>"


def asking(**properties):
    return {"properties": {"name": {"type": "string"}, **properties}}


def money(amount, currency):
    return {"amount": amount, "currency": currency}


@pytest.fixture
def sibling(learn):
    """Teach one fact. Returns what a sibling page gives for it, and its doubts."""

    async def sibling(first, example, second, name="listed", lang="en", extra="", **rest):
        pages = (
            page("Oak desk", first, lang, name.title()),
            page("Elm stool", second, lang, name.title(), extra),
        )
        result = await learn(pages[0], {"name": "Oak desk", name: example}, pages[1], **rest)
        return records(result)[0][name], [doubt["code"] for doubt in result.doubts]

    return sibling


@pytest.mark.parametrize(
    ("lang", "first", "example", "second", "wanted"),
    [
        ("en", "25/03/2026", "2026-03-25", "04/02/2026", "2026-02-04"),
        ("en", "03/04/2026", "2026-03-04", "02/01/2026", "2026-02-01"),
        ("en-US", "03/04/2026", "2026-04-03", "02/01/2026", "2026-01-02"),
        ("de", "Mittwoch, 25. März 2026", "2026-03-25", "1. Mai 2025", "2025-05-01"),
        ("", "25 mars 2026", "2026-03-25", "2 août 2025", "2025-08-02"),
        ("zh-CN", "发布于2026年3月25日", "2026-03-25", "发布于2025年11月2日", "2025-11-02"),
        (
            "en",
            "Added on March 25, 2026 by Ann",
            "2026-03-25",
            "Added on May 1, 2025 by Jon",
            "2025-05-01",
        ),
        (
            "en",
            "Mar. 25, 2026, 3:47 p.m.",
            "2026-03-25T15:47:00",
            "May 1, 2025, noon",
            "2025-05-01T12:00:00",
        ),
        (
            "en",
            "25 Mar 2026 09:30 UTC",
            "2026-03-25T09:30:00Z",
            "1 May 2025 18:05 +0200",
            "2025-05-01T18:05:00+02:00",
        ),
        (
            "en",
            "<time datetime=2024-03-25T09:30:00Z>ages ago</time>",
            "2024-03-25",
            "<time datetime=2023-05-01T10:00:00Z>2 years ago</time>",
            "2023-05-01",
        ),
        (
            "en",
            "25 March 2026",
            "2026-03-25",
            "<time datetime=2023-05-01>2 years ago</time>",
            "2023-05-01",
        ),
        (
            "en",
            "<time datetime=2026-03-25>25 March 2026</time>",
            "2026-03-25",
            "1 May 2025",
            "2025-05-01",
        ),
        ("en", "1 hr 30 mins", "PT1H30M", "45 minutes", "PT45M"),
        ("de", "20 Min.", "PT20M", "2 Stunden und 5 Minuten", "PT2H5M"),
        ("en", "3:45", "PT3M45S", "12:07", "PT12M7S"),
    ],
)
async def test_an_example_in_iso_teaches_the_pages_spelling(
    sibling, lang, first, example, second, wanted
):
    assert await sibling(first, example, second, lang=lang) == (wanted, [])


@pytest.mark.parametrize(
    ("lang", "first", "second"),
    [("en", "posted 3 days ago", "posted yesterday"), ("zh", "3天前", "昨天")],
)
async def test_a_relative_date_counts_from_the_call(sibling, lang, first, second):
    today = date.today()
    got = await sibling(first, str(today - timedelta(3)), second, lang=lang)
    assert got in [(str(day - timedelta(1)), []) for day in (today, date.today())]


@pytest.mark.parametrize(
    ("second", "extra", "wanted"),
    [
        ("04/02/2026", "", (None, ["ambiguous_date"])),
        ("04/02/2026", "<p>Prices as of 28/01/2026</p>", ("2026-02-04", [])),
        ("04/22/2026", "", ("2026-04-22", [])),
        ("25-27 March 2026", "", (None, ["wrong_type"])),
        ("March 2026", "", (None, ["wrong_type"])),
    ],
)
async def test_an_order_that_is_not_known_is_never_guessed(sibling, second, extra, wanted):
    assert await sibling("03/03/2026", "2026-03-03", second, extra=extra) == wanted


async def test_a_vague_time_is_returned_with_a_doubt(sibling):
    got = await sibling("25 March 2026 09:30", "2026-03-25T09:30:00", "1 May 2025")
    assert got == ("2025-05-01T00:00:00", ["approximate"])


async def test_a_schema_alone_asks_for_types(engine, site):
    more = "<dl><dt>Price<dd>1.299,50 €<dt>Duration<dd>2 Std. 5 Min.<dt>Available<dd>Auf Lager</dl><p class='rating stars-4'></p>"
    site["/a/1"] = page("Oak desk", "04.02.2026", "de", extra=more)
    schema = asking(
        listed=DATE,
        price=MONEY,
        duration=DURATION,
        available={"type": "boolean"},
        rating={"type": "number"},
    )
    assert records(await engine.call(site.request("/a/1", schema=schema))) == [
        {
            "name": "Oak desk",
            "listed": "2026-02-04",
            "price": money(1299.5, "EUR"),
            "duration": "PT2H5M",
            "available": True,
            "rating": 4,
        }
    ]


async def test_a_member_that_was_taught_text_gives_types_on_request_and_stays(engine, site):
    site["/a/1"] = page("Oak desk", "4 February 2026", "en-CA", extra="<p class=price>$12.50</p>")
    taught = {"name": "Oak desk", "listed": "4 February 2026", "price": 12.5}
    records(await engine.call(site.request("/a/1", examples=[taught])))
    result = await engine.call(site.request("/a/1", schema=asking(listed=DATE, price=MONEY)))
    assert records(result) == [taught | {"listed": "2026-02-04", "price": money(12.5, "CAD")}]
    assert (result.served_by, records(await engine.call(site.request("/a/1")))) == (
        "member",
        [taught],
    )


IN_CAD = '<script type=application/ld+json>{"@type":"Offer","priceCurrency":"CAD"}</script>'


@pytest.mark.parametrize(
    ("first", "currency", "second", "extra", "wanted"),
    [
        ("£24.50", "GBP", "€1,089.00", "", money(1089, "EUR")),
        ("£24.50", "GBP", "CHF 19.90", "", money(19.9, "CHF")),
        ("24,50 €", "EUR", "1 089,00 zł", "", money(1089, "PLN")),
        ("<sup>€</sup><b>24.50</b>", "EUR", "<sup>£</sup><b>9.00</b>", "", money(9, "GBP")),
        ("$24.50", "AUD", "$9.00", "", money(9, "AUD")),
        ("$24.50", "AUD", "$9.00 NZD", "", money(9, "NZD")),
        ("$24.50", "AUD", "$9.00", IN_CAD, money(9, "CAD")),
        ("£24.50", "GBP", "$9.00", "<p>All prices are in SGD.</p>", money(9, "SGD")),
        ("£24.50", "GBP", "$9.00", "", money(9, None)),
        ("£24.50", "GBP", "¥900", "", money(900, None)),
    ],
)
async def test_money_has_the_currency_that_the_page_settles(
    sibling, first, currency, second, extra, wanted
):
    got = await sibling(first, money(24.5, currency), second, "price", extra=extra)
    assert got == (wanted, [] if wanted["currency"] else ["unknown_currency"])


@pytest.mark.parametrize(
    ("name", "first", "example", "second"),
    [
        ("oiled", "<input type=checkbox disabled checked>", True, "<input type=checkbox disabled>"),
        ("oiled", "<i class='fa fa-check'></i>", True, "<i class='fa fa-times'></i>"),
        ("oiled", "是", True, "否"),
        (
            "available",
            "<b class=instock>In stock (22 available)</b>",
            True,
            "<b class=outofstock>Unavailable</b>",
        ),
        ("sold_out", "In stock", False, "Sold out"),
    ],
)
async def test_a_boolean_is_read_from_words_or_state(sibling, name, first, example, second):
    assert await sibling(first, example, second, name) == (not example, [])


async def test_a_state_that_is_neither_is_null(sibling):
    assert await sibling("In stock", True, "Available from March", "available") == (
        None,
        ["missing"],
    )


def icons(*names):
    return (
        "<span class=rating>"
        + "".join(f"<i class='fa fa-star{name}'></i>" for name in names)
        + "</span>"
    )


@pytest.mark.parametrize(
    ("first", "example", "second", "wanted"),
    [
        ("★★★☆☆", 3, "★☆☆☆☆", 1),
        (
            icons(*[""] * 5).replace("rating", "'star-rating Five'"),
            5,
            icons(*[""] * 5).replace("rating", "'star-rating Two'"),
            2,
        ),
        ("<span class='stars rating-40'></span>", 4, "<span class='stars rating-35'></span>", 3.5),
        (icons("", "", "", "-o", "-o"), 3, icons("", "-half-o", "-o", "-o", "-o"), 1.5),
        (
            "<div class=stars>☆☆☆☆☆<div style='width:80%'>★★★★★</div></div>",
            4,
            "<div class=stars>☆☆☆☆☆<div style='width:50%'>★★★★★</div></div>",
            2.5,
        ),
    ],
)
async def test_a_drawn_number_is_read(sibling, first, example, second, wanted):
    assert await sibling(first, example, second, "rating") == (wanted, [])


STEPS = "<p>Oil it <b>twice</b> a year.</p><p>You need:</p><ul><li>a <a href=/cloth>cloth</a></li><li>oil</li></ul>"


@pytest.mark.parametrize(
    ("first", "example", "wanted"),
    [
        (
            "<p>Wipe it with a dry cloth.</p>",
            "Wipe it with a dry cloth.",
            "Oil it twice a year.\n\nYou need:\n\na cloth\noil",
        ),
        (
            "<p>Wipe it.</p><p>Dry it.</p>",
            "Wipe it.\nDry it.",
            "Oil it twice a year.\nYou need:\na cloth\noil",
        ),
        (
            "<p>Wipe it.</p><p>Dry it.</p>",
            "Wipe it. Dry it.",
            "Oil it twice a year. You need: a cloth oil",
        ),
    ],
)
async def test_text_keeps_its_lines_as_the_example_does(sibling, first, example, wanted):
    assert await sibling(first, example, STEPS, "care") == (wanted, [])


@pytest.mark.parametrize(
    ("example", "rest"),
    [
        ("Wipe it with a **dry** cloth.", {}),
        ("Wipe it with a dry cloth.", {"schema": asking(care=MARKDOWN)}),
    ],
)
async def test_a_field_can_be_markdown(sibling, site, example, rest):
    got = await sibling("<p>Wipe it with a <b>dry</b> cloth.</p>", example, STEPS, "care", **rest)
    assert got == (
        f"Oil it **twice** a year.\n\nYou need:\n\n- a [cloth]({site.url('/cloth')})\n- oil",
        [],
    )


async def test_text_keeps_the_lines_that_a_style_shows(sibling):
    first, second = (
        f"<span style=white-space:pre-wrap>{text}</span>"
        for text in ("Wipe it.\nDry it.", "Oil it\n\nWait")
    )
    assert await sibling(first, "Wipe it.\nDry it.", second, "care") == ("Oil it\n\nWait", [])


async def test_typed_fields_are_repaired(engine, site):
    def shown(name, day, price, new):
        if new:
            return f"<html lang=en><title>{name}</title><article class=x><h1>{name}</h1><table class=y><tr><th>Listed<td>{day}<tr><th>Price<td>{price}</table></article>"
        return page(name, day, extra=f"<p class=cost>Price: <b class=price>{price}</b></p>")

    def serve(new):
        site["/a/1"], site["/a/2"] = (
            shown("Oak desk", "25/03/2026", "$24.50", new),
            shown("Elm stool", "04/02/2026", "$9.00", new),
        )

    serve(False)
    example = {"name": "Oak desk", "listed": "2026-03-25", "price": money(24.5, "AUD")}
    records(await engine.call(site.request("/a/1", examples=[example])))
    serve(True)
    result = await engine.call(site.request("/a/2"))
    assert (records(result), result.served_by) == (
        [{"name": "Elm stool", "listed": "2026-02-04", "price": money(9, "AUD")}],
        "repair",
    )


async def test_a_validator_that_parses_dates_gets_the_pages_words(engine, site):
    def parsed(text):
        return datetime.strptime(text, "%d %B %Y")

    class Plain(pydantic.BaseModel):
        listed: date

    class ByField(pydantic.BaseModel):
        listed: Annotated[date, pydantic.BeforeValidator(parsed)] | None

    class ByModel(Plain):
        @pydantic.model_validator(mode="before")
        @classmethod
        def parse(cls, record):
            return {"listed": parsed(record["listed"])}

    site["/item/1"] = page("Blue kettle", "4 March 2024")
    records(await engine.call(site.request("/item/1", examples=[{"listed": "4 March 2024"}])))
    for kind in (Plain, ByField, ByModel):
        result = await engine.call(site.request("/item/1"), into=kind)
        assert [record.listed for record in result.records] == [date(2024, 3, 4)], result


def test_plain_requests_load_none_of_the_libraries_for_types(browser, shop):
    script = f"""
import asyncio, sys, tabwright
async def main():
    async with tabwright.Engine() as engine:
        await engine.call({shop.request("/item/1", examples=[{"name": "Blue kettle", "price": 24.5}])})
        print((await engine.call({shop.request("/item/2")})).records[0]["price"])
asyncio.run(main())
print(sorted({{"babel", "dateparser", "trafilatura", "lxml", "html_to_markdown", "markdown_it"}} & set(sys.modules)))
"""
    done = subprocess.run(
        [sys.executable, "-P", "-c", script], capture_output=True, text=True, check=True
    )
    assert done.stdout.split("\n")[:2] == ["1089", "[]"]


async def test_a_menu_of_languages_is_no_boolean(learn):
    menu = "<select><option value=en>English<option value=ja>日本語<option value=no>Norsk</select>"
    pages = [
        page(name, state, label="Stock", extra=menu)
        for name, state in [("Oak desk", "In stock"), ("Elm stool", "Sold out")]
    ]
    result = await learn(pages[0], {"name": "Oak desk", "available": True}, pages[1])
    assert records(result) == [{"name": "Elm stool", "available": False}]
