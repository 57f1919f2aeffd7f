"""`trace stop --learn`."""

import json

import pytest
import shell
from catalogue import ASK, BOOKS, given, matching, page, paths
from loopback import own, records

import tabwright

SHELVES = (
    f"const books = {json.dumps(BOOKS)};"
    + """
    const show = (from) => setTimeout(() => draw(books.slice(from, from + 7)), 400)"""
)
TABS = "<button onclick='show(7)'>Broken</button><button onclick='show(14)'>Crimson</button>"


async def test_the_steps_that_matter_become_a_member_for_what_was_asked(engine, site, visit):
    tab = await visit(page(BOOKS[:7], before=TABS, script=SHELVES))
    await tab.trace("start")
    for selector in ("button:first-of-type", "button:last-of-type"):
        await tab.click(selector=selector)
    wish = {"text": "The crimson shelf", **ASK}
    reply = await tab.trace("stop", learn=wish | {"examples": BOOKS[14:16]})
    assert (reply["data"]["results"], len(reply["traceEvents"])) == (BOOKS[14:21], 2)

    # The first button was a dead end, so the member does without it.
    site["/"] = page(BOOKS[:7], before=TABS.partition("</button>")[2], script=SHELVES)
    result = await engine.call(site.request("/", **wish))
    assert (records(result), result.member) == (BOOKS[14:21], reply["member"])
    other = await engine.call(site.request("/", text="The first shelf", **ASK))
    assert other.member != reply["member"]
    site["/"] = page(BOOKS[:7], before=TABS.replace("Crimson", "Distant"), script=SHELVES)
    assert (await engine.call(site.request("/", **wish))).reason == "site_changed"


async def test_what_a_person_types_becomes_the_query(engine, site, visit, browser):
    site["/find"] = lambda r: page(matching(given(r, "x")) if given(r, "kind") == "books" else [])
    tab = await visit("""<form action=/find><input name=x><input name=y>
        <label><input type=checkbox name=kind value=books>Books</label><button>Go</button></form>""")
    await tab.trace("start")
    # To this engine's tab, another engine's input is a person's.
    async with tabwright.Engine() as person:
        hands = person.tab(tab.id)
        await hands.check(selector="[name=kind]")
        await hands.type(selector="[name=x]", text="amber")
        await hands.click(selector="button")
    await tab.trace("stop", learn={"query": "amber", "examples": BOOKS[:2]})
    result = await engine.call(site.request("/", query="nebula"))
    assert (records(result), result.served_by) == (matching("nebula"), "member")


@pytest.mark.parametrize(
    ("control", "said"),
    [
        ("<button id=it onclick=\"fetch('/like', {method: 'POST'})\">Like</button>", "POST"),
        ("<button id=it>Delete all</button>", "Delete all"),
        ("<input id=it type=password>", "password"),
    ],
)
async def test_a_demonstration_that_writes_is_refused(engine, site, visit, control, said):
    tab = await visit(page(BOOKS, before=control))
    await tab.trace("start")
    await tab.click(selector="#it")
    paths(site)
    with pytest.raises(tabwright.CommandError, match=said) as refusal:
        await tab.trace("stop", learn={"examples": BOOKS[:2]})
    assert refusal.value.code == "unsupported"
    assert "/" not in paths(site)
    assert own(await engine.command("member_list")) == []


def test_from_the_command_line_and_a_bad_request_loses_no_trace(browser, site):
    site["/"], site["/all"] = "<a href=/all>All books</a>", page(BOOKS[:3])
    tab = json.loads(shell.tabwright("open", site.url("/"), "--json").stdout)["tab"]
    shell.tabwright("trace", "start", "--tab", tab)
    shell.tabwright("click", "a", "--tab", tab)
    learn = ("trace", "stop", "--tab", tab, "--learn", "--many", "--example")
    wrong = shell.tabwright(*learn, "title=No such book")
    assert (wrong.returncode, "not on the page" in wrong.stderr) == (2, True)
    assert "Learned" in shell.tabwright(*learn, "title=Amber harbour").stderr
    assert "Amber jungle" in shell.tabwright("call", site.url("/")).stdout
    shell.tabwright("close", "--tab", tab)


async def test_a_detour_is_left_out_and_a_link_is_followed_where_it_leads_today(
    engine, site, visit
):
    site["/issue/1"], site["/issue/2"] = page(BOOKS[:5]), page(BOOKS[5:10])
    site["/old"] = page(BOOKS[20:], before="<button onclick='this.hidden = true'>Details</button>")
    tab = await visit("<a id=old href=/old>Archive</a> <a id=new href=/issue/1>Latest</a>")
    await tab.trace("start")
    await tab.click(selector="#old")
    await tab.click(selector="button")
    await tab.back()
    await tab.click(selector="#new")
    await tab.trace("stop", learn={"text": "The latest issue", "examples": BOOKS[:2]})
    site["/"] = "<a id=new href=/issue/2>Latest</a>"
    result = await engine.call(site.request("/"))
    assert (records(result), "The latest issue" in result.note) == (BOOKS[5:10], True)
