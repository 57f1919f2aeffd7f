"""What babel writes for a locale is read back."""

import random
from datetime import date, datetime, timedelta
from decimal import Decimal

import pytest
from babel.dates import format_date, format_datetime
from babel.numbers import format_currency, get_decimal_symbol
from babel.units import format_unit

from tabwright.extraction.sheet import Locale
from tabwright.extraction.values import dates, durations, iso, money
from tabwright.extraction.values.numbers import parse_number

NOW = datetime(2026, 6, 15, 12, 30)
LOCALES = {
    "en_US": "USD", "en_GB": "GBP", "en_AU": "AUD", "de_DE": "EUR", "fr_FR": "EUR", "es_MX": "MXN",
    "pt_BR": "BRL", "it_IT": "EUR", "nl_NL": "EUR", "pl_PL": "PLN", "sv_SE": "SEK", "ru_RU": "RUB",
    "tr_TR": "TRY", "ja_JP": "JPY", "zh_CN": "CNY", "ko_KR": "KRW",
}  # fmt: skip


def page_in(code):
    return Locale(code.replace("_", "-"))


def read_date(text, code, kind="date"):
    return dates.read(text, kind, dates.usual_order(page_in(code)), page_in(code), NOW)


@pytest.mark.parametrize("code", LOCALES)
def test_dates(code):
    chance = random.Random(code)
    for _ in range(25):
        day = date(1990, 1, 1) + timedelta(chance.randrange(15000))
        for length in ("short", "medium", "long", "full"):
            text = format_date(day, length, code)
            assert read_date(text, code)[:2] == (str(day), None), text


@pytest.mark.parametrize("code", LOCALES)
def test_times_get_no_zone(code):
    chance = random.Random(code)
    for _ in range(25):
        moment = datetime(2001, 1, 1) + timedelta(minutes=chance.randrange(13_000_000))
        for length in ("short", "medium"):
            text = format_datetime(moment, length, locale=code)
            assert read_date(text, code, "date-time")[:2] == (moment.isoformat(), None), text


@pytest.mark.parametrize("code", LOCALES)
def test_amounts(code):
    chance = random.Random(code)
    for currency in [LOCALES[code], "EUR", "GBP", "CHF"] * 10:
        amount = Decimal(chance.randrange(1, 10**7)) / (1 if currency in ("JPY", "KRW") else 100)
        text = format_currency(amount, currency, locale=code)
        assert parse_number(text, get_decimal_symbol(code)) == amount, text
        assert money.currency_of(money.marks_in(text), (), page_in(code)) == currency, text


@pytest.mark.parametrize("code", LOCALES)
def test_durations(code):
    chance = random.Random(code)
    for length in ["long", "short"] * 10:
        counts = {"hour": chance.randrange(1, 30), "minute": chance.randrange(1, 60)}
        text = " ".join(
            format_unit(n, f"duration-{unit}", length, locale=code) for unit, n in counts.items()
        )
        assert durations.read(text, "", page_in(code)).text == "PT{hour}H{minute}M".format_map(
            counts
        ), text


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("04/02/2026", ("", "ambiguous_date")),
        ("04/04/2026", ("2026-04-04", None)),
        ("31/02/2026", ("", "wrong_type")),
        ("12", ("", "wrong_type")),
        ("Monday", ("", "wrong_type")),
        ("3-5 days", ("", "wrong_type")),
        ("Mar 25", ("2026-03-25", "approximate")),
        ("2 months ago", ("2026-04-15", "approximate")),
        ("3 days ago", ("2026-06-12", None)),
        ("昨天", ("2026-06-14", None)),
    ],
)
def test_a_date_is_no_surer_than_its_text(text, wanted):
    assert read_date(text, "en")[:2] == wanted


def test_a_zone_name_that_several_zones_have_is_left_out():
    assert read_date("25 March 2026 10:00 CST", "en", "date-time")[:2] == (
        "2026-03-25T10:00:00",
        "approximate",
    )


def test_an_address_in_another_country_unsettles_the_default_language():
    shop = Locale("en-US", "shop.example.ca")
    assert (money.currency_of(["$"], (), shop), dates.usual_order(shop)) == (None, "")


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("1½ hours", "PT1H30M"),
        ("1h30", "PT1H30M"),
        ("2 days", "P2D"),
        ("20-30 min", ""),
        ("over 2 hours", ""),
        ("3:45", ""),
    ],
)
def test_a_duration_is_exact_or_absent(text, wanted):
    assert durations.read(text, "", Locale("en")).text == wanted


def test_equal_instants_and_durations():
    assert iso.are_equal("PT90M", "PT1H30M")
    assert iso.are_equal("2026-03-25T10:00:00Z", "2026-03-25T11:00:00+01:00")
    assert not iso.are_equal("2026-03-25T10:00:00Z", "2026-03-25T10:00:00")
