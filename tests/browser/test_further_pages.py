"""What linked siblings, and the pages of later calls, add to the one that was taught."""

import pytest
from loopback import Response, records

import tabwright

pytestmark = pytest.mark.headless_shell


MAKERS = {1: "Acme", 2: "Borealis", 3: None, 4: "Dynamo"}


def tool(number, links=""):
    """The sponsor's line is the same on every page, and names the first tool's maker."""
    maker = MAKERS[number]
    facts = f"<table><tr><th>Maker<td class=maker itemprop=brand>{maker}</table>" if maker else ""
    meta = f"<meta name=maker content={maker}>" if maker else ""
    return f"{meta}<h1>Tool number {number}</h1>{facts}<div><b id=sponsor>Acme</b></div>{links}"


FIRST = {"name": "Tool number 1", "maker": "Acme"}
LINKS = '<a href="/tool/1/delete">Delete</a> <a href="/about">About</a> <a href="/tool/2">Next</a>'


@pytest.fixture
def tools(site):
    for number in MAKERS:
        site[f"/tool/{number}"] = tool(number)
    return site


async def shown(engine, member):
    found = await engine.command("member_show", id=member)
    rules = found["recipe"]["template"]["fields"][1]["rules"]
    strayed = [rule["find"].get("selector", "") for rule in rules if rule.get("strayed")]
    return [version["cause"] for version in found["versions"]], strayed


async def test_a_linked_sibling_demotes_the_rules_that_read_the_template(engine, tools):
    tools["/tool/1"] = tool(1, LINKS)
    member = (await engine.call(tools.request("/tool/1", examples=[FIRST]))).member
    causes, strayed = await shown(engine, member)
    assert causes == ["taught"]
    assert any("sponsor" in selector for selector in strayed)
    assert not tools.visits("/tool/1/delete") + tools.visits("/about")
    assert records(await engine.call(tools.request("/tool/3")))[0]["maker"] is None


async def test_the_setting_turns_siblings_off(browser, tools, monkeypatch):
    monkeypatch.setenv("TABWRIGHT_SIBLING_PAGES", "0")
    tools["/tool/1"] = tool(1, LINKS)
    async with tabwright.Engine() as engine:
        assert records(await engine.call(tools.request("/tool/1", examples=[FIRST]))) == [FIRST]
    assert not tools.visits("/tool/2")


@pytest.mark.parametrize("status", [403, 404, 429, 500, None])
@pytest.mark.parametrize("asked", [{"examples": [FIRST]}, {"fields": list(FIRST)}])
async def test_a_sibling_that_fails_costs_nothing(engine, tools, status, asked):
    tools["/tool/1"] = tool(1, LINKS)
    if status:
        tools["/tool/2"] = Response("<h1>No</h1>", status)
    else:
        tools.stall("/tool/2")
    assert records(await engine.call(tools.request("/tool/1", **asked))) == [FIRST]
    assert tools.visits("/tool/2")
    assert records(await engine.call(tools.request("/tool/4")))[0]["maker"] == "Dynamo"


async def test_a_later_call_refines_the_member_once(engine, tools):
    member = (await engine.call(tools.request("/tool/1", examples=[FIRST]))).member
    assert await shown(engine, member) == (["taught"], [])
    for number in (2, 4, 2):
        result = await engine.call(tools.request(f"/tool/{number}"))
        assert (records(result)[0]["maker"], result.served_by) == (MAKERS[number], "member")
    causes, strayed = await shown(engine, member)
    assert sorted(causes) == ["refined", "taught"]
    assert any("sponsor" in selector for selector in strayed)
    assert records(await engine.call(tools.request("/tool/3")))[0]["maker"] is None


async def test_a_pinned_member_is_not_refined(engine, tools):
    member = (await engine.call(tools.request("/tool/1", examples=[FIRST]))).member
    await engine.command("member_pin", id=member, pinned=True)
    assert records(await engine.call(tools.request("/tool/2")))[0]["maker"] == "Borealis"
    assert await shown(engine, member) == (["taught"], [])


@pytest.mark.parametrize(
    "top",
    [
        "<h1>Field Notes</h1><h2>{}</h2>",
        "<title>Field Notes</title><h1><a href=/>Field Notes</a></h1><div class=lead>{}</div>",
    ],
)
async def test_a_heading_that_the_siblings_share_is_not_the_subject(engine, site, top):
    names = ["Grey Heron", "Barn Owl", "Common Swift"]
    links = "".join(f'<a href="/bird/{n}">more</a> ' for n in range(3))
    for n, name in enumerate(names):
        site[f"/bird/{n}"] = f"{top.format(name)}<p>Wingspan: {n + 4}0 cm</p>{links}"
    result = await engine.call(site.request("/bird/1", fields=["name", "wingspan"], many=False))
    assert records(result) == [{"name": "Barn Owl", "wingspan": "50 cm"}]
