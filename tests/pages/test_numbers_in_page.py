"""Page code and Python read one grammar file, and must give a number the same worth."""

import json
import random

import pytest
from cdp_page import pages_of

from tabwright.extraction.values.numbers import parse_number

pytestmark = pytest.mark.headless_shell


TABLE = [
    *("0", "7", "007", "0.125", "0,125", ".5", "12.5", "12,5", "1.234", "1,234", "1234.567"),
    *("1,234.50", "1.234,50", "1 234,5", "1'234.50", "1’234.50", "1,23,456", "1.234.567"),
    *("-5", "−3,5", "–12", "-$5", "-€1.299,00", "١٢٣٫٥", "١٬٢٣٤", "１２３"),
    *("1.2k", "1,2k", "1.234K", "3M", "0.07B", "3.5万", "12 亿"),
    *("1.2.3", "24.12.2026", "1,2,3", "1,234,56", "1.23,45"),
]


def generated(count):
    """Well-formed numbers in local formats, and digits with marks at any place."""
    chance = random.Random(1)

    def digits(least, most):
        return "".join(chance.choices("0123456789", k=chance.randint(least, most)))

    for _ in range(count):
        if chance.random() < 0.7:
            group, mark = chance.choice([",.", ".,", " ,", "'.", "٬٫", ("", "."), ("", ",")])
            whole = f"{int(digits(1, 10)):,}".replace(",", group)
            number = whole + chance.choice(["", mark + digits(1, 4)])
        else:
            number = digits(1, 4)
            for _ in range(chance.randint(1, 3)):
                number += chance.choice(".,") + digits(1, 3)
        sign = chance.choice(["", "", "", "-", "−", "–", "-$"])
        yield sign + number + chance.choice(["", "", "", "k", "K", "M", "B", "万", " 亿"])


def worths_in_python(written):
    """A mark that the number is not well formed with gives the other mark's worth."""
    return {
        (float(parse_number(written, mark, unit=True)), float(scaled))
        for mark in ".,"
        if (scaled := parse_number(written, mark)) is not None
    }


@pytest.mark.parametrize("texts", [TABLE, list(generated(400))], ids=["table", "generated"])
async def test_a_number_is_worth_the_same_in_the_page_and_in_python(shared_browser, texts):
    in_page, in_python = {}, {}
    async with pages_of(shared_browser) as open_page, open_page("render", "about:blank") as page:
        await page.load("about:blank")

        async def call(function, argument):
            module = "extraction/js/values/numbers.js"
            reply = await page.run(module, function, json.dumps(argument), (), False)
            return json.loads(reply, parse_int=float)

        for text in texts:
            (found,) = await call("numbersIn", text)
            worths = await call("valuesOf", written := found["written"])
            in_page[text] = {(worth["size"], worth["scaled"]) for worth in worths}
            in_python[text] = worths_in_python(written)
            for worth in worths:
                in_page[text, worth["mark"]] = worth["scaled"]
                in_python[text, worth["mark"]] = float(parse_number(written, worth["mark"]) or 0)
    assert in_page == in_python
    assert {len(in_page[text]) for text in texts} == {0, 1, 2}, "malformed, plain and ambiguous"
