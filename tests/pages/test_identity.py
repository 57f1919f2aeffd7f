"""The page is the one that was asked for, and a cheap route is trusted only once it has earned it."""

import json

import pytest
from loopback import Response
from siblings import codes, page, taught

from tabwright.extraction.check.identity import NO_NUMBER, NONSENSE

pytestmark = pytest.mark.headless_shell


FERN = {"name": "Lady fern", "about": "Likes shade."}
STYLE = "<style>p{margin:0}</style>"


def plant(name, about="Likes shade.", head="", kind=""):
    return page(f"<h1>{name}</h1><p class='about {kind}'>{about}</p>", head)


async def test_what_the_site_gives_for_a_missing_id_is_not_a_record(shared_browser, site):
    site[f"/stock/{NO_NUMBER}"] = plant(f"Hupsakee {NO_NUMBER}", "Probeer het elders.")
    async with taught(shared_browser, site, plant("Lady fern"), FERN) as reader:
        assert await reader.read(plant("Hupsakee 2", "Probeer het elders.")) == "not_found"
        assert codes(await reader.read(plant("Hupsakee 3", "Iets anders."))) == [
            "like_missing_page"
        ]
        assert codes(await reader.read(plant("Royal fern"))) == []
    assert sum(NO_NUMBER in request.path for request in site.requests) == 1


async def test_a_missing_page_may_spell_the_id_with_spaces(shared_browser, site):
    site[f"/stock/{NONSENSE}-Lady_fern"] = plant(f"{NONSENSE}-Lady fern", "Schrijf dit zelf.")
    site["/stock/Moon_fern"] = plant("Moon fern", "Schrijf dit zelf.")
    first = plant("Lady fern")
    async with taught(shared_browser, site, first, FERN, path="/stock/Lady_fern") as reader:
        assert await reader.read_path("/stock/Moon_fern") == "not_found"


async def test_a_site_that_gives_the_taught_page_for_a_missing_id(shared_browser, site):
    site[f"/stock/{NO_NUMBER}"] = plant("Lady fern")
    async with taught(shared_browser, site, plant("Lady fern"), FERN) as reader:
        assert codes(await reader.read_path("/stock/1")) == []
        assert codes(await reader.read(plant("Royal fern"))) == []
        assert codes(await reader.read(plant("Lady fern"))) == ["like_missing_page"]


async def test_a_notice_in_the_usual_template_is_not_a_record(shared_browser, site):
    headings = {
        "This listing is no longer available": "not_found",
        "We'll be back soon": "network",
        "You are now in line": "network",
        "Volvemos enseguida": "network",
        "Are you over 18?": "blocked",
    }
    async with taught(shared_browser, site, plant("Lady fern"), FERN) as reader:
        assert {text: await reader.read(plant(text)) for text in headings} == headings
        assert (await reader.read(plant("Rare fern not found"))).records


async def test_a_page_that_names_another_as_itself(shared_browser, site):
    def naming(path, name):
        return plant(name, head=f"<link rel=canonical href={path}>")

    async with taught(shared_browser, site, naming("/stock/1", "Lady fern"), FERN) as reader:
        assert codes(await reader.read(naming("/stock/2", "Royal fern"))) == []
        assert await reader.read(naming("/", "Welcome")) == "not_found"
        assert codes(await reader.read(naming("/stock/2", "Royal fern"))) == ["like_missing_page"]


async def test_a_page_for_another_day_is_in_doubt_with_all_its_rows(shared_browser, site):
    def sales(day):
        items = "".join(f"<li><b>Lot {name}</b>" for name in ("Ash", "Elm", "Oak"))
        return page(f"<h1>Sales of {day} May</h1><ul>{items}</ul>")

    site["/day/2031-05-09"] = site["/day/2031-05-11"] = sales(9)
    examples = [{"lot": "Lot Ash"}, {"lot": "Lot Elm"}]
    async with taught(shared_browser, site, sales(2), *examples, path="/day/2031-05-02") as reader:
        assert codes(await reader.read_path("/day/2031-05-09", 99)) == []
        for limit in (None, 99):
            assert codes(await reader.read_path("/day/2031-05-11", limit)) == ["like_missing_page"]


async def test_a_title_that_names_another_than_the_address(shared_browser, site):
    for name, heading in {"royal": "Royal fern", "koln": "Köln fern", "moon": "Ash"}.items():
        site[f"/fern?called={name}"] = plant(heading)
    first = plant("Lady fern")
    async with taught(shared_browser, site, first, FERN, path="/fern?called=lady") as reader:
        got = [
            codes(await reader.read_path(f"/fern?called={n}")) for n in ("royal", "koln", "moon")
        ]
    assert got == [[], [], ["like_missing_page"]]


async def test_a_heading_that_the_title_lacks_may_be_a_notice(shared_browser, site):
    def titled(name, title):
        return plant(name).replace("Fernhill", title)

    async with taught(
        shared_browser, site, titled("Lady fern", "Lady fern | Stock"), FERN
    ) as reader:
        assert codes(await reader.read(titled("Royal fern", "Royal fern | Stock"))) == []
        assert codes(await reader.read(titled("Helaas, op is op", "Stock"))) == [
            "like_missing_page"
        ]


async def test_fetching_is_earned_and_anything_new_is_rendered(shared_browser, site):
    code = "<script>onload = () => document.querySelector('.coded')?.replaceChildren('Likes sun.')</script>"
    async with taught(shared_browser, site, plant("Lady fern", head=code), FERN) as reader:
        renders = []
        for name, kind in [("Ash", ""), ("Elm", ""), ("Oak", ""), ("Yew", "rare"), ("Fir", "rare")]:
            await reader.read(plant(name, head=code, kind=kind))
            renders.append(reader.renders)
        assert (renders, reader.recipe.route) == ([1, 2, 2, 3, 3], "fetch")
        answer = await reader.read(plant("Bay", "[coded]", code, "coded"))
        assert answer.records == [{"name": "Bay", "about": "Likes sun."}]
        assert reader.recipe.route == "render"


async def test_a_page_that_keeps_changing_does_not_lose_its_route(shared_browser, site):
    async with taught(shared_browser, site, plant("Lady fern", head=STYLE), FERN) as reader:
        await reader.read(lambda _: plant("Ash", f"Seen {len(site.requests)} times.", STYLE))
        assert (reader.renders, reader.recipe.route) == (1, "fetch")


async def test_a_json_reply_whose_numbers_change_scale_is_rendered(shared_browser, site):
    rows = [{"name": name, "price": 12 + n} for n, name in enumerate(["Ash", "Elm", "Oak", "Yew"])]

    def serve(factor):
        reply = json.dumps([row | {"price": row["price"] * factor} for row in rows])
        site["/trees"] = Response(reply, headers={"Content-Type": "application/json"})
        return page(f"""<ul id=o></ul><script>fetch('/trees').then((r) => r.json()).then((all) =>
          o.innerHTML = all.map((t) => `<li><b>${{t.name}}</b> <i>${{t.price / {factor}}}</i>`).join(''))</script>""")

    async with taught(shared_browser, site, serve(1), *rows[:2]) as reader:
        assert reader.recipe.route == "json"
        site["/stock/1"] = serve(100)
        assert (await reader.read_path("/stock/1")).records == rows
