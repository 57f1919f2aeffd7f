"""Snapshots, and what their refs mean."""

import pytest
from acting import ref, refused, value


async def test_a_snapshot_has_roles_names_and_states_and_nothing_hidden(visit):
    tab = await visit("""<title>Form</title><h1>Sign <b>up</b></h1><p>Read the <a href=/terms>terms</a> first.
    <label>Name <input value=Ann></label><input type=password aria-label=Secret value=hunter2>
    <input type=checkbox id=c checked><label for=c>News</label><button disabled><img alt=Save></button>
    <select aria-label=Size><option>S<option selected>M</select><p hidden>No<p style="visibility:hidden">Nor
    <details><summary>More</summary>Folded</details><table><tr><th>A<th>B<tr><td>1<td>2</table>""")
    snap = await tab.snap()
    assert (snap["title"], snap["truncated"]) == ("Form", False)
    assert snap["snapshot"].splitlines() == [
        '- heading "Sign up" [level=1]',
        "- paragraph",
        "  - text: Read the",
        '  - link "terms" [ref=1]',
        "  - text: first. Name",
        '  - textbox "Name" [ref=2]: Ann',
        '  - textbox "Secret" [type=password] [ref=3]: ***',
        '  - checkbox "News" [checked] [ref=4]',
        '  - button "Save" [disabled] [ref=5]',
        '  - combobox "Size" [ref=6]: "S", "M" [selected]',
        "- group",
        '  - button "More" [collapsed] [ref=7]',
        "- table [rows=2]",
        "  - row: A | B",
        "  - row: 1 | 2",
    ]
    interactive = (await tab.snap(interactive=True))["snapshot"].splitlines()
    assert interactive == [
        line.strip() for line in snap["snapshot"].splitlines() if "[ref=" in line
    ]
    assert "  " not in (await tab.snap(max_depth=1))["snapshot"]
    assert "- group" not in (await tab.snap(compact=True))["snapshot"]
    assert (await tab.snap(selector="h1"))["snapshot"] == '- heading "Sign up" [level=1]'


async def test_a_snapshot_leaves_no_mark(visit):
    tab = await visit("""<button>Go</button><script>var changes = 0, globals;
    onload = () => { new MutationObserver(() => changes++).observe(document, {subtree: true, childList: true, attributes: true});
      globals = Object.getOwnPropertyNames(window).length }</script>""")
    await tab.click(ref(await tab.snap(), "Go"))
    assert await value(tab, "[changes, Object.getOwnPropertyNames(window).length - globals]") == [
        0,
        0,
    ]


@pytest.mark.parametrize(
    "markup",
    [
        "<div onclick='hit = 1'>Go</div>",
        "<div id=d>Go</div><script>d.addEventListener('click', () => hit = 1)</script>",
        "<div style='cursor:pointer'><b>Go</b></div><script>onclick = () => hit = 1</script>",
    ],
)
async def test_a_clickable_div_with_no_role_gets_a_ref(visit, markup):
    tab = await visit(f"<div>Plain</div>{markup}")
    snap = await tab.snap(interactive=True)
    assert snap["snapshot"] == '- clickable "Go" [ref=1]'
    await tab.click("@1")
    assert await value(tab, "hit") == 1


async def test_refs_keep_their_meaning_through_actions_and_later_snapshots(visit):
    tab = await visit("""<button onclick="textContent = 'Count ' + ++n">Count 0</button>
    <button onclick="document.body.prepend(document.createElement('input'))">Add</button><script>n = 0</script>""")
    first = await tab.snap()
    for name in ("Count", "Add", "Count"):
        await tab.click(ref(first, name))
    second = await tab.snap()
    await tab.click(ref(first, "Count"))
    assert await value(tab, "n") == 3
    assert ref(second, "Add") == ref(first, "Add")


@pytest.mark.parametrize(
    ("rerender", "outcome"),
    [
        ("list.append(...[...list.children].reverse())", "Apple"),
        (
            "list.innerHTML = [...list.children].reverse().map(e => e.outerHTML).join('')",
            "stale_ref",
        ),
        (
            "['Pear', 'Apple'].forEach((name, n) => list.children[n].firstChild.data = name)",
            "stale_ref",
        ),
        ("list.children[0].firstChild.data = 'Plum'", "stale_ref"),
    ],
)
async def test_an_old_ref_in_a_changed_list_is_the_same_item_or_stale(visit, rerender, outcome):
    row = "<li>{}<button onclick='hit = parentNode.firstChild.data'>Delete</button>"
    tab = await visit(
        f"<ul id=list>{row.format('Apple')}{row.format('Pear')}</ul><script>hit = null</script>"
    )
    await tab.snap()
    await tab.eval(rerender)
    await tab.snap()
    if outcome == "stale_ref":
        assert (await refused(tab.click(1))).code == outcome
        assert await value(tab, "hit") is None
    else:
        await tab.click(1)
        assert await value(tab, "hit") == outcome


async def test_a_ref_does_not_outlive_its_page(visit):
    tab = await visit("<button onclick='hit = 1'>Go</button><script>hit = 0</script>")
    await tab.snap()
    await tab.reload()
    assert ref(await tab.snap(), "Go") == 2
    assert [(await refused(tab.click(n))).code for n in (1, 99)] == ["stale_ref", "unknown_ref"]
    assert await value(tab, "hit") == 0


async def test_a_long_page_is_cut_within_the_budget_and_can_be_continued(visit):
    tab = await visit("<table>" + "".join(f"<tr><td>Row {n}<td>x" for n in range(10_000)))
    snap = await tab.snap()
    assert snap["truncated"]
    assert len(snap["snapshot"]) <= 20_000
    lines = []
    while snap["truncated"]:
        *shown, notice = snap["snapshot"].splitlines()
        assert f"--offset {snap['nextOffset']}" in notice
        lines += shown
        snap = await tab.snap(offset=snap["nextOffset"])
    assert lines + snap["snapshot"].splitlines() == [
        "- table [rows=10000]",
        *(f"  - row: Row {n} | x" for n in range(10_000)),
    ]


async def test_a_diff_has_only_what_changed(visit):
    tab = await visit(
        "<h1>Shop</h1><p id=p>Empty</p><button onclick='p.textContent = `1 item`'>Add</button>"
    )
    await tab.click(ref(await tab.snap(), "Add"))
    assert (await tab.snap(diff=True))["snapshot"] == "- paragraph: Empty\n+ paragraph: 1 item"
    assert (await tab.snap(diff=True))["snapshot"] == "[No changes]"


async def test_screenshots(visit, tmp_path):
    tab = await visit(
        "<body style='margin:0'><button>Top</button><div style='height:3000px'></div><a href=#>End</a>"
    )
    before = await value(tab, "document.documentElement.outerHTML")
    plain = await tab.screenshot(tmp_path / "plain.png")
    marked = await tab.screenshot(tmp_path / "new" / "marked.png", annotate=True)
    await tab.screenshot(tmp_path / "whole.png", full_page=True)
    assert plain["path"] == str(tmp_path / "plain.png")
    assert marked["elements"] == [{"ref": 1, "role": "button", "name": "Top"}]
    assert (tmp_path / "plain.png").read_bytes() != (tmp_path / "new" / "marked.png").read_bytes()
    assert int.from_bytes((tmp_path / "whole.png").read_bytes()[20:24]) > 3000
    assert await value(tab, "document.documentElement.outerHTML") == before
    assert (await refused(tab.screenshot(tmp_path / "notes.txt"))).code == "invalid_params"


async def test_listening_elements_are_shown_after_the_page_has_collected_its_garbage(visit):
    tab = await visit(f"""<form>{"<p><input type=checkbox><button>Go</button>" * 20}</form><script>
    for (const e of document.querySelectorAll("input, button")) e.addEventListener("click", () => 1);
    for (let n = 0; n < 200; n++) new Array(1e6).fill(n)</script>""")
    assert len((await tab.snap(interactive=True))["snapshot"].splitlines()) == 40


@pytest.mark.parametrize(
    ("markup", "shown"),
    [
        ("<del>$20</del> $12<sup>99</sup>", "- text: ~~$20~~ $12^99"),
        (
            "<i style='display:inline-block'>12</i><i style='display:inline-block'>34</i>",
            "- text: 12 34",
        ),
        (
            "<style>.out::after { content: ' (sold out)' }</style><b class=out>Pan</b>",
            "- text: Pan (sold out)",
        ),
        (
            "Hi<div style='height:0;overflow:hidden'>Folded</div><div style='opacity:0'>Faded</div>",
            "- text: Hi",
        ),
        (
            "<button>Behind</button><dialog id=d>Sure?</dialog><script>d.showModal()</script>",
            "- dialog [modal]: Sure?",
        ),
        ("<button><i title=Edit></i></button>", '- button "Edit" [inferred] [ref=1]'),
    ],
)
async def test_a_snapshot_says_what_a_person_sees(visit, markup, shown):
    assert (await (await visit(markup)).snap())["snapshot"] == shown


@pytest.mark.parametrize(
    "row", ["<tr><td>#101<td>Ann<td>{0}<tr><td>#102<td>Cy<td>{0}", "<tr><td>Order 101<td>{0}"]
)
async def test_an_item_that_differs_only_in_its_number_is_another_item(visit, row):
    tab = await visit(
        "<table>"
        + row.format("<button onclick='hits++; next()'>Delete</button>")
        + """</table><script>hits = 0;
    next = () => { const text = document.querySelector("td").firstChild; text.data = text.data.replace(101, 103) }</script>"""
    )
    await tab.snap()
    await tab.click(1)
    assert (await refused(tab.click(1))).code == "stale_ref"
    assert await value(tab, "hits") == 1


async def test_a_password_stays_masked_when_the_page_shows_it(visit):
    tab = await visit("<input id=p type=password><button onclick='p.type = `text`'>Show</button>")
    await tab.fill(selector="#p", text="hunter2")
    await tab.click(selector="button")
    assert "hunter2" not in str([await tab.snap(), await tab.get("value", selector="#p")])
