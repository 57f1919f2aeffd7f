"""What people who come from bb-browser type."""

import re
from pathlib import Path

import pytest

from tabwright import CommandError
from tabwright.cli.output.jq_filter import filtered
from tabwright.cli.output.printout import of_reply
from tabwright.cli.syntax.parser import NAMES, parse

ITEMS = [{"name": "Pan", "total": 4}, {"name": "Pot", "total": 5}]
FOUND = {"total": 9, "items": ITEMS}


@pytest.mark.parametrize(
    ("result", "expression", "printed"),
    [
        (FOUND, ".items[].name", "Pan Pot"),
        (FOUND, ".items | length", "2"),
        (FOUND, ".data.items[0].name", "Pan"),
        (FOUND, ".total", "9"),
        (FOUND, "{total} | tojson", '{"total":9}'),
        (FOUND, ".result.items[1].name", "Pot"),
        (FOUND, '.["result"].total', "9"),
        (FOUND, ".complete", "true"),
        (ITEMS, ".[].total", "4 5"),
        (ITEMS, ".[] | .name", "Pan Pot"),
        (ITEMS, "length", "2"),
        (ITEMS, ".result | length", "2"),
        ({"data": {"n": 1}}, ".data.n", "1"),
    ],
)
def test_jq_addresses_an_adapters_result_or_the_reply(result, expression, printed):
    invocation = parse(["site", "a/b", "--jq", expression], Path(), {})
    out = of_reply(invocation, {"result": result, "complete": True, "total": None}, 0)
    assert filtered(out["jq"], out["reply"])["stdout"].split() == printed.split()


@pytest.mark.parametrize("line", ["fetch /a", "frame main", "cookies", "status", "site recommend"])
def test_an_older_command_names_one_of_ours(line):
    with pytest.raises(CommandError) as refusal:
        parse(line.split(), Path(), {})
    named = re.search(r"`([a-z]+(?: [a-z]+)?)", refusal.value.hint)[1]
    assert named in NAMES
