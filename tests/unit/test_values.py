from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tabwright.extraction.values.numbers import parse_number
from tabwright.extraction.values.types import convert


@pytest.mark.parametrize(
    ("written", "decimal", "worth"),
    [
        ("1,234.50", "", "1234.5"),
        ("1.234,50", ".", "1234.5"),
        ("1 234,5", "", "1234.5"),
        ("1'234.50", "", "1234.5"),
        ("1,23,456", "", "123456"),
        ("1.234", "", "1234"),
        ("1.234", ".", "1.234"),
        ("1.234", ",", "1234"),
        ("0.125", "", "0.125"),
        ("−3,5", "", "-3.5"),
        ("-$5", "", "-5"),
        ("1.2k", "", "1200"),
        ("3.5万", "", "35000"),
        ("9223372036854775807123456789012", "", "9223372036854775807123456789012"),
        ("1.2.3", "", None),
        ("24.12.2026", ",", None),
    ],
)
def test_what_a_written_number_is_worth(written, decimal, worth):
    assert parse_number(written, decimal) == (worth and Decimal(worth))


@given(st.integers(0, 10**15), st.sampled_from([",.", ".,", " ,", "'."]))
def test_an_amount_reads_the_same_in_every_local_format(cents, marks):
    amount = Decimal(cents) / 100
    assert parse_number(f"{amount:,.2f}".translate(str.maketrans(",.", marks))) == amount


@pytest.mark.parametrize(
    ("value", "kind", "expected"),
    [
        ("$1,299.00", "number", 1299),
        ("12,5 kg", "number", 12.5),
        ("1.299", "number", None),
        ("1.5 M", "number", 1_500_000),
        ("\u201312", "number", -12),
        ("3 for 10", "number", None),
        ("2.5", "integer", None),
        (True, "number", None),
        (1e21, "string", "1" + "0" * 21),
    ],
)
def test_a_value_changes_type_only_without_a_guess(value, kind, expected):
    assert convert(value, kind) == expected
