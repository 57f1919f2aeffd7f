"""Members with named arguments."""

import json

import pytest
from desk import Desk, given, layout
from loopback import Response, product, records

pytestmark = pytest.mark.headless_shell


@pytest.fixture
def desk(site):
    return Desk(site)


async def find(engine, **args):
    return await engine.call({"member": "find", "args": args})


async def shown(engine, name="find"):
    return await engine.command("member_show", id=name)


@pytest.mark.parametrize("path", ["/tickets", "/tickets?state=open&t=11"])
async def test_arguments_are_found_in_the_pages_form_or_its_address(engine, desk, path):
    await desk.teach_finding(engine, "title", path=path)
    result = await find(engine, team="field WORK", state="Closed")
    assert records(result) == desk.found("title", team="Field work", state="closed")
    assert (result.doubts, result.served_by) == ([], "member")
    assert records(await find(engine, team="Security")) == desk.found(
        "title", team="Security", state="open"
    )
    assert records(await find(engine, team="Any", state="Any")) == desk.found("title")
    member = await shown(engine)
    assert member["recipe"]["route"] == "fetch"
    assert member["input"]["properties"]["team"] == {
        "type": "string",
        "enum": ["Any", "Billing", "Field work", "Security"],
        "description": "Team",
        "default": "Billing",
    }

    wrong = await find(engine, team="Sales")
    assert (wrong.reason, "'Field work'" in wrong.error) == ("invalid_request", True)
    wrong = await find(engine, taem="Billing")
    assert (wrong.reason, "team, state" in wrong.error) == ("invalid_request", True)
    desk.teams["14"] = desk.tickets[0]["team"] = "Sales"
    assert records(await find(engine, team="Sales")) == desk.found("title", team="Sales")
    assert "Sales" in (await shown(engine))["input"]["properties"]["team"]["enum"]
    # With no arguments, a page is read as it is.
    assert records(
        await engine.call(desk.site.request("/tickets", fields=["title"]))
    ) == desk.found("title")


async def test_a_filter_that_the_site_has_come_to_ignore_is_noticed(engine, desk):
    await desk.teach_finding(engine, "title", "team")
    desk.ignored = {"t"}  # the form still shows the choice
    result = await find(engine, team="Security")
    assert (result.reason, "ignored `team`" in result.error) == ("not_found", True)
    desk.ignored = {"state"}  # no field shows it
    for state in ("Open", "Closed"):
        result = await find(engine, state=state)
        assert [doubt["code"] for doubt in result.doubts] == ["argument_ignored"]


async def test_what_cannot_be_an_argument_is_refused_and_nothing_is_saved(engine, desk):
    desk.ignored = {"state"}
    examples = desk.found("title")[:2]
    for path, args, said in (
        ("/tickets", {"state": "Open"}, "whatever `state` is"),
        ("/tickets", {"team": "Sales"}, "'Billing'"),
        ("/tickets?a=7&b=7", {"size": 7}, "2 parts of the address"),
        ("/tickets", {"word": ["a"]}, "must be text"),
        ("/tickets", {"my word": "a"}, "cannot be the name"),
    ):
        result = await engine.call(
            desk.site.request(path, args=args, examples=examples, name="find")
        )
        assert (result.reason, said in result.error) == ("invalid_request", True), result.error
    assert "no member" in (await find(engine)).error


async def test_an_id_in_the_path_stays_one_segment(engine, site):
    site["/kettles/item-7.html"] = product("Blue kettle", "$24.50")
    site["/desk-lamps/item-12.html"] = product("Desk lamp", "$89.00")
    args = {"shelf": "Kettles", "id": 7}
    examples = [{"name": "Blue kettle"}]
    records(
        await engine.call(
            site.request("/kettles/item-7.html", name="find", args=args, examples=examples)
        )
    )
    result = await find(engine, shelf="Desk lamps", id="12")
    assert (records(result), result.doubts) == ([{"name": "Desk lamp"}], [])
    assert (await find(engine, id=8)).reason == "not_found"
    site.requests.clear()
    for args in (
        {"id": "7x"},
        {"shelf": ".."},
        {"shelf": "../admin"},
        {"shelf": ""},
        {"shelf": "logout"},
    ):
        assert (await find(engine, **args)).reason == "invalid_request"
    assert site.requests == []
    await find(engine, shelf="a/b?c#d")
    assert "/a%2Fb%3Fc%23d/item-7.html" in [request.path for request in site.requests]


async def test_text_that_the_site_does_not_know_is_not_answered_with_everything(engine, site):
    stock = {"oak": ["Oak bench", "Oak shelf"], "pine": ["Pine stool", "Pine crate"]}

    def listing(request):
        names = stock.get(given(request)["wood"]) or [*stock["pine"], *stock["oak"]]
        return layout(
            "Stock",
            "<ul>" + "".join(f"<li><h3>{n}</h3><p>In stock</p></li>" for n in names) + "</ul>",
        )

    site["/stock"] = listing
    examples = [{"name": name} for name in stock["oak"]]
    records(
        await engine.call(
            site.request("/stock?wood=oak", name="find", args={"wood": "oak"}, examples=examples)
        )
    )
    assert (await find(engine, wood="pine")).doubts == []
    assert [doubt["code"] for doubt in (await find(engine, wood="teak")).doubts] == [
        "argument_ignored"
    ]


CITIES = ["Bergen, Norway", "Berlin, Germany", "Paris, France", "Paris, Texas", "Porto, Portugal"]
TRAINS = """<input id=to placeholder="Where to?" oninput="suggest(value)"><ul role=listbox></ul>
<label><input type=checkbox id=night onchange="show()">Night trains</label><ol></ol><script>
let city;
const suggest = (text) => document.querySelector('ul').innerHTML = CITIES
  .filter(c => text && c.startsWith(text)).map(c => `<li role=option onclick="city = textContent; show()">${c}</li>`).join('');
const show = async () => {
  if (!city) return;
  const reply = await fetch(`/trains?to=${encodeURIComponent(city)}&night=${night.checked}`);
  document.querySelector('ul').innerHTML = '';
  document.querySelector('ol').innerHTML = (await reply.json()).map(t => `<li><b>${t.train}</b> <i>${t.note}</i></li>`).join('');
}</script>""".replace("CITIES", json.dumps(CITIES))


def trains(to, night):
    return [
        {"train": f"{'Sleeper' if night else 'Express'} {CITIES.index(to)}0{n}"} for n in range(3)
    ]


async def test_a_suggestion_and_a_box_vary_with_their_arguments(engine, site, visit):
    site["/trains"] = lambda r: Response(
        json.dumps(
            [t | {"note": "daily"} for t in trains(given(r)["to"], given(r)["night"] == "true")]
        )
    )
    tab = await visit(TRAINS)
    await tab.trace("start")
    await tab.check(selector="#night")
    await tab.type(selector="#to", text="Ber")
    await tab.click(selector="[role=option]:last-child")
    await tab.wait(selector="ol li")
    args = {"to": "Berlin", "night": True}
    await tab.trace(
        "stop", learn={"name": "find", "args": args, "examples": trains(CITIES[1], True)[:2]}
    )
    result = await find(engine, to="Paris, Texas", night="no")
    assert (records(result), result.doubts) == (trains("Paris, Texas", False), [])
    result = await find(engine, to="Paris")
    assert (result.reason, "'Paris, France', 'Paris, Texas'" in result.error) == (
        "invalid_request",
        True,
    )


async def test_an_argument_goes_into_the_json_request_behind_the_page(engine, site, visit):
    def rates(code):
        return [
            {"bank": f"{name} of {code}", "rate": n + len(code)}
            for n, name in enumerate(("Bank", "Trust", "Union"))
        ]

    site["/rates"] = lambda r: Response(json.dumps(rates(json.loads(r.body)["country"])))
    tab = await visit("""<form onsubmit="show(); return false"><select id=country><option value=se>Sweden
        <option value=nor>Norway<option value=fi>Finland</select><button>Search</button></form><ul></ul><script>
        const show = async () => document.querySelector('ul').innerHTML = (await (await fetch('/rates',
          {method: 'POST', body: JSON.stringify({country: country.value})})).json())
          .map(r => `<li><b>${r.bank}</b> <i>${r.rate}</i></li>`).join('')</script>""")
    await tab.close()
    request = site.request("/", name="find", args={"country": "Norway"}, examples=rates("nor")[:2])
    assert records(await engine.call(request)) == rates("nor")
    assert (await shown(engine))["recipe"]["route"] == "json"
    assert records(await find(engine, country="Finland")) == rates("fi")
    site.requests.clear()
    assert records(await find(engine, country="Sweden")) == rates("se")
    assert {request.path for request in site.requests} == {"/rates"}


async def test_the_row_that_holds_the_value_is_the_one_that_is_opened(engine, site, visit):
    orders = {"A-17": "Blue kettle", "B-20": "Desk lamp", "C-31": "Oak bench"}
    for at, name in enumerate(orders.values()):
        site[f"/order/{at}"] = product(name, "$5.00")
    rows = "".join(
        f"<tr><td>{number}<td>{'B-20' if at == 0 else 'none'}<td><a href=/order/{at}>Open</a>"
        for at, number in enumerate(orders)
    )
    tab = await visit(f"<table><tr><th>Order<th>Replaces<th>{rows}</table>")
    await tab.trace("start")
    await tab.click(selector="[href='/order/2']")
    await tab.trace(
        "stop",
        learn={"name": "find", "args": {"order": "C-31"}, "examples": [{"name": "Oak bench"}]},
    )
    assert records(await find(engine, order="B-20")) == [{"name": "Desk lamp"}]
    assert (await find(engine, order="Z-99")).reason == "not_found"


async def test_a_repair_and_an_export_keep_the_arguments(engine, desk, tmp_path):
    await desk.teach_finding(engine, "title")
    desk.site["/tickets"] = lambda r: (
        desk.listing(r)
        .replace("ul class=tickets", "section")
        .replace("</ul>", "</section>")
        .replace("li>", "article>")
        .replace("h3>", "h4>")
    )
    result = await find(engine, team="Security", state="Closed")
    assert (records(result), result.served_by) == (
        desk.found("title", team="Security", state="closed"),
        "repair",
    )
    await engine.command("member_export", id="find", path=str(tmp_path / "out"))
    await engine.command("member_remove", id="find")
    await engine.command("member_import", path=str(tmp_path / "out"))
    assert records(await find(engine, team="Field work")) == desk.found(
        "title", team="Field work", state="open"
    )
