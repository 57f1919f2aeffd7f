"""Teaching by pointing. The verdicts come from the command line."""

import shlex

import shell
from anyio import to_thread
from loopback import own, product
from watching import awaited, link, person_at

USERS = {"ada": "36164", "grace": "56772", "管理员": "3e7ae"}
ROWS = [[name, f"{mail}@shop.example"] for name, mail in USERS.items()]


async def called(*words):
    reply = await to_thread.run_sync(shell.reply, "call", *words)
    assert reply["served_by"] == "member"
    return reply["data"]["results"]


async def logged_in(send, admin):
    tab = (await send("open", url=admin))["tab"]
    await send("fill", tab=tab, selector="#id_username", text="grace")
    await send("fill", tab=tab, selector="#id_password", text="Open 5esame!", submit=True)
    return tab


async def pick(person, send, tab, *selectors):
    for selector in selectors:
        count = await person.eval("$$('#fields li').length")
        await person.click_on(send, tab, selector)
        await person.until(f"$$('#fields li').length > {count} && !$('#save-member').disabled")


async def save(person):
    """Returns the words of the command that it then shows."""
    await person.click_button("Save member")
    await person.until("$('#saved').innerText || $('#save-error').innerText", seconds=90)
    assert await person.eval("$('#save-error').innerText") == ""
    return shlex.split(await person.eval("$('#saved pre').innerText"))[2:]


async def test_a_list_and_a_detail_page_are_taught_with_the_mouse_alone(second, send, admin):
    tab = await logged_in(send, admin)
    row = "#result_list tbody tr:nth-child({})".format
    async with person_at(second, await link("--tab", tab), udp=False) as person:
        await person.connected()
        await person.click_button("Teach")
        await pick(person, send, tab, f"{row(1)} a", f"{row(1)} .field-email")
        await person.shows_table("#preview", [["username", "email_address"], *ROWS])
        await person.until("$$('#outlines .row-box').length === 3")
        assert own(await send("member_list")) == []
        assert (await send("get", tab=tab, attribute="url"))["value"] == admin
        await person.audit()
        words = await save(person)
        await person.audit()
        assert [list(record.values()) for record in await called(*words)] == ROWS

        await person.click_button("Start over")
        await pick(person, send, tab, f"{row(1)} a", f"{row(1)} .field-email")
        await person.until("$('#member-name').value === 'user-2'")
        assert await save(person) == words  # the member that was there keeps its name

        await person.click_button("Start over")
        await person.click_button("One record")
        await person.click_button("Browse")
        await person.click_on(send, tab, f"{row(1)} a")
        await awaited(
            send,
            tab,
            "location.pathname + document.readyState",
            "/admin/auth/user/1/change/complete",
        )
        await person.click_button("Point")
        await pick(person, send, tab, "#id_username", "#id_email")
        await person.shows_table("#preview", [["username", "email_address"], ROWS[0]])
        await send("open", tab=tab, url=f"{admin}2/change/")
        await person.shows_table("#preview", [["username", "email_address"], ROWS[1]])
        _, *member = await save(person)
    [record] = await called(f"{admin}3/change/", *member)
    assert list(record.values()) == ROWS[2]


async def test_a_search_is_recorded_and_its_word_becomes_an_argument(second, send, site):
    stock = [
        f"{colour} {thing}" for colour in ("Blue", "Red", "Grey") for thing in ("kettle", "lamp")
    ]

    def page(request):
        word = request.path.partition("?q=")[2]
        rows = "".join(f"<li><h2>{name}</h2></li>" for name in stock if word in name)
        return f"<form><input name=q aria-label=Search value='{word}'></form><ul>{rows}</ul>"

    site["/"] = page
    tab = (await send("open", url=site.url("/")))["tab"]
    async with person_at(second, await link("--tab", tab), udp=False) as person:
        await person.connected()
        await person.click_button("Teach")
        await person.click_button("Record steps")
        await person.sees("Your steps are recorded")
        await person.click_on(send, tab, "input")
        await person.type("lamp\n")
        await send("wait", tab=tab, selector="input[value=lamp]")
        await person.sees("press Enter", "#steps")
        await person.click_button("Make it an argument")
        await person.click_button("Point")
        await pick(person, send, tab, "li:first-child h2")
        await person.audit()
        *words, argument = await save(person)
    assert argument == "search=lamp"
    assert await called(*words, "search=kettle") == [{"title": name} for name in stock[::2]]


async def test_types_keys_and_a_correction_on_another_page(second, send, site):
    spy = """<script>seen = []; for (const type of ['pointerdown', 'mousedown', 'click', 'keydown'])
        addEventListener(type, () => seen.push(type), true)</script>"""
    names = ["<img src=x onerror=alert(1)> pot", "Desk lamp", "Oak shelf"]
    for n, maker in enumerate(("Acme", "Lumen", "Birch")):
        lines = f"<h3><b class=by>{maker}</b></h3>" if n else f"<span>{maker}</span>"
        more = f"<p>Added: <time>{n + 13} March 2026</time></p><div>{lines}</div>{spy}"
        site[f"/item/{n}"] = product(names[n].replace("<", "&lt;"), f"€{n + 20}.50", more)
    tab = (await send("open", url=site.url("/item/0")))["tab"]
    head = ["title", "price", "added", "text"]

    def row(n, maker):
        return [names[n], f"{n + 20}.5 EUR", f"2026-03-{n + 13}", maker]

    async with person_at(second, await link("--tab", tab), udp=False) as person:
        await person.connected()
        await person.press_button("Teach")
        await person.click_button("One record")
        await person.eval("$('#stage').focus()")
        for key in ("ArrowDown", "Enter", "ArrowDown", "Enter"):
            await person.press(key)
        await person.until("$$('#fields li').length === 2")
        await pick(person, send, tab, "time", "div span")
        await person.shows_table("#preview", [head, row(0, "Acme")])
        await person.until("$$('#outlines .taken').length === 4")
        assert (await send("eval", tab=tab, script="seen"))["result"] == []

        await send("open", tab=tab, url=site.url("/item/1"))
        await person.sees("Desk lamp", "#preview")
        await person.click_button("Correct", "#fields li:last-child")
        await person.click_on(send, tab, ".by")
        # Only a value that was pointed at on this page can be widened.
        await person.until("named('Wider', $('#fields')) && !$('#save-member').disabled")
        await person.shows_table("#preview", [head, row(1, "Lumen")])
        _, *member = await save(person)
    [record] = await called(site.url("/item/2"), *member)
    price = {"amount": 22.5, "currency": "EUR"}
    assert record == {"title": "Oak shelf", "price": price, "added": "2026-03-15", "text": "Birch"}


async def test_a_value_offers_its_link_and_its_picture(visit, site):
    tab = await visit("""<a href=/one style="display: block; height: 50vh">007</a>
        <a href=/two><img src=/lamp.png style="width: 50vw; height: 30vh"></a><input type=password value=secret>""")

    async def values(**where):
        pointed = (await tab.command("point", values=True, **where))["pointed"]
        return pointed["element"], {each["type"]: each["value"] for each in pointed["values"]}

    _, text = await values(x=0.1, y=0.1)
    assert list(text.items()) == [("text", "007"), ("number", 7), ("link", site.url("/one"))]
    element, picture = await values(x=0.1, y=0.7)
    assert picture == {"picture": site.url("/lamp.png"), "link": site.url("/two")}
    assert (await values(element=element, move="next"))[1] == {}
