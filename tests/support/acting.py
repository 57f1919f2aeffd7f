"""What the tests of browser commands share."""

import re

import pytest

from tabwright import CommandError


def ref(snap, name):
    """The ref on the one line of a snapshot that has this text."""
    lines = [line for line in snap["snapshot"].splitlines() if name in line and "[ref=" in line]
    assert len(lines) == 1, snap["snapshot"]
    return int(re.search(r"\[ref=(\d+)\]", lines[0])[1])


async def value(tab, script):
    return (await tab.eval(script))["result"]


async def refused(command):
    with pytest.raises(CommandError) as raised:
        await command
    assert raised.value.hint
    return raised.value
