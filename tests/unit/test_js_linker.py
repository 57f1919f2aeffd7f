"""Page code, as it is sent to a page."""

import re

from tabwright.core.js_linker import link, modules_of

READ, LEARN = "extraction/js/read/sheet.js", "extraction/js/learn/induce.js"


def defined_by(script):
    return re.findall(r'^tabwright\["(.+?)"\] \?\?=', script, re.MULTILINE)


def test_a_page_is_sent_each_module_once():
    first, second = defined_by(link(READ)), defined_by(link(LEARN, modules_of(READ)))
    assert set(first) & set(defined_by(link(LEARN)))
    assert sorted(first + second) == sorted({*first, *defined_by(link(LEARN))})
